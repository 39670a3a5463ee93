"""Guandan's recipe `dqn`: the features of `ppo`, with deep Q-learning in self-play."""

import functools

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.core.registry import ModelSpec
from movewise.games.guandan.agents import RuleAgent
from movewise.games.guandan.recipes.encoders import ENCODERS
from movewise.games.guandan.recipes.settings import GuandanSettings
from movewise.games.guandan.recipes.task import GuandanTask
from movewise.games.guandan.rules import Guandan
from movewise.learn.observation import encoder_for
from movewise.learn.qscorer import KIND, QScorerSettings, q_scorer
from movewise.learn.recipes import QParts, recipe_of_parts
from movewise.learn.settings import ReplaySize

_ENCODERS = ENCODERS["scorer"]


class GuandanDQNSettings(QScorerSettings):
    kept_bytes = 3000

    replay: ReplaySize = 50_000


def _parts(setup: Setup[GuandanDQNSettings]) -> QParts:
    game = setup.game
    assert isinstance(game, Guandan)
    task, features = GuandanTask(game, GuandanSettings()), encoder_for(_ENCODERS, setup.model)()
    network = functools.partial(q_scorer, game, setup.config)
    return QParts(task, task.reward, features, network, teacher=RuleAgent(task.game))


def _load(game: Guandan, model: Model, _options: object) -> Agent:
    return q_scorer(game, model.config, encoder_for(_ENCODERS, model)()).agent(model)


RECIPES = {"dqn": recipe_of_parts("Deep Q-learning in self-play", GuandanDQNSettings, _parts, (KIND,), 300)}
MODELS = {KIND: ModelSpec(_load, max(_ENCODERS))}
