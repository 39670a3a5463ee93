"""An idea's auxiliary loss, for PPO and for DQN, and the layer that guesses its targets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.arrays import Array, Ints, States
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.turn import Turn, owners_of
from movewise.core.usercode import call, fault
from movewise.learn.blueprint import Blueprint
from movewise.learn.ideas.idea import Idea, Lesson, checked, defined, read_only
from movewise.learn.ideas.networks import checked_tensor
from movewise.learn.networks import Inputs, Network
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.ppo.policy import Policy, Prediction

NAME = "aux_loss"  # in the run's log
HEAD = "aux_head"  # the layer that guesses, among the network's

_NO_SUMMARY = Phrase(
    "plugin_no_summary",
    "Targets are guessed from a row of units for each decision. Give your network a method "
    "`decision_summary(inputs)` that returns it.",
    "辅助目标要根据每个决策的一行单元来预测。请给你的网络加上返回这一行的方法 `decision_summary(inputs)`。",
)
_NO_GRADIENT = Phrase(
    "plugin_no_gradient",
    "The loss has no gradient. Compute it in PyTorch, from the lesson's `scores` or `guesses`.",
    "这个损失没有梯度。请用 PyTorch 根据 lesson 的 `scores` 或 `guesses` 来计算。",
)


class IdeaLoss:
    """What the two learners share."""

    def __init__(self, idea: Idea, states: States, turn: Turn) -> None:
        """The targets are as wide as they are for these examples."""
        self.idea, self.methods, self.example = idea, defined(type(idea)), (states, turn)
        self.weight: float = idea.settings.aux_weight
        self.width: int | None = None
        if (targets := self.targets(states, turn.moves[turn.offsets[:-1]])) is not None:
            self.width = targets.shape[1]

    def targets(self, states: States, moves: Ints) -> Array | None:
        if "targets" not in self.methods:
            return None
        answer = call(self.idea.targets, read_only(states), read_only(moves))
        return checked(self.idea.targets, answer, len(states), self.width).astype(np.float32, copy=False)

    def term(
        self,
        network: Network,
        moves: tuple[Tensor, Tensor, Tensor],
        summary: Tensor | None,
        kept: Array | None,
    ) -> Tensor:
        """`moves` are the first three fields of a `Lesson`, and `kept` the targets of its decisions."""
        lesson = Lesson(*moves, None, None)
        if summary is not None and kept is not None:
            guesses, targets = network.get_submodule(HEAD)(summary.float()), network.tensor(kept)
            if "loss" not in self.methods:
                return nn.functional.mse_loss(guesses, targets)
            lesson = Lesson(*moves, guesses, targets)
        term = checked_tensor(self.idea.loss, call(self.idea.loss, lesson), ())
        if not term.requires_grad:
            raise fault(self.idea.loss, _NO_GRADIENT())
        return term

    def with_head(self, blueprint: Blueprint[Any]) -> Blueprint[Any]:
        """The blueprint, whose network also has a layer to guess the targets with, if there are any."""
        encoder, (states, turn), width = blueprint.encoder, self.example, self.width
        assert isinstance(encoder, PolicyEncoder)
        if not width:
            return blueprint

        def build() -> Network:
            network: Network = blueprint.build()
            inputs = network.inputs(encoder.observe(turn))
            with torch.no_grad():
                if isinstance(network, Policy):
                    summary = network(inputs, network.tensor(encoder.hidden(states))).heads.get("summary")
                else:
                    summary = network.decision_summary(inputs)
            if summary is None:
                raise fault(self.idea.targets, _NO_SUMMARY())
            network.add_module(HEAD, nn.Linear(summary.shape[1], width))
            return network

        return _WithHead(**vars(replace(blueprint, build=build)))


@dataclass(frozen=True)
class _WithHead(Blueprint[Any]):
    """A starting model of the plain recipe has no such layer, so that one starts anew."""

    def network(self, model: Model | None, seed: int = 0) -> Any:
        if model and f"{HEAD}.weight" not in model.tensors:
            head = super().network(None, seed).get_submodule(HEAD).state_dict(prefix=f"{HEAD}.")
            model = replace(model, tensors={**model.tensors, **{k: v.numpy() for k, v in head.items()}})
        return super().network(model, seed)


class PolicyLoss(AuxLoss):
    name = NAME

    def __init__(self, own: IdeaLoss, network: Network) -> None:
        self.own, self.network, self.weight = own, network, own.weight

    def targets(self, states: States, turn: Turn, moves: Ints) -> Array | None:
        return self.own.targets(states, moves)

    def loss(self, batch: Batch, prediction: Prediction, objective: Tensor) -> Tensor:
        offsets, tensor = batch.seen.offsets, self.network.tensor
        moves = prediction.log_probs, tensor(owners_of(offsets)), tensor(offsets[:-1] + batch.picks)
        return self.own.term(self.network, moves, prediction.heads.get("summary"), batch.targets.get(NAME))


class ValueLoss:
    """A `QLoss`."""

    name = NAME

    def __init__(self, own: IdeaLoss) -> None:
        self.own, self.weight = own, own.weight
        self.targets: Callable[[States, Ints], Array | None] = own.targets

    def loss(self, network: Network, inputs: Inputs, played: Ints, targets: Array | None) -> Tensor:
        places, summary = network.tensor(played), None
        if targets is not None:
            summary = network.decision_summary(
                Inputs(inputs.decisions, inputs.moves[places], inputs.owners[places])
            )
        scores = network.scores(inputs) if "loss" in self.own.methods else torch.empty(0)
        return self.own.term(network, (scores, inputs.owners, places), summary, targets)
