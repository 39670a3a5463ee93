"""Tetris positions, moves and states as text and JSON."""

import functools
import itertools
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from movewise.core.arrays import Record, Views
from movewise.core.errors import NotationError, quote
from movewise.core.game import ENDED, TRUNCATED
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Notation, Position
from movewise.core.tetrominoes.fumen import unpack_fumen
from movewise.games.tetris import spelling
from movewise.games.tetris.board import VIEW, landing_row, lock
from movewise.games.tetris.keys import Pose, key_paths
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_WIDTH, PIECES, ROTATION, WIDTH
from movewise.games.tetris.rules import Tetris

_KEY_MISSING = Phrase("key_missing", "The position has no `{key}`. {help}.", "请给出 `{key}`。")
_ONE_PIECE = Phrase(
    "one_piece",
    "`piece` must be one of {pieces}, not {typed}.",
    "`piece` 应是 {pieces} 中的一个，而不是 {typed}。",
)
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
_HANGING = Phrase(
    "assumed_hanging_cells",
    "Some cells hang over an empty row, and are taken as part of the stack. If they are the falling piece, "
    "remove them or give `falling`.",
    "有些格子悬在空行上方，已当作堆叠的一部分。如果那是正在下落的方块，请去掉它，或者填写 `falling`。",
)
_UNUSED_NEXT = Phrase(
    "assumed_short_preview",
    "With preview={preview}, {count} of `next` is not used.",
    "规则是 preview={preview}，所以 `next` 里有 {count} 个方块没有用到。",
)
_ANY_BAG = Phrase(
    "assumed_any_bag",
    "Any piece can follow those shown, since the position does not tell the bag.",
    "局面没有说明这一包还剩什么，所以假定后面可能出现任何方块。",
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
        for key in ("board", "piece"):
            if key not in position:
                raise NotationError(_KEY_MISSING(key=key, help=self.keys[key]))
        rules, views = self.game.rules, self.game.empty_views(1)
        rows = spelling.read_board(position["board"], rules.width, rules.height)
        queue = spelling.read_pieces(position["piece"], "piece")
        if len(queue) != 1:
            raise NotationError(_ONE_PIECE(pieces=", ".join(PIECES), typed=quote(position["piece"])))
        queue += spelling.read_pieces(position.get("next", ""), "next")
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
        elif any("#" in above and "#" not in below for above, below in itertools.pairwise(rows)):
            notes.append(_HANGING())
        if shown != queue:
            notes.append(_UNUSED_NEXT(preview=rules.preview, count=len(queue) - len(shown)))
        if rules.randomizer == "bag":
            notes.append(_ANY_BAG())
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
        letters = spelling.write_pieces(view["queue"].tolist())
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
        letters = spelling.write_pieces(view["queue"].tolist())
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
        facts.append({ENDED: "Game over.", TRUNCATED: "Reached the cap."}.get(int(state["status"]), ""))
        rows = [f"  |{' '.join(row)}|" for row in spelling.write_board(state["seen"], self.game.rules.height)]
        return "\n".join([*rows, f"  +{'-' * (len(rows[0]) - 4)}+", "  " + "  ".join(facts).rstrip()])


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
