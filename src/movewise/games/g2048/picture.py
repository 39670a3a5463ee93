"""A 2048 board as a picture."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.core.drawing import Canvas
from movewise.games.g2048.rules import Game2048

# By rank, from an empty cell to 2048 and beyond.
_COLOURS = (
    *("#d9d4c9", "#f6f2e8", "#efe5cb", "#f4c27a", "#f0a05c", "#ea7f52", "#dd5a48"),
    *("#8fc7a4", "#5bb093", "#35958b", "#2f7896", "#4458a3", "#3a2f66"),
)
_CELL, _GAP, _TOP = 64, 8, 36


def picture(_game: Game2048, shown: Mapping[str, Any], _moves: Mapping[int, str]) -> Image:
    side = 4 * _CELL + 5 * _GAP
    canvas = Canvas(side, _TOP + side, "#faf7f0")
    canvas.text(_GAP, _TOP / 2, f"Score {shown['score']:,}" if "score" in shown else "2048", 18, "#4a453d")
    canvas.box(0, _TOP, side, side, "#b9b2a4", 8)
    for row, tiles in enumerate(shown["board"]):
        for column, tile in enumerate(tiles):
            x, y = _GAP + column * (_CELL + _GAP), _TOP + _GAP + row * (_CELL + _GAP)
            canvas.box(x, y, _CELL, _CELL, _COLOURS[min(max(tile.bit_length() - 1, 0), 12)], 6)
            if tile:
                size, colour = min(30, 96 // len(str(tile))), "#4a453d" if tile < 16 else "white"
                canvas.text(x + _CELL / 2, y + _CELL / 2, str(tile), size, colour, "mm")
    return canvas.image()
