"""What the app draws of 2048."""

from pathlib import Path

import numpy as np

from movewise.core.arrays import Record
from movewise.core.notation import Position
from movewise.core.scene import Json, Past, Scene
from movewise.games.g2048.rules import LINES, STATE, Game2048
from movewise.games.g2048.situation import situational_scores


class Scene2048(Scene[Game2048]):
    static = Path(__file__).parent / "static"

    def show(self, past: Past, seat: int, revealed: bool) -> Json:
        return {
            **self.notation.snapshot(past.states[-1]),
            "situation": float(situational_scores(self.view_of(past.states, seat))[0]),
            "slides": _slides(past.states[-2], past.moves[-1]) if past.moves else [],
        }

    def sketch(self, position: Position) -> Json:
        states = np.zeros(1, STATE)
        states["cells"] = position.views["cells"]
        return self.show(Past(states), 0, True)


def _slides(before: Record, move: int) -> list[list[int]]:
    """The cell that each tile left, and the cell that it reached."""
    slides = []
    for line in LINES[move].tolist():
        place, waiting = -1, 0
        for cell in line:
            if rank := before["cells"][cell]:
                place, waiting = (place, 0) if rank == waiting else (place + 1, rank)
                slides.append([cell, line[place]])
    return slides
