"""A position of modern Tetris as a picture."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.core.drawing import CHALK, GOLD, Canvas
from movewise.core.tetrominoes.drawing import CELL, MARGIN, NIGHT, SIDE, draw_board, draw_cells
from movewise.games.modern_tetris.pieces import SHOWN_ROWS, WIDTH, spawn_shape
from movewise.games.modern_tetris.rules import ModernTetris

_WARNING = "#ec6a6a"


def picture(_game: ModernTetris, shown: Mapping[str, Any], _moves: Mapping[int, str]) -> Image:
    """The hold and the figures are on the left, and the preview is on the right."""
    right, floor = SIDE + CELL * WIDTH + MARGIN, MARGIN + CELL * SHOWN_ROWS
    canvas = Canvas(right + 5 * CELL, floor + MARGIN, NIGHT)
    draw_board(canvas, SIDE, shown["board"], WIDTH, SHOWN_ROWS)
    if waiting := CELL * min(shown.get("incoming", 0), SHOWN_ROWS):
        canvas.box(SIDE - 6, floor - waiting, 4, waiting - 1.5, _WARNING)
    for label, left, top in (("piece", MARGIN, 18), ("hold", MARGIN, 84), ("next", right, 18)):
        canvas.text(left, top, label.title(), 13, CHALK)
        for i, letter in enumerate(shown.get(label, "")):
            draw_cells(
                canvas, left, top + 14 + 3 * CELL * i, [cell[::-1] for cell in spawn_shape(letter)], letter
            )
    for i, name in enumerate(name for name in ("attack", "lines", "pieces", "score") if name in shown):
        canvas.text(MARGIN, 164 + 22 * i, f"{name.title()} {shown[name]:,}", 12, CHALK)
    chains = ["B2B ready"] * bool(shown.get("back_to_back"))
    chains += [f"{shown.get('combo')} in a row"] * (shown.get("combo", 0) > 1)
    for i, text in enumerate(chains):
        canvas.text(MARGIN, 262 + 22 * i, text, 12, GOLD)
    return canvas.image()
