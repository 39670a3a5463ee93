"""What all learners of a network share: workers that each play and learn, and step by their mean gradient."""

import contextlib
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.model import Model
from movewise.core.randomness import KeyStream, stream_key
from movewise.core.recipe import Learner, Setup, Work
from movewise.learn.blueprint import Blueprint, SomeNetwork
from movewise.learn.descent import Descent, Teammate
from movewise.learn.networks import single_threaded, use_bfloat16
from movewise.learn.settings import NetworkSettings
from movewise.learn.team import ThreadTeam

SLICE = 16_384  # decisions

Lesson = TypeVar("Lesson")
SomeSettings = TypeVar("SomeSettings", bound=NetworkSettings)


class Worker(ABC, Generic[SomeNetwork, SomeSettings]):
    """Holds its own games, and computes its own gradient."""

    def __init__(self, setup: Setup[SomeSettings], network: SomeNetwork, member: Teammate) -> None:
        self.settings, self.member, self.device = setup.settings, member, setup.device
        self.network = network
        key = stream_key(setup.seed, "train", setup.steps, member.rank)
        self.keys, self.rng = KeyStream(key), np.random.default_rng(int(key))
        self.network.chance = self.rng
        self.bfloat16 = use_bfloat16(self.settings.precision, setup.device)
        self._totals: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    @abstractmethod
    def warm_up(self) -> None:
        """Run everything once, and change no weight."""

    @abstractmethod
    def iterate(self, progress: float, rounds: int) -> Work:
        """Play at most `rounds` decisions in each game, and learn. All workers must update equally often."""

    def computing(self) -> contextlib.AbstractContextManager[Any]:
        """The precision in which to run the network."""
        return torch.autocast(self.device, torch.bfloat16) if self.bfloat16 else contextlib.nullcontext()

    def learning_rate(self, progress: float) -> float:
        """Full-sized first steps would switch many ReLU units off for good, so the rate may rise from 0."""
        settings = self.settings
        risen = min(1.0, (self.member.updates() + 1) / max(settings.rising_updates, 1))
        moved = max(0.0, progress - settings.steady_share) / (1 - settings.steady_share)
        return risen * between(settings.learning_rate, settings.final_learning_rate, moved)

    def update(self, losses: Mapping[str, Tensor], progress: float) -> None:
        """Descend `losses["loss"]` together with the other workers. The rest are only reported."""
        torch.autograd.backward(losses["loss"])
        self.descend({name: value.item() for name, value in losses.items()}, progress)

    def descend(self, figures: Mapping[str, float], progress: float) -> None:
        """Take a step with the gradient that stands in `member.gradient`, and note some figures of it."""
        self.member.step(self.learning_rate(progress))
        self._totals.update(figures)
        self._counts.update(figures.keys())

    def warm_up_backward(self, losses: Mapping[str, Tensor]) -> None:
        """Compute a gradient and throw it away."""
        torch.autograd.backward(losses["loss"])
        self.member.gradient.zero_()

    def metrics(self, progress: float) -> dict[str, float]:
        """The mean of each loss since the last call."""
        means = {name: total / self._counts[name] for name, total in self._totals.items()}
        self._totals, self._counts = Counter(), Counter()
        return {**means, "learning_rate": self.learning_rate(progress)}


class BatchWorker(Worker[SomeNetwork, SomeSettings]):
    """Plays a batch and then learns from it. A large batch takes several calls, so that a run can stop."""

    def __init__(self, setup: Setup[SomeSettings], network: SomeNetwork, member: Teammate) -> None:
        super().__init__(setup, network, member)
        self.progress = 0.0
        self.figures: dict[str, float] = {}  # the latest of each, for the log
        self._slices: Iterator[Work] = iter(())

    @abstractmethod
    def play_and_learn(self, rounds: int) -> Iterator[Work]:
        """One batch. It yields after each `SLICE` of decisions that it has played or learned from."""

    def iterate(self, progress: float, rounds: int) -> Work:
        self.progress = progress
        if work := next(self._slices, None):
            return work
        self._slices = self.play_and_learn(rounds)
        return next(self._slices)

    def minibatch_count(self, size: int) -> int:
        """Of a batch of `size` decisions. That must be the same for all workers, even if they keep fewer."""
        return max(1, size // self.settings.minibatch)

    def learn_in_slices(
        self,
        learn: Callable[[Lesson], None],
        minibatches: Iterator[Lesson],
        size: int,
        epochs: int,
        work: Work,
    ) -> Iterator[Work]:
        """Learn from each minibatch of each epoch. The batch's `work` is reported as it is learned from."""
        count, reported = self.minibatch_count(size), Work(0, 0)
        updates, updates_a_slice = epochs * count, max(1, SLICE * count // size)
        for done, minibatch in enumerate(minibatches, 1):
            learn(minibatch)
            if done % updates_a_slice == 0 or done == updates:
                self.figures |= self.metrics(self.progress)
                so_far = Work(work.steps * done // updates, work.games * done // updates)
                yield Work(so_far.steps - reported.steps, so_far.games - reported.games, dict(self.figures))
                reported = so_far


class NetworkLearner(Learner, Generic[SomeNetwork]):
    """A team of workers behind the interface that the training loop drives."""

    def __init__(
        self,
        setup: Setup[Any],
        blueprint: Blueprint[SomeNetwork],
        make_worker: Callable[[SomeNetwork, Teammate], Worker[SomeNetwork, Any]],
    ) -> None:
        single_threaded()
        self.setup, self.blueprint = setup, blueprint
        self.threads = ThreadTeam(1 if setup.member else setup.workers)
        network = blueprint.network(setup.model, setup.seed).to(setup.device)
        self.descent = Descent(setup, network, self.threads)
        self.workers = [
            make_worker(*self.descent.join(network, thread)) for thread in range(self.threads.size)
        ]

    def warm_up(self) -> None:
        self.threads.each(lambda i: self.workers[i].warm_up())

    def advance(self, progress: float, limit: int) -> Work:
        rounds = math.ceil(limit / (self.setup.settings.games * self.setup.workers))
        return Work.total(self.threads.each(lambda i: self.workers[i].iterate(progress, rounds)))

    def agent(self) -> Agent:
        return self.blueprint.agent(self.model())

    def model(self) -> Model:
        return self.blueprint.model(self.setup.game, self.workers[0].network)

    def state(self) -> Mapping[str, Array]:
        return self.descent.optimiser.state()

    def close(self) -> None:
        self.threads.close()


def between(start: float, end: float, progress: float) -> float:
    """A linear schedule."""
    return start + min(progress, 1.0) * (end - start)
