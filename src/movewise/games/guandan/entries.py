"""Splitting a typed Guandan history into its moves, each with its seat."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from movewise.core.cards.facts import history_list
from movewise.core.cards.words import HISTORY_MOVE, PASS_WORDS
from movewise.core.errors import NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain
from movewise.games.guandan.seats import NAME, SEAT, read_seat, steps_to

_NO_PLAYER = Phrase(
    "move_without_player",
    '{what}, {typed}, must be a player and a move, such as "0 S3", "next 88" or [0, "pass"].',
    "{what} {typed} 应当先写是谁，再写出了什么，例如“0 ♠3”“下家 88”或“对家 过”。",
)
_SEAT_OF_MOVE = Phrase(
    "the_seat_of_move", "The seat in move {number} of the history", "出牌记录第 {number} 手的座位"
)
_MOVE_END = re.compile(rf"[;/|\n。→]|->|[,、](?=\s*[0-3][\s:])|(?:[,、]\s*|\s+)(?=(?:{NAME}))", re.I)
_NAMED = re.compile(rf"({NAME})[\s:,]*(?:出(?=.)|打|plays?\b|played\b)?(.+)", re.I | re.DOTALL)
_NUMBERED = re.compile(
    rf"({SEAT})(?:[\s:,]+|(?<=[号位])|(?=[过不要进还♠♥♣♦]))出?(?P<move>.+)", re.I | re.DOTALL
)
_RESISTED = re.compile(r".{0,12}抗贡|anti-?tribute|resisted", re.I)


class Entry(NamedTuple):
    number: int  # its place in the history, from 1
    seat: int | None  # None for whoever was to move, as in a bare pass
    typed: object  # the move, still unread


class Entries(NamedTuple):
    moves: list[Entry]
    seat: int | None  # the player's. It is 0 if players are called by name and no seat was given
    resisted: bool  # the history starts by saying that no tribute was paid


def read_entries(history: object, seat: int | None) -> Entries:
    """From a list of `[seat, move]`, or from text such as `0 S3; 1 pass` or `下家 88；对家 过`."""
    items = history
    if isinstance(history, str):
        items = [part for part in (part.strip(" ,、") for part in _MOVE_END.split(plain(history))) if part]
    listed = history_list(history, items)
    resisted = any(isinstance(item, str) and _RESISTED.fullmatch(plain(item)) for item in listed[:1])
    pairs = [(number, *_player_and_move(item, number)) for number, item in [*enumerate(listed, 1)][resisted:]]
    if seat is None and any(steps_to(player) is not None for _, player, _ in pairs):
        seat = 0
    moves = [Entry(number, _seat_of(player, seat or 0, number), move) for number, player, move in pairs]
    return Entries(moves, seat, resisted)


def _player_and_move(item: object, number: int) -> Sequence[Any]:
    if isinstance(item, list | tuple) and len(item) == 2 and (item[0] is not None or number > 1):
        return item
    if isinstance(item, str):
        if PASS_WORDS.fullmatch(text := plain(item)):
            return None, text
        if named := _NAMED.fullmatch(text):
            return named[1], named[2].strip()
        if numbered := _NUMBERED.fullmatch(text):
            return numbered[1], numbered["move"]
    raise NotationError(_NO_PLAYER(what=HISTORY_MOVE(number=number), typed=quote(item)))


def _seat_of(player: object, own: int, number: int) -> int | None:
    if player is None:
        return None
    steps = steps_to(player)
    return read_seat(player, _SEAT_OF_MOVE(number=number)) if steps is None else (own + steps) % 4
