"""What the network reads: small whole numbers for a decision, for each move, and for the critic.

Most amounts are written as steps, "at least 1, at least 2, ...", which a linear layer reads easily.
Seats are counted from the player to move. Stored models depend on this layout: see `VERSION`.
"""

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Record, States, Views
from movewise.core.bits import as_int64, count_bits, lowest_bit
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.doudizhu.codes import (
    ACE,
    BID,
    CARDS,
    GROUP,
    KIND,
    LIKE_BID,
    MAIN,
    PAIR,
    PASS,
    RANK,
    SMALL_JOKER,
    SOLO,
    count_of,
    ranks_with,
    size_of,
)
from movewise.games.doudizhu.rules import NOBODY, known_bottom, unseen_cards
from movewise.games.doudizhu.splits import count_bombs, count_replies, find_chains, judge, new_workspace
from movewise.learn.features import FeatureTable, Field
from movewise.learn.rows import put_choice, put_number, put_steps, subfield

VERSION = 1  # a new layout needs a new version, and this one must stay for the models that use it

_OTHER = FeatureTable(
    ("bid", 4, "the bid, in steps from 0; all zeros before a bid"),
    ("cards_left", 8, "cards left, in steps at 2, 3, 4, 5, 6, 8, 11 and 14"),
    ("played", 15, "how many cards of each rank they have played"),
    ("declined_solo", 6, "how low the lowest opposing solo that they passed on was, in steps"),
    ("declined_pair", 6, "how low the lowest opposing pair that they passed on was, in steps"),
)
DECISION = FeatureTable(
    ("role", 4, "One of: landlord, the peasant after the landlord, the peasant before, still bidding"),
    ("hand", 54, "The hand: each rank's count, in steps"),
    ("unseen", 54, "The cards that the player has not seen: each rank's count, in steps"),
    ("known_bottom", 15, "For a peasant: how many shown cards of each rank the landlord must still hold"),
    ("plays", 8, "The fewest plays that empty the hand, in steps from 2"),
    ("losers", 8, "The fewest losers in the hand, in steps"),
    ("burden", 12, "The hand's least burden, in steps of 6"),
    ("bombs_played", 2, "Bombs played so far, in steps"),
    ("unseen_bombs", 3, "Bombs that the unseen cards could make, in steps"),
    ("own_bid", 4, "The player's bid, in steps from 0; all zeros before a bid"),
    ("own_cards_left", 8, "The player's cards left, in steps at 2, 3, 4, 5, 6, 8, 11 and 14"),
    ("next", _OTHER, "The next player"),
    ("previous", _OTHER, "The previous player"),
    ("top_kind", 15, "The kind of the move to beat; pass on a lead"),
    ("top_rank", 14, "The rank of the move to beat, in steps"),
    ("top_seat", 6, "For each role: whether the next or the previous player made the move to beat"),
    ("top_size", 3, "The cards in the move to beat, in steps at 6, 8 and 10"),
)
MOVE = FeatureTable(
    ("bid", 4, "For a bid: one of 0 to 3. The rest of a bid's row is zeros"),
    ("rest_plays", 5, "How few plays empty what the move leaves, in steps from 4 down to 0"),
    ("rest_losers", 4, "How few losers the move leaves, in steps from 3 down to 0"),
    ("plays_saved", 3, "Plays before the move less plays after it, in steps from -1"),
    ("losers_saved", 3, "Losers before the move less losers after it, in steps from -1"),
    ("burden_saved", 10, "Burden before the move less burden after it, in steps of 3"),
    ("nearly_out", 2, "First column: the move is a play that leaves at most one loser. The second is 0"),
    ("kind", 15, "The move's kind"),
    ("rank", 14, "The move's rank, in steps"),
    ("move_size", 2, "The cards in the move, in steps at 6 and 8"),
    ("unseen_replies", 4, "Higher plays of its family in the unseen cards, in steps; all ones for a pass"),
    ("size_against_next", 2, "Whether the next player holds just as many cards as the move, or fewer"),
    ("size_against_previous", 2, "The same for the previous player"),
    ("rest", 15, "How many cards of each rank the move leaves"),
    ("rest_bombs", 2, "Bombs that the move leaves, in steps"),
    ("spends_bomb", 1, "The move plays a bomb or breaks one"),
    ("breaks_set", 1, "The move takes some cards of a rank and leaves others"),
    ("own_replies", 2, "Higher plays of its family that the move leaves, to win the lead back, in steps"),
    ("carries_high_card", 1, "The move carries an ace or a higher card"),
    ("rest_lowest", 4, "The lowest rank that the move leaves, in steps of three ranks"),
)
_HIDDEN_HAND = FeatureTable(
    ("losers", 6, "the fewest losers against its true rivals, in steps"),
    ("bomb", 1, "it holds a bomb"),
    ("cards", 54, "each rank's count, in steps"),
    ("plays", 8, "the fewest plays that empty it, in steps from 2"),
    ("burden", 12, "its least burden, in steps of 6"),
    ("replies", 2, "its higher plays of the family of the move to beat, in steps"),
)
HIDDEN = FeatureTable(
    ("true_losers", 6, "The fewest losers in the player's hand against its true rivals, in steps"),
    ("own_bomb", 1, "The player holds a bomb"),
    ("next_hand", _HIDDEN_HAND, "The next player's hand"),
    ("previous_hand", _HIDDEN_HAND, "The previous player's hand"),
    ("hidden_spare", 2, "Always 0"),
    ("opponent", 1, "Which baseline plays the other side in training. The learner writes it"),
)
DECISION_SIZE, MOVE_SIZE, HIDDEN_SIZE = DECISION.size, MOVE.size, HIDDEN.size

