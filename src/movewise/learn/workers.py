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
from movewise.core.arrays import Array, Ints
from movewise.core.model import Model
from movewise.core.randomness import KeyStream, stream_key
from movewise.core.recipe import Learner, Setup, Work
from movewise.learn.blueprint import Blueprint, SomeNetwork
from movewise.learn.descent import Descent, Teammate
from movewise.learn.networks import single_threaded
from movewise.learn.settings import NetworkSettings
from movewise.learn.team import ThreadTeam

SomeSettings = TypeVar("SomeSettings", bound=NetworkSettings)


class Worker(ABC, Generic[SomeNetwork, SomeSettings]):
    """Holds its own games, and computes its own gradient."""

    def __init__(self, setup: Setup[SomeSettings], network: SomeNetwork, member: Teammate) -> None:
        self.settings, self.member, self.device = setup.settings, member, setup.device
        self.network = network
        key = stream_key(setup.seed, "train", setup.steps, member.rank)
        self.keys, self.rng = KeyStream(key), np.random.default_rng(int(key))
        self.network.chance = self.rng
        self.bfloat16 = _use_bfloat16(self.settings.precision, setup.device)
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

    def minibatches(self, size: int, epochs: int) -> Iterator[Ints]:
        """The rows of a batch, shuffled and cut up, so many times over."""
        for _ in range(epochs):
            yield from np.array_split(self.rng.permutation(size), max(1, size // self.settings.minibatch))

    def learning_rate(self, progress: float) -> float:
        settings = self.settings
        moved = max(0.0, progress - settings.steady_share) / (1 - settings.steady_share)
        return between(settings.learning_rate, settings.final_learning_rate, moved)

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


def _use_bfloat16(precision: str, device: str) -> bool:
    """Without units for it, bfloat16 is several times slower than float32."""
    probes = (
        getattr(torch.cpu, name, bool) for name in ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    )
    return precision == "bfloat16" or (precision == "auto" and device == "cpu" and any(p() for p in probes))
