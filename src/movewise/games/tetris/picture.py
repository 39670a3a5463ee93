"""A Tetris board as a picture."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.core.drawing import CHALK, Canvas
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.drawing import CELL, MARGIN, NIGHT, SIDE, draw_board, draw_cells
from movewise.games.tetris.pieces import CELLS, FIRST_SHAPE, HEIGHT
from movewise.games.tetris.rules import Tetris


def picture(game: Tetris, shown: Mapping[str, Any], _moves: Mapping[int, str]) -> Image:
    width, height = game.rules.width, game.rules.height
    side = 2 * MARGIN + CELL * width
    canvas = Canvas(side + SIDE, max(2 * MARGIN + CELL * height, 230), NIGHT)
    draw_board(canvas, MARGIN, shown["board"], width, height)
    for i, (label, letter) in enumerate(
        zip(("Piece", "Next"), shown["piece"] + shown.get("next", ""), strict=False)
    ):
        canvas.text(side, 18 + 66 * i, label, 13, CHALK)
        shape = FIRST_SHAPE[PIECES.index(letter)]
        cells = [(x, int(HEIGHT[shape]) - 1 - y) for x, y in CELLS[shape].tolist()]
        draw_cells(canvas, side, 32 + 66 * i, cells, letter)
    for i, name in enumerate(name for name in ("lines", "pieces", "score") if name in shown):
        canvas.text(side, 164 + 22 * i, f"{name.title()} {shown[name]:,}", 13, CHALK)
    return canvas.image()
