"""Cards and moves as text."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from movewise.core.cards.facts import in_field, too_many
from movewise.core.cards.reader import read_typed
from movewise.core.cards.words import What, is_pass
from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Message, Phrase
from movewise.games.doudizhu import codes
from movewise.games.doudizhu.codes import (
    BID,
    CALLS,
    CARDS,
    DECLINE,
    FIRST_MOVE,
    GROUP,
    PASS,
    RANKS,
    SMALL_JOKER,
)

_NAMES = {
    "B": Phrase("the_small_joker", "the small joker", "小王")(),
    "R": Phrase("the_big_joker", "the big joker", "大王")(),
}
_NOT_A_PLAY = Phrase(
    "not_a_combination",
    "{what}, {typed}, is not a combination that can be played. It was read as {cards}.",
    "{what} {typed} 不是能出的牌型。它被读作 {cards}。",
)
# Like fours in a row, four 2s with two pairs are beaten by bombs alone.
_FOURS_IN_A_ROW = int(FIRST_MOVE[codes.FIRST_BOMB - 1])


class Play(NamedTuple):
    """A play or a pass, by our rules or by those of another table."""

    cards: int
    readings: tuple[int, ...]  # the moves of ours that it may count as, the usual one first

    @property
    def odd(self) -> bool:
        """Whether our rules lack this play."""
        return self.cards not in move_codes()

    def __str__(self) -> str:
        return write_cards(self.cards) or "pass"


def counts_of(cards: int) -> list[int]:
    """The number of cards of each rank."""
    cards = int(cards)
    return [(cards >> shift) & 15 for shift in range(0, 60, 4)]


def cards_of(counts: Sequence[int]) -> int:
    """The reverse of `counts_of`."""
    return sum(count << (4 * rank) for rank, count in enumerate(counts))


def count_cards(cards: int) -> int:
    """How many cards there are."""
    return sum(counts_of(cards))


def without(cards: int, taken: int) -> int:
    """The cards that are left when those of `taken` that are among them go."""
    return cards_of(
        [max(0, have - take) for have, take in zip(counts_of(cards), counts_of(taken), strict=True)]
    )


def check_counts(counts: Sequence[int], where: Message) -> None:
    """Refuse more cards of a rank than the pack has."""
    for rank, count in enumerate(counts):
        if count > (most := 1 if rank >= SMALL_JOKER else 4):
            raise too_many(count, _NAMES.get(RANKS[rank], RANKS[rank]), most, where)


def read_cards(cards: object, what: What, *, play: bool = False) -> int:
    """Cards as people type them. Suits are allowed and ignored."""
    ranks = [card.rank for card in read_typed(cards, what, play=play)]
    counts = [ranks.count(rank) for rank in RANKS]
    check_counts(counts, in_field(what, cards))
    return cards_of(counts)


def write_cards(cards: int) -> str:
    """Cards from low to high."""
    return "".join(rank * count for rank, count in zip(RANKS, counts_of(cards), strict=True))


@functools.cache
def move_codes() -> dict[int, int]:
    """The code of each play, by its cards."""
    return {cards: code for code, cards in enumerate(CARDS.tolist())}


def read_any_play(typed: object, what: What) -> Play:
    """A play that somebody has made, perhaps one that only other tables allow."""
    cards = 0 if is_pass(typed, what) else read_cards(typed, what, play=True)
    if not (found := readings(cards)):
        raise IllegalError(_NOT_A_PLAY(what=what, typed=quote(typed), cards=write_cards(cards)))
    return Play(cards, found)


def read_play(typed: object, what: What) -> int:
    """The code of a play of our rules, or of a pass. No cards at all is a pass too."""
    play = read_any_play(typed, what)
    if play.odd:
        raise IllegalError(_NOT_A_PLAY(what=what, typed=quote(typed), cards=str(play)))
    return play.readings[0]


@functools.lru_cache(1 << 12)
def readings(cards: int) -> tuple[int, ...]:
    """The moves of ours that these cards count as at some table.

    Our own reading comes first. Other tables let any cards be carried, and allow fours in a row.
    """
    found, size = [move_codes()[cards]] if cards in move_codes() else [], count_cards(cards)
    if size < 6:
        return tuple(found)
    counts = np.array(counts_of(cards))
    if fours_in_a_row(cards):
        found.append(_FOURS_IN_A_ROW)
    firsts = FIRST_MOVE[:-1]
    carried = counts - codes.rank_counts(codes.MAIN)
    pairs = np.isin(codes.KIND, (codes.TRIO_PAIR_CHAIN, codes.FOUR_TWO_PAIR))
    fitting = (carried >= 0).all(axis=1) & (codes.rank_counts(CARDS[firsts]).sum(axis=1) == size)
    fitting &= ~pairs | (carried % 2 == 0).all(axis=1)
    others = firsts[fitting].tolist()[::-1]
    return (*found, *(move for move in others if GROUP[move] not in GROUP[found]))


def fours_in_a_row(cards: int) -> int:
    """The top rank of two or more fours in a row, bare or with one or two solos or pairs for each; else 0."""
    counts, tops = counts_of(cards), [0]
    for length in range(2, 6):
        carried = sum(counts) - 4 * length
        if carried in (0, length, 2 * length) or (carried == 4 * length and not any(n % 2 for n in counts)):
            tops += [end - 1 for end in range(length, codes.TWO + 1) if {*counts[end - length : end]} == {4}]
    return max(tops)


@functools.cache
def write_move(move: int) -> str:
    """A play, `pass`, a bid or a call."""
    if move >= DECLINE:
        return CALLS[move - DECLINE]
    return f"bid {move - BID}" if move >= BID else "pass" if move == PASS else write_cards(CARDS[move])
