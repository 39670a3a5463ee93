"""Tetris's recipes, and how their models are played."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.errors import UserError
from movewise.core.messages import Message as Message
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, Setup
from movewise.core.registry import AgentSpec, Alias, ModelSpec
from movewise.games.tetris import features
from movewise.games.tetris.agents import LinearAgent
from movewise.games.tetris.planner import Planner, PlannerOptions
from movewise.games.tetris.recipes import encoders, evolution, ppo
from movewise.games.tetris.recipes.best import NET, Best, BestOptions
from movewise.games.tetris.recipes.placing import AFTERSTATE_ENCODERS, CELL_ENCODERS
from movewise.games.tetris.recipes.presses import PressTetris
from movewise.games.tetris.recipes.settings import AfterstateSettings, ImitateSettings, TetrisDQNSettings
from movewise.games.tetris.recipes.survival import player
from movewise.games.tetris.recipes.survival.settings import KIND, SurvivalSettings
from movewise.games.tetris.recipes.task import TetrisTask
from movewise.games.tetris.rules import Tetris
from movewise.games.tetris.search import SearchOptions, searching
from movewise.learn.observation import encoder_for
from movewise.learn.recipes import QParts, recipe_of_parts

_LINEAR_AGENTS = {1: LinearAgent}  # by `features_version`: a linear agent computes its own features

_DEMONSTRATIONS_OF_KEYS = Phrase(
    "demonstrations_of_keys",
    "The planner demonstrates placements, not keys. Set demonstrations=0.",
    "planner 示范的是落点，不是按键。请把 `demonstrations` 设为 0。",
)

_PLANNER_AND_KEYS = Phrase(
    "planner_and_keys",
    "The planner teaches placements, and that network presses keys. Start from another.",
    "规划器教的是落点，而这个网络输出的是按键。请换一个起始模型。",
)


def _teacher(game: Tetris) -> Agent:
    """The planner without lookahead, since the networks do not see the preview."""
    return Planner(game, PlannerOptions(lookahead=0))


def _q_parts(kind: str, setup: Setup[Any]) -> QParts:
    from movewise.games.tetris.recipes import networks

    game = setup.game
    assert isinstance(game, Tetris)
    network = functools.partial(getattr(networks, kind), game, setup.config, setup.model)
    blueprint = network()
    if blueprint.config.get("actions") == "keys":
        if setup.settings.demonstrations:
            raise UserError(_DEMONSTRATIONS_OF_KEYS())
        game = PressTetris(game.rules)
    task, too_high = TetrisTask(game, setup.settings), functools.partial(encoders.too_high, setup.settings)
    return QParts(task, task.reward, blueprint.encoder, network, teacher=_teacher(game), hopeless=too_high)


def _build_imitate(setup: Setup[ImitateSettings]) -> Learner:
    from movewise.games.tetris.recipes.networks import placer
    from movewise.learn.imitation import imitation

    assert isinstance(setup.game, Tetris)
    if setup.config.get("actions") == "keys":
        raise UserError(_PLANNER_AND_KEYS())
    return imitation(setup, _teacher(setup.game), placer(setup.game, setup.config, setup.model))


def _build_survival(setup: Setup[SurvivalSettings]) -> Learner:
    from movewise.games.tetris.recipes.survival.learner import learner

    return learner(setup)


def _load_linear(game: Tetris, model: Model, options: SearchOptions) -> Agent:
    agent = encoder_for(_LINEAR_AGENTS, model)
    return searching(agent(game, model.tensor("weights", (len(features.FEATURES),), np.floating)), options)


def _load_network(game: Tetris, model: Model, _options: object) -> Agent:
    from movewise.games.tetris.recipes.networks import placer, valuer

    return (placer if model.kind == "placer" else valuer)(game, model.config, model).agent(model)


_RESEARCH = {"height": 10, "topout": "overflow", "preview": 0}
_network_recipe = functools.partial(
    Recipe, check_games=64, rules={"max_pieces": 1000}, devices=NETWORK_DEVICES, scales_by="gradients"
)
_q_recipe = functools.partial(recipe_of_parts, check_games=64, rules={"max_pieces": 1000})

RECIPES: Mapping[str, Recipe] = {
    "evolve": Recipe(
        "CMA-ES over nine features, on a short board so that games end",
        evolution.EvolveSettings,
        evolution.build,
        (evolution.KIND,),
        check_games=32,
        scales_by="trials",
        rules={**_RESEARCH, "max_pieces": 100_000},
    ),
    "survival": _network_recipe(
        "A network that learns each board's chance of losing; the strongest",
        SurvivalSettings,
        _build_survival,
        (KIND,),
        check_games=16,
        rules={**_RESEARCH, "max_pieces": 5000},
    ),
    "dqn": _q_recipe(
        "Deep Q-learning from the board's cells",
        TetrisDQNSettings,
        functools.partial(_q_parts, "placer"),
        ("placer",),
        refuses=("move_features",),
    ),
    "imitate": _network_recipe(
        "The same network, taught by the planner", ImitateSettings, _build_imitate, ("placer",)
    ),
    "afterstate": _q_recipe(
        "A network that values the board each placement leaves",
        AfterstateSettings,
        functools.partial(_q_parts, "valuer"),
        ("valuer",),
        refuses=("features",),
    ),
    **ppo.RECIPES,
}
MODELS: Mapping[str, ModelSpec] = {
    evolution.KIND: ModelSpec(_load_linear, max(_LINEAR_AGENTS), SearchOptions),
    KIND: ModelSpec(player.load, max(player.ENCODERS), SearchOptions),
    "placer": ModelSpec(_load_network, max(CELL_ENCODERS)),
    "valuer": ModelSpec(_load_network, max(AFTERSTATE_ENCODERS)),
    **ppo.MODELS,
}
AGENTS: Mapping[str, AgentSpec | Alias] = {
    "net": Alias("The shipped network, without search; for 10 columns", NET),
    "dqn": Alias("A small model of the recipe dqn, for 10 by 20", NET.with_name("dqn.safetensors")),
    "best": AgentSpec("The strongest that ships: net with search", Best, BestOptions),
}
