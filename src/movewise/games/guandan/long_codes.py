"""The codes of the long sequences that the house rule `long_sequences` adds. `codes` reads both kinds.

Thirteen pairs do not fit in five bytes. So each rank's cards get a short number, their *fill*, from 1 up:

    bits     62  60-61  56-59                  52-55  0-51
             1   width  the level, with wilds  key    a fill for each rank, from the first

The *width* is 1 for a straight, 2 for pairs and 3 for triples. A fill has two bits more than that. The
highest fill ends the sequence, and wilds stand for the cards that the fills lack.
"""

import numpy as np

from movewise.core.bits import as_int64, highest_bit
from movewise.core.kernel import kernel

_LONG, _FILL_BITS = 1 << 62, 52
#: By width, the lengths that the usual rules lack. No sequence has a rank twice, or more than 27 cards.
LONG_LENGTHS = {1: range(6, 14), 2: range(4, 14), 3: range(3, 10)}

_COPIES = np.arange(256)[:, None] >> 2 * np.arange(4) & 3
# A rank's bytes with the fewest cards first, so that the fills of a narrow sequence are small numbers.
_SORTED = sorted(np.flatnonzero(_COPIES.max(axis=1) <= 2), key=lambda byte: _COPIES[byte].sum())
_BYTE_OF = np.array([0, *_SORTED[:31]])  # by fill: up to three cards
_COUNT_OF = _COPIES[_BYTE_OF].sum(axis=1)
_FILL_OF = np.zeros(256, np.int64)
_FILL_OF[_BYTE_OF[1:]] = np.arange(1, 32)


@kernel
def is_long(move: int) -> bool:
    """Whether the move is a sequence that the usual rules lack."""
    return move >= _LONG


@kernel
def long_shape(width: int, key: int, length: int) -> int:
    """A sequence that has no cards yet."""
    shape = _LONG | width << 60 | key << _FILL_BITS
    for part in range(length):
        shape |= 1 << (width + 2) * part
    return shape


@kernel
def long_width(move: int) -> int:
    """How many cards of each rank the sequence has."""
    return move >> 60 & 3


@kernel
def long_key(move: int) -> int:
    """The sequence's first rank."""
    return move >> _FILL_BITS & 15


@kernel
def long_level(move: int) -> int:
    """The level at which a sequence with wilds is played."""
    return move >> 56 & 15


@kernel
def with_long_level(move: int, level: int) -> int:
    return move | level << 56


@kernel
def long_length(move: int) -> int:
    """How many ranks the sequence has."""
    return highest_bit(move & (1 << _FILL_BITS) - 1) // (long_width(move) + 2) + 1


@kernel
def _fill(move: int, part: int) -> int:
    bits = long_width(move) + 2
    return move >> bits * part & (1 << bits) - 1


@kernel
def long_part(move: int, part: int) -> int:
    """The byte of one rank's natural cards."""
    return as_int64(_BYTE_OF[_fill(move, part)])


@kernel
def with_long_part(move: int, part: int, byte: int) -> int:
    """The sequence with these natural cards for one of its ranks."""
    return move + (as_int64(_FILL_OF[byte]) - _fill(move, part) << (long_width(move) + 2) * part)


@kernel
def long_wilds(move: int) -> int:
    """How many cards the fills lack."""
    wilds = 0
    for part in range(long_length(move)):
        wilds += long_width(move) - _COUNT_OF[_fill(move, part)]
    return wilds
