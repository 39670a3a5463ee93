"""CMA-ES (Hansen, 2016) over the weights of a linear player, whose moves depend only on their direction."""

import functools
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats
from movewise.core.model import Model
from movewise.core.randomness import KeyStream, stream_key
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.threads import map_in_order

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it misses Matplotlib if that is not installed, and we plot nothing
    import cma

_SLICE_MOVES = 500_000  # for each worker in one call of `advance`


@dataclass(frozen=True)
class Species:
    """What is evolved."""

    size: int  # the number of weights
    trial: Callable[[np.uint64, int, Floats], Work]  # from a key, moves and weights; has the metric `fitness`
    agent: Callable[[Floats], Agent]
    model: Callable[[Floats], Model]  # with the tensor `weights`


class Evolution(Learner):
    """The search runs in coordinates that `self.axes` stretches, so that a resumed run keeps its shape."""

    def __init__(self, setup: Setup[Any], species: Species) -> None:
        self.setup, self.settings, self.species = setup, setup.settings, species
        size, key = species.size, stream_key(setup.seed, "train", setup.steps)
        self.weights = np.zeros(size)
        if setup.model:
            self.weights = _direction(setup.model.tensor("weights", (size,), np.floating).astype(np.float64))
        state = setup.state or {"mean": self.weights, "axes": self.settings.spread * np.eye(size)}
        self.origin, self.axes = state["mean"], state["axes"]
        self.keys, rng = KeyStream(key), np.random.default_rng(int(key))
        options: dict[str, Any] = {"popsize": self.settings.population, "verbose": -9, "seed": np.nan}
        options["randn"] = lambda *shape: rng.standard_normal(shape)
        self.search = cma.CMAEvolutionStrategy(np.zeros(size), 1.0, options)
        self._breed(0.0)

    def warm_up(self) -> None:
        self._try([self.weights] * self.setup.workers, 1)

    def advance(self, progress: float, limit: int) -> Work:
        workers, done = self.setup.workers, len(self.fitnesses)
        count = min(workers * max(1, _SLICE_MOVES // self.moves), -(-limit // self.moves))
        works = self._try([self._weights_at(point) for point in self.points[done : done + count]], self.moves)
        self.fitnesses += [work.metrics["fitness"] for work in works]
        metrics = {"fitness": fmean(self.fitnesses), "generation": self.search.countiter}
        if len(self.fitnesses) == len(self.points):
            self.search.tell(self.points, [-fitness for fitness in self.fitnesses])
            share = max(self.settings.averaging, 1 - 2 * progress)  # at first the mean really moves
            self.weights += share * (self._weights_at(self.search.mean) - self.weights)
            self._keep_spread()
            self._breed(progress)
        total = Work.total(works)
        return Work(total.steps, total.games, metrics)

    def agent(self) -> Agent:
        return self.species.agent(self.weights.astype(np.float32))

    def model(self) -> Model:
        return self.species.model(self.weights.astype(np.float32))

    def state(self) -> Mapping[str, Array]:
        search = self.search
        root = search.sigma * np.reshape(search.sigma_vec.scaling, (-1, 1)) * np.linalg.cholesky(search.sm.C)
        return {"mean": self.origin + self.axes @ search.mean, "axes": self.axes @ root}

    def _keep_spread(self) -> None:
        """Candidates that are too alike differ by less than the noise of a trial, and the search stalls."""
        now = self.state()
        spread = np.median(np.linalg.svd(now["axes"], compute_uv=False)) / np.linalg.norm(now["mean"])
        self.search.sigma *= max(1.0, self.settings.least_spread / spread)

    def _try(self, candidates: list[Array], moves: int) -> list[Work]:
        trial = functools.partial(self.species.trial, self.key, moves)  # the same games for all
        farm = self.setup.farm or functools.partial(map_in_order, threads=self.setup.workers)
        return list(farm(trial, [weights.astype(np.float32) for weights in candidates]))

    def _weights_at(self, point: Array) -> Array:
        return _direction(self.origin + self.axes @ point)

    def _breed(self, progress: float) -> None:
        """Draw a generation, and the games that will judge it."""
        settings = self.settings
        self.points: list[Array] = self.search.ask()
        self.fitnesses: list[float] = []
        self.key = self.keys.take(1)[0]
        self.moves = round(settings.trial + progress * (settings.final_trial - settings.trial))


def _direction(weights: Array) -> Array:
    return weights / (float(np.linalg.norm(weights)) or 1.0)
