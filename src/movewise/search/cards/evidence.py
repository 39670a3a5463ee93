"""How far to believe a search. A few dozen worlds give a noisy mean, so the policy's opinion counts too.

The policy gives a normal *prior* of each candidate's value, and Bayes's rule joins it to the worlds.
"""

import math
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array

TRUST = 0.01  # what one unit of log-probability is worth, where a win is 1 and a loss -1
DOUBT = 0.08  # the standard deviation of a move's value around what the policy implies
_TIES = 0.1  # so much of the prior stays even if the worlds leave no doubt, and settles ties


class Sample(NamedTuple):
    """What the candidates returned in some worlds."""

    returns: Array  # by world, candidate and goal
    weights: Array  # by world; they add up to 1
    size: float  # how many independent worlds of equal weight would tell as much


class Estimate(NamedTuple):
    values: Array  # by candidate. Only their differences mean something
    regret: float  # what the best of them may be expected to lose against one that is really better


def mean_returns(samples: list[Sample]) -> Array:
    """By candidate and goal."""
    means: Array = np.mean([np.tensordot(weights, returns, 1) for returns, weights, _ in samples], axis=0)
    return means


def estimate(log_probabilities: Array, samples: list[Sample], goals: Array) -> Estimate:
    """The candidates' values, where `goals` has the weight of each goal."""
    count = len(log_probabilities)
    centring = np.eye(count) - 1 / count  # luck that all candidates share in a world says nothing
    means = mean_returns(samples) @ goals @ centring
    noise = np.zeros((count, count))
    for returns, weights, size in samples:
        deviations = returns @ goals @ centring - means
        noise += deviations.T * weights @ deviations / size / len(samples) ** 2
    prior, doubt = TRUST * log_probabilities @ centring, DOUBT**2 * np.eye(count)
    gain = doubt @ np.linalg.inv(doubt + noise)
    values, covariance = prior + gain @ (means - prior), gain @ noise
    values += _TIES * prior
    best = int(values.argmax())
    variances = covariance.diagonal() + covariance[best, best] - 2 * covariance[best]
    regrets = map(_expected_excess, values - values[best], np.sqrt(variances.clip(1e-12)))
    return Estimate(values, max(regrets))


def _expected_excess(mean: float, deviation: float) -> float:
    """The mean of max(x, 0) for a normal x."""
    z = mean / deviation
    return deviation * math.exp(-z * z / 2) / math.sqrt(2 * math.pi) + mean * math.erfc(-z / math.sqrt(2)) / 2
