"""How hard a hand is to play out, judged by splitting it into plays.

The search tries every set of chains. What they leave falls into solos, pairs, trios and bombs by itself,
and each trio carries the lowest solo or pair. Bombs stay whole. That takes well under a microsecond for
most hands, so nothing is cached and threads share nothing.
"""

import numpy as np

from movewise.core.arrays import Ints
from movewise.core.bits import count_bits, highest_bit, lowest_bit
from movewise.core.kernel import kernel
from movewise.games.doudizhu.codes import (
    FAMILY_END,
    FIRST_BOMB,
    GROUPS,
    JOKERS,
    KIND,
    LENGTH,
    MAIN,
    RANK,
    SOLO_CHAIN,
    TRIO_CHAIN,
    holds,
    ranks_with,
)

_FIRST_CHAIN, _CHAINS_END = (int(group) for group in np.searchsorted(KIND, [SOLO_CHAIN, TRIO_CHAIN + 1]))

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


@kernel
def new_workspace() -> Ints:
    """Rows for `find_chains` (group, whether it can be beaten), then for the stack of `judge`."""
    return np.empty((2, 5 * (_CHAINS_END - _FIRST_CHAIN), 6), np.int64)


@kernel
def count_replies(cards: int, group: int) -> int:
    """How many higher groups of the same family the cards hold. For a bomb: higher bombs and the rocket."""
    count = 0
    for higher in range(group + 1, GROUPS if group >= FIRST_BOMB else FAMILY_END[group]):
        count += holds(cards, MAIN[higher])
    return count


@kernel
def count_bombs(cards: int) -> int:
    """The rocket counts as one."""
    return count_bits(ranks_with(cards, 4)) + (cards & JOKERS == JOKERS)


@kernel
def find_chains(hand: int, rivals: int, workspace: Ints) -> int:
    """List the hand's chains in the workspace and return their number. Any part of the hand can use them."""
    count = 0
    for group in range(_FIRST_CHAIN, _CHAINS_END):
        if holds(hand, MAIN[group]):
            workspace[0, count, 0], workspace[0, count, 1] = group, count_replies(rivals, group) > 0
            count += 1
    return count


@kernel
def judge(hand: int, rivals: int, workspace: Ints, chains: int) -> tuple[int, int, int]:
    """The least, over splits, of: plays; plays that `rivals` could beat without a bomb; and burden."""
    least_plays = least_losers = least_burden = 1000
    depth = _push(workspace, 0, hand, 0, 0, 0, 0, 0)
    while depth:
        depth -= 1
        rest, first, wings = workspace[1, depth, 0], workspace[1, depth, 1], workspace[1, depth, 2]
        plays, losers, burden = workspace[1, depth, 3], workspace[1, depth, 4], workspace[1, depth, 5]
        more_plays, more_losers, more_burden = _judge_sets(rest, wings, rivals)
        least_plays = min(least_plays, plays + more_plays)
        least_losers = min(least_losers, losers + more_losers)
        least_burden = min(least_burden, burden + more_burden)
        for i in range(first, chains):  # never an earlier chain, so that no set is tried twice
            group, beaten = workspace[0, i, 0], workspace[0, i, 1]
            if holds(rest, MAIN[group]):
                carried = wings + (LENGTH[group] if KIND[group] == TRIO_CHAIN else 0)
                weight = 6 - (RANK[group] + LENGTH[group]) // 2
                depth = _push(
                    workspace,
                    depth,
                    rest - MAIN[group],
                    i,
                    carried,
                    plays + 1,
                    losers + beaten,
                    burden + weight,
                )
    return least_plays, least_losers, least_burden


@kernel
def _push(
    workspace: Ints, depth: int, rest: int, first: int, wings: int, plays: int, losers: int, burden: int
) -> int:
    for column, value in enumerate((rest, first, wings, plays, losers, burden)):
        workspace[1, depth, column] = value
    return depth + 1


@kernel
def _judge_sets(hand: int, wings: int, rivals: int) -> tuple[int, int, int]:
    """Plays, losers and burden of a hand played without chains, after planes carry `wings` units away."""
    rocket = int(hand & JOKERS == JOKERS)
    hand -= rocket * JOKERS
    bombs = ranks_with(hand, 4)
    trios = ranks_with(hand, 3) - bombs
    pairs = ranks_with(hand, 2) - ranks_with(hand, 3)
    solos = ranks_with(hand, 1) - ranks_with(hand, 2)
    short = wings - count_bits(solos)
    if short <= 0:
        solos = _without_lowest(solos, wings)
    elif count_bits(pairs) >= wings:
        pairs = _without_lowest(pairs, wings)
    elif short % 2 == 0 and 2 * count_bits(pairs) >= short:
        solos, pairs = 0, _without_lowest(pairs, short // 2)
    kept = _without_lowest(solos | pairs, count_bits(trios))
    plays, losers = count_bits(bombs) + rocket, 0
    burden = count_bits(bombs) * _BOMB_BURDEN + rocket * _ROCKET_BURDEN
    for row, ranks in enumerate((solos & kept, pairs & kept, trios)):
        below_rivals = (1 << max(0, highest_bit(ranks_with(rivals, row + 1)))) - 1
        plays += count_bits(ranks)
        losers += count_bits(ranks & below_rivals)
        while ranks:
            burden += _BURDEN[row, lowest_bit(ranks) // 4]
            ranks = _without_lowest(ranks, 1)
    return plays, losers, burden


@kernel
def _without_lowest(ranks: int, count: int) -> int:
    """Subtracting 1 flips the lowest set bit and the zeros under it, so `&` clears just that bit."""
    for _ in range(count):
        ranks &= ranks - 1
    return ranks
