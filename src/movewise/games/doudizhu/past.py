"""What DouDizhu offers the card search: its hands, and the decisions that led to a position."""

import numpy as np

from movewise.core.arrays import Array, Bools, Ints, Record, States, Views
from movewise.core.kernel import kernel
from movewise.games.doudizhu import auction
from movewise.games.doudizhu.calls import bids_said, doubles_said, speakers
from movewise.games.doudizhu.codes import PASS, size_of
from movewise.games.doudizhu.rules import NOBODY, VIEW, note_play
from movewise.search.cards.protocols import BeliefModel, Past


class DouDizhuBelief(BeliefModel):
    """A hand is a set of counts, so `+` joins two hands."""

    def cards_left(self, views: Views) -> Array:
        return views["public"]["left"]

    def recall(self, views: Views) -> Past:
        """Before the first play that is what has been said, and after it the plays alone."""
        if auction.before_play(views).all():
            said, moves_said = zip(*map(opening_views, views["public"]), strict=True)
            offsets, whole = np.cumsum([0, *map(len, said)]), np.ones(len(views), np.bool_)
            return Past(np.concatenate(said, dtype=VIEW), np.concatenate(moves_said), offsets, whole)
        offsets = np.concatenate([[0], views["public"]["length"].cumsum(dtype=np.int64)])
        earlier, moves = np.zeros(offsets[-1], VIEW), np.empty(offsets[-1], np.int64)
        return Past(earlier, moves, offsets, _replay(views, np.zeros(len(views), VIEW), earlier, moves))

    def hands(self, states: States) -> Array:
        return states["hands"]

    def add_cards(self, views: Views, hands: Array) -> None:
        views["hand"] += hands


def opening_views(now: Record) -> tuple[Views, Ints]:
    """The speaker's view before each bid, call and double so far, and those moves.

    Add the speaker's hand at the first play to each, and it is the hand that they then held.
    """
    bids, doubles, landlord = bids_said(now), doubles_said(now), int(now["landlord"])
    views, then = np.zeros(len(bids) + len(doubles), VIEW), np.zeros(1, VIEW)["public"][0]
    then["landlord"], then["bids"], then["left"] = NOBODY, auction.NO_BID, 17
    then["robbing"], then["redeals"] = now["robbing"], now["redeals"]
    then["doubling"] = auction.ASK_DOWN * bool(now["doubling"])
    views["seat"] = speakers(bids, doubles, landlord)
    for view, bid in zip(views, bids, strict=False):
        view["public"], view["hand"] = then, -now["bottom"] * (view["seat"] == landlord)
        auction.note_bid(then, int(view["seat"]), bid)
    then["landlord"], then["bottom"] = landlord, now["bottom"]
    then["left"][landlord] = 20
    for view, double in zip(views[len(bids) :], doubles, strict=True):
        view["public"] = then
        auction.note_double(then, int(view["seat"]), double)
    return views, np.array(bids + doubles, np.int64)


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
        whole[i] = now.landlord != NOBODY and not auction.is_doubling(now)
        whole[i] &= views[i].seat == (now.landlord + now.length) % 3
        for seat in range(3):
            whole[i] &= then.played[seat] == now.played[seat]
    return whole


BELIEF_MODEL = DouDizhuBelief()
