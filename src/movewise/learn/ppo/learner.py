"""PPO (Schulman et al., 2017): play a batch, then raise the probability of the moves that did well."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from movewise.core.arrays import Array, Bools, Floats, Ints, States
from movewise.core.recipe import Learner, Member, Setup, Work
from movewise.learn.networks import Blueprint
from movewise.learn.observation import Observation
from movewise.learn.ppo.deals import BalancedDealer, Dealer
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.ppo.pool import Pool
from movewise.learn.ppo.rollout import Batch, SelfPlay
from movewise.learn.ppo.settings import PPOSettings, SidesSettings
from movewise.learn.ppo.task import NO_LABEL, Task
from movewise.learn.workers import NetworkLearner, Worker, between


def ppo(setup: Setup[Any], task: Task, blueprint: Blueprint[Policy]) -> Learner:
    """The learner that trains a policy on a task."""
    return NetworkLearner(setup, blueprint, lambda policy, member: PPOWorker(setup, policy, member, task))


class PPOWorker(Worker[Policy, PPOSettings]):
    def __init__(self, setup: Setup[PPOSettings], policy: Policy, member: Member, task: Task) -> None:
        super().__init__(setup, policy, member)
        self.task, self.pool, settings = task, None, self.settings
        self.dealer = Dealer(task, self.keys, settings.games)
        if isinstance(settings, SidesSettings) and settings.balanced_deals:
            self.dealer = BalancedDealer(task, self.keys, settings, self.chances, setup.games, member.size)
        if isinstance(settings, SidesSettings) and settings.pool_share:
            self.pool = Pool(task.game, settings, self.network)
        self.self_play = SelfPlay(self.dealer, settings, self.keys, self._play_past if self.pool else None)

    def iterate(self, progress: float, rounds: int) -> Work:
        settings, self.dealer.progress = self.settings, progress
        batch = self.self_play.collect(self._predict, min(rounds, settings.horizon))
        entropy_weight = between(settings.entropy, settings.final_entropy, progress)
        for rows in self.minibatches(len(batch.picks), settings.epochs):
            counted = rows[batch.weights[rows] > 0]
            self.update(self.losses(batch, counted if len(counted) else rows, entropy_weight), progress)
        if self.pool:
            self.pool.renew(batch.games, self.chance)
        gauges = {**self.dealer.metrics(), **self.task.gauges(self.self_play.states)}
        return Work(len(batch.picks), batch.games, {**self.metrics(progress), **gauges})

    def warm_up(self) -> None:
        batch = self.self_play.collect(self._predict, 1)
        self.warm_up_backward(self.losses(batch, np.arange(len(batch.picks)), 0.0))

    def chances(self, states: States) -> Floats:
        """The evaluator of deals: the mover's chance of winning. The critic can tell, seeing every hand."""
        encoder = self.task.encoder
        _, values = self._predict(encoder.observe(self.task.game.turn(states)), encoder.hidden(states))
        chances: Floats = ((values[:, self.task.win_goal, 0] + 1) / 2).clip(0, 1)
        return chances

    def _play_past(self, states: States, seen: Observation) -> tuple[Bools, Floats]:
        assert self.pool
        theirs, opponent = self.pool.its_turn(states), self.pool.opponent
        if not theirs.any():
            return theirs, np.zeros(0, np.float32)
        with torch.no_grad(), self.computing():
            scores = opponent.scores(opponent.inputs(seen.select(np.flatnonzero(theirs))))
        return theirs, scores.numpy(force=True)

    def _forward(self, seen: Observation, hidden: Array) -> tuple[Prediction, Tensor]:
        with self.computing():
            prediction: Prediction = self.network(self.network.inputs(seen), self.network.tensor(hidden))
        assert prediction.values is not None
        return prediction, prediction.values

    def _predict(self, seen: Observation, hidden: Array) -> tuple[Floats, Floats]:
        with torch.no_grad():
            prediction, values = self._forward(seen, hidden)
        return prediction.log_probs.numpy(force=True), values.numpy(force=True)

    def losses(self, batch: Batch, rows: Ints, entropy_weight: float) -> dict[str, Tensor]:
        """PPO's loss on some of the batch's decisions, with its parts."""
        settings, tensor, seen = self.settings, self.network.tensor, batch.seen.select(rows)
        prediction, values = self._forward(seen, batch.hidden.take(rows, axis=0))
        log_probs, returns = prediction.log_probs, tensor(batch.returns[rows])
        advantages, weights = batch.advantages[rows], batch.weights[rows]
        advantage = tensor(weights * (advantages - advantages.mean()) / (advantages.std() + 1e-6))

        played = log_probs.index_select(0, tensor(seen.offsets[:-1] + batch.picks[rows]))
        ratio = (played - tensor(batch.log_probs[rows])).exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        parts = {
            "policy_loss": -torch.minimum(ratio * advantage, clipped * advantage).mean(),
            "value_loss": mse_loss(values, returns),
            "entropy": -(log_probs.exp() * log_probs).sum() / len(rows),
        }
        critic_loss = parts["value_loss"] + mse_loss(prediction.outlook, returns[:, :, 0]) / 4
        loss = parts["policy_loss"] - entropy_weight * parts["entropy"] + settings.value_weight * critic_loss
        if prediction.guesses is not None and self.task.guess_weight:
            labels = batch.labels[rows]
            total = cross_entropy(prediction.guesses, tensor(labels), ignore_index=NO_LABEL, reduction="sum")
            parts["guess_loss"] = total / max(1, int((labels != NO_LABEL).sum()))
            loss = loss + self.task.guess_weight * parts["guess_loss"]
        return {"loss": sum(prediction.asides.values(), loss), **parts, **prediction.asides}
