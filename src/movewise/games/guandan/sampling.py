"""Dealing the cards that a player cannot see, so that they agree with all that tribute has shown."""

import numpy as np

from movewise.core.arrays import Array, Record, States, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.core.randomness import draw_below
from movewise.games.guandan.codes import (
    BIG_JOKER,
    COUNT,
    PASS,
    TRIBUTE,
    WILD,
    key_of,
    kind_of,
    lowest_card,
    part_of,
    power,
    rank_at,
    same_suit,
    wilds_of,
    with_part,
    with_wilds,
)
from movewise.games.guandan.legal import list_gifts
from movewise.games.guandan.state import PAYING, PLAYING, fill_unseen
from movewise.games.guandan.tribute import giver, is_payer


@kernel
def card_of(gift: int) -> tuple[int, int]:
    """Where a gift's card lies in a set of cards, and what it adds to that byte. PASS adds nothing."""
    rank, _, card = part_of(gift, 0)
    return (WILD, 1) if wilds_of(gift) else (rank, card)


@kernel
def known_card(public: Record, seat: int) -> int:
    """The gift that `seat` got and must still hold, or PASS."""
    gift = public.gifts[public.takers[seat]]
    if gift == PASS or public.takers[public.takers[seat]] != seat:
        return PASS
    rank, card = card_of(gift)
    given_on = kind_of(gift) == TRIBUTE and public.gifts[seat] and key_of(public.gifts[seat]) == rank
    gone = public.played[seat, rank] | (part_of(public.gifts[seat], 0)[2] if given_on else 0)
    return PASS if same_suit(gone, card) else gift


@kernel
def may_hold(state: Record, seat: int, rank: int) -> bool:
    public, level = state.public, as_int64(state.public.level)
    if rank == WILD:
        return True
    if kind_of(public.gifts[seat]) == TRIBUTE:
        if rank == BIG_JOKER:  # it would have been paid, or two would have resisted
            return False
        return power(rank, level) <= power(key_of(public.gifts[seat]), level)
    if rank == BIG_JOKER and public.resisted:
        return is_payer(public, seat)
    if rank == BIG_JOKER and public.stage == PAYING and is_payer(public, seat):  # or they would have resisted
        return not (state.hands[seat, rank] or (public.payers == 2 and state.hands[(seat + 2) % 4, rank]))
    return True


@kernel
def _place(state: Record, room: Array, rank: int, card: int, counter: int) -> None:
    """Put a card in a random free place among the hands that may hold it, or in any if none may."""
    allowed = 0
    for seat in range(4):
        allowed += room[seat] * may_hold(state, seat, rank)
    place = draw_below(state.key, counter, allowed if allowed else room[0] + room[1] + room[2] + room[3])
    for seat in range(4):
        if allowed == 0 or may_hold(state, seat, rank):
            place -= room[seat]
            if place < 0:
                state.hands[seat, rank] += card
                room[seat] -= 1
                return


@kernel
def sample(views: Views, states: States) -> None:
    """Fill states that have their keys and all that is public. High cards go first: fewer may hold them."""
    unseen, room, shapes = np.empty(16, np.uint8), np.empty(4, np.int64), np.empty(15, np.int64)
    for i in range(len(views)):
        view, state = views[i], states[i]
        public, level = view.public, as_int64(view.public.level)
        fill_unseen(unseen, view)
        for rank in range(16):
            state.hands[view.seat, rank] = view.hand[rank]
        for seat in range(4):
            room[seat] = 0 if seat == view.seat else public.left[seat]
            rank, card = card_of(known_card(public, seat))
            if room[seat] and same_suit(as_int64(unseen[rank]), card):
                state.hands[seat, rank] += card
                unseen[rank] -= card
                room[seat] -= 1
        for place in range(16):
            rank = WILD if place == 15 else rank_at(14 - place, level)
            for left in range(COUNT[unseen[rank]]):
                card = lowest_card(as_int64(unseen[rank]))
                unseen[rank] -= card
                _place(state, room, rank, card, -1 - 8 * place - left)  # deals count up from 0
        stage = as_int64(public.stage)
        if stage != PLAYING and view.seat != giver(public, stage, 0):
            hand = state.hands[giver(public, stage, 0)]
            listed = list_gifts(hand, level, stage, as_int64(public.house), shapes)
            shape = shapes[draw_below(state.key, -200, listed)]
            held = as_int64(hand[key_of(shape)])
            state.held_back = with_part(shape, 0, lowest_card(held)) if held else with_wilds(shape, 1, level)
