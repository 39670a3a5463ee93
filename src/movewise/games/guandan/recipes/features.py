"""What the network reads: small whole numbers for a decision, for each move, and for the critic.

Most amounts are written as steps, "at least 1, at least 2, ...", which a linear layer reads easily. Ranks
stand in the order of power, so that what is learned at one level holds at all. Seats are counted from the
player to move. Stored models depend on this layout, and on `splits`: see `VERSION`.
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record, States, Views
from movewise.core.bits import as_int64, count_bits, highest_bit, lowest_bit
from movewise.core.kernel import kernel
from movewise.games.guandan import splits
from movewise.games.guandan.codes import (
    BOMB,
    FULL_HOUSE,
    JOKERS,
    ONES,
    PASS,
    SMALL_JOKER,
    STRAIGHT,
    TRIBUTE,
    TRIPS,
    WILD,
    count_of,
    height,
    is_bomb,
    key_of,
    kind_of,
    part_of,
    power,
    ranks_with,
    size_of,
    squeeze,
    squeeze_without,
    tier,
    wilds_of,
)
from movewise.games.guandan.splits import Split, by_power
from movewise.games.guandan.state import LED, PASSED, PLAYING
from movewise.learn.rows import put_choice, put_steps

VERSION = 1  # a new layout needs a new version, and this one must stay for the models that use it
DECISION_SIZE, MOVE_SIZE, HIDDEN_SIZE = 352, 112, 256

#: For each number of cards, how many of these it reaches. Small hands differ most.
_LEFT_STEPS = np.searchsorted([1, 2, 3, 4, 5, 6, 7, 9, 11, 14, 17, 21], np.arange(32), side="right")


@kernel
def _cards(row: Array, at: int, counts: int, wilds: int, steps: int) -> int:
    """Each rank's count as steps, and then the wilds."""
    for place in range(15):
        at = put_steps(row, at, count_of(counts, place), steps if place < SMALL_JOKER else 2)
    return put_steps(row, at, wilds, 2)


@kernel
def _split(row: Array, at: int, split: Split) -> int:
    """36 places: how a whole hand stands."""
    at = put_steps(row, at, split.plays - 1, 10)
    at = put_steps(row, at, split.losers, 9)
    at = put_steps(row, at, split.bombs, 4)
    return put_steps(row, at, int((split.burden + 56) / 8), 13)


@kernel
def _habits(row: Array, at: int, public: Record, seat: int) -> int:
    """27 places that hint at a hand: its bombs so far, its last lead, and the lowest plays that it let by."""
    level, bombs, lead = as_int64(public.level), 0, PASS
    declined = -1  # a nibble for each kind, all at 15
    top, top_seat, played = PASS, 0, 0
    for i in range(public.turn_count):
        turn = as_int64(public.turns[i])
        if not turn & PASSED:
            top, top_seat = public.plays[played], turn % 4
            played += 1
            if top_seat == seat:
                bombs += is_bomb(top)
                lead = kind_of(top) if turn & LED else lead
        elif turn % 4 == seat and (top_seat - seat) % 2:
            declined -= max(count_of(declined, kind_of(top)) - height(top, level), 0) << 4 * kind_of(top)
    at = put_steps(row, at, bombs, 3)
    at = put_choice(row, at, min(lead, STRAIGHT + 1) - 1, 6)
    for kind in range(1, STRAIGHT + 1):
        at = put_steps(
            row, at, (17 - count_of(declined, kind)) // 3, 4 if kind != TRIPS and kind != STRAIGHT else 3
        )
    return at


