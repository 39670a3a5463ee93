"""What the environments share: a batch of games that takes actions, and an agent from a policy over them."""

import threading
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, Keys
from movewise.core.codec import NO_MOVE, Codec
from movewise.core.errors import UserError, unknown
from movewise.core.game import ENDED, Game
from movewise.core.registry import find_game
from movewise.core.turn import Turn, keyless
from movewise.interop.envs.codecs import GuandanCodec, codec_of

RENDER_MODES = ["ansi", "rgb_array"]
ILLEGAL_REWARD = -1.0  # in a game of several players

_ACTING = threading.Lock()


class Batch:
    """An illegal action plays nothing. With `illegal="end"` it also ends its game."""

    def __init__(
        self, game: str, size: int, render_mode: str | None, illegal: str, rules: Mapping[str, Any]
    ) -> None:
        if illegal not in ("end", "ignore"):
            raise unknown("outcome of an illegal action", illegal, ("end", "ignore"))
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render mode", str(render_mode), RENDER_MODES)
        self.rows, self.render_mode, self.illegal = np.arange(size), render_mode, illegal
        self.game = find_game(game).make(rules)
        self.codec = codec_of(self.game)
        self.states = self.game.reset(np.random.default_rng().integers(2**64, size=size, dtype=np.uint64))
        self.seats = np.zeros(size, np.int64)  # the user's, in each game
        self._turn: Turn | None = None

    @property
    def turn(self) -> Turn:
        """Each game's view and legal moves. They are found once after each change."""
        if self._turn is None:
            views = self.game.views(self.states, self.rows)
            self._turn = keyless(views, *self.game.legal(views))
        return self._turn

    def restart(self, rows: Ints, keys: Keys) -> None:
        """Deal a new game in each of `rows`."""
        self.states.put(rows, self.game.reset(keys))
        self._turn = None

    def step(self, actions: object) -> tuple[Floats, Bools]:
        """Each seat's reward, and whether each action was illegal. A finished game ignores its action."""
        given = np.asarray(actions).reshape(-1)
        if given.shape != self.rows.shape or given.dtype.kind not in "iu":
            raise UserError(f"Give one whole number as the action for each of the {len(self.rows)} games.")
        moves, over = self.codec.moves(self.turn, given.astype(np.int64)), self.states["status"] != 0
        illegal = (moves == NO_MOVE) & ~over
        rows = np.flatnonzero(~(illegal | over))
        rewards = np.zeros((len(self.rows), self.game.seats), np.float32)
        rewards[rows] = self.game.apply(self.states, rows, moves[rows])
        if self.illegal == "end":
            self.states["status"][illegal] = ENDED
        self._turn = None
        return rewards, illegal

    def measures(self, rows: Ints) -> dict[str, tuple[Array, Bools]]:
        """The figures of `eval` for some finished games, each with the games in which it has a meaning."""
        lineups, found = self.game.lineups(), {}
        ours = lineups[lineups[:, self.seats[rows]].argmax(axis=0)]
        for name, measure in self.game.measure(self.states.take(rows), ours).items():
            by_game = measure.applies is not None and measure.applies.dtype == np.bool_
            found[name] = (
                measure.values,
                np.asarray(measure.applies) if by_game else np.ones(len(rows), np.bool_),
            )
        return found

    def observe(self) -> Any:
        """An observation for each game."""
        return with_features(self.codec, self.turn)

    def render(self, row: int) -> Any:
        spec = find_game(self.game.name)
        notation = spec.notation(self.game)
        if self.render_mode == "rgb_array" and spec.picture:
            return np.array(spec.picture(self.game, notation.snapshot(self.states[row]), {}))
        return notation.draw(self.states[row]) if self.render_mode else None


def with_features(codec: Codec, turn: Turn) -> Any:
    """The observations. In Guandan they come in a dict, with the features of each action."""
    observations = codec.observe(turn.views)
    if isinstance(codec, GuandanCodec):
        return {"action_features": codec.features(turn), "observation": observations}
    return observations


class ActionAgent(Agent):
    """Lets `eval` and `advise` use a policy that was trained on one of the environments."""

    #: Whether `act` is given a dict with `action_features` too, as Guandan's Gymnasium environment gives.
    reads_action_features = False

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        self._codec = codec_of(game)

    @abstractmethod
    def act(self, observations: Any, masks: Bools) -> Ints:
        """A legal action for each observation. Threads take turns, since many policies keep state."""

    def score(self, turn: Turn) -> Floats:
        seen = (
            with_features(self._codec, turn)
            if self.reads_action_features
            else self._codec.observe(turn.views)
        )
        with _ACTING:
            actions = np.array(self.act(seen, self._codec.masks(turn)), np.int64)
        if actions.shape != (len(turn),) or (self._codec.moves(turn, actions) == NO_MOVE).any():
            raise UserError(f"{type(self).__name__}.act must return one legal action for each observation.")
        scores: Floats = (self._codec.slots(turn) == actions[turn.owners]).astype(np.float32)
        return scores
