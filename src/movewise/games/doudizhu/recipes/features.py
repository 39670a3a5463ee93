"""What the network reads: small whole numbers for a decision, for each move, and for the critic.

Most amounts are written as steps, "at least 1, at least 2, ...", which a linear layer reads easily.
Seats are counted from the player to move. Stored models depend on this layout: see `VERSION`.
"""

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Record, States, Views
from movewise.core.bits import count_bits, lowest_bit
from movewise.core.kernel import kernel
from movewise.games.doudizhu.codes import (
    ACE,
    BID,
    CARDS,
    GROUP,
    KIND,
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
from movewise.learn.rows import put_choice, put_steps

VERSION = 1  # a new layout needs a new version, and this one must stay for the models that use it
DECISION_SIZE, MOVE_SIZE, HIDDEN_SIZE = 288, 96, 176

_CARDS_LEFT = np.array([2, 3, 4, 5, 6, 8, 11, 14])


@kernel
def _put_cards(row: Array, at: int, cards: int) -> int:
    """54 places: each rank's count as steps."""
    for rank in range(15):
        at = put_steps(row, at, count_of(cards, rank), 4 if rank < SMALL_JOKER else 1)
    return at


@kernel
def _put_counts(row: Array, at: int, cards: int) -> int:
    """15 places: each rank's count as it is."""
    for rank in range(15):
        row[at + rank] = count_of(cards, rank)
    return at + 15


@kernel
def _put_declined(row: Array, at: int, view: Record, seat: int) -> int:
    """The lowest solo and pair of an opponent's that `seat` did not beat, which hints at what it lacks."""
    public = view.public
    solo = pair = 15
    top, top_role, role = PASS, 0, (seat - public.landlord) % 3
    for i in range(public.length):
        if public.history[i] != PASS:
            top, top_role = GROUP[public.history[i]], i % 3
        elif i % 3 == role and (role == 0 or top_role == 0):
            solo = min(solo, RANK[top]) if KIND[top] == SOLO else solo
            pair = min(pair, RANK[top]) if KIND[top] == PAIR else pair
    return put_steps(row, put_steps(row, at, 7 - solo // 2, 6), 7 - pair // 2, 6)


@kernel
def _put_decision(row: Array, view: Record, plays: int, losers: int, burden: int) -> int:
    public, seat = view.public, view.seat
    role = 3 if public.landlord == NOBODY else (seat - public.landlord) % 3
    at = put_choice(row, 0, role, 4)
    at = _put_cards(row, at, view.hand)
    at = _put_cards(row, at, unseen_cards(view))
    at = _put_counts(row, at, known_bottom(public) if role else 0)
    at = put_steps(row, at, plays - 1, 8)
    at = put_steps(row, at, losers, 8)
    at = put_steps(row, at, (burden + 20) // 6, 12)
    at = put_steps(row, at, public.bombs, 2)
    at = put_steps(row, at, count_bombs(unseen_cards(view)), 3)
    for step in range(3):
        other = (seat + step) % 3
        at = put_steps(row, at, public.bids[other] + 1, 4)
        for least in _CARDS_LEFT:
            at = put_steps(row, at, int(public.left[other] >= least), 1)
        if step:
            at = _put_counts(row, at, public.played[other])
            at = _put_declined(row, at, view, other)
    top = GROUP[public.top]
    at = put_choice(row, at, KIND[top], 15)
    at = put_steps(row, at, RANK[top], 14)
    at = put_choice(row, at, 2 * role + (public.top_seat - seat) % 3 - 1 if top else -1, 6)
    return put_steps(row, at, size_of(CARDS[public.top]) // 2 - 2, 3)


@kernel
def _put_play(row: Array, at: int, view: Record, move: int) -> int:
    """What a play is, whether it can be beaten, and what it leaves."""
    group, cards, unseen = GROUP[move], CARDS[move], unseen_cards(view)
    rest, size = view.hand - cards, size_of(cards)
    at = put_choice(row, at, KIND[group], 15)
    at = put_steps(row, at, RANK[group], 14)
    at = put_steps(row, at, size // 2 - 2, 2)
    at = put_steps(row, at, count_replies(unseen, group) if move != PASS else 4, 4)
    for step in (1, 2):
        left = view.public.left[(view.seat + step) % 3]
        at = put_choice(row, at, 0 if left == size else 1 if left < size else -1, 2)
    at = _put_counts(row, at, rest)
    at = put_steps(row, at, count_bombs(rest), 2)
    at = put_steps(row, at, count_bombs(view.hand) - count_bombs(rest), 1)
    at = put_steps(row, at, count_bits(ranks_with(cards, 1) & ranks_with(rest, 1)), 1)  # splits a set
    at = put_steps(row, at, count_replies(rest, group) if move != PASS else 0, 2)  # can win it back
    at = put_steps(row, at, size_of((cards - MAIN[group]) >> (4 * ACE)), 1)  # throws a high card away
    return put_steps(row, at, lowest_bit(rest) // 12, 4)


@kernel
def encode_turn(views: Views, moves: Ints, offsets: Ints) -> tuple[Array, Array]:
    """A row for each decision and a row for each move."""
    decisions = np.zeros((len(views), DECISION_SIZE), np.uint8)
    choices = np.zeros((len(moves), MOVE_SIZE), np.uint8)
    workspace = new_workspace()
    for i in range(len(views)):
        view, unseen = views[i], unseen_cards(views[i])
        chains = find_chains(view.hand, unseen, workspace)
        plays, losers, burden = judge(view.hand, unseen, workspace, chains)
        _put_decision(decisions[i], view, plays, losers, burden)
        for j in range(offsets[i], offsets[i + 1]):
            row, move = choices[j], moves[j]
            at = put_choice(row, 0, move - BID, 4)
            if move < BID:
                new_plays, new_losers, new_burden = judge(view.hand - CARDS[move], unseen, workspace, chains)
                at = put_steps(row, at, 5 - new_plays, 5)
                at = put_steps(row, at, 4 - new_losers, 4)
                at = put_steps(row, at, plays - new_plays + 2, 3)
                at = put_steps(row, at, losers - new_losers + 2, 3)
                at = put_steps(row, at, (burden - new_burden + 20) // 3, 10)
                at = put_steps(row, at, int(new_losers <= 1 and move != PASS), 2)
                _put_play(row, at, view, move)
    return decisions, choices


@kernel
def encode_hidden(states: States) -> Array:
    """For the critic alone: the other two hands, and how each of the three stands against its true rivals."""
    rows = np.zeros((len(states), HIDDEN_SIZE), np.uint8)
    workspace = new_workspace()
    for i in range(len(states)):
        state, row, at = states[i], rows[i], 0
        landlord = state.public.landlord
        for step in range(3):
            seat = (state.seat + step) % 3
            hand = state.hands[seat]
            rivals = 0
            for other in range(3):
                if other != seat and (landlord == NOBODY or landlord == seat or landlord == other):
                    rivals = either(rivals, state.hands[other])
            plays, losers, burden = judge(hand, rivals, workspace, find_chains(hand, rivals, workspace))
            at = put_steps(row, at, losers, 6)
            at = put_steps(row, at, count_bombs(hand), 1)
            if step:
                at = _put_cards(row, at, hand)
                at = put_steps(row, at, plays - 1, 8)
                at = put_steps(row, at, (burden + 20) // 6, 12)
                at = put_steps(row, at, count_replies(hand, GROUP[state.public.top]), 2)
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
