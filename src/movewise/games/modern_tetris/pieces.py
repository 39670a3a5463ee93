"""The pieces, their turns and their kicks, as tables for the kernels. x runs right and y runs up, from 0.

A *pose* is a piece somewhere on the board: its kind, the way that it points, its centre, and the spin that it
would score if it locked now. A move is a pose that rests on something, and has the same code.
"""

import numpy as np

from movewise.core.kernel import inline_kernel
from movewise.core.tetrominoes.bag import PIECES

WIDTH, HEIGHT, SHOWN_ROWS, MAX_PREVIEW = 10, 40, 20, 6
SPAWN_X, SPAWN_Y = 4, 20
I_PIECE, T_PIECE = PIECES.index("I"), PIECES.index("T")
ORIENTATIONS = ("north", "east", "south", "west")
NORTH, EAST = 0, 1
SPINS = ("none", "mini", "full")
NO_SPIN, MINI, FULL = range(3)
NO_POSE = -1
#: A move with the other piece holds without being told. This flag holds for a piece of the same kind.
HOLD = 1 << 17

_NORTH_CELLS = {
    "I": [(-1, 0), (0, 0), (1, 0), (2, 0)],
    "O": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "T": [(-1, 0), (0, 0), (1, 0), (0, 1)],
    "S": [(-1, 0), (0, 0), (0, 1), (1, 1)],
    "Z": [(-1, 1), (0, 1), (0, 0), (1, 0)],
    "J": [(-1, 0), (0, 0), (1, 0), (-1, 1)],
    "L": [(-1, 0), (0, 0), (1, 0), (1, 1)],
}
# The offsets of the Super Rotation System, for north, east, south and west.
_USUAL_OFFSETS = [
    [(0, 0)] * 5,
    [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
    [(0, 0)] * 5,
    [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
]
_OWN_OFFSETS = {
    "I": [
        [(0, 0), (-1, 0), (2, 0), (-1, 0), (2, 0)],
        [(-1, 0), (0, 0), (0, 0), (0, 1), (0, -2)],
        [(-1, 1), (1, 1), (-2, 1), (1, 0), (-2, 0)],
        [(0, 1), (0, 1), (0, 1), (0, -1), (0, 2)],
    ],
    "O": [[(0, 0)] * 5, [(0, -1)] * 5, [(-1, -1)] * 5, [(-1, 0)] * 5],
}
_CLOCKWISE = np.array([[0, -1], [1, 0]])  # takes the row (x, y) to (y, -x)

#: By piece and orientation: its four cells as (x, y) from the centre.
CELLS = np.array(
    [
        [np.array(_NORTH_CELLS[piece]) @ np.linalg.matrix_power(_CLOCKWISE, turns) for turns in range(4)]
        for piece in PIECES
    ]
)
_OFFSETS = np.array([_OWN_OFFSETS.get(piece, _USUAL_OFFSETS) for piece in PIECES])
#: By piece, old orientation and new orientation: the five shifts (x, y) that a turn tries, in order.
KICKS = _OFFSETS[:, :, None] - _OFFSETS[:, None, :]


def _twin(piece: int, orientation: int) -> tuple[int, int, int]:
    corners = CELLS[piece].min(axis=1)
    shapes = [sorted(cells.tolist()) for cells in CELLS[piece] - corners[:, None]]
    first = shapes.index(shapes[orientation])
    right, up = corners[orientation] - corners[first]
    return first, right, up


#: By piece and orientation: the first orientation of the same shape, and the shift that gives the same cells.
TWINS = np.array([[_twin(piece, orientation) for orientation in range(4)] for piece in range(len(PIECES))])


@inline_kernel
def pose_of(piece: int, orientation: int, x: int, y: int, spin: int) -> int:
    """The code of a pose. x must be from 0 to 15, and y from 0 to 63."""
    return piece << 14 | spin << 12 | orientation << 10 | x << 6 | y


@inline_kernel
def parts_of(pose: int) -> tuple[int, int, int, int, int]:
    """The piece, orientation, x, y and spin."""
    return pose >> 14 & 7, pose >> 10 & 3, pose >> 6 & 15, pose & 63, pose >> 12 & 3


@inline_kernel
def move_of(pose: int) -> int:
    """The one code of all the poses that fill the same cells. The pose must lie inside the board."""
    piece, orientation, x, y, spin = parts_of(pose)
    twin = TWINS[piece, orientation]
    return pose_of(piece, twin[0], x + twin[1], y + twin[2], spin)


def cells_of(pose: int) -> list[list[int]]:
    """The four cells of a pose, as [x, y]."""
    piece, orientation, x, y, _ = parts_of(pose)
    cells: list[list[int]] = (CELLS[piece, orientation] + (x, y)).tolist()
    return cells


def spawn_shape(letter: str) -> list[list[int]]:
    """The cells of a piece as a preview draws it: [row, column] in a box of two rows by four columns."""
    return [[1 - y, x + 1] for x, y in _NORTH_CELLS[letter]]
