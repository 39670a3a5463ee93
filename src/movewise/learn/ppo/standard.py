"""The blueprint of the standard network. Its models play in kernels, and PyTorch is not imported for that."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from movewise.core.arrays import Array, Floats
from movewise.core.game import Game
from movewise.core.model import Model
from movewise.learn.agents import NativeRunner
from movewise.learn.blueprint import Blueprint
from movewise.learn.native.scorer import NativeScorer
from movewise.learn.native.wiring import flat_parameters
from movewise.learn.observation import Observation
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.ppo.encoder import Outputs, PolicyEncoder
from movewise.learn.ppo.settings import ScorerShape

if TYPE_CHECKING:
    from movewise.learn.ppo.policy import Policy

KIND = "scorer"


class _ScorerRunner(NativeRunner):
    def __init__(self, native: NativeScorer, model: Model, build: Callable[[], "Policy"]) -> None:
        super().__init__(build)
        self.native = native
        native.read(flat_parameters(model, native.shapes))

    def predict(self, seen: Observation, hidden: Array | None = None) -> Outputs:
        return self.native.predict(seen, hidden)

    def score_observation(self, seen: Observation) -> Floats:
        return self.predict(seen).log_probs


def scorer(game: Game[Any], config: Mapping[str, Any], features: PolicyEncoder) -> "Blueprint[Policy]":
    """The standard network, in the sizes that a model's config or a recipe's settings give."""
    shape = ScorerShape.stored(config)
    encoder = features.without(shape.drop_features)

    def build() -> "Policy":
        from movewise.learn.ppo.scorer import Scorer

        return Scorer(encoder, game.seats, shape)

    def play_natively(model: Model) -> PolicyAgent:
        native = NativeScorer(encoder, game.seats, shape)
        return PolicyAgent(
            game, encoder, _ScorerRunner(native, model, functools.partial(_twin, game, features, model))
        )

    play = functools.partial(PolicyAgent, game, encoder)
    return Blueprint(KIND, shape.model_dump(), encoder, build, play, play_natively)


def _twin(game: Game[Any], features: PolicyEncoder, model: Model) -> "Policy":
    return scorer(game, model.config, features).network(model).eval()
