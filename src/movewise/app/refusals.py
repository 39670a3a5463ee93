"""Why a user's move is not played. The pages translate each `code`."""

from collections.abc import Sequence

from movewise.core.errors import IllegalError

_REASONS = {
    "over": "The game is over.",
    "wait": "It is not your turn.",
    "illegal": "That move is not legal now.",
    "not_held": "You do not hold those cards.",
    "must_lead": "You lead, so you cannot pass.",
    "no_combination": "Those cards are not a combination.",
    "too_low": "That does not beat the last play: it needs the same type and a higher rank, or a bomb.",
    "bid_first": "Bid first.",
    "tribute": "The tribute is your highest card that is not wild.",
    "back": "Return one card from 2 to 10 that is not of the level, or else your lowest.",
    "ambiguous": "Those cards can be read in several ways. Choose one.",
}


class RefusedError(IllegalError):
    def __init__(self, code: str, readings: Sequence[str] = ()) -> None:
        super().__init__(_REASONS[code])
        self.code, self.readings = code, list(readings)
