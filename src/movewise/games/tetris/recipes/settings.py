"""The settings of Tetris's network recipes."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, model_validator

from movewise.core.arrays import Floats
from movewise.core.settings import Settings
from movewise.learn.settings import (
    Discount,
    DQNSettings,
    ImitationSettings,
    LearningRate,
    Minibatch,
    Precision,
    ReplayRatio,
)

Width = Annotated[int, Field(ge=8, le=2048, description="Units in each hidden layer")]
Reward = Annotated[
    Literal["change", "totals", "lines"],
    Field(description="Charge the change in holes and bumpiness, their totals, or nothing"),
]
HeightCost = Annotated[float, Field(description="For each row that the stack gains")]
HoleCost = Annotated[float, Field(description="For each hole")]
BumpCost = Annotated[float, Field(description="For each row between two neighbouring columns")]


class PlacerShape(Settings):
    network: Literal["skyline", "mlp", "conv", "moe"] = Field(
        "skyline", description="skyline (the steps between columns), mlp, conv, or moe (gated experts)"
    )
    width: Width = 256
    dueling: bool = Field(True, description="Add one shared output, the board's value, to all the others")


class DQNShape(PlacerShape):
    actions: Literal["placements", "keys"] = Field("placements", description="placements, or keys: presses")

    @model_validator(mode="before")
    @classmethod
    def _keys_need_cells(cls, values: dict[str, Any]) -> dict[str, Any]:
        """With keys the cells show the falling piece, which would hide the skyline under it."""
        return {"network": "mlp", **values} if values.get("actions") == "keys" else values


class LineRewards(Settings):
    single_reward: float = Field(1.0, description="For clearing one line")
    double_reward: float = Field(3.0, description="For two at once")
    triple_reward: float = Field(6.0, description="For three")
    tetris_reward: float = Field(10.0, description="For four")

    def by_lines(self) -> Floats:
        """The reward for 0 to 4 lines."""
        rewards = 0, self.single_reward, self.double_reward, self.triple_reward, self.tetris_reward
        return np.array(rewards, np.float32)


class ValuerShape(LineRewards):
    """The valuer adds the reward for lines to its own output, so a model keeps those rewards."""

    width: Width = 64


class RewardSettings(LineRewards):
    reward: Reward = "change"
    height_cost: HeightCost = 0.1
    hole_cost: HoleCost = 1.0
    bump_cost: BumpCost = 0.2
    move_cost: float = Field(0.0, description="For each move")
    loss_cost: float = Field(5.0, description="For losing the game; never for reaching the cap")
    ceiling: int = Field(
        6, ge=0, description="Cut a game short above this height, which rises to the top; 0: off"
    )


class TetrisDQNSettings(RewardSettings, DQNShape, DQNSettings):
    after_imitation: ClassVar[Mapping[str, Any]] = {
        "anchor": 10.0,
        "final_anchor": 0.3,
        "learning_rate": 2e-4,
        "epsilon": 0.02,
        "final_epsilon": 0.02,
        "ceiling": 0,
    }

    learning_rate: LearningRate = 3e-3
    discount: Discount = 0.8

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        return {"actions": "placements", **super().fixed_by(config)}  # older models do not name their actions


class AfterstateSettings(RewardSettings, ValuerShape, DQNSettings):
    minibatch: Minibatch = 128
    replay_ratio: ReplayRatio = 1
    discount: Discount = 0.9
    precision: Precision = "float32"
    reward: Reward = "totals"
    height_cost: HeightCost = 0.0
    hole_cost: HoleCost = 0.3
    bump_cost: BumpCost = 0.05

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        return {**LineRewards().model_dump(), **super().fixed_by(config)}  # older models had the defaults


class ImitateSettings(PlacerShape, ImitationSettings):
    learning_rate: LearningRate = 3e-3
