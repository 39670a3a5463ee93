"""Cards and moves as numbers.

A set of cards is 16 bytes: one for each rank, with two bits a suit for how many of that card there are, and
a last one that counts the wilds. So sets add and subtract byte by byte.

A move is one number. Its *shape* says what is declared, and its *parts* are the bytes of the natural cards,
one for each rank in it. Wilds fill whatever the parts leave open:

    bits     58-61  54-57  50-53  46-49                44-45  40-43                  0-39
             kind   size   key    a full house's pair  wilds  the level, with wilds  five parts

A sequence that only a house rule allows has another layout: see `long_codes`. The kernels here read both.

For quick questions a set is squeezed into one word with four bits, a *nibble*, for each rank.
"""

import numpy as np

from movewise.core.arrays import Array
from movewise.core.bits import as_int64, count_bits, highest_bit, lowest_bit
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.guandan.long_codes import (
    LONG_LENGTHS,
    is_long,
    long_key,
    long_length,
    long_level,
    long_part,
    long_shape,
    long_width,
    long_wilds,
    with_long_level,
    with_long_part,
)

RANKS, SUITS = "23456789TJQKABR", "SHCD"
TEN, ACE, SMALL_JOKER, BIG_JOKER, WILD = 8, 12, 13, 14, 15
SPADES, HEARTS = 0, 1
LEVELS = tuple(RANKS[: ACE + 1])

KINDS = (
    *("PASS", "Single", "Pair", "Trips", "ThreeWithTwo", "Straight", "ThreePair", "TwoTrips"),
    *("Bomb", "StraightFlush", "FourKings", "tribute", "back"),
)
PASS, SINGLE, PAIR, TRIPS, FULL_HOUSE, STRAIGHT, TUBE, PLATE, BOMB, FLUSH, KINGS, TRIBUTE, BACK = range(13)
PARTS = np.array([0, 1, 1, 1, 2, 5, 3, 2, 1, 5, 2, 1, 1])  # by kind, unless the move is long
SIZES = np.array([0, 1, 2, 3, 5, 5, 6, 6, 4, 5, 4, 1, 1])  # a bomb may be larger, and a rocket has 2

_COPIES = np.arange(256)[:, None] >> 2 * np.arange(4) & 3  # by a rank's byte and suit
#: For a rank's byte: how many cards it holds, and a bit for each suit that it holds, or holds twice.
COUNT = _COPIES.sum(axis=1)
SUITS_HELD, SUITS_DOUBLED = ((least <= _COPIES) @ (1 << np.arange(4)) for least in (1, 2))

ONES = 0x111111111111111  # the lowest bit of each rank's nibble
JOKERS = 0xFF << 4 * SMALL_JOKER
#: The five ranks of each straight, weakest first, as the lowest bits of their nibbles.
WINDOWS = np.array([sum(1 << 4 * ((start + i) % 13) for i in range(5)) for start in range(-1, 9)])


@kernel
def one_card(suit: int) -> int:
    """A rank's byte that holds one card of this suit."""
    return 1 << 2 * suit


@kernel
def copies_of(byte: int, suit: int) -> int:
    """How many cards of a suit a rank's byte holds."""
    return byte >> 2 * suit & 3


@kernel
def same_suit(byte: int, card: int) -> int:
    """The part of a rank's byte that has the suit of `card`, a byte with one card."""
    return byte & 3 * card


@kernel
def lowest_card(byte: int) -> int:
    """One card of a rank's byte, of the first suit that it holds."""
    return one_card(lowest_bit(byte) >> 1)


@kernel
def shape_of(kind: int, key: int, size: int, pair: int) -> int:
    """A move that has no cards yet. `pair` is the rank of a full house's pair: WILD for two wilds."""
    return kind << 58 | size << 54 | key << 50 | pair << 46


@kernel
def with_wilds(move: int, wilds: int, level: int) -> int:
    """A move that had no wilds, with this many."""
    if is_long(move):
        return with_long_level(move, level) if wilds else move
    return move | wilds << 44 | level << 40 if wilds else move


@kernel
def with_part(move: int, part: int, byte: int) -> int:
    """The move with these natural cards as one of its parts."""
    if is_long(move):
        return with_long_part(move, part, byte)
    return move & ~(255 << 8 * part) | byte << 8 * part


