"""What PPO needs of a network, and how such a network plays."""

from abc import abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from movewise.core.arrays import Floats, States
from movewise.core.turn import Turn
from movewise.learn.networks import Inputs, Network, NetworkAgent, single_threaded
from movewise.learn.ppo.task import PolicyEncoder


class Prediction(NamedTuple):
    """A network's answer, in float32."""

    log_probs: Tensor  # by move; each decision's probabilities sum to one
    outlook: Tensor  # by decision and goal: the mover's return, judged from the observation alone
    values: Tensor | None  # by decision, goal and seat counted from the mover; needs the hidden rows
    guesses: Tensor | None = None  # by decision: logits for the `Task.label` of the next opposing move
    asides: Mapping[str, Tensor] = MappingProxyType({})  # the network's own losses; they need the hidden rows


class Policy(Network):
    """A network that PPO can train."""

    @abstractmethod
    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        """Only `values` and `asides` may depend on `hidden`."""

    def scores(self, inputs: Inputs) -> Tensor:
        return self.forward(inputs).log_probs


class PolicyAgent(NetworkAgent):
    """Plays a policy's likeliest move. Scores are log-probabilities; the value is the first goal's."""

    encoder: PolicyEncoder

    def score(self, turn: Turn) -> Floats:
        scores = np.zeros(len(turn.moves), np.float32)
        free = turn.counts > 1  # a forced move never reaches the network
        if free.any():
            scores[free[turn.owners]] = super().score(turn.select(np.flatnonzero(free)))
        return scores

    def value(self, turn: Turn) -> Floats:
        return self._outlook(turn)[:, 0]

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return [{"probability": chance} for chance in np.exp(self.score(turn)).tolist()]

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return [self.encoder.describe(outlook) for outlook in self._outlook(turn)]

    def critic_values(self, turn: Turn, worlds: States) -> Floats:
        """The critic's values by goal and seat from the mover, of states that a search has made up."""
        one_each = Turn(turn.views, turn.moves[turn.offsets[:-1]], np.arange(len(turn) + 1), turn.keys)
        values = self._predict(one_each, self.network.tensor(self.encoder.hidden(worlds))).values
        assert values is not None
        return values.numpy(force=True)

    def _outlook(self, turn: Turn) -> Floats:
        return self._predict(turn, None).outlook.numpy(force=True)

    def _predict(self, turn: Turn, hidden: Tensor | None) -> Prediction:
        single_threaded()
        with torch.inference_mode():
            prediction: Prediction = self.network(self.network.inputs(self.encoder.observe(turn)), hidden)
        return prediction
