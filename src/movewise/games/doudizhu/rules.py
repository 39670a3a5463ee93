"""The rules of DouDizhu: dealing, bidding, legal moves and scoring."""

import numpy as np
from pydantic import Field

from movewise.core.arrays import Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.bits import lowest_bit
from movewise.core.game import ENDED, Game, Measure
from movewise.core.kernel import kernel
from movewise.core.randomness import draw, shuffle
from movewise.core.settings import Settings
from movewise.core.turn import grown
from movewise.games.doudizhu.codes import (
    BID,
    CARDS,
    FAMILY_END,
    FIRST_BOMB,
    FIRST_MOVE,
    GROUP,
    GROUPS,
    JOKERS,
    KIND_END,
    LENGTH,
    PACK,
    PASS,
    RANK,
    WIDTH,
    count_of,
    holds,
    ranks_with,
    size_of,
)

NOBODY = -1  # the landlord during the bidding
NO_BID = -1
MOST_REDEALS = 3
LONGEST_GAME = 3 * 54  # every card a solo, and two passes after each

# What all three players know.
PUBLIC = np.dtype(
    [
        ("played", "i8", (3,)),
        ("bottom", "i8"),  # the three cards, once they are shown
        ("history", "i2", (LONGEST_GAME,)),  # from the landlord's first move, passes included
        ("length", "i2"),
        ("top", "i2"),  # the move to beat; PASS on a lead
        ("top_seat", "i1"),
        ("landlord", "i1"),
        ("left", "i1", (3,)),
        ("plays", "i1", (3,)),  # moves that were not a pass
        ("bids", "i1", (3,)),  # all NO_BID in the research game
        ("redeals", "i1"),
        ("bombs", "i1"),
    ],
    align=True,
)
VIEW = np.dtype([("public", PUBLIC), ("hand", "i8"), ("seat", "i1")], align=True)
STATE = np.dtype(
    [
        ("public", PUBLIC),
        ("hands", "i8", (3,)),
        ("bottom", "i8"),
        ("key", "u8"),
        ("seat", "i1"),
        ("status", "i1"),
    ],
    align=True,
)


class DouDizhuRules(Settings):
    bidding: bool = Field(
        True, description="false: seat 0 is landlord, the stake is 1, and there is no spring"
    )


class DouDizhu(Game[DouDizhuRules]):
    """Three players. The reward is each seat's points, at the end."""

    name = "doudizhu"
    version = 1
    seats = 3

    def reset(self, keys: Keys) -> States:
        return deal(keys, np.full(len(keys), self.rules.bidding))

    def views(self, states: States, rows: Ints) -> Views:
        views = np.zeros(len(rows), VIEW)
        _fill_views(states, rows, views)
        return views

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        return _legal(views)

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        return _apply(states, rows, moves)

    def sample(self, views: Views, keys: Keys) -> States:
        states = np.zeros(len(views), STATE)
        states["key"] = keys
        _sample(views, states)
        return states

    def teams(self, states: States) -> Ints:
        landlords = states["public"]["landlord"][:, None]
        return np.where(landlords == NOBODY, np.arange(3), np.arange(3) != landlords)

    def lineups(self) -> Bools:
        return super().lineups() if self.rules.bidding else np.array([[1, 0, 0], [0, 1, 1]], np.bool_)

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        points = (final_points(states) * ours).sum(axis=1)
        landlord = ours[np.arange(len(states)), states["public"]["landlord"]]
        return {
            "win": Measure("share", points > 0),
            "win_landlord": Measure("share", points > 0, landlord),
            "win_peasants": Measure("share", points > 0, ~landlord),
            "points": Measure("mean", points),
        }


def deal(keys: Keys, bidding: Bools) -> States:
    """New games. Those without bidding start at seat 0's lead as landlord."""
    states = np.zeros(len(keys), STATE)
    states["key"] = keys
    _start(states, bidding)
    return states


@kernel
def _start(states: States, bidding: Bools) -> None:
    for i in range(len(states)):
        _deal(states[i])
        if not bidding[i]:
            _crown(states[i], 0)


