"""The n-tuple learner: every thread plays its own games, and all update one set of tables without locks.

Two threads seldom write the same weight at the same moment, and the update lost then is one of millions.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.game import BoardGame
from movewise.core.model import Model
from movewise.core.randomness import draw_many, stream_key
from movewise.core.recipe import Learner, RecipeSettings, Setup, Work
from movewise.core.threads import map_in_order
from movewise.games.g2048.networks import TUPLE_SETS, Network
from movewise.games.g2048.packed import row_table, unpack
from movewise.games.g2048.recipes import storage
from movewise.games.g2048.recipes.td import new_games, new_paths, play_and_learn
from movewise.games.g2048.search import PackedTree, Search, SearchOptions
from movewise.games.g2048.situation import gauges

SLICE_STEPS = 500_000  # for each thread in one call of `advance`
PORTION_STEPS = 10_000  # a thread takes this many at a time, so a fast core never waits long for a slow one
# A model that comes without its history starts as if each stored weight had seen these sums of errors.
# With none, its first steps would be full ones, and would wreck it.
SETTLED_HISTORY = (0.0, 1e5)


class NTupleSettings(RecipeSettings):
    unstored: ClassVar[Mapping[str, Any]] = {"retry": 0.0}
    memory_settings = ("tuples",)

    tuples: Literal["5x4", "4x5", "4x6", "8x6"] = Field(
        "4x6", description="Tuples by cells in each: 5x4, 4x5, 4x6 or 8x6"
    )
    learning_rate: float = Field(1.0, gt=0, le=1, description="The share of an error that one update removes")
    final_rate: float = Field(0.1, ge=0, le=1, description="The share of that rate left at the end")
    coherence: bool = Field(True, description="Slow each weight down as its errors turn into noise")
    trace: float = Field(0.5, ge=0, le=1, description="TD's lambda; 0 learns from the next move alone")
    optimism: float = Field(0, ge=0, le=1e7, description="The value of a board never seen, in points")
    retry: float = Field(0.9, ge=0, lt=1, description="The share of lost games resumed from before their end")
    megabytes: float | None = Field(
        None, ge=2, le=10_000, description="Fit each model into this size, by dropping its least used weights"
    )

    def memory(self, workers: int) -> int:
        """All threads share the weights, and with `coherence` two sums of errors for each."""
        return sum(16 ** len(cells) for cells in TUPLE_SETS[self.tuples]) * (12 if self.coherence else 4)

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        stored = config.get("tuples")
        names = [name for name, tuples in TUPLE_SETS.items() if list(map(list, tuples)) == stored]
        return {"optimism": config.get("base"), **({"tuples": names[0]} if names else {})}


class NTupleLearner(Learner):
    pauses_anywhere = True

    def __init__(self, setup: Setup[NTupleSettings]) -> None:
        assert isinstance(setup.game, BoardGame)
        self.game, self.settings, self.threads = setup.game, setup.settings, setup.threads
        if setup.model is None:
            self.network = Network.blank(TUPLE_SETS[self.settings.tuples], self.settings.optimism)
            self._blank_history()
        else:
            self._restore(setup.model, setup.state or {})
        self.keys = [stream_key(setup.seed, "train", "ntuple", setup.steps, i) for i in range(self.threads)]
        self.boards = [new_games(key) for key in self.keys]
        self.paths = [new_paths() for _ in self.keys]
        self.stored: storage.Sparse | None = None  # the tables as they are saved, until they change

    def warm_up(self) -> None:
        self._portion(0, quota=0, rate=0.0)
        gauges(unpack(self.boards[0]))

    def advance(self, progress: float, limit: int) -> Work:
        rate = self.settings.learning_rate * (1 - (1 - self.settings.final_rate) * progress)
        steps = min(limit, SLICE_STEPS * self.threads)
        firsts = iter(range(0, steps, PORTION_STEPS))  # the threads share it: each portion goes to one

        def work(thread: int) -> list[Work]:
            return [self._portion(thread, min(PORTION_STEPS, steps - first), rate) for first in firsts]

        self.stored = None
        done = [one for some in map_in_order(work, range(self.threads), self.threads) for one in some]
        total, boards = Work.total(done), unpack(np.concatenate(self.boards))
        return Work(total.steps, total.games, {**total.metrics, **gauges(boards)})

    def agent(self) -> Agent:
        return Search(self.game, PackedTree(self.game, self.network), SearchOptions())

    def model(self) -> Model:
        megabytes = self.settings.megabytes
        most_bytes = None if megabytes is None else int(megabytes * 1e6)
        return storage.to_model(self.network, self._sparse(), most_bytes)

    def state(self) -> Mapping[str, Array]:
        """The history; and the exact weights too, when the model has only some of them."""
        stored = self._sparse()
        return {"history": stored.history} if self.settings.megabytes is None else stored._asdict()

    def _sparse(self) -> storage.Sparse:
        if self.stored is None:
            self.stored = storage.sparse(self.network.weights, self.history)
        return self.stored

    def _portion(self, thread: int, quota: int, rate: float) -> Work:
        """Go on with one thread's games for `quota` steps."""
        key, self.keys[thread] = draw_many(self.keys[thread], 0, 2)
        tables = self.network.layout, self.network.weights, self.network.base, self.history
        playing, settings = (self.boards[thread], self.paths[thread]), self.settings
        steps, games, error = play_and_learn(
            row_table(), *tables, *playing, key, quota, rate, settings.trace, settings.retry
        )
        return Work(steps, games, {"error": error, "learning_rate": rate})

    def _restore(self, model: Model, state: Mapping[str, Array]) -> None:
        """Take the weights, from the state if it has the exact ones, and then their history."""
        if "weights" in state:
            model = dataclasses.replace(model, config={**model.config, "scale": 1.0})
        model = dataclasses.replace(model, tensors={**model.tensors, **state})
        self.network = storage.read_network(model)
        self._blank_history()
        if len(self.history):
            places = storage.read_places(model, self.network)
            if len(state.get("history", ())):
                self.history[places] = storage.widened(model.tensor("history", (len(places), 2), np.uint16))
            else:
                self.history[places[self.network.weights[places] != 0]] = SETTLED_HISTORY

    def _blank_history(self) -> None:
        self.history = np.zeros((len(self.network.weights) if self.settings.coherence else 0, 2), np.float32)
