"""Intervals cover the true mean as often as they claim to."""

import numpy as np
import pytest
from scipy import stats

from movewise.arena.intervals import Estimate, Tally, student_t
from movewise.core.game import Measure


def estimate(kind, values, lineups=1, applies=None):
    tally = Tally()
    tally.add(Measure(kind, np.asarray(values), applies), lineups)
    return tally.estimate()


@pytest.mark.parametrize("freedom", [1, 2, 5, 6, 10, 30, 1999])
def test_student_t_is_scipys(freedom):
    assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-3)


def test_a_mean_has_the_t_interval_over_deals():
    points = np.random.default_rng(0).normal(size=(40, 2))
    found = estimate("mean", points.ravel(), lineups=2)
    wanted = stats.ttest_1samp(points.mean(axis=1), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("tied", [0.0, 0.9])
def test_a_share_is_covered_however_alike_the_games_of_a_deal_are(tied):
    chance, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        wins = chance.random((200, 2)) < 0.8
        wins[:, 1] = np.where(chance.random(200) < tied, wins[:, 0], wins[:, 1])
        found = estimate("share", wins.ravel(), lineups=2)
        covered += found.low <= 0.8 <= found.high
    assert 930 <= covered <= 970


def test_what_the_games_cannot_tell_is_not_claimed():
    assert estimate("count", [7]) == Estimate(7, None, None, 7)
    assert estimate("share", [1, 0], applies=np.zeros(2, bool)) == Estimate(None, None, None)
    assert estimate("share", [1] * 10).low == pytest.approx(0.7225, abs=1e-4)
