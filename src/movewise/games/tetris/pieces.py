"""The seven pieces and their 19 shapes, as tables for the kernels.

A piece turns clockwise within a square box. A shape is stored by columns, bit 0 its lowest row.
A move's code is `shape * MAX_WIDTH + column`, where the column is that of its leftmost cell.
"""

from collections.abc import Iterator

import numpy as np

from movewise.core.arrays import Ints
from movewise.core.tetrominoes.bag import PIECES

MAX_WIDTH, MAX_HEIGHT, MAX_PREVIEW = 16, 40, 6

# Each piece in its box as it spawns, and how many distinct shapes it has.
_BOXES = {
    "I": ("..../####/..../....", 2),
    "O": ("##/##", 1),
    "T": (".#./###/...", 4),
    "S": (".##/##./...", 2),
    "Z": ("##./.##/...", 2),
    "J": ("#../###/...", 4),
    "L": ("..#/###/...", 4),
}


def _shapes() -> Iterator[tuple[int, int, int, int, Ints]]:
    """Each shape's piece, rotation, offsets from the spawn place, and cells as rows of (x, y), y upward."""
    for piece, (picture, rotations) in enumerate(map(_BOXES.__getitem__, PIECES)):
        box = np.array([[cell == "#" for cell in row] for row in picture.split("/")])
        turned = [np.argwhere(np.rot90(box, -turns)[::-1].T) for turns in range(rotations)]
        for rotation, cells in enumerate(turned):
            left, bottom = cells.min(axis=0)
            yield piece, rotation, left, bottom - turned[0][:, 1].max() - 1, cells - (left, bottom)


_ALL = list(_shapes())

# By shape. In its box, the leftmost cell is in column LEFT, and the lowest is -LOW rows under the spawn line.
PIECE, ROTATION, LEFT, LOW = (np.array([shape[field] for shape in _ALL]) for field in range(4))
CELLS = np.array([shape[4] for shape in _ALL])
WIDTH, HEIGHT = CELLS[:, :, 0].max(axis=1) + 1, CELLS[:, :, 1].max(axis=1) + 1
COLUMN_BITS = np.array([[sum(1 << y for x, y in cells if x == at) for at in range(4)] for cells in CELLS])
FOOT = np.array([[min((y for x, y in cells if x == at), default=0) for at in range(4)] for cells in CELLS])

# By piece: its spawn shape, and one past the last piece's shapes.
FIRST_SHAPE = np.searchsorted(PIECE, np.arange(len(PIECES) + 1))
