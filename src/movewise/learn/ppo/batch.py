"""Decisions to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass

from movewise.core.arrays import Array, Floats, Ints
from movewise.learn.observation import Observation, take_rows


@dataclass(frozen=True)
class Batch:
    """Each array has a row for each decision."""

    seen: Observation
    hidden: Array
    picks: Ints  # the place of the move played, among its decision's own
    log_probs: Floats  # of that move, when it was played
    advantages: Floats  # by how much that move did better than the critic expected
    returns: Floats  # by goal, and by seat counted from the mover: what the critic should have said
    targets: Mapping[str, Array]  # of the auxiliary losses, by name

    def __len__(self) -> int:
        return len(self.picks)

    def select(self, rows: Ints | slice) -> "Batch":
        arrays = self.hidden, self.picks, self.log_probs, self.advantages, self.returns
        hidden, picks, log_probs, advantages, returns = (take_rows(array, rows) for array in arrays)
        targets = {name: take_rows(array, rows) for name, array in self.targets.items()}
        return Batch(self.seen.select(rows), hidden, picks, log_probs, advantages, returns, targets)