@kernel
def kind_of(move: int) -> int:
    """One of PASS, SINGLE and so on."""
    return STRAIGHT - 1 + long_width(move) if is_long(move) else move >> 58


@kernel
def size_of(move: int) -> int:
    """How many cards the move has."""
    return long_width(move) * long_length(move) if is_long(move) else move >> 54 & 15


@kernel
def key_of(move: int) -> int:
    """The rank that names the move: that of a set, of a full house's triple or of a chain's first card."""
    return long_key(move) if is_long(move) else move >> 50 & 15


@kernel
def pair_of(move: int) -> int:
    """The rank of a full house's pair: WILD for two wilds."""
    return move >> 46 & 15


@kernel
def wilds_of(move: int) -> int:
    """How many of the move's cards are wilds."""
    return long_wilds(move) if is_long(move) else move >> 44 & 3


@kernel
def wild_rank(move: int) -> int:
    """The level at which a move with wilds is played."""
    return long_level(move) if is_long(move) else move >> 40 & 15


@kernel
def part_count(move: int) -> int:
    """How many parts the move has."""
    return long_length(move) if is_long(move) else as_int64(PARTS[kind_of(move)])


@kernel
def shape_number(move: int) -> int:
    """One number for all moves that declare the same, and take as many wilds."""
    if is_long(move):
        return long_shape(long_width(move), long_key(move), long_length(move)) + 2 * long_wilds(move)
    return move >> 44


@kernel
def part_of(move: int, part: int) -> tuple[int, int, int]:
    """A part's rank, the number of cards that it needs, and the byte of its natural cards."""
    if is_long(move):
        return (long_key(move) + part) % 13, long_width(move), long_part(move, part)
    kind, rank, byte = kind_of(move), key_of(move), move >> 8 * part & 255
    if kind == FULL_HOUSE:
        return (pair_of(move), 2, byte) if part else (rank, 3, byte)
    if kind == KINGS:
        return SMALL_JOKER + part, size_of(move) // 2, byte
    if PARTS[kind] == 1:
        return rank, size_of(move), byte
    rank += part  # after the ace comes the 2
    return rank - 13 if rank > ACE else rank, 2 if kind == TUBE else 3 if kind == PLATE else 1, byte


@kernel
def is_ordinary(move: int) -> bool:
    """Whether the move is a play, and not a bomb."""
    return PASS < kind_of(move) < BOMB


@kernel
def is_bomb(move: int) -> bool:
    """Straight flushes, a rocket and four jokers are bombs too."""
    return tier(move) > 0


@kernel
def is_one_suit(move: int) -> bool:
    """Whether a straight's natural cards share a suit: laid over each other, its parts show one bit."""
    return count_bits((move | move >> 8 | move >> 16 | move >> 24 | move >> 32) & 255) == 1


@kernel
def power(rank: int, level: int) -> int:
    """A rank's place from 0 to 14, with the level rank taken out and put back above the ace."""
    return ACE if rank == level else rank - 1 if level < rank <= ACE else rank


@kernel
def rank_at(place: int, level: int) -> int:
    """The rank that has this power."""
    return level if place == ACE else place + 1 if level <= place < ACE else place


def _heights() -> Array:
    """By level, kind and key: see `height`."""
    level, kind, key = np.indices((13, 16, 16))
    powers = np.where(key == level, ACE, key - ((level < key) & (key <= ACE)))
    return np.where(np.isin(kind, (STRAIGHT, TUBE, PLATE, FLUSH)), (key + 1) % 13, powers).astype(np.int8)


def _tiers() -> Array:
    """By kind and size: see `tier`."""
    tiers = np.zeros((16, 16), np.int8)
    tiers[BOMB, 4:11], tiers[FLUSH], tiers[KINGS] = (1, 2, 4, 5, 6, 7, 8), 3, 10
    tiers[KINGS, 2] = 9
    return tiers


_HEIGHTS, _TIERS = _heights(), _tiers()


@kernel
def height(move: int, level: int) -> int:
    """Where a move stands among those of its kind and size. A sequence from the ace is the lowest."""
    return as_int64(_HEIGHTS[level, kind_of(move), key_of(move)])


