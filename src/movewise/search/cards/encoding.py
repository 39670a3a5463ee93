"""A card position as the solver reads it.

A set of cards is one word, with a bit field for each kind of card and a *guard* bit above each field. A game
lists beforehand every play that each hand holds.
"""

import numpy as np

from movewise.core.kernel import inline_kernel

NOBODY = UNLIMITED = -1

# A play's *strength* is FAMILY times its family, plus its height there. A play beats the weaker ones of its
# own family, and a bomb beats all that are weaker. The first family is the single cards.
FAMILY = 256
LEAD, SINGLES, BOMBS = 0, FAMILY, 100 * FAMILY
# `burden` is filled in by `ordering.weigh`.
PLAY = np.dtype([("cards", "i8"), ("strength", "i4"), ("size", "i2"), ("burden", "i2")], align=True)
PASS = 0  # the first row of the plays, which is all zeros

# What changes in play.
NODE = np.dtype(
    [
        ("hands", "i8", (4,)),  # of a hidden hand, the part that is known
        ("pool", "i8"),
        ("most", "i1", (4,)),  # cards in each hand, at most
        ("room", "i1", (4,)),  # how many of those may come from the pool
        ("top", "i2"),  # the strength to beat, or LEAD
        ("top_seat", "i1"),
        ("seat", "i1"),
        ("first_out", "i1"),  # a seat, or NOBODY
        ("patience", "i1"),  # the search gives up after so many more plays by those who are not choosers
    ],
    align=True,
)
# What does not change, and the question. A set of seats has a bit for each.
TABLE = np.dtype(
    [
        ("guards", "i8", (4,)),
        ("first", "i8", (4,)),  # each seat's rows of the plays, weakest first
        ("end", "i8", (4,)),
        ("name", "i8"),  # tables with one name share what is learned, so their words must mean the same
        ("relative", "i1"),  # whether the hands are all known, and suit `relative_key`
        ("hidden", "i1", (4,)),
        ("slack", "i1", (4,)),  # a hand may have so many cards fewer than its `most`
        ("seats", "i1"),
        ("side", "i1"),
        # The seats of the side that pick their best move. The rest of the side may play anything, except
        # that they go out when they are sure to be able to, and do not beat a chooser.
        ("choosers", "i1"),
        ("weighed", "i1"),  # whether `ordering.weigh` has been run for it
        ("goal", "i1"),  # 1: to go out first. With four seats also the levels to gain, from -2 to 3
    ],
    align=True,
)


@inline_kernel
def holds(hand: int, guards: int, cards: int) -> bool:
    """Each field is lent its guard bit, and only one that runs short spends it."""
    return bool(((hand | guards) - cards) & guards == guards)


@inline_kernel
def has_seat(seats: int, seat: int) -> bool:
    """Whether a set of seats has this one."""
    return bool(seats >> seat & 1)
