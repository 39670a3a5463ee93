"""How bad a move is, from what it loses beside the best move."""

import bisect
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

FAULTS = ("inaccuracy", "mistake", "blunder")


@dataclass(frozen=True)
class Grading:
    """What a loss is measured in, and the least loss that counts as each of the `FAULTS`."""

    unit: Literal["win_chance", "points", "safety", "attack", "score"]
    limits: tuple[float, ...] = ()  # none where the size of a loss has no known meaning
    relative: bool = False  # the limits are shares of the best move's score

    def grade(self, loss: float, best: float) -> str:
        if loss == 0:
            return "best"
        if not self.limits:
            return "other"
        size = loss / max(best, loss) if self.relative else loss
        return ("good", *FAULTS)[bisect.bisect_right(self.limits, size)]


@runtime_checkable
class Graded(Protocol):
    """An agent whose scores have a meaning, so that the gap between two of them has one too."""

    grading: Grading


BY_CHANCE = Grading("win_chance", (0.05, 0.1, 0.2))
BY_SCORE = Grading("score")


def grading_of(agent: object) -> Grading:
    """How the gaps between an agent's own scores are graded."""
    return agent.grading if isinstance(agent, Graded) else BY_SCORE
