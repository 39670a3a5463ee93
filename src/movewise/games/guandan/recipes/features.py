"""What the network reads: small whole numbers for a decision, for each move, and for the critic.

Most amounts are written as steps, "at least 1, at least 2, ...", which a linear layer reads easily. Ranks
stand in the order of power, so that what is learned at one level holds at all. Seats are counted from the
player to move. Stored models depend on this layout, and on `splits`: see `VERSION`.
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record, States, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.guandan import splits
from movewise.games.guandan.codes import (
    ACE,
    BIG_JOKER,
    BOMB,
    FULL_HOUSE,
    JOKERS,
    PAIR,
    PASS,
    SINGLE,
    SMALL_JOKER,
    STRAIGHT,
    TRIBUTE,
    TRIPS,
    WILD,
    by_power,
    count_of,
    height,
    highest_rank,
    is_bomb,
    is_ordinary,
    kind_of,
    lowest_rank,
    pair_of,
    power,
    ranks_from,
    ranks_with,
    size_of,
    squeeze,
    squeeze_without,
    tier,
    wilds_of,
)
from movewise.games.guandan.recipes.standings import split_of, thread_standings, update_standing
from movewise.games.guandan.splits import Split
from movewise.games.guandan.state import LED, PASSED, PLAYING, seat_of
from movewise.learn.features import FeatureTable, Field
from movewise.learn.rows import put_choice, put_number, put_steps, subfield

VERSION = 1  # a new layout needs a new version, and this one must stay for the models that use it

_SPLIT = FeatureTable(
    ("plays", 10, "the fewest plays that empty it, in steps from 2"),
    ("losers", 9, "the fewest losers, in steps"),
    ("bombs", 4, "the bombs of its lightest split, in steps"),
    ("burden", 13, "its least burden, in steps of 8"),
)
_OTHER = FeatureTable(
    ("cards_left", 12, "cards left, in steps at 1 to 7, 9, 11, 14, 17 and 21"),
    ("bombs_played", 3, "bombs played, in steps"),
    ("last_lead", 6, "their last lead was a single, pair, triple, full house, straight or something else"),
    ("declined_single", 4, "how low the lowest opposing single that they passed on was, in steps"),
    ("declined_pair", 4, "the same for pairs"),
    ("declined_triple", 3, "the same for triples"),
    ("declined_full_house", 4, "the same for full houses"),
    ("declined_straight", 3, "the same for straights"),
    ("played_low", 4, "half the cards played, up to 4, of each three of the twelve lowest ranks"),
    ("played_high", 3, "how many level cards, small jokers and big jokers they have played"),
    ("played_wilds", 1, "how many wilds they have played"),
    ("out_first", 1, "they went out first"),
    ("tribute", 3, "how low their tribute was, in steps down from the big joker"),
)
DECISION = FeatureTable(
    ("hand", 56, "The hand without its wilds: each rank's count, in steps"),
    ("wilds", 2, "The hand's wilds, in steps"),
    ("split", _SPLIT, "The hand"),
    ("unseen", 56, "The cards that the player has not seen: each rank's count, in steps at 1, 2, 4 and 6"),
    ("unseen_wilds", 2, "Unseen wilds, in steps"),
    ("unseen_bombs", 4, "Ranks with four or more unseen cards, in steps"),
    ("own_cards_left", 12, "The player's cards left, in steps at 1 to 7, 9, 11, 14, 17 and 21"),
    ("next", _OTHER, "The next player"),
    ("partner", _OTHER, "The partner"),
    ("previous", _OTHER, "The previous player"),
    ("top_kind", 9, "The kind of the move to beat, with all bombs as one; pass on a lead"),
    ("top_height", 14, "Where the move to beat stands among its kind, in steps"),
    ("top_tier", 3, "How large a bomb the move to beat is, in steps from five cards"),
    ("top_seat", 3, "Whether the next player, the partner or the previous player made the move to beat"),
    ("gift_taker", 2, "In a return: it goes to the partner, or to an opponent. In a tribute: the team"),
)
MOVE = FeatureTable(
    ("rest_plays", 5, "How few plays empty what the move leaves, in steps from 4 down to 0"),
    ("rest_losers", 4, "How few losers the move leaves, in steps from 3 down to 0"),
    ("plays_saved", 3, "Plays before the move less plays after it, in steps from -1"),
    ("losers_saved", 3, "Losers before the move less losers after it, in steps from -1"),
    ("burden_saved", 16, "Burden before the move less burden after it, in steps of 2.5"),
    ("rest_bombs", 3, "Bombs that the move leaves, in steps"),
    ("bombs_spent", 2, "Bombs that the move plays or breaks, in steps"),
    ("bombs_over_losers", 4, "Bombs less losers in what the move leaves, in steps from -2"),
    ("rest_singles", 4, "Singles that the move leaves, in steps"),
    ("rest_pairs", 3, "Pairs that the move leaves and no triple carries, in steps"),
    ("rest_lowest_single", 4, "The lowest single that the move leaves, in steps of three ranks"),
    ("rest_highest_single", 4, "The highest single that the move leaves, in steps over the top four ranks"),
    ("rest_highest_pair", 3, "The highest pair that the move leaves, in steps from the fifth highest rank"),
    ("kind", 9, "The move's kind, with all bombs, tributes and returns as one"),
    ("height", 14, "Where the move stands among its kind, in steps"),
    ("tier", 4, "How large a bomb the move is, in steps from five cards"),
    ("wilds_spent", 2, "Wilds in the move, in steps"),
    ("threat", 6, "The answers that opponents are expected to hold, in steps"),
    ("size_against_next", 2, "Whether the next player holds just as many cards as the move, or fewer"),
    ("size_against_partner", 2, "The same for the partner"),
    ("size_against_previous", 2, "The same for the previous player"),
    ("sets_broken", 2, "Ranks of which the move takes some cards and leaves others, in steps"),
    ("own_replies", 3, "Higher sets of its width that the move leaves, to win the lead back, in steps"),
    ("own_highest_reply", 4, "The highest of those, in steps from the fifth highest rank"),
    ("carried_pair", 4, "The pair that a full house carries, in steps of three ranks"),
)
_HIDDEN_HAND = FeatureTable(
    ("split", _SPLIT, "against its true rivals"),
    ("cards", 30, "each rank's count without the wilds, in steps up to 2"),
    ("wilds", 2, "its wilds, in steps"),
    ("large_bombs", 3, "its ranks with five cards or more, and those with six again, in steps"),
)
HIDDEN = FeatureTable(
    ("true_split", _SPLIT, "The player's hand against its true rivals"),
    ("opponents_answers", 3, "The answers that the opponents hold to the move to beat, in steps"),
    ("next_hand", _HIDDEN_HAND, "The next player's hand"),
    ("own_side_answers", 3, "The answers that the player's side holds to the move to beat, in steps"),
    ("partner_hand", _HIDDEN_HAND, "The partner's hand"),
    ("previous_hand", _HIDDEN_HAND, "The previous player's hand"),
    ("opponent", 1, "Which baseline plays the other side in training. The learner writes it"),
)
DECISION_SIZE, MOVE_SIZE, HIDDEN_SIZE = DECISION.size, MOVE.size, HIDDEN.size

# By how many seats on from the player to move.
_OTHER_BLOCKS = (DECISION.next, DECISION.partner, DECISION.previous)
_HAND_BLOCKS = (HIDDEN.next_hand, HIDDEN.partner_hand, HIDDEN.previous_hand)
#: For each number of cards, how many of these it reaches. Small hands differ most.
_LEFT_STEPS = np.searchsorted([1, 2, 3, 4, 5, 6, 7, 9, 11, 14, 17, 21], np.arange(32), side="right")
_NO_HEIGHT = 15  # above every play
# What a seat's moves so far hint about its hand. `declined` is by kind: the lowest opposing play let by.
_HINTS = np.dtype([("bombs", "i8"), ("lead", "i8"), ("declined", "u1", (16,))])


@inline_kernel
def _put_cards(row: Array, field: Field, counts: int, steps: int) -> None:
    """Some steps for each rank's count, and then two for each joker's."""
    for place in range(SMALL_JOKER):
        put_steps(row, subfield(field, steps * place, steps), count_of(counts, place))
    for joker in range(2):
        put_steps(
            row, subfield(field, steps * SMALL_JOKER + 2 * joker, 2), count_of(counts, SMALL_JOKER + joker)
        )


@inline_kernel
def _put_split(row: Array, field: Field, split: Split) -> None:
    """How a whole hand stands."""
    block = row[field.start :]
    put_steps(block, _SPLIT.plays, split.plays - 1)
    put_steps(block, _SPLIT.losers, split.losers)
    put_steps(block, _SPLIT.bombs, split.bombs)
    put_steps(block, _SPLIT.burden, int((split.burden + 56) / 8))


@inline_kernel
def _gather_hints(public: Record, hints: Array) -> None:
    """Fill each seat's `_HINTS` from the deal so far."""
    for seat in range(4):
        hints[seat].bombs, hints[seat].lead = 0, PASS
        for kind in range(16):
            hints[seat].declined[kind] = _NO_HEIGHT
    top_turn = played = 0
    for i in range(public.turn_count):  # without branches, since plays and passes mix at random
        turn = as_int64(public.turns[i])
        plays = turn & PASSED == 0
        played, top_turn = played + plays, turn if plays else top_turn
        top, own = public.plays[played - 1], hints[seat_of(turn)]
        kind, opposed = kind_of(top), (seat_of(turn) + seat_of(top_turn)) % 2
        own.bombs += plays & is_bomb(top)
        own.lead += (kind - own.lead) * (turn & LED != 0)
        let_by = max(height(top, as_int64(public.level)), _NO_HEIGHT * (1 - opposed))
        own.declined[kind] = min(own.declined[kind], let_by)


