"""Elo ratings from a round robin on shared deals."""

import math

import numpy as np

from movewise.arena.intervals import Estimate, student_t
from movewise.core.arrays import Array

_ELO = 400 / math.log(10)  # points for each unit of log-odds


def elo_ratings(scores: Array) -> list[Estimate]:
    """The Bradley-Terry ratings that fit the results best, with 95% intervals. Their mean is 0.

    `scores[deal, agent]` is the sum, over all other agents, of the share of that deal's games that the agent
    won against them. Each pair also gets one made-up deal, which each side wins with equal chance. Without
    it, an agent that won every game would have no finite rating.
    """
    deals, agents = scores.shape
    means = (scores.sum(axis=0) + (agents - 1) / 2) / (deals + 1)
    ratings = np.zeros(agents)
    for _ in range(100):  # Newton's method
        wins = (1 + np.tanh((ratings[:, None] - ratings) / 2)) / 2 * (1 - np.eye(agents))
        slopes = wins * (1 - wins)
        inverse = np.linalg.pinv(np.diag(slopes.sum(axis=1)) - slopes, rcond=1e-12, hermitian=True)
        step = inverse @ (means - wins.sum(axis=1))
        ratings += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    if deals < 2:
        return [Estimate(_ELO * rating, None, None) for rating in ratings.tolist()]
    # All pairs play the same deals, so the error comes from the deals' own covariance: the delta method.
    covariance = deals * np.cov(scores.T) + (agents * np.eye(agents) - 1) / 4
    margins = student_t(deals - 1) * np.sqrt(np.diag(inverse @ covariance @ inverse)) / (deals + 1)
    return [Estimate(*row) for row in (_ELO * np.c_[ratings, ratings - margins, ratings + margins]).tolist()]
