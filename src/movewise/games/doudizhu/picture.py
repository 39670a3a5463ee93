"""A DouDizhu table as a picture."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.core.drawing import card_table
from movewise.games.doudizhu.codes import CALLS
from movewise.games.doudizhu.roles import ROLES
from movewise.games.doudizhu.rules import DouDizhu


def picture(_game: DouDizhu, shown: Mapping[str, Any], moves: Mapping[int, str]) -> Image:
    if "hand" in shown:
        return card_table("DouDizhu", [(shown.get("role", "bidder"), shown["hand"], "")], 20)
    seats = []
    for seat, hand in enumerate(shown["hands"]):
        name = f"seat {seat}" if shown["landlord"] is None else ROLES[(seat - shown["landlord"]) % 3]
        move = moves.get(seat, "")
        seats.append((name, hand, move if move.startswith(("pass", "bid", *CALLS)) else list(move)))
    bids = shown["bids"]
    stake = f", stake {2 ** bids.count('rob')}" if "call" in bids else ""
    title = f", bid {max(bids)}" if bids and isinstance(bids[0], int) else stake
    return card_table("DouDizhu" + title, seats, 20)
