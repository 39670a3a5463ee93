"""How hard a hand is to play out, judged by splitting it into plays.

Each play has a *burden*: high if opponents probably hold many answers to it, and below zero if it wins the
lead. `plan` searches the sets of chains (straights, tubes, plates, straight flushes) once for a hand and
keeps the lightest few. What a set leaves falls into singles, pairs, full houses and bombs by itself. `judge`
then tries just those sets on what a move leaves, so a move costs a fraction of a microsecond.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Record
from movewise.core.bits import as_int64, count_bits, highest_bit, lowest_bit, only_lowest, without_lowest
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.guandan.codes import (
    ACE,
    BOMB,
    FIRST_SHAPE,
    FULL_HOUSE,
    JOKERS,
    LONG_NEEDS,
    LONG_SHAPES,
    NEEDS,
    ONES,
    PAIR,
    PARTS,
    PLATE,
    SINGLE,
    SIZES,
    SMALL_JOKER,
    STRAIGHT,
    TRIPS,
    TUBE,
    WILD,
    WINDOWS,
    at_rank,
    by_power,
    chain_starts,
    count_of,
    counts_of_stairs,
    has_both_jokers,
    has_four_jokers,
    height,
    in_suit,
    kind_of,
    lowest_rank,
    part_count,
    ranks_in_suit,
    ranks_with,
    runs_with,
    squeeze,
    squeeze_without,
    stairs,
    wilds_of,
)
from movewise.games.guandan.long_codes import is_long
from movewise.games.guandan.state import LONG_SEQUENCES, ROCKET, fill_unseen

_KEPT = 8  # sets of chains, besides the empty one
_MOST_CHAINS = 62  # a set of chains is one word, with a bit for each
_SLACK = 10.0  # the search gives up on a set when a chain adds more burden than this
_ANY_SUIT = -1
_BOMB_BURDEN, _LARGER_BURDEN, _FLUSH_BURDEN, _KINGS_BURDEN = -13.0, -2.0, -18.0, -24.0
_ROCKET_BURDEN = -20.0
# How far under the heaviest burden a play lies when nobody can answer it. A chain is more often bombed.
_HEAVIEST, _UNBEATEN_SET, _UNBEATEN_CHAIN = 10.0, 19.0, 12.0
#: For a hand of up to six cards: how many kinds, from PASS on, are small enough for it.
_KINDS_WITHIN = np.searchsorted(SIZES[:BOMB], np.arange(7), side="right")

PLANNER = np.dtype(
    [
        ("house", "i8"),  # the house rules
        # What the rivals may hold.
        ("level", "i8"),
        ("unseen", "u1", (16,)),
        ("threats", "f4", (BOMB, 16)),  # by kind and height: the answers that opponents are expected to hold
        ("share", "f8"),  # for which `probabilities` was filled
        ("probabilities", "f8", (4, 16)),  # by width and count: to hold `width` or more of so many cards
        ("with_wilds", "f8", (4, 16)),  # the same when wilds may help
        ("answers", "f8", (BOMB, 16)),  # one rival's part of the threats
        # What sets weigh against those rivals.
        ("weighed", "?"),
        ("burdens", "f8", (16, 4)),  # by power and width; 0 for the width 0
        ("beaten", "i8", (4,)),  # by width: the ranks that a rival might beat
        ("heavy_pairs", "i8"),  # the ranks whose pair has a burden above 0
        # The planned hand, squeezed, and the chains that it can make.
        ("counts", "i8"),
        ("suits", "i8"),
        ("chains", "i8"),
        ("needs", "i8", (_MOST_CHAINS,)),
        ("chain_suits", "i8", (_MOST_CHAINS,)),
        ("chain_burdens", "f8", (_MOST_CHAINS,)),
        ("flushes", "i8"),  # a set of chains: the straight flushes
        ("losing", "i8"),  # a set of chains: those that a rival might beat
        # Its lightest sets of chains, and the stack of the search for them.
        ("kept", "i8"),
        ("heaviest", "i8"),
        ("sets", "i8", (_KEPT + 1,)),
        ("set_burdens", "f4", (_KEPT + 1,)),
        ("stack", "i8", (6 * _MOST_CHAINS, 2)),  # a set, and the chains that may still join it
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


class _Rest(NamedTuple):
    """What is left of a hand once some chains are taken out."""

    counts: int
    suits: int
    wilds: int
    burden: float  # of those chains


@kernel
def forget_rivals(planner: Record, level: int) -> None:
    planner.level, planner.weighed = level, False
    for kind in range(BOMB):
        for place in range(16):
            planner.threats[kind, place] = 0


@kernel
def add_rival(planner: Record, counts: int, wilds: int, left: int, share: float) -> None:
    """Count the answers of an opponent who has `left` cards, each given card with probability `share`."""
    planner.weighed = False
    if left == 0:
        return
    _fill_probabilities(planner, wilds, share)
    plain, helped, answers = planner.probabilities, planner.with_wilds, planner.answers
    ordered, singles, pairs, trips = by_power(counts, planner.level), 0.0, 0.0, 0.0
    for place in range(14, -1, -1):
        answers[SINGLE, place], answers[PAIR, place] = singles, pairs
        answers[TRIPS, place] = answers[FULL_HOUSE, place] = trips
        count = count_of(ordered, place)
        singles += helped[1, count] if place == ACE else plain[1, count]
        pairs += helped[2, count] if place < SMALL_JOKER else plain[2, count]
        trips += helped[3, count] if place < SMALL_JOKER else plain[3, count]
    _count_chains(planner, counts, STRAIGHT, 1, 5)
    _count_chains(planner, counts, TUBE, 2, 3)
    _count_chains(planner, counts, PLATE, 3, 2)
    threats, added = planner.threats.flat, answers.flat
    for i in range(16 * _KINDS_WITHIN[min(left, 6)]):
        threats[i] += added[i]


@inline_kernel
def _fill_probabilities(planner: Record, wilds: int, share: float) -> None:
    """The probabilities that a rival holds one, two or three of so many cards, without and with wilds."""
    plain = planner.probabilities
    if share != planner.share:
        planner.share, one, two, three = share, 0.0, 0.0, 0.0
        for count in range(1, 11):
            three = _rounded(share * two + (1 - share) * three)
            two = _rounded(share * one + (1 - share) * two)
            one = _rounded(share + (1 - share) * one)
            plain[1, count], plain[2, count], plain[3, count] = one, two, three
    for width in range(1, 4):
        for count in range(9):  # players seldom spend a wild on an ordinary play
            more = np.uint64(count + wilds)  # unsigned, so that Numba need not allow for a negative index
            mixed = 0.75 * plain[width, count] + 0.25 * plain[width, more]
            planner.with_wilds[width, count] = _rounded(mixed)


@inline_kernel
def _count_chains(planner: Record, counts: int, kind: int, width: int, length: int) -> None:
    """For each height of a kind of chain, the higher ones that a rival is expected to hold."""
    one = two = three = four = above = 0.0  # the probabilities of the next four ranks up
    for start in range(13, -1, -1):
        rank = start - 1 if start else ACE
        count = count_of(counts, rank)
        probability = planner.with_wilds[width, count]
        if width == 1:  # a wild alone stands for no single but the level's
            probability *= (count > 0) | (rank == planner.level)
        planner.answers[kind, start] = above
        if start <= 14 - length:
            whole = probability * one * (two if length > 2 else 1.0)
            above += whole * three * four if length > 3 else whole
        one, two, three, four = probability, one, two, three


@kernel
def _rounded(number: float) -> float:
    """To float32's precision, which the stored models' features were computed with."""
    return np.float64(np.float32(number))


@kernel
def threat_to(planner: Record, move: int) -> float:
    """How many answers to an ordinary play the opponents are expected to hold, bombs apart.

    An answer to a long sequence ends in a higher one of the usual length, so those are counted.
    """
    kind, place = kind_of(move), height(move, planner.level)
    if is_long(move):
        place += part_count(move) - PARTS[kind]
    return float(planner.threats[kind, place])


@kernel
def plan_view(planner: Record, view: Record) -> Split:
    """Plan the hand of the player to move, against opponents who share the unseen cards at random."""
    left, seat = view.public.left, view.seat
    planner.house = view.public.house
    fill_unseen(planner.unseen, view)
    unseen, hidden = squeeze(planner.unseen)[0], left[0] + left[1] + left[2] + left[3] - left[seat]
    forget_rivals(planner, as_int64(view.public.level))
    for step in range(1, 4, 2):
        held = as_int64(left[(seat + step) % 4])
        add_rival(planner, unseen, as_int64(planner.unseen[WILD]), held, held / max(hidden, 1))
    counts, suits = squeeze(view.hand)
    return plan(planner, counts, suits, as_int64(view.hand[WILD]))


@kernel
def plan(planner: Record, counts: int, suits: int, wilds: int) -> Split:
    """Find and keep a hand's lightest sets of chains, once its rivals are added. Returns its best split."""
    if not planner.weighed:
        _weigh_sets(planner)
    planner.counts, planner.suits = counts, suits
    _list_chains(planner, counts, suits, wilds)
    planner.kept, planner.sets[0] = 1, 0
    depth, planner.stack[0, 0], planner.stack[0, 1] = int(planner.chains > 0), 0, (1 << planner.chains) - 1
    if depth:
        planner.stack_burdens[0] = _split_sets(planner, counts, wilds).burden
    while depth:
        depth -= 1
        chosen, waiting = planner.stack[depth, 0], planner.stack[depth, 1]
        rest = _take_chains(planner, chosen, counts, suits, wilds)[0]
        limit = planner.stack_burdens[depth] + _SLACK
        later = 0  # only later chains may join a set, so that none is tried twice
        while waiting:
            chain = highest_bit(waiting)
            waiting -= 1 << chain
            smaller = _take_chain(planner, chain, rest)
            if smaller.wilds < 0:
                continue
            burden = smaller.burden + _split_sets(planner, smaller.counts, smaller.wilds).burden
            if burden < limit:
                _keep(planner, chosen | 1 << chain, burden)
                planner.stack[depth, 0], planner.stack[depth, 1] = chosen | 1 << chain, later
                planner.stack_burdens[depth] = burden
                depth += later != 0
            later |= 1 << chain
    return judge(planner, counts, suits, wilds)


