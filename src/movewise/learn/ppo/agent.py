"""How a policy plays. Nothing here imports PyTorch."""

from typing import Any, Protocol

import numpy as np

from movewise.core.arrays import Array, Floats, States
from movewise.core.chances import Forecaster
from movewise.core.turn import Turn
from movewise.learn.agents import NetworkAgent, Runner
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import Outputs, PolicyEncoder


class PolicyRunner(Runner, Protocol):
    def predict(self, seen: Observation, hidden: Array | None = None) -> Outputs:
        """All of a policy's outputs, without a gradient."""


class PolicyAgent(NetworkAgent):
    """Plays a policy's likeliest move. Scores are log-probabilities; the value is the first goal's."""

    encoder: PolicyEncoder
    runner: PolicyRunner
    forecaster: Forecaster | None = None  # in a card game, it gives the chances of winning

    @property
    def goals(self) -> int:
        return self.encoder.goals

    def score(self, turn: Turn) -> Floats:
        scores = np.zeros(len(turn.moves), np.float32)
        free = turn.counts > 1  # a forced move never reaches the network
        if free.any():
            scores[free[turn.owners]] = super().score(turn.select(np.flatnonzero(free)))
        return scores

    def value(self, turn: Turn) -> Floats:
        return self.runner.predict(self.encoder.observe(turn)).public_value[:, 0]

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return [{"probability": probability} for probability in np.exp(self.score(turn)).tolist()]

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return [{} for _ in turn.views]  # the value never trains on forced moves, so it is not shown

    def critic_values(self, turn: Turn, worlds: States) -> Floats:
        """The critic's values by goal and seat from the mover, of states that a search has made up."""
        one_each = Turn(turn.views, turn.moves[turn.offsets[:-1]], np.arange(len(turn) + 1), turn.keys)
        values = self.runner.predict(self.encoder.observe(one_each), self.encoder.hidden(worlds)).values
        assert values is not None
        return values
