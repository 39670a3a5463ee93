"""Which move the solver tries first. One good move ends a node, so a good guess saves most of the search.

A move's *promise* is that guess. It changes no verdict. In a hard position it comes from the *burden* of the
hand that the move leaves: the least sum of its plays' burdens, over all ways to split it. The numbers here
were tuned for the fewest nodes on random DouDizhu puzzles.
"""

import numpy as np

from movewise.core.arrays import Array, Record
from movewise.core.bits import as_int64, count_bits, lowest_bit, only_lowest
from movewise.core.kernel import inline_kernel, kernel
from movewise.search.cards.encoding import BOMBS, FAMILY, LEAD, SINGLES, has_seat, holds

_SLOT_BITS = 18
SLOTS = 1 << _SLOT_BITS  # for the burdens of hands. Two hands may share one, which only spoils a guess
_MOST_PARTS = 1 << 15  # a hand with more parts than this is not weighed
_USUAL, _GOES_OUT = 1 << 12, 1 << 20


@inline_kernel
def _slot(hand: int, seat: int) -> int:
    mixed = np.uint64(hand + seat * 0x1234567) * np.uint64(0x9E3779B97F4A7C15)
    return as_int64(mixed >> np.uint64(64 - _SLOT_BITS))


@inline_kernel
def promise(table: Record, node: Record, play: Record, burdens: Array) -> int:
    """How good a play looks."""
    seat, height = node.seat, play.strength % FAMILY
    hand, guards, leads = node.hands[seat], table.guards[seat], node.top == LEAD
    if play.size == node.most[seat]:
        return _GOES_OUT
    if table.hidden[seat]:
        return int(_USUAL + FAMILY * play.size + height)
    if table.weighed:  # a lead should be long and low, and belong to the best split
        saved = burdens[_slot(hand, seat)] - burdens[_slot(hand - play.cards, seat)]
        lead = 34 * play.size - 5 * height - 9 * play.burden // 8
        return int(_USUAL + saved + (lead if leads else -2 * height - 3 * play.burden // 8))
    lowest = (guards << 1 | 1) & ((1 << 63) - 1)  # the lowest bit of each field
    kinds = count_bits(((hand | guards) - lowest) & guards)
    left = count_bits(((hand - play.cards | guards) - lowest) & guards)
    return int(_USUAL + 64 * (kinds - left) + 40 * play.size * leads - 4 * height)


@inline_kernel
def promise_of_pass(table: Record, node: Record) -> int:
    """A pass looks better on a partner's play than on an opponent's."""
    on_partner = has_seat(table.side, node.seat) == has_seat(table.side, node.top_seat)
    if table.weighed:
        return _USUAL + (-30 if on_partner else -160)
    return _USUAL + (40 if on_partner else -100)


@inline_kernel
def killer_bonus(table: Record) -> int:
    """For the move that last succeeded with this hand. It goes first, unless there is a better guess."""
    return 40 if table.weighed else 1 << 16


@kernel
def weigh(table: Record, root: Record, plays: Array, burdens: Array) -> None:
    """Find the burden of each play, and of each part of each hand, if all the hands are known and small."""
    for seat in range(table.seats):
        if table.hidden[seat] or _count_parts(root.hands[seat], table.guards[seat]) > _MOST_PARTS:
            return
    for seat in range(table.seats):
        own, whole, guards = plays[table.first[seat] : table.end[seat]], root.hands[seat], table.guards[seat]
        for play in own:
            play.burden = _burden(play, _count_replies(table, plays, seat, play.strength))
        part = burdens[_slot(0, seat)] = 0
        while part != whole:  # smaller parts come first, so what a play leaves is already weighed
            part, least = _next_part(part, whole, guards), _USUAL
            lowest_kind = only_lowest(guards & -only_lowest(part)) - 1  # some play of the split must have it
            for play in own:
                if play.cards & lowest_kind and holds(part, guards, play.cards):
                    least = min(least, play.burden + burdens[_slot(part - play.cards, seat)])
            burdens[_slot(part, seat)] = least
    table.weighed = True


@inline_kernel
def _burden(play: Record, replies: int) -> int:
    """A play that is easily beaten adds to a hand's burden, and one that wins the lead lowers it."""
    if play.strength >= BOMBS:
        return -150
    if replies:
        return 100 - 200 // (replies + 1)
    return -60 if play.strength < 2 * SINGLES else -30 if play.size == 2 else -10


@inline_kernel
def _count_replies(table: Record, plays: Array, seat: int, strength: int) -> int:
    """How many higher plays of its family the opponents began with."""
    replies = last = 0
    for other in range(table.seats):
        opposed = has_seat(table.side, other) != has_seat(table.side, seat)
        for row in range(table.first[other], table.end[other] if opposed else 0):
            if strength < plays[row].strength <= strength | (FAMILY - 1) and plays[row].strength != last:
                replies, last = replies + 1, plays[row].strength
    return replies


@inline_kernel
def _count_parts(hand: int, guards: int) -> int:
    """How many different sets of cards a hand holds."""
    parts, unit = 1, 1
    while guards:
        guard = only_lowest(guards)
        parts *= 1 + ((hand & guard - unit) >> lowest_bit(unit))
        guards, unit = guards - guard, guard << 1
    return parts


@inline_kernel
def _next_part(part: int, whole: int, guards: int) -> int:
    """Count up as an odometer does, with each field turning over at the count that `whole` has."""
    unit = 1
    while (part ^ whole) & only_lowest(guards) - unit == 0:
        guard = only_lowest(guards)
        part, guards, unit = part & -guard, guards - guard, guard << 1
    return part + unit