@kernel
def tier(move: int) -> int:
    """0 for an ordinary play; then bombs of 4 and 5, straight flushes, 6 to 10, a rocket, four jokers."""
    return 0 if is_long(move) else as_int64(_TIERS[kind_of(move), size_of(move)])


@kernel
def beats(move: int, top: int, level: int) -> bool:
    """Whether a play may follow `top`. Any play may lead, when `top` is PASS."""
    if top == PASS or tier(move) != tier(top):
        return tier(move) >= tier(top)
    alike = kind_of(move) == kind_of(top) and size_of(move) == size_of(top)
    return alike and height(move, level) > height(top, level)


@inline_kernel
def add_cards(cards: Array, move: int, times: int) -> None:
    """Add a move's cards to a set. With `times` -1, take them away."""
    for part in range(part_count(move)):
        rank, _, suits = part_of(move, part)
        cards[rank] += times * suits
    cards[WILD] += times * wilds_of(move)


@inline_kernel
def squeeze(cards: Array) -> tuple[int, int]:
    """The natural cards as two words. Each rank's nibble has its count in one, and its suits in the other."""
    counts = suits = 0
    for rank in range(15):
        counts |= at_rank(COUNT[cards[rank]], rank)
        suits |= at_rank(SUITS_HELD[cards[rank]], rank)
    return counts, suits


@inline_kernel
def squeeze_without(cards: Array, counts: int, suits: int, move: int) -> tuple[int, int]:
    """What `squeeze(cards)`, given as `counts` and `suits`, becomes once `move` is played."""
    for part in range(part_count(move)):
        rank, _, taken = part_of(move, part)
        counts -= at_rank(COUNT[taken], rank)
        suits -= at_rank(SUITS_HELD[cards[rank]] - SUITS_HELD[cards[rank] - taken], rank)
    return counts, suits


@kernel
def count_of(counts: int, rank: int) -> int:
    """One rank's nibble."""
    return counts >> 4 * rank & 15


@kernel
def ranks_with(counts: int, least: int) -> int:
    """The ranks with `least` cards or more. Adding `8 - least` carries just those into a nibble's top bit."""
    return (counts + (8 - least) * ONES) >> 3 & ONES


@kernel
def lowest_rank(ranks: int) -> int:
    """The lowest rank whose nibble is not empty, or 16 if all are."""
    return lowest_bit(ranks) >> 2


@kernel
def highest_rank(ranks: int) -> int:
    """The highest rank whose nibble is not empty, or -1 if all are."""
    return highest_bit(ranks) >> 2


@kernel
def ranks_from(ranks: int, first: int) -> int:
    """The word with the nibbles under the rank `first` cleared."""
    return ranks & -1 << 4 * first


@kernel
def at_rank(nibble: int, rank: int) -> int:
    """The word that has this in one rank's nibble, and nothing else."""
    return nibble << 4 * rank


@kernel
def has_four_jokers(counts: int) -> bool:
    """Whether the counts show two of each joker."""
    return counts & JOKERS == 2 * (ONES & JOKERS)


@kernel
def has_both_jokers(counts: int) -> bool:
    """Whether the counts show a small joker and a big one."""
    return ranks_with(counts, 1) & JOKERS == ONES & JOKERS


@kernel
def by_power(counts: int, level: int) -> int:
    """Counts in the order of power: the nibbles above the level's move down, and it takes the ace's place."""
    below = (1 << 4 * level) - 1
    above = (counts & ~JOKERS) >> 4 & ~below
    return counts & (below | JOKERS) | above | count_of(counts, level) << 4 * ACE


@kernel
def ranks_in_suit(suits: int, suit: int) -> int:
    """The ranks that are held in one suit, from the second word of `squeeze`."""
    return suits >> suit & ONES


@kernel
def ranks_in_any_suit(suits: int) -> int:
    """The ranks that are held at all, from the second word of `squeeze`."""
    return (suits | suits >> 1 | suits >> 2 | suits >> 3) & ONES


@kernel
def in_suit(ranks: int, suit: int) -> int:
    """One suit's cards of these ranks, as bits of the second word of `squeeze`."""
    return ranks << suit


