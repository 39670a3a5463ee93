"""DouDizhu's recipes, and how their models are played."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from movewise.core.agent import Agent
from movewise.core.model import Model, load_model
from movewise.core.recipe import NETWORK_DEVICES as NETWORK_DEVICES
from movewise.core.recipe import Learner as Learner
from movewise.core.recipe import Recipe, Setup
from movewise.core.registry import ModelSpec
from movewise.games.doudizhu import NET, NET_CALLS
from movewise.games.doudizhu.agents import RuleAgent, SmallestAgent
from movewise.games.doudizhu.past import BELIEF_MODEL
from movewise.games.doudizhu.recipes import dqn
from movewise.games.doudizhu.recipes.attention.encoder import split_encoder
from movewise.games.doudizhu.recipes.attention.settings import KIND, VERSION, AttentionSettings
from movewise.games.doudizhu.recipes.cooperation import cooperative_reward, yield_losses
from movewise.games.doudizhu.recipes.encoder import ENCODERS, encoder_of, fitted_to_rules
from movewise.games.doudizhu.recipes.settings import DouDizhuSettings
from movewise.games.doudizhu.recipes.stakes import STAKES
from movewise.games.doudizhu.recipes.stand_in import WithCaller, lacks_calls
from movewise.games.doudizhu.recipes.task import DouDizhuTask, RuleBidder, without_bidding
from movewise.games.doudizhu.rules import DouDizhu
from movewise.games.doudizhu.solver import SOLVER_RULES
from movewise.learn.chances.network import with_chances
from movewise.learn.levels import Faults, level_agents
from movewise.learn.ppo import sides
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.standard import scorer
from movewise.learn.ppo.taught import imitate_recipe
from movewise.learn.recipes import recipe_of_parts
from movewise.search.cards.agent import searching
from movewise.search.cards.options import SearchOptions


def ppo_parts(setup: Setup[DouDizhuSettings]) -> Parts:
    """The parts of the recipe `ppo`."""
    game, settings = setup.game, setup.settings
    assert isinstance(game, DouDizhu)
    task = DouDizhuTask(game, settings)
    fixed = sides.sparring_partners(settings, [RuleAgent(game), SmallestAgent(game)], without_bidding)
    if settings.rule_bids * task.bidding_share:
        fixed.append(RuleBidder(task, settings.games, settings.rule_bids))
    cooperative = functools.partial(cooperative_reward, task, settings.cooperation)
    return Parts(
        task,
        features=encoder_of(game, setup.model),
        reward=cooperative if settings.cooperation else task.reward,
        aux_losses=lambda _: yield_losses(settings.cooperation_weight),
        network=functools.partial(scorer, game, setup.config),
        opponents=lambda worker: [*fixed, *sides.past_versions(worker, settings)],
        dealer=lambda worker: sides.dealer(worker, settings),
    )


def _attention_parts(setup: Setup[AttentionSettings]) -> Parts:
    from movewise.games.doudizhu.recipes.attention.parts import attention_parts

    return attention_parts(setup)


def _load_scorer(game: DouDizhu, model: Model, options: SearchOptions) -> Agent:
    policy = scorer(game, model.config, encoder_of(game, model)).agent(model)
    settings = model.card.get("settings")
    for_points = isinstance(settings, Mapping) and settings.get("objective") == "points"
    task = DouDizhuTask(game, DouDizhuSettings(objective="points" if for_points else "wins"))
    return searching(with_chances(policy, STAKES, model), task, BELIEF_MODEL, SOLVER_RULES, options)


def _load_attention(game: DouDizhu, model: Model, _options: object) -> Agent:
    from movewise.games.doudizhu.recipes.attention.agent import blueprint

    return blueprint(game, model.config, split_encoder(model.config, model)).agent(model)


def _load_with_calls(
    load: Callable[[DouDizhu, Model, Any], Agent], game: DouDizhu, model: Model, options: object
) -> Agent:
    """A model's agent. `net-calls` makes the calls and doubles that the model never learned."""
    player = load(game, model, options)
    if not lacks_calls(model, game.rules):
        return player
    search = options if isinstance(options, SearchOptions) else SearchOptions()
    return WithCaller(_load_scorer(game, load_model(NET_CALLS), search), player)


RECIPES: Mapping[str, Recipe] = {
    "ppo": recipe_of_parts(
        "Self-play PPO with one network for bidding and all roles",
        DouDizhuSettings,
        ppo_parts,
        ("scorer",),
        600,
        adapt=fitted_to_rules,
    ),
    "attention": recipe_of_parts(
        "A bidder, a player and an evaluator that attend to the splits of a hand",
        AttentionSettings,
        _attention_parts,
        (KIND,),
        100,
        refuses=("features", "move_features", "network"),
    ),
    **dqn.RECIPES,
    "imitate": replace(imitate_recipe(ppo_parts, DouDizhuSettings, 600), adapt=fitted_to_rules),
}
_MODELS = {
    "scorer": ModelSpec(_load_scorer, max(ENCODERS), SearchOptions),
    KIND: ModelSpec(_load_attention, VERSION),
    **dqn.MODELS,
}
MODELS: Mapping[str, ModelSpec] = {
    kind: replace(spec, load=functools.partial(_load_with_calls, spec.load)) for kind, spec in _MODELS.items()
}
AGENTS = level_agents(
    lambda game: _load_scorer(game, load_model(NET_CALLS if game.rules.has_calls else NET), SearchOptions()),
    RuleAgent,
    STAKES.opening,
    novice=Faults(1, 24),
    casual=Faults(1, 8),
    club=Faults(0.5, 4),
)
