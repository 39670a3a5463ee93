"""What the card games share in reading cards as people type them."""

import re

from movewise.core.errors import NotationError, quote
from movewise.core.text import plain

_SPELLINGS = {
    **{"小王": " B ", "大王": " R ", "10": "T"},
    **{"♤": "♠", "♡": "♥", "♧": "♣", "♢": "♦"},
    **{"黑桃": "♠", "红桃": "♥", "红心": "♥", "梅花": "♣", "方块": "♦", "方片": "♦"},
}
_SPELLING = re.compile("|".join(_SPELLINGS))
_SEPARATORS = re.compile(r"""[\s,;:./|、。·'"‘’“”「」【】《》\[\]()-]+""")


def card_words(cards: object, what: str) -> list[str]:
    """Text, or a list of texts, as upper-case words with `T` for ten and `B` and `R` for the named jokers."""
    items = cards if isinstance(cards, list | tuple) else [cards]
    if not all(type(item) in (str, int) for item in items):
        raise NotationError(f"{what} must be cards as text, not {quote(cards)}.")
    text = _SPELLING.sub(lambda match: _SPELLINGS[match[0]], plain(" ".join(map(str, items))).upper())
    return [word for word in _SEPARATORS.split(text) if word]


def is_pass(words: list[str]) -> bool:
    """Whether the words of a move say that the player passes."""
    return "".join(words) in ("PASS", "过", "過", "不出", "不要", "要不起")
