"""The settings of the recipe `survival`."""

from pydantic import Field

from movewise.core.settings import Settings
from movewise.games.tetris.pieces import MAX_HEIGHT, MAX_WIDTH
from movewise.games.tetris.recipes.settings import Width
from movewise.learn.settings import Games, LearningRate, Minibatch, NetworkSettings, Optimiser, Precision

KIND = "survival"


class Board(Settings):
    """What a network was trained on."""

    board_width: int = Field(ge=4, le=MAX_WIDTH)
    board_height: int = Field(ge=4, le=MAX_HEIGHT)


class Shape(Settings):
    width: Width = 64


class SurvivalSettings(Shape, NetworkSettings):
    memory_settings = ("replay", "games", "minibatch")
    kept_bytes = 230

    games: Games = 48
    minibatch: Minibatch = 192
    optimiser: Optimiser = "soap"
    learning_rate: LearningRate = 3e-3
    precision: Precision = "float32"
    replay: int = Field(1024, ge=1, le=10**7, description="Boards that each worker keeps to learn from")
    discount: float = Field(0.95, gt=0, lt=1, description="Of a loss, for each piece before it")
    malice: float = Field(
        0.35, ge=0, le=4, description="In training a piece comes by its risk to this power; 0: at random"
    )

    def kept_decisions(self) -> int:
        return self.replay
