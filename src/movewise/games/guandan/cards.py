"""Cards as text: `S3` is a card, and `3` one whose suit nobody noted."""

import functools
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from movewise.core.arrays import Array
from movewise.core.cards.facts import in_field, too_many
from movewise.core.cards.reader import read_typed
from movewise.core.cards.words import What, text_of
from movewise.core.errors import NotationError, UserError, quote
from movewise.core.messages import Message, Phrase
from movewise.games.guandan import codes
from movewise.games.guandan.codes import ACE, LEVELS, RANKS, SUITS, WILD

Cards = tuple[str, ...]

PACK = Counter(2 * [*(suit + rank for rank in LEVELS for suit in SUITS), "SB", "HR"])
LADDER = "A" + "".join(LEVELS)  # the ranks as they stand in a sequence

_LEVEL = Phrase("the_level", "The level", "级牌")()
_BAD_LEVEL = Phrase(
    "bad_level",
    "The level must be 2 to 10, J, Q, K or A, not {typed}.",
    "级牌应当是 2 到 10、J、Q、K 或 A，而不是 {typed}。",
)
_NEEDS_SUIT = Phrase(
    "needs_suit",
    "{what}, {typed}, has {rank} without a suit. Wilds and straight flushes depend on suits, so give each, "
    "as in S3 HT or ♠345 ♥10.",
    "{what} {typed} 里的 {rank} 没有花色。逢人配和同花顺都与花色有关，请写出花色，例如 ♠345 ♥10。",
)
_NOT_WILD = Phrase(
    "star_not_wild",
    "{what}, {typed}, marks {rank} with a star, but the wild is {wild}. Write a wild as {wild}.",
    "{what} {typed} 给 {rank} 加了星号，但逢人配是 {wild}。逢人配请写 {wild} 或“配”。",
)
_AROUND_LEVEL = re.compile(
    r"^(?:(?:现在|当前|本局)?(?:打|级牌|級牌|级数|主牌|主)是?|LEVEL|LV\.?)[ :]*|[级級]$|\.0$"
)
_BARE_STAR = re.compile(r"(?<![^\s,;、:])([2-9TJQKA])\*(?!\d)")


def read_level(typed: object) -> int:
    """The rank of a level, such as 2, 打10 or `level A`."""
    text = _AROUND_LEVEL.sub("", text_of(str(typed) if isinstance(typed, float) else typed, _LEVEL).upper())
    try:
        cards = read_typed(text, _LEVEL, two_packs=True, play=True)
    except UserError:
        cards = ()
    if len(cards) != 1 or cards[0].rank not in LEVELS or cards[0].suit not in ("", "H"):
        raise NotationError(_BAD_LEVEL(typed=quote(typed)))
    return LEVELS.index(cards[0].rank)


def wild_at(level: int) -> str:
    """The card that is wild."""
    return "H" + RANKS[level]


def read_cards(typed: object, level: int, what: What, *, play: bool = False) -> Cards:
    """Cards as people type them, with or without their suits."""
    wild = wild_at(level)
    for rank in _BARE_STAR.findall(text_of(typed, what).upper().replace("10", "T")):
        if rank != RANKS[level]:
            raise NotationError(_NOT_WILD(what=what, typed=quote(typed), rank=rank, wild=wild))
    read = read_typed(typed, what, two_packs=True, play=play)
    return tuple(wild if card.rank == "*" else str(card) for card in read)


def read_hand(typed: object, level: int, what: What) -> Cards:
    """Cards that somebody holds, which need their suits."""
    cards = read_cards(typed, level, what)
    check_suits(cards, what, typed)
    check_copies(cards, in_field(what, typed))
    return in_order(cards, level)


def suitless(cards: Iterable[str]) -> list[str]:
    """Those of the cards that have no suit."""
    return [card for card in cards if len(card) == 1]


def check_suits(cards: Cards, what: What, typed: object) -> None:
    """Refuse a card without its suit."""
    if ranks := suitless(cards):
        raise NotationError(_NEEDS_SUIT(what=what, typed=quote(typed), rank=ranks[0]))


def check_copies(cards: Iterable[str], where: Message) -> None:
    """Refuse more copies of a card, or of a rank, than two packs have."""
    counts = Counter(cards)
    for card, count in counts.items():
        if len(card) == 2 and count > 2:
            raise too_many(count, card, 2, where)
    for rank, count in ranks_of(counts.elements()).items():
        if count > 8:
            raise too_many(count, rank, 8, where)


def ranks_of(cards: Iterable[str]) -> Counter[str]:
    """How many cards there are of each rank."""
    return Counter(card[-1] for card in cards)


def without(cards: Iterable[str], taken: Iterable[str]) -> Cards | None:
    """The cards that remain, or None if `taken` cannot be among them. A card without a suit fits any suit."""
    have, wanted = Counter(cards), Counter(taken)
    rest = [*(have - wanted).elements()]
    for card in sorted((wanted - have).elements(), key=len, reverse=True):
        fitting = [each for each in rest if each[-1] == card[-1] and len(each) != len(card)]
        if not fitting:
            return None
        rest.remove(min(fitting, key=lambda each: each[0] == "H"))  # a heart may be wild
    return tuple(rest)


def in_order(cards: Iterable[str], level: int) -> Cards:
    """By power, and then by suit."""
    order = ranks_by_power(level)
    return tuple(sorted(cards, key=lambda card: (order.index(card[-1]), SUITS.find(card[0]) % 5)))


@functools.cache
def ranks_by_power(level: int) -> str:
    """The ranks from the lowest to the highest."""
    return RANKS[:level] + RANKS[level + 1 : ACE + 1] + RANKS[level] + RANKS[ACE + 1 :]


def pack_cards(cards: Iterable[str], level: int) -> Array:
    """Checked cards with suits as the 16 bytes of a set."""
    packed = bytearray(16)
    for suit, rank in map(tuple, cards):
        if suit == "H" and rank == RANKS[level]:
            packed[WILD] += 1
        else:
            packed[RANKS.index(rank)] += 1 << 2 * SUITS.index(suit)
    return np.frombuffer(packed, np.uint8)


@functools.cache
def cards_of_rank(rank: int, suits: int) -> list[str]:
    """The cards of one byte of a set."""
    return [suit + RANKS[rank] for i, suit in enumerate(SUITS) for _ in range(codes.copies_of(suits, i))]


def write_cards(packed: Array, level: int) -> list[str]:
    """The cards of a set by power, and then by suit."""
    level, ranks = int(level), packed.tolist()
    ranks[level] += ranks[WILD] * codes.one_card(codes.HEARTS)
    order = map(RANKS.index, ranks_by_power(level))
    return [card for rank in order for card in cards_of_rank(rank, ranks[rank])]
