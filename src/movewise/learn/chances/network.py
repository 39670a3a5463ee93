"""The chance network in NumPy. `fit.py` has the same network in PyTorch.

Its tower starts as a copy of the policy's, and gives the log-odds of a win if the policy plays on. Its head
gives what each other move adds to those log-odds. The weights are stored in the policy's own model.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, Views
from movewise.core.chances import TOLD, Forecaster, Told, chance_of, log_odds
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.core.turn import Turn, best_places, keyless, owners_of
from movewise.learn.chances.stakes import Stakes
from movewise.learn.observation import Observation
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.ppo.settings import ScorerShape

PREFIX = "chance."  # of the names of its tensors
KINDS = CHOICE, FORCED, OPENING, WAITING = range(4)  # of turn; each has its own last correction
HEAD_WIDTH = 96
PREFERENCES = 3  # the columns of `preferences`


def decision_rows(seen: Observation, steps: Ints, seats: int) -> Array:
    """The policy's rows, and then: how many seats on the mover sits, and whether the move is forced."""
    forced = np.diff(seen.offsets) == 1
    return np.column_stack([seen.decisions, steps[:, None] == np.arange(1, seats), forced]).astype(np.uint8)


def preferences(log_probs: Floats, offsets: Ints) -> Floats:
    """For each move, how far the policy puts it under its first choice, on three scales."""
    gaps = log_probs[best_places(log_probs, offsets)][owners_of(offsets)] - log_probs
    return np.column_stack([1 - np.exp(-gaps), np.log1p(gaps), gaps.clip(max=60) / 10])


def idle_turn(views: Views) -> Turn:
    """The turn of players who wait: they have no moves."""
    return keyless(views, np.zeros(0, np.int64), np.zeros(len(views) + 1, np.int64))