@inline_kernel
def _put_other(block: Array, public: Record, seat: int, hints: Record) -> None:
    """What everyone knows of another player."""
    level, paid = as_int64(public.level), public.gifts[seat]
    put_steps(block, _OTHER.cards_left, _LEFT_STEPS[public.left[seat]])
    put_steps(block, _OTHER.bombs_played, hints.bombs)
    put_choice(block, _OTHER.last_lead, min(hints.lead, STRAIGHT + 1) - 1)
    put_steps(block, _OTHER.declined_single, (17 - hints.declined[SINGLE]) // 3)
    put_steps(block, _OTHER.declined_pair, (17 - hints.declined[PAIR]) // 3)
    put_steps(block, _OTHER.declined_triple, (17 - hints.declined[TRIPS]) // 3)
    put_steps(block, _OTHER.declined_full_house, (17 - hints.declined[FULL_HOUSE]) // 3)
    put_steps(block, _OTHER.declined_straight, (17 - hints.declined[STRAIGHT]) // 3)
    gone = by_power(squeeze(public.played[seat])[0], level)
    for i in range(_OTHER.played_low.width):
        three = count_of(gone, 3 * i) + count_of(gone, 3 * i + 1) + count_of(gone, 3 * i + 2)
        put_number(block, _OTHER.played_low, i, min(three, 8) // 2)
    for i in range(_OTHER.played_high.width):
        put_number(block, _OTHER.played_high, i, count_of(gone, ACE + i))
    put_number(block, _OTHER.played_wilds, 0, as_int64(public.played[seat, WILD]))
    put_steps(block, _OTHER.out_first, as_int64((public.out > 0) & (public.order[0] == seat)))
    put_steps(block, _OTHER.tribute, 15 - height(paid, level) if kind_of(paid) == TRIBUTE else 0)


@inline_kernel
def _put_decision(row: Array, view: Record, planner: Record, split: Split, hints: Array) -> None:
    public, seat, level, top = view.public, as_int64(view.seat), planner.level, view.public.top
    _put_cards(row, DECISION.hand, by_power(planner.counts, level), 4)
    put_steps(row, DECISION.wilds, as_int64(view.hand[WILD]))
    _put_split(row, DECISION.split, split)
    unseen = by_power(squeeze(planner.unseen)[0], level)
    steps = ranks_with(unseen, 1) + ranks_with(unseen, 2) + ranks_with(unseen, 4) + ranks_with(unseen, 6)
    _put_cards(row, DECISION.unseen, steps, 4)
    put_steps(row, DECISION.unseen_wilds, as_int64(planner.unseen[WILD]))
    put_steps(row, DECISION.unseen_bombs, count_bits(ranks_with(unseen, 4)))
    put_steps(row, DECISION.own_cards_left, _LEFT_STEPS[public.left[seat]])
    _gather_hints(public, hints)
    for step in range(1, 4):
        other = (seat + step) % 4
        _put_other(row[_OTHER_BLOCKS[step - 1].start :], public, other, hints[other])
    put_choice(row, DECISION.top_kind, min(kind_of(top), BOMB))
    put_steps(row, DECISION.top_height, height(top, level) if top != PASS else 0)
    put_steps(row, DECISION.top_tier, tier(top) - 1)
    put_choice(row, DECISION.top_seat, (public.top_seat - seat) % 4 - 1 if top != PASS else -1)
    put_choice(row, DECISION.gift_taker, (public.takers[seat] - seat) % 2 if public.stage != PLAYING else -1)


@inline_kernel
def _put_gain(row: Array, now: Split, rest: Split) -> None:
    """How the hand that a move leaves stands, and how that differs from now."""
    put_steps(row, MOVE.rest_plays, 5 - rest.plays)
    put_steps(row, MOVE.rest_losers, 4 - rest.losers)
    put_steps(row, MOVE.plays_saved, now.plays - rest.plays + 2)
    put_steps(row, MOVE.losers_saved, now.losers - rest.losers + 2)
    put_steps(row, MOVE.burden_saved, int((now.burden - rest.burden + 31) / 2.5))
    put_steps(row, MOVE.rest_bombs, rest.bombs)
    put_steps(row, MOVE.bombs_spent, now.bombs - rest.bombs)
    put_steps(row, MOVE.bombs_over_losers, rest.bombs - rest.losers + 3)
    put_steps(row, MOVE.rest_singles, count_bits(rest.singles))
    put_steps(row, MOVE.rest_pairs, count_bits(rest.pairs))
    put_steps(row, MOVE.rest_lowest_single, lowest_rank(rest.singles) // 3)
    put_steps(row, MOVE.rest_highest_single, highest_rank(rest.singles) - 10)
    put_steps(row, MOVE.rest_highest_pair, highest_rank(rest.pairs) - 9)


@inline_kernel
def _put_play(row: Array, view: Record, planner: Record, move: int, rest: int) -> None:
    """What a move is, whether it can be beaten, and whether the counts `rest` that it leaves follow it up."""
    kind, level, size, left = kind_of(move), planner.level, size_of(move), view.public.left
    place = height(move, level) if move != PASS else 0
    put_choice(row, MOVE.kind, min(kind, BOMB))
    put_steps(row, MOVE.height, place)
    put_steps(row, MOVE.tier, tier(move) - 1)
    put_steps(row, MOVE.wilds_spent, wilds_of(move))
    threat = splits.threat_to(planner, move) if is_ordinary(move) else 0.0
    put_steps(
        row, MOVE.threat, int(threat > 0) + int(threat > 0.3) + int(threat > 0.8) + int(min(threat, 6) / 2)
    )
    if move != PASS:
        put_choice(row, MOVE.size_against_next, min(size - left[(view.seat + 1) % 4], 1))
        put_choice(row, MOVE.size_against_partner, min(size - left[(view.seat + 2) % 4], 1))
        put_choice(row, MOVE.size_against_previous, min(size - left[(view.seat + 3) % 4], 1))
    put_steps(row, MOVE.sets_broken, count_bits(ranks_with(planner.counts - rest, 1) & ranks_with(rest, 1)))
    if PASS < kind <= FULL_HOUSE:
        sets = ranks_with(rest, min(kind, TRIPS)) & ~ranks_with(rest & ~JOKERS, 4)
        higher = ranks_from(by_power(sets, level), place + 1)
        put_steps(row, MOVE.own_replies, count_bits(higher))
        put_steps(row, MOVE.own_highest_reply, highest_rank(higher) - 9)
    if kind == FULL_HOUSE:
        put_steps(row, MOVE.carried_pair, power(min(pair_of(move), BIG_JOKER), level) // 3)


@kernel
def encode_turn(views: Views, moves: Ints, offsets: Ints, planners: Array) -> tuple[Array, Array]:
    """A `DECISION` row for each view and a `MOVE` row for each move."""
    decisions = np.zeros((len(views), DECISION.size), np.uint8)
    choices = np.zeros((len(moves), MOVE.size), np.uint8)
    planner, hints = planners[0], np.empty(4, _HINTS)
    for i in range(len(views)):
        view = views[i]
        now = splits.plan_view(planner, view)
        _put_decision(decisions[i], view, planner, now, hints)
        for j in range(offsets[i], offsets[i + 1]):
            move, row = moves[j], choices[j]
            counts, suits = squeeze_without(view.hand, planner.counts, planner.suits, move)
            rest = (
                now
                if move == PASS
                else splits.judge(planner, counts, suits, view.hand[WILD] - wilds_of(move))
            )
            _put_gain(row, now, rest)
            _put_play(row, view, planner, move, counts)
    return decisions, choices


@inline_kernel
def _put_hand(block: Array, standing: Record, seat: int) -> None:
    """Another player's hand."""
    counts = by_power(standing.counts[seat], as_int64(standing.level))
    _put_split(block, _HIDDEN_HAND.split, split_of(standing, seat))
    _put_cards(block, _HIDDEN_HAND.cards, counts, 2)
    put_steps(block, _HIDDEN_HAND.wilds, as_int64(standing.wilds[seat]))
    large = count_bits(ranks_with(counts, 5)) + count_bits(ranks_with(counts, 6))
    put_steps(block, _HIDDEN_HAND.large_bombs, large)


def encode_hidden(states: States, planners: Array) -> Array:
    """A `HIDDEN` row for each state, for the critic alone: what all four hands really are."""
    return _hidden_rows(states, planners, thread_standings())


@kernel
def _hidden_rows(states: States, planners: Array, standings: Array) -> Array:
    rows = np.zeros((len(states), HIDDEN.size), np.uint8)
    for i in range(len(states)):
        state, row = states[i], rows[i]
        seat, standing = as_int64(state.seat), standings[state.key % np.uint64(len(standings))]
        update_standing(standing, state, planners[0])
        _put_split(row, HIDDEN.true_split, split_of(standing, seat))
        if is_ordinary(state.public.top):
            put_steps(row, HIDDEN.opponents_answers, int(standing.threat[seat % 2] + 0.9))
            put_steps(row, HIDDEN.own_side_answers, int(standing.threat[1 - seat % 2] + 0.9))
        for step in range(1, 4):
            _put_hand(row[_HAND_BLOCKS[step - 1].start :], standing, (seat + step) % 4)
    return rows
