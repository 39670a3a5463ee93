"""Recipes that are made of parts, for PPO or DQN. A user's idea may replace those parts."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Ints, States, Views
from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, RecipeSettings, Setup
from movewise.learn.blueprint import Blueprint
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.opponents import Opponent
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.task import Reward, Task

if TYPE_CHECKING:
    from torch import Tensor

    from movewise.learn.networks import Inputs, Network


class QLoss(Protocol):
    """A term that is added to DQN's loss."""

    name: str  # in the run's log
    weight: float

    def targets(self, states: States, moves: Ints) -> Array | None:
        """A row to keep for each decision, just before its move is played. It may use the hidden cards."""

    def loss(self, network: "Network", inputs: "Inputs", played: Ints, targets: Array | None) -> "Tensor":
        """`inputs` hold all the legal moves of a minibatch, and `played` the places of those played."""


def _never(views: Views, progress: float) -> Bools:
    return np.zeros(len(views), np.bool_)


@dataclass(frozen=True)
class QParts:
    """What a recipe hands to DQN. It learns the task's `play_goal`."""

    task: Task
    reward: Reward
    features: PolicyEncoder
    network: Callable[[PolicyEncoder], Blueprint[Any]]
    opponents: Sequence[Opponent] = ()  # with none, it is all self-play
    aux_loss: QLoss | None = None
    teacher: Agent | None = None  # plays the demonstrations, if the settings ask for some
    hopeless: Callable[[Views, float], Bools] = _never  # at this progress, which games to cut short


MakeParts = Callable[[Setup[Any]], Parts | QParts]


def learner_of(setup: Setup[Any], parts: Parts | QParts) -> Learner:
    """PPO or DQN, as the parts say."""
    from movewise.learn.dqn import dqn
    from movewise.learn.ppo.learner import ppo

    return ppo(setup, parts) if isinstance(parts, Parts) else dqn(setup, parts)


def _build(parts: MakeParts, setup: Setup[Any]) -> Learner:
    return learner_of(setup, parts(setup))


def recipe_of_parts(
    summary: str,
    settings: type[RecipeSettings],
    parts: MakeParts,
    starts_from: tuple[str, ...],
    check_games: int,
    **more: Any,
) -> Recipe:
    """The keywords are further fields of `Recipe`."""
    build = functools.partial(_build, parts)
    usual: dict[str, Any] = {"devices": NETWORK_DEVICES, "scales_by": "gradients", "parts": parts}
    return Recipe(summary, settings, build, starts_from, check_games, **usual | more)
