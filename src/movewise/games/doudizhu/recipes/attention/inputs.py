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
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Observation, Ragged
from movewise.learn.rows import put_number

_OTHER = FeatureTable(
    ("cards_left", 1, "cards left, scaled"),
    ("one_left", 1, "they hold one card"),
    ("two_left", 1, "they hold two cards"),
    ("bid", 1, "their bid, scaled"),
)
STATE = FeatureTable(
    ("role", 3, "One of: landlord, the peasant after the landlord, the peasant before"),
    ("leads", 1, "The player leads"),
    ("top_by_partner", 1, "The move to beat is the partner's"),
    ("top_by_next", 1, "The move to beat is the next player's"),
    ("top_rank", 1, "Its rank, scaled"),
    ("top_size", 1, "Its number of cards, scaled"),
    ("top_kind", 4, "Whether it is a solo, a pair, a chain or a bomb"),
    ("bombs_played", 1, "Bombs played so far, scaled"),
    ("own_cards_left", 1, "The player's cards left, scaled"),
    ("next", _OTHER, "The next player"),
    ("previous", _OTHER, "The previous player"),
    ("rivals_low", 2, "The rivals' cards from 3 to 6, and from 7 to 9, scaled"),
    ("rivals_high", 8, "The rivals' cards of each higher rank, scaled"),
)
MOVE = FeatureTable(
    ("group", 1, "The move's place among the hand's groups; 0 for a bid"),
    ("bid", 1, "The bid; -1 for a play"),
)
TRAITS = FeatureTable(
    ("legal", 1, "The group may be played now"),
    ("unbeaten", 1, "The rivals hold no higher group of its family"),
    ("nearly_unbeaten", 1, "They hold at most one"),
    ("replies", 1, "How many they hold, scaled"),
    ("lets_out", 2, "Whether the next player holds just as many cards, and whether the previous one does"),
    ("rank", 1, "Its rank, scaled"),
    ("cards", 1, "Its number of cards, scaled"),
    ("bomb", 1, "It is a bomb or the rocket"),
    ("goes_out", 1, "It empties the hand"),
    ("own_reply", 1, "It leaves a higher group of its family, to win the lead back"),
    ("is_play", 1, "It is not the pass"),
)
CARD_TOKENS = 1 + 54 * 2  # pass; and each card of the pack, as a main card or as a carried one
HABITS = 3 * GROUPS  # a group led, played in reply, or passed on
_FIRST_HIGH_RANK = 7  # the ten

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


def observe_hands(
    views: Views, moves: Ints, offsets: Ints, most: int, rivals: Ints | None = None
) -> Observation:
    """`rivals` are the cards that a hand's groups must beat. A player knows only the unseen ones.

    A decision's row is its `STATE`, and a move's is a `MOVE`. Each hand also has these ragged arrays:
    `groups` (move codes) and their `traits`; the number of groups in each of its `splits`; the `members` of
    those splits, as places among its groups; and the others' `habits` (what was played, and by which of two).
    """
    rivals = _unseen(views) if rivals is None else rivals
    splits, split_ends = find_splits(views["hand"], moves, offsets, most)
    groups, members, plays = _list_groups(moves, offsets, splits, split_ends)
    traits, states = _describe(views, rivals, groups)
    traits[plays[moves < BID], TRAITS.span("legal")] = 1
    habits, hands = _list_habits(views), np.arange(len(views) + 1)
    group_ends, member_ends = np.searchsorted(groups[:, 1], hands), np.searchsorted(members[:, 1], split_ends)
    own_plays = np.where(moves < BID, plays - group_ends[owners_of(offsets)], 0)
    ragged = {
        "groups": Ragged(groups[:, 0].astype(np.int16), group_ends),
        "traits": Ragged(traits, group_ends),
        "splits": Ragged(np.bincount(members[:, 1], minlength=len(splits)).astype(np.int8), split_ends),
        "members": Ragged((members[:, 0] - group_ends[owners_of(member_ends)]).astype(np.int16), member_ends),
        "habits": Ragged(habits[:, :2].astype(np.int16), np.searchsorted(habits[:, 2], hands)),
    }
    return Observation(states, np.column_stack([own_plays, np.maximum(moves - BID, -1)]), offsets, ragged)


