"""Turns of self-play with their true results. They correct a chance network, and they measure it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Floats, Ints, States
from movewise.learn.chances.examples import SelfPlay


class Sample(NamedTuple):
    """Turns of games that were played until their winners were known."""

    states: States  # before the move
    wins: Floats  # at the end, by seat

    def take(self, rows: Ints) -> "Sample":
        return Sample(self.states.take(rows), self.wins[rows])


def sample_turns(play: SelfPlay, states: States, each: float) -> Sample:
    """Play games, and keep about so many turns of `each`, and every bid and tribute."""
    steps = [(rows, states.take(rows)) for rows in play.turns(states)]
    games, before = map(np.concatenate, zip(*steps, strict=True))
    drawn = play.rng.random(len(games)) < each * len(states) / len(games)
    return Sample(before, play.wins(states)[games]).take(np.flatnonzero(drawn | play.stakes.opening(before)))


def sample_plays(play: SelfPlay, samples: Iterable[Sample], count: int) -> Sample:
    """So many of the turns that come after the opening."""
    whole = Sample(*map(np.concatenate, zip(*samples, strict=True)))
    return whole.take(play.rng.permutation(np.flatnonzero(~play.stakes.opening(whole.states)))[:count])
