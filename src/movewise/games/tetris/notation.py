"""Tetris positions, moves and states as text and JSON."""

import functools
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from movewise.core.arrays import Record, Views
from movewise.core.errors import NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Notation, Position
from movewise.core.tetrominoes import positions
from movewise.core.tetrominoes.bag import PIECES, write_pieces
from movewise.core.tetrominoes.columns import framed
from movewise.core.tetrominoes.fumen import unpack_fumen
from movewise.games.tetris import spelling
from movewise.games.tetris.board import VIEW, landing_row, lock
from movewise.games.tetris.keys import Pose, key_paths
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_WIDTH, ROTATION, WIDTH
from movewise.games.tetris.rules import Tetris

_CELL_OUTSIDE = Phrase(
    "cell_outside",
    "The falling cell {cell} is outside the board. Rows count from 0 at the top of `board`, and columns "
    "from 0 at the left.",
    "下落中的格子 {cell} 在棋盘之外。行号从 `board` 最上面一行的 0 数起，列号从左边的 0 数起。",
)
_NOT_WHOLE = Phrase(
    "assumed_spawn_place",
    "The falling cells are not a whole {piece}, so keys start from the spawn place.",
    "给出的下落格子不是完整的 {piece}，所以按键从方块出现的位置算起。",
)
_NO_REACH = Phrase(
    "assumed_no_keys",
    "The falling piece can no longer reach any placement, so there are no keys.",
    "下落的方块已经到不了任何落点，所以没有按键。",
)


class TetrisNotation(Notation[Tetris]):
    keys = MappingProxyType(
        {
            "board": "Rows from top to bottom, . empty and # full, or a fumen; missing top rows are empty",
            "piece": "The piece to place: I, O, T, S, Z, J or L",
            "next": "The preview, if there is one",
            "falling": "The [row, column] cells of the piece, if `board` shows it; keys start from there",
        }
    )
    example = MappingProxyType({"board": "##.....##./###..####./####.####.", "piece": "T", "next": "I"})

    def read_position(self, position: Mapping[str, Any]) -> Position:
        position, notes = unpack_fumen(position)
        positions.require_board_and_piece(position, self.keys)
        rules, views = self.game.rules, self.game.empty_views(1)
        rows = spelling.read_board(position["board"], rules.width, rules.height)
        queue = positions.read_queue(position)
        falling = spelling.read_cells(position.get("falling", []))
        for row, column in falling:
            if not (len(rows) - rules.height - 4 <= row < len(rows) and 0 <= column < rules.width):
                raise NotationError(_CELL_OUTSIDE(cell=quote([row, column])))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell == "#" and [row, column] not in falling:
                    views["columns"][0, column] |= 1 << (len(rows) - 1 - row)
        shown = queue[: 1 + rules.preview]
        views["queue"][0, : len(shown)] = shown
        if falling:
            notes += self._place_falling(views, falling, len(rows))
        else:
            notes += positions.hanging_cells(rows)
        notes += positions.unused_next(queue, rules.preview)
        if rules.randomizer == "bag":
            notes.append(positions.ANY_BAG())
        return Position(views, assumptions=tuple(notes))

    def _place_falling(self, views: Views, cells: list[list[int]], rows: int) -> list[Message]:
        """Note where the piece is, and which placements are out of its reach. Returns what was assumed."""
        view, piece = views[0], views["queue"][0, 0]
        pose = _find_pose(view, cells, rows)
        if pose is None:
            return [_NOT_WHOLE(piece=PIECES[piece])]
        view["falling"] = pose.code
        legal, paths = self.game.all_legal(views)[0].tolist(), _paths(self.game, view.tobytes())
        if legal and not paths:
            return [_NO_REACH()]
        view["missed"] = sum(
            1 << (move - int(FIRST_SHAPE[piece]) * MAX_WIDTH) for move in {*legal} - {*paths}
        )
        return []

    def write_position(self, view: Record) -> dict[str, Any]:
        letters = write_pieces(view["queue"].tolist())
        position: dict[str, Any] = {"board": spelling.write_board(view), "piece": letters[0]}
        if letters[1:]:
            position["next"] = letters[1:]
        if view["falling"]:
            position["board"] = spelling.write_board(view, self.game.rules.height)
            position["falling"] = Pose.of(view).cells(self.game.rules.height)
        return position

    def read_move(self, text: str) -> int:
        return spelling.read_move(text)

    def write_move(self, move: int) -> str:
        return spelling.write_move(move)

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        shape, column = divmod(move, MAX_WIDTH)
        after = np.array([view], VIEW)[0]
        lines = lock(after, shape, column, landing_row(after, shape, column))[0]
        path = _paths(self.game, view.tobytes()).get(move)
        return {
            "move": spelling.write_move(move),
            "rotation": int(ROTATION[shape]),
            "column": column,
            "lines": lines,
            "after": spelling.write_board(after),
            "keys": path and list(path),
        }

    def snapshot(self, state: Record) -> dict[str, Any]:
        view = state["seen"]
        letters = write_pieces(view["queue"].tolist())
        return {
            "board": spelling.write_board(view),
            "piece": letters[0],
            "next": letters[1:],
            "pieces": int(view["pieces"]),
            "lines": int(state["lines"]),
            "score": int(state["score"]),
        }

    def draw(self, state: Record) -> str:
        facts = [
            f"{key} {value}" for key, value in self.snapshot(state).items() if key != "board" and value != ""
        ]
        facts.append(positions.ENDINGS.get(int(state["status"]), ""))
        return framed(spelling.write_board(state["seen"], self.game.rules.height), facts)


@functools.lru_cache(maxsize=8)
def _paths(game: Tetris, view: bytes) -> dict[int, list[str]]:
    """One search serves all the moves of a position."""
    views = np.frombuffer(view, VIEW).copy()
    return key_paths(views[0], Pose.of(views[0]), game.all_legal(views)[0].tolist())


def _find_pose(view: Record, cells: list[list[int]], rows: int) -> Pose | None:
    """The pose with these cells. A watcher cannot see those above the board, so they may be left out."""
    piece, top = view["queue"][0], rows - int(view["height"])
    row = rows - 1 - cells[-1][0]
    for shape in range(FIRST_SHAPE[piece], FIRST_SHAPE[piece + 1]):
        for column in range(view["width"] - WIDTH[shape] + 1):
            pose = Pose(shape, column, row)
            own = pose.cells(rows)
            if cells in (own, [cell for cell in own if cell[0] >= top]):
                return pose
    return None
