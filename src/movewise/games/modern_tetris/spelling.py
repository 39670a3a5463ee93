"""Moves, poses and the small parts of a position as people type them."""

import re
from typing import Any

from movewise.core.errors import NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.text import plain, whole_number
from movewise.games.modern_tetris.pieces import (
    FULL,
    HEIGHT,
    HOLD,
    MINI,
    NO_SPIN,
    ORIENTATIONS,
    T_PIECE,
    WIDTH,
    cells_of,
    move_of,
    parts_of,
    pose_of,
)
from movewise.games.modern_tetris.scoring import Clear

_NOT_A_POSE = Phrase(
    "not_a_pose",
    "{typed} is not a move. Give a piece, the way it points, its centre and any spin: T south x4 y1 spin.",
    "{typed} 不是一种落法。请给出方块、朝向、中心位置和旋转类型，例如 T south x4 y1 spin。",
)
_POSE_OUTSIDE = Phrase(
    "pose_outside",
    "{typed} is outside the board. x counts from 0 at the left, and y from 0 at the bottom.",
    "{typed} 在棋盘之外。x 从左边的 0 数起，y 从底部的 0 数起。",
)
_ONLY_T_SPINS = Phrase(
    "only_t_spins", "{typed} has a spin, but only a T spins.", "{typed}：只有 T 方块才算旋转消除。"
)
_NOT_YES_OR_NO = Phrase(
    "not_yes_or_no", "`{key}` must be yes or no, not {typed}.", "`{key}` 应是“是”或“否”，而不是 {typed}。"
)
_COUNT_RANGE = Phrase(
    "count_range",
    "`{key}` must be from 0 to {most}, not {typed}.",
    "`{key}` 应在 0 到 {most} 之间，而不是 {typed}。",
)

_SPIN_WORDS = {NO_SPIN: "", MINI: " mini", FULL: " spin"}
_POSE = re.compile(
    rf"(?P<first>HOLD )?(?P<piece>[{PIECES}]) ?"
    r"(?:(?P<way>N(?:ORTH)?|E(?:AST)?|S(?:OUTH)?|W(?:EST)?)|R ?(?P<turns>[0-3]))"
    r" ?(?:X ?)?(?P<x>[0-9]{1,2})(?: ?Y ?| )(?P<y>[0-9]{1,2})"
    r"(?: ?(?P<mini>(?:T-?SPIN )?MINI(?: T?-?SPIN)?)| ?(?P<full>FULL(?: SPIN)?|T?-?SPIN)| NONE)?"
    r"(?P<last> HOLD)?"
)
_YES, _NO = (
    ("yes", "y", "true", "on", "1", "是", "有"),
    ("no", "n", "false", "off", "0", "否", "不是", "无", "没有"),
)
_LINES = ("", "single", "double", "triple", "tetris")


def read_pose(text: Any) -> int:
    """The code of a pose such as `T south x4 y1 spin`. It lies inside the board."""
    words = re.sub(r"[\s,、=:()]+", " ", plain(text).upper()).strip() if isinstance(text, str) else ""
    if not (found := _POSE.fullmatch(words)):
        raise NotationError(_NOT_A_POSE(typed=quote(text)))
    piece, x, y = PIECES.index(found["piece"]), int(found["x"]), int(found["y"])
    orientation = int(found["turns"]) if found["turns"] else "NESW".index(found["way"][0])
    spin = MINI if found["mini"] else FULL if found["full"] else NO_SPIN
    if spin and piece != T_PIECE:
        raise NotationError(_ONLY_T_SPINS(typed=quote(text)))
    if not lies_inside(piece, orientation, x, y):
        raise NotationError(_POSE_OUTSIDE(typed=quote(text)))
    return pose_of(piece, orientation, x, y, spin) | (HOLD if found["first"] or found["last"] else 0)


def lies_inside(piece: int, orientation: int, x: int, y: int) -> bool:
    """Whether all four cells are on the board, for any x and y."""
    around = cells_of(pose_of(piece, orientation, 0, 0, NO_SPIN))
    return all(0 <= x + right < WIDTH and 0 <= y + up < HEIGHT for right, up in around)


def read_move(text: str) -> int:
    """Any of the poses that fill the same cells names the move."""
    pose = read_pose(text)
    return move_of(pose) | pose & HOLD


def write_pose(pose: int) -> str:
    piece, orientation, x, y, spin = parts_of(pose)
    hold = " hold" if pose & HOLD else ""
    return f"{PIECES[piece]} {ORIENTATIONS[orientation]} x{x} y{y}{_SPIN_WORDS[spin]}{hold}"


def read_flag(value: Any, key: str) -> bool:
    word = plain(str(value)).lower()
    if word not in _YES + _NO:
        raise NotationError(_NOT_YES_OR_NO(key=key, typed=quote(value)))
    return word in _YES


def read_count(value: Any, key: str, most: int) -> int:
    count = whole_number(value, f"`{key}`")
    if not 0 <= count <= most:
        raise NotationError(_COUNT_RANGE(key=key, most=most, typed=quote(value)))
    return count


def clear_name(clear: Clear) -> str:
    """What players call it, as in "back-to-back T-spin double, 3 in a row". Empty for a plain placement."""
    words = ["back-to-back" * clear.back_to_back, "mini" * (clear.spin == MINI), "T-spin" * bool(clear.spin)]
    name = " ".join(filter(None, [*words, _LINES[clear.lines]]))
    return name + f", {clear.combo} in a row" * (clear.combo > 1) + ", perfect clear" * clear.perfect
