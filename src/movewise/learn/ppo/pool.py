"""Past versions of a policy as its opponents, so that it cannot forget how to beat them."""

import copy
from collections import deque
from typing import Any

import numpy as np

from movewise.core.arrays import Bools, States
from movewise.core.game import Game
from movewise.learn.ppo.policy import Policy
from movewise.learn.ppo.settings import SidesSettings


class Pool:
    """In the first rows of a batch of games, the learner keeps one side and a past version plays the rest."""

    def __init__(self, game: Game[Any], settings: SidesSettings, policy: Policy) -> None:
        self.game, self.policy, self.period = game, policy, settings.pool_period
        self.rows = np.arange(round(settings.pool_share * settings.games))
        self.versions = deque([self._copy()], settings.pool_size)
        self.opponent = self.versions[0]
        self._games = 0  # since the last copy

    def its_turn(self, states: States) -> Bools:
        """The games in which the past version moves. The learner's seat differs from row to row."""
        teams, rows = self.game.teams(states), self.rows
        moving = np.zeros(len(states), np.bool_)
        moving[rows] = teams[rows, states["seat"][rows]] != teams[rows, rows % self.game.seats]
        return moving

    def renew(self, games: int, chance: np.random.Generator) -> None:
        """After a batch in which so many games ended: perhaps keep the policy, and draw the next opponent."""
        self._games += games
        if self._games >= self.period:
            self.versions.append(self._copy())
            self._games = 0
        self.opponent = self.versions[chance.integers(len(self.versions))]

    def _copy(self) -> Policy:
        return copy.deepcopy(self.policy).requires_grad_(False)
