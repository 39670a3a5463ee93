"""The parts of a picture of falling pieces."""

from collections.abc import Iterable, Sequence

from movewise.core.drawing import Canvas

CELL, MARGIN, SIDE, NIGHT = 16, 10, 104, "#141824"
_COLOURS = dict(
    zip(
        "IOTSZJL#.",
        ("#4cc9e0", "#f2c14e", "#b085e0", "#62c987", "#ec6a6a", "#5f8df0", "#f09a4e", "#8da2c9", "#1f2536"),
        strict=True,
    )
)


def draw_cells(canvas: Canvas, left: float, top: float, cells: Iterable[Sequence[int]], sign: str) -> None:
    """Cells as (column, row from the top), in the colour of a piece's letter, of # or of the empty `.`."""
    for column, row in cells:
        canvas.box(left + CELL * column, top + CELL * row, CELL - 1.5, CELL - 1.5, _COLOURS[sign], 2)


def draw_board(canvas: Canvas, left: float, rows: Sequence[str], width: int, height: int) -> None:
    """The lowest rows of a board, under as many empty ones as it takes to fill the height."""
    for row, cells in enumerate((["." * width] * height + [*rows])[-height:]):
        for column, cell in enumerate(cells):
            draw_cells(canvas, left, MARGIN, [(column, row)], cell)
