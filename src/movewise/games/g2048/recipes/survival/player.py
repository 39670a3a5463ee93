"""Play by a network of risks. The search finds the chance of surviving, and that is turned into points."""

import dataclasses
from typing import Any

import numpy as np

from movewise.core.arrays import Floats, Ints
from movewise.core.game import BoardGame
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.core.turn import Turn
from movewise.games.g2048.downgrading import LEAST_LARGE, downgrade_views
from movewise.games.g2048.networks import Network
from movewise.games.g2048.recipes import storage
from movewise.games.g2048.recipes.survival import selective
from movewise.games.g2048.recipes.survival.td import risk_of
from movewise.games.g2048.rules import TOP_RANK
from movewise.games.g2048.search import PackedTree, PointsSearch, SurvivalOptions
from movewise.search.expectimax import Branches

KIND = "ntuple-risk"
ALL_STAGES = 2 << (TOP_RANK - LEAST_LARGE)
BATCH_EFFORT = 40_000  # the total of the games that are searched together, so that a level fits the cache


class SurvivalTree(PackedTree):
    """A value is 1 minus the risk, and the points gained on the way do not count."""

    def roots(self, turn: Turn) -> tuple[Ints, Floats]:
        afterstates, gains = super().roots(turn)
        return afterstates, np.zeros_like(gains)

    def branch(self, afterstates: Ints) -> Branches:
        branches = super().branch(afterstates)
        branches.rewards.fill(0)
        return branches

    def judge(self, afterstates: Ints) -> Floats:
        return _survivals(self.network.values(afterstates))


class SurvivalPlayer(PointsSearch):
    """`stakes` has, for each stage, the points still to come on a board without risk."""

    def __init__(
        self, game: BoardGame[Any], network: Network, stakes: Floats, options: SurvivalOptions
    ) -> None:
        super().__init__(game, SurvivalTree(game, network), options)
        self.stakes, self.effort = stakes, options.effort
        if self.effort:
            self.batch = max(1, BATCH_EFFORT // self.effort)
            self.cut = options.cut if "cut" in options.model_fields_set else 0.0  # `effort` does its job

    def score(self, turn: Turn) -> Floats:
        views = turn.views.copy()
        stages = downgrade_views(views)
        survivals = super().score(dataclasses.replace(turn, views=views))
        return survivals * self.stakes[stages][turn.owners]

    def search(self, turn: Turn) -> Floats:
        if not self.effort:
            return super().search(turn)
        roots = self.tree.roots(turn)[0]
        return selective.move_values(self.tree, roots, turn.offsets, self.depth - 1, self.cut, self.effort)


def load(game: BoardGame[Any], model: Model, options: SurvivalOptions) -> SurvivalPlayer:
    """The player of a stored model."""
    stakes = model.tensor("stakes", (ALL_STAGES,), np.floating, between=(1, 1e30))
    return SurvivalPlayer(game, storage.read_network(model), stakes.astype(np.float32), options)


@kernel
def _survivals(values: Floats) -> Floats:
    for i in range(len(values)):
        values[i] = risk_of(-values[i])
    return values
