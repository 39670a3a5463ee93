"""Cards as people and programs write them. What can mean two things is refused, and never guessed."""

import functools
import re
from typing import NamedTuple

from movewise.core.cards.letters import read_cased_jokers, read_numbers, settle_letters
from movewise.core.cards.talk import BIG, SMALL, WILD, check_names, spell_out, unclear_count
from movewise.core.cards.words import UnreadableError, What, text_of, words_of
from movewise.core.errors import NotationError, quote
from movewise.core.messages import Phrase

_NOT_A_CARD = Phrase(
    "not_a_card",
    "{what}, {typed}, has {part}, which is not a card. The ranks are 2 to 10 (or T), J, Q, K and A, the "
    "suits are S, H, C, D or ♠♥♣♦, and the jokers are B (small) and R (big).",
    "{what} {typed} 里的 {part} 不是牌。点数是 2 到 10（或 T）、J、Q、K、A，花色是 S、H、C、D 或 ♠♥♣♦，"
    "小王是 B，大王是 R。",
)
_LOOSE_SUIT = Phrase(
    "suit_without_rank",
    "{what}, {typed}, has a suit with no rank. Write each suit beside its rank, as in ♠3 ♥4.",
    "{what} {typed} 里有花色没有点数。请把花色写在点数旁边，例如 ♠3 ♥4。",
)
_SUITS, _RANKS = "♠♥♣♦", "[2-9TJQKA]"
_LETTERS = dict(zip(_SUITS, "SHCD", strict=True))
_FIXED = {SMALL: ("S", "B"), BIG: ("H", "R"), WILD: ("H", "*")}
_UNSUITED = f"[{SMALL}{BIG}{WILD}]"
_PAIRED = re.compile(f"[{_SUITS}]{_RANKS}|{_RANKS}[{_SUITS}]|{_UNSUITED}")


class Card(NamedTuple):
    suit: str  # S, H, C or D; empty where none was given
    rank: str  # 2 to 9, T, J, Q, K, A, B or R; * for a card that was only called a wild

    def __str__(self) -> str:
        return self.suit + self.rank


def read_typed(typed: object, what: What, *, two_packs: bool = False, play: bool = False) -> tuple[Card, ...]:
    """The cards of a text or a list. `play` says that they are one move, which settles some spellings."""
    try:
        return _read(read_numbers(typed, text_of(typed, what), play), two_packs, play)
    except UnreadableError as error:
        raise NotationError(error.phrase(what=what, typed=quote(typed), **error.values)) from None


@functools.lru_cache(1 << 12)
def _read(typed: str, two_packs: bool, play: bool) -> tuple[Card, ...]:
    text = " ".join(read_cased_jokers(typed, play).upper().split())
    text = _without_stars(text) if two_packs else text
    words = settle_letters(spell_out(text, two_packs=two_packs, play=play), two_packs=two_packs, play=play)
    words = [
        word.replace(f"♠{SMALL}", SMALL).replace(f"♥{BIG}", BIG) if _is_prefixed(word) else word
        for word in words
    ]
    allowed = f"{_RANKS}|[{_SUITS}{SMALL}{BIG}{WILD * two_packs}]"
    if stray := re.sub(allowed, "", "".join(words))[:1]:
        raise UnreadableError(_NOT_A_CARD, part=quote("wild" if stray == WILD else stray))
    if words_of(typed) and not words:  # only the name of a combination
        raise unclear_count(typed)
    cards = _with_suits(words)
    check_names(text, [card.rank for card in cards], two_packs)
    return cards


def _without_stars(text: str) -> str:
    """A star marks a wild, and a wild is a heart. Before a number it may mean "times", as in 8*4."""
    if unclear := re.search(r"\S+ \* ?[1-8](?![^ ,;、])", text):
        raise unclear_count(unclear[0])
    text = re.sub(rf"(?<![^ ,;、:])({_RANKS}|10)\*(?!\d)", r"H\1 ", text)
    text = re.sub(r"(?<![^ ,;、:])\*", WILD, text)
    return re.sub(rf"([SHCD{_SUITS}](?:{_RANKS}|10)|[H♥])\*(?!\d)", r"\1 ", text)


def _with_suits(words: list[str]) -> tuple[Card, ...]:
    joined = "".join(words)
    if "".join(pairs := _PAIRED.findall(joined)) == joined:
        return tuple(card for pair in pairs for card in _cards(pair, ""))
    cards: list[Card] = []
    heading = ""  # a suit that stands alone goes with the ranks after it
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in _SUITS and re.match(_RANKS, following):
            heading = _LETTERS[word]
        else:
            heading *= not re.search(f"[{_SUITS}]", word)
            cards += _cards(word, heading)
    return tuple(cards)


def _is_prefixed(word: str) -> bool:
    """Whether a word's suits come before their ranks, so that SB and HR in it are the jokers."""
    return not re.match(f"{_UNSUITED}*{_RANKS}[{_SUITS}]", word)


def _cards(word: str, heading: str) -> list[Card]:
    """One suit may serve several ranks, before them or after them: ♠345 or 345♠."""
    cards = [Card(*_FIXED[mark]) for mark in re.findall(_UNSUITED, word)]
    word = re.sub(_UNSUITED, "", word)
    trailing = word[-1:] in _SUITS
    groups = re.findall(f"{_RANKS}+[{_SUITS}]" if trailing else f"[{_SUITS}]?{_RANKS}+", word)
    if "".join(groups) != word:
        raise UnreadableError(_LOOSE_SUIT)
    for group in groups:
        suit = _LETTERS.get(group[-1 if trailing else 0], heading)
        cards += [Card(suit, rank) for rank in group.strip(_SUITS)]
    return cards
