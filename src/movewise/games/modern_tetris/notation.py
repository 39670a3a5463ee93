"""Positions, moves and states of modern Tetris as text and JSON."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from movewise.core.arrays import Record, Views
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Notation, Position
from movewise.core.tetrominoes import positions
from movewise.core.tetrominoes.bag import (
    ALL_PIECES,
    PIECES,
    UNKNOWN,
    bag_before,
    bag_of,
    write_bag,
    write_pieces,
)
from movewise.core.tetrominoes.boards import read_rows
from movewise.core.tetrominoes.columns import framed, write_rows
from movewise.core.tetrominoes.fumen import unpack_fumen
from movewise.core.tetrominoes.pieces import read_pieces
from movewise.core.text import plain
from movewise.games.modern_tetris import spelling
from movewise.games.modern_tetris.board import MOST_COMBO, VIEW, fits, holds, is_blocked, played
from movewise.games.modern_tetris.keys import keys_to
from movewise.games.modern_tetris.pieces import HEIGHT, HOLD, NO_POSE, SHOWN_ROWS, WIDTH, parts_of
from movewise.games.modern_tetris.rules import MOST_INCOMING, ModernTetris
from movewise.games.modern_tetris.scoring import attack_of

_BOARD_SIZE = Phrase(
    "modern_board_size",
    "The board is {width} wide and {height} high, but must be 10 wide and at most 40 high.",
    "棋盘宽 {width} 格、高 {height} 格，但必须宽 10 格、高不超过 40 格。",
)
_BAG_TWICE = Phrase(
    "bag_twice",
    "`bag` is {typed}, but a bag has each piece only once.",
    "`bag` 是 {typed}，但一包里每种方块只有一个。",
)
_FALLING_MISFIT = Phrase(
    "falling_misfit",
    "`falling` is {typed}, but must be the current piece, {piece}, in cells that `board` leaves empty.",
    "`falling` 是 {typed}，但它应当是当前方块 {piece}，并且位于 `board` 的空格里。",
)
_NOTHING_HELD = Phrase(
    "nothing_held", "`hold_used` needs a piece in `hold`.", "填写了 `hold_used`，就要在 `hold` 里给出方块。"
)
_FULL_ROWS = Phrase(
    "assumed_full_rows_clear",
    "The board has full rows, and they are taken as cleared.",
    "棋盘里有已经填满的行，已当作消除。",
)
_HANGING = Phrase(
    "assumed_hanging_stack",
    "Some cells hang over an empty row, and are taken as part of the stack. If they are the falling piece, "
    "remove them.",
    "有些格子悬在空行上方，已当作堆叠的一部分。如果那是正在下落的方块，请去掉它。",
)
_NO_PIECE = ("", "-", "none", "null", "empty", "无", "空", "没有")


class ModernNotation(Notation[ModernTetris]):
    keys = MappingProxyType(
        {
            "board": "Rows from top to bottom, . empty and # full, or a fumen; missing top rows are empty",
            "piece": "The current piece: I, O, T, S, Z, J or L",
            "next": "The preview",
            "hold": "The held piece, if there is one",
            "combo": "How many pieces in a row have just cleared lines",
            "back_to_back": "yes, if the last clear was four lines or a spin",
            "incoming": "Lines of garbage that wait to rise",
            "bag": "The pieces that are left in the bag after the preview",
            "falling": "Where the current piece is now, such as T north x4 y12; keys start from there",
            "hold_used": "yes, if the current piece came by a hold",
        }
    )
    example = MappingProxyType({"board": "####....../###...####/####.#####", "piece": "T", "next": "IOSZJ"})

    def read_position(self, position: Mapping[str, Any]) -> Position:
        position, notes = unpack_fumen(position)
        positions.require_board_and_piece(position, self.keys)
        views, queue = self.game.empty_views(1), positions.read_queue(position)
        view, shown = views[0], queue[: 1 + self.game.rules.preview]
        notes += _read_board(view, position["board"])
        view["queue"][: len(shown)], view["hold"] = shown, _read_hold(position.get("hold", ""))
        notes += positions.unused_next(queue, self.game.rules.preview)
        if "bag" in position:
            view["bag"] = bag_before(_read_bag(position["bag"]), queue[len(shown) :])
        else:
            notes.append(positions.ANY_BAG())
        for key, most in (("combo", MOST_COMBO), ("incoming", MOST_INCOMING)):
            view[key] = spelling.read_count(position.get(key, 0), key, most)
        for key in ("back_to_back", "hold_used"):
            view[key] = spelling.read_flag(position.get(key, False), key)
        if view["hold_used"] and view["hold"] == UNKNOWN:
            raise IllegalError(_NOTHING_HELD())
        if position.get("falling", "") != "":
            view["falling"] = _read_falling(view, position["falling"])
        view["lost"] = view["falling"] == NO_POSE and is_blocked(view)
        return Position(views, assumptions=tuple(notes))

    def write_position(self, view: Record) -> dict[str, Any]:
        """What is empty, 0 or not so is left out. So is a full bag, which is the same as an unknown one."""
        shown = _shown(view) | {
            "bag": write_bag(int(view["bag"])) if view["bag"] != ALL_PIECES else "",
            "falling": spelling.write_pose(int(view["falling"])) if view["falling"] != NO_POSE else "",
            "hold_used": bool(view["hold_used"]),
        }
        return {key: value for key, value in shown.items() if value}

    def read_move(self, text: str) -> int:
        return spelling.read_move(text)

    def write_move(self, move: int) -> str:
        return spelling.write_pose(move)

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        views: Views = np.array([view], VIEW)
        calm = views.copy()
        calm["incoming"] = 0  # `after` is the board before any garbage rises
        after, clear = played(calm, move)
        return {
            "move": spelling.write_pose(move),
            "hold": holds(views[0], move),
            "lines": clear.lines,
            "attack": attack_of(clear),
            "clear": spelling.clear_name(clear),
            "after": write_rows(after["columns"][0].tolist()),
            "keys": keys_to(views, move),
        }

    def snapshot(self, state: Record) -> dict[str, Any]:
        view = state["seen"]
        return {
            **_shown(view),
            "incoming_holes": state["holes"][: view["incoming"]].tolist(),
            **{name: int(state[name]) for name in ("pieces", "lines", "attack", "score")},
        }

    def draw(self, state: Record) -> str:
        shown, columns = self.snapshot(state), state["seen"]["columns"].tolist()
        facts = [
            key if value is True else f"{key} {value}"
            for key, value in shown.items()
            if value and not isinstance(value, list)
        ]
        facts.append(positions.ENDINGS.get(int(state["status"]), ""))
        return framed(write_rows(columns, max(SHOWN_ROWS, len(shown["board"]))), facts)


def _shown(view: Record) -> dict[str, Any]:
    letters = write_pieces(view["queue"].tolist())
    return {
        "board": write_rows(view["columns"].tolist()),
        "piece": letters[0],
        "next": letters[1:],
        "hold": write_pieces([int(view["hold"])]),
        "combo": int(view["combo"]),
        "back_to_back": bool(view["back_to_back"]),
        "incoming": int(view["incoming"]),
    }


def _read_board(view: Record, board: Any) -> list[Message]:
    """Fill the view's columns. Returns what was assumed."""
    rows = read_rows(board, WIDTH, SHOWN_ROWS)
    if rows and (len(rows[0]) != WIDTH or len(rows) > HEIGHT):
        raise NotationError(_BOARD_SIZE(width=len(rows[0]), height=len(rows)))
    kept = [row for row in rows if "." in row]
    for y, row in enumerate(reversed(kept)):
        view["columns"] |= np.array([cell == "#" for cell in row], np.int64) << y
    return [_FULL_ROWS()] * (kept != rows) + positions.hanging_cells(kept, _HANGING)


def _pieces_or_none(typed: Any, key: str) -> list[int]:
    return [] if isinstance(typed, str) and plain(typed).lower() in _NO_PIECE else read_pieces(typed, key)


def _read_hold(typed: Any) -> int:
    if len(pieces := _pieces_or_none(typed, "hold")) > 1:
        raise NotationError(positions.ONE_PIECE(key="hold", pieces=", ".join(PIECES), typed=quote(typed)))
    return pieces[0] if pieces else UNKNOWN


def _read_bag(typed: Any) -> int:
    pieces = _pieces_or_none(typed, "bag")
    if len(set(pieces)) < len(pieces):
        raise IllegalError(_BAG_TWICE(typed=quote(typed)))
    return bag_of(pieces)


def _read_falling(view: Record, typed: Any) -> int:
    pose = spelling.read_pose(typed)
    piece, orientation, x, y, _ = parts_of(pose)
    if pose & HOLD or piece != view["queue"][0] or not fits(view["columns"], piece, orientation, x, y):
        raise IllegalError(_FALLING_MISFIT(typed=quote(typed), piece=PIECES[view["queue"][0]]))
    return pose
