"""Fitted value iteration on the chance of losing.

A good player loses once in tens of thousands of pieces, so played-out games teach almost nothing. Two things
get round that. A board's target averages over all seven pieces, each placed as well as the network can, so
no luck is left in it. And the piece that really comes is more often a bad one, so play stays near the top.
Since no target depends on that choice, it biases nothing.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from movewise.core.arrays import Array, Floats, Views
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import best_of_each, best_places, gather_segments, keyless
from movewise.games.tetris.recipes.survival.network import Safety
from movewise.games.tetris.recipes.survival.player import blueprint, mean_safety
from movewise.games.tetris.recipes.survival.settings import SurvivalSettings
from movewise.games.tetris.rules import Tetris
from movewise.learn.descent import Teammate
from movewise.learn.observation import Encoder
from movewise.learn.replay import Replay
from movewise.learn.workers import NetworkLearner, Worker

ROUNDS = 64  # in one call of `iterate`


def learner(setup: Setup[SurvivalSettings]) -> Learner:
    assert isinstance(setup.game, Tetris)
    plan = blueprint(setup.game, setup.config, setup.model)
    return NetworkLearner(setup, plan, lambda network, member: Survivor(setup, network, member, plan.encoder))


class Survivor(Worker[Safety, SurvivalSettings]):
    """Its games stand between two pieces: `boards` are afterstates, and `rows` the inputs for them."""

    def __init__(
        self, setup: Setup[SurvivalSettings], network: Safety, member: Teammate, encoder: Encoder
    ) -> None:
        super().__init__(setup, network, member)
        self.game = Tetris(setup.game.rules.model_copy(update={"preview": 0}))  # the network reads none
        self.encoder = encoder
        self.boards, self.rows = self._fresh(self.settings.games)
        self.lesson = np.dtype([("row", np.float32, self.rows.shape[1:]), ("target", np.float32)])
        self.replay = Replay(self.settings.replay, np.empty(0, self.lesson))

    def iterate(self, progress: float, rounds: int) -> Work:
        steps = games = 0
        for _ in range(min(rounds, ROUNDS)):
            played = self._play()
            steps, games = steps + played.steps, games + played.games
            self.update(self._losses(), progress)
        return Work(steps, games, self.metrics(progress))

    def warm_up(self) -> None:
        self._play()
        self.warm_up_backward(self._losses())

    def _play(self) -> Work:
        """Remember each board with its target, and then place one more piece on it."""
        views, probabilities, offsets = self.game.outcomes(self.boards)
        turn = keyless(views, *self.game.legal(views))
        rows = self.encoder.observe(turn).moves
        with torch.no_grad(), self.computing():
            scores: Floats = self.network(self.network.tensor(rows)).numpy(force=True)
        safeties = best_of_each(scores, turn.offsets, 0.0).clip(min=0)  # a lost game has a safety of 0
        targets = mean_safety(safeties, probabilities, offsets) - np.log(self.settings.discount)
        self.replay.add(np.rec.fromarrays([self.rows, targets], self.lesson))

        luck = self.rng.gumbel(size=len(views))  # the highest of noisy logits is a draw by their softmax
        coming = best_places((luck - self.settings.malice * safeties).astype(np.float32), offsets)
        alive, counts = turn.counts[coming] > 0, turn.counts[coming]
        places, starts = gather_segments(turn.offsets, coming[alive])
        places = places[best_places(scores[places], starts)]
        placed = keyless(views[coming[alive]], turn.moves[places], np.arange(len(places) + 1))
        self.boards[alive], self.rows[alive] = self.game.afterstates(placed)[0], rows[places]
        if not alive.all():
            self.boards[~alive], self.rows[~alive] = self._fresh(int((~alive).sum()))
        return Work(int((counts > 1).sum()), int((~alive).sum()))

    def _fresh(self, count: int) -> tuple[Views, Array]:
        """Boards with one piece, placed at random."""
        turn = self.game.turn(self.game.reset(self.keys.take(count)))
        moves = turn.moves[turn.offsets[:-1] + self.rng.integers(turn.counts)]
        placed = keyless(turn.views, moves, np.arange(count + 1))
        return self.game.afterstates(placed)[0], self.encoder.observe(placed).moves

    def _losses(self) -> dict[str, Tensor]:
        drawn = self.replay.sample(self.settings.minibatch, self.rng)[0]
        rows, targets = (self.network.tensor(drawn[name].copy()) for name in ("row", "target"))
        with self.computing():
            safeties = self.network(rows)
        return {"loss": mse_loss(safeties, targets), "safety": targets.mean()}
