"""The settings of the recipe `value`."""

from typing import Literal

from pydantic import Field

from movewise.core.settings import Settings
from movewise.learn.settings import (
    Games,
    LearningRate,
    Minibatch,
    NetworkSettings,
    Optimiser,
    ReplaySize,
)

KIND = "attack-value"
HIDDEN = 64  # the units of the second layer


class Shape(Settings):
    """What a stored network's values depend on."""

    width: int = Field(128, ge=64, le=1024, multiple_of=64, description="Units of the first layer")
    discount: float = Field(0.99, ge=0.5, le=0.999, description="Of an attack, for each piece before it")
    loss_cost: float = Field(10.0, ge=0, le=1000, description="What losing costs, beyond all later attack")


class ValueSettings(Shape, NetworkSettings):
    memory_settings = ("replay", "games", "minibatch")
    kept_bytes = 230
    passing_bytes = 30_000

    games: Games = 256
    minibatch: Minibatch = 512
    optimiser: Optimiser = "soap"
    learning_rate: LearningRate = 3e-3
    precision: Literal["float32"] = Field("float32", description="Always float32")
    replay: ReplaySize = 16_384
    noise: float = Field(
        0.03, ge=0, le=100, description="In training, a move worth this much less is played 1/e as often"
    )
    epsilon: float = Field(0.002, ge=0, le=1, description="The share of its moves that are made at random")
    garbage_share: float = Field(
        0.5, ge=0, le=1, description="The share of games that get garbage at a random rate, not the rules'"
    )
    most_garbage: float = Field(0.6, ge=0, le=2.5, description="The highest such rate")
    short_sight: float = Field(
        0.3,
        ge=0,
        le=1,
        description="The share of positions learned with less preview, as a search meets them",
    )

    def kept_decisions(self) -> int:
        return self.replay
