"""Linear layers that skip zeros, forward and backward.

Most of a network's inputs are 0, and so are most outputs of a ReLU. A layer's output is the sum of the weight
rows of the other inputs, so only those rows are read.

A layer's units are cut into *panels* of 64. For each example a panel has 64 values and a *mask*: a word with
a bit for each value that is not 0. A weight matrix is cut into *tiles* of 64 by 64, each of which leads from
one panel to another and fits the processor's fastest cache. A network is then just a list of tiles.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Floats
from movewise.core.bits import lowest_bit
from movewise.core.kernel import inline_kernel, kernel
from movewise.learn.native.lanes import (
    LANES,
    Lanes,
    broadcast,
    load,
    load_flat,
    nonzero_bits,
    store,
    where_positive,
    zeros,
)

TILE = np.dtype(
    [
        ("source", "i8"),  # the panel that it reads
        ("target", "i8"),  # the panel that it adds to
        ("inputs", "i8"),  # how many of the 64 it uses
        ("outputs", "i8"),
        ("start", "i8"),  # of its weights, in the flat vector of all the network's parameters
        ("stride", "i8"),  # from one output's weights to the next
        ("bias", "i8"),  # the start of the target's biases there, or -1 if this tile adds none
        ("opens", "?"),  # it is the first tile of its target
        ("closes", "?"),  # it is the last
        ("relu", "?"),
        ("passes_back", "?"),  # its source needs a gradient
        ("last_reader", "?"),  # no later tile reads its source
    ],
    align=True,
)
TILE_ROWS = LANES + 1  # a row for each input, and then the biases


class Weights(NamedTuple):
    """A list of tiles, with their weights laid out for the kernels."""

    tiles: Array
    by_input: Floats  # `TILE_ROWS` rows for each tile
    by_output: Floats  # 64 rows for each tile: the same weights transposed, for the backward pass


class Units(NamedTuple):
    """All panels, for so many examples. Example `i` of panel `p` is row `p * examples + i`."""

    values: Floats
    masks: Array
    examples: int


@inline_kernel
def add_rows(
    total: Lanes, mask: np.uint64, factors: Floats, first: int, step: int, rows: Floats, top: int
) -> Lanes:
    """For each bit `i` of `mask`, add `factors.flat[first + i * step] * rows[top + i]`. The hot loop."""
    while mask:
        i = lowest_bit(mask)
        total = total + broadcast(factors, first + i * step) * load(rows, top + i)
        mask &= mask - np.uint64(1)  # clears the lowest bit
    return total


@inline_kernel
def put(units: Units, row: int, lanes: Lanes) -> None:
    """Set one example's values in a panel, and its mask."""
    store(units.values, row, lanes)
    units.masks[row] = nonzero_bits(lanes)


