"""How hard a hand is to play out, judged by splitting it into plays.

The search tries every set of chains. What they leave falls into solos, pairs, trios and bombs by itself,
and each trio carries the lowest solo or pair. Bombs stay whole. That takes well under a microsecond for
most hands, so nothing is cached and threads share nothing.
"""

import numpy as np

from movewise.core.arrays import Array
from movewise.core.bits import count_bits, highest_bit, lowest_bit, without_lowest
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.doudizhu.codes import (
    BOMB,
    FAMILY_END,
    GROUPS,
    JOKERS,
    KIND,
    LENGTH,
    MAIN,
    ONES,
    RANK,
    SOLO_CHAIN,
    TRIO_CHAIN,
    WIDTH,
    chain_starts,
    holds,
    ranks_with,
)

_FIRST_CHAIN, _CHAINS_END = (int(group) for group in np.searchsorted(KIND, [SOLO_CHAIN, TRIO_CHAIN + 1]))
_CHAINS = _CHAINS_END - _FIRST_CHAIN
_FIRST_OF_KIND = np.searchsorted(KIND, np.arange(TRIO_CHAIN + 2))
_CHAIN_RANKS = ONES >> 12  # one card of each rank from 3 to ace
#: By group: one card of the lowest main rank of each higher group of its family.
_HIGHER = np.array([sum(1 << 4 * rank for rank in RANK[g + 1 : FAMILY_END[g]]) for g in range(GROUPS)])

# The burden of a solo, pair or trio by rank. A low one needs the lead, and a high one wins it.
_BURDEN = np.array(
    [
        [10, 10, 9, 9, 8, 8, 7, 6, 5, 4, 3, 1, -4, -6, -9],
        [9, 9, 8, 8, 7, 6, 5, 4, 3, 2, 1, -2, -9, 0, 0],
        [7, 7, 6, 6, 5, 4, 3, 2, 1, 0, -1, -4, -11, 0, 0],
    ]
)
_BOMB_BURDEN = -12
_ROCKET_BURDEN = -17
_LEAST_BURDEN = int(_BURDEN.min())
#: For each binary digit of a burden above the least: the `_as_sets` word of all sets that have that digit.
_BURDEN_DIGITS = tuple(
    sum(1 << 4 * int(rank) + int(row) for row, rank in np.argwhere(_BURDEN - _LEAST_BURDEN >> digit & 1))
    for digit in range(5)
)

# A chain, or a set of chains that the search has taken out of a hand.
_CHAIN_SET = np.dtype([(name, "i8") for name in ("cards", "first", "wings", "plays", "losers", "burden")])


@kernel
def new_workspace() -> Array:
    """Room for the chains that `find_chains` lists, and after them for the stack of `judge`."""
    return np.empty(6 * _CHAINS, _CHAIN_SET)


@kernel
def count_replies(cards: int, group: int) -> int:
    """How many higher groups of the same family the cards hold. For a bomb: higher bombs and the rocket."""
    higher = chain_starts(cards, WIDTH[group], LENGTH[group]) & _HIGHER[group]
    return int(count_bits(higher) + ((KIND[group] == BOMB) & holds(cards, JOKERS)))


@kernel
def count_bombs(cards: int) -> int:
    """The rocket counts as one."""
    return count_bits(ranks_with(cards, 4)) + (cards & JOKERS == JOKERS)


@inline_kernel
def find_chains(hand: int, rivals: int, workspace: Array) -> int:
    """List the hand's chains in the workspace and return their number. Any part of the hand can use them."""
    count = 0
    for kind in range(SOLO_CHAIN, TRIO_CHAIN + 1):
        family = _FIRST_OF_KIND[kind]
        starts = chain_starts(hand & 15 * _CHAIN_RANKS, WIDTH[family], LENGTH[family])
        answers = chain_starts(rivals & 15 * _CHAIN_RANKS, WIDTH[family], LENGTH[family])
        while starts and family < _FIRST_OF_KIND[kind + 1]:  # each family is one rank longer than the last
            waiting, length = starts, LENGTH[family]
            while waiting:
                rank, chain = lowest_bit(waiting) // 4, workspace[count]
                chain.cards, chain.wings = MAIN[family + rank], length if kind == TRIO_CHAIN else 0
                chain.losers, chain.burden = highest_bit(answers) > 4 * rank, 6 - (rank + length) // 2
                waiting, count = without_lowest(waiting), count + 1
            family, starts, answers = FAMILY_END[family], starts & starts >> 4, answers & answers >> 4
    return count


