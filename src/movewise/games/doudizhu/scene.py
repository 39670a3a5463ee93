"""What the app draws of DouDizhu. The game has no suits, so each seat sees suits that are made up for it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from movewise.core.arrays import States, Views
from movewise.core.errors import IllegalError
from movewise.core.messages import Phrase
from movewise.core.notation import Position
from movewise.core.refusals import NOT_HELD, RefusedError
from movewise.core.scene import Json, Past, Scene, card_scene, card_sketch
from movewise.games.doudizhu.codes import PACK, PASS, RANKS
from movewise.games.doudizhu.rules import NOBODY, DouDizhu, final_points, highest_bid
from movewise.games.doudizhu.spelling import read_play, write_cards, write_move

_BID_FIRST = Phrase("bid_first", "Bid first.", "请先叫分。")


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
        last = _current_trick(plays, past.details, suits) if plays else _bids_said(bids)
        seats = [
            {"hand": suits.take(number, hand), "last": last[number], "landlord": number == landlord}
            for number, hand in enumerate(hands)
        ]
        unseen = write_cards(PACK - state["hands"][seat] - public["played"].sum())
        offered = self.game.turn(present).moves.tolist() if bidding else []
        stake = max(1, highest_bid(public)) << int(public["bombs"])
        result = _result(present, stake) if state["status"] else None
        return {
            **card_scene(seats, present, seat, revealed),
            "stage": "bid" if bidding else "play",
            "bids": [int(write_move(move)[-1]) for move in offered],
            "auction": bids,
            "redeals": int(public["redeals"]),
            "bottom": None if bidding else suits.bottom,
            "stake": result["stake"] if result else stake,
            "leading": bool(public["top"] == PASS),
            "top_seat": None if public["top"] == PASS else int(public["top_seat"]),
            "unseen": [[rank, unseen.count(rank)] for rank in RANKS[::-1]],
            "result": result,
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
        if views["public"]["landlord"][0] == NOBODY:
            raise RefusedError(_BID_FIRST())
        ranks = [card[-1:] for card in cards]
        if not Counter(ranks) <= Counter(write_cards(views["hand"][0])):
            raise RefusedError(NOT_HELD())
        try:
            return [read_play(ranks, "The play")]
        except IllegalError:
            return []


def _result(states: States, stake: int) -> Json:
    """The points, with each factor of the stake. `stake` is that without a spring."""
    public, points = states[0]["public"], final_points(states)[0].tolist()
    final = abs(points[(public["landlord"] + 1) % 3])
    factors = {
        "bid": max(1, highest_bid(public)),
        "bombs": 1 << int(public["bombs"]),
        "spring" if points[public["landlord"]] > 0 else "anti_spring": final // stake,
    }
    shown = [[name, factor] for name, factor in factors.items() if factor > 1 or name == "bid"]
    return {"points": points, "stake": final, "factors": shown}


def _bids_said(bids: list[int]) -> list[Json | None]:
    return [{"bid": bids[seat]} if seat < len(bids) else None for seat in range(3)]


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
