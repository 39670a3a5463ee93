"""The nine features of the published linear players, taken on the board after lines clear."""

import numpy as np

from movewise.core.arrays import Floats, Ints, Record, Views
from movewise.core.bits import count_bits
from movewise.core.kernel import kernel
from movewise.games.tetris.board import column_height, landing_row, lock
from movewise.games.tetris.pieces import HEIGHT, MAX_WIDTH

VERSION = 1
FEATURES = (
    *("landing_height", "eroded_cells", "row_transitions", "column_transitions", "holes", "wells"),
    *("hole_depth", "rows_with_holes", "diversity"),
)
_COUNT = len(FEATURES)


@kernel
def holes_of(column: int) -> int:
    """A column's holes, a bit each: the empty cells under its top."""
    return ~column & ((1 << column_height(column)) - 1)


@kernel
def count_holes(view: Record) -> int:
    """The empty cells with a full cell somewhere above them."""
    holes = 0
    for x in range(view.width):
        holes += count_bits(holes_of(view.columns[x]))
    return holes


@kernel
def step_up(view: Record, x: int) -> int:
    """How much higher column x + 1 is than column x."""
    return column_height(view.columns[x + 1]) - column_height(view.columns[x])


@kernel
def _well_sum(wells: int, empty: int, whole_runs: bool) -> int:
    """Each well cell counts 1, and 1 for each empty cell directly below it.

    All of a column's well cells sink together, a row at a time, and each counts until it meets a full cell.
    With `whole_runs` every empty cell under a well cell is one too, so a run of d adds d(d+1)/2.
    """
    while whole_runs and (wells >> 1) & empty & ~wells:
        wells |= (wells >> 1) & empty
    total = 0
    while wells:
        total += count_bits(wells)
        wells = (wells >> 1) & empty
    return total


@kernel
def board_features(view: Record, whole_runs: bool) -> tuple[int, int, int, int, int, int, int]:
    """The last seven features. `a ^ b` has a bit wherever two neighbours differ."""
    wall = (1 << view.height) - 1
    across = upward = holes = wells = depth = holed_rows = steps = 0
    left, left_height = wall, -9
    for x in range(view.width):
        column = view.columns[x]
        right = view.columns[x + 1] if x + 1 < view.width else wall
        height, hollow = column_height(column), holes_of(column)
        across += count_bits(left ^ column)
        upward += count_bits(column ^ (column << 1 | 1))  # against itself moved up, on a full floor
        holes += count_bits(hollow)
        holed_rows |= hollow
        depth += count_bits(column & (hollow | -hollow))  # `h | -h` sets every bit from h's lowest upward
        wells += _well_sum(left & right & ~column, ~column, whole_runs)
        steps |= 1 << (min(max(height - left_height, -3), 3) + 3)  # a set of the steps, from -3 to 3
        left, left_height = column, height
    across += count_bits(left ^ wall)
    return across, upward, holes, wells, depth, count_bits(holed_rows), count_bits(steps & 0b0111110)


@kernel
def _move_features(view: Record, move: int) -> tuple[float, int]:
    """Play a move on the board of a scratch view, and return the first two features."""
    shape, column = move // MAX_WIDTH, move % MAX_WIDTH
    row = landing_row(view, shape, column)
    lines, cells = lock(view, shape, column, row)
    return row + (HEIGHT[shape] - 1) / 2, lines * cells


@kernel
def feature_rows(views: Views, moves: Ints, offsets: Ints, whole_runs: bool) -> Floats:
    """The nine features of each move."""
    rows, scratch = np.empty((len(moves), _COUNT), np.float32), np.empty(1, views.dtype)
    for i in range(len(views)):
        for j in range(offsets[i], offsets[i + 1]):
            scratch[0] = views[i]
            rows[j, 0], rows[j, 1] = _move_features(scratch[0], moves[j])
            for k, feature in enumerate(board_features(scratch[0], whole_runs)):
                rows[j, 2 + k] = feature
    return rows


@kernel
def linear_scores(views: Views, moves: Ints, offsets: Ints, weights: Floats, whole_runs: bool) -> Floats:
    """The weighted sum of each move's features."""
    rows, scores = feature_rows(views, moves, offsets, whole_runs), np.empty(len(moves), np.float32)
    for j in range(len(moves)):
        total = np.float32(0)
        for k in range(_COUNT):
            total += weights[k] * rows[j, k]
        scores[j] = total
    return scores