@kernel
def _shuffled(cards: int, key: np.uint64) -> Ints:
    """The cards one by one, in random order."""
    pile = np.empty(size_of(cards), np.int64)
    size = 0
    for rank in range(15):
        for _ in range(count_of(cards, rank)):
            pile[size] = 1 << (4 * rank)
            size += 1
    shuffle(pile, key)
    return pile


@kernel
def _total(pile: Ints, first: int, count: int) -> int:
    cards = 0
    for i in range(first, first + count):
        cards += pile[i]
    return cards


@kernel
def _deal(state: Record) -> None:
    public = state.public
    pile = _shuffled(PACK, draw(state.key, public.redeals))
    for seat in range(3):
        state.hands[seat] = _total(pile, 17 * seat, 17)
        public.left[seat] = 17
        public.bids[seat] = NO_BID
    state.bottom = _total(pile, 51, 3)
    public.landlord = NOBODY
    state.seat = 0


@kernel
def _crown(state: Record, landlord: int) -> None:
    """The landlord shows and takes the three cards, and leads."""
    state.public.landlord = state.seat = landlord
    state.public.bottom = state.bottom
    state.public.left[landlord] = 20
    state.hands[landlord] += state.bottom


@kernel
def _fill_views(states: States, rows: Ints, views: Views) -> None:
    for i, row in enumerate(rows):
        state = states[row]
        views[i].public = state.public
        views[i].hand = state.hands[state.seat]
        views[i].seat = state.seat


@kernel
def highest_bid(public: Record) -> int:
    """NO_BID before the first, and in the research game."""
    return int(max(public.bids[0], public.bids[1], public.bids[2]))


@kernel
def unseen_cards(view: Record) -> int:
    """The cards that are neither played nor in the player's own hand."""
    played = view.public.played
    return int(PACK - view.hand - played[0] - played[1] - played[2])


@kernel
def known_bottom(public: Record) -> int:
    """The shown cards that the landlord must still hold."""
    known = 0
    if public.bottom:
        for rank in range(15):
            known += max(
                0, count_of(public.bottom, rank) - count_of(public.played[public.landlord], rank)
            ) << (4 * rank)
    return known


@kernel
def _legal(views: Views) -> tuple[Ints, Ints]:
    offsets = np.zeros(len(views) + 1, np.int64)
    moves = np.empty(8 * len(views), np.int64)
    count = 0
    for i in range(len(views)):
        if count + BID > len(moves):  # room for the whole table
            moves = grown(moves, count, BID)
        public, hand = views[i].public, views[i].hand
        if public.landlord == NOBODY:
            count = _add_bids(public, moves, count)
        elif public.top == PASS:
            count = add_leads(hand, moves, count)
        else:
            count = _add_replies(hand, GROUP[public.top], moves, count)
        offsets[i + 1] = count
    return moves[:count], offsets


@kernel
def _add_bids(public: Record, moves: Ints, count: int) -> int:
    highest = highest_bid(public)
    if public.redeals == MOST_REDEALS and highest == NO_BID:
        moves[count] = BID + 1
        return count + 1
    for bid in range(4):
        if bid == 0 or bid > highest:
            moves[count] = BID + bid
            count += 1
    return count


@kernel
def _add_groups(hand: int, first: int, end: int, moves: Ints, count: int) -> int:
    """Append the moves that the hand holds, of the groups `first` to `end - 1` of one family."""
    wide_enough = starts = ranks_with(hand, WIDTH[end - 1])
    for step in range(1, LENGTH[end - 1]):  # a chain can start only where the next ranks are held too
        starts &= wide_enough >> (4 * step)
    starts = (starts >> (4 * (RANK[end - 1] + 1 - (end - first)))) & ((1 << (4 * (end - first))) - 1)
    while starts:
        group = first + lowest_bit(starts) // 4
        for move in range(FIRST_MOVE[group], FIRST_MOVE[group + 1]):
            moves[count] = move
            count += holds(hand, CARDS[move])
        starts &= starts - 1
    return count


