"""What a game of Guandan holds, and the part of it that one player sees."""

import numpy as np

from movewise.core.arrays import Array, Record
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.guandan.codes import BIG_JOKER, HEARTS, SMALL_JOKER, SPADES, WILD, one_card

HAND_SIZE = 27
MOST_PLAYS = 4 * HAND_SIZE
PLAYING, PAYING, RETURNING = range(3)  # the stages of a deal
STAGES = ("play", "tribute", "back")
PASSED, LED = 4, 8  # marks on a turn, above the two bits of its seat
# The house rules that change a deal, as bits of `house`.
LONG_SEQUENCES, ROCKET, RETURN_NINE, RETURN_ANY, PAY_BY_SEAT = 1, 2, 4, 8, 16

# What all four players know of the deal. All zeros is a deal without tribute, before its first move.
PUBLIC = np.dtype(
    [
        ("top", "i8"),  # the move to beat; PASS on a lead
        ("level", "i1"),
        ("stage", "i1"),
        ("top_seat", "i1"),
        ("left", "i1", (4,)),
        ("order", "i1", (4,)),  # of going out; the first `out` are filled
        ("out", "i1"),
        ("play_count", "i2"),
        ("turn_count", "i2"),
        ("played", "u1", (4, 16)),
        ("payers", "i1"),  # how many owed tribute: 0, 1 or 2
        ("resisted", "i1"),  # they held both big jokers
        ("last_order", "i1", (4,)),  # of the deal before, if tribute was owed
        ("house", "u1"),  # the house rules, so that a view alone gives the legal moves
        ("gifts", "i8", (4,)),  # by giver: the tribute or the return, once it is shown
        ("takers", "i1", (4,)),  # by giver: who got it
        ("turns", "u1", (4 * MOST_PLAYS,)),  # every move's seat and marks, passes included
        ("plays", "i8", (MOST_PLAYS,)),  # the moves that were not a pass
    ],
    align=True,
)
# The score. Teams are 0 (seats 0 and 2) and 1.
SCORE = np.dtype(
    [
        ("deals", "i4"),  # finished
        ("lead", "i4"),  # levels gained by team 0, less those gained by team 1
        ("failures", "i4", (2,)),  # deals at the team's own A that did not win the match
        ("levels", "i1", (2,)),
        ("winner", "i1"),  # of the last deal, at whose level this one is played
    ],
    align=True,
)
_SHOWN = [("public", PUBLIC), ("score", SCORE), ("seat", "i1")]  # a view starts as its state does
VIEW = np.dtype([*_SHOWN, ("hand", "u1", (16,))], align=True)
STATE = np.dtype(
    [
        *_SHOWN,
        ("status", "i1"),
        ("key", "u8"),  # starts a new word, so that nothing hidden shares one with what is shown
        ("held_back", "i8"),  # the first of two tributes or returns, hidden until the second is chosen
        ("hands", "u1", (4, 16)),
    ],
    align=True,
)
SHOWN_WORDS = np.dtype(_SHOWN, align=True).itemsize // 8


def words_of(records: Array) -> Array:
    """States or views as rows of 64-bit words. Kernels copy those ten times faster than whole records."""
    return records.reshape(-1, 1).view(np.int64)


@kernel
def seat_of(turn: int) -> int:
    """Who made one of the `turns`."""
    return turn & 3


@inline_kernel
def fill_pack(cards: Array, level: int) -> None:
    """Make `cards` all 108."""
    for rank in range(SMALL_JOKER):
        cards[rank] = 0b10101010  # two of each suit
    cards[SMALL_JOKER], cards[BIG_JOKER], cards[WILD] = 2 * one_card(SPADES), 2 * one_card(HEARTS), 2
    cards[level] -= 2 * one_card(HEARTS)


@inline_kernel
def fill_unseen(cards: Array, view: Record) -> None:
    """Make `cards` those that are neither played nor in the player's own hand."""
    fill_pack(cards, view.public.level)
    played = view.public.played
    for rank in range(16):
        cards[rank] -= view.hand[rank] + played[0, rank] + played[1, rank] + played[2, rank] + played[3, rank]
