"""A shortcut for the solver in games with DouDizhu's ranks: only the order of the ranks still held matters.

With 3 and 9 against 5, play goes just as with 4 and K against Q. Closing the gaps gives both positions one
entry in the transposition table. A hand has four bits for each rank: twelve that can form chains, the 2,
and two jokers.
"""

import numpy as np

from movewise.core.arrays import Ints
from movewise.core.bits import count_bits, lowest_bit, without_lowest
from movewise.core.kernel import inline_kernel
from movewise.core.randomness import draw

_ONES, _CHAIN_RANKS, _JOKERS = 0x111_1111_1111_1111, 0xFFFF_FFFF_FFFF, 0x110_0000_0000_0000


@inline_kernel
def _ranks_with(cards: int, least: int) -> int:
    return (cards + (8 - least) * _ONES) >> 3 & _ONES


@inline_kernel
def _links(hand: int) -> int:
    """A rocket, and the ranks that a chain joins to the next. Chains start at 5 solos, 3 pairs or 2 trios."""
    cards = hand & _CHAIN_RANKS
    solos, pairs, trios = _ranks_with(cards, 1), _ranks_with(cards, 2), _ranks_with(cards, 3)
    solos &= solos >> 4 & solos >> 8 & solos >> 12 & solos >> 16  # now the ranks at which a chain starts
    pairs &= pairs >> 4 & pairs >> 8
    chains = solos | solos << 4 | solos << 8 | solos << 12 | pairs | pairs << 4 | trios & trios >> 4
    return chains | _JOKERS if hand & _JOKERS == _JOKERS else chains


@inline_kernel
def relative_key(hands: Ints, height: int) -> tuple[np.uint64, int]:
    """A hash of three hands with the gaps closed, and the number of ranks held up to the rank `height`."""
    held = ranks = _ranks_with(hands[0] | hands[1] | hands[2], 1)
    marked = hands[0] | 8 * (_links(hands[0]) | _links(hands[1]) | _links(hands[2]))
    first = second = third = 0
    while ranks:
        shift, ranks = lowest_bit(ranks), without_lowest(ranks)
        first, second = first << 4 | marked >> shift & 15, second << 4 | hands[1] >> shift & 15
        third = third << 4 | hands[2] >> shift & 15
    return draw(first, 0) ^ draw(second, 1) ^ draw(third, 2), count_bits(held & (2 << 4 * height) - 1)
