"""DouDizhu's recipes, and how their models are played."""

import functools
from collections.abc import Mapping

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, Setup
from movewise.core.registry import ModelSpec
from movewise.games.doudizhu.past import BELIEF_MODEL
from movewise.games.doudizhu.recipes import features
from movewise.games.doudizhu.recipes.attention.settings import KIND, VERSION, AttentionSettings
from movewise.games.doudizhu.recipes.task import DouDizhuSettings, DouDizhuTask
from movewise.games.doudizhu.rules import DouDizhu
from movewise.search.cards.options import SearchOptions


def _build_ppo(setup: Setup[DouDizhuSettings]) -> Learner:
    from movewise.learn.ppo.learner import ppo
    from movewise.learn.ppo.scorer import scorer

    assert isinstance(setup.game, DouDizhu)
    task = DouDizhuTask(setup.game, setup.settings)
    return ppo(setup, task, scorer(setup.game, task.encoder, setup.config))


def _build_attention(setup: Setup[AttentionSettings]) -> Learner:
    from movewise.games.doudizhu.recipes.attention.learner import learner

    return learner(setup)


def _load_scorer(game: DouDizhu, model: Model, options: SearchOptions) -> Agent:
    from movewise.learn.ppo.scorer import scorer
    from movewise.search.cards.agent import searching

    task = DouDizhuTask(game, DouDizhuSettings())
    return searching(scorer(game, task.encoder, model.config).agent(model), task, BELIEF_MODEL, options)


def _load_attention(game: DouDizhu, model: Model, _options: object) -> Agent:
    from movewise.games.doudizhu.recipes.attention.agent import blueprint

    return blueprint(game, model.config).agent(model)


_recipe = functools.partial(Recipe, devices=NETWORK_DEVICES, scales_by="gradients")

RECIPES: Mapping[str, Recipe] = {
    "ppo": _recipe(
        "Self-play PPO with one network for bidding and all roles",
        DouDizhuSettings,
        _build_ppo,
        ("scorer",),
        600,
    ),
    "attention": _recipe(
        "A bidder, a player and an evaluator that attend to the splits of a hand",
        AttentionSettings,
        _build_attention,
        (KIND,),
        100,
    ),
}
MODELS: Mapping[str, ModelSpec] = {
    "scorer": ModelSpec(_load_scorer, features.VERSION, SearchOptions),
    KIND: ModelSpec(_load_attention, VERSION),
}
