"""The settings of Guandan's recipes."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field

from movewise.learn.ppo.settings import (
    Entropy,
    FinalEntropy,
    GAELambda,
    Gate,
    NoPruning,
    ScorerSettings,
    ScorerShape,
)
from movewise.learn.settings import (
    Games,
    Horizon,
    LearningRate,
    Minibatch,
    Optimiser,
    RisingUpdates,
    WeightDecay,
)

_LARGE = {"width": 256, "layers": 3}


class GuandanSettings(ScorerSettings):
    kept_bytes = 3500

    level_weight: float = Field(
        0.5, ge=0, le=10, description="What each further level is worth, as a share of a win"
    )
    tribute_share: float = Field(0.3, ge=0, le=1, description="The share of deals that start with tribute")


class GuandanPPOSettings(GuandanSettings):
    usual_speed = 30_000
    by_budget: ClassVar[Mapping[int, Mapping[str, Any]]] = {
        0: {"width": 64, "games": 256, "minibatch": 512},
        3_000_000: {},
        40_000_000: {**_LARGE, "minibatch": 2048, "learning_rate": 2.5e-3},
        400_000_000: {
            **_LARGE,
            "minibatch": 4096,
            "learning_rate": 1.5e-3,
            "weight_decay": 0.08,
            "value_weight": 2.0,
            "entropy": 0.03,
        },
    }

    games: Games = 512
    minibatch: Minibatch = 1024
    rising_updates: RisingUpdates = 100
    weight_decay: WeightDecay = 0.1
    horizon: Horizon = 32  # a deal is long, and the critic alone judges its early moves poorly
    gae_lambda: GAELambda = 0.95
    gate: Gate = True
    entropy: Entropy = 0.015
    final_entropy: FinalEntropy = 0.003


class TwoStageShape(ScorerShape):
    stages: int = Field(2, ge=1, le=2, description="2: a type and then a move of it; 1: one flat softmax")
    lstm: int = Field(32, ge=0, le=1024, description="Units of the LSTM over the moves so far; 0: none")


class TwoStageSettings(TwoStageShape, GuandanSettings):
    auxiliary: float = Field(
        0.3, ge=0, description="Weight of the loss for guessing the type of the next opposing move; 0: off"
    )
    shaping: bool = Field(True, description="Charge a needless bomb, and pay for giving the partner the lead")
    bomb_cost: float = Field(0.1, ge=0, le=10, description="With shaping: the charge for a needless bomb")
    critical_cards: int = Field(
        10, ge=0, le=27, description="A bomb is needless while its player and both opponents keep more cards"
    )
    lead_reward: float = Field(0.05, ge=0, le=10, description="With shaping: the pay for giving the lead")
    prune: NoPruning = 0.0
    optimiser: Optimiser = "adam"
    learning_rate: LearningRate = 1.5e-3
