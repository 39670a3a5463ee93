"""An n-tuple network: the value of a board is a sum of numbers looked up in tables.

A *tuple* is a few cells, whose ranks together are an index into that tuple's table. Each tuple is read on
all eight reflections and rotations of the board, so what is learned in one corner serves in every corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.kernel import kernel
from movewise.games.g2048.packed import flipped, mirrored, transposed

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
BLOCK = (
    128  # boards looked up together: enough to overlap their waits for memory, and few enough for the cache
)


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
        return _values(self.layout, self.weights, self.base, boards)


def _layout(tuples: Tuples) -> Ints:
    """How to cut indices out of a packed board. Cells in a *run*, such as 4 5 6, need one shift and one mask.

    A row for each run: its tuple, where that tuple's table starts, the shift and the mask.
    """
    runs, start = [], 0
    for number, cells in enumerate(tuples):
        masks: dict[int, int] = {}
        for place, cell in enumerate(cells):
            shift = 4 * (cell - place)
            masks[shift] = masks.get(shift, 0) | 15 << (4 * place)
        runs += [(number, start, shift, mask) for shift, mask in masks.items()]
        start += 16 ** len(cells)
    return np.array(runs, np.int64)


@kernel
def new_workspace(layout: Ints) -> tuple[Ints, Array]:
    """The arrays `images` and `places` that `locate` fills."""
    return np.empty(SYMMETRIES * BLOCK, np.int64), np.empty(
        (layout[-1, 0] + 1, SYMMETRIES * BLOCK), np.uint32
    )


@kernel
def locate(layout: Ints, boards: Ints, images: Ints, places: Array) -> None:
    """Find the weights of up to `BLOCK` boards: `places[tuple, SYMMETRIES * board + symmetry]`."""
    for i in range(len(boards)):
        for half, board in enumerate((boards[i], transposed(boards[i]))):
            first = SYMMETRIES * i + 4 * half
            images[first], images[first + 1] = board, mirrored(board)
            images[first + 2], images[first + 3] = flipped(board), flipped(mirrored(board))
    # The inner loops do the same to every image, so the compiler handles several in each instruction.
    for run in range(len(layout)):
        number, start, shift, mask = layout[run, 0], layout[run, 1], layout[run, 2], layout[run, 3]
        if run == 0 or layout[run - 1, 0] != number:
            for j in range(SYMMETRIES * len(boards)):
                places[number, j] = start + ((images[j] >> shift) & mask)
        else:
            for j in range(SYMMETRIES * len(boards)):
                places[number, j] += (images[j] >> shift) & mask


@kernel
def weight_sum(weights: Floats, places: Array, board: int) -> float:
    """The sum of the weights of one of the located boards."""
    total = np.float32(0)
    for number in range(len(places)):
        part = np.float32(0)  # a sum of its own, which need not wait for the last tuple's
        for symmetry in range(SYMMETRIES):
            part += weights[places[number, np.uint64(SYMMETRIES * board + symmetry)]]
        total += part
    return float(total)


@kernel
def _values(layout: Ints, weights: Floats, base: float, boards: Ints) -> Floats:
    values = np.empty(len(boards), np.float32)
    images, places = new_workspace(layout)
    for first in range(0, len(boards), BLOCK):
        block = boards[first : first + BLOCK]
        locate(layout, block, images, places)
        for i in range(len(block)):
            values[first + i] = base + weight_sum(weights, places, i)
    return values
