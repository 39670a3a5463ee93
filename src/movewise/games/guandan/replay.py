"""Following the moves of a typed Guandan history by the rules, and refusing one that they do not allow."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from movewise.core.arrays import Record
from movewise.core.cards import facts as told
from movewise.core.cards.words import HISTORY_MOVE
from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Phrase
from movewise.games.guandan.cards import Cards, check_copies
from movewise.games.guandan.codes import BACK, KINDS, PASS, TRIBUTE
from movewise.games.guandan.entries import Entry
from movewise.games.guandan.facts import Facts
from movewise.games.guandan.plays import NO_PLAY, Play, read_play
from movewise.games.guandan.rules import note_play
from movewise.games.guandan.state import PAYING, PLAYING, RETURNING
from movewise.games.guandan.tribute import giver, note_debt, note_gifts

_OUT_OF_TURN = Phrase(
    "seat_out_of_turn",
    "{what}, {typed}, is by seat {seat} in seat {due}'s turn. Include every pass.",
    "{what} {typed} 是座位 {seat} 出的，但当时轮到座位 {due}。请记下每一次不出。",
)
_GIFT_OUT_OF_PLACE = Phrase(
    "gift_out_of_place",
    "{what}, {typed}, is out of place: tribute comes first, and needs the last deal's `order`.",
    "{what} {typed} 的位置不对：进贡和还贡要写在最前面，并且需要上一副的名次 `order`。",
)
_GIFT_DUE = Phrase(
    "gift_due",
    "{what}, {typed}, should be the {gift} of seat {seats}.",
    "{what} {typed} 应当是座位 {seats} 的{gift}。",
)
_WRONG_TAKER = Phrase("wrong_taker", "The {gift} should go to seat {seats}.", "{gift}应当交给座位 {seats}。")
_GIFTS = {
    PAYING: Phrase("the_tribute", KINDS[TRIBUTE], "进贡")(),
    RETURNING: Phrase("the_return", "return", "还贡")(),
}


class Made(NamedTuple):
    """A move of the history."""

    seat: int
    play: Play


class Deal:
    """What is public of a deal, move by move.

    `takers` is for a host with its own rules of tribute. It says who got each giver's card.
    """

    def __init__(
        self, public: Record, order: Sequence[int], resisted: bool, takers: Mapping[int, int] | None
    ) -> None:
        self.public, self.takers = public, takers
        self.gifts: dict[int, int] = {}  # of two givers' cards, the first is not shown until both are chosen
        self.movers = [0, 1, 2, 3]  # the seats that may move now
        if order:
            public["last_order"] = order
            note_debt(public)
            if resisted:
                public["resisted"], public["stage"] = 1, PLAYING
            self.movers = [order[0]] if resisted else self._givers()

    @property
    def over(self) -> bool:
        return not (self.public["left"][::2].any() and self.public["left"][1::2].any())

    def note(self, seat: int, play: Play, cards: Cards | None = None) -> None:
        """Add a legal move. `cards` are its cards with all their suits."""
        public, level = self.public, int(self.public["level"])
        move = play.with_suits(cards, level) if cards else play.move
        if public["stage"] != PLAYING:
            self._give(seat, move)
            return
        self.movers = [note_play(public, seat, move)]

    def _givers(self) -> list[int]:
        return [giver(self.public, int(self.public["stage"]), i) for i in range(self.public["payers"])]

    def _give(self, seat: int, move: int) -> None:
        self.gifts[seat], givers, stage = move, self._givers(), int(self.public["stage"])
        self.movers = [each for each in givers if each not in self.gifts]
        if self.movers:
            return
        leader = note_gifts(self.public, *[*map(self.gifts.pop, givers), PASS][:2])
        if self.takers:
            self._redirect({each: self.takers[each] for each in givers}, stage)
        # Under a host's own rules, the first play is by whichever seat makes it.
        leaders = [(leader + step) % 4 for step in range(4 if self.takers else 1)]
        self.movers = self._givers() if stage == PAYING else leaders

    def _redirect(self, takers: Mapping[int, int], stage: int) -> None:
        """Note who really got each giver's card. The same seats must get one, so no hand changes its size."""
        due = sorted(self.public["takers"][list(takers)].tolist())
        if sorted(takers.values()) != due:
            raise IllegalError(_WRONG_TAKER(gift=_GIFTS[stage], seats=", ".join(map(str, due))))
        for seat, taker in takers.items():
            self.public["takers"][seat] = taker
            if stage == PAYING:  # the taker now owes this payer a card
                self.public["takers"][taker] = seat


def read_moves(facts: Facts, deal: Deal, entries: Sequence[Entry], to_end: bool) -> list[Made]:
    """Read each move, and add it to the deal. With `to_end` the last one may end the deal."""
    moves, top, played = list[Made](), NO_PLAY, list[str]()
    for number, named_seat, typed in entries:
        what = HISTORY_MOVE(number=number)
        public, named = deal.public, {"what": what, "typed": quote(typed)}
        seat, stage = deal.movers[0] if named_seat is None else named_seat, int(public["stage"])
        top = NO_PLAY if public["top"] == PASS else top
        play = read_play(typed, facts.level, what, top if seat in deal.movers else NO_PLAY, facts.house)
        if not play.cards and not public["left"][seat]:  # some tables pass for a player who is out
            continue
        if stage != PLAYING:
            if play.kind != (TRIBUTE if stage == PAYING else BACK) or seat not in deal.movers:
                seats = ", ".join(map(str, deal.movers))
                raise IllegalError(_GIFT_DUE(gift=_GIFTS[stage], seats=seats, **named))
        elif play.kind >= TRIBUTE:
            raise IllegalError(_GIFT_OUT_OF_PLACE(**named))
        elif seat not in deal.movers:
            raise IllegalError(_OUT_OF_TURN(seat=seat, due=deal.movers[0], **named))
        elif not play.cards and not top.cards:
            raise IllegalError(told.LEADER_PASSES(what=what))
        elif len(play.cards) > public["left"][seat]:
            raise IllegalError(told.TOO_LONG_A_PLAY(count=int(public["left"][seat]), **named))
        elif play.cards:
            top, played = play, [*played, *play.cards]
            check_copies(played, told.in_history(number))
        deal.note(seat, play)
        if deal.over and not (to_end and number == entries[-1].number):
            raise IllegalError(told.GAME_OVER(number=number, typed=quote(typed)))
        moves.append(Made(seat, play))
    return moves
