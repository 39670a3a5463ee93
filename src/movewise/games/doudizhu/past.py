"""What DouDizhu offers the card search: its hands, and the decisions that led to a position."""

import numpy as np

from movewise.core.arrays import Array, Bools, Ints, States, Views
from movewise.core.kernel import kernel
from movewise.games.doudizhu.auction import is_doubling
from movewise.games.doudizhu.codes import PASS, size_of
from movewise.games.doudizhu.rules import NOBODY, VIEW, note_play
from movewise.search.cards.protocols import BeliefModel, Past


class DouDizhuBelief(BeliefModel):
    """A hand is a set of counts, so `+` joins two hands."""

    def cards_left(self, views: Views) -> Array:
        return views["public"]["left"]

    def recall(self, views: Views) -> Past:
        offsets = np.concatenate([[0], views["public"]["length"].cumsum(dtype=np.int64)])
        earlier, moves = np.zeros(offsets[-1], VIEW), np.empty(offsets[-1], np.int64)
        return Past(earlier, moves, offsets, _replay(views, np.zeros(len(views), VIEW), earlier, moves))

    def hands(self, states: States) -> Array:
        return states["hands"]

    def add_cards(self, views: Views, hands: Array) -> None:
        views["hand"] += hands


@kernel
def _replay(views: Views, blanks: Views, earlier: Views, moves: Ints) -> Bools:
    whole, count = np.empty(len(views), np.bool_), 0
    for i in range(len(views)):
        now, then = views[i].public, blanks[i].public
        then.landlord, then.bottom, then.redeals, then.top = now.landlord, now.bottom, now.redeals, PASS
        then.robbing, then.doubling, then.doubles = now.robbing, now.doubling, now.doubles
        for seat in range(3):
            then.bids[seat], then.left[seat] = now.bids[seat], now.left[seat] + size_of(now.played[seat])
        for place in range(now.length):
            seat, moves[count] = (now.landlord + place) % 3, now.history[place]
            earlier[count].public, earlier[count].seat = then, seat
            earlier[count].hand = now.played[seat] - then.played[seat]
            note_play(then, seat, moves[count])
            count += 1
        whole[i] = now.landlord != NOBODY and not is_doubling(now)
        whole[i] &= views[i].seat == (now.landlord + now.length) % 3
        for seat in range(3):
            whole[i] &= then.played[seat] == now.played[seat]
    return whole


BELIEF_MODEL = DouDizhuBelief()
