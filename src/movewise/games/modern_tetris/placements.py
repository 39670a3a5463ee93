"""Every place that a piece can reach by left, right, both turns and soft drop, with its spins.

The search is a flood fill that handles a whole column at once. For each orientation and x, one number has a
bit for each y where the piece's centre may be. Moving the piece down, or kicking it up, is then a shift.
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record, Views
from movewise.core.bits import as_int64, lowest_bit
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.tetrominoes.bag import UNKNOWN
from movewise.core.tetrominoes.columns import column_height
from movewise.core.turn import grown
from movewise.games.modern_tetris.board import ALL_ROWS, other_piece, spawned, stack_height
from movewise.games.modern_tetris.pieces import (
    CELLS,
    EAST,
    FULL,
    HEIGHT,
    HOLD,
    KICKS,
    MINI,
    NO_POSE,
    NO_SPIN,
    NORTH,
    SHOWN_ROWS,
    T_PIECE,
    TWINS,
    WIDTH,
    parts_of,
    pose_of,
)

# The planes of the flood. The first three say how the piece arrived, and are numbered by the spin that such
# an arrival earns with three corners: by a shift or a fall, by a turn, and by a turn with the fifth kick.
_SLID, _TURNED, _FIFTH_KICK, _FREE, _REACHED = NO_SPIN, MINI, FULL, 3, 4
_OPEN_SKY = 16  # over a stack no higher than this, a new piece can take every orientation in every column
_MOST_MOVES = 2 * 4 * WIDTH * HEIGHT * 2  # of one position; far more than any has


@inline_kernel
def shifted(rows: int, up: int) -> int:
    """Move a column's bits up by -3 to 3 rows."""
    return rows << 3 >> 3 - up


@inline_kernel
def free_centres(columns: Array, piece: int, orientation: int, x: int) -> int:
    """The rows at which the piece fits with its centre in column x."""
    free = ALL_ROWS
    for cell in range(4):
        column = x + CELLS[piece, orientation, cell, 0]
        empty = ~columns[column] & ALL_ROWS if 0 <= column < WIDTH else 0
        free &= shifted(empty, -CELLS[piece, orientation, cell, 1])
    return free


@inline_kernel
def spin_corners(columns: Array, orientation: int, x: int) -> tuple[int, int]:
    """The rows at which a T in column x has three full corners, and those with both corners in front full."""
    left, right = columns[x - 1] if x > 0 else -1, columns[x + 1] if x < WIDTH - 1 else -1
    up_left, up_right, down_left, down_right = left >> 1, right >> 1, left << 1 | 1, right << 1 | 1
    above, below = up_left & up_right, down_left & down_right
    three = above & (down_left | down_right) | below & (up_left | up_right)
    if orientation % 2 == 0:
        return three, above if orientation == NORTH else below
    return three, up_right & down_right if orientation == EAST else up_left & down_left


@inline_kernel
def _arrive(planes: Array, how: int, orientation: int, x: int, rows: int) -> int:
    """Note that the piece gets to these rows. Returns that column's bit for the work list, if any is new."""
    planes[how, orientation, x] |= rows
    is_new = rows & ~planes[_REACHED, orientation, x] != 0
    planes[_REACHED, orientation, x] |= rows
    return as_int64(is_new) << orientation * WIDTH + x


@inline_kernel
def _flood(planes: Array, piece: int, waiting: int) -> None:
    """Spread from the columns that are `waiting`, until no key reaches anything new."""
    while waiting:
        orientation, x = divmod(lowest_bit(waiting), WIDTH)
        waiting &= waiting - 1
        free, rows = planes[_FREE, orientation, x], planes[_REACHED, orientation, x]
        while rows >> 1 & free & ~rows:
            rows |= rows >> 1 & free
        planes[_REACHED, orientation, x] = rows
        planes[_SLID, orientation, x] |= rows >> 1 & free
        for side in (x - 1, x + 1):
            if 0 <= side < WIDTH:
                waiting |= _arrive(planes, _SLID, orientation, side, rows & planes[_FREE, orientation, side])
        for turned in (orientation + 1 & 3, orientation + 3 & 3):
            blocked = rows  # those for which every kick so far has failed
            for kick in range(5):
                to, up = (
                    x + KICKS[piece, orientation, turned, kick, 0],
                    KICKS[piece, orientation, turned, kick, 1],
                )
                if 0 <= to < WIDTH:
                    landed = shifted(blocked, up) & planes[_FREE, turned, to]
                    waiting |= _arrive(planes, _FIFTH_KICK if kick == 4 else _TURNED, turned, to, landed)
                    blocked &= ~shifted(landed, -up)
                    if not blocked:
                        break


