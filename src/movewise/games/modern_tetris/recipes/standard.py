"""The recipes `ppo` and `dqn`: the standard network, which reads the cells and what each move leaves."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Floats
from movewise.core.game import ENDED, Game
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.core.registry import ModelSpec
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.turn import Turn
from movewise.games.modern_tetris import codec
from movewise.games.modern_tetris.board import afterstates
from movewise.games.modern_tetris.formula import Formula
from movewise.games.modern_tetris.measures import MEASURES, measures
from movewise.games.modern_tetris.pieces import WIDTH
from movewise.learn import qscorer
from movewise.learn.blueprint import Blueprint
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder, Tables
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.settings import GAELambda, SoloScorerSettings
from movewise.learn.ppo.standard import KIND, scorer
from movewise.learn.ppo.task import Step, Task
from movewise.learn.recipes import QParts, recipe_of_parts
from movewise.learn.settings import Discount, ReplaySize

_MOVE = FeatureTable(
    ("attack", 1, "The move's attack, divided by 4"),
    ("loses", 1, "It loses the game"),
    ("keeps_chain", 1, "The next hard clear will be back-to-back"),
    ("held", len(PIECES), "The piece that is then held"),
    ("heights", WIDTH, "The height of each column after it, divided by 8"),
    *((name, 1, f"{meaning}, divided by 8") for name, meaning in MEASURES.items()),
)
_REWARD_SCALE = 0.1  # so that returns stay near 1


class Rewards(Settings):
    loss_cost: float = Field(10.0, ge=0, le=1000, description="What losing costs, beyond all later attack")
    piece_reward: float = Field(0.2, ge=0, le=100, description="For each piece placed, beside its attack")


class ModernPPOSettings(Rewards, SoloScorerSettings):
    kept_bytes = 8000

    discount: Discount = 0.95
    gae_lambda: GAELambda = 0.6


class ModernDQNSettings(Rewards, qscorer.QScorerSettings):
    kept_bytes = 8000

    discount: Discount = 0.95
    replay: ReplaySize = 30_000


class BoardEncoder(PolicyEncoder):
    tables = Tables(FeatureTable(*codec.PARTS), _MOVE, FeatureTable())

    def observe(self, turn: Turn) -> Observation:
        after, attack = afterstates(turn.views, turn.moves, turn.offsets)
        held = after["hold"][:, None] == np.arange(len(PIECES))
        heights = np.frexp(after["columns"])[1]  # a number's binary exponent is its count of bits
        parts = [attack / 4, after["lost"], after["back_to_back"], held, heights / 8, measures(after) / 8]
        return Observation(
            codec.observations(turn.views), np.column_stack(parts).astype(np.float32), turn.offsets
        )


def _reward(settings: Rewards, step: Step) -> Floats:
    lost = step.states["status"][step.rows] == ENDED
    earned = step.gains[:, 0] + settings.piece_reward - settings.loss_cost * lost
    rewards: Floats = (_REWARD_SCALE * earned).astype(np.float32)
    return rewards[:, None, None]


def _ppo_parts(setup: Setup[ModernPPOSettings]) -> Parts:
    network = functools.partial(scorer, setup.game, setup.config)
    return Parts(Task(setup.game), functools.partial(_reward, setup.settings), BoardEncoder(), network)


def _dqn_parts(setup: Setup[ModernDQNSettings]) -> QParts:
    reward = functools.partial(_reward, setup.settings)
    network = functools.partial(qscorer.q_scorer, setup.game, setup.config)
    return QParts(Task(setup.game), reward, BoardEncoder(), network, teacher=Formula(setup.game))


def _load(network: Callable[..., Blueprint[Any]], game: Game[Any], model: Model, _options: object) -> Agent:
    return network(game, model.config, BoardEncoder()).agent(model)


RECIPES = {
    "ppo": recipe_of_parts("PPO on the standard network", ModernPPOSettings, _ppo_parts, (KIND,), 32),
    "dqn": recipe_of_parts("Deep Q-learning on the same", ModernDQNSettings, _dqn_parts, (qscorer.KIND,), 32),
}
MODELS = {
    KIND: ModelSpec(functools.partial(_load, scorer), BoardEncoder.version),
    qscorer.KIND: ModelSpec(functools.partial(_load, qscorer.q_scorer), BoardEncoder.version),
}
