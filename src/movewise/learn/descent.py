"""Gradient descent by a team. Each worker computes a gradient, and the weights move by the mean of those."""

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from movewise.core.recipe import Member, Setup
from movewise.learn.blueprint import SomeNetwork
from movewise.learn.networks import Network, use_bfloat16
from movewise.learn.optimiser import Block, Optimiser, parameter_views
from movewise.learn.soap import soap_block
from movewise.learn.team import ThreadTeam

DRIFT_PERIOD = 40  # steps. Machines with unlike processors round differently, so their weights are averaged


@dataclass(frozen=True)
class Teammate(Member):
    """A worker's place in the descent."""

    weights: Tensor  # flat, and shared by the threads of a process
    gradient: Tensor  # flat, and the worker's own
    step: Callable[[float], None]  # at this learning rate: wait for all gradients, move the weights, clear it
    updates: Callable[[], int]  # the steps taken so far, in the run's whole life


class Descent:
    """The threads of a process share one set of weights. On a cluster each process has its own copy."""

    def __init__(self, setup: Setup[Any], network: Network, team: ThreadTeam) -> None:
        self.team, self.cluster, self.longest = team, setup.member, setup.settings.gradient_norm
        bfloat16 = use_bfloat16(setup.settings.precision, setup.device)
        soap = functools.partial(soap_block, trained=setup.trained, bfloat16=bfloat16)
        make_block = soap if setup.settings.optimiser == "soap" else Block
        self.optimiser = Optimiser(network, setup.state, team.size, make_block, setup.settings.weight_decay)
        self._gradients = self.optimiser.weights.new_zeros((team.size, len(self.optimiser.weights)))

    def join(self, network: SomeNetwork, thread: int) -> tuple[SomeNetwork, Teammate]:
        """A thread's copy of the network, which has the shared weights and that thread's gradient."""
        own, weights, gradient = copy.deepcopy(network), self.optimiser.weights, self._gradients[thread]
        for (parameter, data), (_, grad) in zip(
            parameter_views(own, weights), parameter_views(own, gradient), strict=True
        ):
            parameter.data, parameter.grad = data, grad
        member, step = self.cluster or self.team.members()[thread], functools.partial(self._step, thread)
        place = member.rank, member.size, member.average
        return own, Teammate(*place, weights, gradient, step, lambda: self.optimiser.steps)

    def _step(self, thread: int, learning_rate: float) -> None:
        self.team.wait()
        # Every thread adds up the whole gradient, in the same order. That is cheaper than one more wait.
        total, count = torch.sum(self._gradients, dim=0, out=self.optimiser.gradient(thread)), self.team.size
        if self.cluster:
            self.cluster.average(total)
        length = torch.linalg.vector_norm(total).item() / count
        total *= min(1.0, self.longest / (length + 1e-12)) / count
        self.optimiser.step(learning_rate, thread)
        if self.cluster and self.optimiser.steps % DRIFT_PERIOD == 0:
            self.cluster.average(self.optimiser.weights)
        self.team.wait()
        self._gradients[thread].zero_()
