"""Botzone's `FightTheLandlord`, which has no auction, and `FightTheLandlord2`, which has one."""

from itertools import chain
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictInt, TypeAdapter

from movewise.core.agent import Agent
from movewise.core.errors import IllegalError
from movewise.games.doudizhu.codes import (
    BID,
    CARDS,
    FOUR_TWO_SOLO,
    GROUP,
    KIND,
    MAIN,
    RANKS,
    TRIO_SOLO_CHAIN,
    count_of,
    ranks_with,
)
from movewise.games.doudizhu.positions import read_position
from movewise.games.doudizhu.roles import ROLES
from movewise.interop.botzone.match import Match, check_distinct, checked

Cards = list[Annotated[StrictInt, Field(ge=0, le=53)]]
Seat = Annotated[StrictInt, Field(ge=0, le=2)]
Bid = Annotated[StrictInt, Field(ge=0, le=3)]


class BidRequest(BaseModel):
    own: Cards
    bid: list[Bid] = Field(max_length=2)  # the earlier bids


class PlayRequest(BaseModel):
    history: tuple[Cards, Cards]  # the move before last, and the last move


class FirstPlayRequest(PlayRequest):
    own: Cards
    publiccard: Cards
    # Only after an auction. Without one, seat 0 is the landlord.
    landlord: Seat = 0
    pos: Seat | None = None
    finalbid: Bid | None = None


_BID_REQUEST = TypeAdapter(BidRequest)
_PLAY_REQUEST = TypeAdapter(PlayRequest)
_FIRST_PLAY_REQUEST = TypeAdapter(FirstPlayRequest)
_BID: TypeAdapter[int] = TypeAdapter(Bid)
_CARDS: TypeAdapter[list[int]] = TypeAdapter(Cards)


class DouDizhuMatch(Match):
    """The first request shows which of the two games it is."""

    def __init__(self, agent: Agent, seed: int) -> None:
        super().__init__(agent, seed)
        self.hand: list[int] = []
        self.bids: list[int] = []
        self.plays: list[list[int]] = []  # from the landlord's first, passes included
        self.setting: dict[str, Any] | None = None  # the keys of a position that stay, once play has begun

    def hear(self, request: object) -> None:
        if self.setting is not None:
            self.plays += checked(_PLAY_REQUEST, request, "The request").history
        elif isinstance(request, dict) and "history" not in request:
            asked = checked(_BID_REQUEST, request, "The request")
            self.hand, self.bids = asked.own, asked.bid
        else:
            self._begin(checked(_FIRST_PLAY_REQUEST, request, "The first request"))
        check_distinct(chain(self.hand, *self.plays))

    def _begin(self, first: FirstPlayRequest) -> None:
        # The landlord cannot pass first, so the moves before ours tell our place.
        place = 2 if first.history[0] else 1 if first.history[1] else 0
        if first.pos not in (None, (first.landlord + place) % 3):
            raise IllegalError(f"By the history it is not the turn of seat {first.pos}.")
        taken = [] if place else [card for card in first.publiccard if card not in first.own]
        self.hand, self.plays = first.own + taken, list(first.history[2 - place :])
        self.setting = {"role": ROLES[place], "bottom": _spelled(first.publiccard)}
        if first.finalbid is not None:
            # Bids after ours are not told, and count as 0. If all said 0, seat 0 is landlord as if it bid 1.
            bids = [*self.bids, 0, 0, 0][: first.landlord + 1 if first.finalbid == 3 else 3]
            bids[first.landlord] = first.finalbid
            self.setting["bids"] = bids

    def decide(self) -> int | list[int]:
        position = {"hand": _spelled(self.hand), "bids": self.bids}
        if self.setting is None:
            return self.ranked_moves(read_position(position).views)[0] - BID
        history = [_spelled(play) or "pass" for play in self.plays]
        views = read_position({"hand": position["hand"], "history": history, **self.setting}).views
        cards = int(CARDS[next(filter(is_allowed, self.ranked_moves(views)))])
        held = [[card for card in sorted(self.hand) if _rank(card) == rank] for rank in range(len(RANKS))]
        return [card for rank, of_rank in enumerate(held) for card in of_rank[: count_of(cards, rank)]]

    def note(self, response: object) -> None:
        if self.setting is None:
            self.bids = [*self.bids, checked(_BID, response, "The bid")]
            return
        play = checked(_CARDS, response, "The response")
        if not set(play) <= set(self.hand):
            raise IllegalError(f"The response {play} has a card that is not in the hand.")
        self.hand = [card for card in self.hand if card not in play]
        self.plays.append(play)

    def warm_up(self) -> None:
        dealt = list(range(0, 51, 3))
        self.answer({"own": dealt, "bid": []})
        self.answer({"own": dealt, "publiccard": [1, 2, 4], "history": [[], [1]]})


def is_allowed(move: int) -> bool:
    """Botzone has all our plays but those in which the carried solos repeat a rank, such as 333344."""
    group = GROUP[move]
    return KIND[group] not in (TRIO_SOLO_CHAIN, FOUR_TWO_SOLO) or not ranks_with(CARDS[move] - MAIN[group], 2)


def _rank(card: int) -> int:
    """Four numbers to a rank from the 3s, and then one for each joker."""
    return card // 4 + (card == 53)


def _spelled(cards: list[int]) -> str:
    return "".join(RANKS[_rank(card)] for card in sorted(cards))