@kernel
def add_leads(hand: int, moves: Ints, count: int) -> int:
    """Append every play that the hand holds, and return the new count."""
    group = 1
    while group < GROUPS:
        before, count = count, _add_groups(hand, group, FAMILY_END[group], moves, count)
        # With no chain of this length there is no longer one.
        group = FAMILY_END[group] if count > before else KIND_END[group]
    return count


@kernel
def _add_replies(hand: int, top: int, moves: Ints, count: int) -> int:
    """Pass, the higher groups of the family, and the bombs that beat the group `top`."""
    moves[count] = PASS
    count += 1
    if top == GROUPS - 1:  # the last group is the rocket
        return count
    if top < FIRST_BOMB:
        count = _add_groups(hand, top + 1, FAMILY_END[top], moves, count)
    if ranks_with(hand, 4):
        count = _add_groups(hand, max(FIRST_BOMB, top + 1), GROUPS - 1, moves, count)
    moves[count] = BID - 1
    return count + holds(hand, JOKERS)


@kernel
def _apply(states: States, rows: Ints, moves: Ints) -> Floats:
    rewards = np.zeros((len(rows), 3), np.float32)
    for i, row in enumerate(rows):
        state, move = states[row], moves[i]
        if move >= BID:
            _bid(state, move - BID)
            continue
        seat = state.seat
        state.hands[seat] -= CARDS[move]
        note_play(state.public, seat, move)
        if state.hands[seat]:
            state.seat = (seat + 1) % 3
        else:
            state.status = ENDED
            for other in range(3):
                rewards[i, other] = _points(state.public, other)
    return rewards


@kernel
def _bid(state: Record, bid: int) -> None:
    public = state.public
    public.bids[state.seat] = bid
    if bid < 3 and state.seat < 2:
        state.seat += 1
    elif highest_bid(public) == 0:
        public.redeals += 1
        _deal(state)
    else:
        for seat in range(3):
            if public.bids[seat] == highest_bid(public):
                _crown(state, seat)


@kernel
def note_play(public: Record, seat: int, move: int) -> None:
    """Add a play or a pass to what everyone knows."""
    public.history[public.length] = move
    public.length += 1
    if move != PASS:
        public.top, public.top_seat = move, seat
        public.played[seat] += CARDS[move]
        public.left[seat] -= size_of(CARDS[move])
        public.plays[seat] += 1
        public.bombs += GROUP[move] >= FIRST_BOMB
    elif (seat + 1) % 3 == public.top_seat:  # the second pass returns the lead
        public.top = PASS


@kernel
def _points(public: Record, seat: int) -> int:
    """What a seat wins or loses in a finished game."""
    landlord, plays = public.landlord, public.plays
    stake = max(1, highest_bid(public)) << public.bombs
    spring = plays[landlord] == 1 or plays[landlord] == plays[0] + plays[1] + plays[2]
    if spring and highest_bid(public) != NO_BID:
        stake *= 2
    gain = stake if public.left[landlord] == 0 else -stake
    return int(2 * gain if seat == landlord else -gain)


@kernel
def final_points(states: States) -> Ints:
    """What each seat of each finished game wins or loses."""
    points = np.empty((len(states), 3), np.int64)
    for i in range(len(states)):
        for seat in range(3):
            points[i, seat] = _points(states[i].public, seat)
    return points


@kernel
def _sample(views: Views, states: States) -> None:
    """Deal the unseen cards again at random. The landlord keeps the shown cards not yet played."""
    for i in range(len(views)):
        view, state = views[i], states[i]
        public = view.public
        state.public, state.seat, state.bottom = public, view.seat, public.bottom
        state.hands[view.seat] = view.hand
        known = 0 if public.landlord == view.seat else known_bottom(public)
        pile = _shuffled(unseen_cards(view) - known, draw(state.key, MOST_REDEALS + 1))
        dealt = 0
        for step in (1, 2):
            seat = (view.seat + step) % 3
            kept = known if seat == public.landlord else 0
            count = public.left[seat] - size_of(kept)
            state.hands[seat] = kept + _total(pile, dealt, count)
            dealt += count
        if public.landlord == NOBODY:
            state.bottom = _total(pile, dealt, 3)
