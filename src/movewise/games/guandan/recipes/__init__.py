"""Guandan's recipes, and how their models are played."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, Setup
from movewise.core.registry import ModelSpec
from movewise.games.guandan.past import BELIEF_MODEL
from movewise.games.guandan.recipes import features
from movewise.games.guandan.recipes.encoders import GuandanEncoder
from movewise.games.guandan.recipes.settings import GuandanSettings, TwoStageSettings
from movewise.games.guandan.recipes.task import GuandanTask, TwoStageTask
from movewise.games.guandan.rules import Guandan
from movewise.search.cards.options import SearchOptions

if TYPE_CHECKING:
    from movewise.learn.networks import Blueprint
    from movewise.learn.ppo.policy import Policy


def _blueprint(kind: str, game: Guandan, config: Mapping[str, Any]) -> "Blueprint[Policy]":
    from movewise.games.guandan.recipes.networks import two_stage
    from movewise.learn.ppo.scorer import scorer

    return scorer(game, GuandanEncoder(), config) if kind == "scorer" else two_stage(game, config)


def _build(kind: str, task: type[GuandanTask], setup: Setup[Any]) -> Learner:
    from movewise.learn.ppo.learner import ppo

    assert isinstance(setup.game, Guandan)
    return ppo(setup, task(setup.game, setup.settings), _blueprint(kind, setup.game, setup.config))


def _load(game: Guandan, model: Model, options: SearchOptions) -> Agent:
    from movewise.search.cards.agent import searching

    policy = _blueprint(model.kind, game, model.config).agent(model)
    return searching(policy, GuandanTask(game, GuandanSettings()), BELIEF_MODEL, options)


def _recipe(summary: str, settings: type[GuandanSettings], kind: str, task: type[GuandanTask]) -> Recipe:
    build = functools.partial(_build, kind, task)
    return Recipe(
        summary, settings, build, (kind,), check_games=300, devices=NETWORK_DEVICES, scales_by="gradients"
    )


RECIPES: Mapping[str, Recipe] = {
    "ppo": _recipe("Self-play PPO with one softmax over all moves", GuandanSettings, "scorer", GuandanTask),
    "two-stage": _recipe(
        "PPO that picks a type and then a move, with an LSTM", TwoStageSettings, "two-stage", TwoStageTask
    ),
}
MODELS: Mapping[str, ModelSpec] = dict.fromkeys(
    ("scorer", "two-stage"), ModelSpec(_load, features.VERSION, SearchOptions)
)
