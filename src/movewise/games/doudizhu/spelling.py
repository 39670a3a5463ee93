"""Cards and moves as text."""

import functools
import re

from movewise.core.cards import card_words, is_pass
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.games.doudizhu.codes import BID, CARDS, PASS, RANKS, SMALL_JOKER

_NAMES = {"B": "the small joker", "R": "the big joker"}


def counts_of(cards: int) -> list[int]:
    """The number of cards of each rank."""
    return [(int(cards) >> (4 * rank)) & 15 for rank in range(15)]


def check_counts(counts: list[int], where: str) -> None:
    """Refuse more cards of a rank than the pack has."""
    for rank, count in enumerate(counts):
        most = 1 if rank >= SMALL_JOKER else 4
        if count > most:
            name = _NAMES.get(RANKS[rank], RANKS[rank])
            raise IllegalError(f"There are {count} of {name} in {where}, but the pack has only {most}.")


def read_cards(cards: object, what: str) -> int:
    """Cards as people type them. Suits are allowed and ignored."""
    words = card_words(cards, what)
    text = "".join(words)
    # D is the big joker, unless other suit letters, or more Ds than the pack has jokers, show it is diamonds.
    if re.search("[SHC]", text) or text.count("D") > 1:
        text = "".join(word.replace("D", "♦") if re.search("[2-9TJQKA]", word) else word for word in words)
    if re.search("^[SHC♠♥♣♦]{2}|[SHC♠♥♣♦]{3}|[SHC♠♥♣♦]{2}$|^[SHC♠♥♣♦]$", text):
        raise NotationError(f"{what} has a suit with no rank: {quote(cards)}.")
    ranks = re.sub("[SHC♠♥♣♦]", "", text).replace("X", "B").replace("D", "R")
    if stray := re.search(f"[^{RANKS}]", ranks):
        raise NotationError(
            f"{what} has {stray[0]!r}, which is not a card. The cards are {RANKS}; 10 is also T."
        )
    counts = [ranks.count(rank) for rank in RANKS]
    check_counts(counts, what.lower())
    return sum(count << (4 * rank) for rank, count in enumerate(counts))


def write_cards(cards: int) -> str:
    """Cards from low to high."""
    return "".join(rank * count for rank, count in zip(RANKS, counts_of(cards), strict=True))


@functools.cache
def move_codes() -> dict[int, int]:
    """The code of each play, by its cards."""
    return {cards: code for code, cards in enumerate(CARDS.tolist())}


def read_play(play: object, what: str) -> int:
    """The code of a play or a pass. No cards at all is a pass too."""
    if is_pass(card_words(play, what)):
        return PASS
    cards = read_cards(play, what)
    if cards not in move_codes():
        raise IllegalError(f"{what}, {write_cards(cards)}, is not a combination that can be played.")
    return move_codes()[cards]


@functools.cache
def write_move(move: int) -> str:
    """A play, `pass`, or a bid."""
    return f"bid {move - BID}" if move >= BID else write_cards(CARDS[move]) or "pass"
