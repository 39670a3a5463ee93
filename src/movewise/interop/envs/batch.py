"""What the environments share: a batch of games that takes actions, and an agent from a policy over them."""

import threading
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints
from movewise.core.errors import UserError, unknown
from movewise.core.game import ENDED, Game
from movewise.core.randomness import KeyStream, stream_key
from movewise.core.registry import find_game
from movewise.core.turn import Turn, keyless
from movewise.interop.envs.codecs import NO_MOVE, codec_of

RENDER_MODES = ["ansi", "rgb_array"]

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
        self.spec, self.rows, self.render_mode, self.illegal = (
            find_game(game),
            np.arange(size),
            render_mode,
            illegal,
        )
        self.game = self.spec.make(rules)
        self.codec = codec_of(self.game)
        self._keys = KeyStream(np.random.default_rng().integers(2**64, dtype=np.uint64))
        self.restart(None)

    def restart(self, seed: int | None) -> None:
        """New games. They are training games: `eval` never plays them, whatever the seed."""
        if seed is not None:
            self._keys = KeyStream(stream_key(seed, "train", "games"))
        self.states = self.game.reset(self._keys.take(len(self.rows)))
        self._look()

    def step(self, actions: object, renew: bool = False) -> tuple[Floats, Bools]:
        """Each seat's reward, and whether each action was illegal. With `renew`, a finished game restarts."""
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
        if renew and len(done := np.flatnonzero(over)):
            self.states.put(done, self.game.reset(self._keys.take(len(done))))
        self._look()
        return rewards, illegal

    def render(self, row: int) -> Any:
        notation = self.spec.notation(self.game)
        if self.render_mode == "rgb_array" and self.spec.picture:
            return np.array(self.spec.picture(self.game, notation.snapshot(self.states[row]), {}))
        return notation.draw(self.states[row]) if self.render_mode else None

    def _look(self) -> None:
        views = self.game.views(self.states, self.rows)
        self.turn = keyless(views, *self.game.legal(views))


class ActionAgent(Agent):
    """Lets `eval` and `advise` use a policy that was trained on one of the environments."""

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        self._codec = codec_of(game)

    @abstractmethod
    def act(self, observations: Array, masks: Bools) -> Ints:
        """A legal action for each observation. Threads take turns, since many policies keep state."""

    def score(self, turn: Turn) -> Floats:
        with _ACTING:
            actions = np.array(self.act(self._codec.observe(turn.views), self._codec.masks(turn)), np.int64)
        if actions.shape != (len(turn),) or (self._codec.moves(turn, actions) == NO_MOVE).any():
            raise UserError(f"{type(self).__name__}.act must return one legal action for each observation.")
        scores: Floats = (self._codec.slots(turn) == actions[turn.owners]).astype(np.float32)
        return scores
