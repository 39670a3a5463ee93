"""The standard network without its critic, as DQN trains it: a move's score is the return to come."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import Field

from movewise.core.game import Game
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.settings import Gate, ScorerShape
from movewise.learn.settings import Discount, DQNSettings, Precision

if TYPE_CHECKING:
    from movewise.learn.networks import Network

KIND = "q-scorer"


class QScorerSettings(ScorerShape, DQNSettings):
    gate: Gate = True
    discount: Discount = 1.0
    target_period: int = Field(50, ge=1, description="Copy the target network after this many...")
    double: bool = Field(True, description="Double DQN: the network picks, and the target network values")
    precision: Precision = "float32"


def q_scorer(game: Game[Any], config: Mapping[str, Any], features: PolicyEncoder) -> "Blueprint[Network]":
    """In the sizes that a model's config or a recipe's settings give."""
    shape = ScorerShape.among(config)
    encoder = features.without(shape.drop_features)

    def build() -> "Network":
        from movewise.learn.ppo.scorer import QScorer

        return QScorer(encoder, shape)

    return Blueprint(KIND, shape.model_dump(), encoder, build, functools.partial(NetworkAgent, game, encoder))
