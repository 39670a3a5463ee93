"""What both Tetris games read of a position in the same way: its board's key, its piece and its preview."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from movewise.core.errors import NotationError, quote
from movewise.core.game import ENDED, TRUNCATED
from movewise.core.messages import Message, Phrase
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.pieces import read_pieces

ENDINGS = {ENDED: "Game over.", TRUNCATED: "Reached the cap."}  # by a state's status

_KEY_MISSING = Phrase("key_missing", "The position has no `{key}`. {help}.", "请给出 `{key}`。")
ONE_PIECE = Phrase(
    "one_piece",
    "`{key}` must be one of {pieces}, not {typed}.",
    "`{key}` 应是 {pieces} 中的一个，而不是 {typed}。",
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
ANY_BAG = Phrase(
    "assumed_any_bag",
    "Any piece can follow those shown, since the position does not tell the bag.",
    "局面没有说明这一包还剩什么，所以假定后面可能出现任何方块。",
)


def require_board_and_piece(position: Mapping[str, Any], helps: Mapping[str, str]) -> None:
    for key in ("board", "piece"):
        if key not in position:
            raise NotationError(_KEY_MISSING(key=key, help=helps[key]))


def read_queue(position: Mapping[str, Any]) -> list[int]:
    """The piece, and then all of `next`."""
    queue = read_pieces(position["piece"], "piece")
    if len(queue) != 1:
        raise NotationError(ONE_PIECE(key="piece", pieces=", ".join(PIECES), typed=quote(position["piece"])))
    return queue + read_pieces(position.get("next", ""), "next")


def unused_next(queue: Sequence[int], preview: int) -> list[Message]:
    """What to tell the user if the queue is longer than the rules show."""
    count = len(queue) - 1 - preview
    return [_UNUSED_NEXT(preview=preview, count=count)] if count > 0 else []


def hanging_cells(rows: Sequence[str], note: Phrase = _HANGING) -> list[Message]:
    """What to tell the user if the board may show the falling piece."""
    return [note()] * any("#" in above and "#" not in below for above, below in itertools.pairwise(rows))
