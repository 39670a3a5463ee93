"""The settings of PPO, and of the network that it usually trains."""

from typing import Literal

from pydantic import Field

from movewise.core.recipe import RecipeSettings


class PPOSettings(RecipeSettings):
    games: int = Field(512, ge=1, le=16384, description="Games that each worker plays at once")
    horizon: int = Field(16, ge=1, le=1024, description="Decisions of each game in a batch")
    minibatch: int = Field(512, ge=1, le=65536, description="Decisions that each worker puts in a gradient")
    epochs: int = Field(1, ge=1, le=100, description="Passes over each batch")
    learning_rate: float = Field(1.5e-3, gt=0, description="Adam's step at the start")
    final_learning_rate: float = Field(0.0, ge=0, description="And at the end; it moves linearly")
    entropy: float = Field(0.025, ge=0, description="Weight of the bonus for exploring, at the start")
    final_entropy: float = Field(0.005, ge=0, description="And at the end; it moves linearly")
    clip: float = Field(0.2, gt=0, description="How far a move's probability ratio may go from 1")
    discount: float = Field(1.0, gt=0, le=1, description="Of a reward, for each decision before it")
    gae_lambda: float = Field(0.9, ge=0, le=1, description="0 trusts the critic; 1 waits for the result")
    prune: float = Field(
        0.03, ge=0, lt=1, description="Skip unlikely moves in learning, up to this probability"
    )
    value_weight: float = Field(1.0, ge=0, description="Weight of the critic's loss")
    gradient_norm: float = Field(1.0, gt=0, description="A longer gradient is shortened to this")
    precision: Literal["auto", "bfloat16", "float32"] = Field(
        "auto", description="auto: bfloat16 if the processor has units for it"
    )


class ScorerSettings(PPOSettings):
    width: int = Field(128, ge=8, le=2048, description="Units in each layer that runs once a decision")
    layers: int = Field(2, ge=1, le=16, description="The number of those layers")
    head_width: int = Field(64, ge=8, le=1024, description="Units in each of the two that run once a move")
