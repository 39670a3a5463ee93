"""Questions about one position: its legal moves, and an agent's advice."""

from collections.abc import Mapping
from typing import Any

from movewise.api.advice import advice as advice
from movewise.api.advice import advice_on
from movewise.api.agents import AgentLike, load_agent
from movewise.core.errors import NotationError, unknown
from movewise.core.messages import Phrase
from movewise.core.notation import Position
from movewise.core.randomness import stream_key
from movewise.core.registry import find_game

_NOT_A_POSITION = Phrase(
    "not_a_position",
    "A position is a JSON object with some of the keys: {keys}.",
    "局面应是一个 JSON 对象，可用的键有：{keys}。",
)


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
        read = self._read(position)
        codes = self._game.all_legal(read.views[:1])[0].tolist() if read.mover is None else []
        listed = [self._notation.describe_move(read.views[0], code) for code in codes]
        return {"moves": listed, **self._reading(read)}

    def advise(self, position: Mapping[str, Any], *, explain: bool = False) -> dict[str, Any]:
        """The moves with their scores, best first, as `movewise advise --json` prints them."""
        read = self._read(position)
        key = stream_key(self._seed, "advise", read.views.tobytes())
        answer = advice_on(self._notation, self._agent, read, key, explain) | self._reading(read)
        if read.unseen is not None:
            answer["unseen"] = dict(read.unseen)
        if read.assumed:
            answer["assumed"] = read.assumed
            answer["assumptions"] = [assumption.to_json() for assumption in read.assumptions]
        return answer

    def tidy(self, position: Mapping[str, Any]) -> dict[str, Any]:
        """A position in its one spelling."""
        return self._notation.write_position(self._read(position).views[0])

    def _reading(self, read: Position) -> dict[str, Any]:
        """How the position was understood, and whose turn it is if it is not the player's."""
        understood = dict(read.understood or self._notation.write_position(read.views[0]))
        return {"understood": understood} | (
            {} if read.mover is None else {"mover": read.mover, "turn": read.turn}
        )

    def _read(self, position: object) -> Position:
        keys = self._notation.keys
        if not isinstance(position, Mapping):
            raise NotationError(_NOT_A_POSITION(keys=", ".join(keys)))
        for key in position:
            if key not in keys:
                raise unknown(f"key of a {self._game.name} position", str(key), keys)
        return self._notation.read_position(
            {key: value for key, value in position.items() if value is not None}
        )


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
