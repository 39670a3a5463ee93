"""How hard a hand is to play out, judged by splitting it into plays.

Each play has a *burden*: high if opponents probably hold many answers to it, and below zero if it wins the
lead. `plan` searches the sets of chains (straights, tubes, plates, straight flushes) once for a hand and
keeps the lightest few. What a set leaves falls into singles, pairs, full houses and bombs by itself. `judge`
then tries just those sets on what a move leaves, so a move costs a fraction of a microsecond.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Record
from movewise.core.bits import as_int64, count_bits, lowest_bit
from movewise.core.kernel import kernel
from movewise.games.guandan.codes import (
    ACE,
    BOMB,
    FIRST_SHAPE,
    FULL_HOUSE,
    JOKERS,
    NEEDS,
    ONES,
    PAIR,
    PARTS,
    PLATE,
    SHAPES,
    SINGLE,
    SIZES,
    SMALL_JOKER,
    STRAIGHT,
    TRIPS,
    WILD,
    WINDOWS,
    count_of,
    height,
    kind_of,
    rank_at,
    ranks_with,
    runs_with,
    squeeze,
    squeeze_without,
    stairs,
    wilds_of,
)
from movewise.games.guandan.state import fill_unseen

_KEPT = 8  # sets of chains, besides the empty one
_MOST_CHAINS = 62  # a set of chains is one word, with a bit for each
_SLACK = 10.0  # the search gives up on a set when a chain adds more burden than this
_ANY_SUIT = -1
_BOMB_BURDEN, _LARGER_BURDEN, _FLUSH_BURDEN, _KINGS_BURDEN = -13.0, -2.0, -18.0, -24.0

PLANNER = np.dtype(
    [
        ("threats", "f4", (BOMB, 16)),  # by kind and height: the answers that opponents are expected to hold
        ("burdens", "f4", (BOMB, 16)),
        ("chances", "f4", (4, 16)),  # by width and count or rank; scratch for `add_rival`
        ("odds", "f4", (4, 16)),
        ("unseen", "u1", (16,)),
        ("level", "i8"),
        ("counts", "i8"),  # the planned hand, squeezed
        ("suits", "i8"),
        ("chains", "i8"),  # how many it can make
        ("needs", "i8", (_MOST_CHAINS,)),
        ("chain_suits", "i8", (_MOST_CHAINS,)),
        ("chain_burdens", "f4", (_MOST_CHAINS,)),
        ("chain_loses", "i8", (_MOST_CHAINS,)),
        ("kept", "i8"),
        ("sets", "i8", (_KEPT + 1,)),
        ("set_burdens", "f4", (_KEPT + 1,)),
        ("stack", "i8", (6 * _MOST_CHAINS,)),
        ("stack_burdens", "f4", (6 * _MOST_CHAINS,)),
    ],
    align=True,
)


class Split(NamedTuple):
    """One way to play a hand out."""

    burden: float
    plays: int
    losers: int  # plays that an opponent might beat without a bomb
    bombs: int
    singles: int  # a bit in the nibble of each one's power
    pairs: int  # those that no triple carries


@kernel
def forget_rivals(planner: Record, level: int) -> None:
    planner.level = level
    for kind in range(BOMB):
        for place in range(16):
            planner.threats[kind, place] = 0


@kernel
def add_rival(planner: Record, counts: int, wilds: int, left: int, share: float) -> None:
    """Count the answers of an opponent who has `left` cards, each of the given ones with chance `share`."""
    chances, odds, threats = planner.chances, planner.odds, planner.threats
    for count in range(11):  # of so many cards, the chance to hold `width` or more
        chances[0, count] = 1
        for width in range(1, 4):
            chances[width, count] = (
                share * chances[width - 1, count - 1] + (1 - share) * chances[width, count - 1]
                if count
                else 0
            )
    for width in range(1, 4):
        for rank in range(15):  # players seldom spend a wild on an ordinary play
            count = count_of(counts, rank)
            helped = (
                count + wilds if rank == planner.level or (rank <= ACE and (count or width > 1)) else count
            )
            odds[width, rank] = 0.75 * chances[width, count] + 0.25 * chances[width, helped]
    for kind in range(SINGLE, BOMB):
        if left < SIZES[kind]:
            continue
        above = 0.0
        if kind <= FULL_HOUSE:
            for place in range(14, -1, -1):
                threats[kind, place] += above
                rank = rank_at(place, planner.level)
                chance = odds[min(kind, TRIPS), rank]
                above += chances[1, count_of(counts, rank)] if kind == SINGLE and place < ACE else chance
        else:
            for start in range(14 - PARTS[kind], -1, -1):
                threats[kind, start] += above
                chance = 1.0
                for part in range(PARTS[kind]):
                    chance *= odds[kind - FULL_HOUSE, (start + part + 12) % 13]
                above += chance


@kernel
def threat_to(planner: Record, move: int) -> float:
    """How many answers to an ordinary play the opponents are expected to hold, bombs apart."""
    return float(planner.threats[kind_of(move), height(move, planner.level)])


@kernel
def plan_view(planner: Record, view: Record) -> Split:
    """Plan the hand of the player to move, against opponents who share the unseen cards by chance."""
    left, seat = view.public.left, view.seat
    fill_unseen(planner.unseen, view)
    unseen, hidden = squeeze(planner.unseen)[0], left[0] + left[1] + left[2] + left[3] - left[seat]
    forget_rivals(planner, as_int64(view.public.level))
    for step in (1, 3):
        held = as_int64(left[(seat + step) % 4])
        add_rival(planner, unseen, as_int64(planner.unseen[WILD]), held, held / max(hidden, 1))
    counts, suits = squeeze(view.hand)
    return plan(planner, counts, suits, as_int64(view.hand[WILD]))


@kernel
def plan(planner: Record, counts: int, suits: int, wilds: int) -> Split:
    """Find and keep a hand's lightest sets of chains, once its rivals are added. Returns its best split."""
    for kind in range(SINGLE, BOMB):
        unbeaten = 19.0 if kind <= FULL_HOUSE else 12.0  # a long play is more often bombed than answered
        for place in range(16):
            planner.burdens[kind, place] = 10 - unbeaten / (1 + 0.5 * planner.threats[kind, place])
    planner.counts, planner.suits = counts, suits
    _list_chains(planner, counts, suits, wilds)
    planner.kept, planner.sets[0] = 1, 0
    depth, planner.stack[0] = 1, 0
    planner.stack_burdens[0] = _split(planner, 0, counts, suits, wilds)[0].burden
    while depth:
        depth -= 1
        chosen, burden = planner.stack[depth], planner.stack_burdens[depth]
        for chain in range(planner.chains - 1, -1, -1):
            if chosen >> chain:  # never an earlier chain, so that no set is tried twice
                break
            larger = chosen | 1 << chain
            split, whole = _split(planner, larger, counts, suits, wilds)
            if whole and split.burden < burden + _SLACK:
                _keep(planner, larger, split.burden)
                planner.stack[depth], planner.stack_burdens[depth] = larger, split.burden
                depth += 1
    return judge(planner, counts, suits, wilds)


