"""The rules of DouDizhu: dealing, bidding, legal moves and scoring."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from movewise.core.arrays import Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.bits import lowest_bit
from movewise.core.errors import UserError
from movewise.core.game import ENDED, Game, Measure
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.randomness import draw, shuffle
from movewise.core.settings import Settings
from movewise.core.turn import grown
from movewise.games.doudizhu.auction import (
    ASK_DOWN,
    MOST_REDEALS,
    REDEAL,
    SETTLED,
    add_bids,
    auction_stake,
    has_doubled,
    highest_bid,
    highest_bidder,
    is_doubling,
    note_bid,
    note_double,
)
from movewise.games.doudizhu.auction import NO_BID as NO_BID
from movewise.games.doudizhu.auction import NOBODY as NOBODY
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
        ("robbing", "i1"),  # 1 under `auction=rob`
        ("doubling", "i1"),  # how far the doubling has got; see `auction.py`
        ("doubles", "i1"),  # a bit for each seat that has doubled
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

_CALLS_WITHOUT_BIDDING = Phrase(
    "calls_without_bidding",
    "bidding=false has no auction, so either set bidding=true, or leave `auction` and `doubling` out",
    "bidding=false 时没有叫地主的环节，所以请设 bidding=true，或者不要填 `auction` 和 `doubling`",
)


class DouDizhuRules(Settings):
    bidding: bool = Field(
        True, description="false: seat 0 is landlord, the stake is 1, and there is no spring"
    )
    auction: Literal["points", "rob"] = Field(
        "points", description="points: bid 1, 2 or 3; rob: call, and then rob (叫地主, 抢地主)"
    )
    doubling: bool = Field(False, description="true: each player may double before the first play (加倍)")

    @property
    def has_calls(self) -> bool:
        """Whether there is more to say before the first play than a bid of points."""
        return self.auction == "rob" or self.doubling

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.has_calls and not self.bidding:
            raise UserError(_CALLS_WITHOUT_BIDDING())
        return self


class DouDizhu(Game[DouDizhuRules]):
    """Three players. The reward is each seat's points, at the end."""

    name = "doudizhu"
    version = 1
    seats = 3

    def reset(self, keys: Keys) -> States:
        rules = self.rules
        return deal(keys, np.full(len(keys), rules.bidding), rules.auction == "rob", rules.doubling)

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


def deal(keys: Keys, bidding: Bools, robbing: Bools | bool = False, doubling: Bools | bool = False) -> States:
    """New games. Those without bidding start at seat 0's lead as landlord."""
    states = np.zeros(len(keys), STATE)
    states["key"] = keys
    states["public"]["robbing"] = bidding & robbing
    states["public"]["doubling"] = ASK_DOWN * (bidding & doubling)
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
    """The landlord shows and takes the three cards, and leads, unless `down` may double first."""
    state.public.landlord = landlord
    state.seat = (landlord + is_doubling(state.public)) % 3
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
        if public.landlord == NOBODY or is_doubling(public):
            count = add_bids(public, moves, count)
        elif public.top == PASS:
            count = add_leads(hand, moves, count)
        else:
            count = _add_replies(hand, GROUP[public.top], moves, count)
        offsets[i + 1] = count
    return moves[:count], offsets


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
            _say(state, move)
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
def _say(state: Record, move: int) -> None:
    """Play a move of the auction or of the doubling."""
    public = state.public
    if is_doubling(public):
        state.seat = note_double(public, state.seat, move)
        return
    state.seat = note_bid(public, state.seat, move)
    if state.seat == REDEAL:
        public.redeals += 1
        _deal(state)
    elif state.seat == SETTLED:
        _crown(state, highest_bidder(public))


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
def is_spring(public: Record) -> bool:
    """Whether in a finished game the peasants never played, or the landlord just once, after bidding."""
    by_landlord, plays = public.plays[public.landlord], public.plays
    return bool(by_landlord in (1, plays[0] + plays[1] + plays[2]) and highest_bid(public) != NO_BID)


@kernel
def _points(public: Record, seat: int) -> int:
    """What a seat wins or loses in a finished game. Each peasant settles with the landlord alone."""
    landlord = public.landlord
    stake = auction_stake(public) << (public.bombs + is_spring(public) + has_doubled(public, landlord))
    gain = stake if public.left[landlord] == 0 else -stake
    if seat != landlord:
        return int(-gain << has_doubled(public, seat))
    return int((gain << has_doubled(public, (seat + 1) % 3)) + (gain << has_doubled(public, (seat + 2) % 3)))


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
