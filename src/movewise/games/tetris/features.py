"""The nine features of the published linear players, taken on the board after lines clear."""

import numpy as np

from movewise.core.arrays import Floats, Ints, Record, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import kernel
from movewise.core.tetrominoes.columns import column_height, holes_of
from movewise.games.tetris.board import landing_row, lock
from movewise.games.tetris.pieces import HEIGHT, MAX_HEIGHT, MAX_WIDTH, WIDTH

VERSION = 1
FEATURES = (
    *("landing_height", "eroded_cells", "row_transitions", "column_transitions", "holes", "wells"),
    *("hole_depth", "rows_with_holes", "diversity"),
)
_COUNT = len(FEATURES)
_LANE = 11  # bits: enough for a count over the largest board; the wells, which can be more, come last
_EDGES = MAX_WIDTH + 1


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
    while True:
        for _ in range(3):  # few wells are deeper, so the processor can foresee that the loop ends
            total += count_bits(wells)
            wells = (wells >> 1) & empty
        if not wells:
            return total


@kernel
def _column_terms(view: Record, x: int, whole_runs: bool) -> tuple[int, int]:
    """What one column adds to the last seven features: counts to add up, and marks to lay over each other.

    The counts lie side by side in *lanes* of one word, so that one addition adds them all. The marks are the
    rows with a hole, and above those the step up from the left. `a ^ b` has a bit wherever neighbours differ.
    """
    wall, column, last = (1 << view.height) - 1, view.columns[x], x + 1 == view.width
    left = view.columns[max(x - 1, 0)] | wall * (x == 0)  # products, where branches would be mispredicted
    right = view.columns[min(x + 1, MAX_WIDTH - 1)] | wall * last
    hollow = holes_of(column)
    counts = count_bits(left ^ column) + last * count_bits(column ^ wall)
    counts |= count_bits(column ^ (column << 1 | 1)) << _LANE  # against itself moved up, on a full floor
    counts |= count_bits(hollow) << 2 * _LANE
    counts |= count_bits(column & (hollow | -hollow)) << 3 * _LANE  # `h | -h`: all from h's lowest bit up
    counts |= _well_sum(left & right & ~column, ~column, whole_runs) << 4 * _LANE
    step = min(max(column_height(column) - column_height(left) + 99 * (x == 0), -3), 3)  # 3 counts as none
    return counts, hollow | 1 << MAX_HEIGHT + 3 + step


@kernel
def _unpacked(counts: int, marks: int) -> tuple[int, int, int, int, int, int, int]:
    lane, holed_rows = (1 << _LANE) - 1, marks & (1 << MAX_HEIGHT) - 1
    across, upward, holes, depth = (
        counts & lane,
        counts >> _LANE & lane,
        counts >> 2 * _LANE & lane,
        counts >> 3 * _LANE & lane,
    )
    steps = marks >> MAX_HEIGHT & 0b0111110  # from -2 to 2
    return across, upward, holes, counts >> 4 * _LANE, depth, count_bits(holed_rows), count_bits(steps)


@kernel
def _terms(view: Record, first: int, end: int, whole_runs: bool) -> tuple[int, int]:
    counts = marks = 0
    for x in range(first, end):
        own = _column_terms(view, x, whole_runs)
        counts, marks = counts + own[0], marks | own[1]
    return counts, marks


@kernel
def board_features(view: Record, whole_runs: bool) -> tuple[int, int, int, int, int, int, int]:
    """The last seven features."""
    counts, marks = _terms(view, 0, as_int64(view.width), whole_runs)
    return _unpacked(counts, marks)


@kernel
def feature_rows(views: Views, moves: Ints, offsets: Ints, whole_runs: bool) -> Floats:
    """The nine features of each move. Unless it clears a line, only the columns near it are read again."""
    rows, scratch = np.empty((len(moves), _COUNT), np.float32), np.empty(1, views.dtype)
    # Of the board before the move: the counts and marks of all columns left of x, and the marks from x on.
    counts_to, marks_to, marks_from = (
        np.zeros(_EDGES, np.int64),
        np.zeros(_EDGES, np.int64),
        np.zeros(_EDGES, np.int64),
    )
    for i in range(len(views)):
        scratch[0] = views[i]
        view, after, width = views[i], scratch[0], as_int64(views[i].width)
        for x in range(width):
            counts, marks_from[x] = _column_terms(view, x, whole_runs)
            counts_to[x + 1], marks_to[x + 1] = counts_to[x] + counts, marks_to[x] | marks_from[x]
        marks_from[width] = 0
        for x in range(width - 1, -1, -1):
            marks_from[x] |= marks_from[x + 1]
        for j in range(offsets[i], offsets[i + 1]):
            shape, column = moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH
            row = landing_row(view, shape, column)
            lines, cells = lock(after, shape, column, row)
            first, end = (0, width) if lines else (max(column - 1, 0), min(column + WIDTH[shape] + 1, width))
            counts, marks = _terms(after, first, end, whole_runs)
            counts += counts_to[first] + counts_to[width] - counts_to[end]
            rows[j, 0], rows[j, 1] = row + (HEIGHT[shape] - 1) / 2, lines * cells
            for k, feature in enumerate(_unpacked(counts, marks | marks_to[first] | marks_from[end])):
                rows[j, 2 + k] = feature
            for x in range(MAX_WIDTH):
                after.columns[x] = view.columns[x]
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
