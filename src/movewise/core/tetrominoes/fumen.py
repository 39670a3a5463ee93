"""Fumen, the code in which Tetris players share boards: `v115@9gF8DeF8DeF8DeF8NeAgH`.

Its data is numbers in base 64, lowest digit first. A page has a field, a piece with some flags, and perhaps a
comment. The field is runs of equal cells, row by row from the top, with a last row under the floor.
"""

import re
import string
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from movewise.core.errors import NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.text import plain

WIDTH = 10
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_CELLS = ".ILOZTJSG"  # by their numbers; G is garbage
_UNCHANGED = 8  # a run holds its change from the page before, plus this
_ROWS = {"115": 24, "110": 22}  # by version
_START = re.compile(r"[vmd]([0-9]{3})(?:@|%40)", re.IGNORECASE)
_QUIZ = re.compile(r"#Q=\[([IOTSZJL]?)\]\(([IOTSZJL]?)\)([IOTSZJL]*)")

_BROKEN = Phrase(
    "broken_fumen",
    "The fumen {typed} is cut short or damaged. Copy all of it again.",
    "fumen 代码 {typed} 不完整或已损坏。请重新完整地复制一遍。",
)
_VERSION = Phrase(
    "fumen_version",
    "The fumen {typed} is of version {version}, and only 115 and 110 can be read. Export it again.",
    "fumen 代码 {typed} 的版本是 {version}，但只能读取 115 和 110。请重新导出。",
)
_FIRST_PAGE = Phrase(
    "assumed_first_page",
    "The fumen has several pages, and the first is read. For another, export that page alone.",
    "这个 fumen 有多页，读取的是第一页。如果要用别的页，请单独导出那一页。",
)
_NOT_PLACED = Phrase(
    "assumed_piece_not_placed",
    "The {piece} that the fumen shows being placed is not taken as part of the board.",
    "fumen 里正在放置的 {piece} 不算作棋盘的一部分。",
)
_OTHER_PIECE = Phrase(
    "assumed_own_piece",
    "The fumen's current piece is {piece}. You gave another, so its other pieces are not used either.",
    "fumen 里的当前方块是 {piece}。你给出的是另一个方块，所以 fumen 里的其他方块也没有采用。",
)


class Page(NamedTuple):
    """The first page of a fumen. A piece is a letter, or empty if there is none."""

    rows: list[str]  # from the top of the stack down, with . for empty and else a piece's letter or G
    drawn: str  # the piece that the page shows being placed, which is not in `rows`
    hold: str  # this and `queue` come from a quiz comment, such as #Q=[S](T)IO
    queue: str  # the current piece first
    more: bool  # whether other pages follow


def unpack_fumen(position: Mapping[str, Any]) -> tuple[Mapping[str, Any], list[Message]]:
    """A position whose `board` is rows, if it was a fumen, and what had to be assumed.

    The fumen supplies `piece`, `next` and `hold`, if it names them and the position has no other `piece`.
    """
    if not (page := read_fumen(position.get("board"))):
        return position, []
    notes = [_FIRST_PAGE()] * page.more + [_NOT_PLACED(piece=page.drawn)] * bool(page.drawn)
    queue = page.queue or page.drawn
    if position.get("piece") and plain(str(position["piece"])).upper() != queue[:1]:
        notes += [_OTHER_PIECE(piece=page.queue[0])] if page.queue else []
        queue = ""
    named = {"piece": queue[0], "next": queue[1:], "hold": page.hold} if queue else {}
    told = {key: value for key, value in named.items() if not position.get(key)}
    return {**position, **told, "board": page.rows}, notes


def read_fumen(typed: object) -> Page | None:
    """The first page of a fumen, bare or in a link. None if this is no fumen."""
    if not isinstance(typed, str) or len(parts := _START.split(plain(typed), maxsplit=1)) == 1:
        return None
    _, version, rest = parts
    if version not in _ROWS:
        raise NotationError(_VERSION(typed=quote(typed), version=version))
    data = re.sub(r"[?\s]", "", re.split("[&#]", unquote(rest))[0])  # editors put a ? at each line's end
    try:
        return _first_page([_DIGITS.index(digit) for digit in reversed(data)], WIDTH * _ROWS[version])
    except (ValueError, IndexError):
        raise NotationError(_BROKEN(typed=quote(typed))) from None


def _first_page(digits: list[int], size: int) -> Page:
    """`digits` is the data from its end to its start, and `size` the number of cells in a field."""

    def take(count: int) -> int:
        return sum(digits.pop() << 6 * place for place in range(count))

    cells, runs = "", 0
    while len(cells) < size:
        change, length = divmod(take(2), size)
        cells, runs = cells + _CELLS[change - _UNCHANGED] * (length + 1), runs + 1
        if change < _UNCHANGED or len(cells) > size:
            raise ValueError("not a field")
    repeats = take(1) if runs == 1 and cells[0] == "." else 0  # of the empty field, on later pages
    place, piece = divmod(take(3), 8)
    flags, comment = place // (4 * size), ""
    if flags & 0b1000:  # four characters of the comment are packed in each five digits
        length = take(2)
        groups = [take(5) for _ in range(0, length, 4)]
        comment = "".join(chr(32 + group // 96**i % 96) for group in groups for i in range(4))[:length]
    quiz = _QUIZ.match("".join(unquote(comment).split()).upper())
    rows = [cells[start : start + WIDTH] for start in range(0, size - WIDTH, WIDTH)]
    while rows and rows[0] == "." * WIDTH:
        del rows[0]
    hold, queue = (quiz[1], quiz[2] + quiz[3]) if quiz else ("", "")
    return Page(rows, _CELLS[piece].strip("."), hold, queue, bool(digits or repeats))
