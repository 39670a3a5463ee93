"""2048's positions, moves and states as text and JSON."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from movewise.core.arrays import Record
from movewise.core.errors import NotationError, unknown
from movewise.core.messages import Phrase
from movewise.core.notation import Notation, Position
from movewise.core.text import plain
from movewise.games.g2048.rules import MOVES, VIEW, Game2048, slide
from movewise.games.g2048.spelling import read_board, write_board

_NO_BOARD = Phrase(
    "no_board", 'The position needs a `board`, such as "{example}".', "请给出 `board`，例如 {example}。"
)


class Notation2048(Notation[Game2048]):
    keys = MappingProxyType({"board": "Four rows of tile values from the top, 0 for empty"})
    example = MappingProxyType({"board": "128 64 16 4 / 8 8 2 0 / 2 0 0 0 / 0 0 2 0"})

    def read_position(self, position: Mapping[str, Any]) -> Position:
        if "board" not in position:
            raise NotationError(_NO_BOARD(example=self.example["board"]))
        views = np.zeros(1, VIEW)
        views["cells"] = read_board(position["board"])
        return Position(views)

    def write_position(self, view: Record) -> dict[str, Any]:
        return {"board": write_board(view["cells"])}

    def read_move(self, text: str) -> int:
        if (name := plain(text).lower()) not in MOVES:
            raise NotationError(unknown("move", text, MOVES).told)
        return MOVES.index(name)

    def write_move(self, move: int) -> str:
        return MOVES[move]

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        name, cells = MOVES[move], view["cells"].copy()
        gain = slide(cells, move)
        return {"move": name, "after": write_board(cells), "gain": gain}

    def snapshot(self, state: Record) -> dict[str, Any]:
        return {"board": write_board(state["cells"]), "score": int(state["score"])}

    def draw(self, state: Record) -> str:
        lines = ["".join(f"{tile or '.':>7}" for tile in row) for row in write_board(state["cells"])]
        ending = " No move is left." if state["status"] else ""
        return "\n".join([*lines, f"  Score {state['score']:,}.{ending}"])
