"""PPO (Schulman et al., 2017): play a batch, then raise the probability of the moves that did well."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.recipe import Learner, Member, Setup, Work
from movewise.learn.networks import Blueprint
from movewise.learn.observation import Observation
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.ppo.rollout import Batch, SelfPlay
from movewise.learn.ppo.settings import PPOSettings
from movewise.learn.ppo.task import NO_LABEL, Task
from movewise.learn.workers import NetworkLearner, Worker, between


def ppo(setup: Setup[Any], task: Task, blueprint: Blueprint[Policy]) -> Learner:
    """The learner that trains a policy on a task."""
    return NetworkLearner(setup, blueprint, lambda policy, member: PPOWorker(setup, policy, member, task))


class PPOWorker(Worker[Policy, PPOSettings]):
    def __init__(self, setup: Setup[PPOSettings], policy: Policy, member: Member, task: Task) -> None:
        super().__init__(setup, policy, member)
        self.task, self.self_play = task, SelfPlay(task, self.settings, self.keys)

    def iterate(self, progress: float, rounds: int) -> Work:
        settings = self.settings
        batch = self.self_play.collect(self._predict, min(rounds, settings.horizon))
        entropy_weight = between(settings.entropy, settings.final_entropy, progress)
        for rows in self.minibatches(len(batch.picks), settings.epochs):
            self.update(self._losses(batch, rows, entropy_weight), progress)
        return Work(len(batch.picks), batch.games, self.metrics(progress))

    def warm_up(self) -> None:
        batch = self.self_play.collect(self._predict, 1)
        self.rehearse(self._losses(batch, np.arange(len(batch.picks)), 0.0))

    def _forward(self, seen: Observation, hidden: Array) -> tuple[Prediction, Tensor]:
        with self.computing():
            prediction: Prediction = self.network(self.network.inputs(seen), self.network.tensor(hidden))
        assert prediction.values is not None
        return prediction, prediction.values

    def _predict(self, seen: Observation, hidden: Array) -> tuple[Floats, Floats]:
        with torch.no_grad():
            prediction, values = self._forward(seen, hidden)
        return prediction.log_probs.numpy(force=True), values.numpy(force=True)

    def _losses(self, batch: Batch, rows: Ints, entropy_weight: float) -> dict[str, Tensor]:
        """PPO's loss on some of the batch's decisions, with its parts."""
        settings, tensor, seen = self.settings, self.network.tensor, batch.seen.select(rows)
        prediction, values = self._forward(seen, batch.hidden.take(rows, axis=0))
        log_probs, advantages, returns = (
            prediction.log_probs,
            batch.advantages[rows],
            tensor(batch.returns[rows]),
        )
        advantage = tensor((advantages - advantages.mean()) / (advantages.std() + 1e-6))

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
        return {"loss": loss, **parts}
