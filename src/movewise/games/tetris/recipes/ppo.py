"""Tetris's recipe `ppo`: the standard network, which reads the cells and the board that each move leaves."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.core.registry import ModelSpec
from movewise.core.turn import Turn
from movewise.games.tetris.recipes.encoders import AfterstateEncoder, CellEncoder
from movewise.games.tetris.recipes.placing import trained_board
from movewise.games.tetris.recipes.settings import RewardSettings
from movewise.games.tetris.recipes.task import TetrisTask
from movewise.games.tetris.rules import Tetris
from movewise.learn.blueprint import Blueprint
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.parts import Parts
from movewise.learn.ppo.settings import GAELambda, SoloScorerSettings
from movewise.learn.ppo.standard import KIND, scorer
from movewise.learn.recipes import recipe_of_parts
from movewise.learn.settings import Discount


class TetrisPPOSettings(RewardSettings, SoloScorerSettings):
    kept_bytes = 8000

    discount: Discount = 0.9
    gae_lambda: GAELambda = 0.6
    ceiling: int = Field(0, ge=0, le=0, description="Always 0: PPO plays each game to its end")


class BoardEncoder(PolicyEncoder):
    def __init__(self, game: Tetris) -> None:
        self.cells = CellEncoder(game.rules.width, game.rules.height, presses=False)
        self.afterstates = AfterstateEncoder(game.rules.width)
        self.tables = self.cells.tables._replace(move=self.afterstates.tables.move)

    def observe(self, turn: Turn) -> Observation:
        return replace(self.cells.observe(turn), moves=self.afterstates.observe(turn).moves)


def _network(game: Tetris, config: Mapping[str, Any], features: PolicyEncoder) -> Blueprint[Any]:
    blueprint = scorer(game, config, features)
    return replace(blueprint, config={**blueprint.config, **trained_board(game, config, "width", "height")})


def _parts(setup: Setup[TetrisPPOSettings]) -> Parts:
    game = setup.game
    assert isinstance(game, Tetris)
    task = TetrisTask(game, setup.settings)
    return Parts(task, task.reward, BoardEncoder(game), functools.partial(_network, game, setup.config))


def _load(game: Tetris, model: Model, _options: object) -> Agent:
    return _network(game, model.config, BoardEncoder(game)).agent(model)


RECIPES = {
    "ppo": recipe_of_parts(
        "PPO on the standard network", TetrisPPOSettings, _parts, (KIND,), 64, rules={"max_pieces": 1000}
    )
}
MODELS = {KIND: ModelSpec(_load, BoardEncoder.version)}
