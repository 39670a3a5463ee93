"""What the games' pictures share: a canvas with smooth edges, and playing cards. It needs no font file."""

import functools
from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageDraw, ImageFont

_FINE = 2  # everything is drawn this many times too large, and then shrunk
FELT, CHALK, GOLD = "#17594a", "#e8f1ec", "#f2c14e"
CARD_WIDTH, CARD_HEIGHT = 40, 56


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size * _FINE)


class Canvas:
    def __init__(self, width: int, height: int, colour: str) -> None:
        self._image = Image.new("RGB", (width * _FINE, height * _FINE), colour)
        self._pen = ImageDraw.Draw(self._image)

    def box(self, x: float, y: float, width: float, height: float, colour: str, radius: int = 0) -> None:
        corners = [_FINE * edge for edge in (x, y, x + width, y + height)]
        self._pen.rounded_rectangle(corners, _FINE * radius, colour)

    def text(self, x: float, y: float, text: str, size: int, colour: str, anchor: str = "lm") -> None:
        self._pen.text((_FINE * x, _FINE * y), text, colour, _font(size), anchor)

    def suit(self, x: float, y: float, suit: str, size: float, colour: str) -> None:
        """The sign of S, H, C or D, from circles and polygons, around its centre."""
        circles, polygons = _SUITS[suit]
        for across, down, radius in circles:
            centre = _FINE * (x + size * across), _FINE * (y + size * down)
            self._pen.circle(centre, _FINE * size * radius, colour)
        for corners in polygons:
            self._pen.polygon([(_FINE * (x + size * a), _FINE * (y + size * d)) for a, d in corners], colour)

    def cards(self, x: float, y: float, cards: Sequence[str], step: float) -> None:
        """A fan of cards, each a rank or a suit and a rank."""
        for i, card in enumerate(cards):
            left, suit, rank = x + i * step, card[:-1], card[-1]
            colour = "#c62f36" if suit in ("H", "D") or rank == "R" else "#20242b"
            self.box(left - 0.5, y - 0.5, CARD_WIDTH + 1, CARD_HEIGHT + 1, "#7c8a84", 5)
            self.box(left, y, CARD_WIDTH, CARD_HEIGHT, "#fffdf7", 5)
            if rank in "BR":
                for row, letter in enumerate("JOKER"):
                    self.text(left + 9, y + 8 + 10 * row, letter, 11, colour, "mm")
                continue
            self.text(left + 9, y + 12, rank.replace("T", "10"), 15, colour, "mm")
            if suit:
                self.suit(left + 9, y + 29, suit, 6, colour)

    def image(self) -> Image.Image:
        return self._image.reduce(_FINE)


_STEM = [(0, 0.1), (0.35, 1), (-0.35, 1)]
_SUITS: dict[str, tuple[Sequence[Sequence[float]], Sequence[Sequence[tuple[float, float]]]]] = {
    "S": ([(-0.42, 0.25, 0.45), (0.42, 0.25, 0.45)], [[(0, -1), (0.8, 0), (0, 0.4), (-0.8, 0)], _STEM]),
    "H": ([(-0.45, -0.4, 0.5), (0.45, -0.4, 0.5)], [[(0, 1), (0.87, -0.1), (0, -0.4), (-0.87, -0.1)]]),
    "C": ([(0, -0.55, 0.42), (-0.5, 0.2, 0.42), (0.5, 0.2, 0.42), (0, 0, 0.3)], [_STEM]),
    "D": ([], [[(0, -1), (0.8, 0), (0, 1), (-0.8, 0)]]),
}


def card_table(
    title: str, seats: Sequence[tuple[str, Sequence[str], Sequence[str] | str]], most: int
) -> Image.Image:
    """A row for each seat: its name, its hand of up to `most` cards, and its last move as cards or words."""
    step, row = 18, CARD_HEIGHT + 14
    played = 110 + step * most + CARD_WIDTH
    canvas = Canvas(played + 12 * step + CARD_WIDTH, 48 + row * len(seats), FELT)
    canvas.text(16, 24, title, 16, GOLD)
    for i, (name, hand, move) in enumerate(seats):
        y = 46 + row * i
        canvas.text(16, y + CARD_HEIGHT / 2, name, 14, CHALK)
        canvas.cards(100, y, hand, step)
        if isinstance(move, str):
            canvas.text(played, y + CARD_HEIGHT / 2, move, 16, GOLD)
        else:
            canvas.cards(played, y, move, min(step, 11.5 * step / max(len(move), 1)))
    return canvas.image()
