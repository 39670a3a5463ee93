"""Why a person's move at a table is not played."""

from collections.abc import Sequence

from movewise.core.errors import IllegalError
from movewise.core.messages import Message, Phrase

OVER = Phrase("over", "The game is over.", "本局已经结束。")
WAIT = Phrase("wait", "It is not your turn.", "还没轮到你。")
ILLEGAL = Phrase("illegal", "That move is not legal now.", "现在不能这样走。")
NOT_HELD = Phrase("not_held", "You do not hold those cards.", "你没有这些牌。")
_MUST_LEAD = Phrase("must_lead", "You lead, so you cannot pass.", "轮到你先出，不能不出。")
_NO_COMBINATION = Phrase("no_combination", "Those cards are not a combination.", "这些牌不成牌型。")
_TOO_LOW = Phrase(
    "too_low",
    "That does not beat the last play: it needs the same type and a higher rank, or a bomb.",
    "管不上：需要同牌型且更大的牌，或者炸弹。",
)
_AMBIGUOUS = Phrase(
    "ambiguous", "Those cards can be read in several ways. Choose one.", "这些牌有几种出法，请选一种。"
)


class RefusedError(IllegalError):
    """`readings` are the moves that the chosen cards could mean, if there are several."""

    def __init__(self, reason: Message, readings: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.code, self.readings = reason.phrase.code, list(readings)


def refuse_cards(cards: Sequence[str], readings: Sequence[int], fitting: Sequence[str]) -> RefusedError:
    """The refusal of cards that are not one legal move. Of their `readings`, those in `fitting` are legal."""
    if fitting:
        return RefusedError(_AMBIGUOUS(), fitting)
    return RefusedError((_MUST_LEAD if not cards else _TOO_LOW if readings else _NO_COMBINATION)())
