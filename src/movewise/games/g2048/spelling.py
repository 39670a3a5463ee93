"""Reading a board in the many ways that people type and paste one."""

import re

import numpy as np

from movewise.core.arrays import Array
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain
from movewise.games.g2048.rules import TOP_RANK

_CURE = Phrase(
    "how_to_write_tiles",
    'Give four rows of four tiles, with 0 for empty, such as "2 2 0 0 / 0 4 0 0 / 0 0 0 0 / 0 0 0 8".',
    "请写出四行，每行四格，空格写 0，例如“2 2 0 0 / 0 4 0 0 / 0 0 0 0 / 0 0 0 8”。",
)()
_NOT_A_BOARD = Phrase("not_tiles", "The board cannot be {typed}. {cure}", "棋盘不能是 {typed}。{cure}")
_ROW_SIZE = Phrase(
    "bad_row_of_tiles",
    "Row {number} of the board needs 4 cells, not {count}: {typed}. {cure}",
    "棋盘的第 {number} 行应有 4 格，而 {typed} 是 {count} 格。{cure}",
)
_CELL_COUNT = Phrase(
    "bad_count_of_tiles",
    "The board needs 16 cells, not {count}: {typed}. {cure}",
    "棋盘应有 16 格，而 {typed} 是 {count} 格。{cure}",
)
_ROW_COUNT = Phrase(
    "bad_count_of_rows",
    "The board needs 4 rows, not {count}: {typed}. {cure}",
    "棋盘应有 4 行，而 {typed} 是 {count} 行。{cure}",
)
_NOT_A_NUMBER = Phrase(
    "tile_not_a_number", "A tile must be a whole number, not {typed}.", "每一格都应当是整数，而不是 {typed}。"
)
_NO_SUCH_TILE = Phrase(
    "no_such_tile",
    "There is no tile {typed}. Tiles are the powers of two from 2 to {most}, not their exponents, and 0 is "
    "an empty cell.",
    "没有 {typed} 这种数字。请写 2 到 {most} 之间的 2 的幂，不要写指数；空格写 0。",
)
_RANKS = {0: 0} | {1 << rank: rank for rank in range(1, TOP_RANK + 1)}
_EMPTY = re.compile(r"|\.|-|_|·|□|空|null|None")
_NUMBER = re.compile(r"([+-]?[0-9]{1,18}|[0-9]{1,3},[0-9]{3})(?:\.0*)?")
_CELL = re.compile(rf"{_NUMBER.pattern}|[-._·A-Da-d]?")
_WALLS = str.maketrans("│┃║｜，；", "||||,;")
_RULE = re.compile(r"(?=.*(?:[-=─━═_]{2}|[+┌├└]))[-=+:|_ ─-╿]+")  # +---+, |:--|:--| or ├──┼──┤
_CAPTION = re.compile(r"(?:score|best|得分|分数|最高分)\b.*|```\w*", re.IGNORECASE)
_HEADINGS = ("", "ABCD", "abcd", "0123", "1234")  # of the columns of a Markdown table
_ROW_END = re.compile(r"[/;|\])}。]")
_TILE = re.compile(r"[^\s,、\[({]+")

Row = list[object]


def read_board(board: object) -> Array:
    """The ranks of a board given as text, as a list of rows, or as a list of 16 tiles."""
    board = board.tolist() if isinstance(board, np.ndarray) else board
    named = {"typed": quote(board), "cure": _CURE}
    if isinstance(board, str):
        rows = _rows_of(board)
    elif isinstance(board, list | tuple) and all(isinstance(row, str) and "|" in row for row in board):
        rows = _rows_of("\n".join(board))
    elif isinstance(board, list | tuple):
        rows = [_row_of(item) for item in board]
    else:
        raise NotationError(_NOT_A_BOARD(**named))
    tiles = [tile for row in rows for tile in row]
    if len(rows) == 4:
        for number, row in enumerate(rows, 1):
            if len(row) != 4:
                raise NotationError(_ROW_SIZE(number=number, count=len(row), typed=quote(row), cure=_CURE))
    elif len(tiles) != 16:
        raise NotationError(_CELL_COUNT(count=len(tiles), **named))
    elif len(rows) != 1 and len(rows) != 16:  # either way the tiles are simply listed
        raise NotationError(_ROW_COUNT(count=len(rows), **named))
    return np.array([_rank_of(tile) for tile in tiles], np.uint8)


def write_board(cells: Array) -> list[list[int]]:
    """Four rows of tile values."""
    return [[1 << rank if rank else 0 for rank in row] for row in cells.reshape(4, 4).tolist()]


def _rows_of(text: str) -> list[Row]:
    bands: list[list[Row]] = [[]]  # the rows between two ruled lines
    lines = re.sub(r"\\n|/", "\n", text.translate(_WALLS)).splitlines()
    walled = any(line.count("|") == 5 and _cells_of(line, walled=True) for line in lines)
    for line in lines:
        if cells := _cells_of(line, walled):
            bands[-1].append(cells)
        elif _RULE.fullmatch(plain(line)):
            bands.append([])
        elif not _CAPTION.fullmatch(plain(line)):
            parts = _ROW_END.split(re.sub(r"array|tensor|dtype=[\w.]+", "", plain(line)))
            bands[-1] += filter(None, map(_TILE.findall, parts))
    bands = [band for band in bands if band]
    if [*map(len, bands)] == [1, 4] and "".join(map(str, bands[0][0])) in _HEADINGS:
        return bands[1]
    if len(bands) == 4:  # a tall cell has blank lines around its number
        bands = [[row for row in band if any(row)] or band[:1] for band in bands]
    return [row for band in bands for row in band]


def _cells_of(line: str, walled: bool) -> Row:
    """The cells of a line from a table or a spreadsheet, where an empty cell is blank. Else none.

    A `walled` table has a bar at each end of its lines.
    """
    for separator in "\t|;,":
        cells = [plain(cell) for cell in line.split(separator)]
        if all(map(_CELL.fullmatch, cells)):
            if walled and separator == "|" and len(cells) > 2 and not cells[0] + cells[-1]:
                return [*cells[1:-1]]
            if len(cells) == 4:
                return [*cells]
    return []


def _row_of(item: object) -> Row:
    if isinstance(item, str):
        return [tile for row in _rows_of(item) for tile in row] or [item]
    return list(item) if isinstance(item, list | tuple) else [item]


def _rank_of(tile: object) -> int:
    if _EMPTY.fullmatch(text := plain(str(tile))):
        return 0
    if not (number := _NUMBER.fullmatch(text)):
        raise NotationError(_NOT_A_NUMBER(typed=quote(tile)))
    if (value := int(number[1].replace(",", ""))) not in _RANKS:
        raise IllegalError(_NO_SUCH_TILE(typed=quote(value), most=1 << TOP_RANK))
    return _RANKS[value]
