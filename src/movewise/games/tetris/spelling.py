"""Boards, pieces, cells and moves as people type them."""

import re
from typing import Any

from movewise.core.arrays import Record
from movewise.core.errors import NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.text import plain, whole_number
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_HEIGHT, MAX_WIDTH, PIECE, PIECES, ROTATION

_ROW_END = re.compile(r"[/\\|;\r\n]+")
_GAP = re.compile(r"""[\s,、"'\[\]]+""")

_COLUMNS = Phrase("the_columns", "columns", "列")()
_ROWS = Phrase("the_rows", "rows", "行")()
_COORDINATE = Phrase("the_coordinate", "A row or column in `falling`", "`falling` 里的行号或列号")()
_USE_RULE = Phrase("use_rule", "Use --rule {rule}={size}.", "在命令行里可以用 --rule {rule}={size}。")
_SIZES = Phrase("board_sizes", "The {rule} can be 4 to {limit}.", "这个数只能在 4 到 {limit} 之间。")
_NOT_ROWS = Phrase(
    "not_rows",
    'The board must be rows such as ["#########.", "####..####"], not {typed}.',
    '棋盘应是一行行的文字，例如 ["#########.", "####..####"]，而不是 {typed}。',
)
_STRANGE_CELL = Phrase(
    "strange_cell",
    "Row {number} of the board has {typed}. Write . for empty and # for full.",
    "棋盘第 {number} 行有 {typed}。空格请写 .，有方块请写 #。",
)
_RAGGED_BOARD = Phrase(
    "ragged_board",
    "The board is ragged: row {number} has {count} cells. Give every row {width}.",
    "棋盘各行长短不一：第 {number} 行有 {count} 格。每行都应有 {width} 格。",
)
_ROW_NOT_TEXT = Phrase(
    "row_not_text",
    'Each row of the board must be text such as "####..####", not {typed}.',
    "棋盘的每一行都应是 ####..#### 这样的文字，而不是 {typed}。",
)
_BOARD_SIZE = Phrase(
    "board_size",
    "The board has {size} {unit}, but the game has {allowed}. {cure}",
    "棋盘有 {size} {unit}，而游戏是 {allowed} {unit}。{cure}",
)
_UNKNOWN_PIECE = Phrase(
    "unknown_piece",
    "Unknown piece in `{key}`: {typed}. The pieces are {pieces}.",
    "`{key}` 里的 {typed} 不是方块。方块有：{pieces}。",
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
    """Rows top to bottom, from a list of rows or from text. Gaps may part the rows or the cells."""
    if isinstance(board, str):
        lines = _ROW_END.split(_tidy(board))
        if len([line for line in lines if line.strip()]) == 1:
            words = [word for line in lines for word in _GAP.split(line) if word]
            lines = words if any(len(word) > 1 for word in words) else _cut("".join(words), width)
        rows = [row for line in lines if (row := _GAP.sub("", line))]
    elif isinstance(board, list):
        rows = [_GAP.sub("", _tidy(_row_text(row))) for row in board]
    else:
        raise NotationError(_NOT_ROWS(typed=quote(board)))
    for number, row in enumerate(rows, 1):
        if strange := re.search(r"[^.#]", row):
            raise NotationError(_STRANGE_CELL(number=number, typed=quote(strange[0])))
        if len(row) != width and len(set(map(len, rows))) > 1:
            raise NotationError(_RAGGED_BOARD(number=number, count=len(row), width=width))
    _check_size("width", _COLUMNS, len(rows[0]) if rows else width, range(width, width + 1), MAX_WIDTH)
    _check_size("height", _ROWS, len(rows), range(height + 1), MAX_HEIGHT)
    return rows


def _tidy(text: str) -> str:
    return plain(text).replace("。", ".")  # what a Chinese keyboard types for a full stop


def _row_text(row: Any) -> str:
    if isinstance(row, str) or (isinstance(row, list) and all(isinstance(cell, str) for cell in row)):
        return "".join(row)
    raise NotationError(_ROW_NOT_TEXT(typed=quote(row)))


def _cut(cells: str, width: int) -> list[str]:
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _check_size(rule: str, unit: Message, size: int, allowed: range, limit: int) -> None:
    if size not in allowed:
        cure = _USE_RULE(rule=rule, size=size) if 4 <= size <= limit else _SIZES(rule=rule, limit=limit)
        raise NotationError(_BOARD_SIZE(size=size, unit=unit, allowed=allowed[-1], cure=cure))


def write_board(view: Record, rows: int | None = None) -> list[str]:
    """The lowest rows, top to bottom. By default those up to the top of the stack, and at least one."""
    columns = view["columns"][: view["width"]].tolist()
    rows = max(1, max(columns).bit_length()) if rows is None else rows
    return ["".join(".#"[column >> y & 1] for column in columns) for y in reversed(range(rows))]


def read_pieces(pieces: Any, key: str) -> list[int]:
    """Pieces from their letters, as text or as a list."""
    if isinstance(pieces, list) and all(isinstance(piece, str) for piece in pieces):
        pieces = " ".join(pieces)
    letters = _GAP.sub("", _ROW_END.sub("", plain(pieces))).upper() if isinstance(pieces, str) else "?"
    if not set(letters) <= set(PIECES):
        raise NotationError(_UNKNOWN_PIECE(key=key, typed=quote(pieces), pieces=", ".join(PIECES)))
    return [PIECES.index(letter) for letter in letters]


def write_pieces(pieces: list[int]) -> str:
    """The letters of those that are shown."""
    return "".join(PIECES[piece] for piece in pieces if piece >= 0)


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
