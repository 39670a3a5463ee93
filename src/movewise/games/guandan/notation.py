"""Guandan's positions, moves and states as text and JSON."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from movewise.core.arrays import Record
from movewise.core.notation import Notation, Position, Step
from movewise.games.guandan.cards import write_cards
from movewise.games.guandan.codes import LEVELS, PASS
from movewise.games.guandan.plays import read_move
from movewise.games.guandan.positions import follow, read_position
from movewise.games.guandan.rules import Guandan
from movewise.games.guandan.spelling import write_action, write_move
from movewise.games.guandan.state import PASSED, PAYING, RETURNING, STAGES
from movewise.games.guandan.tribute import giver


class GuandanNotation(Notation[Guandan]):
    keys = MappingProxyType(
        {
            "hand": "The cards held now, with suits: S3 HT DA SB HR; with a history, also those dealt",
            "level": "The level of the deal, 2 to A",
            "beat": 'The move to beat, such as "99", "S9 H9" or "Pair 9: S9 H9"; leave it out to lead',
            "by": "Who made the move to beat: next, partner or previous",
            "left": 'How many cards the others hold, from the next player, such as "5 ? 0"; ? is over 10',
            "out": 'Who has gone out, in order, such as "partner next"',
            "gone": "Cards known to have been played, in any order, with or without suits",
            "others": 'The other hands, open, from the next player, such as "S3 H3 / DK / none"',
            "seat": "Your seat, 0 to 3; 0 and 2 are partners",
            "history": 'All moves so far, each after its seat, such as "0 S3; 1 pass; 2 9"',
            "order": 'The order of going out in the deal before, such as "0 2 1 3", if tribute was due',
        }
    )
    example = MappingProxyType({"hand": "S3 S4 S5 S6 H7 C9 D9 SQ HQ HA", "level": "7", "beat": "S8 D8"})

    def read_position(self, position: Mapping[str, Any]) -> Position:
        return read_position(position, self.game.rules.level, house=self.game.rules.house)

    def follow(self, position: Mapping[str, Any]) -> list[Step]:
        return follow(position, self.game.rules.level, self.game.rules.house)

    def write_position(self, view: Record) -> dict[str, Any]:
        public = view["public"]
        position = {
            "hand": write_cards(view["hand"], public["level"]),
            "level": LEVELS[public["level"]],
            "seat": int(view["seat"]),
            "history": [[seat, write_action(move)] for seat, move in history_of(public)],
        }
        return {**position, "order": public["last_order"].tolist()} if public["payers"] else position

    def read_move(self, text: str) -> int:
        return read_move(text)

    def write_move(self, move: int) -> str:
        return write_move(move)

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        return {"move": write_move(move), "action": write_action(move)}

    def snapshot(self, state: Record) -> dict[str, Any]:
        public, score = state["public"], state["score"]
        return {
            "hands": [write_cards(hand, public["level"]) for hand in state["hands"]],
            "level": LEVELS[public["level"]],
            "levels": [LEVELS[level] for level in score["levels"].tolist()],
            "deals": int(score["deals"]),
            "stage": STAGES[public["stage"]],
            "seat": None if state["status"] else int(state["seat"]),
            "order": public["order"][: 4 if state["status"] else public["out"]].tolist(),
        }

    def draw(self, state: Record) -> str:
        shown = self.snapshot(state)
        lines = [f"  level {shown['level']}"]
        if self.game.rules.match:
            lines[0] += "; seats 0 and 2 are at {}, seats 1 and 3 at {}".format(*shown["levels"])
        lines += [f"  seat {seat}  {' '.join(hand) or '(out)'}" for seat, hand in enumerate(shown["hands"])]
        if state["status"]:
            team, order = shown["order"][0] % 2, ", ".join(map(str, shown["order"]))
            lines.append(f"  Seats {team} and {team + 2} win. The order is {order}.")
        return "\n".join(lines)


def history_of(public: Record) -> list[tuple[int, int]]:
    """Each move of the deal that has been shown, with its seat: tributes, returns, plays and passes."""
    givers = [giver(public, stage, i) for stage in (PAYING, RETURNING) for i in range(public["payers"])]
    gifts = [(seat, int(public["gifts"][seat])) for seat in givers if public["gifts"][seat] != PASS]
    plays = iter(public["plays"].tolist())
    turns = public["turns"][: public["turn_count"]].tolist()
    return gifts + [(turn % 4, PASS if turn & PASSED else next(plays)) for turn in turns]
