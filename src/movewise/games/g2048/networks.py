"""An n-tuple network: the value of a board is a sum of numbers looked up in tables.

A *tuple* is a few cells, whose ranks together are an index into that tuple's table. Each tuple is read on
all eight reflections and rotations of the board, so what is learned in one corner serves in every corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.g2048.packed import flipped, mirrored, swap_bits, transposed
from movewise.games.g2048.prefetch import prefetch

Tuples = Sequence[Sequence[int]]

# Cells are numbered  0  1  2  3
#                     4  5  6  7
#                     8  9 10 11
#                    12 13 14 15
_FOUR_SIXES = ((0, 1, 2, 3, 4, 5), (4, 5, 6, 7, 8, 9), (0, 1, 2, 4, 5, 6), (4, 5, 6, 8, 9, 10))
TUPLE_SETS: dict[str, Tuples] = {
    "5x4": ((0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 4, 5), (1, 2, 5, 6), (5, 6, 9, 10)),
    "4x5": ((0, 1, 2, 3, 4), (4, 5, 6, 7, 8), (0, 1, 2, 4, 5), (4, 5, 6, 8, 9)),
    "4x6": _FOUR_SIXES,
    "8x6": (
        *_FOUR_SIXES,
        (0, 1, 5, 6, 7, 10),
        (0, 1, 2, 5, 9, 10),
        (0, 1, 5, 9, 13, 14),
        (0, 1, 5, 8, 9, 13),
    ),
}
SYMMETRIES = 8
MOST_CELLS = 6  # in a tuple: a table for seven would take a gigabyte
AHEAD = 6  # a board's weights are asked for this many boards before they are needed
BLOCK = 128  # boards looked up together: enough to overlap their waits for memory, and they fit the cache


@dataclass(frozen=True)
class Network:
    """Tuples and their tables."""

    tuples: Tuples
    layout: Ints
    weights: Floats  # the tables, end to end
    base: float  # added to every value, so that a weight which was never visited can stay 0

    @classmethod
    def blank(cls, tuples: Tuples, base: float) -> "Network":
        """A network that values every board at `base`. Each tuple's cells must rise."""
        # NumPy asks for huge pages, and Numba would not. With small ones most look-ups also miss the TLB.
        weights = np.zeros(sum(16 ** len(cells) for cells in tuples), np.float32)
        return cls(tuples, _layout(tuples), weights, float(base))

    def values(self, boards: Ints) -> Floats:
        """The value of each packed board."""
        return _sums(self.layout, self.weights, boards) + np.float32(self.base)


def _layout(tuples: Tuples) -> Ints:
    """How to cut indices out of a packed board. A *run* of cells, such as 4 5 6, is one shift and one mask.

    For each tuple: a row with its table's start and its number of cells, then a row for each run.
    """
    layout, start = np.zeros((len(tuples), 1 + MOST_CELLS, 2), np.int64), 0
    for rows, cells in zip(layout, tuples, strict=True):
        masks: dict[int, int] = {}
        for place, cell in enumerate(cells):
            shift = 4 * (cell - place)
            masks[shift] = masks.get(shift, 0) | 15 << (4 * place)
        rows[: 1 + len(masks)] = [(start, len(cells)), *masks.items()]
        start += 16 ** len(cells)
    return layout


@kernel
def new_workspace(layout: Ints) -> tuple[Ints, Array]:
    """The arrays `images` and `places` that `locate` fills."""
    return np.empty(SYMMETRIES * BLOCK, np.int64), np.empty((len(layout), SYMMETRIES * BLOCK), np.uint32)


@kernel
def locate(layout: Ints, boards: Ints, images: Ints, places: Array) -> None:
    """Find the weights of up to `BLOCK` boards: `places[tuple, SYMMETRIES * board + symmetry]`."""
    for i in range(len(boards)):
        for half, board in enumerate((boards[i], transposed(boards[i]))):
            first = SYMMETRIES * i + 4 * half
            images[first], images[first + 1] = board, mirrored(board)
            images[first + 2], images[first + 3] = flipped(board), flipped(mirrored(board))
    # The inner loops do the same to every image, so the compiler handles several in each instruction.
    count = SYMMETRIES * len(boards)
    for number in range(len(layout)):
        start, cells = layout[number, 0, 0], layout[number, 0, 1]
        first_shift, first_mask = layout[number, 1, 0], layout[number, 1, 1]
        second_shift, second_mask = layout[number, 2, 0], layout[number, 2, 1]
        for j in range(count):  # most tuples have two runs or one
            index = (images[j] >> first_shift) & first_mask | (images[j] >> second_shift) & second_mask
            places[number, j] = start + tiled(index, cells)
        for run in range(3, 1 + MOST_CELLS):
            shift, mask = layout[number, run, 0], layout[number, run, 1]
            for j in range(count if mask else 0):
                places[number, j] += tiled((images[j] >> shift) & mask, cells)  # tiling only moves bits


@kernel
def tiled(index: Any, cells: int) -> int:
    """Where in its table an index (or an array of them) has its weight.

    *Tiling*: the first cells' two high bits trade places with the last cells' two low bits. Boards of
    similar tiles then have their weights on one page of memory, and not all over the table.
    """
    return swap_bits(index, 0xCCC >> (12 - 4 * (cells // 2)), 4 * (cells - cells // 2) - 2)


@kernel
def large_tables(layout: Ints, places: Array) -> Array:
    """The rows of `places` that are worth a `fetch`. Tables of four cells stay in the cache."""
    count = len(layout)
    while count and layout[count - 1, 0, 1] <= 4:
        count -= 1
    return places[:count]


@inline_kernel
def fetch(table: Floats, width: int, places: Array, board: int) -> None:
    """Start loading a located board's entries from a table that has `width` numbers for each weight."""
    for number in range(len(places)):
        for symmetry in range(SYMMETRIES):
            prefetch(table, width * places[number, np.uint64(SYMMETRIES * board + symmetry)])


@inline_kernel
def weight_sum(weights: Floats, places: Array, board: int) -> float:
    """The sum of a located board's weights."""
    total = np.float32(0)
    for number in range(len(places)):
        part = np.float32(0)  # a sum of its own, which need not wait for the last tuple's
        for symmetry in range(SYMMETRIES):
            part += weights[places[number, np.uint64(SYMMETRIES * board + symmetry)]]
        total += part
    return float(total)


@kernel
def sum_block(layout: Ints, weights: Floats, boards: Ints, images: Ints, places: Array, sums: Floats) -> None:
    """Write the sum of each board's weights, for up to `BLOCK` boards."""
    locate(layout, boards, images, places)
    large = large_tables(layout, places)
    for i in range(-AHEAD, len(boards)):
        if i + AHEAD < len(boards):
            fetch(weights, 1, large, i + AHEAD)
        if i >= 0:
            sums[i] = weight_sum(weights, places, i)


@kernel
def _sums(layout: Ints, weights: Floats, boards: Ints) -> Floats:
    sums = np.empty(len(boards), np.float32)
    images, places = new_workspace(layout)
    for first in range(0, len(boards), BLOCK):
        sum_block(layout, weights, boards[first : first + BLOCK], images, places, sums[first:])
    return sums
