"""A Tetris board as a picture."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.core.drawing import CHALK, Canvas
from movewise.games.tetris.pieces import CELLS, FIRST_SHAPE, HEIGHT, PIECES
from movewise.games.tetris.rules import Tetris

_COLOURS = ("#4cc9e0", "#f2c14e", "#b085e0", "#62c987", "#ec6a6a", "#5f8df0", "#f09a4e")
_CELL, _MARGIN, _SIDE = 16, 10, 104


def picture(game: Tetris, shown: Mapping[str, Any], _moves: Mapping[int, str]) -> Image:
    width, height = game.rules.width, game.rules.height
    side = 2 * _MARGIN + _CELL * width
    canvas = Canvas(side + _SIDE, max(2 * _MARGIN + _CELL * height, 230), "#141824")
    for row, cells in enumerate(["." * width] * (height - len(shown["board"])) + shown["board"]):
        for column, cell in enumerate(cells):
            colour = "#8da2c9" if cell == "#" else "#1f2536"
            canvas.box(_MARGIN + _CELL * column, _MARGIN + _CELL * row, _CELL - 1.5, _CELL - 1.5, colour, 2)
    for i, (label, letter) in enumerate(
        zip(("Piece", "Next"), shown["piece"] + shown.get("next", ""), strict=False)
    ):
        canvas.text(side, 18 + 66 * i, label, 13, CHALK)
        shape = FIRST_SHAPE[PIECES.index(letter)]
        for x, y in CELLS[shape].tolist():
            top = 32 + 66 * i + _CELL * (int(HEIGHT[shape]) - 1 - y)
            canvas.box(side + _CELL * x, top, _CELL - 1.5, _CELL - 1.5, _COLOURS[PIECES.index(letter)], 2)
    for i, name in enumerate(name for name in ("lines", "pieces", "score") if name in shown):
        canvas.text(side, 164 + 22 * i, f"{name.title()} {shown[name]:,}", 13, CHALK)
    return canvas.image()
