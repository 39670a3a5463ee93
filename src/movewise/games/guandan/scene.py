"""What the app draws of Guandan."""

from collections import Counter
from pathlib import Path

import numpy as np

from movewise.core.arrays import Record, States, Views
from movewise.core.messages import Phrase
from movewise.core.notation import Position
from movewise.core.refusals import NOT_HELD, RefusedError
from movewise.core.scene import Json, Outcome, Past, Scene, card_scene, card_sketch
from movewise.games.guandan import codes, spelling
from movewise.games.guandan.cards import ranks_by_power, write_cards
from movewise.games.guandan.codes import LEVELS, PASS, RANKS
from movewise.games.guandan.notation import history_of
from movewise.games.guandan.rules import Guandan
from movewise.games.guandan.state import LED, PAYING, PLAYING, RETURN_ANY, RETURN_NINE, fill_unseen

_TRIBUTE = Phrase(
    "tribute", "The tribute is your highest card that is not wild.", "进贡须交出逢人配以外最大的一张牌。"
)
_RETURN = Phrase(
    "back",
    "Return one card from 2 to {highest} that is not of the level, or else your lowest.",
    "还贡须是一张 2 到 {highest} 的非级牌；没有时还最小的一张。",
)
_RETURN_ONE = Phrase("back_one", "Return exactly one card.", "还贡须是正好一张牌。")


class GuandanScene(Scene[Guandan]):
    static = Path(__file__).parent / "static"

    def show(self, past: Past, seat: int, revealed: bool) -> Json:
        state = past.states[-1]
        public, snapshot = state["public"], self.notation.snapshot(state)
        order, level, last = snapshot["order"], snapshot["level"], _current_trick(state)
        seats = [
            {"hand": hand, "last": last[i], "place": order.index(i) + 1 if i in order else None}
            for i, hand in enumerate(snapshot["hands"])
        ]
        fill_unseen(unseen := np.empty(16, np.uint8), self.view_of(past.states, seat)[0])
        ranks = Counter(card[1] for card in write_cards(unseen, public["level"]))
        fresh = public["payers"] and public["turn_count"] < 4  # until each seat has had a turn
        last_deal = {"order": public["last_order"].tolist(), "resisted": bool(public["resisted"])}
        return {
            **card_scene(seats, past.states, seat, revealed),
            **{name: snapshot[name] for name in ("stage", "level", "levels", "deals")},
            "leading": bool(public["top"] == PASS),
            "top_seat": None if public["top"] == PASS else int(public["top_seat"]),
            "last_deal": last_deal if fresh else None,
            "resisted": bool(public["resisted"]),
            "gifts": _gifts(public),
            "unseen": [[rank, ranks[rank]] for rank in ("R", "B", level, *_by_rank_without(level))],
            "result": _result(order) if state["status"] else None,
            "interlude": self._end_of_last_deal(past, seat) if fresh else None,
        }

    def outcome(self, states: States, seat: int) -> Outcome:
        """The score is the levels that the seat's team gained, less those that the other team gained."""
        score = states[-1]["score"]
        return Outcome(
            bool(score["winner"] == seat % 2), float(-score["lead"] if seat % 2 else score["lead"])
        )

    def settled(self, states: States) -> int:
        return _start_of_deal(states)

    def sketch(self, position: Position) -> Json:
        public = position.views[0]["public"]
        beat = None if public["top"] == PASS else spelling.write_move(int(public["top"]))
        # A play is drawn as it was typed, since the view may have guessed its suits.
        moves = (entry.partition(" ")[2] for entry in position.understood.get("history", []))
        plays = [move for move in moves if move != spelling.write_move(PASS)]
        beat = beat and (position.understood.get("beat") or [beat, *plays][-1])
        ranks = ranks_by_power(public["level"])
        sketch = card_sketch(position, lambda cards: write_cards(cards, public["level"]), ranks, beat)
        return {**sketch, "level": LEVELS[public["level"]], "wild": "H" + LEVELS[public["level"]]}

    def readings(self, views: Views, cards: list[str]) -> list[int]:
        public, house = views["public"][0], self.game.rules.house
        if not Counter(cards) <= Counter(write_cards(views["hand"][0], public["level"])):
            raise RefusedError(NOT_HELD())
        if public["stage"] == PLAYING:
            moves = spelling.readings(cards, public["level"]) if cards else [PASS]
            return [move for move in moves if not spelling.house_rule_of(move) & ~house]
        legal = self.game.all_legal(views)[0].tolist()
        if not (gifts := [move for move in legal if spelling.move_cards(move) == cards]):
            back = _RETURN_ONE() if house & RETURN_ANY else _RETURN(highest=9 if house & RETURN_NINE else 10)
            raise RefusedError(_TRIBUTE() if public["stage"] == PAYING else back)
        return gifts

    def _end_of_last_deal(self, past: Past, seat: int) -> Json | None:
        """In a match no state shows it, since the move that ends a deal also deals the next."""
        if not (start := _start_of_deal(past.states)):
            return None
        ended, move = past.states[start - 1 : start].copy(), past.moves[start - len(past.states)]
        one_deal = Guandan(self.game.rules.for_one_deal())
        one_deal.apply(ended, np.zeros(1, np.int64), np.array([move]))
        scene, score = self.show(Past(ended), seat, True), past.states[start]["score"]
        scene["levels"] = [LEVELS[level] for level in score["levels"].tolist()]
        return {"number": int(score["deals"]), "scene": scene}


def _start_of_deal(states: States) -> int:
    """The place in `states` of the first state of the present deal."""
    return int(np.searchsorted(states["score"]["deals"], states[-1]["score"]["deals"]))


def _by_rank_without(level: str) -> list[str]:
    return [rank for rank in LEVELS[::-1] if rank != level]


def _result(order: list[int]) -> Json:
    """The winners gain three levels if the first player's partner is second, two if third, and else one."""
    return {"team": order[0] % 2, "order": order, "gain": 4 - order.index((order[0] + 2) % 4)}


def _gifts(public: Record) -> list[Json]:
    """The tributes and returns that have been shown."""
    gifts = [(seat, move) for seat, move in history_of(public) if codes.kind_of(move) >= codes.TRIBUTE]
    return [{"giver": seat, "taker": int(public["takers"][seat]), **_played(move)} for seat, move in gifts]


def _current_trick(state: Record) -> list[Json | None]:
    """Each seat's last move since the last lead. A seat that is out keeps only the play to beat."""
    public, last = state["public"], dict[int, int]()
    history, turns = history_of(public), public["turns"][: public["turn_count"]].tolist()
    for (seat, move), turn in zip(history, [0] * (len(history) - len(turns)) + turns, strict=True):
        last = {seat: move} if turn & LED else {**last, seat: move}
    top_seat = public["top_seat"] if public["top"] != PASS or state["status"] else None
    shown = {seat: _played(move) for seat, move in last.items() if public["left"][seat] or seat == top_seat}
    return [shown.get(seat) for seat in range(4)]


def _played(move: int) -> Json:
    """A move's cards, and for each the rank that it `stands_for` if it is a wild that takes another."""
    kind, key, _ = spelling.write_action(move)
    cards, ranks = spelling.move_cards(move), list[int]()
    for part in range(codes.part_count(move)):
        rank, width, _ = codes.part_of(move, part)
        ranks += [rank] * width
    taken = [
        None if r == codes.WILD or RANKS[r] == c[1] else RANKS[r] for r, c in zip(ranks, cards, strict=True)
    ]
    return {"cards": cards, "type": kind, "key": key, "stands_for": taken}
