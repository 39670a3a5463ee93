"""Guandan's cards as Botzone numbers them. A play is the cards given, and those that they claim to be."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from movewise.core.arrays import Array
from movewise.core.errors import IllegalError
from movewise.games.guandan import codes
from movewise.games.guandan.codes import ACE, BIG_JOKER, HEARTS, SMALL_JOKER, SPADES, WILD

Card = tuple[int, int]  # our rank and suit

_SUITS = [codes.SUITS.index(suit) for suit in "HDSC"]
#: By a card's number, less 54 in the second pack. The ranks run from the ace.
FACES: list[Card] = [((place - 1) % 13, suit) for place in range(13) for suit in _SUITS]
FACES += [(SMALL_JOKER, SPADES), (BIG_JOKER, HEARTS)]

# By how many cards a play has of each rank, most first.
_KINDS: dict[tuple[int, ...], int] = {
    (1,): codes.SINGLE,
    (2,): codes.PAIR,
    (3,): codes.TRIPS,
    (3, 2): codes.FULL_HOUSE,
    (1, 1, 1, 1, 1): codes.STRAIGHT,
    (2, 2, 2): codes.TUBE,
    (3, 3): codes.PLATE,
    (2, 2): codes.KINGS,
    **{(size,): codes.BOMB for size in range(4, 11)},
}


def face(number: int) -> Card:
    return FACES[number % 54]


def pack(numbers: Iterable[int], level: int) -> Array:
    """Cards as the 16 bytes of a set."""
    cards = np.zeros(16, np.uint8)
    for rank, suit in map(face, numbers):
        if (rank, suit) == (level, HEARTS):
            cards[WILD] += 1
        else:
            cards[rank] += codes.one_card(suit)
    return cards


def read_play(action: list[int], claim: list[int], level: int) -> int:
    """The code of any play that the judge allows. Some we never make, such as a wild as a lone 5."""
    if not action and not claim:
        return codes.PASS
    claimed = Counter(map(face, claim))
    natural = Counter(card for card in map(face, action) if card != (level, HEARTS))
    jokers_made = any(rank > ACE for rank, _ in claimed - natural)
    shape = _shape(list(claimed.elements()))
    if shape is None or len(action) != len(claim) or natural - claimed or jokers_made:
        raise IllegalError(f"The cards {action[:12]} with the claim {claim[:12]} are not a play.")
    return _filled(shape, action, level)


def read_gift(kind: int, number: int, level: int) -> int:
    """The code of a tribute or a return. The judge accepts a wild in place of another card of the level."""
    return _filled(codes.shape_of(kind, face(number)[0], 1, 0), [number], level)


def _shape(cards: list[Card]) -> int | None:
    """The judge reads a play from its claim alone, so five of a suit in a row are always a straight flush."""
    ranks, counts = zip(*Counter(rank for rank, _ in cards).most_common(), strict=True) if cards else ((), ())
    kind = _KINDS.get(counts)
    if kind in (codes.STRAIGHT, codes.TUBE, codes.PLATE):
        # A run may start with the ace, which is -1 here, or end with it.
        for start in range(-1, 14 - len(ranks)):
            if set(ranks) == {(start + step) % 13 for step in range(len(ranks))}:
                flush = kind == codes.STRAIGHT and len({suit for _, suit in cards}) == 1
                return codes.shape_of(codes.FLUSH if flush else kind, start % 13, len(cards), 0)
        return None
    if kind == codes.KINGS:
        return codes.shape_of(kind, BIG_JOKER, 4, 0) if min(ranks) == SMALL_JOKER else None
    if kind is None:
        return None
    return codes.shape_of(kind, ranks[0], len(cards), ranks[1] if kind == codes.FULL_HOUSE else 0)


def _filled(shape: int, numbers: list[int], level: int) -> int:
    cards, move = pack(numbers, level).tolist(), shape
    for part in range(codes.part_count(shape)):
        move = codes.with_part(move, part, cards[codes.part_of(shape, part)[0]])
    return codes.with_wilds(move, cards[WILD], level)


def write_play(move: int, hand: list[int], level: int) -> list[list[int]]:
    """`[action, claim]` for one of our moves, with cards from the hand."""
    kind, unused = codes.kind_of(move), sorted(hand)
    parts = [codes.part_of(move, part) for part in range(codes.part_count(move))]
    suits = [suit for suit in range(4) if any(codes.copies_of(byte, suit) for _, _, byte in parts)]
    # A wild claims the suit of a straight flush. In a plain straight it must break the suit.
    wild_suit = suits[0] if kind == codes.FLUSH else (suits[0] + 1) % 4 if suits else HEARTS
    action: list[int] = []
    claim: list[int] = []
    for rank, width, byte in parts:
        natural = [(rank, suit) for suit in range(4) for _ in range(codes.copies_of(byte, suit))]
        if rank == WILD:  # two wilds as the pair of a full house claim any rank but the triple's
            rank = (codes.key_of(move) + 1) % 13
        for card in natural + [(level, HEARTS)] * (width - len(natural)):
            number = next(number for number in unused if face(number) == card)
            unused.remove(number)
            action.append(number)
            claim.append(FACES.index((rank, wild_suit)) if card == (level, HEARTS) else number)
    return [action, claim]
