"""An agent gives each legal move a score, and the highest is played."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from movewise.core.arrays import Floats, Ints, Keys
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.messages import Message, Phrase
from movewise.core.randomness import draw_fraction
from movewise.core.turn import Turn, best_places

_SCORES_NOT_NUMBERS = Phrase(
    "scores_not_numbers",
    "{agent}.score must return numbers, one for each move.",
    "{agent}.score 必须给每个走法返回一个数。",
)
_SCORES_WRONG_SHAPE = Phrase(
    "scores_wrong_shape",
    "{agent}.score must return one number for each of the {count} moves, not an array of shape {shape}.",
    "{agent}.score 必须给 {count} 个走法各返回一个数，而不是形状为 {shape} 的数组。",
)
_SCORES_NAN = Phrase(
    "scores_nan",
    "{agent}.score returned NaN, which cannot be ranked.",
    "{agent}.score 返回了 NaN，无法排序。",
)


class Agent(ABC):
    """A player. It keeps nothing between turns, and several threads may call it at once."""

    #: The most games it should be given at once. A slow agent asks for few, so that threads share the work.
    batch = 1024
    #: For an agent that asks for outside help: the same without it, which an evaluation reports beside it.
    unaided: "Agent | None" = None
    #: For a search over another agent: that one, whose network is what `export` writes.
    unsearched: "Agent | None" = None
    #: What its user must be told, such as that it learned under other rules.
    caveat: Message | None = None

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def score(self, turn: Turn) -> Floats:
        """One number for each of `turn.moves`. Higher is better."""

    def value(self, turn: Turn) -> Floats | None:
        """How good each position is for the player to move, if the agent can tell."""
        return None

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        """For each move, what lies behind its score, as JSON values."""
        return [{} for _ in turn.moves]

    def reasoned(self, turn: Turn) -> tuple[Floats, list[dict[str, Any]]]:
        """`score` and `explain` together. An agent that finds both in one search overrides it."""
        return checked_scores(self, turn), self.explain(turn)

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        """For each position, how the agent thinks that it stands, as JSON values."""
        values = self.value(turn)
        return [{} for _ in turn.views] if values is None else [{"value": value} for value in values.tolist()]

    def workings(self, turn: Turn) -> list[dict[str, Any]]:
        """For each position, what `advise --explain` adds, as JSON values."""
        return [{} for _ in turn.views]

    def warm_up(self, turn: Turn) -> None:
        """Compile and load what `score` needs, before any clock starts."""
        self.score(turn)

    def statistics(self) -> dict[str, Any]:
        """Figures about the agent's own work so far, which an evaluation reports beside its results."""
        return {}


def checked_scores(agent: Agent, turn: Turn) -> Floats:
    """An agent's scores, made safe for kernels. Users write agents too."""
    answer = agent.score(turn)
    try:
        scores = np.ascontiguousarray(answer, np.float32)
    except (TypeError, ValueError):
        raise UserError(_SCORES_NOT_NUMBERS(agent=type(agent).__name__)) from None
    if scores.shape != turn.moves.shape:
        raise UserError(
            _SCORES_WRONG_SHAPE(agent=type(agent).__name__, count=len(turn.moves), shape=str(scores.shape))
        )
    if np.isnan(scores).any():
        raise UserError(_SCORES_NAN(agent=type(agent).__name__))
    return scores


def warm(agent: Agent) -> Agent:
    """The agent, with all that it needs compiled and loaded."""
    agent.warm_up(agent.game.turn(agent.game.reset(np.zeros(1, np.uint64))))
    return agent


def choose(agent: Agent, turn: Turn) -> Ints:
    """The move that `agent` plays in each game of the turn."""
    return turn.moves[best_places(checked_scores(agent, turn), turn.offsets)]


class RandomAgent(Agent):
    """Plays each legal move with equal chance."""

    batch = 2048

    def score(self, turn: Turn) -> Floats:
        return _random_scores(turn.keys, turn.offsets)


@kernel
def _random_scores(keys: Keys, offsets: Ints) -> Floats:
    scores = np.empty(offsets[-1], np.float32)
    for i in range(len(keys)):
        for j in range(offsets[i], offsets[i + 1]):
            scores[j] = draw_fraction(keys[i], j - offsets[i])
    return scores