@kernel
def put_inputs(units: Units, panel: int, rows: Array) -> None:
    """Copy a row of uint8 or float32 for each example into the panels from `panel` on."""
    values, masks, count = units
    size = rows.shape[1]
    for column in range(0, size, LANES):
        width, top = min(LANES, size - column), (panel + column // LANES) * count
        own = ~np.uint64(0) >> np.uint64(LANES - width)  # further lanes hold the start of the next row
        for i in range(count):
            if i * size + column + LANES <= rows.size:
                store(values, top + i, load_flat(rows, i * size + column))
            else:
                for lane in range(width):
                    values[top + i, lane] = rows[i, column + lane]
            masks[top + i] = nonzero_bits(load(values, top + i)) & own


@kernel
def forward(weights: Weights, first: int, end: int, units: Units) -> None:
    """Run the tiles `first` to `end - 1`."""
    values, masks, count = units
    by_input = weights.by_input
    for number in range(first, end):
        tile, top = weights.tiles[number], number * TILE_ROWS
        source, target = tile.source * count, tile.target * count
        opens, activates = tile.opens, tile.closes and tile.relu
        for i in range(count):
            total = load(by_input, top + LANES) if opens else load(values, target + i)
            total = add_rows(total, masks[source + i], values, (source + i) * LANES, 1, by_input, top)
            if activates:
                total = where_positive(total, total)
                masks[target + i] = nonzero_bits(total)
            store(values, target + i, total)


@kernel
def backward(weights: Weights, first: int, end: int, units: Units, deltas: Floats, sums: Floats) -> None:
    """Go back through the tiles `first` to `end - 1`.

    `deltas` has the shape of `units.values`, and holds the loss's gradient by each unit. The caller sets
    those of the outputs. `sums` has the shape of `weights.by_input`, and gets the gradient by each weight.
    """
    values, masks, count = units
    by_output, columns, bias_sum = weights.by_output, np.empty(LANES, np.uint64), zeros()
    for number in range(end - 1, first - 1, -1):
        tile, top = weights.tiles[number], number * TILE_ROWS
        source, target = tile.source * count, tile.target * count
        if tile.closes:  # back through the ReLU. From here on, the target's masks are those of its deltas
            bias_sum, relu = zeros(), tile.relu
            for row in range(target, target + count):
                delta = where_positive(load(values, row), load(deltas, row)) if relu else load(deltas, row)
                store(deltas, row, delta)
                masks[row], bias_sum = nonzero_bits(delta), bias_sum + delta
        store(sums, top + LANES, bias_sum)

        # A weight's gradient is the sum over the examples of its input times its output's delta.
        for block in range(0, count, LANES):
            for i in range(LANES):
                columns[i] = masks[source + block + i] if block + i < count else np.uint64(0)
            _transpose_bits(columns)
            for lane in range(tile.inputs):
                total, place = load(sums, top + lane) if block else zeros(), (source + block) * LANES + lane
                total = add_rows(total, columns[lane], values, place, LANES, deltas, target + block)
                store(sums, top + lane, total)

        if tile.passes_back:
            fresh = tile.last_reader
            for i in range(count):
                total, place = zeros() if fresh else load(deltas, source + i), (target + i) * LANES
                total = add_rows(total, masks[target + i], deltas, place, 1, by_output, number * LANES)
                store(deltas, source + i, total)


@inline_kernel
def _transpose_bits(words: Array) -> None:
    """Turn 64 masks by example into 64 masks by lane: swap the off-diagonal blocks, at each size of block."""
    lower = np.uint64(0xFFFFFFFF)
    for size in (32, 16, 8, 4, 2, 1):
        shift = np.uint64(size)
        for pair in range(LANES // 2):
            i = np.uint64(pair + (pair & -size))  # the words whose number lacks the bit `size`
            change = (words[i] >> shift ^ words[i + shift]) & lower
            words[i] ^= change << shift
            words[i + shift] ^= change
        lower ^= lower << np.uint64(size // 2)


@kernel
def read_parameters(weights: Weights, flat: Floats) -> None:
    """Lay out the network's flat vector of parameters as tiles."""
    by_input, by_output = weights.by_input, weights.by_output
    for number, tile in enumerate(weights.tiles):
        top, inputs = np.uint64(number * TILE_ROWS), np.uint64(tile.inputs)
        for output in range(np.uint64(tile.outputs)):
            start = np.uint64(tile.start + tile.stride * np.int64(output))
            for lane in range(inputs):
                by_input[top + lane, output] = flat[start + lane]
            for lane in range(inputs if tile.passes_back else np.uint64(0)):
                by_output[np.uint64(number * LANES) + output, lane] = flat[start + lane]
        for lane in range(tile.outputs if tile.bias >= 0 else 0):
            by_input[number * TILE_ROWS + LANES, lane] = flat[tile.bias + lane]


@kernel
def write_gradient(weights: Weights, sums: Floats, flat: Floats) -> None:
    """The way back: from the `sums` of `backward` to a flat gradient."""
    for number, tile in enumerate(weights.tiles):
        top = np.uint64(number * TILE_ROWS)
        for output in range(np.uint64(tile.outputs)):
            start = np.uint64(tile.start + tile.stride * np.int64(output))
            for lane in range(np.uint64(tile.inputs)):
                flat[start + lane] = sums[top + lane, output]
        for lane in range(tile.outputs if tile.bias >= 0 else 0):
            flat[tile.bias + lane] = sums[number * TILE_ROWS + LANES, lane]


@kernel
def read_outputs(units: Units, panel: int, outputs: Floats) -> None:
    """Fill a row of `outputs` for each example, with the units from `panel` on."""
    for i in range(units.examples):
        for j in range(outputs.shape[1]):
            outputs[i, j] = units.values[(panel + j // LANES) * units.examples + i, j % LANES]


@kernel
def put_deltas(deltas: Floats, panel: int, gradient: Floats) -> None:
    """The reverse of `read_outputs`: set the loss's gradient by those outputs."""
    count, width = gradient.shape
    for i in range(count):
        for j in range(width):
            row = (panel + j // LANES) * count + i
            if j % LANES == 0:
                store(deltas, row, zeros())
            deltas[row, j % LANES] = gradient[i, j]
