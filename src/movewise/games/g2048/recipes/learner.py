"""The recipe `ntuple`: an n-tuple network that learns the points still to come."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.games.g2048.recipes import storage
from movewise.games.g2048.recipes.tables import TableLearner, TableSettings
from movewise.games.g2048.recipes.td import new_games, new_paths, play_and_learn
from movewise.games.g2048.search import PackedTree, Search, SearchOptions


class NTupleSettings(TableSettings):
    unstored: ClassVar[Mapping[str, Any]] = {"retry": 0.0}

    optimism: float = Field(0, ge=0, le=1e7, description="The value of a board never seen, in points")
    retry: float = Field(0.9, ge=0, lt=1, description="The share of lost games resumed from before their end")

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        return {"optimism": config.get("base"), **super().fixed_by(config)}


class NTupleLearner(TableLearner[NTupleSettings]):
    settled_errors = 1e5

    def __init__(self, setup: Setup[NTupleSettings]) -> None:
        super().__init__(setup, setup.settings.optimism)
        self.boards = [new_games(key) for key in self.keys]
        self.paths = [new_paths() for _ in self.keys]

    def play_and_learn(self, thread: int, key: np.uint64, quota: int, rate: float) -> tuple[int, int, float]:
        playing, settings = (self.boards[thread], self.paths[thread]), self.settings
        return play_and_learn(*self.tables(), *playing, key, quota, rate, settings.trace, settings.retry)

    def agent(self) -> Agent:
        return Search(self.game, PackedTree(self.game, self.network), SearchOptions())

    def model(self) -> Model:
        return storage.to_model(self.network, self.sparse(), self.settings.most_bytes())