#: For each number of cards, how many of these it reaches. Small hands differ most.
_LEFT_STEPS = np.searchsorted([2, 3, 4, 5, 6, 8, 11, 14], np.arange(21), side="right")
_NO_RANK = 15  # above every rank


@inline_kernel
def _put_cards(row: Array, field: Field, cards: int) -> None:
    """Four steps for each rank, and then one for each joker."""
    for rank in range(SMALL_JOKER):
        put_steps(row, subfield(field, 4 * rank, 4), count_of(cards, rank))
    for joker in range(2):
        put_steps(row, subfield(field, 4 * SMALL_JOKER + joker, 1), count_of(cards, SMALL_JOKER + joker))


@inline_kernel
def _put_counts(row: Array, field: Field, cards: int) -> None:
    """Each rank's count as it is."""
    for rank in range(15):
        put_number(row, field, rank, count_of(cards, rank))


@kernel
def _lowest_declined(public: Record, seat: int) -> tuple[int, int]:
    """The lowest solo and pair of an opponent's that `seat` did not beat, which hints at what it lacks."""
    solo = pair = _NO_RANK
    role = (seat - public.landlord) % 3
    for i in range(role if role else 3, public.length, 3):  # the seat's own turns, but for the first lead
        last, before = public.history[i - 1], public.history[max(i - 2, 0)]
        # Only the landlord's plays oppose a peasant, and they lie `role` turns back.
        opposed = role == 0 or (last != PASS) == (role == 1)
        top = GROUP[last if last != PASS else before] if opposed and public.history[i] == PASS else PASS
        solo = min(solo, RANK[top] if KIND[top] == SOLO else _NO_RANK)
        pair = min(pair, RANK[top] if KIND[top] == PAIR else _NO_RANK)
    return solo, pair


