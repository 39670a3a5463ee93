"""Nine further features, of the stack's surface after lines clear, which `evolve` weighs too."""

import itertools

import numpy as np

from movewise.core.arrays import Floats, Ints, Record, Views
from movewise.core.bits import count_bits, wide
from movewise.core.kernel import kernel
from movewise.games.tetris.board import column_height, landing_row, lock
from movewise.games.tetris.pieces import FOOT, MAX_WIDTH, PIECE, PIECES, WIDTH

SURFACE = (
    *("unfit_o", "unfit_sz", "unfit_tjl", "bumpiness", "cliffs", "edge_rise"),
    *("max_height", "crowding", "top_hole_cover"),
)
_COUNT = len(SURFACE)
_O, _SZ, _TJL = (sum(1 << PIECES.index(name) for name in names) for names in ("O", "SZ", "TJL"))
_CLIFF = 3  # no shape lies flush across a step this high, so all such steps are alike
_DANGER_ROWS = 5


def _flush_pieces() -> Ints:
    """For three steps in a row, three bits each: the pieces that lie flush and end at the last column."""
    table = np.zeros(8**3, np.int64)
    for steps in itertools.product(range(-_CLIFF, _CLIFF + 1), repeat=3):
        code = sum((step + _CLIFF) << 3 * (2 - i) for i, step in enumerate(steps))
        for piece, foot, width in zip(PIECE.tolist(), FOOT.tolist(), WIDTH.tolist(), strict=True):
            if [b - a for a, b in itertools.pairwise(foot[:width])] == list(steps[4 - width :]):
                table[code] |= 1 << piece
    return table


_FLUSH = _flush_pieces()


@kernel
def _describe(board: Record, row: Floats) -> None:
    width, low = wide(board.width), board.height - _DANGER_ROWS
    height = column_height(board.columns[0])
    tallest, crowding, hollow = height, max(height - low, 0) ** 2, ~board.columns[0] & ((1 << height) - 1)
    code = flush = bumpiness = cliffs = 0  # a code of 0 is three cliffs, which stand for the wall
    for x in range(1, width):
        step = column_height(board.columns[x]) - height
        height += step
        code = (code << 3 | min(max(step, -_CLIFF), _CLIFF) + _CLIFF) & 511
        flush |= _FLUSH[code]
        bumpiness, cliffs = bumpiness + abs(step), cliffs + (abs(step) >= _CLIFF)
        tallest, crowding = max(tallest, height), crowding + max(height - low, 0) ** 2
        hollow |= ~board.columns[x] & ((1 << height) - 1)
    top_hole, cover = column_height(hollow) - 1, 0
    for x in range(width if hollow else 0):
        above = board.columns[x] >> top_hole
        cover += count_bits(above) * (1 - (above & 1))
    rise = height - column_height(board.columns[width - 2])
    rise += column_height(board.columns[0]) - column_height(board.columns[1])
    row[0], row[1], row[2] = count_bits(_O & ~flush), count_bits(_SZ & ~flush), count_bits(_TJL & ~flush)
    row[3], row[4], row[5], row[6], row[7], row[8] = bumpiness, cliffs, rise, tallest, crowding / 4, cover


@kernel
def surface_rows(views: Views, moves: Ints, offsets: Ints) -> Floats:
    """The features `SURFACE` of each move."""
    rows, scratch = np.empty((len(moves), _COUNT), np.float32), np.empty(1, views.dtype)
    for i in range(len(views)):
        scratch[0] = views[i]
        view, after = views[i], scratch[0]
        for j in range(offsets[i], offsets[i + 1]):
            shape, column = moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH
            lock(after, shape, column, landing_row(view, shape, column))
            _describe(after, rows[j])
            for x in range(MAX_WIDTH):
                after.columns[x] = view.columns[x]
    return rows