@kernel
def _burden_of(threat: float, unbeaten: float) -> float:
    return _rounded(_HEAVIEST - unbeaten / (1 + 0.5 * threat))


@kernel
def _weigh_sets(planner: Record) -> None:
    """Find the burden of each single, pair and triple."""
    heavy_pairs = 0
    for width in range(1, 4):
        beaten = 0
        for place in range(15):
            planner.burdens[place, width] = _burden_of(planner.threats[width, place], _UNBEATEN_SET)
            beaten |= at_rank(int(planner.threats[width, place] > 0), place)
        planner.beaten[width] = beaten
    for place in range(15):
        heavy_pairs |= at_rank(int(planner.burdens[place, PAIR] > 0), place)
    planner.heavy_pairs, planner.weighed = heavy_pairs, True


@kernel
def _list_chains(planner: Record, counts: int, suits: int, wilds: int) -> None:
    """The chains that the hand can make. A straight flush may take two wilds, and the others one."""
    count = losing = 0
    for suit in range(4):
        starts = runs_with(ranks_in_suit(suits, suit), 5 - wilds)
        while starts:
            planner.needs[count], planner.chain_suits[count] = WINDOWS[lowest_rank(starts)], suit
            planner.chain_burdens[count] = _FLUSH_BURDEN
            starts, count = without_lowest(starts), count + 1
    planner.flushes = (1 << count) - 1
    spare = wilds if count_bits(stairs(counts)) < 10 else min(wilds, 1)  # a small hand may spend both
    for kind in range(STRAIGHT, PLATE + 1):
        starts = chain_starts(counts, kind, spare)
        while starts and count < _MOST_CHAINS:
            start = lowest_rank(starts)
            threat = planner.threats[kind, start]
            planner.needs[count], planner.chain_suits[count] = NEEDS[FIRST_SHAPE[kind] + start], _ANY_SUIT
            planner.chain_burdens[count] = _burden_of(threat, _UNBEATEN_CHAIN)
            losing |= int(threat > 0) << count
            starts, count = without_lowest(starts), count + 1
    for i in range(len(LONG_SHAPES) if planner.house & LONG_SEQUENCES else 0):
        if count < _MOST_CHAINS and count_bits(LONG_NEEDS[i] & ~stairs(counts)) <= spare:
            threat = threat_to(planner, LONG_SHAPES[i])
            planner.needs[count], planner.chain_suits[count] = LONG_NEEDS[i], _ANY_SUIT
            planner.chain_burdens[count] = _burden_of(threat, _UNBEATEN_CHAIN)
            losing, count = losing | int(threat > 0) << count, count + 1
    planner.chains, planner.losing = count, losing


