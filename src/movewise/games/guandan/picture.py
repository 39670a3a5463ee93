"""A Guandan table as a picture."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.core.drawing import card_table
from movewise.games.guandan.rules import Guandan
from movewise.games.guandan.spelling import WILD_MARK


def picture(_game: Guandan, shown: Mapping[str, Any], moves: Mapping[int, str]) -> Image:
    hands = {shown["seat"]: shown["hand"]} if "hand" in shown else dict(enumerate(shown["hands"]))
    seats = []
    for seat, hand in hands.items():
        name, _, cards = moves.get(seat, "").partition(": ")
        seats.append((f"seat {seat} ({'AB'[seat % 2]})", hand, cards.replace(WILD_MARK, "").split() or name))
    return card_table(f"Guandan, level {shown['level'].replace('T', '10')}", seats, 28)