@inline_kernel
def judge(hand: int, rivals: int, workspace: Array, chains: int) -> tuple[int, int, int]:
    """The least, over splits, of: plays; plays that `rivals` could beat without a bomb; and burden."""
    beaten = _as_sets(_under_highest(rivals, 1), _under_highest(rivals, 2), _under_highest(rivals, 3))
    least_plays = least_losers = least_burden = 1000
    cards = first = wings = plays = losers = burden = 0
    top = _CHAINS
    while True:
        more_plays, more_losers, more_burden = _judge_sets(hand - cards, wings, beaten)
        least_plays = min(least_plays, plays + more_plays)
        least_losers = min(least_losers, losers + more_losers)
        least_burden = min(least_burden, burden + more_burden)
        for i in range(first, chains):  # never an earlier chain, so that no set is tried twice
            chain = workspace[i]
            if holds(hand - cards, chain.cards):
                larger, top = workspace[top], top + 1
                larger.cards, larger.first, larger.wings = cards + chain.cards, i, wings + chain.wings
                larger.plays, larger.losers = plays + 1, losers + chain.losers
                larger.burden = burden + chain.burden
        if top == _CHAINS:
            return least_plays, least_losers, least_burden
        top -= 1
        taken = workspace[top]
        cards, first, wings = taken.cards, taken.first, taken.wings
        plays, losers, burden = taken.plays, taken.losers, taken.burden


@kernel
def _as_sets(solos: int, pairs: int, trios: int) -> int:
    """Three sets of ranks as one word, in which the lowest three bits of each rank stand for the three."""
    return solos | pairs << 1 | trios << 2


@kernel
def _under_highest(cards: int, width: int) -> int:
    """One card of each rank under the highest that is held `width` times or more."""
    return ((1 << max(0, highest_bit(ranks_with(cards, width)))) - 1) & ONES


@kernel
def _judge_sets(hand: int, wings: int, beaten: int) -> tuple[int, int, int]:
    """Plays, losers and burden of a hand played without chains, after planes carry `wings` units away."""
    rocket = int(hand & JOKERS == JOKERS)
    hand -= rocket * JOKERS
    bombs = ranks_with(hand, 4)
    trios = ranks_with(hand, 3) - bombs
    pairs = ranks_with(hand, 2) - ranks_with(hand, 3)
    solos = ranks_with(hand, 1) - ranks_with(hand, 2)
    if wings:
        short = wings - count_bits(solos)
        if short <= 0:
            solos = _drop_lowest(solos, wings)
        elif count_bits(pairs) >= wings:
            pairs = _drop_lowest(pairs, wings)
        elif short % 2 == 0 and 2 * count_bits(pairs) >= short:
            solos, pairs = 0, _drop_lowest(pairs, short // 2)
    kept = _drop_lowest(solos | pairs, count_bits(trios))
    sets = _as_sets(solos & kept, pairs & kept, trios)
    burden = count_bits(bombs) * _BOMB_BURDEN + rocket * _ROCKET_BURDEN + count_bits(sets) * _LEAST_BURDEN
    for digit, having in enumerate(_BURDEN_DIGITS):  # sums the sets' burdens without a loop over the sets
        burden += count_bits(sets & having) << digit
    return count_bits(bombs) + rocket + count_bits(sets), count_bits(sets & beaten), burden


@kernel
def _drop_lowest(ranks: int, count: int) -> int:
    """The ranks without the lowest `count`. The first two take no loop, since its end is hard to predict."""
    ranks = without_lowest(ranks) if count > 0 else ranks
    ranks = without_lowest(ranks) if count > 1 else ranks
    for _ in range(2, count):
        ranks = without_lowest(ranks)
    return ranks