@kernel
def _keep(planner: Record, chosen: int, burden: float) -> None:
    """Keep a set of chains, in place of the heaviest if there is no room."""
    place = planner.kept if planner.kept <= _KEPT else planner.heaviest
    if planner.kept > _KEPT and burden >= planner.set_burdens[place]:
        return
    planner.sets[place], planner.set_burdens[place] = chosen, burden
    planner.kept = max(planner.kept, place + 1)
    if planner.kept > _KEPT:
        heaviest, most = 1, planner.set_burdens[1]
        for i in range(2, _KEPT + 1):
            heaviest += (i - heaviest) * (planner.set_burdens[i] > most)  # a branch is hard to predict
            most = max(most, planner.set_burdens[i])
        planner.heaviest = heaviest


@kernel
def judge_move(planner: Record, view: Record, move: int) -> Split:
    """The best split of what a move leaves of the planned hand."""
    counts, suits = squeeze_without(view.hand, planner.counts, planner.suits, move)
    return judge(planner, counts, suits, view.hand[WILD] - wilds_of(move))


@kernel
def judge(planner: Record, counts: int, suits: int, wilds: int) -> Split:
    """The lightest split of some of the planned hand, with the fewest plays and losers of any tried."""
    best, plays, losers = Split(np.inf, 0, 0, 0, 0, 0), 1000, 1000
    for i in range(planner.kept):
        rest, taken = _take_chains(planner, planner.sets[i], counts, suits, wilds)
        if i and not taken:  # the same as the first set, which is empty
            continue
        sets = _split_sets(planner, rest.counts, rest.wilds)
        plays = min(plays, sets.plays + count_bits(taken))
        losers = min(losers, sets.losers + count_bits(taken & planner.losing))
        if rest.burden + sets.burden < best.burden:
            bombs = sets.bombs + count_bits(taken & planner.flushes)
            best = Split(rest.burden + sets.burden, 0, 0, bombs, sets.singles, sets.pairs)
    return Split(best.burden, plays, losers, best.bombs, best.singles, best.pairs)


