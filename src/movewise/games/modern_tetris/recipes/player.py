"""How the network is built, played and searched. PyTorch is imported only to train or to export it."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Views
from movewise.core.game import Game
from movewise.core.grades import Grading
from movewise.core.model import Model
from movewise.games.modern_tetris.recipes.inputs import MoveEncoder
from movewise.games.modern_tetris.recipes.native import NativeValue, tensor_shapes
from movewise.games.modern_tetris.recipes.settings import KIND, Shape
from movewise.games.modern_tetris.search import Judge, SearchOptions, searching
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.observation import Encoder, encoder_for

if TYPE_CHECKING:
    from movewise.games.modern_tetris.recipes.network import AttackValue

ENCODERS = {1: MoveEncoder}  # by `features_version`


class ValueAgent(Judge, NetworkAgent):
    """A move's score is its attack and all the later attack that the network expects, discounted."""

    batch = 64
    grading = Grading("attack", (1.0, 2.0, 4.0))

    def __init__(self, game: Game[Any], encoder: Encoder, native: NativeValue) -> None:
        super().__init__(game, encoder, native)
        self.native, self.discount = native, native.shape.discount

    def values(self, after: Views) -> Floats:
        return self.native.values(after)


def load(game: Game[Any], model: Model, options: SearchOptions) -> Agent:
    """A stored network's player, under a search if the options ask for one."""
    return searching(_player(game, model), options)


def blueprint(game: Game[Any], config: Mapping[str, Any], stored: Model | None) -> "Blueprint[AttackValue]":
    """The network that a model's config, or the recipe's settings, describe. `stored` picks the encoder."""
    shape, encoder = Shape.among(config), encoder_for(ENCODERS, stored)()

    def build() -> "AttackValue":
        from movewise.games.modern_tetris.recipes.network import AttackValue

        return AttackValue(shape)

    def play(network: "AttackValue") -> Agent:
        return NetworkAgent(game, encoder, network)

    return Blueprint(KIND, shape.model_dump(), encoder, build, play, functools.partial(_player, game))


def _player(game: Game[Any], model: Model) -> ValueAgent:
    shape = Shape.among(model.config)
    tensors = {name: model.tensor(name, size, np.floating) for name, size in tensor_shapes(shape).items()}
    native = NativeValue(shape, tensors, functools.partial(_twin, game, model))
    return ValueAgent(game, encoder_for(ENCODERS, model)(), native)


def _twin(game: Game[Any], model: Model) -> "AttackValue":
    return blueprint(game, model.config, model).network(model).eval()