@kernel
def _list_chains(planner: Record, counts: int, suits: int, wilds: int) -> None:
    """The chains that the hand can make. A straight flush may take two wilds, and the others one."""
    planner.chains = 0
    for suit in range(4):
        starts = runs_with(suits >> suit & ONES, 5 - wilds)
        while starts:
            _add_chain(planner, WINDOWS[lowest_bit(starts) // 4], suit, _FLUSH_BURDEN, False)
            starts -= _lowest(starts)
    held = stairs(counts)
    for i in range(FIRST_SHAPE[STRAIGHT], FIRST_SHAPE[PLATE + 1]):
        if count_bits(NEEDS[i] & ~held) <= (wilds if count_bits(held) < 10 else min(wilds, 1)):
            kind = kind_of(SHAPES[i])
            start = i - FIRST_SHAPE[kind]
            _add_chain(
                planner, NEEDS[i], _ANY_SUIT, planner.burdens[kind, start], planner.threats[kind, start] > 0
            )


@kernel
def _add_chain(planner: Record, needs: int, suit: int, burden: float, loses: bool) -> None:
    i = planner.chains
    if i < _MOST_CHAINS:
        planner.needs[i], planner.chain_suits[i] = needs, suit
        planner.chain_burdens[i], planner.chain_loses[i] = burden, loses
        planner.chains += 1


@kernel
def _keep(planner: Record, chosen: int, burden: float) -> None:
    """Keep a set of chains, in place of the heaviest if there is no room."""
    place = planner.kept
    if place > _KEPT:
        place = 1
        for i in range(2, _KEPT + 1):
            place = i if planner.set_burdens[i] > planner.set_burdens[place] else place
        if burden >= planner.set_burdens[place]:
            return
    planner.sets[place], planner.set_burdens[place] = chosen, burden
    planner.kept = max(planner.kept, place + 1)


@kernel
def judge_move(planner: Record, view: Record, move: int) -> Split:
    """The best split of what a move leaves of the planned hand."""
    counts, suits = squeeze_without(view.hand, planner.counts, planner.suits, move)
    return judge(planner, counts, suits, view.hand[WILD] - wilds_of(move))


@kernel
def judge(planner: Record, counts: int, suits: int, wilds: int) -> Split:
    """The lightest split of some of the planned hand, with the fewest plays and losers of any tried."""
    best = _split(planner, planner.sets[0], counts, suits, wilds)[0]
    plays, losers = best.plays, best.losers
    for i in range(1, planner.kept):
        split = _split(planner, planner.sets[i], counts, suits, wilds)[0]
        plays, losers = min(plays, split.plays), min(losers, split.losers)
        if split.burden < best.burden:
            best = split
    return Split(best.burden, plays, losers, best.bombs, best.singles, best.pairs)


@kernel
def _split(planner: Record, chosen: int, counts: int, suits: int, wilds: int) -> tuple[Split, bool]:
    """Take out those of the `chosen` chains that fit, and split the rest. Also tells whether all fitted."""
    burden, plays, losers, bombs, whole = 0.0, 0, 0, 0, True
    while chosen:
        i = lowest_bit(chosen)
        chosen -= 1 << i
        needs, suit = planner.needs[i], planner.chain_suits[i]
        taken = needs & stairs(counts) & (-1 if suit == _ANY_SUIT else suits >> suit)
        if count_bits(needs - taken) > wilds:
            whole = False
            continue
        wilds -= count_bits(needs - taken)
        counts -= (taken & ONES) + (taken >> 1 & ONES) + (taken >> 2 & ONES)  # stairs back into counts
        if suit != _ANY_SUIT:
            suits -= taken << suit
            bombs += 1
        burden, plays, losers = burden + planner.chain_burdens[i], plays + 1, losers + planner.chain_loses[i]
    rest = _split_sets(planner, by_power(counts, planner.level), wilds)
    plays, losers, bombs = plays + rest.plays, losers + rest.losers, bombs + rest.bombs
    return Split(burden + rest.burden, plays, losers, bombs, rest.singles, rest.pairs), whole


@kernel
def by_power(counts: int, level: int) -> int:
    """Counts in the order of power: the nibbles above the level's move down, and it takes the ace's place."""
    below = (1 << 4 * level) - 1
    above = (counts & ~JOKERS) >> 4 & ~below
    return counts & (below | JOKERS) | above | count_of(counts, level) << 4 * ACE


@kernel
def _lowest(ranks: int) -> int:
    """Only the lowest set bit: negating flips every bit above it."""
    return ranks & -ranks


@kernel
def _split_sets(planner: Record, counts: int, wilds: int) -> Split:
    """Split cards without chains. Wilds make bombs where they can, and triples carry the lowest pairs."""
    kings = int(counts >> 4 * SMALL_JOKER == 0x22)
    counts &= ~JOKERS if kings else -1
    bombs, trips = ranks_with(counts, 4), ranks_with(counts, 3) - ranks_with(counts, 4)
    pairs, singles = (
        ranks_with(counts, 2) - ranks_with(counts, 3),
        ranks_with(counts, 1) - ranks_with(counts, 2),
    )
    larger = count_bits(ranks_with(counts, 5)) + 2 * count_bits(ranks_with(counts, 6))
    while wilds:
        pair, single = _lowest(pairs & ~JOKERS), _lowest(singles & ~JOKERS)
        if trips and (pairs or not single or singles != single):
            bombs, trips = bombs + _lowest(trips), trips - _lowest(trips)
        elif wilds == 2 and pair:
            bombs, pairs, wilds = bombs + pair, pairs - pair, 1
        elif pair and (pairs != pair or not single):
            trips, pairs = trips + pair, pairs - pair
        elif single:
            pairs, singles = pairs + single, singles - single
        elif bombs:
            larger += 1
        else:
            singles += 1 << 4 * ACE  # a plain level card
        wilds -= 1
    plays = made = count_bits(bombs) + kings
    burden = count_bits(bombs) * _BOMB_BURDEN + larger * _LARGER_BURDEN + kings * _KINGS_BURDEN
    for _ in range(count_bits(trips)):
        pair = _lowest(pairs)
        if planner.burdens[PAIR, min(lowest_bit(pair) // 4, 15)] > 0 or pair == pairs | singles:
            pairs -= pair
    losers = 0
    for kind, ranks in ((SINGLE, singles), (PAIR, pairs), (TRIPS, trips)):
        while ranks:
            place = lowest_bit(ranks) // 4
            ranks -= _lowest(ranks)
            burden += planner.burdens[kind, place]
            plays, losers = plays + 1, losers + (planner.threats[kind, place] > 0)
    return Split(burden, plays, losers, made, singles, pairs)
