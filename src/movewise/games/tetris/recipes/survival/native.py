"""The network in kernels, for play without PyTorch. `network.py` is the same network in PyTorch."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from movewise.core.arrays import Array, Floats
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.learn.agents import NativeRunner
from movewise.learn.native import layers
from movewise.learn.native.layers import Units, Weights
from movewise.learn.native.wiring import Wiring, flat_parameters, kernel_rows
from movewise.learn.observation import Observation

if TYPE_CHECKING:
    from movewise.learn.networks import Network

_BOARDS_AT_ONCE = 128  # so that all their layers stay in the cache


class NativeSafety(NativeRunner):
    def __init__(self, model: Model, inputs: int, width: int, build: Callable[[], "Network"]) -> None:
        super().__init__(build)
        self.inputs = inputs
        self._wiring = wiring = Wiring()
        last = wiring.stack("layers.0", [wiring.units(inputs, is_input=True)], width, width // 2)
        self._output = wiring.linear("layers.1", [last], 1, relu=False).panel
        self._weights = wiring.weights(wiring.shapes)
        layers.read_parameters(self._weights, flat_parameters(model, wiring.shapes))

    def score_observation(self, seen: Observation) -> Floats:
        room = self._wiring.room("safety", _BOARDS_AT_ONCE)
        return _safeties(self._weights, room, self._output, kernel_rows(seen.moves, self.inputs))


@kernel
def _safeties(weights: Weights, room: Units, output: int, boards: Array) -> Floats:
    safeties = np.empty(len(boards), np.float32)
    for first in range(0, len(boards), room.examples):
        some = boards[first : first + room.examples]
        units = Units(room.values, room.masks, len(some))
        layers.put_inputs(units, 0, some)
        layers.forward(weights, 0, len(weights.tiles), units)
        for i in range(len(some)):
            safeties[first + i] = units.values[output * len(some) + i, 0]
    return safeties
