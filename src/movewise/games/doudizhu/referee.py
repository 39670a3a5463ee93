"""DouDizhu's rules once more, in plain Python over strings, with no table and no bit trick."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from movewise.core.referee import Referee, Status, expect, expect_moves

ORDER = "3456789TJQKA2BR"
CHAINABLE = "3456789TJQKA"
PACK = Counter("3456789TJQKA2" * 4 + "BR")

Reading = tuple[str, int]  # a shape, which includes the length, and the main rank


def spell(cards: Counter[str]) -> str:
    return "".join(rank * cards[rank] for rank in ORDER)


def _carried(rest: Counter[str], count: int, pairs: bool) -> Iterator[str]:
    """The ways to take `count` pairs of distinct ranks, or `count` cards, along."""
    if pairs:
        for ranks in itertools.combinations([rank for rank in rest if rest[rank] >= 2], count):
            yield "".join(ranks) * 2
        return
    for cards in set(itertools.combinations(spell(rest), count)):
        if max(Counter(cards).values()) < 4 and not ("B" in cards and "R" in cards):
            yield "".join(cards)


@functools.lru_cache(maxsize=64)
def plays_of(hand: str) -> dict[str, Reading]:
    """Every play that a hand could lead, with its reading."""
    held = Counter(hand)
    plays: dict[str, Reading] = {"BR": ("rocket", 0)} if held["B"] and held["R"] else {}
    runs = [CHAINABLE[start:end] for start in range(12) for end in range(start + 2, 13)]
    for run in [*ORDER, *runs]:
        for width in range(1, min(held[rank] for rank in run) + 1):
            if len(run) > 1 and (width == 4 or len(run) < {1: 5, 2: 3, 3: 2}[width]):
                continue
            shape, rank = "bomb" if width == 4 else f"{len(run)} x {width}", ORDER.index(run[0])
            plays[spell(Counter(run * width))] = shape, rank
            if width < 3:
                continue
            rest = Counter({other: count for other, count in held.items() if other not in run})
            for pairs in (False, True):
                for load in _carried(rest, 2 if width == 4 else len(run), pairs):
                    trios = [other for other in load if load.count(other) == 3]
                    if not any(trio + run in CHAINABLE or run + trio in CHAINABLE for trio in trios):
                        plays[spell(Counter(run * width + load))] = f"{shape} with {len(load)}", rank
    return plays


def beats(play: Reading, top: Reading) -> bool:
    if play[0] == top[0]:
        return play[1] > top[1]
    return play[0] == "rocket" or (play[0] == "bomb" and top[0] != "rocket")


class DouDizhuReferee(Referee):
    def __init__(self, rules: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        self.bidding, self.robbing = rules["bidding"], rules["auction"] == "rob"
        self.doubling = rules["doubling"]
        self.doubles: dict[int, bool] = {}  # by each seat that has answered
        self.redeals = 0
        self.plays: list[tuple[int, Reading | None]] = []  # None is a pass
        self._take_deal(start)

    def _take_deal(self, deal: Mapping[str, Any]) -> None:
        self.hands = [Counter(hand) for hand in deal["hands"]]
        self.bottom = Counter(deal["bottom"])
        self.bids: list[int] = []
        self.claims: list[int] = []  # the seat that called, and then each that robbed
        self.unasked = [1, 2]  # the seats that are still to call or rob, after the one that speaks now
        self.seat = 0
        self.landlord = None if self.bidding else 0
        expect("the landlord", deal["landlord"], self.landlord)
        expect(
            "the sizes of the hands",
            [hand.total() for hand in self.hands],
            [17 if self.bidding else 20, 17, 17],
        )
        expect("the size of the bottom", self.bottom.total(), 3)
        expect("the pack", spell(sum(self.hands, self.bottom if self.bidding else Counter())), spell(PACK))
        if not self.bidding:
            expect("bottom cards that the landlord lacks", spell(self.bottom - self.hands[0]), "")

    def _legal(self) -> set[str]:
        if self.landlord is None and self.robbing:
            return {"call"} if self.redeals == 3 else {"decline", "rob" if self.claims else "call"}
        if self.landlord is None:
            if self.redeals == 3 and not self.bids:
                return {"bid 1"}
            return {"bid 0"} | {f"bid {bid}" for bid in (1, 2, 3) if bid > max(self.bids, default=0)}
        if self.doubling and len(self.doubles) < 3:
            return {"stay", "double"}
        plays = plays_of(spell(self.hands[self.seat]))
        standing = [reading for _, reading in self.plays[-2:] if reading]
        if not standing:
            return set(plays)
        return {"pass"} | {play for play, reading in plays.items() if beats(reading, standing[-1])}

    def check_turn(self, seat: int, moves: list[str]) -> None:
        expect("the seat to move", seat, self.seat)
        expect_moves(moves, self._legal())

    def check_move(self, move: str, after: Mapping[str, Any], rewards: list[float], status: Status) -> None:
        if move.startswith("bid "):
            self._bid(int(move.removeprefix("bid ")), after)
        elif move in ("call", "rob", "decline"):
            self._claim(move != "decline", after)
        elif move in ("stay", "double"):
            self.doubles[self.seat] = move == "double"
            self.seat = self.seat if self.seat == self.landlord else (self.seat + 1) % 3
        else:
            hand = self.hands[self.seat]
            self.plays.append((self.seat, None if move == "pass" else plays_of(spell(hand))[move]))
            hand -= Counter("" if move == "pass" else move)
            self.seat = (self.seat + 1) % 3
        over = not all(self.hands)
        expect("the hands", after["hands"], [spell(hand) for hand in self.hands])
        expect("the landlord", after["landlord"], self.landlord)
        expect("the status", status, "ended" if over else "running")
        expect("the points", rewards, self._points() if over else [0, 0, 0])

    def _bid(self, bid: int, after: Mapping[str, Any]) -> None:
        self.bids.append(bid)
        if self.bids == [0, 0, 0]:
            self.redeals += 1
            self._take_deal(after)
        elif bid == 3 or len(self.bids) == 3:
            self._crown(self.bids.index(max(self.bids)))
        else:
            self.seat += 1

    def _claim(self, wanted: bool, after: Mapping[str, Any]) -> None:
        if wanted:
            self.claims.append(self.seat)
            if len(self.claims) == 2:  # the first rob gives the caller the last word
                self.unasked.append(self.claims[0])
        if self.unasked and self.redeals < 3:
            self.seat = self.unasked.pop(0)
        elif self.claims:
            self._crown(self.claims[-1])
        else:
            self.redeals += 1
            self._take_deal(after)

    def _crown(self, landlord: int) -> None:
        self.landlord = landlord
        self.hands[landlord] += self.bottom
        self.seat = (landlord + 1) % 3 if self.doubling else landlord

    def _points(self) -> list[int]:
        made = [(seat, reading[0]) for seat, reading in self.plays if reading]
        stake: int = 2 ** len(self.claims[1:]) if self.robbing else max(self.bids, default=1)
        stake *= 2 ** sum(shape in ("bomb", "rocket") for _, shape in made)
        by_landlord = sum(seat == self.landlord for seat, _ in made)
        if self.bidding and by_landlord in (1, len(made)):
            stake *= 2
        points, landlord = [0, 0, 0], self.landlord or 0
        for peasant in {0, 1, 2} - {landlord}:
            owed = stake * 2 ** (self.doubles.get(landlord, 0) + self.doubles.get(peasant, 0))
            paid = owed if made[-1][0] == landlord else -owed
            points[landlord] += paid
            points[peasant] -= paid
        return points
