"""PPO (Schulman et al., 2017): play a batch, then raise the probability of the moves that did well."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from movewise.core.agent import Agent
from movewise.core.recipe import Learner, Setup, Work
from movewise.learn.blueprint import Blueprint
from movewise.learn.descent import Teammate
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.engines import engine_for
from movewise.learn.ppo.opponents import Opponents
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.policy import Policy
from movewise.learn.ppo.rollout import Rollout
from movewise.learn.ppo.settings import PPOSettings
from movewise.learn.workers import NetworkLearner, Worker, between

SLICE = 16_384  # decisions. A larger batch is played and learned from in slices, so that a run can stop


def ppo(setup: Setup[Any], parts: Parts) -> Learner:
    """The learner that trains a policy made of these parts."""
    blueprint = parts.network(parts.features)
    return NetworkLearner(setup, blueprint, functools.partial(PPOWorker, setup, parts, blueprint))


class PPOWorker(Worker[Policy, PPOSettings]):
    def __init__(
        self, setup: Setup[Any], parts: Parts, blueprint: Blueprint[Policy], policy: Policy, member: Teammate
    ) -> None:
        super().__init__(setup, policy, member)
        assert isinstance(blueprint.encoder, PolicyEncoder)
        self.setup, self.task, self.blueprint, self.encoder = setup, parts.task, blueprint, blueprint.encoder
        self.dealer = parts.dealer(self)
        self.opponents = Opponents(parts.opponents(self), self.encoder.tables.hidden, self.keys)
        self.aux_losses = parts.aux_losses(self)
        self.engine = engine_for(self)
        self.rollout = Rollout(
            self.dealer, parts.reward, self.encoder, self.opponents, self.aux_losses, self.settings, self.keys
        )
        self._slices: Iterator[Work] = iter(())
        self._progress = 0.0
        self._figures: dict[str, float] = {}  # the latest of each

    def snapshot(self) -> Agent:
        """A player of the policy as it is now."""
        return self.blueprint.agent(self.blueprint.model(self.task.game, self.network))

    def warm_up(self) -> None:
        for _ in range(2):  # the second round closes the first one's decisions
            self.rollout.play(self.engine.predict, self.settings.games)
            batch, _, _ = self.rollout.take_batch(self.rng)
        if len(batch):
            self.engine.backward(batch, 0.0)
        self.member.gradient.zero_()

    def iterate(self, progress: float, rounds: int) -> Work:
        self._progress = self.dealer.progress = progress
        if work := next(self._slices, None):
            return work
        self._slices = self._play_and_learn(self.settings.games * min(rounds, self.settings.horizon))
        return next(self._slices)

    def _play_and_learn(self, size: int) -> Iterator[Work]:
        """One iteration of PPO. A decision counts as a step once it has been learned from."""
        for played in range(0, size, SLICE):
            if played:
                yield Work(0, 0, self._figures)
            self.rollout.play(self.engine.predict, min(SLICE, size - played))
        batch, games, figures = self.rollout.take_batch(self.rng)
        self.opponents.renew(games)
        self._figures |= figures | self.dealer.metrics() | self.task.gauges(self.rollout.states)

        settings, counted = self.settings, 0
        count = max(1, size // settings.minibatch)  # the same for all workers, whose batches differ a little
        updates, updates_a_slice = settings.epochs * count, max(1, SLICE * count // size)
        for done, minibatch in enumerate(self._minibatches(batch, count), 1):
            entropy_weight = between(settings.entropy, settings.final_entropy, self._progress)
            self.descend(
                self.engine.backward(minibatch, entropy_weight) if len(minibatch) else {}, self._progress
            )
            self.engine.refresh()
            if done % updates_a_slice == 0 or done == updates:
                steps = size * done // updates - counted
                yield Work(steps, games, self._latest_figures())
                counted, games = counted + steps, 0

    def _minibatches(self, batch: Batch, count: int) -> Iterator[Batch]:
        for epoch in range(self.settings.epochs):
            batch = batch.select(self.rng.permutation(len(batch))) if epoch else batch
            for first, end in itertools.pairwise(len(batch) * i // count for i in range(count + 1)):
                yield batch.select(slice(first, end))

    def _latest_figures(self) -> dict[str, float]:
        self._figures |= self.metrics(self._progress)
        for aux in self.aux_losses:
            self._figures |= aux.metrics()
        return dict(self._figures)
