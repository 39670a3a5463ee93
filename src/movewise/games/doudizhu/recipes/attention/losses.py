"""The auxiliary losses of `attention`."""

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from movewise.core.arrays import Array, Ints, States
from movewise.core.turn import Turn
from movewise.games.doudizhu.codes import rank_counts
from movewise.games.doudizhu.recipes.attention.network import AttentionPolicy
from movewise.games.doudizhu.recipes.attention.openings import bidders_of, landlord_won, openings_of
from movewise.games.doudizhu.rules import STATE
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.learner import PPOWorker
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.ppo.policy import Prediction
from movewise.learn.sampler import StratifiedSampler

KEPT_GAMES = 20_000  # by each worker
DRAWN_GAMES, DRAW_PERIOD = 32, 4  # so many are learned from in one update of so many
LEAST_GAMES = 4 * DRAWN_GAMES
READING_WEIGHT, RESULTS_WEIGHT = 0.5, 0.5


class ReadingLoss(AuxLoss):
    """From the other two players' moves, guess which of them holds each unseen card."""

    name = "reading_loss"

    def targets(self, states: States, turn: Turn, moves: Ints) -> Array:
        others = np.take_along_axis(states["hands"], (states["seat"][:, None] + np.array([1, 2])) % 3, axis=1)
        return rank_counts(others).astype(np.float32)

    def loss(self, batch: Batch, prediction: Prediction, objective: Tensor) -> Tensor:
        held, guesses = objective.new_tensor(batch.targets[self.name]), prediction.heads["holders"]
        return -READING_WEIGHT * (held * guesses.log_softmax(dim=1)).sum() / held.sum()


class ResultsLoss(AuxLoss):
    """The bidder and the evaluator learn who won, from the deals that the dealer did not filter."""

    name, weight = "results_loss", RESULTS_WEIGHT

    def __init__(self, worker: PPOWorker) -> None:
        self.worker, self.results = worker, StratifiedSampler(STATE, KEPT_GAMES)
        worker.dealer.on_unfiltered = self._keep
        self._calls, self._latest = 0, dict.fromkeys(("bidder_loss", "evaluator_loss"), float(np.log(2)))

    def loss(self, batch: Batch, prediction: Prediction, objective: Tensor) -> Tensor | None:
        self._calls += 1
        if self._calls % DRAW_PERIOD or len(self.results) < LEAST_GAMES:
            return None
        network, (games, weights) = self.worker.network, self.results.draw(DRAWN_GAMES, self.worker.rng)
        assert isinstance(network, AttentionPolicy)
        openings, won = openings_of(games), network.tensor(landlord_won(games).astype(np.float32))
        with self.worker.computing():
            odds = network.appraise(bidders_of(openings)), network.evaluate(openings)
        bidder, evaluator = (
            binary_cross_entropy_with_logits(each, won, network.tensor(weights)) for each in odds
        )
        for name, loss in zip(self._latest, (bidder, evaluator), strict=True):
            self._latest[name] += 0.05 * (loss.item() - self._latest[name])
        return bidder + evaluator

    def metrics(self) -> dict[str, float]:
        return self._latest

    def _keep(self, games: States) -> None:
        """The classes are the result, with and without bidding."""
        self.results.add(games, landlord_won(games) + 2 * (games["public"]["bids"].max(axis=1) > 0))
