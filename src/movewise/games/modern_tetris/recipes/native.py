"""The network in kernels, for play without PyTorch. `network.py` is the same network in PyTorch."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from movewise.core.arrays import Array, Floats, Views
from movewise.core.kernel import kernel
from movewise.games.modern_tetris.recipes.inputs import (
    ACTIVE,
    ATTACK,
    FEATURES,
    FIRST_ACTIVE,
    LOST,
    describe,
)
from movewise.games.modern_tetris.recipes.settings import HIDDEN, Shape
from movewise.learn.agents import NativeRunner
from movewise.learn.native.lanes import LANES, load, nonzero_bits, store, sum_lanes, where_positive, zeros
from movewise.learn.native.layers import add_rows
from movewise.learn.native.wiring import blank_rows
from movewise.learn.observation import Observation

if TYPE_CHECKING:
    from movewise.learn.networks import Network

SCALE = 8.0  # the last layer's output is multiplied by this, so that small weights reach the usual values
_AT_ONCE = 64  # positions. Each layer runs over all of them in turn, while its weights are in the cache


def tensor_shapes(shape: Shape) -> dict[str, tuple[int, ...]]:
    return {
        "first": (FEATURES.size, shape.width),
        "second.weight": (HIDDEN, shape.width),
        "second.bias": (HIDDEN,),
        "last.weight": (1, HIDDEN),
        "last.bias": (1,),
    }


class _Weights(NamedTuple):
    """All are rows of 64 numbers."""

    first: Floats  # for each panel of 64 units, a row for each feature
    second: Floats  # a row for each unit of the first layer, and then the biases
    last: Floats  # the weights, and a row that starts with the bias


class NativeValue(NativeRunner):
    def __init__(self, shape: Shape, tensors: Mapping[str, Array], build: Callable[[], "Network"]) -> None:
        super().__init__(build)
        self.shape = shape
        first = blank_rows(shape.width // LANES * FEATURES.size)
        self._weights = _Weights(first, blank_rows(shape.width + 1), blank_rows(2))
        self.read(tensors)

    def read(self, tensors: Mapping[str, Array]) -> None:
        """Take new weights, which have the `tensor_shapes`."""
        first, second, last = self._weights
        by_panel = tensors["first"].reshape(FEATURES.size, -1, LANES).transpose(1, 0, 2)
        first.reshape(by_panel.shape)[:] = by_panel
        second[:-1], second[-1] = tensors["second.weight"].T, tensors["second.bias"]
        last[0], last[1, :1] = SCALE * tensors["last.weight"][0], SCALE * tensors["last.bias"]

    def values(self, after: Views) -> Floats:
        return _values(self._weights, after, self.shape.loss_cost)

    def score_observation(self, seen: Observation) -> Floats:
        values = np.empty(len(seen.moves), np.float32)
        _forward(self._weights, np.ascontiguousarray(seen.moves[:, FIRST_ACTIVE:]), values)
        values[seen.moves[:, LOST] > 0] = -self.shape.loss_cost
        scores: Floats = (seen.moves[:, ATTACK] + self.shape.discount * values).astype(np.float32)
        return scores


@kernel
def _forward(weights: _Weights, active: Array, values: Floats) -> None:
    first, second, last = weights
    count, panels = len(active), (len(second) - 1) // LANES
    units, masks = np.empty((panels * count, LANES), np.float32), np.empty(panels * count, np.uint64)
    for panel in range(panels):
        for i in range(count):
            total = zeros()
            for j in range(ACTIVE):
                total = total + load(first, panel * FEATURES.size + active[i, j])
            total = where_positive(total, total)
            store(units, i * panels + panel, total)
            masks[i * panels + panel] = nonzero_bits(total)
    for i in range(count):
        total = load(second, panels * LANES)
        for row in range(i * panels, (i + 1) * panels):
            total = add_rows(total, masks[row], units, row * LANES, 1, second, (row - i * panels) * LANES)
        values[i] = sum_lanes(where_positive(total, total) * load(last, 0)) + last[1, 0]


@kernel
def _values(weights: _Weights, views: Views, loss_cost: float) -> Floats:
    values, active = np.empty(len(views), np.float32), np.empty((_AT_ONCE, ACTIVE), np.int32)
    for start in range(0, len(views), _AT_ONCE):
        count = min(_AT_ONCE, len(views) - start)
        for i in range(count):
            describe(views[start + i], active[i])
        _forward(weights, active[:count], values[start : start + count])
    for i in range(len(views)):
        if views[i].lost:
            values[i] = -loss_cost
    return values
