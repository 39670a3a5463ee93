"""Statistics over training seeds."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, variance

from movewise.arena.intervals import Estimate, student_t

_POWER_Z = NormalDist().inv_cdf(0.8)


def over_seeds(values: Sequence[float]) -> Estimate:
    """Student's interval for the mean."""
    if len(values) < 2:
        return Estimate(values[0] if values else None, None, None)
    margin = student_t(len(values) - 1) * math.sqrt(variance(values) / len(values))
    return Estimate(fmean(values), fmean(values) - margin, fmean(values) + margin)


def welch(values: Sequence[float], reference: Sequence[float]) -> Estimate:
    """The difference of two means over seeds, with Welch's interval."""
    if min(len(values), len(reference)) < 2:
        return Estimate(fmean(values) - fmean(reference) if values and reference else None, None, None)
    gap = fmean(values) - fmean(reference)
    error, freedom = _standard_error([(variance(each), len(each)) for each in (values, reference)])
    return Estimate(gap, gap - student_t(freedom) * error, gap + student_t(freedom) * error)


def seeds_needed(values: Sequence[float], reference: Sequence[float]) -> int | None:
    """The seeds on each side with which Welch's interval would leave out 0 in four studies of five.

    It takes the difference and the spreads seen for the true ones. Without them, it is `None`.
    """
    if min(len(values), len(reference)) < 2:
        return None
    gap, variances = abs(fmean(values) - fmean(reference)), [variance(values), variance(reference)]
    if gap <= 1e-6 * math.sqrt(sum(variances)):
        return None
    z = _POWER_Z
    seeds = max(2, int(sum(variances) * ((1.959 + z) / gap) ** 2))  # too few: as if the spreads were known
    while True:
        error, freedom = _standard_error([(each, seeds) for each in variances])
        t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)  # at 80%
        if (student_t(freedom) + t) * error <= gap:
            return seeds
        seeds += 1 + seeds // 1000


def _standard_error(sides: Sequence[tuple[float, int]]) -> tuple[float, int]:
    """Of a difference, from each side's variance and seeds. Its degrees of freedom round down."""
    total = sum(each / count for each, count in sides)
    freedom = total**2 / sum((each / count) ** 2 / (count - 1) for each, count in sides) if total else 1
    return math.sqrt(total), max(1, int(freedom + 1e-9))
