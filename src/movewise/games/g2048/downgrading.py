"""*Tile downgrading*: large tiles are renumbered, so that boards which play alike also look alike.

A tile of 512 or more mostly stays where it is, until the small tiles have built another 512. So what counts
is how many such tiles there are, and their order. Downgrading turns the smallest of them into 512, the next
into 1024, and so on: 16384, 4096 and 1024 become 2048, 1024 and 512.
"""

import numpy as np

from movewise.core.arrays import Ints, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import kernel
from movewise.games.g2048.packed import LARGEST

LEAST_LARGE = 9  # the rank of 512


@kernel
def stage_of(board: int) -> int:
    """A packed board's *stage*: a bit for each size of large tile that it has, with 512 as the lowest bit.

    So a game's stage counts up by one with each new 512, once that has merged as far as it can.
    """
    sizes = 0
    for cell in range(16):
        sizes |= 1 << ((board >> 4 * cell) & 15)
    return sizes >> LEAST_LARGE


@kernel
def downgraded(board: int) -> int:
    """The packed board with its large tiles renumbered."""
    stage = stage_of(board)
    if stage & (stage + 1) == 0:  # no size is missing below the largest
        return board
    new_ranks, rank = 0x8_7654_3210, LEAST_LARGE  # four bits for each old rank; the small ones stay
    for old in range(LEAST_LARGE, LARGEST + 1):
        new_ranks |= rank << 4 * old
        rank += (stage >> (old - LEAST_LARGE)) & 1
    result = 0
    for cell in range(16):
        result |= ((new_ranks >> 4 * ((board >> 4 * cell) & 15)) & 15) << 4 * cell
    return result


@kernel
def downgrade_views(views: Views) -> Ints:
    """Renumber the large tiles of real boards in place, and return the stage that each had.

    A real board may hold tiles above 32768, for which a packed board has no room.
    """
    stages = np.zeros(len(views), np.int64)
    for i in range(len(views)):
        cells = views[i].cells
        for cell in range(16):
            stages[i] |= (1 << as_int64(cells[cell])) >> LEAST_LARGE
        for cell in range(16):
            if cells[cell] > LEAST_LARGE:
                smaller_sizes = stages[i] & ((1 << (cells[cell] - LEAST_LARGE)) - 1)
                cells[cell] = LEAST_LARGE + count_bits(smaller_sizes)
    return stages