@kernel
def _take_chain(planner: Record, chain: int, rest: _Rest) -> _Rest:
    """Take a chain out, with wilds for its missing cards. If it does not fit, fewer than 0 wilds are left."""
    needs, suit = planner.needs[chain], planner.chain_suits[chain]
    flush = suit != _ANY_SUIT
    taken = needs & stairs(rest.counts) & (ranks_in_suit(rest.suits, suit & 3) if flush else needs)
    return _Rest(
        rest.counts - counts_of_stairs(taken),
        rest.suits - (in_suit(taken, suit & 3) if flush else 0),
        rest.wilds - count_bits(needs - taken),
        rest.burden + planner.chain_burdens[chain],
    )


@kernel
def _take_chains(planner: Record, chosen: int, counts: int, suits: int, wilds: int) -> tuple[_Rest, int]:
    """Take out those of the `chosen` chains that fit. Also returns the set of those."""
    rest, taken = _Rest(counts, suits, wilds, 0.0), 0
    while chosen:
        smaller = _take_chain(planner, lowest_bit(chosen), rest)
        if smaller.wilds >= 0:
            rest, taken = smaller, taken | only_lowest(chosen)
        chosen = without_lowest(chosen)
    return rest, taken


@kernel
def _carry_pair(planner: Record, pairs: int, singles: int) -> int:
    """The pairs that are left once a triple has carried the lowest, if that is a burden or the last play."""
    pair = only_lowest(pairs)
    return pairs - (pair if pair == pairs | singles else pair & planner.heavy_pairs)


