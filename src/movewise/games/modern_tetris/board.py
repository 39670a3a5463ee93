"""What a player sees, and what a move does to it. Each column is one number, whose bit y is row y."""

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Record, Views
from movewise.core.bits import as_int64, count_bits, highest_bit
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.tetrominoes.bag import UNKNOWN
from movewise.core.tetrominoes.columns import column_height
from movewise.games.modern_tetris.pieces import (
    CELLS,
    HEIGHT,
    HOLD,
    MAX_PREVIEW,
    NO_POSE,
    NO_SPIN,
    NORTH,
    SHOWN_ROWS,
    SPAWN_X,
    SPAWN_Y,
    WIDTH,
    parts_of,
    pose_of,
)
from movewise.games.modern_tetris.scoring import Clear, attack_of, is_hard

ALL_ROWS = (1 << HEIGHT) - 1
MOST_COMBO = 99  # a board has too few cells for more
VIEW = np.dtype(
    [
        ("columns", np.int64, WIDTH),
        ("queue", np.int8, 1 + MAX_PREVIEW),  # the current piece and then the preview; the rest is UNKNOWN
        ("hold", np.int8),  # UNKNOWN while nothing is held
        ("bag", np.uint8),  # the pieces that may come after the last one shown
        ("combo", np.uint8),  # how many pieces in a row have just cleared lines
        ("back_to_back", np.bool_),  # the last clear was hard
        ("incoming", np.uint8),  # lines of garbage that wait to rise
        ("garbage", np.float32),  # the rule: lines sent for each piece, on average
        ("falling", np.int32),  # the current piece's pose once keys have moved it, and else NO_POSE
        ("hold_used", np.bool_),  # the current piece came by a hold, and so cannot be held
        ("lost", np.bool_),
        ("seat", np.int8),
    ],
    align=True,
)


@inline_kernel
def stack_height(columns: Array) -> int:
    rows = 0
    for x in range(WIDTH):
        rows |= columns[x]
    return column_height(rows)


@inline_kernel
def full_rows(columns: Array) -> int:
    """A bit for each row that has no empty cell."""
    rows = ALL_ROWS
    for x in range(WIDTH):
        rows &= columns[x]
    return rows


@inline_kernel
def is_full(columns: Array, x: int, y: int) -> bool:
    """The walls and the floor count as full."""
    return x < 0 or x >= WIDTH or y < 0 or columns[x] >> y & 1 != 0


@inline_kernel
def fits(columns: Array, piece: int, orientation: int, x: int, y: int) -> bool:
    for cell in range(4):
        row = y + CELLS[piece, orientation, cell, 1]
        if row >= HEIGHT or is_full(columns, x + CELLS[piece, orientation, cell, 0], row):
            return False
    return True


@inline_kernel
def spawned(columns: Array, piece: int) -> int:
    """The pose in which a piece appears, or NO_POSE if the stack is in its way."""
    if not fits(columns, piece, NORTH, SPAWN_X, SPAWN_Y):
        return NO_POSE
    return pose_of(
        piece, NORTH, SPAWN_X, SPAWN_Y - fits(columns, piece, NORTH, SPAWN_X, SPAWN_Y - 1), NO_SPIN
    )


@inline_kernel
def other_piece(view: Record) -> int:
    """The piece that a hold would bring, or UNKNOWN if there is none."""
    if view.hold_used:
        return UNKNOWN
    return as_int64(view.queue[1] if view.hold == UNKNOWN else view.hold)


@inline_kernel
def _advance_queue(view: Record) -> None:
    for place in range(MAX_PREVIEW):
        view.queue[place] = view.queue[place + 1]
    view.queue[MAX_PREVIEW] = UNKNOWN


@inline_kernel
def hold_piece(view: Record) -> None:
    """Swap the current piece with the held one, or with the next if none is held."""
    current = view.queue[0]
    if view.hold == UNKNOWN:
        _advance_queue(view)
    else:
        view.queue[0] = view.hold
    view.hold, view.hold_used, view.falling = current, True, NO_POSE


@inline_kernel
def holds(view: Record, move: int) -> bool:
    """Whether a move starts with a hold."""
    return move & HOLD != 0 or parts_of(move)[0] != view.queue[0]


@inline_kernel
def _lock(view: Record, move: int) -> Clear:
    piece, orientation, x, y, spin = parts_of(move)
    columns, touched = view.columns, 0
    for cell in range(4):
        row = 1 << y + CELLS[piece, orientation, cell, 1]
        columns[x + CELLS[piece, orientation, cell, 0]] |= row
        touched |= row
    view.lost = touched & (1 << SHOWN_ROWS) - 1 == 0
    cleared = full_rows(columns) & touched
    lines = count_bits(cleared)
    while cleared:
        below = (1 << highest_bit(cleared)) - 1
        for column in range(WIDTH):
            columns[column] = columns[column] & below | columns[column] >> 1 & ~below
        cleared &= below
    if lines == 0:
        view.combo = 0
        return Clear(0, spin, 0, False, False)
    hard = is_hard(lines, spin)
    chained = hard and view.back_to_back
    view.combo, view.back_to_back = min(view.combo + 1, MOST_COMBO), hard
    return Clear(lines, spin, as_int64(view.combo), chained, stack_height(columns) == 0)


@inline_kernel
def is_blocked(view: Record) -> bool:
    """Whether the current piece cannot appear. An unknown one is blocked only if every piece would be."""
    if view.queue[0] == UNKNOWN:
        return is_full(view.columns, SPAWN_X, SPAWN_Y)
    return not fits(view.columns, as_int64(view.queue[0]), NORTH, SPAWN_X, SPAWN_Y)


@inline_kernel
def play(view: Record, move: int) -> Clear:
    """Play a legal move as far as a player can foresee it. The queue moves up, and gains no new piece.

    Garbage rises as solid rows, since nobody knows its holes yet. No piece touches them, so they never clear.
    """
    if holds(view, move):
        hold_piece(view)
    clear = _lock(view, move)
    _advance_queue(view)
    view.hold_used, view.falling = False, NO_POSE
    if clear.lines:
        view.incoming = max(view.incoming - attack_of(clear), 0)
    elif view.incoming:
        rows = as_int64(view.incoming)
        for x in range(WIDTH):
            view.columns[x] = (view.columns[x] & ALL_ROWS >> rows) << rows | (1 << rows) - 1
        view.incoming = 0
    view.lost = view.lost or is_blocked(view)
    return clear


@kernel
def afterstates(views: Views, moves: Ints, offsets: Ints) -> tuple[Views, Floats]:
    """For each move, the view that `play` leaves, and its attack."""
    after, attack = np.empty(len(moves), views.dtype), np.empty(len(moves), np.float32)
    for i in range(len(views)):
        for j in range(offsets[i], offsets[i + 1]):
            after[j] = views[i]
            attack[j] = attack_of(play(after[j], moves[j]))
    return after, attack


@kernel
def played(views: Views, move: int) -> tuple[Views, Clear]:
    """For a batch of one view: what `play` leaves of it, and what the move did."""
    after = np.empty(1, views.dtype)
    after[0] = views[0]
    return after, play(after[0], move)
