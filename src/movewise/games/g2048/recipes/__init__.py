"""2048's recipes, and how their models are played."""

import functools
from collections.abc import Mapping

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, Setup
from movewise.core.registry import ModelSpec
from movewise.games.g2048.recipes import standard, storage
from movewise.games.g2048.recipes.learner import NTupleLearner, NTupleSettings
from movewise.games.g2048.recipes.survival import player
from movewise.games.g2048.recipes.survival.learner import SurvivalLearner, SurvivalSettings
from movewise.games.g2048.recipes.transformer import task
from movewise.games.g2048.recipes.transformer.settings import (
    KIND,
    ImitateSettings,
    Rewards,
    TransformerSettings,
)
from movewise.games.g2048.rules import Game2048
from movewise.games.g2048.search import PackedTree, PointsSearch, SearchOptions, SurvivalOptions
from movewise.games.g2048.situation import USUAL_WEIGHTS
from movewise.learn.ppo.parts import Parts
from movewise.learn.recipes import recipe_of_parts


def _load(game: Game2048, model: Model, options: SearchOptions) -> Agent:
    return PointsSearch(game, PackedTree(game, storage.read_network(model)), options)


def _transformer_parts(setup: Setup[TransformerSettings]) -> Parts:
    from movewise.games.g2048.recipes.transformer.network import blueprint

    rewards = Rewards.among(setup.settings.model_dump())
    played = task.Task2048(setup.game, rewards)
    network = functools.partial(blueprint, setup.game, setup.config, rewards, setup.settings.dropout)
    return Parts(played, played.reward, task.board_encoder(setup.model), network)


def _build_imitate(setup: Setup[ImitateSettings]) -> Learner:
    from movewise.games.g2048.recipes.transformer.network import blueprint
    from movewise.learn.imitation import imitation

    assert setup.teacher
    plan = blueprint(setup.game, setup.config, None, 0.0, task.board_encoder(setup.model))
    return imitation(setup, setup.teacher, plan, task.Task2048(setup.game, Rewards()))


def _load_transformer(game: Game2048, model: Model, options: SearchOptions) -> Agent:
    from movewise.games.g2048.recipes.transformer.network import blueprint

    config = {**USUAL_WEIGHTS.model_dump(), **model.config}  # an older model does not name its weights
    rewards = Rewards.among(config) if "discount" in model.config else None
    plan = blueprint(game, model.config, rewards, 0.0, task.board_encoder(model))
    return task.searching(plan.agent(model), rewards, options)


_network_recipe = functools.partial(
    Recipe, starts_from=(KIND,), check_games=64, devices=NETWORK_DEVICES, scales_by="gradients"
)

RECIPES: Mapping[str, Recipe] = {
    "ntuple": Recipe(
        "Temporal-difference learning of n-tuple tables", NTupleSettings, NTupleLearner, (storage.KIND,), 100
    ),
    "survival": Recipe(
        "The same tables learn the risk of losing, mostly on crowded boards",
        SurvivalSettings,
        SurvivalLearner,
        (player.KIND,),
        32,
    ),
    "transformer": recipe_of_parts(
        "PPO on a small Transformer",
        TransformerSettings,
        _transformer_parts,
        (KIND,),
        64,
        refuses=("features", "move_features"),
    ),
    "imitate": _network_recipe(
        "The same Transformer, taught by another agent", ImitateSettings, _build_imitate
    ),
    **standard.RECIPES,
}
MODELS: Mapping[str, ModelSpec] = {
    storage.KIND: ModelSpec(_load, max(storage.NETWORKS), SearchOptions),
    player.KIND: ModelSpec(player.load, max(storage.NETWORKS), SurvivalOptions),
    KIND: ModelSpec(_load_transformer, task.BoardEncoder.version, SearchOptions),
    **standard.MODELS,
}
