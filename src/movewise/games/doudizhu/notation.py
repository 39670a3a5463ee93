"""DouDizhu's positions, moves and states as text and JSON."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from movewise.core.arrays import Record
from movewise.core.cards.words import MOVE
from movewise.core.notation import Notation, Position, Step
from movewise.core.text import plain
from movewise.games.doudizhu.auction import is_doubling
from movewise.games.doudizhu.calls import bids_said, doubles_said, read_call, write_bids
from movewise.games.doudizhu.codes import BID, CALL, DECLINE, GROUP, KIND, KINDS, STAY
from movewise.games.doudizhu.positions import follow, read_position
from movewise.games.doudizhu.roles import ROLES, read_bid
from movewise.games.doudizhu.rules import NOBODY, DouDizhu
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
            "bids": 'The bids so far, 0 for none. With only the hand, it asks for a bid; "" to bid first. '
            "Under auction=rob, the words call, rob and decline",
            "doubles": 'Under doubling=true: what down, up and the landlord said, such as "stay double"',
        }
    )
    example = MappingProxyType({"hand": "3455667789TJQKAA2", "beat": "44"})

    def read_position(self, position: Mapping[str, Any]) -> Position:
        return read_position(position, self.game.rules)

    def follow(self, position: Mapping[str, Any]) -> list[Step]:
        return follow(position, self.game.rules)

    def write_position(self, view: Record) -> dict[str, Any]:
        public = view["public"]
        position: dict[str, Any] = {"hand": write_cards(view["hand"])}
        bids, doubles = bids_said(public), doubles_said(public)
        if public["landlord"] == NOBODY:
            return position | {"bids": write_bids(bids)}
        if bids == [CALL]:  # after three new deals nobody may rob, and a position does not count the deals
            bids += [DECLINE, DECLINE]
        position |= {key: write_bids(said) for key, said in (("bids", bids), ("doubles", doubles)) if said}
        position["role"] = ROLES[(view["seat"] - public["landlord"]) % 3]
        if not is_doubling(public):
            position["history"] = [write_move(m) for m in public["history"][: public["length"]].tolist()]
        position["bottom"] = write_cards(public["bottom"])
        return position

    def read_move(self, text: str) -> int:
        call = read_call(text)
        if call and (self.game.rules.doubling if call >= STAY else self.game.rules.auction == "rob"):
            return call
        bid = read_bid(text) if _SAYS_BID.search(plain(text).lower()) else None
        return BID + bid if bid is not None and bid <= 3 else read_play(text, MOVE)

    def write_move(self, move: int) -> str:
        return write_move(move)

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        kind = "double" if move >= STAY else "bid" if move >= BID else KINDS[KIND[GROUP[move]]]
        return {"move": write_move(move), "type": kind}

    def snapshot(self, state: Record) -> dict[str, Any]:
        public, landlord = state["public"], int(state["public"]["landlord"])
        return {
            "hands": [write_cards(hand) for hand in state["hands"]],
            "bottom": write_cards(state["bottom"]),
            "landlord": None if landlord == NOBODY else landlord,
            "bids": write_bids(bids_said(public)),
            **({"doubles": write_bids(doubles_said(public))} if self.game.rules.doubling else {}),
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
