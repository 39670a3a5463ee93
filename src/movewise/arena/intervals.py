"""Means with 95% intervals, gathered in constant memory. The unit of sampling is the deal."""

import math
from dataclasses import dataclass

import numpy as np

from movewise.core.game import Measure

_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval. What the games cannot tell is `None`: one score has no interval."""

    mean: float | None
    low: float | None
    high: float | None
    max: int | None = None  # for counts

    def to_json(self) -> dict[str, float | None]:
        shown = {"mean": self.mean, "low": self.low, "high": self.high}
        return shown if self.max is None else {**shown, "max": self.max}


class Tally:
    """One metric over many deals.

    The games of a deal are not independent, so each deal gives one total and one number of games in which
    the metric applied. The mean is the ratio of their sums, and its variance is that of a ratio.
    """

    def __init__(self) -> None:
        self.kind = "mean"
        self.deals = 0
        self.sums = np.zeros(2)
        self.products = np.zeros((2, 2))
        self.largest = -math.inf

    def add(self, measure: Measure, lineups: int) -> None:
        """Add games that are ordered by deal, `lineups` to a deal."""
        applies = np.ones(len(measure.values)) if measure.applies is None else measure.applies
        pairs = np.array([measure.values * applies, applies], np.float64).reshape(2, -1, lineups).sum(axis=2)
        self.kind = measure.kind
        self.deals += int(np.count_nonzero(pairs[1]))
        self.sums += pairs.sum(axis=1)
        self.products += (pairs[:, None] * pairs[None, :]).sum(axis=2)
        self.largest = max(self.largest, float(measure.values.max()))

    def estimate(self) -> Estimate:
        total, games = self.sums.tolist()
        if games == 0:
            return Estimate(None, None, None)
        mean = total / games
        residual = np.array([1.0, -mean])  # a deal's total, less what its games would give at the mean
        squares = max(0.0, float(residual @ self.products @ residual))
        variance = squares / games**2 * self.deals / max(self.deals - 1, 1)
        if self.kind == "share":
            # As many independent games as would give this variance; the deals, if there is none to go by.
            effective = mean * (1 - mean) / variance if variance > 1e-18 else self.deals
            return Estimate(mean, *_wilson(mean, effective))
        largest = int(self.largest) if self.kind == "count" else None
        if self.deals < 2:
            return Estimate(mean, None, None, largest)
        margin = student_t(self.deals - 1) * math.sqrt(variance)
        return Estimate(mean, mean - margin, mean + margin, largest)


def _wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's interval, which stays within [0, 1] and does not shrink to a point at either end."""
    pull = _Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))


def student_t(freedom: int) -> float:
    """The 97.5% point of Student's t: tabled for few degrees of freedom, then by its series in 1/freedom."""
    if freedom <= 5:
        return (12.7062, 4.3027, 3.1824, 2.7764, 2.5706)[freedom - 1]
    return _Z + 2.37227 / freedom + 2.82250 / freedom**2 + 2.55585 / freedom**3 + 1.58953 / freedom**4
