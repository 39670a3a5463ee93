"""Botzone's `GuanDan`. A match is one deal, which may open with tribute."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, StrictInt, TypeAdapter

from movewise.core.agent import Agent
from movewise.core.arrays import Record, Views
from movewise.core.errors import IllegalError, NotationError
from movewise.games.guandan.codes import BACK, LEVELS, PASS, TEN, TRIBUTE, beats, key_of, size_of
from movewise.games.guandan.rules import note_play
from movewise.games.guandan.state import HAND_SIZE, PAYING, PLAYING, RETURNING, VIEW
from movewise.games.guandan.tribute import giver, note_debt, note_gifts
from movewise.interop.botzone.guandan_cards import pack, read_gift, read_play, write_play
from movewise.interop.botzone.match import Match, check_distinct, checked

Number = Annotated[StrictInt, Field(ge=0, le=107)]
Seat = Annotated[int, Field(ge=0, le=3)]
Play = tuple[list[Number], list[Number]] | tuple[()]  # the cards and their claim
Gifts = dict[Seat, Number | list[Number] | Literal[-1] | None]  # by giver; -1 where the tribute was resisted


class Global(BaseModel):
    level: Literal["2", "3", "4", "5", "6", "7", "8", "9", "0", "10", "J", "Q", "K", "A"]
    tribute: Literal[0, 1, 2] = 0  # how many pay
    first: Seat | None = None  # who went out first in the deal before
    last: Seat | None = None
    resist: bool = False
    tribute_cards: Gifts = {}
    return_cards: Gifts = {}


class Entry(BaseModel):
    player: Seat | None = None  # none in the padding
    response: Play = ()


class Request(BaseModel):
    stage: Literal["deal", "tribute", "return", "play"]
    deal: Global = Field(alias="global")
    deliver: list[Number] | None = Field(None, min_length=HAND_SIZE, max_length=HAND_SIZE)
    your_id: Seat | None = None
    history: list[Entry | Play] = Field([], max_length=4)


_REQUEST = TypeAdapter(Request)
_PLAY: TypeAdapter[Play] = TypeAdapter(Play)


class GuandanMatch(Match):
    """Follows the deal by our rules, but takes the judge's word for who leads first."""

    def __init__(self, agent: Agent, seed: int) -> None:
        super().__init__(agent, seed)
        self.views: Views = np.zeros(1, VIEW)
        self.public: Record = self.views[0]["public"]
        self.stage, self.seat, self.level = "deal", 0, 0
        self.dealt: list[int] = []
        self.hand: list[int] = []
        self.played: list[int] = []  # by anyone
        self.mover: int | None = None  # until the first play

    def hear(self, request: object) -> None:
        asked = checked(_REQUEST, request, "The request")
        self.stage = asked.stage
        if asked.stage == "deal":
            self._deal(asked)
            return
        if not self.dealt:
            raise NotationError("The first request must be that of the stage `deal`.")
        if asked.deal.resist:
            self.public["resisted"], self.public["stage"] = 1, PLAYING
        if asked.stage != "tribute" and self.public["stage"] == PAYING:
            self._hand_over(asked.deal.tribute_cards, TRIBUTE)
        if asked.stage == "play":
            if self.public["stage"] == RETURNING:
                self._hand_over(asked.deal.return_cards, BACK)
            for seat, play in self._news(asked.history):
                check_distinct(chain(self.hand, self.played, *play[:1]))
                self._follow(seat, play)
            self._pass_until(self.seat, PASS)
        elif not asked.deal.resist and self.seat not in self._givers(asked.stage):
            raise IllegalError(f"Seat {self.seat} is asked for a {asked.stage} that it does not owe.")

    def _deal(self, asked: Request) -> None:
        deal = asked.deal
        if self.dealt or asked.deliver is None or asked.your_id is None:
            raise NotationError("The stage `deal` comes once, with `deliver` and `your_id`.")
        check_distinct(asked.deliver)
        self.dealt, self.hand, self.seat = asked.deliver, asked.deliver, asked.your_id
        self.level = TEN if deal.level in ("0", "10") else LEVELS.index(deal.level)
        self.views["seat"], self.views["score"]["levels"] = self.seat, self.level
        self.public["level"], self.public["left"] = self.level, HAND_SIZE
        if deal.tribute:
            self.public["last_order"] = _last_order(deal)
            note_debt(self.public)

    def _givers(self, stage: str) -> list[int]:
        """The seats that owe a card, if that stage is the one that is due."""
        due = PAYING if stage == "tribute" else RETURNING
        payers = self.public["payers"] if self.public["stage"] == due else 0
        return [giver(self.public, due, number) for number in range(payers)]

    def _hand_over(self, gifts: Gifts, kind: int) -> None:
        """Note the tributes or the returns. The judge does not say who got each, but routes them as we do."""
        stage, cards = "tribute" if kind == TRIBUTE else "return", {}
        for seat in self._givers(stage):
            given = gifts.get(seat)
            card = given[0] if isinstance(given, list) and given else given
            if not isinstance(card, int) or card < 0 or (card in self.hand) != (seat == self.seat):
                raise IllegalError(f"`{stage}_cards` has no possible card for seat {seat}.")
            cards[seat] = card
        moves = [read_gift(kind, card, self.level) for card in cards.values()]
        note_gifts(self.public, *[*moves, PASS][:2])
        taken = [card for seat, card in cards.items() if self.public["takers"][seat] == self.seat]
        self.hand = [card for card in self.hand if card != cards.get(self.seat)] + taken

    def _news(self, history: list[Entry | Play]) -> Iterator[tuple[int, Play]]:
        """The moves since our last one, from either form of the history."""
        named = [(e.player, e.response) for e in history if isinstance(e, Entry) and e.player is not None]
        ours = [place for place, (seat, _) in enumerate(named) if seat == self.seat]
        yield from named[ours[-1] + 1 if ours else 0 :]
        # In the other form, slot i is the latest move of the seat i places on. That may be an old one.
        for step, slot in enumerate(history):
            if isinstance(slot, tuple) and slot and slot[0] and slot[0][0] not in self.played:
                yield (self.seat + step) % 4, slot

    def _follow(self, seat: int, play: Play) -> None:
        action, claim = play or ([], [])
        move = read_play(action, claim, self.level)
        self._pass_until(seat, move)
        if size_of(move) > self.public["left"][seat] or move == self.public["top"] == PASS:
            raise IllegalError(f"Seat {seat} cannot have played {action}.")
        self.mover = note_play(self.public, seat, move)
        self.played += action
        if not self.public["left"][seat % 2 :: 2].any() and seat != self.seat:
            raise IllegalError(f"The play {action} ended the deal.")

    def _pass_until(self, seat: int, move: int) -> None:
        """Fill in the passes that the history left out, until `seat` can make this move."""
        while self.mover is not None and not (
            self.mover == seat and (move == PASS or beats(move, int(self.public["top"]), self.level))
        ):
            if self.public["top"] == PASS:
                raise IllegalError(f"By the history seat {self.mover} must lead, so seat {seat} cannot move.")
            self.mover = note_play(self.public, self.mover, PASS)

    def decide(self) -> list[int] | list[list[int]]:
        if self.stage == "deal" or (self.stage != "play" and self.public["resisted"]):
            return []
        self.views["hand"] = pack(self.hand, self.level)
        ranked = self.ranked_moves(self.views)
        if self.stage == "play":
            return write_play(ranked[0], self.hand, self.level)
        gifts = [(move, write_play(move, self.hand, self.level)[0]) for move in ranked]
        if self.stage == "return":  # the judge wants a card that we were dealt, and no ten
            gifts.sort(key=lambda gift: key_of(gift[0]) >= TEN or gift[1][0] not in self.dealt)
        return gifts[0][1]

    def note(self, response: object) -> None:
        if self.stage == "play":  # a gift is noted when the judge shows it
            play = checked(_PLAY, response, "The response")
            action = play[0] if play else []
            check_distinct(action)
            if not set(action) <= set(self.hand):
                raise IllegalError(f"The response {action} has a card that is not in the hand.")
            self._follow(self.seat, play)
            self.hand = [card for card in self.hand if card not in action]

    def warm_up(self) -> None:
        dealt = list(range(1, 81, 3))
        deal = {"level": "2", "tribute": 1, "first": 0, "last": 3, "tribute_cards": {3: 53}}
        self.answer({"stage": "deal", "deliver": dealt, "your_id": 0, "global": deal})
        returned = self.answer({"stage": "return", "global": deal})
        lead = {"player": 3, "response": [[8], [8]]}
        self.answer({"stage": "play", "history": [lead], "global": {**deal, "return_cards": {0: returned}}})


def _last_order(deal: Global) -> list[int]:
    """An order of going out in the deal before, with the first and the last seat and the debt as told."""
    first, last = deal.first, deal.last
    if first is None or last is None or first == last or (deal.tribute == 2 and (first - last) % 2 == 0):
        raise IllegalError(f"With `tribute` {deal.tribute}, `first` and `last` cannot be {first} and {last}.")
    # Two pay just when the first seat's partner came second.
    between = [seat for seat in range(4) if seat not in (first, last)]
    between.sort(key=lambda seat: (seat == (first + 2) % 4) != (deal.tribute == 2))
    return [first, *between, last]
