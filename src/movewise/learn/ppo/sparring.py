"""Games against the game's own baselines.

Against itself a policy loses a bad deal whatever it does, so it never learns to make the most of one.
A weaker partner lets some of those deals be won. Its moves count as part of the game, like forced ones.
"""

import numpy as np

from movewise.core.agent import choose
from movewise.core.arrays import Bools, Ints, States
from movewise.core.turn import Turn
from movewise.learn.ppo.task import Task


class Sparring:
    """In the last rows of a batch of games, the learner keeps one side and a baseline plays the other."""

    def __init__(self, task: Task, games: int, share: float) -> None:
        self.task, self.partners = task, task.partners()
        count, self._numbers = round(share * games), np.zeros(games, np.int64)
        self._numbers[games - count :] = 1 + np.arange(count) // task.game.seats % len(self.partners)

    def numbers(self, states: States) -> Ints:
        """Each game's partner, counted from 1; and 0 in self-play."""
        numbers: Ints = self._numbers * self.task.may_spar(states)
        return numbers

    def answer(self, states: States, rows: Ints, turn: Turn, moves: Ints) -> Bools:
        """Of the games `rows`, those in which a partner is to move. Its moves are written into `moves`."""
        teams = self.task.game.teams(states)
        theirs = teams[rows, states["seat"][rows]] != teams[rows, rows % self.task.game.seats]
        numbers = self.numbers(states)[rows] * theirs
        for number, partner in enumerate(self.partners, 1):
            if len(own := np.flatnonzero((numbers == number) & (turn.counts > 1))):
                moves[own] = choose(partner, turn.select(own))
        moving: Bools = numbers > 0
        return moving
