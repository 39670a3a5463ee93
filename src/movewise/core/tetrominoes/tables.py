"""What both Tetris games refuse at a table of the app."""

from movewise.core.errors import UserError
from movewise.core.messages import Phrase

MOST_PIECES = 100_000  # a table keeps every position, for the review
_TOO_LONG = Phrase(
    "table_max_pieces",
    "In the app, `max_pieces` must be from 1 to {most}.",
    "在网页里，`max_pieces` 必须在 1 到 {most} 之间。",
)
OUT_OF_REACH = Phrase(
    "out_of_reach", "The falling piece can no longer reach that place.", "下落中的方块已经到不了那个位置了。"
)


def check_length(max_pieces: int) -> None:
    if not 0 < max_pieces <= MOST_PIECES:
        raise UserError(_TOO_LONG(most=MOST_PIECES))
