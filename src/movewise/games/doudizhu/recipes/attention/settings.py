"""The settings of the recipe `attention`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field, field_validator

from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.settings import Settings
from movewise.games.doudizhu.recipes.settings import (
    Cooperation,
    CooperationWeight,
    NoBiddingShare,
    TaskSettings,
)
from movewise.learn.ppo.settings import BalancedDeals, NoPruning, PoolShare, ValueWeight
from movewise.learn.settings import (
    FinalLearningRate,
    Games,
    GradientNorm,
    LearningRate,
    Minibatch,
    Precision,
    SteadyShare,
)

KIND = "attention"
VERSION = 1  # of what `inputs` writes
HEADS = 4

_WIDTH_OF_HEADS = Phrase("width_of_heads", "it should be a multiple of {heads}", "应为 {heads} 的倍数")


class AttentionShape(Settings):
    width: int = Field(128, ge=8, le=1024, description=f"Of every token; a multiple of the {HEADS} heads")
    splits: int = Field(
        100,
        ge=2,
        le=400,
        description="The most kept of 10 cards; from half that for none to 1.5 times for 20",
    )
    levels: int = Field(2, ge=1, le=2, description="1: attention among cards; 2: among a split's groups too")
    separate_heads: bool = Field(True, description="One head leads and another follows")
    read_opponents: bool = Field(True, description="A style vector of each other player's moves")

    @field_validator("width")
    @classmethod
    def _fits_the_heads(cls, width: int) -> int:
        if width % HEADS:
            raise UserError(_WIDTH_OF_HEADS(heads=HEADS))
        return width


class AttentionSettings(AttentionShape, TaskSettings):
    kept_bytes = 8000
    passing_bytes = 4_000_000
    usual_speed = 2000
    by_budget: ClassVar[Mapping[int, Mapping[str, Any]]] = {
        0: {
            "width": 32,
            "splits": 20,
            "optimiser": "soap",
            "learning_rate": 3e-3,
            "final_learning_rate": 4e-4,
            "rising_updates": 100,
            "weight_decay": 0.1,
        },
        2_000_000: {},
    }

    games: Games = 256
    minibatch: Minibatch = 256
    learning_rate: LearningRate = 1e-3
    final_learning_rate: FinalLearningRate = 1e-4
    steady_share: SteadyShare = 0.5
    gradient_norm: GradientNorm = 0.5
    precision: Precision = "float32"
    value_weight: ValueWeight = 0.5
    prune: NoPruning = 0.0
    pool_share: PoolShare = 0.25
    balanced_deals: BalancedDeals = True
    no_bidding_share: NoBiddingShare = 0.8
    cooperation: Cooperation = 0.02
    cooperation_weight: CooperationWeight = 1.5
