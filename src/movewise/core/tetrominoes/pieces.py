"""The names of the seven pieces."""

import re
from typing import Any

from movewise.core.errors import NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.text import plain

_UNKNOWN_PIECE = Phrase(
    "unknown_piece",
    "Unknown piece in `{key}`: {typed}. The pieces are I, O, T, S, Z, J, L.",
    "`{key}` 里有无法识别的方块：{typed}。方块有 I、O、T、S、Z、J、L。",
)
_NAMES = {"I": re.compile("长条|竖条|直条|棍子?|一字"), "O": re.compile("田字?|正方形?")}
_BETWEEN = re.compile(
    r"""(?<=[IOTSZJL])[- ]?(?:PIECE|MINO|BLOCK|SHAPE|[字形型]*方?块|[字形型]+)|[\s,、"'\[\]/\\|;>→]"""
)


def read_letters(pieces: Any, key: str) -> str:
    """Pieces from their letters or names, as text or as a list."""
    listed = pieces if isinstance(pieces, list | tuple) else [pieces]
    text = plain(" ".join(listed)).upper() if all(isinstance(piece, str) for piece in listed) else "?"
    for letter, name in _NAMES.items():
        text = name.sub(letter, text)
    if not re.fullmatch("[IOTSZJL]*", letters := _BETWEEN.sub("", text)):
        raise NotationError(_UNKNOWN_PIECE(key=key, typed=quote(pieces)))
    return letters


def read_pieces(pieces: Any, key: str) -> list[int]:
    """Pieces from their letters, as text or as a list."""
    return [PIECES.index(letter) for letter in read_letters(pieces, key)]
