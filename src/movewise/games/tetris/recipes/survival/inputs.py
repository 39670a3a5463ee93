"""What the network reads of the board that a move leaves. Stored models depend on the layout."""

import itertools

import numpy as np

from movewise.core.arrays import Bools, Floats, Ints, Record, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.tetris.board import column_height, landing_row, lock, stack_height
from movewise.games.tetris.features import board_features, holes_of
from movewise.games.tetris.pieces import FOOT, MAX_WIDTH, PIECE, PIECES, WIDTH
from movewise.learn.observation import Encoder, Observation

VERSION = 1
_WHOLE, _EACH = 16, 4  # inputs for the whole board, and for each column
_PIECE_COUNT = len(PIECES)
_HEADROOM = 4  # rows kept free in a window, so that any piece fits
_CLIFF = 3  # no shape lies flush across a step this high, so all such steps are alike


class BoardEncoder(Encoder):
    version = VERSION

    def __init__(self, width: int, height: int) -> None:
        self.size, self.height = _WHOLE + _EACH * width, height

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


@kernel
def _describe(board: Record, rows: Floats, j: int, raised: int) -> None:
    """For each column: its height, the step up or down from its left, and the cells over its top hole.

    For the board: the seven usual features, its height and that of its top hole, and the pieces that can lie
    flush somewhere. `raised` is added to heights, so that a lower board has its ceiling in the same place.
    """
    last = column_height(board.columns[0]) + _CLIFF  # a step down by a cliff stands for the wall
    code = flush = tallest = top_hole = 0
    for x in range(board.width):
        height, hole = column_height(board.columns[x]), column_height(holes_of(board.columns[x]))
        step, at = height - last, _WHOLE + _EACH * x
        code = (code << 3 | min(max(step, -_CLIFF), _CLIFF) + _CLIFF) & 511
        flush, tallest, top_hole, last = (
            flush | _FLUSH[code],
            max(tallest, height),
            max(top_hole, hole),
            height,
        )
        rows[j, at], rows[j, at + 1] = (height + raised) / 4 - 1, (height - hole) * (hole > 0) / 2
        rows[j, at + 2], rows[j, at + 3] = min(max(step, 0), 4) / 2, min(max(-step, 0), 4) / 2
    for k, feature in enumerate(board_features(board, True)):
        rows[j, k] = feature / 4
    rows[j, 0] -= board.height / 2  # what an empty board has
    rows[j, 1] -= board.width / 4
    rows[j, 7], rows[j, 8] = (tallest + raised) / 4 - 1, top_hole / 4
    for piece in range(_PIECE_COUNT):
        rows[j, 9 + piece] = count_bits(flush & 1 << piece)


@kernel
def _describe_moves(views: Views, moves: Ints, offsets: Ints, height: int, rows: Floats) -> None:
    scratch = np.empty(1, views.dtype)
    for i in range(len(views)):
        scratch[0] = views[i]
        view, after = views[i], scratch[0]
        for j in range(offsets[i], offsets[i + 1]):
            shape, column = moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH
            lock(after, shape, column, landing_row(view, shape, column))
            _describe(after, rows, j, height - as_int64(view.height))
            for x in range(MAX_WIDTH):
                after.columns[x] = view.columns[x]
