"""The seven features of a board that the published linear players use, as part of a network's row."""

from movewise.core.arrays import Floats, Record
from movewise.core.kernel import inline_kernel
from movewise.games.tetris.features import board_features
from movewise.learn.features import FeatureTable, Field
from movewise.learn.rows import put_number

USUAL = FeatureTable(
    ("row_transitions", 1, "changes between full and empty along the rows, less those of an empty board"),
    ("column_transitions", 1, "the same along the columns"),
    ("holes", 1, "empty cells with a full cell somewhere above them"),
    ("wells", 1, "the cells of wells, where a deeper cell counts for more"),
    ("hole_depth", 1, "full cells above holes"),
    ("rows_with_holes", 1, "rows that have a hole"),
    ("diversity", 1, "how many different small steps lie between neighbouring columns"),
)


@inline_kernel
def put_usual(row: Floats, field: Field, board: Record, divisor: int) -> None:
    """Write the `USUAL` features, each divided by `divisor`."""
    across, along, holes, wells, depth, rows_with_holes, diversity = board_features(board, True)
    block = row[field.start :]
    put_number(block, USUAL.row_transitions, 0, (across - 2 * board.height) / divisor)
    put_number(block, USUAL.column_transitions, 0, (along - board.width) / divisor)
    put_number(block, USUAL.holes, 0, holes / divisor)
    put_number(block, USUAL.wells, 0, wells / divisor)
    put_number(block, USUAL.hole_depth, 0, depth / divisor)
    put_number(block, USUAL.rows_with_holes, 0, rows_with_holes / divisor)
    put_number(block, USUAL.diversity, 0, diversity / divisor)
