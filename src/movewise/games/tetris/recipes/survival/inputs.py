"""What the network reads of the board that a move leaves. Stored models depend on the layout."""

import itertools

import numpy as np

from movewise.core.arrays import Bools, Floats, Ints, Record, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.columns import column_height, holes_of
from movewise.core.turn import Turn
from movewise.games.tetris.board import landing_row, lock, stack_height
from movewise.games.tetris.pieces import FOOT, MAX_WIDTH, PIECE, WIDTH
from movewise.games.tetris.recipes.usual import USUAL, put_usual
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Encoder, Observation
from movewise.learn.rows import put_number

VERSION = 1
#: A move's row is `BOARD`, and then `COLUMN` for each column from the left.
BOARD = FeatureTable(
    ("usual", USUAL, "Divided by 4"),
    ("stack_height", 1, "The height of the highest column, divided by 4, less 1"),
    ("top_hole", 1, "The height of the highest hole, divided by 4"),
    ("flush_pieces", len(PIECES), "For each piece: whether it can lie flush somewhere"),
)
COLUMN = FeatureTable(
    ("height", 1, "The column's height, divided by 4, less 1"),
    ("cover", 1, "Half the cells over its highest hole"),
    ("step_up", 1, "Half the step up from the column on its left, up to 2"),
    ("step_down", 1, "Half the step down from the column on its left, up to 2"),
)
_HEADROOM = 4  # rows kept free in a window, so that any piece fits
_CLIFF = 3  # no shape lies flush across a step this high, so all such steps are alike


class BoardEncoder(Encoder):
    version = VERSION

    def __init__(self, width: int, height: int) -> None:
        self.size, self.height = BOARD.size + COLUMN.size * width, height

    def observe(self, turn: Turn) -> Observation:
        rows = np.empty((len(turn.moves), self.size), np.float32)
        _describe_moves(self.window(turn.views), turn.moves, turn.offsets, self.height, rows)
        return Observation(np.zeros((len(turn), 1), np.uint8), rows, turn.offsets)

    def window(self, views: Views) -> Views:
        """Of a board higher than the network's own, as many rows around the top of the stack."""
        if not len(views) or views["height"][0] <= self.height:
            return views
        views = views.copy()
        _cut_floor(views, self.height)
        return views


@kernel
def _rows_under(view: Record, height: int) -> int:
    return max(min(stack_height(view) + _HEADROOM, as_int64(view.height)) - height, 0)


@kernel
def hides_surface(views: Views, height: int) -> Bools:
    """Whether some column ends under the window of that height, and so looks higher than it is."""
    hidden = np.zeros(len(views), np.bool_)
    for i in range(len(views)):
        for x in range(views[i].width):
            hidden[i] |= column_height(views[i].columns[x]) < _rows_under(views[i], height)
    return hidden


@kernel
def _cut_floor(views: Views, height: int) -> None:
    for view in views:
        cut = _rows_under(view, height)
        for x in range(view.width):
            view.columns[x] >>= cut
        view.height = height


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


@inline_kernel
def _describe(board: Record, row: Floats, raised: int) -> None:
    """Write one row. `raised` is added to heights, so that a lower board's ceiling is in the same place."""
    last = column_height(board.columns[0]) + _CLIFF  # a step down by a cliff stands for the wall
    code = flush = tallest = top_hole = 0
    for x in range(board.width):
        height, hole = column_height(board.columns[x]), column_height(holes_of(board.columns[x]))
        step, last = height - last, height
        code = (code << 3 | min(max(step, -_CLIFF), _CLIFF) + _CLIFF) & 511
        flush, tallest, top_hole = flush | _FLUSH[code], max(tallest, height), max(top_hole, hole)
        block = row[BOARD.size + COLUMN.size * x :]
        put_number(block, COLUMN.height, 0, (height + raised) / 4 - 1)
        put_number(block, COLUMN.cover, 0, (height - hole) * (hole > 0) / 2)
        put_number(block, COLUMN.step_up, 0, min(max(step, 0), 4) / 2)
        put_number(block, COLUMN.step_down, 0, min(max(-step, 0), 4) / 2)
    put_usual(row, BOARD.usual, board, 4)
    put_number(row, BOARD.stack_height, 0, (tallest + raised) / 4 - 1)
    put_number(row, BOARD.top_hole, 0, top_hole / 4)
    for piece in range(BOARD.flush_pieces.width):
        put_number(row, BOARD.flush_pieces, piece, count_bits(flush & 1 << piece))


@kernel
def _describe_moves(views: Views, moves: Ints, offsets: Ints, height: int, rows: Floats) -> None:
    scratch = np.empty(1, views.dtype)
    for i in range(len(views)):
        scratch[0] = views[i]
        view, after = views[i], scratch[0]
        for j in range(offsets[i], offsets[i + 1]):
            shape, column = moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH
            lock(after, shape, column, landing_row(view, shape, column))
            _describe(after, rows[j], height - as_int64(view.height))
            for x in range(MAX_WIDTH):
                after.columns[x] = view.columns[x]
