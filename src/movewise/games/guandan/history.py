"""A Guandan position that comes with all the moves so far."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Record, Views
from movewise.core.cards import facts as told
from movewise.core.cards import typical
from movewise.core.cards.words import HISTORY_MOVE
from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Knowledge, Position, Step
from movewise.games.guandan.cards import PACK, Cards, check_copies, in_order, pack_cards, suitless, without
from movewise.games.guandan.codes import LEVELS, PASS, TRIBUTE
from movewise.games.guandan.entries import read_entries
from movewise.games.guandan.facts import Facts
from movewise.games.guandan.plays import NO_PLAY, Play, read_play
from movewise.games.guandan.replay import Deal, Made, read_moves
from movewise.games.guandan.seats import PLAYERS, read_order
from movewise.games.guandan.spelling import house_rule_of, write_name
from movewise.games.guandan.state import HAND_SIZE, PAYING
from movewise.games.guandan.suits import Cost, fill_suits, flush_counts, possible_cards, unseen_ranks

VIEWS = 4  # where suits are missing: they matter only in the others' straight flushes

_WRONG_SIZE = Phrase(
    "hand_against_history_of_seat",
    "By the history seat {seat} holds {left} cards, but the hand has {count}. Give your `seat`, every pass, "
    "and either the hand now or all 27 cards that you began with.",
    "按出牌记录，座位 {seat} 应有 {left} 张牌，但手牌是 {count} 张。请填写 `seat`，记下每一次不出，"
    "并给出现在的手牌或开局时的全部 27 张牌。",
)
_GIFT_NOT_IN_HAND = Phrase(
    "gift_not_in_hand",
    "The hand does not fit the cards that you gave and got: {cards}. Give it as dealt, or as it is now.",
    "手牌与你进贡、还贡时给出和收到的牌 {cards} 对不上。请给出发到的手牌，或者现在的手牌。",
)
_GIFT_NEEDS_SUIT = Phrase(
    "gift_needs_suit",
    "A card that you gave or got needs its suit, and {typed} has none.",
    "你给出或收到的贡牌需要写出花色，而 {typed} 没有花色。",
)
_MUST_RESIST = Phrase(
    "must_resist",
    "A payer who holds HR twice pays no tribute: the first player leads.",
    "持有两张大王可以抗贡，不用进贡，由头游先出。",
)
_NO_SUCH_FLUSH = Phrase(
    "no_such_flushes",
    "No suits are left for the straight flushes of the history. Check them, or give their suits.",
    "剩下的牌组不成出牌记录里的同花顺。请检查，或者写出花色。",
)
_ASSUMED_AFTER_GIFTS = Phrase(
    "assumed_hand_after_gifts",
    "The hand is taken to be the one after the tribute, and not the one dealt.",
    "手牌按进贡、还贡之后的理解，而不是刚发到的牌。",
)
_ASSUMED_OWN_SUITS = Phrase(
    "assumed_own_suits",
    "Of the cards that you played without suits, you are taken to have played {cards}.",
    "你出过的牌有些没有写花色，假定出的是 {cards}。",
)
_ODD_PLAY = Phrase(
    "assumed_only_bombs",
    "Our rules lack the play {cards}. Only the bombs that beat it are offered as replies.",
    "我们的规则里没有 {cards} 这种牌型，只列出能压过它的炸弹。",
)


class History:
    """A typed history that has been checked against the rules and the hand."""

    def __init__(
        self, facts: Facts, takers: Mapping[int, int] | None = None, *, to_end: bool = False
    ) -> None:
        self.facts, self.takers, self.level = facts, takers, facts.level
        entries, seat, resisted = read_entries(facts.typed.get("history", []), facts.seat)
        self.order = read_order(facts.typed["order"], seat) if "order" in facts.typed else []
        if entries:
            what = HISTORY_MOVE(number=entries[0].number)
            first = read_play(entries[0].typed, self.level, what, NO_PLAY, facts.house)
            self.resisted = resisted or first.kind < TRIBUTE
        else:
            self.resisted = resisted or [seat] == self.order[:1]
        self.end = self._new_deal(facts.blank_views(1))
        self.moves = read_moves(facts, self.end, entries, to_end)
        self.seat = self.end.movers[0] if seat is None else seat
        self.doubts: list[Message] = []
        self.dealt = self._dealt_hand()
        self._check_other_keys()

    def position(self) -> Position:
        """The position after the last move."""
        return self._position(len(self.moves))

    def steps(self) -> list[Step]:
        """Each move, with the positions before and after it."""
        positions = [self._position(count) for count in range(len(self.moves) + 1)]
        moves = [
            play.with_suits(cards, self.level)
            for (_, play), cards in zip(self.moves, self._suited[0], strict=True)
        ]
        return [
            Step(seat, moves[i], positions[i], play.text, positions[i + 1])
            for i, (seat, play) in enumerate(self.moves)
        ]

    def _new_deal(self, views: Views) -> Deal:
        return Deal(views[0]["public"], self.order, self.resisted, self.takers)

    def _plays(self, count: int | None = None, *, own: bool) -> list[str]:
        """The cards that the player, or else the others, played in the first moves."""
        plays = (play for seat, play in self.moves[:count] if (seat == self.seat) == own)
        return [card for play in plays if play.kind < TRIBUTE for card in play.cards]

    def _exchanged(self, public: Record) -> tuple[list[str], list[str]]:
        """The cards that the player has given and got, as far as `public` shows."""
        shown = [(seat, play.cards[0]) for seat, play in self._gifts() if public["gifts"][seat] != PASS]
        got = [card for seat, card in shown if public["takers"][seat] == self.seat]
        return [card for seat, card in shown if seat == self.seat], got

    def _gifts(self, count: int | None = None) -> list[Made]:
        return [made for made in self.moves[:count][:4] if made.play.kind >= TRIBUTE]

    def _dealt_hand(self) -> Cards:
        """The cards that the player began with. `hand` is the hand now, that after the tribute, or those."""
        hand, own, public = self.facts.hand, self._plays(own=True), self.end.public
        given, got = self._exchanged(public)
        chosen = [play.cards[0] for seat, play in self._gifts() if seat == self.seat]  # perhaps not yet shown
        if ranks := suitless(chosen + got):
            raise IllegalError(_GIFT_NEEDS_SUIT(typed=repr(ranks[0])))
        readings = [([*hand, *own, *given], got), ([*hand, *chosen], got), (hand, [])]
        readings = [(cards, taken) for cards, taken in readings if len(cards) - len(taken) == HAND_SIZE]
        if not readings:
            raise IllegalError(
                _WRONG_SIZE(seat=self.seat, left=int(public["left"][self.seat]), count=len(hand))
            )
        fitting, faults = dict[Cards, None](), list[IllegalError]()
        for cards, taken in readings:
            try:
                dealt = without(cards, taken)
                if dealt is None or without([*dealt, *got], chosen) is None:
                    raise IllegalError(_GIFT_NOT_IN_HAND(cards=" ".join(chosen + got)))
                self._check_dealt(dealt, given, got)
                fitting[in_order(dealt, self.level)] = None
            except IllegalError as fault:
                faults.append(fault)
        if not fitting:
            raise faults[0]
        self.doubts += [_ASSUMED_AFTER_GIFTS()] * (len(fitting) > 1)
        return next(iter(fitting))

    def _check_dealt(self, dealt: Cards, given: list[str], got: list[str]) -> None:
        """Refuse cards that the player cannot have begun with."""
        start, own = [*(without([*dealt, *got], given) or ())], self._plays(own=True)
        if without(start, own) is None:
            raise IllegalError(told.NOT_IN_HAND(cards=" ".join(own)))
        check_copies(dealt, told.in_history(len(self._gifts())))
        if without(PACK.elements(), start + self._plays(own=False)) is None:
            for count in range(len(self.moves) + 1):
                check_copies(start + self._plays(count, own=False), told.in_history(count))
        owes = self.end.public["stage"] == PAYING and self.seat in self.end.movers
        if owes and dealt.count("HR") == 2:
            raise IllegalError(_MUST_RESIST())

    def _start(self, public: Record) -> list[str]:
        """The player's cards before their first play, with the gifts that `public` shows."""
        given, got = self._exchanged(public)
        return [*(without([*self.dealt, *got], given) or ())]

    def _top(self, count: int, public: Record) -> Play:
        plays = (play for _, play in self.moves[:count][::-1] if play.cards)
        return NO_PLAY if public["top"] == PASS else next(plays)

    def _check_other_keys(self) -> None:
        """The history says all that `beat`, `by`, `left`, `out` and `gone` can, so they must agree."""
        facts, typed, public = self.facts, self.facts.typed, self.end.public
        top, steps = self._top(len(self.moves), public), (np.arange(4) - self.seat) % 4
        same = (
            write_name(top.move) == write_name(facts.beat.move) and without(top.cards, facts.beat.cards) == ()
        )
        if "beat" in typed and not same:
            raise told.against_history("beat", top.text, typed["beat"])
        if facts.by and not top.cards:
            raise IllegalError(told.BY_WITHOUT_BEAT(typed=quote(typed["by"])))
        if facts.by not in (None, leader := steps[public["top_seat"]]):
            raise told.against_history("by", PLAYERS[leader], typed["by"])
        left = np.roll(public["left"], -self.seat)[1:].tolist()
        if any(count not in (None, known) for count, known in zip(facts.left, left, strict=False)):
            raise told.against_history("left", left, typed["left"])
        if facts.out not in ([], out := steps[public["order"][: public["out"]]].tolist()):
            raise told.against_history("out", [PLAYERS[step] for step in out], typed["out"])
        played = self._plays(own=True) + self._plays(own=False)
        if without(played, facts.gone) is None:
            raise told.against_history("gone", " ".join(in_order(played, self.level)), typed["gone"])
        if facts.others and [*map(len, facts.others)] != left:
            raise told.against_history("left", left, typed["others"])
        opened = [card for hand in facts.others for card in hand]
        check_copies(self._start(public) + self._plays(own=False) + opened, told.in_keys(typed))

    @functools.cached_property
    def _suited(self) -> list[list[Cards]]:
        """By view: each move's cards with all their suits. The player's own are the same in every view."""
        start, own = self._start(self.end.public), self._plays(own=True)
        cards = [play.cards for _, play in self.moves]
        if not suitless(own + self._plays(own=False)):
            return [cards]
        rng = typical.rng_of({"history": [play.text for _, play in self.moves], "hand": self.dealt})
        opened = [card for hand in self.facts.others for card in hand]
        unseen = PACK - Counter(start + self._plays(own=False) + opened)
        if not suitless(start):  # the hand as dealt: the player has kept what straight flushes need
            stock, flushes = Counter(start) - Counter(own), flush_counts(Counter(start), self.level)
            cards = self._filled(cards, {self.seat}, stock, lambda card: flushes[card] * (stock[card] < 2))
        else:
            cards = self._filled(cards, {0, 1, 2, 3}, unseen, lambda _: rng.random())
            unseen -= Counter(self._own_filled(cards, len(cards)))
            cards = [
                c if seat == self.seat else play.cards
                for c, (seat, play) in zip(cards, self.moves, strict=True)
            ]
        views = VIEWS if suitless(self._plays(own=False)) else 1
        return [self._filled(cards, {0, 1, 2, 3}, unseen, lambda _: rng.random()) for _ in range(views)]

    def _filled(self, cards: list[Cards], seats: set[int], stock: Counter[str], cost: Cost) -> list[Cards]:
        """Each move's cards, with the suits that the plays of these seats lacked."""
        places = [i for i, (seat, play) in enumerate(self.moves) if seat in seats and play.kind < TRIBUTE]
        filled = fill_suits([(self.moves[i].play.kind, cards[i]) for i in places], stock, self.level, cost)
        if filled is None:
            raise IllegalError(_NO_SUCH_FLUSH())
        by_place = dict(zip(places, filled, strict=True))
        return [by_place.get(i, typed) for i, typed in enumerate(cards)]

    def _own_filled(self, cards: Sequence[Cards], count: int) -> list[str]:
        """The cards that stand for those which the player played without suits, in the first moves."""
        pairs = zip(cards[:count], self.moves, strict=False)
        own = (zip(filled, play.cards, strict=True) for filled, (seat, play) in pairs if seat == self.seat)
        return [card for pairs in own for card, typed in pairs if card != typed]

    @functools.cached_property
    def _frames(self) -> tuple[Views, list[list[int]]]:
        """Before each move and after the last: the player's views, and the seats that may move."""
        frames, movers = [], []
        for suited in self._suited:
            views = self.facts.blank_views(1)
            deal, rows = self._new_deal(views), np.zeros(len(self.moves) + 1, views.dtype)
            rows[:1], movers = views, [deal.movers]
            for i, ((seat, play), cards) in enumerate(zip(self.moves, suited, strict=True), 1):
                deal.note(seat, play, cards if play.kind < TRIBUTE else None)
                rows[i : i + 1] = views
                movers.append(deal.movers)
            frames.append(rows)
        return np.stack(frames, axis=1, dtype=frames[0].dtype), movers

    def _position(self, count: int) -> Position:
        """The position after so many moves."""
        frames, movers = self._frames
        views, last, level = frames[count].copy(), count == len(self.moves), self.level
        public, start = views[0]["public"], self._start(views[0]["public"])
        filled = self._own_filled(self._suited[0], len(self.moves))
        whole = [card for card in start if len(card) == 2] + filled * bool(suitless(start))
        own = Counter(self._plays(count, own=True) + self._own_filled(self._suited[0], count))
        hand = in_order((Counter(whole) - own).elements(), level)
        views["seat"], views["hand"] = self.seat, pack_cards(hand, level)
        seen = start + self._plays(count, own=False)
        others = self.facts.others if last else []
        if last and self.end.over:
            mover: int | None = self.moves[-1].seat
        else:
            due = movers[count] if last else [self.moves[count].seat]
            mover = None if self.seat in due else due[0]
        return Position(
            views if suitless(self._plays(count, own=False)) else views[:1],
            assumptions=tuple(self._assumptions(count, public, [] if others else seen)),
            knowledge=self._knowledge(count, public, seen, others),
            mover=mover,
            turn=None if mover is None else PLAYERS[(mover - self.seat) % 4],
            understood=self._understood(count, hand, others),
            unseen=unseen_ranks(seen, level),
        )

    def _assumptions(self, count: int, public: Record, seen: list[str]) -> list[Message]:
        doubts, top = self.doubts + self.facts.doubts_of_suits(seen), self._top(count, public)
        start, filled = self._start(public), self._own_filled(self._suited[0], count)
        kept = Counter(start) - Counter(self._plays(count, own=True) + filled)
        if not suitless(start) and any(a != b and a[1] == b[1] for a in filled for b in kept):
            doubts.append(_ASSUMED_OWN_SUITS(cards=" ".join(filled)))
        return doubts + [_ODD_PLAY(cards=" ".join(top.cards))] * bool(
            house_rule_of(top.move) & ~self.facts.house
        )

    def _knowledge(self, count: int, public: Record, seen: list[str], others: list[Cards]) -> Knowledge:
        left, hands = public["left"].astype(np.int64), dict(self._gifts_still_held(count, public))
        hands |= {(self.seat + step) % 4: hand for step, hand in enumerate(others, 1)}
        held: Array = np.array([pack_cards(hands.get(seat, ()), self.level) for seat in range(4)])
        known = [card for hand in hands.values() for card in hand]
        if without(PACK.elements(), seen + known) is None:  # a gift that cannot have been made proves nothing
            held[:], known = 0, []
        pool = possible_cards(seen, known, self.level, int(np.delete(left, self.seat).max()))
        leaders = (int(public["top_seat"]),) * int(public["top"] != PASS)
        return Knowledge(
            pool, held, left, left, leaders, out_orders=(tuple(public["order"][: public["out"]].tolist()),)
        )

    def _gifts_still_held(self, count: int, public: Record) -> list[tuple[int, Cards]]:
        """Each other seat that got a card, with that card, unless it may have parted with it since."""
        held = []
        for giver, gift in self._gifts(count):
            taker, card = int(public["takers"][giver]), gift.cards[0]
            parted = {each for seat, play in self.moves[:count] if seat == taker for each in play.cards}
            if (
                public["gifts"][giver] != PASS
                and taker != self.seat
                and len(card) == 2
                and not parted & {card, card[1]}
            ):
                held.append((taker, gift.cards))
        return held

    def _understood(self, count: int, hand: Cards, others: list[Cards]) -> dict[str, Any]:
        understood: dict[str, Any] = {"hand": " ".join(hand), "level": LEVELS[self.level], "seat": self.seat}
        understood |= {"order": self.order} if self.order else {}
        moves = [f"{seat} {play.text}" for seat, play in self.moves[:count]]
        understood["history"] = ["resisted"] * bool(self.order and self.resisted) + moves
        return understood | ({"others": [" ".join(cards) for cards in others]} if others else {})
