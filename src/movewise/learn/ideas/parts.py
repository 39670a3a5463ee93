"""A recipe's parts, with those that an idea defines in their place. Only a network needs PyTorch."""

import functools
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, States
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.randomness import game_keys
from movewise.core.recipe import RecipeSettings, Setup
from movewise.core.turn import Turn
from movewise.core.usercode import call, cause_of, fault
from movewise.learn.blueprint import Blueprint
from movewise.learn.ideas.features import IdeaEncoder
from movewise.learn.ideas.idea import Idea, Step, checked, defined
from movewise.learn.ppo import task
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.opponents import Opponent
from movewise.learn.ppo.parts import Parts
from movewise.learn.recipes import MakeParts, QParts

_EXAMPLES = 5  # games whose first turn shows how wide an idea's rows are

_BAD_SHARES = Phrase(
    "plugin_bad_shares",
    'It must return a share of the games for each agent, as in {{"rule": 0.3}}. With `pool_share` and '
    "`sparring`, the shares may add up to 1 at most.",
    '它必须返回每个智能体所占的对局比例，例如 {{"rule": 0.3}}。这些比例与 `pool_share`、`sparring` '
    "之和不能超过 1。",
)


@dataclass(frozen=True)
class IdeaRecipe:
    """An idea, joined to the recipe that it changes."""

    idea: type[Idea]
    own_settings: tuple[str, ...]  # the names of those that the idea declares
    settings: type[RecipeSettings]  # all of them
    usual: MakeParts
    kind: str  # of its models
    load_opponent: Callable[[Game[Any], str | Agent], Agent]

    def parts(self, setup: Setup[Any]) -> Parts | QParts:
        """What to train with."""
        parts, methods = self._playing(setup), defined(self.idea)
        # These methods may see hidden cards, so they get another instance than the features and the network.
        idea = self._instance(parts, setup)
        if "reward" in methods:
            parts = replace(
                parts, reward=functools.partial(_reward, idea, parts.reward, parts.task.play_goal)
            )
        if "opponents" in methods:
            parts = _with_opponents(parts, self._opponents(idea))
        return _with_loss(parts, idea) if methods & {"targets", "loss"} else parts

    def agent(self, game: Game[Any], model: Model) -> Agent:
        """The player of a stored model. A setting that the plugin has gained since then has its default."""
        stored = model.config.get("settings", {})
        kept = {name: stored[name] for name in self.settings.model_fields if name in stored}
        parts = self._playing(Setup(game, self.settings.read(kept, "setting"), 0, 1, 1, "cpu", model))
        return parts.network(parts.features).agent(model)

    def _playing(self, setup: Setup[Any]) -> Parts | QParts:
        """The usual parts, with the idea's features and network."""
        parts, methods = self.usual(setup), defined(self.idea)
        idea, features, settings = self._instance(parts, setup), parts.features, setup.settings.model_dump()
        if methods & {"features", "move_features"}:
            features = IdeaEncoder(features, idea, _example(parts)[1], isinstance(parts, QParts))

        def network(encoder: PolicyEncoder) -> Blueprint[Any]:
            dropped = setup.config.get("drop_features", "")
            blueprint = parts.network(encoder.without(dropped))
            config = {**blueprint.config, "drop_features": dropped, "settings": settings}
            blueprint = replace(blueprint, kind=self.kind, config=config)
            if "network" not in methods:
                return blueprint
            build = functools.partial(_own_network, idea, blueprint.encoder, isinstance(parts, Parts))
            return replace(blueprint, build=build, play_natively=None)

        return replace(parts, features=features, network=network)

    def _instance(self, parts: Parts | QParts, setup: Setup[Any]) -> Idea:
        """An `__init__` of the user's takes no argument, and finds the game and the settings in place."""
        idea = object.__new__(self.idea)
        vars(idea).update({name: getattr(setup.settings, name) for name in self.own_settings})
        idea.game, idea.settings = parts.task.game, setup.settings
        if self.idea.__init__ is not object.__init__:
            call(self.idea.__init__, idea)
        return idea

    def _opponents(self, idea: Idea) -> list[Opponent]:
        """They take the rows of the batch after those of past versions, and before the sparring partners'."""
        shares, settings = call(idea.opponents), idea.settings
        first, last = getattr(settings, "pool_share", 0.0), 1 - getattr(settings, "sparring", 0.0)
        if not (
            isinstance(shares, Mapping)
            and all(isinstance(agent, str | Agent) for agent in shares)
            and all(isinstance(share, numbers.Real) and share >= 0 for share in shares.values())
            and first + sum(shares.values()) <= last + 1e-9
        ):
            raise fault(idea.opponents, _BAD_SHARES())
        try:
            agents = [self.load_opponent(idea.game, agent) for agent in shares]
        except UserError as error:
            raise fault(idea.opponents, cause_of(error)) from None
        ends = np.rint(settings.games * np.cumsum([first, *shares.values()]))
        owners = np.searchsorted(ends, np.arange(settings.games), side="right")
        return [Opponent(agent, owners == i) for i, agent in enumerate(agents, 1) if i in owners]


def _example(parts: Parts | QParts) -> tuple[States, Turn]:
    states = parts.task.deal(game_keys(0, "train", 0, _EXAMPLES))
    return states, parts.task.turn(states, np.arange(_EXAMPLES))


def _reward(idea: Idea, usual: task.Reward, goal: int, step: task.Step) -> Floats:
    """The idea changes the goal that play serves. A game's other goals keep their meaning."""
    rewards = usual(step)
    own = rewards[:, goal]
    rewards[:, goal] = checked(idea.reward, call(idea.reward, Step(step, own)), *own.shape)
    return rewards


def _own_network(idea: Idea, encoder: Any, for_ppo: bool) -> Any:
    from movewise.learn.ideas.networks import OwnNetwork, OwnPolicy

    return (
        OwnPolicy(idea, encoder, "targets" in defined(type(idea))) if for_ppo else OwnNetwork(idea, encoder)
    )


def _with_opponents(parts: Parts | QParts, own: list[Opponent]) -> Parts | QParts:
    if isinstance(parts, QParts):
        return replace(parts, opponents=[*own, *parts.opponents])
    usual = parts.opponents
    return replace(parts, opponents=lambda worker: [*own, *usual(worker)])


def _with_loss(parts: Parts | QParts, idea: Idea) -> Parts | QParts:
    from movewise.learn.ideas.losses import IdeaLoss, PolicyLoss, ValueLoss

    own, plain = IdeaLoss(idea, *_example(parts)), parts.network
    parts = replace(parts, network=lambda encoder: own.with_head(plain(encoder)))
    if isinstance(parts, QParts):
        return replace(parts, aux_loss=ValueLoss(own))
    usual = parts.aux_losses
    return replace(parts, aux_losses=lambda worker: [*usual(worker), PolicyLoss(own, worker.network)])
