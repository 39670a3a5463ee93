"""What the app draws of DouDizhu. The game has no suits, so each seat sees suits that are made up for it."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from movewise.core.arrays import Record, States, Views
from movewise.core.errors import IllegalError
from movewise.core.messages import Phrase
from movewise.core.notation import Position
from movewise.core.refusals import NOT_HELD, RefusedError
from movewise.core.scene import Json, Past, Scene, card_scene, card_sketch
from movewise.games.doudizhu import calls
from movewise.games.doudizhu.auction import auction_stake, before_play, count_robs, has_doubled, is_doubling
from movewise.games.doudizhu.codes import CALL, DECLINE, PACK, PASS, RANKS
from movewise.games.doudizhu.rules import NOBODY, DouDizhu, final_points, is_spring
from movewise.games.doudizhu.spelling import read_play, write_cards, write_move

_BID_FIRST = Phrase(
    "bid_first", "No cards are played yet. Choose one of the buttons.", "还没到出牌的时候，请先点一个按钮。"
)


class DouDizhuScene(Scene[DouDizhu]):
    static = Path(__file__).parent / "static"

    def show(self, past: Past, seat: int, revealed: bool) -> Json:
        state, present = past.states[-1], past.states[-1:]
        public, snapshot = state["public"], self.notation.snapshot(state)
        landlord, hands, bids = snapshot["landlord"], snapshot["hands"], snapshot["bids"]
        bidding, moves = landlord is None, public["history"][: public["length"]].tolist()
        plays = [((landlord + i) % 3, "" if m == PASS else write_move(m)) for i, m in enumerate(moves)]
        own = hands[seat] + "".join(ranks for mover, ranks in plays if mover == seat)
        suits = _Suits(seat, own, landlord, "" if bidding else write_cards(public["bottom"]))
        said = _said(public)
        last = _current_trick(plays, past.details, suits) if plays else _last_said(said)
        seats = [
            {"hand": suits.take(number, hand), "last": last[number], "landlord": number == landlord}
            for number, hand in enumerate(hands)
        ]
        unseen = write_cards(PACK - state["hands"][seat] - public["played"].sum())
        offered = self.game.turn(present).moves.tolist() if before_play(state) else []
        factors = _factors(public, ended=bool(state["status"]))
        stake = math.prod(factor for _, factor in factors)
        return {
            **card_scene(seats, present, seat, revealed),
            "stage": "bid" if bidding else "double" if is_doubling(public) else "play",
            "bids": calls.write_bids(offered),
            "auction": bids,
            "said": said,
            "redeals": int(public["redeals"]),
            "bottom": None if bidding else suits.bottom,
            "stake": stake,
            "leading": bool(public["top"] == PASS),
            "top_seat": None if public["top"] == PASS else int(public["top_seat"]),
            "unseen": [[rank, unseen.count(rank)] for rank in RANKS[::-1]],
            "result": _result(present, stake, factors) if state["status"] else None,
        }

    def sketch(self, position: Position) -> Json:
        public, known = position.views[0]["public"], position.knowledge
        beat = None if public["top"] == PASS else write_move(int(public["top"]))
        # A play that our rules lack is drawn as it was typed.
        plays = [move for move in position.understood.get("history", []) if move != write_move(PASS)]
        beat = beat and (position.understood.get("beat") or [beat, *plays][-1])
        sketch = card_sketch(position, lambda cards: [*write_cards(int(cards))], RANKS, beat)
        landlords = known.landlords if known else {int(public["landlord"])} - {NOBODY}
        for number, seat in enumerate(sketch["seats"] if landlords else []):
            seat["role"] = (
                "peasant" if number not in landlords else "landlord" if len(landlords) == 1 else None
            )
        return sketch

    def readings(self, views: Views, cards: list[str]) -> list[int]:
        if before_play(views)[0]:
            raise RefusedError(_BID_FIRST())
        ranks = [card[-1:] for card in cards]
        if not Counter(ranks) <= Counter(write_cards(views["hand"][0])):
            raise RefusedError(NOT_HELD())
        try:
            return [read_play(ranks, "The play")]
        except IllegalError:
            return []


def _factors(public: Record, ended: bool) -> list[tuple[str, int]]:
    """The factors of the stake that both peasants share. The first is the auction's."""
    landlord = int(public["landlord"])
    first = ("base", 1) if public["robbing"] else ("bid", auction_stake(public))
    doublings = {
        "robs": count_robs(public),
        "landlord_double": landlord != NOBODY and has_doubled(public, landlord),
        "bombs": int(public["bombs"]),
        "anti_spring" if public["left"][landlord] else "spring": ended and is_spring(public),
    }
    return [first, *((name, 1 << count) for name, count in doublings.items() if count)]


def _result(states: States, stake: int, factors: list[tuple[str, int]]) -> Json:
    return {"points": final_points(states)[0].tolist(), "stake": stake, "factors": [*map(list, factors)]}


def _said(public: Record) -> list[Json]:
    """Each bid, call and double so far, with its seat. To decline after a call has its own word: 不抢."""
    bids, doubles = calls.bids_said(public), calls.doubles_said(public)
    moves, seats = bids + doubles, calls.speakers(bids, doubles, int(public["landlord"]))
    return [
        {"seat": seat, "bid": "no_rob" if move == DECLINE and CALL in moves[:turn] else word}
        for turn, (seat, move, word) in enumerate(zip(seats, moves, calls.write_bids(moves), strict=True))
    ]


def _last_said(said: list[Json]) -> list[Json | None]:
    latest = {each["seat"]: {"bid": each["bid"]} for each in said}
    return [latest.get(seat) for seat in range(3)]


def _current_trick(
    plays: list[tuple[int, str]], details: Sequence[str], suits: "_Suits"
) -> list[Json | None]:
    """Each seat's last move since the last lead. A detail has the cards that a person chose."""
    last: list[Json | None] = [None] * 3
    chosen, passes = [*[""] * len(plays), *details[-len(plays) :]][-len(plays) :], 0
    for (mover, ranks), detail in zip(plays, chosen, strict=True):
        if passes == 2:
            last = [None] * 3
        passes = 0 if ranks else passes + 1
        last[mover] = {"cards": suits.take(mover, ranks, detail.split())}
    return last


class _Suits:
    """One pack, shared out from only what `seat` knows. No card shows twice, and none tells a secret."""

    def __init__(self, seat: int, own: str, landlord: int | None, bottom: str) -> None:
        pack = ["SHCD"[(i + place) % 4] + rank for i, rank in enumerate(RANKS[:13]) for place in range(4)]
        self.seat, self.unknown = seat, [*pack, "SB", "HR"]
        self.known: dict[int | None, list[str]] = {}
        # The seat's first 17 cards come first, so they keep their suits when the bottom cards are shown.
        dealt = Counter(own) - Counter(bottom if landlord == seat else "")
        self.known = {seat: self.take(None, "".join(dealt.elements()))}
        self.bottom = self.take(None, bottom)
        self.known[landlord] = self.known.get(landlord, []) + self.bottom

    def take(self, holder: int | None, ranks: str, chosen: Sequence[str] = ()) -> list[str]:
        """Cards of these ranks, which then leave the pack. The seat's own are the `chosen`, if held."""
        known, cards = self.known.get(holder, []), []
        for rank in ranks:
            wanted = [card for card in chosen if card in known and holder == self.seat]
            card = next((each for each in (*wanted, *known, *self.unknown) if each[1] == rank), "S" + rank)
            for pile in (known, self.unknown):
                if card in pile:
                    pile.remove(card)
            cards.append(card)
        return cards
