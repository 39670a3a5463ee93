"""Which checkpoint of a run is its best, going by the small matches that check it in training."""

import math
from collections.abc import Iterable

from movewise.arena.intervals import Estimate


class Peak:
    """The check that proved the most: the one whose interval has the highest lower end.

    Of many noisy checks the highest is mostly the luckiest, while more training mostly helps. So the best
    checkpoint is the newest that is not clearly weaker than the peak.
    """

    def __init__(self, earlier: Iterable[Estimate]) -> None:
        self.mean, self.margin = -math.inf, 0.0
        for check in earlier:
            self.add(check)

    def add(self, check: Estimate) -> bool:
        """Note a check. Tells whether the 95% interval of its difference from the peak reaches 0."""
        if check.mean is None:
            return False
        margin = 0.0 if check.low is None else check.mean - check.low
        if check.mean - margin > self.mean - self.margin:
            self.mean, self.margin = check.mean, margin
        return self.mean - check.mean <= math.hypot(margin, self.margin)
