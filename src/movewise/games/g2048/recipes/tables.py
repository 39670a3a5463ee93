"""What both n-tuple learners share: every thread plays its own games, and all update one set of tables.

They take no locks. Two threads seldom write the same weight at the same moment, and the update lost then is
one of millions.
"""

import dataclasses
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
from pydantic import Field

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.game import BoardGame
from movewise.core.model import Model
from movewise.core.randomness import draw_many, stream_key
from movewise.core.recipe import Learner, RecipeSettings, Setup, Work
from movewise.core.threads import map_in_order
from movewise.games.g2048.networks import TUPLE_SETS, Network, Tuples
from movewise.games.g2048.packed import row_table, unpack
from movewise.games.g2048.recipes import storage
from movewise.games.g2048.situation import gauges

SLICE_STEPS = 500_000  # for each thread in one call of `advance`
PORTION_STEPS = 10_000  # a thread takes this many at a time, so a fast core never waits long for a slow one

Trace = Annotated[float, Field(ge=0, le=1, description="TD's lambda; 0 learns from the next move alone")]


class TableSettings(RecipeSettings):
    memory_settings = ("tuples",)
    tuple_sets: ClassVar[Mapping[str, Tuples]] = TUPLE_SETS

    tuples: Literal["5x4", "4x5", "4x6", "8x6"] = Field(
        "4x6", description="Tuples by cells in each: 5x4, 4x5, 4x6 or 8x6"
    )
    learning_rate: float = Field(1.0, gt=0, le=1, description="The share of an error that one update removes")
    final_rate: float = Field(0.1, ge=0, le=1, description="The share of that rate left at the end")
    coherence: bool = Field(True, description="Slow each weight down as its errors turn into noise")
    trace: Trace = 0.5
    megabytes: float | None = Field(
        None, ge=2, le=10_000, description="Fit each model into this size, by dropping and rounding weights"
    )

    def memory(self, workers: int) -> int:
        """All threads share the weights, and with `coherence` two sums of errors for each."""
        return sum(16 ** len(cells) for cells in self.tuple_sets[self.tuples]) * (12 if self.coherence else 4)

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        stored = config.get("tuples")
        names = [name for name, tuples in cls.tuple_sets.items() if list(map(list, tuples)) == stored]
        return {"tuples": names[0]} if names else {}

    def most_bytes(self) -> int | None:
        """The limit on a model's size."""
        return None if self.megabytes is None else int(self.megabytes * 1e6)


SomeSettings = TypeVar("SomeSettings", bound=TableSettings)


class TableLearner(Learner, Generic[SomeSettings]):
    pauses_anywhere = True
    #: A model that comes without its history starts as if each stored weight had seen errors of this total
    #: size, which cancelled. With none, its first steps would be full ones, and would wreck it.
    settled_errors: ClassVar[float]
    boards: list[Ints]  # each thread's games

    def __init__(self, setup: Setup[SomeSettings], base: float) -> None:
        """`base` is the value of every board in a new network."""
        assert isinstance(setup.game, BoardGame)
        self.game, self.settings, self.threads = setup.game, setup.settings, setup.threads
        if setup.model is None:
            self.network = Network.blank(self.settings.tuple_sets[self.settings.tuples], base)
            self._blank_history()
        else:
            self._restore(setup.model, setup.state or {})
        self.keys = [stream_key(setup.seed, "train", "ntuple", setup.steps, i) for i in range(self.threads)]
        self.stored: storage.Sparse | None = None  # the tables as they are saved, until they change

    @abstractmethod
    def play_and_learn(self, thread: int, key: np.uint64, quota: int, rate: float) -> tuple[int, int, float]:
        """Go on with one thread's games for `quota` steps. Returns steps, games and the mean error."""

    def tables(self) -> tuple[Ints, Ints, Floats, float, Floats]:
        """The first arguments of each learner's kernel: how rows slide, the network, and its history."""
        return row_table(), self.network.layout, self.network.weights, self.network.base, self.history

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

    def state(self) -> Mapping[str, Array]:
        """The history; and the exact weights too, when the model has only some of them."""
        stored = self.sparse()
        return {"history": stored.history} if self.settings.megabytes is None else stored._asdict()

    def sparse(self) -> storage.Sparse:
        """The tables as they are saved."""
        if self.stored is None:
            self.stored = storage.sparse(self.network.weights, self.history)
        return self.stored

    def _portion(self, thread: int, quota: int, rate: float) -> Work:
        key, self.keys[thread] = draw_many(self.keys[thread], 0, 2)
        steps, games, error = self.play_and_learn(thread, key, quota, rate)
        return Work(steps, games, {"error": error, "learning_rate": rate})

    def _restore(self, model: Model, state: Mapping[str, Array]) -> None:
        """Take the weights, from the state if it has the exact ones, and then their history."""
        if "weights" in state:
            model = dataclasses.replace(model, config={**model.config, "scale": 1.0})
        model = dataclasses.replace(model, tensors={**model.tensors, **state})
        self.network = storage.read_network(model)
        self._blank_history()
        if len(self.history):
            places = storage.read_weights(model, self.network)[0]
            if len(state.get("history", ())):
                self.history[places] = storage.widened(model.tensor("history", (len(places), 2), np.uint16))
            else:
                self.history[places[self.network.weights[places] != 0]] = 0.0, self.settled_errors

    def _blank_history(self) -> None:
        self.history = np.zeros((len(self.network.weights) if self.settings.coherence else 0, 2), np.float32)