def link_hands(seen: Observation) -> Hands[Array]:
    """Join the hands of a batch, so that what they have in common is computed once."""
    groups, splits, members, habits = (
        seen.ragged[name] for name in ("groups", "splits", "members", "habits")
    )
    distinct, numbers = np.unique(groups.rows.astype(np.int64), return_inverse=True)
    cards, owners, (plays, bids) = _list_cards(distinct), owners_of(seen.offsets), seen.moves.T.copy()
    in_splits = np.column_stack(
        [
            members.rows + groups.offsets[owners_of(members.offsets)],
            np.repeat(np.arange(len(splits.rows)), splits.rows),
        ]
    )
    shown = np.zeros((2 + len(habits.rows), 2), np.int64)  # two rows that mean nothing, so it is never empty
    shown[2:, 0], shown[2:, 1] = habits.rows[:, 0], 2 * owners_of(habits.offsets) + habits.rows[:, 1]
    return Hands(
        *(np.bincount(cards[:, 1]).astype(np.float32), cards, *link(cards)),
        *(np.column_stack([numbers, owners_of(groups.offsets)]), seen.ragged["traits"].rows),
        *(in_splits, *link(in_splits), owners_of(splits.offsets)),
        *(seen.decisions, shown, owners, np.where(bids < 0, plays + groups.offsets[owners], 0), bids),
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
        np.zeros((len(groups), TRAITS.size), np.float32),
        np.zeros((len(views), STATE.size), np.float32),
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
    put_number(row, TRAITS.unbeaten, 0, replies == 0)
    put_number(row, TRAITS.nearly_unbeaten, 0, replies <= 1)
    put_number(row, TRAITS.replies, 0, min(replies, 8) / 4)
    for other in range(2):
        put_number(row, TRAITS.lets_out, other, left[(view.seat + 1 + other) % 3] == size)
    put_number(row, TRAITS.rank, 0, RANK[group] / 7 - 1)
    put_number(row, TRAITS.cards, 0, size / 5)
    put_number(row, TRAITS.bomb, 0, group >= FIRST_BOMB)
    put_number(row, TRAITS.goes_out, 0, rest == 0)
    put_number(row, TRAITS.own_reply, 0, count_replies(rest, group) > 0)
    put_number(row, TRAITS.is_play, 0, True)


@kernel
def _put_state(row: Floats, view: Record, rivals: int) -> None:
    public, seat, top = view.public, view.seat, GROUP[view.public.top]
    if public.landlord != NOBODY:
        put_number(row, STATE.role, (seat - public.landlord) % 3, True)
        put_number(row, STATE.leads, 0, top == PASS)
    if top != PASS:
        put_number(
            row, STATE.top_by_partner, 0, public.landlord != seat and public.landlord != public.top_seat
        )
        put_number(row, STATE.top_by_next, 0, public.top_seat == (seat + 1) % 3)
        put_number(row, STATE.top_rank, 0, RANK[top] / 7 - 1)
        put_number(row, STATE.top_size, 0, size_of(CARDS[public.top]) / 5)
        for column, holds in enumerate(
            (KIND[top] == SOLO, KIND[top] == PAIR, LENGTH[top] > 1, top >= FIRST_BOMB)
        ):
            put_number(row, STATE.top_kind, column, holds)
    put_number(row, STATE.bombs_played, 0, public.bombs / 2)
    put_number(row, STATE.own_cards_left, 0, public.left[seat] / 8 - 1)
    for step in range(1, 3):
        other, block = (seat + step) % 3, row[(STATE.next if step == 1 else STATE.previous).start :]
        put_number(block, _OTHER.cards_left, 0, public.left[other] / 8 - 1)
        put_number(block, _OTHER.one_left, 0, public.left[other] == 1)
        put_number(block, _OTHER.two_left, 0, public.left[other] == 2)
        put_number(block, _OTHER.bid, 0, (public.bids[other] + 1) / 2)
    for band in range(2):
        low = 0
        for rank in range(4 * band, min(4 * band + 4, _FIRST_HIGH_RANK)):
            low += count_of(rivals, rank)
        put_number(row, STATE.rivals_low, band, low / 8)
    for rank in range(_FIRST_HIGH_RANK, 15):
        put_number(row, STATE.rivals_high, rank - _FIRST_HIGH_RANK, count_of(rivals, rank) / 2)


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
    """For each move of another player's: what it was, 1 if that is the previous player, and the hand."""
    total = 0
    for i in range(len(views)):
        total += views[i].public.length
    habits, count = np.zeros((total, 3), np.int64), 0
    for i in range(len(views)):
        public, top, passes = views[i].public, 0, 2
        for turn in range(public.length):
            move, step = public.history[turn], (public.landlord + turn - views[i].seat) % 3
            if move != PASS:
                top = GROUP[move]
            if step:
                habits[count, 0] = top + GROUPS * (0 if move == PASS else 1 if passes == 2 else 2)
                habits[count, 1], habits[count, 2] = step - 1, i
                count += 1
            passes = passes + 1 if move == PASS else 0
    return habits[:count]
