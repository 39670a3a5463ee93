"""One PPO worker (Schulman et al., 2017). It plays its own games and computes its own gradients."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.recipe import Work
from movewise.learn.networks import FlatAdam, use_bfloat16
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.ppo.rollout import Batch, SelfPlay
from movewise.learn.ppo.settings import PPOSettings
from movewise.learn.ppo.task import Observation, Task
from movewise.learn.team import Team


class Worker:
    """Holds a whole copy of the policy. Only gradients pass between workers."""

    def __init__(
        self,
        task: Task,
        policy: Policy,
        settings: PPOSettings,
        state: Mapping[str, Array] | None,
        key: np.uint64,
        team: Team,
        rank: int,
    ) -> None:
        self.policy, self.settings, self.team, self.rank = policy, settings, team, rank
        self.optimiser = FlatAdam(policy, state)
        self.self_play = SelfPlay(task, settings, key)
        self.shuffler = np.random.default_rng(int(key))
        self.bfloat16 = use_bfloat16(settings.precision)

    def iterate(self, progress: float, horizon: int) -> Work:
        """Play a batch and learn from it. Every worker must be called with the same arguments."""
        settings = self.settings
        learning_rate = settings.learning_rate + progress * (
            settings.final_learning_rate - settings.learning_rate
        )
        entropy_weight = settings.entropy + progress * (settings.final_entropy - settings.entropy)
        batch = self.self_play.collect(self._predict, horizon)
        size = len(batch.picks)
        parts = max(1, size // settings.minibatch)
        totals: Counter[str] = Counter()
        for _ in range(settings.epochs):
            for rows in np.array_split(self.shuffler.permutation(size), parts):
                totals.update(self._add_gradient(batch, rows, entropy_weight))
                self.team.average(self.rank, self.optimiser.gradient)
                self.optimiser.step(learning_rate, settings.gradient_norm)
        metrics = {name: total / (parts * settings.epochs) for name, total in totals.items()}
        return Work(size, batch.games, {**metrics, "learning_rate": learning_rate})

    def warm_up(self) -> None:
        """Run everything once, and throw the gradient away."""
        batch = self.self_play.collect(self._predict, 1)
        self._add_gradient(batch, np.arange(len(batch.picks)), 0.0)
        self.optimiser.gradient.zero_()

    def _forward(self, seen: Observation, hidden: Array) -> tuple[Tensor, Tensor, Tensor]:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            prediction: Prediction = self.policy(seen, hidden)
        assert prediction.values is not None
        return prediction.log_probs, prediction.outlook, prediction.values

    def _predict(self, seen: Observation, hidden: Array) -> tuple[Floats, Floats]:
        with torch.no_grad():
            log_probs, _, values = self._forward(seen, hidden)
        return log_probs.numpy(), values.numpy()

    def _add_gradient(self, batch: Batch, rows: Ints, entropy_weight: float) -> dict[str, float]:
        """PPO's loss on some of the batch's decisions."""
        seen = batch.seen.select(rows)
        log_probs, outlook, values = self._forward(seen, batch.hidden.take(rows, axis=0))
        advantages = batch.advantages[rows]
        advantage = torch.from_numpy((advantages - advantages.mean()) / (advantages.std() + 1e-6))
        returns = torch.from_numpy(batch.returns[rows])

        played = log_probs.index_select(0, torch.from_numpy(seen.offsets[:-1] + batch.picks[rows]))
        ratio = (played - torch.from_numpy(batch.log_probs[rows])).exp()
        clipped = ratio.clamp(1 - self.settings.clip, 1 + self.settings.clip)
        policy_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
        entropy = -(log_probs.exp() * log_probs).sum() / len(rows)
        value_loss = torch.nn.functional.mse_loss(values, returns)
        outlook_loss = torch.nn.functional.mse_loss(outlook, returns[:, :, 0])

        loss = (
            policy_loss
            - entropy_weight * entropy
            + self.settings.value_weight * (value_loss + outlook_loss / 4)
        )
        torch.autograd.backward(loss)
        return {
            "loss": loss.item(),
            "policy_loss": policy_loss.item(),
            "value_loss": value_loss.item(),
            "entropy": entropy.item(),
        }
