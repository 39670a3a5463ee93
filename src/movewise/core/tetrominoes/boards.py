"""A board of cells as people type it, and as other programs print it."""

import re
from typing import Any

import numpy as np

from movewise.core.errors import NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain

_NOT_ROWS = Phrase(
    "board_not_rows",
    'The board must be rows of cells, such as ["#########.", "####..####"], and cannot have {typed}.',
    '棋盘应当是一行行的格子，例如 ["#########.", "####..####"]，不能有 {typed}。',
)
_NOT_A_CELL = Phrase(
    "not_a_cell",
    "Row {number} of the board, {typed}, has {part}. Write . for empty and # for full.",
    "棋盘的第 {number} 行 {typed} 里有 {part}。空格请写 .，有方块的格请写 #。",
)
_TWO_SIGNS = Phrase(
    "unclear_cell",
    "Row {number} of the board, {typed}, has {part}, which beside {other} may be an empty cell, a full one "
    "or the falling piece. Write . for empty and # for full.",
    "棋盘的第 {number} 行 {typed} 里有 {part}，它和 {other} 一起出现时，可能是空格、方块或正在下落的方块。"
    "空格请写 .，有方块的格请写 #。",
)
_RAGGED = Phrase(
    "ragged_board",
    "The board is ragged: row {number} has {count} cells, {typed}. Give every row {width}.",
    "棋盘各行长短不一：第 {number} 行 {typed} 有 {count} 格。每行都应当是 {width} 格。",
)
_UPSIDE_DOWN = Phrase(
    "board_upside_down",
    "The board's first row is {typed} and its last is empty, so it may be upside down. Give the top first.",
    "棋盘的第一行是 {typed}，最后一行却是空的，可能上下颠倒了。请从最上面一行写起。",
)
_EMPTY = ".0_-·・□▢◻○⬛⬜"
_FULL = "#X1@*■█▓▣◼●"  # a board uses one of these, and one of the empty signs
_COLOURED = "IOTSZJLG23456789🟥🟦🟧🟨🟩🟪🟫"
_SAME = str.maketrans("。│┃║", ".|||")  # a Chinese keyboard types 。 for a full stop
_ROW_END = re.compile(r"\\n|[/\\|;\]\r\n]")
_GAP = re.compile(r"""[\s,、"'\[\]]+""")
_FRAME = re.compile(r"[+=─-╋═-╬][-+=─-╋═-╬ ]*|0 ?1 ?2 ?3 ?4 ?5 ?6 ?7 ?8 ?9|1 ?2 ?3 ?4 ?5 ?6 ?7 ?8 ?9 ?1?0")
_FLOAT = re.compile(r"(?<![^\s,\[])([0-9])\.0*(?![^\s,\]])")  # as NumPy prints 0 and 1


def read_rows(board: Any, width: int, height: int) -> list[str]:
    """Rows of . and #, top to bottom and all of one length. The game's size helps to tell the rows apart."""
    board = board.tolist() if isinstance(board, np.ndarray) else board
    if isinstance(board, str):
        rows = _rows_of_text(board, width, height)
    elif not isinstance(board, list | tuple):
        raise NotationError(_NOT_ROWS(typed=quote(board)))
    elif board and len(board) % width == 0 and all(isinstance(cell, int | float) for cell in board):
        rows = _cut(_row_text(board), width)
    else:
        lines = [_row_text(row) for row in board]
        rows = _with_blanks(lines, width) or [_GAP.sub("", _tidy(line)).strip("|") for line in lines]
    if any(re.search("[._0]", row) for row in rows):  # then a line of dashes is the floor
        rows = [row for row in rows if not re.fullmatch("-+", row)]
    _check_signs(rows)
    for number, row in enumerate(rows, 1):
        if len(row) != width and len(set(map(len, rows))) > 1:
            raise NotationError(_RAGGED(number=number, typed=quote(row), count=len(row), width=width))
    cells = ["".join("." if cell in _EMPTY else "#" for cell in row) for row in rows]
    if cells != rows and "#" in cells[0] and "#" not in cells[-1] and "".join(cells).count("#") > 4:
        raise NotationError(_UPSIDE_DOWN(typed=quote(rows[0])))  # some programs list the bottom row first
    return cells


def _tidy(text: str) -> str:
    return plain(text).translate(_SAME)


def _rows_of_text(text: str, width: int, height: int) -> list[str]:
    """Gaps may part the rows or the cells."""
    lines = [line for line in text.splitlines() if not _FRAME.fullmatch(plain(line))]
    if rows := _with_blanks([part for line in lines for part in line.split("/") if part], width):
        return rows
    text = _tidy("\n".join(lines))
    if not _GAP.sub("", _FLOAT.sub("", text)):
        text = _FLOAT.sub(r"\1", text)
    lines = [
        line
        for line in _ROW_END.split(text.replace("[]", "#") if "." in text else text)
        if _GAP.sub("", line)
    ]
    if len(lines) == 1:
        words = [word for word in _GAP.split(lines[0]) if word]
        unbroken = all(len(word) == 1 for word in words) or [*map(len, words)] == [width * height]
        lines = _cut("".join(words), width) if unbroken else words
    return [_GAP.sub("", line) for line in lines]


def _with_blanks(lines: list[str], width: int) -> list[str]:
    """The rows of a board whose empty cells are spaces, or none if it is not one."""
    lines = [line.translate(_SAME) for line in lines]
    rows = [walled[1] if (walled := re.fullmatch(r"\s*\|(.*)\|\s*", line)) else line for line in lines]
    if all(len(row) == width and not any(sign in row for sign in _EMPTY + "|,") for row in rows):
        return [row.replace(" ", ".") for row in rows]
    return []


def _row_text(row: Any) -> str:
    if isinstance(row, str):
        return row
    if not isinstance(row, list | tuple):
        raise NotationError(_NOT_ROWS(typed=quote(row)))
    return "".join(map(_cell_text, row))


def _cell_text(cell: Any) -> str:
    if cell is None or cell in ("", " ", 0, "0"):
        return "."
    if isinstance(cell, str):
        return cell
    if cell not in range(1, 10):
        raise NotationError(_NOT_ROWS(typed=quote(cell)))
    return str(int(cell))


def _cut(cells: str, width: int) -> list[str]:
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _check_signs(rows: list[str]) -> None:
    """Refuse a sign that is unknown, or that can mean two things beside the others."""
    used = "".join(dict.fromkeys("".join(rows).upper()))
    empty, full = ([sign for sign in used if sign in signs] for signs in (_EMPTY, _FULL))
    digits = [sign for sign in used if sign in "23456789"]
    if strange := [sign for sign in used if sign not in _EMPTY + _FULL + _COLOURED]:
        doubt = strange
    elif len(empty) > 1 or len(full) > 1:
        doubt = (empty if len(empty) > 1 else full)[1::-1]
    elif digits and full not in ([], ["1"]):
        doubt = [digits[0], full[0]]
    elif "O" in used and not empty and len(used) == 2:  # as in XXXXOOXXXX
        doubt = ["O", used.replace("O", "")]
    else:
        return
    number, row = next((number, row) for number, row in enumerate(rows, 1) if doubt[0] in row.upper())
    part = next(sign for sign in row if doubt[0] in sign.upper())
    named = {"number": number, "typed": quote(row), "part": quote(part)}
    raise NotationError(_NOT_A_CELL(**named) if strange else _TWO_SIGNS(other=quote(doubt[1]), **named))
