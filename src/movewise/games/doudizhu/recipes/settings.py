"""The settings of DouDizhu's recipes."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from movewise.learn.ppo.settings import Entropy, FinalEntropy, GAELambda, Gate, ScorerSettings, SidesSettings
from movewise.learn.settings import Games, Minibatch, RisingUpdates, WeightDecay

NoBiddingShare = Annotated[float, Field(ge=0, le=1, description="The share of deals without bidding")]
Cooperation = Annotated[
    float,
    Field(ge=0, le=1, description="Paid to a winning peasant for each play of the partner's left alone"),
]
CooperationWeight = Annotated[
    float, Field(ge=1, le=10, description="How much such a pass counts in learning")
]
_LARGE = {"width": 256, "layers": 3, "value_weight": 4.0}


class TaskSettings(SidesSettings):
    objective: Literal["wins", "points"] = Field("wins", description="What play is for")
    no_bidding_share: NoBiddingShare = 0.5
    mix_calls: bool = Field(
        False, description="With auction=rob and doubling=true: also deal games that have only one of the two"
    )


class DouDizhuSettings(ScorerSettings, TaskSettings):
    unstored: ClassVar[Mapping[str, Any]] = {**ScorerSettings.unstored, "rule_bids": 0.0}
    usual_speed = 45_000
    by_budget: ClassVar[Mapping[int, Mapping[str, Any]]] = {
        0: {"width": 64, "games": 512, "minibatch": 512},
        5_000_000: {},
        40_000_000: {**_LARGE, "minibatch": 2048, "learning_rate": 2.5e-3},
        400_000_000: {**_LARGE, "minibatch": 4096, "learning_rate": 2e-3, "weight_decay": 0.08},
    }

    games: Games = 1024
    minibatch: Minibatch = 1024
    rising_updates: RisingUpdates = 100
    weight_decay: WeightDecay = 0.1
    gate: Gate = True
    entropy: Entropy = 0.06
    final_entropy: FinalEntropy = 0.01
    gae_lambda: GAELambda = 0.75
    rule_bids: float = Field(
        0.5, ge=0, le=1, description="The share of auctions where rule bids for two seats"
    )
    cooperation: Cooperation = 0.0
    cooperation_weight: CooperationWeight = 1.0
