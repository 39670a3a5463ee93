"""What PPO needs of a network, and how such a network plays."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats
from movewise.core.game import Game
from movewise.core.turn import Turn
from movewise.learn.networks import single_threaded
from movewise.learn.ppo.task import Encoder, Observation


class Prediction(NamedTuple):
    """A network's answer, in float32."""

    log_probs: Tensor  # by move; each decision's probabilities sum to one
    outlook: Tensor  # by decision and goal: the mover's return, judged from the observation alone
    values: Tensor | None  # by decision, goal and seat counted from the mover; needs the hidden rows


class Policy(nn.Module, ABC):
    """A network that PPO can train."""

    @abstractmethod
    def forward(self, seen: Observation, hidden: Array | None = None) -> Prediction:
        """Only `values` may depend on `hidden`."""


def segment_log_softmax(logits: Tensor, owners: Tensor, count: int) -> Tensor:
    """A log-softmax over each decision's own moves, with no padding. `owners` are the moves' decisions."""
    peaks = logits.new_full((count,), -torch.inf).scatter_reduce(0, owners, logits.detach(), "amax")
    shifted = logits - peaks.index_select(0, owners)
    totals = logits.new_zeros(count).scatter_add(0, owners, shifted.exp())
    return shifted - totals.log().index_select(0, owners)


class PolicyAgent(Agent):
    """Plays a policy's likeliest move. Scores are log-probabilities; the value is the first goal's."""

    def __init__(self, game: Game[Any], encoder: Encoder, policy: Policy) -> None:
        super().__init__(game)
        self.encoder, self.policy = encoder, policy

    def _predict(self, turn: Turn) -> tuple[Floats, Floats]:
        single_threaded()
        with torch.inference_mode():
            prediction = self.policy(self.encoder.observe(turn))
        return prediction.log_probs.numpy(), prediction.outlook.numpy()

    def score(self, turn: Turn) -> Floats:
        scores = np.zeros(len(turn.moves), np.float32)
        free = turn.counts > 1  # a forced move never reaches the network
        if free.any():
            scores[free[turn.owners]] = self._predict(turn.select(np.flatnonzero(free)))[0]
        return scores

    def value(self, turn: Turn) -> Floats:
        return self._predict(turn)[1][:, 0]

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return [{"probability": chance} for chance in np.exp(self.score(turn)).tolist()]

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return [self.encoder.describe(outlook) for outlook in self._predict(turn)[1]]
