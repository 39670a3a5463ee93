"""The settings and the learner of `survival`."""

import dataclasses
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats
from movewise.core.model import Model
from movewise.core.randomness import draw_many
from movewise.core.recipe import Setup, Work
from movewise.games.g2048.downgrading import LEAST_LARGE, downgrade_views
from movewise.games.g2048.networks import TUPLE_SETS, Tuples
from movewise.games.g2048.packed import pack, unpack
from movewise.games.g2048.recipes import storage
from movewise.games.g2048.recipes.survival import td
from movewise.games.g2048.recipes.survival.player import ALL_STAGES, KIND, SurvivalPlayer, SurvivalTree
from movewise.games.g2048.recipes.tables import TableLearner, TableSettings, Trace
from movewise.games.g2048.recipes.td import GAMES
from movewise.games.g2048.search import SurvivalOptions

BASE = 1.5  # a board never seen has a risk of 0.82, so play stays with the boards that it knows
JUDGED_STARTS = 64  # of each stage, to find its usual risk
TALLY_SHARE = 0.1  # the tallies of the stages cover about this last share of the steps so far


class SurvivalSettings(TableSettings):
    # The small tables learn quickly, and stand in where the large ones have seen too little.
    tuple_sets: ClassVar[Mapping[str, Tuples]] = {
        name: tuples if name == "5x4" else (*tuples, *TUPLE_SETS["5x4"])
        for name, tuples in TUPLE_SETS.items()
    }

    trace: Trace = 0.75
    discount: float = Field(0.999, ge=0.9, lt=1, description="Of a loss, for each move before it")
    focus: float = Field(
        2.5, ge=0.1, le=10, description="How much more often a stage with one more large tile is played"
    )


class SurvivalLearner(TableLearner[SurvivalSettings]):
    settled_errors = 30.0

    def __init__(self, setup: Setup[SurvivalSettings]) -> None:
        super().__init__(setup, BASE)
        self.steps, self.carousel = setup.steps, td.Carousel.empty(self.settings.focus)
        if setup.model and setup.state:
            stored = dataclasses.replace(setup.model, tensors=setup.state)
            for name, array in self._kept().items():
                array[:] = stored.tensor(name, array.shape, array.dtype.type)
            np.maximum(self.carousel.entered, 0, out=self.carousel.entered)  # kernels index by these
        self.games = [td.Games(*np.zeros((3, GAMES), np.int64)) for _ in self.keys]
        for games, key in zip(self.games, self.keys, strict=True):
            for game, own_key in enumerate(draw_many(key, 2, GAMES)):
                td.restart(games, game, self.carousel, own_key)
        self.boards = [games.boards for games in self.games]

    def play_and_learn(self, thread: int, key: np.uint64, quota: int, rate: float) -> tuple[int, int, float]:
        playing, settings = (self.games[thread], self.carousel), self.settings
        return td.play_and_learn(
            *self.tables(), *playing, key, quota, rate, settings.trace, settings.discount
        )

    def advance(self, progress: float, limit: int) -> Work:
        work = super().advance(progress, limit)
        self.steps += work.steps
        self.carousel.tallies[:] *= np.exp(-work.steps / (TALLY_SHARE * max(self.steps, 1)))
        losses = self._losses()
        logged = {f"lost_with_{count}_large": float(losses[count]) for count in (4, 5, 6)}
        return dataclasses.replace(work, metrics={**work.metrics, **logged})

    def agent(self) -> Agent:
        return SurvivalPlayer(self.game, self.network, self._stakes(), SurvivalOptions())

    def model(self) -> Model:
        model = storage.to_model(self.network, self.sparse(), self.settings.most_bytes())
        return dataclasses.replace(model, kind=KIND, tensors={**model.tensors, "stakes": self._stakes()})

    def state(self) -> Mapping[str, Array]:
        return {**super().state(), **self._kept()}

    def _kept(self) -> dict[str, Array]:
        return {name: getattr(self.carousel, name) for name in ("starts", "entered", "tallies")}

    def _losses(self) -> Floats:
        """For each number of large tiles, the share of such stages that were lost; 1 if none was played."""
        begun, lost = self.carousel.tallies[:, td.BEGUN], self.carousel.tallies[:, td.LOST]
        return np.divide(lost, begun, out=np.ones_like(lost), where=begun > 0).clip(max=1)

    def _survivals(self) -> Floats:
        """For each number of large tiles, the mean of 1 minus the risk at the start of such stages."""
        views = unpack(self.carousel.starts[:, :JUDGED_STARTS].ravel())  # an unfilled slot is an empty board
        large_tiles = np.bitwise_count(downgrade_views(views))
        survivals, size = SurvivalTree(self.game, self.network).judge(pack(views)), len(self.carousel.tallies)
        totals, counts = np.bincount(large_tiles, survivals, size), np.bincount(large_tiles, minlength=size)
        return np.where(counts > 0, totals / counts.clip(min=1), 1).clip(min=0.01).astype(np.float32)

    def _stakes(self) -> Floats:
        """For each stage, what turns 1 minus the risk into the points still to come.

        The share of games that each stage loses gives the points to come at its start, from the last stage
        back. A usual start, times the stakes, must come to those.
        """
        losses, survivals = self._losses(), self._survivals()
        stakes, to_come = np.empty(ALL_STAGES, np.float32), 0.0
        for stage in reversed(range(ALL_STAGES)):
            count = min(stage.bit_count(), len(losses) - 1)
            gain, if_lost = _points_at(stage + 1) - _points_at(stage), _points_at(1) / 2
            to_come = losses[count] * if_lost + (1 - losses[count]) * (gain + to_come)
            stakes[stage] = to_come / survivals[count]
            if stage.bit_count() > count:  # more crowded than any stage of training, so hardly ever passed
                to_come = if_lost
        return stakes


def _points_at(stage: int) -> float:
    """The score of a game that has just reached a stage.

    A tile of rank r, built from 2s, has scored r - 1 times its value. New 4s are 2/11 of all value, and each
    skips its first merge.
    """
    ranks = (LEAST_LARGE + bit for bit in range(stage.bit_length()) if stage >> bit & 1)
    return float(sum((rank - 1 - 2 / 11) * 2**rank for rank in ranks))
