"""Cards as one integer, and the table of all 27,472 moves.

A set of cards keeps the count of each of the 15 ranks in four bits, the 3s lowest. Adding and removing
cards are then `+` and `-`, and one operation can ask a question of every rank at once.

A move's code is its row in the table. Moves that differ only in the cards carried form a *group*, and
groups that differ only in their main rank form a *family*. Both are runs of rows, weakest first.
"""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from movewise.core.arrays import Array, Ints
from movewise.core.bits import count_bits
from movewise.core.kernel import kernel

RANKS = "3456789TJQKA2BR"
ACE, TWO, SMALL_JOKER, BIG_JOKER = 11, 12, 13, 14
ONES = 0x111_1111_1111_1111  # one card of each rank
JOKERS = 0x110_0000_0000_0000
PACK = 4 * (ONES - JOKERS) + JOKERS

KINDS = (
    *("pass", "solo", "pair", "trio", "trio_solo", "trio_pair", "solo_chain", "pair_chain", "trio_chain"),
    *("trio_solo_chain", "trio_pair_chain", "four_two_solo", "four_two_pair", "bomb", "rocket"),
)
SOLO, PAIR, TRIO, TRIO_SOLO, TRIO_PAIR, SOLO_CHAIN, PAIR_CHAIN, TRIO_CHAIN = range(1, 9)
TRIO_SOLO_CHAIN, TRIO_PAIR_CHAIN, FOUR_TWO_SOLO, FOUR_TWO_PAIR, BOMB, ROCKET = range(9, 15)

# Kind, cards of each main rank, numbers of main ranks, units carried for each main rank, cards in a unit.
_SHAPES = (
    (SOLO, 1, [1], 0, 0),
    (PAIR, 2, [1], 0, 0),
    (TRIO, 3, [1], 0, 0),
    (TRIO_SOLO, 3, [1], 1, 1),
    (TRIO_PAIR, 3, [1], 1, 2),
    (SOLO_CHAIN, 1, range(5, 13), 0, 0),
    (PAIR_CHAIN, 2, range(3, 11), 0, 0),
    (TRIO_CHAIN, 3, range(2, 7), 0, 0),
    (TRIO_SOLO_CHAIN, 3, range(2, 6), 1, 1),
    (TRIO_PAIR_CHAIN, 3, range(2, 5), 1, 2),
    (FOUR_TWO_SOLO, 4, [1], 2, 1),
    (FOUR_TWO_PAIR, 4, [1], 2, 2),
    (BOMB, 4, [1], 0, 0),
)


@kernel
def count_of(cards: int, rank: int) -> int:
    """How many of the cards have this rank."""
    return (cards >> (4 * rank)) & 15


@kernel
def holds(hand: int, cards: int) -> bool:
    """Whether `hand` has all of `cards`. Each rank is lent an 8, and only one that runs short spends it."""
    return ((hand | 8 * ONES) - cards) & (8 * ONES) == 8 * ONES


@kernel
def ranks_with(cards: int, least: int) -> int:
    """One card of each rank held `least` times or more: adding `8 - least` carries those into the 8s bit."""
    return ((cards + (8 - least) * ONES) >> 3) & ONES


@kernel
def chain_starts(cards: int, width: int, length: int) -> int:
    """One card of each rank that starts `length` ranks in a row, all held `width` times or more."""
    starts = ranks_with(cards, width)
    for _ in range(1, length):
        starts &= starts >> 4
    return starts


@kernel
def size_of(cards: int) -> int:
    """How many cards there are, from the 1s, 2s and 4s bits of the counts."""
    return count_bits(cards & ONES) + 2 * count_bits(cards & 2 * ONES) + 4 * count_bits(cards & 4 * ONES)


def rank_counts(cards: Array) -> Array:
    """For sets of cards in any shape: a last axis with each rank's count."""
    counts: Array = cards[..., None] >> 4 * np.arange(15) & 15
    return counts


@functools.cache
def _loads(units: int, unit: int) -> Ints:
    """Every way to carry `units` solos or pairs: never four of a rank, and never both jokers."""
    choices = itertools.combinations_with_replacement([unit << (4 * rank) for rank in range(15)], units)
    loads = np.array([sum(choice) for choice in choices], np.int64)
    counts = rank_counts(loads)
    allowed: Ints = loads[(counts.max(axis=1) < 4) & (counts[:, SMALL_JOKER:].sum(axis=1) < 2)]
    return allowed


def _groups() -> Iterator[tuple[int, int, int, int, Ints]]:
    """Each group's kind, number of main ranks, lowest main rank, main cards and possible loads."""
    yield 0, 0, 0, 0, _loads(0, 0)
    for kind, width, lengths, units, unit in _SHAPES:
        for length in lengths:
            top = BIG_JOKER if kind == SOLO else TWO if length == 1 else ACE
            for rank in range(top - length + 2):
                main = sum(1 << (4 * r) for r in range(rank, rank + length))
                loads = _loads(units * length, unit)
                loads = loads[loads & (15 * main) == 0]
                for neighbour in (rank - 1, rank + length):  # a trio there would lengthen the chain
                    if 0 <= neighbour <= ACE:
                        loads = loads[(loads >> (4 * neighbour)) & 15 != 3]
                yield kind, length, rank, width * main, loads
    yield ROCKET, 1, SMALL_JOKER, JOKERS, _loads(0, 0)


_ALL = list(_groups())

# By group.
KIND, LENGTH, RANK, MAIN = (np.array([group[column] for group in _ALL]) for column in range(4))
WIDTH = (MAIN >> 4 * RANK) & 15  # cards of each main rank
FIRST_MOVE = np.cumsum([0] + [len(group[4]) for group in _ALL])  # and one past the last group's
FAMILY_END = np.searchsorted(16 * KIND + LENGTH, 16 * KIND + LENGTH, side="right")
KIND_END = np.searchsorted(KIND, KIND, side="right")
GROUPS = len(_ALL)
FIRST_BOMB = int(np.searchsorted(KIND, BOMB))

# By move.
CARDS = np.concatenate([main + loads for *_, main, loads in _ALL])
GROUP = np.repeat(np.arange(GROUPS), np.diff(FIRST_MOVE)).astype(np.int16)
PASS = 0
BID = len(CARDS)  # the code of `bid n` is BID + n
DECLINE, CALL, ROB, STAY, DOUBLE = range(BID + 4, BID + 9)  # under `auction=rob` and `doubling=true`
CALLS = ("decline", "call", "rob", "stay", "double")  # their names, from DECLINE
#: By a code less BID: the bid of 0 to 3 that a call is most like, for networks that have a column for each.
LIKE_BID = np.array([0, 1, 2, 3, 0, 1, 2, 0, 3])
