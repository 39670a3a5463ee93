"""Cards and moves as text, and moves as actions: `[type, key, cards]`."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from movewise.core.arrays import Array
from movewise.core.cards.old import card_words, is_pass
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.text import plain
from movewise.games.guandan import codes
from movewise.games.guandan.codes import ACE, BACK, KINDS, LEVELS, PASS, RANKS, SUITS, TRIBUTE, WILD
from movewise.games.guandan.legal import all_moves
from movewise.games.guandan.state import VIEW

WILD_MARK = "*"  # follows a wild in a move's text, which then needs no level beside it

_SUIT_LETTERS = str.maketrans("♠♥♣♦", SUITS)
_JOKER_WORDS = {"D": "HR", "BS": "SB", "RH": "HR"}  # only as whole words: elsewhere D is diamonds
_CARD = re.compile(r"(?:([SHCD])([2-9TJQKA])|([2-9TJQKA])([SHCD]))\*?|(SB|B|X)|(HR|R)")
_CHINESE_KINDS = (
    "过",
    "单张",
    "对子",
    "三张",
    "三带二",
    "顺子",
    "三连对",
    "钢板",
    "炸弹",
    "同花顺",
    "天王炸",
    "进贡",
    "还贡",
)
_KIND_NAMES = {name.upper(): kind for names in (KINDS, _CHINESE_KINDS) for kind, name in enumerate(names)}
_DECLARED = re.compile(
    rf"""[\s\["']*({"|".join(sorted(_KIND_NAMES, key=len, reverse=True))})(.*)""", re.DOTALL
)


def read_level(level: object, what: str = "The level") -> int:
    """The rank of a level."""
    name = "".join(card_words(level, what))
    if name not in LEVELS:
        raise NotationError(f"{what} must be 2 to 10, J, Q, K or A, not {quote(level)}.")
    return LEVELS.index(name)


def read_cards(cards: object, what: str) -> list[str]:
    """Cards as people type them, each as suit and rank."""
    words = (word.translate(_SUIT_LETTERS) for word in card_words(cards, what))
    text, at, found = "".join(_JOKER_WORDS.get(word, word) for word in words), 0, []
    while at < len(text):
        if not (match := _CARD.match(text, at)):
            raise NotationError(
                f"{what} has {text[at : at + 2]!r}, which is not a card. A card is a suit (S, H, C, D or "
                "♠♥♣♦) and a rank (2 to 10, J, Q, K, A), such as S3; the jokers are SB and HR."
            )
        suit, rank = match[1] or match[4], match[2] or match[3]
        found.append("SB" if match[5] else "HR" if match[6] else suit + rank)
        at = match.end()
    check_copies(Counter(found), what[0].lower() + what[1:])
    return found


def check_copies(cards: Counter[str], where: str) -> None:
    """Refuse more copies of a card than two packs have."""
    for card, count in cards.items():
        if count > 2:
            raise IllegalError(f"There are {count} of {card} in {where}, but two packs have only 2.")


def pack_cards(cards: Iterable[str], level: int) -> Array:
    """Checked cards as the 16 bytes of a set."""
    packed = bytearray(16)
    for suit, rank in map(tuple, cards):
        if suit == "H" and rank == RANKS[level]:
            packed[WILD] += 1
        else:
            packed[RANKS.index(rank)] += codes.one_card(SUITS.index(suit))
    return np.frombuffer(packed, np.uint8)


@functools.cache
def _cards_of(rank: int, suits: int) -> list[str]:
    return [suit + RANKS[rank] for i, suit in enumerate(SUITS) for _ in range(codes.copies_of(suits, i))]


def write_cards(packed: Array, level: int) -> list[str]:
    """The cards of a set by power, and then by suit."""
    level, ranks = int(level), packed.tolist()
    ranks[level] += ranks[WILD] * codes.one_card(codes.HEARTS)
    order = (*range(level), *range(level + 1, ACE + 1), level, ACE + 1, ACE + 2)
    return [card for rank in order for card in _cards_of(rank, ranks[rank])]


@functools.lru_cache(1 << 15)
def _spell(move: int) -> tuple[str, str, tuple[str, ...]]:
    """A move's type, key and cards, with each wild marked and last among the cards that it joins."""
    kind, cards = codes.kind_of(move), []
    for part in range(codes.PARTS[kind]):
        rank, width, suits = codes.part_of(move, part)
        natural = _cards_of(rank, suits)
        cards += natural
        if len(natural) < width:
            cards += [f"H{RANKS[codes.wild_rank(move)]}{WILD_MARK}"] * (width - len(natural))
    return KINDS[kind], KINDS[kind] if kind >= TRIBUTE else RANKS[codes.key_of(move)], tuple(cards)


def move_cards(move: int) -> list[str]:
    """The cards of a move."""
    return [card[:2] for card in _spell(int(move))[2]]


def write_action(move: int) -> list[Any]:
    """A move as `[type, key, cards]`."""
    return ["PASS"] * 3 if move == PASS else [*_spell(int(move))[:2], move_cards(move)]


def write_move(move: int) -> str:
    """A move as text: `pass`, `Pair 9: S9 H2*` or `tribute: SA`."""
    kind, key, cards = _spell(int(move))
    return "pass" if move == PASS else f"{kind if kind == key else f'{kind} {key}'}: {' '.join(cards)}"


def readings(cards: Iterable[str], level: int) -> list[int]:
    """Every play that uses exactly these checked cards."""
    return list(_readings(tuple(sorted(cards)), int(level)))


@functools.lru_cache(1 << 12)
def _readings(cards: tuple[str, ...], level: int) -> tuple[int, ...]:
    if len(cards) > 10:
        return ()
    views = np.zeros(1, VIEW)
    views["hand"], views["public"]["level"] = pack_cards(cards, level), level
    moves = all_moves(views)[0]
    return tuple(moves[codes.size_of.py_func(moves) == len(cards)].tolist())  # type: ignore[attr-defined]


def read_move(text: str) -> int:
    """The move that `write_move` wrote. Only the marked cards are wild."""
    marked = re.search(r"H([2-9TJQKA])\*", plain(text).upper())
    unused = [rank for rank in LEVELS if f"H{rank}" not in plain(text).upper()] or LEVELS
    return read_action(text, LEVELS.index(marked[1] if marked else unused[0]), "The move")


def read_action(action: object, level: int, what: str) -> int:
    """A move from `[type, key, cards]`, from its text, or from its cards alone if they have one reading."""
    kind, key, given = _split_action(action, what)
    if kind == PASS or (kind is None and is_pass(card_words(given, what))):
        return PASS
    cards = read_cards(given, what)
    if kind is None and not cards:
        return PASS
    if kind in (TRIBUTE, BACK):
        return _read_gift(kind, cards, level, what)
    if kind == codes.KINGS or (kind == codes.BOMB and key in ("JOKER", "B", "R")):
        kind, key = codes.KINGS, "R" if key in ("JOKER", "B") else key
    possible = readings(cards, level)
    fitting = [m for m in possible if kind in (None, codes.kind_of(m)) and key in (None, _spell(m)[1])]
    if len(fitting) == 1:
        return fitting[0]
    shown, names = " ".join(cards[:12]) or "no cards", [" ".join(_spell(m)[:2]) for m in fitting or possible]
    if fitting:
        raise NotationError(
            f"{what}, {shown}, can be {' or '.join(names)}. Say which, as in {write_move(fitting[0])!r}."
        )
    if possible:
        declared = f"{KINDS[kind or PASS]} {key or ''}".strip()
        raise IllegalError(f"{what}, {shown}, is not {quote(declared)}. It can be {' or '.join(names)}.")
    raise IllegalError(f"{what}, {shown}, is not a combination at level {RANKS[level]}.")


def _split_action(action: object, what: str) -> tuple[int | None, str | None, object]:
    """The declared type and key, where they are given, and the cards still unread."""
    if isinstance(action, list | tuple) and len(action) == 3 and isinstance(action[0], str):
        kind = _KIND_NAMES.get(plain(action[0]).upper())
        if kind is not None:
            return kind, None if kind == PASS else "".join(card_words(action[1], what)), action[2]
        if isinstance(action[2], list | tuple):
            raise NotationError(f"{what} has the type {quote(action[0])}. The types are {', '.join(KINDS)}.")
    if isinstance(action, str) and (match := _DECLARED.fullmatch(plain(action).upper())):
        kind, words = _KIND_NAMES[match[1]], card_words(match[2], what)
        if kind == PASS and not all(is_pass([word]) for word in words):
            raise NotationError(f"{what} is a pass with something after it: {quote(action)}.")
        if words and words[0] in (*RANKS, "JOKER", match[1]) and _has_key(words):
            return kind, words[0], words[1:]
        return kind, None, words
    return None, None, action


def _has_key(words: list[str]) -> bool:
    """Whether the first word is a key and not a card: `Pair B B` has none, and `Pair B B B` has one."""
    return words[0] not in "BR" or len(words) in (3, 5) or words[1:2] in (["SB"], ["HR"])


def _read_gift(kind: int, cards: list[str], level: int, what: str) -> int:
    if len(cards) != 1 or cards[0] == f"H{RANKS[level]}":
        raise IllegalError(
            f"{what} must give one card that is not wild, not {' '.join(cards[:12]) or 'none'}."
        )
    suit, rank = SUITS.index(cards[0][0]), RANKS.index(cards[0][1])
    return codes.with_part(codes.shape_of(kind, rank, 1, 0), 0, codes.one_card(suit))
