"""Boards, pieces, cells and moves as people type them."""

import re
from typing import Any

from movewise.core.arrays import Record
from movewise.core.errors import NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.boards import read_rows
from movewise.core.tetrominoes.columns import write_rows
from movewise.core.text import plain, whole_number
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_HEIGHT, MAX_WIDTH, PIECE, ROTATION

_COLUMNS = Phrase("the_columns", "columns", "列")()
_ROWS = Phrase("the_rows", "rows", "行")()
_COORDINATE = Phrase("the_coordinate", "A row or column in `falling`", "`falling` 里的行号或列号")()
_USE_RULE = Phrase("use_rule", "Use --rule {rule}={size}.", "在命令行里可以用 --rule {rule}={size}。")
_SIZES = Phrase("board_sizes", "The {rule} can be 4 to {limit}.", "这个数只能在 4 到 {limit} 之间。")
_BOARD_SIZE = Phrase(
    "board_size",
    "The board has {size} {unit}, but the game has {allowed}. {cure}",
    "棋盘有 {size} {unit}，而游戏是 {allowed} {unit}。{cure}",
)
_NOT_CELLS = Phrase(
    "not_cells",
    "`falling` must be the piece's four [row, column] cells, not {typed}.",
    "`falling` 应是方块四个格子的行号和列号，而不是 {typed}。",
)
_NOT_A_PLACEMENT = Phrase(
    "not_a_placement",
    "{typed} is not a move. Give a piece, its rotation and its column: T r1 c4.",
    "{typed} 不是一种落法。请给出方块、旋转次数和列，例如 T r1 c4。",
)


def read_board(board: Any, width: int, height: int) -> list[str]:
    """Rows of . and # from top to bottom, which fit a game of this size."""
    rows = read_rows(board, width, height)
    _check_size("width", _COLUMNS, len(rows[0]) if rows else width, range(width, width + 1), MAX_WIDTH)
    _check_size("height", _ROWS, len(rows), range(height + 1), MAX_HEIGHT)
    return rows


def _check_size(rule: str, unit: Message, size: int, allowed: range, limit: int) -> None:
    if size not in allowed:
        cure = _USE_RULE(rule=rule, size=size) if 4 <= size <= limit else _SIZES(rule=rule, limit=limit)
        raise NotationError(_BOARD_SIZE(size=size, unit=unit, allowed=allowed[-1], cure=cure))


def write_board(view: Record, rows: int | None = None) -> list[str]:
    """The lowest rows, top to bottom. By default those up to the top of the stack, and at least one."""
    return write_rows(view["columns"][: view["width"]].tolist(), rows)


def read_cells(cells: Any) -> list[list[int]]:
    """Up to four `[row, column]` pairs, from JSON or from text such as "0,4 1,3 1,4 1,5"."""
    pairs = cells
    if isinstance(cells, str):
        numbers = [word for word in re.split(r"[\s,、;/()\[\]]+", plain(cells)) if word]
        pairs = [numbers[start : start + 2] for start in range(0, len(numbers), 2)]
    if (
        not isinstance(pairs, list)
        or len(pairs) > 4
        or any(type(p) is not list or len(p) != 2 for p in pairs)
    ):
        raise NotationError(_NOT_CELLS(typed=quote(cells)))
    return sorted([whole_number(number, _COORDINATE) for number in pair] for pair in pairs)


def read_move(text: str) -> int:
    """The code of a move such as `T r1 c4`."""
    if found := re.fullmatch(rf"([{PIECES}])[\s,]*R\s*([0-3])[\s,]*C\s*([0-9]{{1,2}})", plain(text).upper()):
        piece, column = PIECES.index(found[1]), int(found[3])
        shape = int(FIRST_SHAPE[piece]) + int(found[2])
        if shape < FIRST_SHAPE[piece + 1] and column < MAX_WIDTH:
            return shape * MAX_WIDTH + column
    raise NotationError(_NOT_A_PLACEMENT(typed=quote(text)))


def write_move(move: int) -> str:
    """The piece, its clockwise turns from the spawn shape, and the column of its leftmost cell."""
    shape, column = divmod(move, MAX_WIDTH)
    return f"{PIECES[PIECE[shape]]} r{ROTATION[shape]} c{column}"