@kernel
def _window_sums(counts: int, length: int) -> int:
    """For each `length` ranks in a row, from those that start with the ace: their counts' sum, in a nibble.

    With the ace copied below the 2, multiplying by 0x11111 adds each nibble to the four above it.
    """
    ladder = np.uint64((counts & ~JOKERS) << 4 | count_of(counts, ACE))
    sums = ladder * np.uint64(0x11111 >> 4 * (5 - length)) >> np.uint64(4 * (length - 1))
    return as_int64(sums) & (1 << 4 * (15 - length)) - 1


@kernel
def runs_with(ranks: int, least: int) -> int:
    """The `WINDOWS` that hold `least` or more of these ranks, as the lowest bits of ten nibbles."""
    return ranks_with(_window_sums(ranks, 5), least)


@kernel
def flush_starts(suits: int, wilds: int) -> int:
    """The `WINDOWS` in which some suit makes a straight flush, with the help of so many wilds."""
    starts = 0
    for suit in range(4):
        starts |= runs_with(ranks_in_suit(suits, suit), 5 - wilds)
    return starts


@kernel
def chain_starts(counts: int, kind: int, wilds: int) -> int:
    """The straights, tubes or plates that lack `wilds` cards at most: the lowest bit of each one's height."""
    useful = ranks_with(counts, 1) + (kind > STRAIGHT) * ranks_with(counts, 2)
    useful += (kind > TUBE) * ranks_with(counts, 3)
    return ranks_with(_window_sums(useful, PARTS[kind]), SIZES[kind] - wilds)


@kernel
def stairs(counts: int) -> int:
    """Each count, up to three, as that many bits. Then `needed & ~held` has one bit for each missing card."""
    return ranks_with(counts, 1) | ranks_with(counts, 2) << 1 | ranks_with(counts, 3) << 2


@kernel
def counts_of_stairs(steps: int) -> int:
    """The reverse of `stairs`: how many bits each nibble has."""
    return (steps & ONES) + (steps >> 1 & ONES) + (steps >> 2 & ONES)


def _ordinary_shapes() -> list[tuple[int, int]]:
    """Every shape that is not a bomb, by kind and from the lowest key, with the `stairs` that it needs."""
    found = []

    def add(kind: int, widths: dict[int, int], pair: int = 0) -> None:
        shape = shape_of.py_func(kind, next(iter(widths)), sum(widths.values()), pair)  # type: ignore[attr-defined]
        found.append((shape, sum((1 << width) - 1 << 4 * rank for rank, width in widths.items())))

    for kind, ranks in ((SINGLE, 15), (PAIR, 15), (TRIPS, 13)):
        for rank in range(ranks):
            add(kind, {rank: kind})
    for rank in range(13):
        for pair in range(16):
            if pair != rank:
                add(FULL_HOUSE, {rank: 3, pair: 2}, pair)
    for kind, length, width in ((STRAIGHT, 5, 1), (TUBE, 3, 2), (PLATE, 2, 3)):
        for start in range(-1, 14 - length):
            add(kind, {(start + i) % 13: width for i in range(length)})
    return found


SHAPES, NEEDS = np.array(_ordinary_shapes(), np.int64).T.copy()
FIRST_SHAPE = np.searchsorted(SHAPES >> 58, np.arange(BOMB + 1))  # by kind
SHAPE_HEIGHTS = np.ascontiguousarray(_HEIGHTS[:, SHAPES >> 58, SHAPES >> 50 & 15])  # by level and shape


def _long_shapes() -> list[tuple[int, int]]:
    """The same for the long sequences."""
    return [
        (
            long_shape.py_func(width, start % 13, length),  # type: ignore[attr-defined]
            sum((1 << width) - 1 << 4 * ((start + i) % 13) for i in range(length)),
        )
        for width, lengths in LONG_LENGTHS.items()
        for length in lengths
        for start in range(-1, 14 - length)
    ]


LONG_SHAPES, LONG_NEEDS = np.array(_long_shapes(), np.int64).T.copy()
#: A small and a big joker, which the house rule `rocket` makes a bomb.
ROCKET_SHAPE = shape_of.py_func(KINGS, BIG_JOKER, 2, 0)  # type: ignore[attr-defined]
