"""2048's recipe `ntuple`, and how its models are played."""

from collections.abc import Mapping

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import Recipe
from movewise.core.registry import ModelSpec
from movewise.games.g2048 import storage
from movewise.games.g2048.learner import NTupleLearner, NTupleSettings
from movewise.games.g2048.rules import Game2048
from movewise.games.g2048.search import Search, SearchOptions
from movewise.games.g2048.trees import PackedTree


def _load(game: Game2048, model: Model, options: SearchOptions) -> Agent:
    return Search(game, PackedTree(game, storage.read_network(model)), options)


RECIPES: Mapping[str, Recipe] = {
    "ntuple": Recipe(
        "Temporal-difference learning of n-tuple tables", NTupleSettings, NTupleLearner, (storage.KIND,), 100
    )
}
MODELS: Mapping[str, ModelSpec] = {storage.KIND: ModelSpec(_load, storage.VERSION, SearchOptions)}