@inline_kernel
def _split_sets(planner: Record, counts: int, wilds: int) -> Split:
    """Split cards without chains. Wilds make bombs where they can, and triples carry the lowest pairs."""
    kings, rocket = int(has_four_jokers(counts)), 0
    if planner.house & ROCKET and has_both_jokers(counts) and not kings:
        counts, rocket = counts - (ONES & JOKERS), 1
    counts = by_power(counts, planner.level) & (~JOKERS if kings else -1)
    bombs, trips = ranks_with(counts, 4), ranks_with(counts, 3) - ranks_with(counts, 4)
    pairs = ranks_with(counts, 2) - ranks_with(counts, 3)
    singles = ranks_with(counts, 1) - ranks_with(counts, 2)
    larger = count_bits(ranks_with(counts, 5)) + 2 * count_bits(ranks_with(counts, 6))
    while wilds:
        pair, single = only_lowest(pairs & ~JOKERS), only_lowest(singles & ~JOKERS)
        if trips and (pairs or not single or singles != single):
            bombs, trips = bombs + only_lowest(trips), without_lowest(trips)
        elif wilds == 2 and pair:
            bombs, pairs, wilds = bombs + pair, pairs - pair, 1
        elif pair and (pairs != pair or not single):
            trips, pairs = trips + pair, pairs - pair
        elif single:
            pairs, singles = pairs + single, singles - single
        elif bombs:
            larger += 1
        else:
            singles += at_rank(1, ACE)  # a plain level card
        wilds -= 1
    # The first two triples take no loop, since its end is hard to predict.
    pairs = _carry_pair(planner, pairs, singles) if trips else pairs
    pairs = _carry_pair(planner, pairs, singles) if without_lowest(trips) else pairs
    for _ in range(2, count_bits(trips)):
        pairs = _carry_pair(planner, pairs, singles)
    made = count_bits(bombs) + kings + rocket
    burden = count_bits(bombs) * _BOMB_BURDEN + larger * _LARGER_BURDEN + kings * _KINGS_BURDEN
    if rocket:
        burden += _ROCKET_BURDEN
    widths, burdens = singles + 2 * pairs + 3 * trips, planner.burdens
    for place in range(0, 15, 3):  # three sums at a time, which the processor does side by side
        low, middle, high = count_of(widths, place), count_of(widths, place + 1), count_of(widths, place + 2)
        burden += burdens[place, low] + burdens[place + 1, middle] + burdens[place + 2, high]
    beaten = planner.beaten
    losers = count_bits(singles & beaten[SINGLE] | pairs & beaten[PAIR] | trips & beaten[TRIPS])
    return Split(burden, made + count_bits(singles | pairs | trips), losers, made, singles, pairs)
