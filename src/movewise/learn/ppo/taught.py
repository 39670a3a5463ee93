"""The recipe `imitate` of the card games: the network of `ppo`, taught by an agent or by recorded games."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, Setup
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.settings import Gate, PPOSettings, ScorerShape
from movewise.learn.ppo.standard import KIND
from movewise.learn.settings import CardImitationSettings, LearningRate, Optimiser


class TaughtSettings(ScorerShape, CardImitationSettings):
    kept_bytes = 2200

    gate: Gate = True
    optimiser: Optimiser = "soap"
    learning_rate: LearningRate = 3e-3


def imitate_recipe(
    ppo_parts: Callable[[Setup[Any]], Parts], ppo_settings: type[PPOSettings], check_games: int
) -> Recipe:
    """It has the deals, features and network of a game's `ppo`, which can therefore go on from its model."""
    return Recipe(
        "The network of ppo, taught by another agent or by recorded games",
        TaughtSettings,
        functools.partial(_build, ppo_parts, ppo_settings),
        (KIND,),
        check_games,
        devices=NETWORK_DEVICES,
        scales_by="gradients",
    )


def _build(
    ppo_parts: Callable[[Setup[Any]], Parts], ppo_settings: type[PPOSettings], setup: Setup[Any]
) -> Learner:
    from movewise.learn.cloning import cloning
    from movewise.learn.imitation import FirstChoice, imitation

    shape = ScorerShape.among(setup.settings.model_dump()).model_dump()
    parts = ppo_parts(replace(setup, settings=ppo_settings(**shape)))
    blueprint, teacher = parts.network(parts.features), setup.teacher
    if setup.settings.records:
        return cloning(setup, blueprint)
    assert teacher
    # A policy's scores are log-probabilities, so it can teach how good it finds every move.
    return imitation(
        setup, teacher if isinstance(teacher, PolicyAgent) else FirstChoice(teacher), blueprint, parts.task
    )
