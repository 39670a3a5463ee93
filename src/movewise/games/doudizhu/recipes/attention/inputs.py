"""What the three models read of a hand: its groups, its splits, the public state and the others' moves.

Stored models depend on this layout: see `VERSION`. Seats are counted from the hand's own.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Record, Views
from movewise.core.kernel import kernel
from movewise.core.turn import owners_of
from movewise.games.doudizhu.codes import (
    BID,
    CARDS,
    FIRST_BOMB,
    GROUP,
    GROUPS,
    KIND,
    LENGTH,
    MAIN,
    PAIR,
    PASS,
    RANK,
    SOLO,
    count_of,
    size_of,
)
from movewise.games.doudizhu.recipes.attention.sets import link
from movewise.games.doudizhu.recipes.attention.splitting import find_splits
from movewise.games.doudizhu.rules import NOBODY, unseen_cards
from movewise.games.doudizhu.splits import count_replies

STATE_SIZE, TRAITS = 32, 12
CARD_TOKENS = 1 + 54 * 2  # pass; and each card of the pack, as a main card or as a carried one
HABITS = 3 * GROUPS  # a group led, played in reply, or passed on
LEADS = 3  # the place in a state of: this player leads
LEGAL = 0  # the place in a group's traits of: it may be played now

Rows = TypeVar("Rows")


class Hands(NamedTuple, Generic[Rows]):
    """A batch of hands, as arrays or as tensors. Every list is flat, and says whose each row is."""

    sizes: Rows  # by distinct group of the batch: its number of cards
    cards: Rows  # by card of those: its token and its distinct group
    card_pairs: Rows  # see `sets.link`
    card_links: Rows
    groups: Rows  # by group of a hand: its distinct group and its hand
    traits: Rows  # by group
    members: Rows  # by member of a split: its group and its split
    member_pairs: Rows
    member_links: Rows
    splits: Rows  # by split: its hand
    states: Rows  # by hand
    habits: Rows  # by move of another player's: what it was; and twice the hand, plus 1 for the player before
    owners: Rows  # by legal move: its hand
    plays: Rows  # by legal move: its group, or 0 for a bid
    bids: Rows  # by legal move: the bid, or -1


def read_hands(
    views: Views, moves: Ints, offsets: Ints, most: int, rivals: Ints | None = None
) -> Hands[Array]:
    """`rivals` are the cards that a hand's groups must beat. A player knows only the unseen ones."""
    rivals = _unseen(views) if rivals is None else rivals
    splits, ends = find_splits(views["hand"], moves, offsets, most)
    groups, members, plays = _list_groups(moves, offsets, splits, ends)
    traits, states = _describe(views, rivals, groups)
    traits[plays[moves < BID], LEGAL] = 1
    distinct, groups[:, 0] = np.unique(groups[:, 0], return_inverse=True)
    cards = _list_cards(distinct)
    return Hands(
        *(np.bincount(cards[:, 1]).astype(np.float32), cards, *link(cards)),
        *(groups, traits, members, *link(members), owners_of(ends)),
        *(states, _list_habits(views), owners_of(offsets), plays, np.maximum(moves - BID, -1)),
    )


@kernel
def _unseen(views: Views) -> Ints:
    unseen = np.empty(len(views), np.int64)
    for i in range(len(views)):
        unseen[i] = unseen_cards(views[i])
    return unseen


@kernel
def _list_groups(moves: Ints, offsets: Ints, splits: Array, ends: Ints) -> tuple[Ints, Ints, Ints]:
    """`groups`, still with move codes; `members`; and `plays`. Pass is a group of its own, in every split."""
    room = splits.size + len(splits)
    groups, members = np.empty((room, 2), np.int64), np.empty((room, 2), np.int64)
    plays, places, count, joined = np.zeros_like(moves), np.full(BID, -1), 0, 0
    for i in range(len(ends) - 1):
        first, passing = count, offsets[i] < offsets[i + 1] and moves[offsets[i]] == PASS
        for split in range(ends[i], ends[i + 1]):
            for step in range(-passing, splits.shape[1]):
                move = PASS if step < 0 else splits[split, step]
                if step < 0 or move != PASS:
                    if places[move] < first:
                        groups[count, 0], groups[count, 1], places[move], count = move, i, count, count + 1
                    members[joined, 0], members[joined, 1], joined = places[move], split, joined + 1
        for j in range(offsets[i], offsets[i + 1]):
            plays[j] = places[moves[j]] if moves[j] < BID else 0
    return groups[:count], members[:joined], plays


