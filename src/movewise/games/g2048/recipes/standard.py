"""2048's recipes `ppo` and `dqn`: the standard network, which judges the board that each move leaves."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Views
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.core.registry import ModelSpec
from movewise.core.settings import Settings
from movewise.core.turn import Turn
from movewise.games.g2048.agents import GreedyAgent
from movewise.games.g2048.recipes.transformer.task import turned_cells
from movewise.games.g2048.rules import Game2048
from movewise.games.g2048.search import SearchOptions
from movewise.learn import qscorer
from movewise.learn.blueprint import Blueprint
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Observation
from movewise.learn.ppo import standard
from movewise.learn.ppo.encoder import PolicyEncoder, Tables
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.settings import Entropy, FinalEntropy, GAELambda, SoloScorerSettings
from movewise.learn.ppo.task import Step, Task
from movewise.learn.recipes import QParts, recipe_of_parts
from movewise.learn.settings import Discount

RANKS = 16  # that a cell tells apart; larger tiles count as the last
POINTS_SCALE = 0.002  # brings the discounted sum of the points near 1


class TileEncoder(PolicyEncoder):
    """Each board is first turned so that its large tiles lie top left."""

    tables = Tables(
        FeatureTable(("tiles", 16 * RANKS, "For each cell, row by row: one of empty, 2, 4, and so on")),
        FeatureTable(
            ("tiles_after", 16 * RANKS, "The same for the board that the move leaves"),
            ("empty_after", 15, "That board's empty cells, in steps"),
            ("points", 12, "The points that the move gains, in steps at 4, 8, 16, and so on"),
        ),
        FeatureTable(),
    )

    def observe(self, turn: Turn) -> Observation:
        after, points = Game2048(Settings()).afterstates(turn)
        empty = (after["cells"] == 0).sum(axis=1)[:, None] > np.arange(15)
        moves = np.hstack([_tiles(after), empty, points[:, None] >= 4 << np.arange(12)])
        return Observation(_tiles(turn.views), moves, turn.offsets)


def _tiles(views: Views) -> Array:
    return (
        np.eye(RANKS, dtype=np.uint8).take(turned_cells(views), axis=0, mode="clip").reshape(-1, 16 * RANKS)
    )


class PointsTask(Task):
    def reward(self, step: Step) -> Floats:
        return POINTS_SCALE * super().reward(step)


class PPOSettings2048(SoloScorerSettings):
    discount: Discount = 0.99
    gae_lambda: GAELambda = 0.6
    entropy: Entropy = 0.02
    final_entropy: FinalEntropy = 0.002


class DQNSettings2048(qscorer.QScorerSettings):
    discount: Discount = 0.99


def _ppo_parts(setup: Setup[PPOSettings2048]) -> Parts:
    task = PointsTask(setup.game)
    return Parts(
        task, task.reward, TileEncoder(), functools.partial(standard.scorer, setup.game, setup.config)
    )


def _dqn_parts(setup: Setup[DQNSettings2048]) -> QParts:
    task, network = PointsTask(setup.game), functools.partial(qscorer.q_scorer, setup.game, setup.config)
    assert isinstance(setup.game, Game2048)
    return QParts(task, task.reward, TileEncoder(), network, teacher=GreedyAgent(setup.game, SearchOptions()))


def _load(network: Callable[..., Blueprint[Any]], game: Game2048, model: Model, _options: object) -> Agent:
    return network(game, model.config, TileEncoder()).agent(model)


RECIPES = {
    "ppo": recipe_of_parts("PPO on the standard network", PPOSettings2048, _ppo_parts, (standard.KIND,), 64),
    "dqn": recipe_of_parts("Deep Q-learning on the same", DQNSettings2048, _dqn_parts, (qscorer.KIND,), 64),
}
MODELS = {
    standard.KIND: ModelSpec(functools.partial(_load, standard.scorer), TileEncoder.version),
    qscorer.KIND: ModelSpec(functools.partial(_load, qscorer.q_scorer), TileEncoder.version),
}
