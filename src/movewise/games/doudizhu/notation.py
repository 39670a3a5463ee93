"""DouDizhu's positions, moves and states as text and JSON."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from movewise.core.arrays import Record
from movewise.core.cards.words import MOVE
from movewise.core.notation import Notation, Position, Step
from movewise.core.text import plain
from movewise.games.doudizhu.codes import BID, GROUP, KIND, KINDS
from movewise.games.doudizhu.positions import follow, read_position
from movewise.games.doudizhu.roles import ROLES, read_bid
from movewise.games.doudizhu.rules import NO_BID, NOBODY, DouDizhu
from movewise.games.doudizhu.spelling import read_play, write_cards, write_move

_SAYS_BID = re.compile("bid|叫|分")  # a bare 3 is a card


class DouDizhuNotation(Notation[DouDizhu]):
    keys = MappingProxyType(
        {
            "hand": "The cards held now, from 3456789TJQKA2BR; with a history, also those dealt",
            "beat": "The move to beat; leave it out to lead",
            "role": "landlord, down (after the landlord) or up",
            "by": "Who made the move to beat: landlord, down or up",
            "left": 'How many cards the others hold, from the next player, such as "5 12"',
            "gone": "Cards known to have been played, in any order",
            "others": 'The other hands, open, from the next player, such as "33K / 59"; one for two players',
            "history": 'All moves so far from the landlord\'s first, such as "33, pass, 55"',
            "bottom": "The three cards that the landlord showed",
            "bids": 'The bids so far, 0 for none. With only the hand, it asks for a bid; "" to bid first',
        }
    )
    example = MappingProxyType({"hand": "3455667789TJQKAA2", "beat": "44"})

    def read_position(self, position: Mapping[str, Any]) -> Position:
        return read_position(position)

    def follow(self, position: Mapping[str, Any]) -> list[Step]:
        return follow(position)

    def write_position(self, view: Record) -> dict[str, Any]:
        public = view["public"]
        position: dict[str, Any] = {"hand": write_cards(view["hand"])}
        if public["landlord"] == NOBODY or _bids(public):
            position["bids"] = _bids(public)
        if public["landlord"] != NOBODY:
            position["role"] = ROLES[(view["seat"] - public["landlord"]) % 3]
            position["history"] = [
                write_move(move) for move in public["history"][: public["length"]].tolist()
            ]
            position["bottom"] = write_cards(public["bottom"])
        return position

    def read_move(self, text: str) -> int:
        bid = read_bid(text) if _SAYS_BID.search(plain(text).lower()) else None
        return BID + bid if bid is not None and bid <= 3 else read_play(text, MOVE)

    def write_move(self, move: int) -> str:
        return write_move(move)

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        return {"move": write_move(move), "type": "bid" if move >= BID else KINDS[KIND[GROUP[move]]]}

    def snapshot(self, state: Record) -> dict[str, Any]:
        landlord = int(state["public"]["landlord"])
        return {
            "hands": [write_cards(hand) for hand in state["hands"]],
            "bottom": write_cards(state["bottom"]),
            "landlord": None if landlord == NOBODY else landlord,
            "bids": _bids(state["public"]),
        }

    def draw(self, state: Record) -> str:
        landlord = int(state["public"]["landlord"])
        roles = ["" if landlord == NOBODY else ROLES[(seat - landlord) % 3] for seat in range(3)]
        lines = [
            f"  seat {seat} {roles[seat]:9}{write_cards(hand) or '(out)'}"
            for seat, hand in enumerate(state["hands"])
        ]
        if state["public"]["length"] == 0:
            lines.append(f"  {'bottom':16}{write_cards(state['bottom'])}")
        if state["status"]:
            lines.append("  The landlord wins." if state["seat"] == landlord else "  The peasants win.")
        return "\n".join(lines)


def _bids(public: Record) -> list[int]:
    return [bid for bid in public["bids"].tolist() if bid != NO_BID]
