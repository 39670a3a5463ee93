"""Guandan's recipes, and how their models are played."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from movewise.core.agent import Agent
from movewise.core.messages import Phrase
from movewise.core.model import Model, load_model
from movewise.core.recipe import NETWORK_DEVICES as NETWORK_DEVICES
from movewise.core.recipe import Learner as Learner
from movewise.core.recipe import Recipe, Setup
from movewise.core.registry import ModelSpec
from movewise.games.guandan import NET
from movewise.games.guandan.agents import RuleAgent
from movewise.games.guandan.past import BELIEF_MODEL
from movewise.games.guandan.recipes import dqn
from movewise.games.guandan.recipes.encoders import ENCODERS
from movewise.games.guandan.recipes.settings import GuandanPPOSettings, GuandanSettings, TwoStageSettings
from movewise.games.guandan.recipes.stakes import STAKES
from movewise.games.guandan.recipes.task import GuandanTask, shaped_reward
from movewise.games.guandan.rules import Guandan, GuandanRules
from movewise.games.guandan.solver import SOLVER_RULES
from movewise.learn.blueprint import Blueprint
from movewise.learn.chances.network import with_chances
from movewise.learn.levels import Faults, level_agents
from movewise.learn.observation import encoder_for
from movewise.learn.ppo import sides
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.standard import scorer
from movewise.learn.ppo.taught import imitate_recipe
from movewise.learn.recipes import recipe_of_parts
from movewise.search.cards.agent import searching
from movewise.search.cards.options import SearchOptions

_OTHER_RULES = Phrase(
    "learned_other_rules",
    "This model learned under {learned}, and now plays under {played}. "
    "Its moves are legal, but they may be weaker, and its chances less true.",
    "这个模型是在 {learned} 的规则下训练的，现在按 {played} 出牌。"
    "它的出牌都合规则，但可能弱一些，胜率也没那么准。",
)


def _blueprint(
    kind: str, game: Guandan, config: Mapping[str, Any], features: PolicyEncoder
) -> Blueprint[Any]:
    if kind == "scorer":
        return scorer(game, config, features)
    from movewise.games.guandan.recipes.networks import two_stage

    return two_stage(game, config, features)


def ppo_parts(setup: Setup[Any], kind: str = "scorer") -> Parts:
    """The parts of the recipe `ppo`."""
    game, settings = setup.game, setup.settings
    assert isinstance(game, Guandan)
    task = GuandanTask(game, settings)
    # `smallest` is no partner here: it loses nearly every deal, and so teaches nothing.
    partners = sides.sparring_partners(settings, [RuleAgent(task.game)])
    return Parts(
        task,
        reward=task.reward,
        features=encoder_for(ENCODERS[kind], setup.model)(),
        network=functools.partial(_blueprint, kind, game, setup.config),
        opponents=lambda worker: [*partners, *sides.past_versions(worker, settings)],
        dealer=lambda worker: sides.dealer(worker, settings),
    )


def two_stage_parts(setup: Setup[TwoStageSettings]) -> Parts:
    """Those of `ppo`, with other features, another network, a shaped reward and an auxiliary loss."""
    from movewise.games.guandan.recipes.networks import NextTypeLoss

    parts, settings = ppo_parts(setup, "two-stage"), setup.settings
    assert isinstance(parts.task, GuandanTask)
    return replace(
        parts,
        reward=functools.partial(shaped_reward, parts.task, settings) if settings.shaping else parts.reward,
        aux_losses=lambda _: [NextTypeLoss(settings.auxiliary)] if settings.auxiliary else [],
    )


def _load(game: Guandan, model: Model, options: SearchOptions) -> Agent:
    policy = _blueprint(model.kind, game, model.config, encoder_for(ENCODERS[model.kind], model)()).agent(
        model
    )
    task = GuandanTask(game, GuandanSettings())
    return searching(with_chances(policy, STAKES, model), task, BELIEF_MODEL, SOLVER_RULES, options)


def _load_under_rules(
    load: Callable[[Guandan, Model, Any], Agent], game: Guandan, model: Model, options: object
) -> Agent:
    """A model's agent, which says so if it learned under other house rules."""
    agent, played = load(game, model, options), game.rules.of_a_deal()
    learned = GuandanRules.read(model.card.get("rules") or {}, "rule").of_a_deal()
    if changed := [name for name in played if played[name] != learned[name]]:
        then, now = (
            ", ".join(f"{name}={rules[name]}".lower() for name in changed) for rules in (learned, played)
        )
        agent.caveat = _OTHER_RULES(learned=then, played=now)
    return agent


RECIPES: Mapping[str, Recipe] = {
    "ppo": recipe_of_parts(
        "Self-play PPO with one softmax over all moves", GuandanPPOSettings, ppo_parts, ("scorer",), 300
    ),
    "two-stage": recipe_of_parts(
        "PPO that picks a type and then a move, with an LSTM",
        TwoStageSettings,
        two_stage_parts,
        ("two-stage",),
        300,
        refuses=("features", "move_features", "network"),
    ),
    **dqn.RECIPES,
    "imitate": imitate_recipe(ppo_parts, GuandanPPOSettings, 300),
}
_MODELS = {
    **{kind: ModelSpec(_load, max(versions), SearchOptions) for kind, versions in ENCODERS.items()},
    **dqn.MODELS,
}
MODELS: Mapping[str, ModelSpec] = {
    kind: replace(spec, load=functools.partial(_load_under_rules, spec.load))
    for kind, spec in _MODELS.items()
}
AGENTS = level_agents(
    lambda game: _load_under_rules(_load, game, load_model(NET), SearchOptions()),
    RuleAgent,
    STAKES.opening,
    novice=Faults(1, 14),
    casual=Faults(0.74, 6),
    club=Faults(0.38, 3),
)
