"""Filling in what a position leaves out, as it is in real games.

A game's `models/typical.npz` holds two tallies from self-play, which `scripts/count_typical.py` makes:

- `situations`: how often the players hold so many cards, by the move to beat and by who made it.
- `kept`: how often the others still hold k of the n cards of a rank that the player does not hold, by how
  many cards they hold in all. Low cards go first, and cards of one rank tend to go together.
"""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Ints
from movewise.core.randomness import stream_key

STEPS = 4  # a tally is stored in a byte, as this many steps for each doubling
STAGES = 8  # of a game, by the share of all their cards that the others still hold
ALL_NAMED = 10  # one who names cards that are gone tends to name them all: the weight of such a situation


@functools.cache
def load_tallies(path: Path) -> dict[str, Array]:
    """The tallies of a file, as weights."""
    with np.load(path) as stored:
        return {name: np.exp2(stored[name].astype(np.float32) / STEPS) for name in stored.files}


def rng_of(understood: Mapping[str, Any]) -> np.random.Generator:
    """The same position gives the same views, however it was typed."""
    return np.random.default_rng(stream_key(0, "views", json.dumps(understood, sort_keys=True)))


def size_classes(tops: tuple[int, ...]) -> tuple[Ints, Array]:
    """For each number of cards: its class, and its share of that class. `tops` has each class's largest."""
    classes = np.searchsorted(tops, np.arange(tops[-1] + 1))
    return classes, (1 / np.bincount(classes)[classes]).astype(np.float32)


def beat_class(size: Array | int) -> Array:
    """0 on a lead; then a single, a pair, three or four cards, and more."""
    return np.searchsorted([0, 1, 2, 4], size)


def stage_of(held: Array, most: int) -> Array:
    """The stage of a game in which the others hold so many cards, of the `most` that they can."""
    stages: Array = np.minimum(held * STAGES // most, STAGES - 1)
    return stages


def spread_over(weights: Array, count: int, rng: np.random.Generator) -> tuple[Array, ...]:
    """The indices of `count` cells, drawn at even steps along their weights so that few stand for all."""
    sums = weights.cumsum(dtype=np.float64)
    marks = (np.arange(count) + rng.uniform(0.01, 0.99)) / count * sums[-1]
    return np.unravel_index(np.searchsorted(sums, marks), weights.shape)


def draw_kept(odds: Array, fewest: Ints, most: Ints, totals: Ints, rng: np.random.Generator) -> Ints:
    """By view and rank: how many cards the others hold, from `fewest` to `most`, with each view's total.

    `odds[view, rank, k]` weighs holding k cards. The ranks are independent, but for their sum.
    """
    views, ranks, width = odds.shape
    counts, rows = np.arange(width), np.arange(views)[:, None]
    odds = odds * ((fewest[:, None] <= counts) & (counts <= most[:, None]))
    odds = odds / odds.sum(axis=2, keepdims=True, dtype=np.float64)
    # ways[rank, view, width + n]: the weight of all ways in which this rank and the later ones hold n cards.
    ways = np.zeros((ranks + 1, views, width + int(totals.max()) + 1))
    ways[ranks, :, width] = 1
    windows = np.lib.stride_tricks.sliding_window_view(ways, width, axis=2)[:, :, 1:]
    for rank in reversed(range(ranks)):
        ways[rank, :, width:] = np.einsum("vnk,vk->vn", windows[rank + 1], odds[:, rank, ::-1])
    kept, rest = np.empty((views, ranks), np.int64), totals.copy()
    # Each rank's luck is spread evenly over the views.
    luck = (rng.random((ranks, views)).argsort(axis=1) + rng.uniform(0.01, 0.99, (ranks, views))) / views
    for rank in range(ranks):
        sums = (odds[:, rank] * ways[rank + 1][rows, width + rest[:, None] - counts]).cumsum(axis=1)
        kept[:, rank] = (sums < luck[rank, :, None] * sums[:, -1:]).sum(axis=1)
        rest -= kept[:, rank]
    return kept


def draw_owners(gone: Array, ranks: Ints, owed: Ints, rng: np.random.Generator) -> Array:
    """Who played each card: `True` by view, seat and card.

    `gone` says by view which cards were played, `ranks` has each card's rank, and `owed` says by view how
    many each seat played. Cards of one rank are mostly played together, so they mostly get one owner.
    """
    places = rng.random((len(gone), 16))[:, ranks] + 0.4 * rng.random(gone.shape)
    order = np.where(gone, places, np.inf).argsort(axis=1).argsort(axis=1)
    owners = (order[:, None, :] >= owed.cumsum(axis=1)[:, :-1, None]).sum(axis=1)
    played: Array = gone[:, None, :] & (owners[:, None, :] == np.arange(owed.shape[1])[:, None])
    return played
