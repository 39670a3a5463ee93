"""The words of a card position, and what its fields are called in a message."""

import re

from movewise.core.errors import NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.text import plain

What = str | Message  # the field in which something was typed

HAND = Phrase("the_hand", "The hand", "手牌")()
BEAT = Phrase("the_beat", "The move to beat", "要压的牌")()
GONE = Phrase("the_gone", "`gone`", "已出的牌")()
MOVE = Phrase("the_move", "The move", "这手牌")()
HISTORY_MOVE = Phrase("the_history_move", "Move {number} of the history", "出牌记录的第 {number} 手")
OTHER_HAND = Phrase("the_other_hand", "Hand {number} of `others`", "其他人的第 {number} 副手牌")

_NOT_TEXT = Phrase(
    "cards_not_text",
    "{what} must be cards as text, not {typed}.",
    "{what}应当是写成文字的牌，而不是 {typed}。",
)
_TOO_LONG = Phrase(
    "cards_too_long",
    "{what}, {typed}, is over the limit of {limit} characters.",
    "{what} {typed} 超过了 {limit} 个字符的上限。",
)
_LIMIT = 2000
SEPARATORS = re.compile(r"""[\s,;:./|、。·'"‘’“”「」【】《》\[\](){}+&_!-]+""")
PASS_WORDS = re.compile("pass(?:ed|es)?|要不起|管不上|不出|不要|不跟|过牌|过|過", re.IGNORECASE)


class UnreadableError(Exception):
    """Why some cards cannot be read. The reader adds the gaps `what` and `typed`, and tells the user."""

    def __init__(self, phrase: Phrase, **values: object) -> None:
        self.phrase, self.values = phrase, values


def text_of(typed: object, what: What) -> str:
    """Text, or a list of texts and numbers, as one text."""
    items = typed if isinstance(typed, list | tuple) else [typed]
    if not all(isinstance(item, str) or (type(item) is int and abs(item) < 10**30) for item in items):
        raise NotationError(_NOT_TEXT(what=what, typed=quote(typed)))
    if len(text := plain(" ".join(map(str, items)))) > _LIMIT:
        raise NotationError(_TOO_LONG(what=what, typed=quote(typed), limit=_LIMIT))
    return text


def words_of(text: str) -> list[str]:
    """The parts of a text between its spaces and punctuation."""
    return [word for word in SEPARATORS.split(text) if word]


def is_pass(typed: object, what: What) -> bool:
    """Whether a move says that the player passes. A move of no cards at all does so too."""
    word = "".join(words_of(text_of(typed, what)))
    return word.lower() in ("", "p", "none", "无") or bool(PASS_WORDS.fullmatch(word))
