"""The settings of PPO, and of the network that it usually trains."""

from pydantic import Field

from movewise.core.settings import Settings
from movewise.learn.settings import Discount, Horizon, NetworkSettings


class PPOSettings(NetworkSettings):
    horizon: Horizon = 16
    epochs: int = Field(1, ge=1, le=100, description="Passes over each batch")
    entropy: float = Field(0.025, ge=0, description="Weight of the bonus for exploring, at the start")
    final_entropy: float = Field(0.005, ge=0, description="And at the end; it moves linearly")
    clip: float = Field(0.2, gt=0, description="How far a move's probability ratio may go from 1")
    discount: Discount = 1.0
    gae_lambda: float = Field(0.9, ge=0, le=1, description="0 trusts the critic; 1 waits for the result")
    prune: float = Field(
        0.03, ge=0, lt=1, description="Skip unlikely moves in learning, up to this probability"
    )
    value_weight: float = Field(1.0, ge=0, description="Weight of the critic's loss")


class ScorerShape(Settings):
    width: int = Field(128, ge=8, le=2048, description="Units in each layer that runs once a decision")
    layers: int = Field(2, ge=1, le=16, description="The number of those layers")
    head_width: int = Field(64, ge=8, le=1024, description="Units in each of the two that run once a move")


class ScorerSettings(ScorerShape, PPOSettings):
    pass
