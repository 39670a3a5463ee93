"""PPO (Schulman et al., 2017): play a batch, then raise the probability of the moves that did well."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats
from movewise.core.recipe import Learner, Setup, Work
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.descent import Teammate
from movewise.learn.observation import Observation
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.engines import engine_for
from movewise.learn.ppo.opponents import Opponents
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.policy import Policy
from movewise.learn.ppo.rollout import Rollout
from movewise.learn.ppo.settings import PPOSettings
from movewise.learn.workers import SLICE, BatchWorker, NetworkLearner, between

_WARM_UP_ANCHOR = 3.0  # the critic shares layers with the policy, which would drift as the critic learns


def ppo(setup: Setup[Any], parts: Parts) -> Learner:
    """The learner that trains a policy made of these parts."""
    blueprint = parts.network(parts.features)
    return NetworkLearner(setup, blueprint, functools.partial(PPOWorker, setup, parts, blueprint))


class PPOWorker(BatchWorker[Policy, PPOSettings]):
    def __init__(
        self, setup: Setup[Any], parts: Parts, blueprint: Blueprint[Policy], policy: Policy, member: Teammate
    ) -> None:
        super().__init__(setup, policy, member)
        assert isinstance(blueprint.encoder, PolicyEncoder)
        self.setup, self.task, self.blueprint, self.encoder = setup, parts.task, blueprint, blueprint.encoder
        self.dealer = parts.dealer(self)
        self.opponents = Opponents(parts.opponents(self), self.encoder, self.keys)
        self.aux_losses = parts.aux_losses(self)
        self.engine = engine_for(self)
        anchored = self.settings.anchor or self.settings.final_anchor or self.settings.critic_warm_up
        self.start = self.snapshot() if anchored and setup.model else None
        self.rollout = Rollout(
            self.dealer, parts.reward, self.encoder, self.opponents, self.aux_losses, self.settings, self.keys
        )

    def snapshot(self) -> Agent:
        """A player of the policy as it is now."""
        return self.blueprint.agent(self.blueprint.model(self.task.game, self.network))

    @property
    def critic_warms_up(self) -> bool:
        """An untrained critic's advantages are noise, and a good policy that follows them gets worse."""
        return self.progress < self.settings.critic_warm_up

    def anchor(self, seen: Observation) -> tuple[float, Floats] | None:
        """How firmly the policy is now held near its start, and the start's log-probabilities."""
        if not isinstance(self.start, NetworkAgent):
            return None
        weight = between(self.settings.anchor, self.settings.final_anchor, self.progress)
        return max(weight, _WARM_UP_ANCHOR * self.critic_warms_up), self.start.runner.score_observation(seen)

    def warm_up(self) -> None:
        for _ in range(2):  # the second round closes the first one's decisions
            self.rollout.play(self.engine.predict, self.settings.games)
            batch, _, _ = self.rollout.take_batch(self.rng)
        if len(batch):
            self.engine.backward(batch.select(slice(0, min(len(batch), 8))), 0.0)
        self.member.gradient.zero_()

    def play_and_learn(self, rounds: int) -> Iterator[Work]:
        settings, self.dealer.progress = self.settings, self.progress
        size = settings.games * min(rounds, settings.horizon)
        for played in range(0, size, SLICE):
            if played:
                yield Work(0, 0, self.figures)
            self.rollout.play(self.engine.predict, min(SLICE, size - played))
        batch, games, figures = self.rollout.take_batch(self.rng)
        self.opponents.renew(games)
        self.figures |= figures | self.dealer.metrics() | self.task.gauges(self.rollout.states)
        minibatches = self._minibatches(batch, self.minibatch_count(size))
        yield from self.learn_in_slices(self._learn, minibatches, size, settings.epochs, Work(size, games))

    def _learn(self, minibatch: Batch) -> None:
        """One update. With no decision to learn from, this worker's gradient is 0."""
        entropy_weight = between(self.settings.entropy, self.settings.final_entropy, self.progress)
        if self.critic_warms_up:
            minibatch, entropy_weight = replace(minibatch, advantages=np.zeros_like(minibatch.advantages)), 0
        self.descend(self.engine.backward(minibatch, entropy_weight) if len(minibatch) else {}, self.progress)
        self.engine.refresh()
        for aux in self.aux_losses:
            self.figures |= aux.metrics()

    def _minibatches(self, batch: Batch, count: int) -> Iterator[Batch]:
        for epoch in range(self.settings.epochs):
            batch = batch.select(self.rng.permutation(len(batch))) if epoch else batch
            for first, end in itertools.pairwise(len(batch) * i // count for i in range(count + 1)):
                yield batch.select(slice(first, end))