@kernel
def _decision(row: Array, view: Record, planner: Record, split: Split) -> int:
    public, seat, level = view.public, as_int64(view.seat), planner.level
    at = _cards(row, 0, by_power(planner.counts, level), as_int64(view.hand[WILD]), 4)
    at = _split(row, at, split)
    unseen = by_power(squeeze(planner.unseen)[0], level)
    for place in range(15):  # steps at 1, 2, 4 and 6
        count = count_of(unseen, place)
        at = put_steps(row, at, min(count, 1 + count // 2), 4 if place < SMALL_JOKER else 2)
    at = put_steps(row, at, as_int64(planner.unseen[WILD]), 2)
    at = put_steps(row, at, count_bits(ranks_with(unseen, 4)), 4)
    for step in range(4):
        other = (seat + step) % 4
        at = put_steps(row, at, _LEFT_STEPS[public.left[other]], 12)
        if step:
            at = _habits(row, at, public, other)
            gone = by_power(squeeze(public.played[other])[0], level)
            for place in range(3, 15, 3):  # the high cards that it has spent, and the low ones in threes
                row[at] = (
                    min(count_of(gone, place - 3) + count_of(gone, place - 2) + count_of(gone, place - 1), 8)
                    // 2
                )
                at += 1
            for place in range(12, 16):
                row[at] = count_of(gone, place) if place < WILD else public.played[other, WILD]
                at += 1
            at = put_steps(row, at, int(public.out > 0 and public.order[0] == other), 1)
            paid = public.gifts[other]
            at = put_steps(row, at, 15 - height(paid, level) if kind_of(paid) == TRIBUTE else 0, 3)
    top = public.top
    at = put_choice(row, at, min(kind_of(top), BOMB), 9)
    at = put_steps(row, at, height(top, level) if top != PASS else 0, 14)
    at = put_steps(row, at, tier(top) - 1, 3)
    at = put_choice(row, at, (public.top_seat - seat) % 4 - 1 if top != PASS else -1, 3)
    giving = public.stage != PLAYING
    return put_choice(row, at, (public.takers[seat] - seat) % 2 if giving else -1, 2)


@kernel
def _gain(row: Array, at: int, now: Split, rest: Split) -> int:
    """How the hand that a move leaves stands, and how that differs from now."""
    at = put_steps(row, at, 5 - rest.plays, 5)
    at = put_steps(row, at, 4 - rest.losers, 4)
    at = put_steps(row, at, now.plays - rest.plays + 2, 3)
    at = put_steps(row, at, now.losers - rest.losers + 2, 3)
    at = put_steps(row, at, int((now.burden - rest.burden + 31) / 2.5), 16)
    at = put_steps(row, at, rest.bombs, 3)
    at = put_steps(row, at, now.bombs - rest.bombs, 2)
    at = put_steps(row, at, rest.bombs - rest.losers + 3, 4)
    at = put_steps(row, at, count_bits(rest.singles), 4)
    at = put_steps(row, at, count_bits(rest.pairs), 3)
    at = put_steps(row, at, lowest_bit(rest.singles) // 12, 4)
    at = put_steps(row, at, highest_bit(rest.singles) // 4 - 10, 4)
    return put_steps(row, at, highest_bit(rest.pairs) // 4 - 9, 3)


@kernel
def _play(row: Array, at: int, view: Record, planner: Record, move: int) -> int:
    """What a move is, whether it can be beaten, and whether the hand can follow it up."""
    kind, level, size = kind_of(move), planner.level, size_of(move)
    place, ordinary = height(move, level) if move != PASS else 0, PASS < kind < BOMB
    at = put_choice(row, at, min(kind, BOMB), 9)
    at = put_steps(row, at, place, 14)
    at = put_steps(row, at, tier(move) - 1, 4)
    at = put_steps(row, at, wilds_of(move), 2)
    threat = splits.threat_to(planner, move) if ordinary else 0.0
    at = put_steps(
        row, at, int(threat > 0) + int(threat > 0.3) + int(threat > 0.8) + int(min(threat, 6) / 2), 6
    )
    for step in range(1, 4):
        left = view.public.left[(view.seat + step) % 4]
        at = put_choice(row, at, -1 if move == PASS or left > size else int(left < size), 2)
    rest = squeeze_without(view.hand, planner.counts, planner.suits, move)[0]
    at = put_steps(
        row, at, count_bits(ranks_with(planner.counts - rest, 1) & ranks_with(rest, 1)), 2
    )  # splits sets
    sets = (
        ranks_with(rest, min(kind, TRIPS)) & ~ranks_with(rest & ~JOKERS, 4)
        if PASS < kind <= FULL_HOUSE
        else 0
    )
    higher = by_power(sets, level) >> 4 * place + 4 & ONES  # with which to win the lead back
    at = put_steps(row, at, count_bits(higher), 3)
    at = put_steps(row, at, place + highest_bit(higher) // 4 - 8 if higher else 0, 4)
    carried = part_of(move, 1)[0] if kind == FULL_HOUSE else key_of(move)
    return put_steps(row, at, power(min(carried, 14), level) // 3 if kind == FULL_HOUSE else 0, 4)


@kernel
def encode_turn(views: Views, moves: Ints, offsets: Ints, planners: Array) -> tuple[Array, Array]:
    """A row for each decision and a row for each move."""
    decisions = np.zeros((len(views), DECISION_SIZE), np.uint8)
    choices, planner = np.zeros((len(moves), MOVE_SIZE), np.uint8), planners[0]
    for i in range(len(views)):
        view = views[i]
        now = splits.plan_view(planner, view)
        _decision(decisions[i], view, planner, now)
        for j in range(offsets[i], offsets[i + 1]):
            row, move = choices[j], moves[j]
            rest = splits.judge_move(planner, view, move) if move != PASS else now
            _play(row, _gain(row, 0, now, rest), view, planner, move)
    return decisions, choices


@kernel
def encode_hidden(states: States, planners: Array) -> Array:
    """For the critic alone: the other three hands, and how each of the four stands against its rivals."""
    rows, planner = np.zeros((len(states), HIDDEN_SIZE), np.uint8), planners[0]
    for i in range(len(states)):
        state, row, at = states[i], rows[i], 0
        level, top = as_int64(state.public.level), state.public.top
        for step in range(4):
            seat = (state.seat + step) % 4
            splits.forget_rivals(planner, level)
            for rival in ((seat + 1) % 4, (seat + 3) % 4):
                hand, left = state.hands[rival], as_int64(state.public.left[rival])
                splits.add_rival(planner, squeeze(hand)[0], as_int64(hand[WILD]), left, 1.0)
            (counts, suits), wilds = squeeze(state.hands[seat]), as_int64(state.hands[seat, WILD])
            at = _split(row, at, splits.plan(planner, counts, suits, wilds))
            if step:
                at = _cards(row, at, by_power(counts, level), wilds, 2)
                at = put_steps(
                    row, at, count_bits(ranks_with(counts, 5)) + count_bits(ranks_with(counts, 6)), 3
                )
            if step < 2:
                at = put_steps(
                    row, at, int(splits.threat_to(planner, top) + 0.9) if PASS < kind_of(top) < BOMB else 0, 3
                )
    return rows
