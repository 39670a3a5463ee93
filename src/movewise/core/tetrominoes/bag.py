"""The seven pieces as numbers, and the bag that deals them. A set of pieces has a bit for each."""

from collections.abc import Iterable, Sequence

from movewise.core.bits import as_int64, lowest_bit
from movewise.core.kernel import kernel

PIECES = "IOTSZJL"
ALL_PIECES = 0b1111111
UNKNOWN = -1  # a piece that is not shown


@kernel
def piece_in(bag: int, number: int) -> int:
    """The bag's piece of that number, from 0. `set & (set - 1)` drops a set's lowest."""
    rest = as_int64(bag)
    for _ in range(number):
        rest &= rest - 1
    return lowest_bit(rest)


@kernel
def bag_after(bag: int, piece: int) -> int:
    """The bag once a piece is drawn. An empty bag is filled again."""
    return bag & ~(1 << piece) or ALL_PIECES


def write_pieces(pieces: list[int]) -> str:
    """The letters of those that are shown."""
    return "".join(PIECES[piece] for piece in pieces if piece != UNKNOWN)


def bag_of(pieces: Iterable[int]) -> int:
    """The bag with these pieces. With none, it is the next full one."""
    return sum(1 << piece for piece in set(pieces)) or ALL_PIECES


def bag_before(bag: int, drawn: Sequence[int]) -> int:
    """The bag as it was before these pieces were drawn from it, in this order."""
    for piece in reversed(drawn):
        bag = (0 if bag == ALL_PIECES else bag) | 1 << piece
    return bag


def write_bag(bag: int) -> str:
    return "".join(letter for piece, letter in enumerate(PIECES) if bag >> piece & 1)
