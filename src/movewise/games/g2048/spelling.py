"""Reading a board in the many ways that people type and paste one."""

import re

import numpy as np

from movewise.core.arrays import Array
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain, whole_number
from movewise.games.g2048.rules import TOP_RANK

_RANKS = {0: 0} | {1 << rank: rank for rank in range(1, TOP_RANK + 1)}
_EMPTY = (".", "-", "_", "·")
_ROW_END = re.compile(r"[/;|\])。]")
_TILE = re.compile(r"[^\s,、\[(]+")

_TILE_NAME = Phrase("the_tile", "A tile", "格子里的数字")()
_CURE = Phrase(
    "how_to_give_tiles",
    'Give four rows of four tiles, with 0 for empty, such as "{example}".',
    "请给出四行，每行四个数字，空格写 0，例如 {example}。",
)(example="2 2 0 0 / 0 4 0 0 / 0 0 0 0 / 0 0 0 8")
_NOT_A_GRID = Phrase("not_a_grid", "The board cannot be {typed}. {cure}", "棋盘不能是 {typed}。{cure}")
_ROW_OF_TILES = Phrase(
    "row_of_tiles",
    "Row {number} of the board needs 4 cells, not {count}. {cure}",
    "棋盘第 {number} 行应有 4 格，而不是 {count} 格。{cure}",
)
_COUNT_OF_TILES = Phrase(
    "count_of_tiles",
    "The board needs 16 cells, not {count}. {cure}",
    "棋盘应有 16 格，而不是 {count} 格。{cure}",
)
_ROWS_OF_TILES = Phrase(
    "rows_of_tiles", "The board needs 4 rows, not {count}. {cure}", "棋盘应有 4 行，而不是 {count} 行。{cure}"
)
_NO_SUCH_TILE = Phrase(
    "no_such_tile",
    "There is no tile {typed}. Tiles are the powers of two from 2 to {top}, and 0 is an empty cell.",
    "没有 {typed} 这个数字。数字应是 2 到 {top} 之间的 2 的幂，0 表示空格。",
)


def read_board(board: object) -> Array:
    """The ranks of a board given as text, as a list of rows, or as a list of 16 tiles."""
    if isinstance(board, str):
        rows = _rows_of(board)
    elif isinstance(board, list | tuple):
        rows = [_row_of(item) for item in board]
    else:
        raise NotationError(_NOT_A_GRID(typed=quote(board), cure=_CURE))
    tiles = [tile for row in rows for tile in row]
    if len(rows) == 4:
        for number, row in enumerate(rows, 1):
            if len(row) != 4:
                raise NotationError(_ROW_OF_TILES(number=number, count=len(row), cure=_CURE))
    elif len(tiles) != 16:
        raise NotationError(_COUNT_OF_TILES(count=len(tiles), cure=_CURE))
    elif len(rows) != 1 and len(rows) != 16:  # either way the tiles are simply listed
        raise NotationError(_ROWS_OF_TILES(count=len(rows), cure=_CURE))
    return np.array([_rank_of(tile) for tile in tiles], np.uint8)


def write_board(cells: Array) -> list[list[int]]:
    """Four rows of tile values."""
    return [[1 << rank if rank else 0 for rank in row] for row in cells.reshape(4, 4).tolist()]


def _rows_of(text: str) -> list[list[object]]:
    rows: list[list[object]] = []
    for line in text.splitlines():
        fields = [plain(field) for field in line.split("\t")]
        if len(fields) == 4 and all(re.fullmatch(r"\d*", field) for field in fields):
            rows.append([field or 0 for field in fields])  # from a spreadsheet, whose empty cells are blank
        else:
            rows += filter(None, map(_TILE.findall, _ROW_END.split(plain(line))))
    return rows


def _row_of(item: object) -> list[object]:
    if isinstance(item, str):
        return [tile for row in _rows_of(item) for tile in row]
    return list(item) if isinstance(item, list | tuple) else [item]


def _rank_of(tile: object) -> int:
    if isinstance(tile, str) and plain(tile) in _EMPTY:
        return 0
    value = whole_number(tile, _TILE_NAME)
    if value not in _RANKS:
        raise IllegalError(_NO_SUCH_TILE(typed=quote(value), top=1 << TOP_RANK))
    return _RANKS[value]
