"""The settings of PPO, and of the network that it usually trains."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.settings import Settings
from movewise.learn.settings import AnchoredSettings, Discount, Horizon, LearningRate, Optimiser

Entropy = Annotated[float, Field(ge=0, description="Weight of the bonus for exploring, at the start")]
FinalEntropy = Annotated[float, Field(ge=0, description="And at the end; it moves linearly")]
GAELambda = Annotated[float, Field(ge=0, le=1, description="0 trusts the critic; 1 waits for the result")]
ValueWeight = Annotated[float, Field(ge=0, description="Weight of the critic's loss")]
Prune = Annotated[
    float, Field(ge=0, lt=1, description="Skip unlikely moves in learning, up to this probability")
]
NoPruning = Annotated[float, Field(ge=0, le=0, description="Always 0: this network needs all the moves")]
PoolShare = Annotated[float, Field(ge=0, le=0.7, description="The share of games against a past version")]
Gate = Annotated[bool, Field(description="The decision also scales each move's first layer")]
BalancedDeals = Annotated[bool, Field(description="Skip most deals that one side is likely to win")]

_SPARRING_CLASH = Phrase(
    "sparring_clash",
    "sparring needs balanced_deals=false, and with pool_share may add up to 1 at most",
    "使用 `sparring` 时要关闭 `balanced_deals`，而且它与 `pool_share` 之和不能超过 1",
)


class PPOSettings(AnchoredSettings):
    memory_settings = ("games", "horizon", "minibatch")
    kept_bytes = 2200
    least_spread: ClassVar[float] = 1e-6  # added to the deviation by which the advantages are divided

    horizon: Horizon = 16
    epochs: int = Field(1, ge=1, le=100, description="Passes over each batch")
    entropy: Entropy = 0.025
    final_entropy: FinalEntropy = 0.005
    clip: float = Field(0.2, gt=0, description="How far a move's probability ratio may go from 1")
    discount: Discount = 1.0
    gae_lambda: GAELambda = 0.9
    prune: Prune = 0.03
    value_weight: ValueWeight = 1.0
    critic_warm_up: float = Field(
        0.0, ge=0, le=1, description="The share of the budget in which only the critic learns, at the start"
    )

    def kept_decisions(self) -> int:
        return self.games * self.horizon


class SidesSettings(PPOSettings):
    """For a game of two sides."""

    after_imitation: ClassVar[Mapping[str, Any]] = {
        "critic_warm_up": 0.1,
        "anchor": 0.3,
        "final_anchor": 0.03,
        "learning_rate": 1e-3,
        "weight_decay": 0.0,
        "entropy": 0.01,
        "final_entropy": 0.003,
    }

    pool_share: PoolShare = 0.0
    pool_size: int = Field(8, ge=1, le=64, description="The past versions kept")
    pool_period: int = Field(2000, ge=1, description="Games of each worker between two of them")
    balanced_deals: BalancedDeals = False
    evaluator_warm_up: int = Field(5000, ge=0, description="Games in which a formula still judges the deals")


_EARLY_SHAPE = {"gate": False, "drop_features": ""}  # of a model whose config does not name these


class ScorerShape(Settings):
    width: int = Field(128, ge=8, le=2048, description="Units in each layer that runs once a decision")
    layers: int = Field(2, ge=1, le=16, description="The number of those layers")
    head_width: int = Field(64, ge=8, le=1024, description="Units in each of the two that run once a move")
    gate: Gate = False
    drop_features: str = Field("", description="Names of features to keep at 0, with commas between them")

    @classmethod
    def stored(cls, config: Mapping[str, Any]) -> Self:
        """The shape in a model's config, or in a recipe's settings."""
        return cls.among({**_EARLY_SHAPE, **config})


class SoloScorerSettings(ScorerShape, PPOSettings):
    """The standard network, in a game without the card games' two sides."""

    optimiser: Optimiser = "soap"
    learning_rate: LearningRate = 3e-3
    gate: Gate = True


class ScorerSettings(ScorerShape, SidesSettings):
    unstored: ClassVar[Mapping[str, Any]] = {**SidesSettings.unstored, **_EARLY_SHAPE}

    optimiser: Optimiser = "soap"
    learning_rate: LearningRate = 3e-3
    sparring: float = Field(0.0, ge=0, le=1, description="The share of games against a built-in baseline")

    def memory(self, workers: int) -> int:
        """Besides the batch, the weights: the optimiser holds about 8 copies, and each worker 6."""
        weights = (
            self.width * (self.width * (self.layers + 1) + 2 * self.head_width + 600) + self.head_width**2
        )
        return super().memory(workers) + 4 * weights * (8 + 6 * workers)

    def passing_size(self) -> int:
        """A value and a delta for each unit: those of the decision, and those of about ten moves."""
        return 8 * (self.width * (self.layers + 2) + 10 * 3 * self.head_width) + self.passing_bytes

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        return super().fixed_by({**_EARLY_SHAPE, **config})

    @model_validator(mode="after")
    def _one_other_side(self) -> Self:
        if self.sparring and (self.balanced_deals or self.sparring + self.pool_share > 1):
            raise UserError(_SPARRING_CLASH())
        return self
