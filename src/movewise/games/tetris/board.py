"""What a player sees, and how a piece fits, falls and locks in it.

The board is kept by columns: bit y of `columns[x]` is the cell y rows above the floor. A column's height,
its holes and the rows that are full then take an instruction or two each.
"""

import numpy as np

from movewise.core.arrays import Record
from movewise.core.bits import count_bits, highest_bit
from movewise.core.kernel import kernel
from movewise.core.tetrominoes.columns import column_height
from movewise.games.tetris.pieces import (
    COLUMN_BITS,
    FIRST_SHAPE,
    FOOT,
    HEIGHT,
    LEFT,
    LOW,
    MAX_PREVIEW,
    MAX_WIDTH,
    PIECE,
    ROTATION,
    WIDTH,
)

# A view carries its own rules, so that a kernel needs no other argument.
VIEW = np.dtype(
    [
        ("columns", np.int64, MAX_WIDTH),
        ("pieces", np.int64),  # placed so far
        ("missed", np.int64),  # in a user's position: the placements that its falling piece is too late for
        ("seat", np.int8),
        ("width", np.int8),
        ("height", np.int8),
        ("preview", np.int8),
        ("overflow", np.bool_),
        ("bagged", np.bool_),
        ("bag", np.int8),  # the set of pieces that can be shown next
        ("queue", np.int8, 1 + MAX_PREVIEW),  # the piece to place, and then the preview
        ("falling", np.int16),  # in a user's position: 1 + the code of where the piece is, or 0 at its spawn
    ],
    align=True,
)


@kernel
def stack_height(view: Record) -> int:
    """The height of the tallest column, which is that of all columns laid over each other."""
    merged = 0
    for x in range(view.width):
        merged |= view.columns[x]
    return column_height(merged)


@kernel
def entry(view: Record, shape: int) -> tuple[int, int]:
    """The column and row of a shape's lower left corner, when its piece has spawned and turned in place."""
    box = (view.width - WIDTH[FIRST_SHAPE[PIECE[shape]]]) // 2
    return box + LEFT[shape], view.height + 3 * view.overflow + LOW[shape]


@kernel
def fits(view: Record, shape: int, column: int, row: int) -> bool:
    """Whether a shape is clear of the walls, the floor and the stack. Above the board all is free."""
    if column < 0 or column + WIDTH[shape] > view.width or row < 0:
        return False
    overlap = 0
    for x in range(WIDTH[shape]):
        overlap |= view.columns[column + x] & (COLUMN_BITS[shape, x] << row)
    return overlap == 0


@kernel
def fall(view: Record, shape: int, column: int, row: int) -> int:
    """The row in which a shape comes to rest. Only cells below it can stop it, so the rest are masked off."""
    rest = 0
    for step in range(4):  # a narrower shape repeats its last column: a loop of fixed length is quicker
        x = min(step, WIDTH[shape] - 1)
        below = view.columns[column + x] & ((1 << (row + FOOT[shape, x])) - 1)
        rest = max(rest, column_height(below) - FOOT[shape, x])
    return rest


@kernel
def landing_row(view: Record, shape: int, column: int) -> int:
    """The lowest row of a placement."""
    return fall(view, shape, column, view.height + 3 * view.overflow + LOW[shape])


@kernel
def placements(view: Record) -> int:
    """The legal placements of the piece, as a set: bit `rotation * MAX_WIDTH + column`."""
    found, piece = 0, view.queue[0]
    roomy = stack_height(view) + 4 <= view.height  # then nothing is in the way and nothing sticks out
    for shape in range(FIRST_SHAPE[piece], FIRST_SHAPE[piece + 1]):
        if roomy:
            found |= ((1 << (view.width - WIDTH[shape] + 1)) - 1) << (ROTATION[shape] * MAX_WIDTH)
            continue
        start, row = entry(view, shape)
        if not fits(view, shape, start, row):
            break  # the later rotations lie beyond this one
        for step in (-1, 1):
            column = start + max(step, 0)
            while fits(view, shape, column, row):
                if fall(view, shape, column, row) + HEIGHT[shape] <= view.height:
                    found |= 1 << (ROTATION[shape] * MAX_WIDTH + column)
                column += step
    return found


@kernel
def lock(view: Record, shape: int, column: int, row: int) -> tuple[int, int]:
    """Add a shape to the board and clear the full rows. Returns how many, and the shape's cells in them."""
    for step in range(4):
        x = min(step, WIDTH[shape] - 1)
        view.columns[column + x] |= COLUMN_BITS[shape, x] << row
    full = -1  # a row is full if its bit is set in every column
    for x in range(view.width):
        full &= view.columns[x]
    if full == 0:
        return 0, 0
    lines, cells = count_bits(full), 0
    for x in range(WIDTH[shape]):
        cells += count_bits(full & (COLUMN_BITS[shape, x] << row))
    while full:
        below = (1 << highest_bit(full)) - 1  # keep the bits under the row, and lower those over it by one
        for x in range(view.width):
            view.columns[x] = (view.columns[x] & below) | ((view.columns[x] >> 1) & ~below)
        full &= below
    return lines, cells
