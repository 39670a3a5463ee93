"""What a policy reads and what it answers, as arrays. Nothing here imports PyTorch."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Floats, States
from movewise.core.errors import unknown
from movewise.core.text import plain
from movewise.core.turn import Turn
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Encoder, Observation


class Tables(NamedTuple):
    """The named fields of each kind of row."""

    decision: FeatureTable
    move: FeatureTable
    hidden: FeatureTable


class PolicyEncoder(Encoder):
    """A game's features, with those of the critic."""

    tables: Tables
    goals = 1  # how many kinds of return the critic predicts, such as wins and points
    win_goal: int | None = None  # the goal whose return is 1 for a win and -1 for a loss, if there is one
    dropped: Sequence[str] = ()  # the fields that are kept at 0

    @property
    def sizes(self) -> tuple[int, int, int]:
        """The lengths of a decision's row, a move's row and a hidden row."""
        return self.tables.decision.size, self.tables.move.size, self.tables.hidden.size

    def hidden(self, states: States) -> Array:
        """A row a game that only the critic reads. In play it gets only made-up states."""
        return np.zeros((len(states), 0), np.uint8)

    def without(self, names: str) -> "PolicyEncoder":
        """These features, with the named fields always 0."""
        dropped = feature_names(names)
        known = [name for table in self.tables for name in table.names]
        for name in dropped:
            if name not in known:
                raise unknown("feature", name, known)
        return _Without(self, dropped) if dropped else self


def feature_names(text: str) -> list[str]:
    """The names in a typed list, which has commas, plus signs or spaces between them."""
    return re.findall(r"[^\s,、+]+", plain(text).lower())


class _Without(PolicyEncoder):
    def __init__(self, whole: PolicyEncoder, dropped: list[str]) -> None:
        self.whole, self.tables, self.goals, self.version = whole, whole.tables, whole.goals, whole.version
        self.dropped, self.win_goal = dropped, whole.win_goal

    def observe(self, turn: Turn) -> Observation:
        seen = self.whole.observe(turn)
        self._clear(seen.decisions, self.tables.decision)
        self._clear(seen.moves, self.tables.move)
        return seen

    def hidden(self, states: States) -> Array:
        return self._clear(self.whole.hidden(states), self.tables.hidden)

    def _clear(self, rows: Array, table: FeatureTable) -> Array:
        for name in self.dropped:
            if name in table.names:
                rows[:, table.span(name)] = 0
        return rows


class Outputs(NamedTuple):
    """A policy's answer to an observation."""

    log_probs: Floats  # by move; each decision's probabilities sum to one
    public_value: Floats  # by decision and goal: the mover's return, judged from the observation alone
    values: Floats | None  # by decision, goal and seat counted from the mover; needs the hidden rows
