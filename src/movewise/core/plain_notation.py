"""The positions of a plain game as text: each field is a whole number, or a list of them."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from movewise.core.arrays import Record
from movewise.core.errors import NotationError
from movewise.core.messages import Phrase
from movewise.core.notation import Notation, Position
from movewise.core.text import plain, whole_number

if TYPE_CHECKING:
    from movewise.core.plain import PlainGame

_NO_FIELD = Phrase("plain_no_field", "The position has no `{name}`.", "局面缺少 `{name}`。")
_TOO_LARGE = Phrase("plain_too_large", "`{name}` is too large.", "`{name}` 太大了。")
_WRONG_COUNT = Phrase(
    "plain_wrong_count",
    "`{name}` takes {wanted} whole numbers, not {given}.",
    "`{name}` 需要 {wanted} 个整数，而不是 {given} 个。",
)
_NO_SEAT = Phrase("plain_no_seat", "`seat` must be from 0 to {last}.", "`seat` 必须在 0 到 {last} 之间。")


class _PlainNotation(Notation["PlainGame"]):
    def read_position(self, position: Mapping[str, Any]) -> Position:
        views = self.game.blank_views(1)
        for name in self.game.shown:
            if name not in position and name != "seat":
                raise NotationError(_NO_FIELD(name=name))
            field, given = views[name], position.get(name, 0)
            words = _words(given) if field.ndim > 1 else [given]
            if len(words) != field.size:
                raise NotationError(_WRONG_COUNT(name=name, wanted=field.size, given=len(words)))
            numbers = [whole_number(word, f"`{name}`") for word in words]
            if max(map(abs, numbers), default=0) >= 1 << 63:
                raise NotationError(_TOO_LARGE(name=name))
            field[:] = np.reshape(numbers, field.shape)
        if not 0 <= views["seat"][0] < self.game.seats:
            raise NotationError(_NO_SEAT(last=self.game.seats - 1))
        return Position(views)

    def write_position(self, view: Record) -> dict[str, Any]:
        return {name: view[name].tolist() for name in self.game.shown}

    def read_move(self, text: str) -> int:
        return whole_number(text, "A move")

    def write_move(self, move: int) -> str:
        return str(move)

    def snapshot(self, state: Record) -> dict[str, Any]:
        return {name: state[name].tolist() for name in self.game.shapes}

    def draw(self, state: Record) -> str:
        """The numbers on one line, and under them each array."""
        shapes = self.game.shapes
        lines = [", ".join(f"{name} {state[name]}" for name in shapes if not shapes[name])]
        for name in filter(shapes.get, shapes):
            lines += np.array2string(state[name], prefix=f"{name} ").join([f"{name} ", ""]).splitlines()
        return "\n".join(f"  {line}" for line in lines)


def notation_of(game: "PlainGame") -> type[Notation[Any]]:
    """The notation of one game, whose example is a first position."""
    view = game.views(game.reset(np.zeros(1, np.uint64)), np.zeros(1, np.int64))[0]
    keys, example = {}, {}
    for name in game.shown:
        shape = view[name].shape
        keys[name] = f"{math.prod(shape)} whole numbers, row by row" if shape else "A whole number"
        example[name] = " ".join(map(str, view[name].flatten()))
    return type("Notation", (_PlainNotation,), {"keys": keys, "example": example})


def _words(value: object) -> list[object]:
    """The entries of JSON lists, or of text in which spaces, commas, slashes or brackets part them."""
    if isinstance(value, list | tuple | np.ndarray):
        return [word for entry in value for word in _words(entry)]
    return re.findall(r"[^\s,、;/|\[\]]+", plain(value)) if isinstance(value, str) else [value]
