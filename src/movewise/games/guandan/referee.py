"""The rules of Guandan once more, in plain Python over cards as text. It shares nothing with the kernels."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from movewise.core.referee import Referee, Status, expect, expect_moves

LEVELS = "23456789TJQKA"
LADDER = "A" + LEVELS  # for sequences, in which an ace is low or high
PACKS = Counter(2 * [*(suit + rank for suit in "SHCD" for rank in LEVELS), "SB", "HR"])
BOMBS = (
    ("Bomb", 4),
    ("Bomb", 5),
    ("StraightFlush", 5),
    *(("Bomb", n) for n in range(6, 11)),
    ("Rocket", 2),
    ("FourKings", 4),
)


class Pattern(NamedTuple):
    """What a play declares: how many cards of which ranks, and its strength among those of its type."""

    type: str
    key: str
    groups: tuple[tuple[str, int], ...]
    strength: int

    @property
    def family(self) -> tuple[str, int]:
        """Its type and its number of cards."""
        return self.type, sum(count for _, count in self.groups)

    @property
    def bomb(self) -> int:
        """Its class among the bombs from 1, or 0."""
        return BOMBS.index(self.family) + 1 if self.family in BOMBS else 0


def order_of(level: str) -> str:
    """The ranks by power."""
    return LEVELS.replace(level, "") + level + "BR"


@functools.cache
def patterns(level: str, top: Pattern | None, long_sequences: bool, rocket: bool) -> list[Pattern]:
    """All that may be declared on `top`, or on a lead."""
    if top:
        return [
            pattern
            for pattern in patterns(level, None, long_sequences, rocket)
            if pattern.bomb > top.bomb or (pattern.family == top.family and pattern.strength > top.strength)
        ]
    found = [Pattern("FourKings", "R", (("B", 2), ("R", 2)), 0)]
    found += [Pattern("Rocket", "R", (("B", 1), ("R", 1)), 0)] * rocket
    for strength, rank in enumerate(order_of(level)):
        sets = [("Single", 1), ("Pair", 2)]
        if rank in LEVELS:
            sets += [("Trips", 3), *(("Bomb", size) for size in range(4, 11))]
            pairs = order_of(level).replace(rank, "")
            found += [Pattern("ThreeWithTwo", rank, ((rank, 3), (pair, 2)), strength) for pair in pairs]
        found += [Pattern(name, rank, ((rank, size),), strength) for name, size in sets]
    for name, shortest, width in (
        ("Straight", 5, 1),
        ("StraightFlush", 5, 1),
        ("ThreePair", 3, 2),
        ("TwoTrips", 2, 3),
    ):
        longest = len(LEVELS) if long_sequences and name != "StraightFlush" else shortest
        for length in range(shortest, longest + 1):
            for start in range(len(LADDER) - length + 1):
                groups = tuple((rank, width) for rank in LADDER[start : start + length])
                found.append(Pattern(name, LADDER[start], groups, start))
    return found


def plays_of(
    hand: list[str], level: str, top: Pattern | None, long_sequences: bool = False, rocket: bool = False
) -> dict[str, Pattern]:
    """Every play of a hand, as text."""
    wild, naturals = f"H{level}", {rank: list[str]() for rank in order_of(level)}
    for card in sorted(hand, key=lambda card: "SHCD".index(card[0])):
        if card != wild:
            naturals[card[1]].append(card)
    wilds, plays = hand.count(wild), {}
    for pattern in patterns(level, top, long_sequences, rocket):
        if sum(max(0, count - len(naturals[rank])) for rank, count in pattern.groups) > wilds:
            continue
        ways: list[tuple[str, ...]] = [()]
        for rank, count in pattern.groups:
            groups = set(_fillings(naturals[rank], count, wilds * (rank in LEVELS), wild))
            joined = (way + group for way in ways for group in groups)
            ways = [way for way in joined if way.count(f"{wild}*") <= wilds]
        for cards in ways:
            if _may_declare(pattern, [card for card in cards if "*" not in card], level):
                plays[f"{pattern.type} {pattern.key}: {' '.join(cards)}"] = pattern
    return plays


def _fillings(cards: list[str], count: int, wilds: int, wild: str) -> Iterator[tuple[str, ...]]:
    for used in range(min(wilds, count) + 1):
        for chosen in itertools.combinations(cards, count - used):
            yield (*chosen, *[f"{wild}*"] * used)


def _may_declare(pattern: Pattern, naturals: list[str], level: str) -> bool:
    one_suit = len({card[0] for card in naturals}) == 1
    if pattern.type == "StraightFlush":
        return one_suit
    if pattern.family == ("Straight", 5):
        return not one_suit or len(naturals) < 5
    return bool(naturals) or pattern.key == level  # wilds on their own are level cards


class GuandanReferee(Referee):
    def __init__(self, rules: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        self.match, self.demotion = rules["match"], rules["demotion"]
        self.rules = rules
        self.level: str = (
            "2" if self.match else start["level"] if rules["level"] == "random" else rules["level"]
        )
        self.levels, self.failures, self.owner = [self.level, self.level], [0, 0], -1
        self.seat: int = start["seat"]
        self.over = False
        self._take_deal(start)
        self._compare(start)

    def _take_deal(self, snapshot: Mapping[str, Any]) -> None:
        self.hands: list[list[str]] = [list(hand) for hand in snapshot["hands"]]
        expect("the cards dealt", Counter(itertools.chain(*self.hands)), PACKS)
        expect("the sizes of the hands", [len(hand) for hand in self.hands], [27] * 4)
        self.stage = "play"
        self.top: Pattern | None = None
        self.top_seat = 0
        self.to_answer: list[int] = []  # who has yet to pass on the top play
        self.out: list[int] = []
        self.givers: list[int] = []
        self.chosen: dict[int, str] = {}
        self.payer_of: dict[int, int] = {}

    def _power(self, card: str) -> int:
        return order_of(self.level).index(card[1])

    def check_turn(self, seat: int, moves: list[str]) -> None:
        expect("the seat to move", seat, self.seat)
        hand = self.hands[seat]
        if self.stage == "play":
            self.plays = plays_of(
                hand, self.level, self.top, self.rules["long_sequences"], self.rules["rocket"]
            )
            expect_moves(moves, {*self.plays, "pass"} if self.top else set(self.plays))
            return
        tame = [card for card in hand if card != f"H{self.level}"]
        if self.stage == "back" and self.rules["return_card"] == "any":
            expect_moves(moves, {f"back: {card}{'*' * (card not in tame)}" for card in hand})
            return
        ranks = {"ten": "23456789T", "nine": "23456789"}.get(self.rules["return_card"], "")
        extreme = (max if self.stage == "tribute" else min)(map(self._power, tame))
        low = [card for card in tame if self.stage == "back" and card[1] in ranks and card[1] != self.level]
        cards = low or [card for card in tame if self._power(card) == extreme]
        expect_moves(moves, {f"{self.stage}: {card}" for card in cards})

    def check_move(self, move: str, after: Mapping[str, Any], rewards: list[float], status: Status) -> None:
        cards, gains = move.partition(": ")[2].replace("*", "").split(), [0, 0, 0, 0]
        if self.stage != "play":
            self._give(cards[0])
        else:
            self._play(self.plays.get(move), cards)
            if {0, 2} <= set(self.out) or {1, 3} <= set(self.out):
                gains = self._end_deal(after)
        expect("the levels gained", rewards, gains)
        expect("the status", status, "ended" if self.over else "running")
        self._compare(after)

    def _compare(self, snapshot: Mapping[str, Any]) -> None:
        expect(
            "the hands", [sorted(hand) for hand in snapshot["hands"]], [sorted(hand) for hand in self.hands]
        )
        expect("the level", snapshot["level"], self.level)
        expect("the teams' levels", snapshot["levels"], self.levels)
        expect("the stage", snapshot["stage"], self.stage)
        expect("the order of going out", snapshot["order"], self.out)

    def _others(self, seat: int) -> list[int]:
        """Those who hold cards, in the order of play after `seat`."""
        return [other % 4 for other in range(seat + 1, seat + 4) if self.hands[other % 4]]

    def _play(self, pattern: Pattern | None, cards: list[str]) -> None:
        for card in cards:
            self.hands[self.seat].remove(card)
        if pattern:
            self.top, self.top_seat, self.to_answer = pattern, self.seat, self._others(self.seat)
            if not self.hands[self.seat]:
                self.out.append(self.seat)
        if self.to_answer:
            self.seat = self.to_answer.pop(0)
        else:
            self.top, self.seat = (
                None,
                self.top_seat if self.hands[self.top_seat] else (self.top_seat + 2) % 4,
            )

    def _end_deal(self, after: Mapping[str, Any]) -> list[int]:
        order = self.out = self.out + self._others(self.out[-1])
        team, gain = order[0] % 2, 4 - order.index((order[0] + 2) % 4)
        self.levels[team] = LEVELS[min(LEVELS.index(self.levels[team]) + gain, 12)]
        place = order.index((order[0] + 2) % 4)  # the partner's, from 0
        passes = {"first-and-second": place == 1, "partner-not-last": place != 3, "any-first": True}
        self.over = not self.match or (
            self.level == "A" and self.owner == team and passes[self.rules["pass_ace"]]
        )
        if not self.over:
            if self.level == "A":
                self.failures[self.owner] += 1
                if self.failures[self.owner] == self.demotion:
                    self.levels[self.owner], self.failures[self.owner] = "2", 0
            self.level, self.owner = self.levels[team], team
            self._take_deal(after)
            payers = [(order[0] + 1) % 4, (order[0] + 3) % 4] if gain == 3 else order[3:]
            self.receivers, self.seat = order[: len(payers)], order[0]
            if sum(self.hands[payer].count("HR") for payer in payers) < 2:
                self.stage, self.givers, self.seat = "tribute", payers, payers[0]
        return [gain if seat % 2 == team else -gain for seat in range(4)]

    def _give(self, card: str) -> None:
        self.chosen[self.seat] = card
        if len(self.chosen) < len(self.givers):
            self.seat = self.givers[1]
            return
        chosen, self.chosen = self.chosen, {}
        if self.stage == "tribute":  # the sort is stable, so a tie goes to the seat after the first player
            payers = sorted(self.givers, key=lambda payer: -self._power(chosen[payer]))
            if len(payers) == 2 and self.rules["double_tribute"] == "by-seat":
                payers = [(receiver + 1) % 4 for receiver in self.receivers]
            self.payer_of = dict(zip(self.receivers, payers, strict=True))
            takers = dict(zip(payers, self.receivers, strict=True))
            self.stage, self.givers, self.seat = "back", self.receivers, self.receivers[0]
        else:
            takers = self.payer_of
            self.stage, self.seat = "play", self.payer_of[self.receivers[0]]
        for seat, gift in chosen.items():
            self.hands[seat].remove(gift)
            self.hands[takers[seat]].append(gift)
