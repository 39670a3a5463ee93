"""Questions about one position: its legal moves, and an agent's advice."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.api.agents import AgentLike, load_agent
from movewise.core.agent import Agent
from movewise.core.arrays import Keys, Views
from movewise.core.errors import NotationError, unknown
from movewise.core.notation import Notation, Position
from movewise.core.randomness import stream_key
from movewise.core.registry import find_game
from movewise.core.turn import Turn

_LARGEST = float(np.finfo(np.float32).max)  # JSON has no infinity


class Adviser:
    """Answers many positions of one game, loading the agent only once."""

    def __init__(
        self, game: str, agent: AgentLike = "best", *, rules: Mapping[str, Any] | None = None, seed: int = 0
    ) -> None:
        spec = find_game(game)
        self._game = spec.make(rules)
        self._notation = spec.notation(self._game)
        self._agent = load_agent(self._game, agent)
        self._seed = seed

    def moves(self, position: Mapping[str, Any]) -> dict[str, Any]:
        """Every legal move, as `movewise moves --json` prints it."""
        views = self._read(position).views
        codes, _ = self._game.all_legal(views)
        return {"moves": [self._notation.describe_move(views[0], code) for code in codes.tolist()]}

    def advise(self, position: Mapping[str, Any], *, explain: bool = False) -> dict[str, Any]:
        """The moves with their scores, best first, as `movewise advise --json` prints them."""
        read = self._read(position)
        key = stream_key(self._seed, "advise", read.views.tobytes())
        answer = advice(self._notation, self._agent, read.views, np.array([key]), explain)
        return {**answer, "assumed": read.assumed} if read.assumed else answer

    def tidy(self, position: Mapping[str, Any]) -> dict[str, Any]:
        """A position in its one spelling."""
        return self._notation.write_position(self._read(position).views[0])

    def _read(self, position: object) -> Position:
        keys = self._notation.keys
        if not isinstance(position, Mapping):
            raise NotationError(f"A position is a JSON object with some of the keys: {', '.join(keys)}.")
        for key in position:
            if key not in keys:
                raise unknown(f"key of a {self._game.name} position", str(key), keys)
        return self._notation.read_position(
            {key: value for key, value in position.items() if value is not None}
        )


def advice(
    notation: Notation[Any], agent: Agent, views: Views, keys: Keys, explain: bool = False
) -> dict[str, Any]:
    """The moves of one view with their scores and reasons, best first, and how the agent thinks it stands."""
    codes, offsets = notation.game.legal(views)
    turn = Turn(views, codes, offsets, keys)
    if not len(turn.moves):
        return {"moves": []}
    scores, reasons = agent.reasoned(turn)
    scores = scores.clip(-_LARGEST, _LARGEST)
    ranked = [
        {**notation.describe_move(views[0], int(turn.moves[i])), "score": float(scores[i]), **reasons[i]}
        for i in np.argsort(-scores, kind="stable").tolist()
    ]
    return {"moves": ranked, **agent.assess(turn)[0], **(agent.workings(turn)[0] if explain else {})}


def moves(
    game: str, position: Mapping[str, Any], *, rules: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Every legal move of a position."""
    return Adviser(game, "random", rules=rules).moves(position)


def advise(
    game: str,
    position: Mapping[str, Any],
    *,
    agent: AgentLike = "best",
    rules: Mapping[str, Any] | None = None,
    seed: int = 0,
    explain: bool = False,
) -> dict[str, Any]:
    """The legal moves of a position, scored by an agent, best first. `explain` adds the agent's workings."""
    return Adviser(game, agent, rules=rules, seed=seed).advise(position, explain=explain)