@kernel
def _describe(views: Views, rivals: Ints, groups: Ints) -> tuple[Floats, Floats]:
    traits, states = (
        np.zeros((len(groups), TRAITS), np.float32),
        np.zeros((len(views), STATE_SIZE), np.float32),
    )
    for i in range(len(groups)):
        _put_traits(traits[i], views[groups[i, 1]], rivals[groups[i, 1]], groups[i, 0])
    for i in range(len(views)):
        _put_state(states[i], views[i], rivals[i])
    return traits, states


@kernel
def _put_traits(row: Floats, view: Record, rivals: int, move: int) -> None:
    """What a group is worth in this position, as its cards alone cannot say."""
    if move == PASS:
        return
    group, size, left = GROUP[move], size_of(CARDS[move]), view.public.left
    replies, rest = count_replies(rivals, group), view.hand - CARDS[move]
    row[1], row[2], row[3] = replies == 0, replies <= 1, min(replies, 8) / 4
    row[4], row[5] = left[(view.seat + 1) % 3] == size, left[(view.seat + 2) % 3] == size
    row[6], row[7], row[8] = RANK[group] / 7 - 1, size / 5, group >= FIRST_BOMB
    row[9], row[10], row[11] = rest == 0, count_replies(rest, group) > 0, 1


@kernel
def _put_state(row: Floats, view: Record, rivals: int) -> None:
    public, seat, top = view.public, view.seat, GROUP[view.public.top]
    if public.landlord != NOBODY:
        row[(seat - public.landlord) % 3] = 1
        row[LEADS] = top == PASS
    if top != PASS:
        row[4] = public.landlord != seat and public.landlord != public.top_seat  # the partner's play
        row[5] = public.top_seat == (seat + 1) % 3
        row[6], row[7] = RANK[top] / 7 - 1, size_of(CARDS[public.top]) / 5
        row[8], row[9], row[10], row[11] = (
            KIND[top] == SOLO,
            KIND[top] == PAIR,
            LENGTH[top] > 1,
            top >= FIRST_BOMB,
        )
    row[12], row[13] = public.bombs / 2, public.left[seat] / 8 - 1
    for other in range(2):
        left, at = public.left[(seat + 1 + other) % 3], 14 + 4 * other
        row[at], row[at + 1], row[at + 2] = left / 8 - 1, left == 1, left == 2
        row[at + 3] = (public.bids[(seat + 1 + other) % 3] + 1) / 2
    for rank in range(15):  # the rivals' high cards by rank, and the low ones in two bands
        row[17 + rank if rank > 6 else 22 + rank // 4] += count_of(rivals, rank) / (2 if rank > 6 else 8)


@kernel
def _list_cards(moves: Ints) -> Ints:
    cards, count = np.zeros((20 * len(moves), 2), np.int64), 0
    for i, move in enumerate(moves):
        cards[count, 1] = i
        count += move == PASS
        for rank in range(15):
            carried = count_of(MAIN[GROUP[move]], rank) == 0
            for copy in range(count_of(CARDS[move], rank)):
                cards[count, 0], cards[count, 1] = 1 + 2 * (min(4 * rank, rank + 39) + copy) + carried, i
                count += 1
    return cards[:count]


@kernel
def _list_habits(views: Views) -> Ints:
    """The list starts with two rows of zeros, which mean nothing, so that it is never empty."""
    total = 2
    for i in range(len(views)):
        total += views[i].public.length
    habits, count = np.zeros((total, 2), np.int64), 2
    for i in range(len(views)):
        public, top, passes = views[i].public, 0, 2
        for turn in range(public.length):
            move, step = public.history[turn], (public.landlord + turn - views[i].seat) % 3
            if move != PASS:
                top = GROUP[move]
            if step:
                habits[count, 0] = top + GROUPS * (0 if move == PASS else 1 if passes == 2 else 2)
                habits[count, 1] = 2 * i + step - 1
                count += 1
            passes = passes + 1 if move == PASS else 0
    return habits[:count]
