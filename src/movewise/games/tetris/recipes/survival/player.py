"""How the network is built, played and searched. PyTorch is imported only to train or to export it."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Views
from movewise.core.model import Model
from movewise.games.tetris.recipes.placing import PlacingAgent, trained_board
from movewise.games.tetris.recipes.survival.inputs import BoardEncoder
from movewise.games.tetris.recipes.survival.native import NativeSafety
from movewise.games.tetris.recipes.survival.settings import KIND, Board, Shape
from movewise.games.tetris.rules import Tetris
from movewise.games.tetris.search import PieceTree, Search, SearchOptions
from movewise.learn.blueprint import Blueprint
from movewise.learn.observation import encoder_for

if TYPE_CHECKING:
    from movewise.games.tetris.recipes.survival.network import Safety

ENCODERS = {1: BoardEncoder}  # by `features_version`


def mean_safety(safeties: Floats, probabilities: Floats, offsets: Ints) -> Floats:
    """The safety before chance acts. It is the risks that average, so the worst piece counts the most."""
    means: Floats = -np.logaddexp.reduceat(np.log(probabilities) - safeties, offsets[:-1])
    return means


class SafetyTree(PieceTree):
    lost = -1.0  # below any safety
    margin = 0.5  # the network seldom errs by more
    most_positions = 400  # so that their inputs stay in the cache

    def __init__(self, guide: Agent, encoder: BoardEncoder, options: SearchOptions) -> None:
        super().__init__(guide, options)
        self.encoder = encoder

    def window(self, views: Views) -> Views:
        return self.encoder.window(views)

    def average(self, values: Floats, probabilities: Floats, offsets: Ints) -> Floats:
        return mean_safety(values, probabilities, offsets)


def load(game: Tetris, model: Model, options: SearchOptions) -> Agent:
    """A stored network's player, under a search if the options ask for one."""
    search = safety_search(game, model, options)
    return search if options.deepest else search.tree.guide


def safety_search(game: Tetris, model: Model, options: SearchOptions) -> Search:
    plan = blueprint(game, model.config, model)
    assert isinstance(plan.encoder, BoardEncoder)
    return Search(SafetyTree(plan.agent(model), plan.encoder, options), options)


def board_of(game: Tetris, config: Mapping[str, Any]) -> Board:
    """The board that a stored network was trained on, or that a new one will be."""
    return Board.among({"board_height": game.rules.height, **config, **trained_board(game, config, "width")})


def blueprint(game: Tetris, config: Mapping[str, Any], stored: Model | None) -> "Blueprint[Safety]":
    """The network that a model's config, or the recipe's settings, describe. `stored` picks the encoder."""
    shape, board = Shape.among(config), board_of(game, config)
    encoder = encoder_for(ENCODERS, stored)(board.board_width, board.board_height)

    def build() -> "Safety":
        from movewise.games.tetris.recipes.survival.network import Safety

        return Safety(encoder.size, shape.width)

    def play_natively(model: Model) -> Agent:
        native = NativeSafety(model, encoder.size, shape.width, functools.partial(_twin, game, model))
        return PlacingAgent(game, encoder, native)

    return Blueprint(
        KIND,
        {**shape.model_dump(), **board.model_dump()},
        encoder,
        build,
        lambda network: PlacingAgent(game, encoder, network),
        play_natively,
    )


def _twin(game: Tetris, model: Model) -> "Safety":
    return blueprint(game, model.config, model).network(model).eval()
