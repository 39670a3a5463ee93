"""PPO for the player. Beside it, the bidder and the evaluator learn from the results of unfiltered deals."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from movewise.core.arrays import Floats, Ints, States
from movewise.core.recipe import Learner, Member, Setup, Work
from movewise.games.doudizhu.recipes.attention.agent import blueprint
from movewise.games.doudizhu.recipes.attention.network import AttentionPolicy
from movewise.games.doudizhu.recipes.attention.settings import AttentionSettings
from movewise.games.doudizhu.recipes.attention.task import AttentionTask, bidders_of, openings_of
from movewise.games.doudizhu.rules import STATE, DouDizhu, deal
from movewise.learn.networks import Blueprint
from movewise.learn.ppo.learner import PPOWorker
from movewise.learn.ppo.rollout import Batch
from movewise.learn.sampler import StratifiedSampler
from movewise.learn.workers import NetworkLearner

KEPT_GAMES = 20_000  # by each worker
DRAWN_GAMES, DRAW_PERIOD = 32, 4  # so many are learned from in one update of so many
LEAST_GAMES = 4 * DRAWN_GAMES
RESULTS_WEIGHT = 0.5


def learner(setup: Setup[AttentionSettings]) -> Learner:
    assert isinstance(setup.game, DouDizhu)
    task = AttentionTask(setup.game, setup.settings)
    plan: Blueprint[Any] = blueprint(setup.game, setup.config)
    return NetworkLearner(setup, plan, lambda policy, member: AttentionWorker(setup, policy, member, task))


class AttentionWorker(PPOWorker):
    network: AttentionPolicy

    def __init__(
        self, setup: Setup[Any], policy: AttentionPolicy, member: Member, task: AttentionTask
    ) -> None:
        super().__init__(setup, policy, member, task)
        self.results = StratifiedSampler(STATE, KEPT_GAMES)
        self.dealer.on_unfiltered = self._keep
        self._calls, self._latest = 0, dict.fromkeys(("bidder_loss", "evaluator_loss"), float(np.log(2)))

    def iterate(self, progress: float, rounds: int) -> Work:
        work = super().iterate(progress, rounds)
        return Work(work.steps, work.games, {**work.metrics, **self._latest})

    def warm_up(self) -> None:
        super().warm_up()
        self.chances(deal(self.keys.take(2), np.zeros(2, np.bool_)))

    def chances(self, states: States) -> Floats:
        with torch.no_grad(), self.computing():
            return self.network.evaluate(states).sigmoid().numpy(force=True)

    def losses(self, batch: Batch, rows: Ints, entropy_weight: float) -> dict[str, Tensor]:
        losses = super().losses(batch, rows, entropy_weight)
        self._calls += 1
        if self._calls % DRAW_PERIOD == 0 and len(self.results) >= LEAST_GAMES:
            games, weights = self.results.draw(DRAWN_GAMES, self.chance)
            openings, tensor = openings_of(games), self.network.tensor
            won = tensor(_landlord_won(games).astype(np.float32))
            with self.computing():
                odds = self.network.appraise(bidders_of(openings)), self.network.evaluate(openings)
            for name, each in zip(self._latest, odds, strict=True):
                loss = binary_cross_entropy_with_logits(each, won, tensor(weights))
                losses["loss"] = losses["loss"] + RESULTS_WEIGHT * loss
                self._latest[name] += 0.05 * (loss.item() - self._latest[name])
        return losses

    def _keep(self, games: States) -> None:
        """The classes are the result, with and without bidding."""
        self.results.add(games, _landlord_won(games) + 2 * (games["public"]["bids"].max(axis=1) > 0))


def _landlord_won(games: States) -> Ints:
    won: Ints = (games["hands"][np.arange(len(games)), games["public"]["landlord"]] == 0).astype(np.int64)
    return won