@inline_kernel
def _put_decision(row: Array, view: Record, unseen: int, now: tuple[int, int, int]) -> None:
    plays, losers, burden = now
    public, seat = view.public, as_int64(view.seat)
    role = 3 if public.landlord == NOBODY else (seat - public.landlord) % 3
    put_choice(row, DECISION.role, role)
    _put_cards(row, DECISION.hand, view.hand)
    _put_cards(row, DECISION.unseen, unseen)
    _put_counts(row, DECISION.known_bottom, known_bottom(public) if role else 0)
    put_steps(row, DECISION.plays, plays - 1)
    put_steps(row, DECISION.losers, losers)
    put_steps(row, DECISION.burden, (burden + 20) // 6)
    put_steps(row, DECISION.bombs_played, as_int64(public.bombs))
    put_steps(row, DECISION.unseen_bombs, count_bombs(unseen))
    put_steps(row, DECISION.own_bid, public.bids[seat] + 1)
    put_steps(row, DECISION.own_cards_left, _LEFT_STEPS[public.left[seat]])
    for step in range(1, 3):
        other, block = (seat + step) % 3, row[(DECISION.next if step == 1 else DECISION.previous).start :]
        solo, pair = _lowest_declined(public, other)
        put_steps(block, _OTHER.bid, public.bids[other] + 1)
        put_steps(block, _OTHER.cards_left, _LEFT_STEPS[public.left[other]])
        _put_counts(block, _OTHER.played, public.played[other])
        put_steps(block, _OTHER.declined_solo, 7 - solo // 2)
        put_steps(block, _OTHER.declined_pair, 7 - pair // 2)
    top = GROUP[public.top]
    put_choice(row, DECISION.top_kind, KIND[top])
    put_steps(row, DECISION.top_rank, RANK[top])
    put_choice(row, DECISION.top_seat, 2 * role + (public.top_seat - seat) % 3 - 1 if top else -1)
    put_steps(row, DECISION.top_size, size_of(CARDS[public.top]) // 2 - 2)


@inline_kernel
def _put_gain(row: Array, now: tuple[int, int, int], rest: tuple[int, int, int], move: int) -> None:
    """How the hand that a play leaves stands, and how that differs from now. Both come from `judge`."""
    (plays, losers, burden), (rest_plays, rest_losers, rest_burden) = now, rest
    put_steps(row, MOVE.rest_plays, 5 - rest_plays)
    put_steps(row, MOVE.rest_losers, 4 - rest_losers)
    put_steps(row, MOVE.plays_saved, plays - rest_plays + 2)
    put_steps(row, MOVE.losers_saved, losers - rest_losers + 2)
    put_steps(row, MOVE.burden_saved, (burden - rest_burden + 20) // 3)
    put_steps(row, MOVE.nearly_out, as_int64((rest_losers <= 1) & (move != PASS)))


@inline_kernel
def _put_play(row: Array, view: Record, unseen: int, move: int) -> None:
    """What a play is, whether it can be beaten, and what it leaves."""
    group, cards, left = as_int64(GROUP[move]), CARDS[move], view.public.left
    rest, size = view.hand - cards, size_of(cards)
    put_choice(row, MOVE.kind, KIND[group])
    put_steps(row, MOVE.rank, RANK[group])
    put_steps(row, MOVE.move_size, size // 2 - 2)
    put_steps(row, MOVE.unseen_replies, count_replies(unseen, group) if move != PASS else 4)
    put_choice(row, MOVE.size_against_next, min(size - left[(view.seat + 1) % 3], 1))
    put_choice(row, MOVE.size_against_previous, min(size - left[(view.seat + 2) % 3], 1))
    _put_counts(row, MOVE.rest, rest)
    put_steps(row, MOVE.rest_bombs, count_bombs(rest))
    put_steps(row, MOVE.spends_bomb, count_bombs(view.hand) - count_bombs(rest))
    put_steps(row, MOVE.breaks_set, count_bits(ranks_with(cards, 1) & ranks_with(rest, 1)))
    put_steps(row, MOVE.own_replies, count_replies(rest, group))
    put_steps(row, MOVE.carries_high_card, size_of((cards - MAIN[group]) >> (4 * ACE)))
    put_steps(row, MOVE.rest_lowest, lowest_bit(rest) // 12)


@kernel
def encode_turn(views: Views, moves: Ints, offsets: Ints) -> tuple[Array, Array]:
    """A `DECISION` row for each view and a `MOVE` row for each move."""
    decisions = np.zeros((len(views), DECISION.size), np.uint8)
    choices = np.zeros((len(moves), MOVE.size), np.uint8)
    workspace = new_workspace()
    for i in range(len(views)):
        view, unseen = views[i], unseen_cards(views[i])
        chains = find_chains(view.hand, unseen, workspace)
        now = judge(view.hand, unseen, workspace, chains)
        _put_decision(decisions[i], view, unseen, now)
        for j in range(offsets[i], offsets[i + 1]):
            move = moves[j]
            if move >= BID:
                put_choice(choices[j], MOVE.bid, LIKE_BID[move - BID])
                continue
            rest = now if move == PASS else judge(view.hand - CARDS[move], unseen, workspace, chains)
            _put_gain(choices[j], now, rest, move)
            _put_play(choices[j], view, unseen, move)
    return decisions, choices


@kernel
def _rivals_of(state: Record, seat: int) -> int:
    """What a seat's opponents can play. During the bidding, both others are opponents."""
    landlord = state.public.landlord
    if landlord == NOBODY or landlord == seat:
        return either(state.hands[(seat + 1) % 3], state.hands[(seat + 2) % 3])
    return as_int64(state.hands[landlord])


@kernel
def encode_hidden(states: States) -> Array:
    """A `HIDDEN` row for each state, for the critic alone: what all three hands really are."""
    rows, workspace = np.zeros((len(states), HIDDEN.size), np.uint8), new_workspace()
    for i in range(len(states)):
        state = states[i]
        for step in range(3):
            seat = (state.seat + step) % 3
            hand, rivals = state.hands[seat], _rivals_of(state, seat)
            plays, losers, burden = judge(hand, rivals, workspace, find_chains(hand, rivals, workspace))
            if step == 0:
                put_steps(rows[i], HIDDEN.true_losers, losers)
                put_steps(rows[i], HIDDEN.own_bomb, count_bombs(hand))
                continue
            block = rows[i, (HIDDEN.next_hand if step == 1 else HIDDEN.previous_hand).start :]
            put_steps(block, _HIDDEN_HAND.losers, losers)
            put_steps(block, _HIDDEN_HAND.bomb, count_bombs(hand))
            _put_cards(block, _HIDDEN_HAND.cards, hand)
            put_steps(block, _HIDDEN_HAND.plays, plays - 1)
            put_steps(block, _HIDDEN_HAND.burden, (burden + 20) // 6)
            put_steps(block, _HIDDEN_HAND.replies, count_replies(hand, as_int64(GROUP[state.public.top])))
    return rows


@kernel
def weigh_sides(states: States) -> Floats:
    """The burden of the landlord's hand, of the lighter of the peasants' hands, and of the heavier."""
    rows, workspace = np.empty((len(states), 3), np.float32), new_workspace()
    for i in range(len(states)):
        for role in range(3):
            hand = states[i].hands[(states[i].public.landlord + role) % 3]
            rows[i, role] = judge(hand, 0, workspace, find_chains(hand, 0, workspace))[2]
        rows[i, 1], rows[i, 2] = min(rows[i, 1], rows[i, 2]), max(rows[i, 1], rows[i, 2])
    return rows


@kernel
def either(one: int, other: int) -> int:
    """The larger count of each rank: what at least one of two hands can play."""
    cards = 0
    for least in range(1, 5):
        cards += ranks_with(one, least) | ranks_with(other, least)
    return cards
