"""The n-tuple learner: every thread plays its own games, and all update one set of tables without locks.

Two threads seldom write the same weight at the same moment, and the update lost then is one of millions.
"""

import dataclasses
from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.game import BoardGame
from movewise.core.model import Model
from movewise.core.randomness import draw_many, stream_key
from movewise.core.recipe import Learner, RecipeSettings, Setup, Work
from movewise.core.threads import map_in_order
from movewise.games.g2048 import storage
from movewise.games.g2048.networks import TUPLE_SETS, Network
from movewise.games.g2048.packed import row_table
from movewise.games.g2048.search import Search, SearchOptions
from movewise.games.g2048.td import learn_stretch, new_games, play_stretch
from movewise.games.g2048.trees import PackedTree

SLICE_STEPS = 500_000  # for each thread in one call of `advance`
# A model that comes without its history starts as if each stored weight had seen these sums of errors.
# With none, its first steps would be full ones, and would wreck it.
SETTLED_HISTORY = (0.0, 1e5)


class NTupleSettings(RecipeSettings):
    tuples: Literal["5x4", "4x5", "4x6", "8x6"] = Field(
        "4x6", description="Tuples by cells in each: 5x4, 4x5, 4x6 or 8x6"
    )
    learning_rate: float = Field(1.0, gt=0, le=1, description="The share of an error that one update removes")
    final_rate: float = Field(0.1, ge=0, le=1, description="The share of that rate left at the end")
    coherence: bool = Field(True, description="Slow each weight down as its errors turn into noise")
    trace: float = Field(0.5, ge=0, le=1, description="TD's lambda; 0 learns from the next move alone")
    optimism: float = Field(0, ge=0, le=1e7, description="The value of a board never seen, in points")
    megabytes: float | None = Field(
        None, ge=2, le=10_000, description="Fit each model into this size, by dropping its least used weights"
    )


class NTupleLearner(Learner):
    def __init__(self, setup: Setup[NTupleSettings]) -> None:
        assert isinstance(setup.game, BoardGame)
        self.game, self.settings, self.threads = setup.game, setup.settings, setup.threads
        if setup.model is None:
            self.network = Network.blank(TUPLE_SETS[self.settings.tuples], self.settings.optimism)
        else:
            self.network = storage.read_network(setup.model)
        self.history = np.zeros((len(self.network.weights) if self.settings.coherence else 0, 2), np.float32)
        if setup.model is not None:
            self._restore(setup.model, setup.state)
        keys = [stream_key(setup.seed, "train", "ntuple", setup.steps, i) for i in range(self.threads)]
        self.keys, self.boards = keys, [new_games(key) for key in keys]
        self.stretches = [0] * self.threads
        self.tensors: dict[str, Array] | None = None  # the tables as they are stored, until they change

    def warm_up(self) -> None:
        self._stretch(0, self.boards[0].copy(), rate=0.0, limit=0)

    def advance(self, progress: float, limit: int) -> Work:
        rate = self.settings.learning_rate * (1 - (1 - self.settings.final_rate) * progress)
        quota, done = min(limit, SLICE_STEPS * self.threads), [0] * self.threads

        def work(thread: int) -> list[Work]:
            stretches = []
            while (
                left := quota - sum(done)
            ) > 0:  # a shared quota, so a fast core never waits for a slow one
                stretches.append(self._stretch(thread, self.boards[thread], rate, left))
                self.stretches[thread] += 1
                done[thread] += stretches[-1].steps
            return stretches

        self.tensors = None
        works = [one for some in map_in_order(work, range(self.threads), self.threads) for one in some]
        error = sum(one.metrics["error"] for one in works) / max(len(works), 1)
        return Work(sum(done), sum(one.games for one in works), {"error": error, "learning_rate": rate})

    def agent(self) -> Agent:
        return Search(self.game, PackedTree(self.game, self.network), SearchOptions())

    def model(self) -> Model:
        megabytes = self.settings.megabytes
        return storage.to_model(
            self.network, self.state(), None if megabytes is None else int(megabytes * 1e6)
        )

    def state(self) -> Mapping[str, Array]:
        if self.tensors is None:
            self.tensors = storage.sparse_tensors(self.network.weights, self.history)
        return self.tensors

    def _stretch(self, thread: int, boards: Array, rate: float, limit: int) -> Work:
        """Play a thread's games for a stretch, and learn from it."""
        layout, weights, base = self.network.layout, self.network.weights, self.network.base
        key = draw_many(self.keys[thread], self.stretches[thread], 1)[0]
        trail, rewards, lost, steps = play_stretch(row_table(), layout, weights, boards, key, limit)
        error = learn_stretch(
            layout, weights, base, self.history, trail, rewards, lost, rate, self.settings.trace
        )
        return Work(steps, int(lost.sum()), {"error": error})

    def _restore(self, model: Model, state: Mapping[str, Array] | None) -> None:
        """Take the exact weights and their history from a run's state, since its model may be shrunk."""
        stored = dataclasses.replace(model, tensors=state) if state else model
        places = storage.read_places(stored, self.network)
        history: Array = np.empty((0, 2))
        if state:
            self.network.weights[places] = stored.tensor("weights", places.shape, np.float32)
            history = stored.tensor("history", (None, 2), np.float32)
            if len(history) not in (0, len(places)):
                raise UserError("The run's state is damaged. Start a new run from its model with --init.")
        if len(self.history):
            self.history[places] = history if len(history) else SETTLED_HISTORY
