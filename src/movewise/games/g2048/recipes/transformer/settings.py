"""The settings of the recipes `transformer` and `imitate`."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from movewise.core.settings import Settings
from movewise.games.g2048.situation import SituationWeights
from movewise.learn.ppo.settings import Entropy, FinalEntropy, GAELambda, NoPruning, PPOSettings
from movewise.learn.settings import Discount, Games, ImitationSettings, LearningRate, Minibatch, Temperature

KIND = "transformer"
_PASSING_BYTES = 215_000  # see `NetworkSettings`


class Shape(Settings):
    network: Literal["transformer", "mlp"] = Field(
        "transformer", description="transformer, or mlp: plain layers with as many weights"
    )
    score_token: bool = Field(True, description="Show it the score and the situational score")


class Rewards(SituationWeights):
    """What play is for. A model keeps these, since its values are in their terms."""

    score_weight: float = Field(0.3, ge=0, description="Reward for each point gained")
    situation_weight: float = Field(0.7, ge=0, description="And for the situational score after each move")
    loss_cost: float = Field(100.0, ge=0, description="Charged when the game ends")
    reward_scale: float = Field(3e-4, gt=0, description="Brings the sum of rewards near 1, for the critic")
    discount: Discount = 0.99


class TransformerSettings(Shape, Rewards, PPOSettings):
    kept_bytes = 750
    passing_bytes = _PASSING_BYTES
    after_imitation: ClassVar[Mapping[str, Any]] = {
        "critic_warm_up": 0.2,
        "anchor": 1.5,
        "final_anchor": 0.2,
        "learning_rate": 3e-4,
        "entropy": 0.0,
        "final_entropy": 0.0,
    }

    games: Games = 256
    minibatch: Minibatch = 256
    learning_rate: LearningRate = 2e-3
    entropy: Entropy = 0.05
    final_entropy: FinalEntropy = 0.01
    gae_lambda: GAELambda = 0.5
    prune: NoPruning = 0.0
    dropout: float = Field(0.0, ge=0, lt=1, description="The share of units silenced in learning")

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        """A model also keeps its rewards, but further training may change those."""
        return Shape.among(config).model_dump()


class ImitateSettings(Shape, ImitationSettings):
    passing_bytes = _PASSING_BYTES

    teacher: str = Field("ntuple", description="Any agent: a name, a run or a model file")
    games: Games = 512
    minibatch: Minibatch = 256
    learning_rate: LearningRate = 3e-3
    temperature: Temperature = 300.0