def shapes(policy: PolicyAgent, stakes: Stakes, shape: ScorerShape) -> dict[str, tuple[int, ...]]:
    """The shape of each tensor."""
    decision, move, _ = policy.encoder.sizes
    widths = [decision + policy.game.seats, *[shape.width] * shape.layers]
    layers = {f"tower.{2 * i}": (shape.width, inputs) for i, inputs in enumerate(widths[:-1])}
    layers |= {"odds": (1, shape.width), "context": (HEAD_WIDTH, shape.width)}
    layers |= {"move": (HEAD_WIDTH, move + PREFERENCES), "head": (HEAD_WIDTH // 2, HEAD_WIDTH)}
    layers |= {"gain": (1, HEAD_WIDTH // 2)}
    return {
        **{f"{name}.weight": size for name, size in layers.items()},
        **{f"{name}.bias": size[:1] for name, size in layers.items()},
        "kinds": (len(KINDS), 2),  # by kind of turn: a scale and a shift of the log-odds
        **({"openings": (stakes.openings,)} if stakes.openings else {}),  # by kind: a further shift
        "gain_scale": (1,),
        "told": (len(TOLD), 2 + shape.width),  # by what was told: a scale, a shift, and the summary's weights
        "for_points": (1,),  # 1 if the policy plays for points
    }


class Forecast(NamedTuple):
    """The network's answer to a turn, before the last corrections."""

    summary: Floats  # by view
    odds: Floats  # by view
    gains: Floats  # by move; 0 for the policy's choice


@kernel
def _linear(rows: Floats, weights: Floats, bias: Floats) -> Floats:
    """`rows @ weights + bias` on one thread. NumPy's own threads make it far slower on a busy machine."""
    outputs = np.empty((len(rows), len(bias)), np.float32)
    for row in range(len(rows)):
        outputs[row] = bias
        for place in range(len(weights)):
            value = rows[row, place]
            if value != 0:
                for unit in range(len(bias)):
                    outputs[row, unit] += value * weights[place, unit]
    return outputs


class ChanceNetwork(Forecaster):
    """The chances among players who all play as `policy` does."""

    def __init__(self, policy: PolicyAgent, stakes: Stakes, weights: Mapping[str, Array]) -> None:
        self.policy, self.stakes = policy, stakes
        # In column order, so that each input's weights lie together, as `_linear` reads them.
        self.weights = {name: tensor.astype(np.float32, order="F") for name, tensor in weights.items()}

    def moves(self, turn: Turn) -> Floats:
        return self._corrected(turn, self.forecast(turn))

    def guessed(self, turn: Turn, told: Told) -> Floats:
        """Guessed views are never quite like real ones, so a correction follows their average."""
        chances, summary = self.average(turn)
        if self._settled(turn.views).all():
            return chances
        scale, shift, *by_summary = self.weights["told"][TOLD.index(told)]
        return chance_of(scale * log_odds(chances) + shift + summary @ by_summary)

    def waiting(self, views: Views, movers: Ints) -> Floats:
        scale, shift = self.weights["kinds"][WAITING]
        odds = self.forecast(idle_turn(views), (movers - views["seat"]) % self.policy.game.seats).odds
        return chance_of(scale * odds + shift + self._settled(views))

    def plays_to_win(self, views: Views) -> Bools:
        return ~self.stakes.for_points(views) & (not self.weights["for_points"][0])

    def average(self, turn: Turn) -> tuple[Floats, Floats]:
        """Over views that have the same moves: each move's chance, and the summary."""
        forecast = self.forecast(turn)
        chances = self._corrected(turn, forecast).reshape(len(turn), -1)
        return chances.mean(axis=0), forecast.summary.mean(axis=0)

    def kinds(self, turn: Turn) -> Ints:
        return np.where(self.stakes.opening(turn.views), OPENING, np.where(turn.counts == 1, FORCED, CHOICE))

    def forecast(self, turn: Turn, steps: Ints | None = None) -> Forecast:
        """`steps` says how many seats on from each view's player the mover sits."""
        seen = self.policy.encoder.observe(turn)
        summary = decision_rows(
            seen, np.zeros(len(turn), np.int64) if steps is None else steps, self.policy.game.seats
        )
        for name in sorted(
            name for name in self.weights if name.startswith("tower") and name.endswith("bias")
        ):
            summary = self._layer(name.removesuffix(".bias"), summary).clip(0)
        gains = np.zeros(len(turn.moves), np.float32)
        if len(turn.moves):
            log_probs = self.policy.runner.score_observation(seen)
            moves = self._layer("move", np.column_stack([seen.moves, preferences(log_probs, turn.offsets)]))
            joined = (moves + self._layer("context", summary)[turn.owners]).clip(0)
            gains = self._layer("gain", self._layer("head", joined).clip(0))[:, 0]
            gains[best_places(log_probs, turn.offsets)] = 0
        return Forecast(summary, self._layer("odds", summary)[:, 0], gains)

    def _layer(self, name: str, rows: Array) -> Floats:
        inputs = np.ascontiguousarray(rows, np.float32)
        return _linear(inputs, self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"])

    def _corrected(self, turn: Turn, forecast: Forecast) -> Floats:
        scales, shifts = self.weights["kinds"][self.kinds(turn)].T
        odds = scales * forecast.odds + shifts + self._settled(turn.views)
        if self.stakes.openings:
            further = self.weights["openings"][self.stakes.opening_kinds(turn.views)]
            odds += further * self.stakes.opening(turn.views)
        # The policy tells good moves apart better than the head does, so none is put above its choice.
        gains = np.where(
            self.plays_to_win(turn.views)[turn.owners], forecast.gains.clip(max=0), forecast.gains
        )
        return chance_of(odds[turn.owners] + self.weights["gain_scale"] * gains)

    def _settled(self, views: Views) -> Floats:
        """Log-odds that outweigh the network's where the winner is known already, and 0 elsewhere."""
        results: Floats = self.stakes.results(views)[np.arange(len(views)), views["seat"]]
        return 1000 * results


def with_chances(policy: Agent, stakes: Stakes, model: Model) -> Agent:
    """The policy of a model, with the chance network that the model holds, if one was fitted to it."""
    if isinstance(policy, PolicyAgent) and f"{PREFIX}odds.weight" in model.tensors:
        wanted = shapes(policy, stakes, ScorerShape.stored(model.config))
        weights = {name: model.tensor(PREFIX + name, shape, np.floating) for name, shape in wanted.items()}
        policy.forecaster = ChanceNetwork(policy, stakes, weights)
    return policy
