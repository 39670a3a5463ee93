"""Moves as text, and moves as actions: `[type, key, cards]`."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from movewise.core.arrays import Ints
from movewise.core.kernel import kernel
from movewise.games.guandan import codes
from movewise.games.guandan.cards import cards_of_rank, pack_cards
from movewise.games.guandan.codes import KINDS, PASS, RANKS, TRIBUTE
from movewise.games.guandan.legal import all_moves
from movewise.games.guandan.long_codes import is_long
from movewise.games.guandan.state import HAND_SIZE, LONG_SEQUENCES, ROCKET, VIEW

WILD_MARK = "*"  # follows a wild in a move's text, which then needs no level beside it
ROCKET_TYPE = "Rocket"


@functools.lru_cache(1 << 15)
def _spell(move: int) -> tuple[str, str, tuple[str, ...]]:
    """A move's type, key and cards, with each wild marked and last among the cards that it joins."""
    kind, cards = codes.kind_of(move), []
    for part in range(codes.part_count(move)):
        rank, width, suits = codes.part_of(move, part)
        natural = cards_of_rank(rank, suits)
        cards += natural
        if len(natural) < width and codes.wilds_of(move):
            cards += [f"H{RANKS[codes.wild_rank(move)]}{WILD_MARK}"] * (width - len(natural))
    name = ROCKET_TYPE if house_rule_of(move) == ROCKET else KINDS[kind]
    return name, name if kind >= TRIBUTE else RANKS[codes.key_of(move)], tuple(cards)


def house_rule_of(move: int) -> int:
    """The house rule that a play needs, as its bit, or 0."""
    rocket = codes.kind_of(move) == codes.KINGS and codes.size_of(move) == 2
    return LONG_SEQUENCES if is_long(move) else ROCKET * rocket


def move_cards(move: int) -> list[str]:
    """The cards of a move."""
    return [card[:2] for card in _spell(int(move))[2]]


def write_action(move: int) -> list[Any]:
    """A move as `[type, key, cards]`."""
    return ["PASS"] * 3 if move == PASS else [*_spell(int(move))[:2], move_cards(move)]


def write_name(move: int) -> str:
    """What a move declares: `Pair 9` or `tribute`."""
    kind, key, _ = _spell(int(move))
    return kind if kind == key else f"{kind} {key}"


def write_move(move: int) -> str:
    """A move as text: `pass`, `Pair 9: S9 H2*` or `tribute: SA`."""
    return "pass" if move == PASS else f"{write_name(move)}: {' '.join(_spell(int(move))[2])}"


def readings(cards: Iterable[str], level: int) -> list[int]:
    """Every play that uses exactly these checked cards, under any house rules."""
    return list(_readings(tuple(sorted(cards)), int(level)))


@functools.lru_cache(1 << 12)
def _readings(cards: tuple[str, ...], level: int) -> tuple[int, ...]:
    if len(cards) > HAND_SIZE:
        return ()
    views = np.zeros(1, VIEW)
    views["hand"], views["public"]["level"] = pack_cards(cards, level), level
    views["public"]["house"] = LONG_SEQUENCES | ROCKET
    return tuple(_of_size(all_moves(views)[0], len(cards)))


@kernel
def _of_size(moves: Ints, size: int) -> list[int]:
    return [move for move in moves if codes.size_of(move) == size]