@inline_kernel
def _drop_from_sky(planes: Array, columns: Array, piece: int) -> int:
    """Reach all that straight drops do. Returns the columns to flood from: none, if that is all there is."""
    waiting, more = 0, False
    for orientation in range(4):
        for x in range(WIDTH):
            free = planes[_FREE, orientation, x] & (1 << SHOWN_ROWS) - 1
            top = column_height(~free & (1 << SHOWN_ROWS) - 1)
            sky = free >> top << top
            waiting |= _arrive(planes, _SLID, orientation, x, sky)
            more |= free != sky
            if piece == T_PIECE:
                more |= spin_corners(columns, orientation, x)[0] & free & ~(free << 1) != 0
    return waiting if more else 0


@kernel
def _add_placements(planes: Array, columns: Array, start: int, is_new: bool, moves: Ints, count: int) -> int:
    """Append the moves that a piece reaches from the pose `start`. Returns the new count."""
    piece, orientation, x, y, spin = parts_of(start)
    for turns in range(4):
        for column in range(WIDTH):
            planes[_FREE, turns, column] = free_centres(columns, piece, turns, column)
            for plane in (_SLID, _TURNED, _FIFTH_KICK, _REACHED):
                planes[plane, turns, column] = 0
    if is_new and stack_height(columns) <= _OPEN_SKY:
        _flood(planes, piece, _drop_from_sky(planes, columns, piece))
    else:
        _flood(planes, piece, _arrive(planes, spin, orientation, x, 1 << y))

    for orientation in range(3, -1, -1):  # poses that fill the same cells are one move
        twin, right, up = (
            TWINS[piece, orientation, 0],
            TWINS[piece, orientation, 1],
            TWINS[piece, orientation, 2],
        )
        for x in range(WIDTH if twin != orientation else 0):
            if planes[_REACHED, orientation, x]:
                planes[_REACHED, twin, x + right] |= shifted(planes[_REACHED, orientation, x], up)
                planes[_REACHED, orientation, x] = 0
    for orientation in range(4):
        for x in range(WIDTH):
            resting = planes[_REACHED, orientation, x] & ~(planes[_FREE, orientation, x] << 1)
            plain, mini, full = resting, 0, 0
            if piece == T_PIECE:
                three, front = spin_corners(columns, orientation, x)
                turned = resting & three & planes[_TURNED, orientation, x]
                plain &= planes[_SLID, orientation, x] | ~three
                mini, full = (
                    turned & ~front,
                    turned & front | resting & three & planes[_FIFTH_KICK, orientation, x],
                )
            for spin, rows in ((NO_SPIN, plain), (MINI, mini), (FULL, full)):
                while rows:
                    moves[count] = pose_of(piece, orientation, x, lowest_bit(rows), spin)
                    count, rows = count + 1, rows & rows - 1
    return count


@inline_kernel
def start_of(view: Record) -> int:
    """The pose of the current piece, or NO_POSE if it cannot appear."""
    if view.falling != NO_POSE:
        return as_int64(view.falling)
    return spawned(view.columns, as_int64(view.queue[0]))


@inline_kernel
def _mark_twins(moves: Ints, known: int, first: int, count: int) -> int:
    """Flag the moves from `first` on as holds, less those in `moves[known:first]`. Gives the count."""
    kept = first
    for j in range(first, count):
        is_new = True
        for k in range(known, first):
            is_new &= moves[k] != moves[j]
        moves[kept], kept = moves[j] | HOLD, kept + is_new
    return kept


@kernel
def placements(views: Views, with_twins: bool) -> tuple[Ints, Ints]:
    """The moves of each view, and their offsets. A lost game has none.

    A hold that brings a piece of the same kind leads to the same choices as no hold, unless the piece has
    already fallen past some place. Its other moves are listed only `with_twins`, while nothing is held.
    """
    moves, offsets = np.empty(64 * len(views) + _MOST_MOVES, np.int64), np.zeros(len(views) + 1, np.int64)
    planes, count = np.empty((5, 4, WIDTH), np.int64), 0
    for i in range(len(views)):
        view, columns = views[i], views[i].columns[:]
        if len(moves) - count < _MOST_MOVES:
            moves = grown(moves, count, _MOST_MOVES)
        start = NO_POSE if view.lost or view.queue[0] == UNKNOWN else start_of(view)
        if start != NO_POSE:
            count = _add_placements(planes, columns, start, view.falling == NO_POSE, moves, count)
            other, first = other_piece(view), count
            is_twin, all_twins = other == view.queue[0], with_twins and view.hold == UNKNOWN
            if other != UNKNOWN and (not is_twin or all_twins or view.falling != NO_POSE):
                if spawned(columns, other) != NO_POSE:
                    count = _add_placements(planes, columns, spawned(columns, other), True, moves, count)
                if is_twin:
                    count = _mark_twins(moves, first if all_twins else offsets[i], first, count)
        offsets[i + 1] = count
    return moves[:count], offsets
