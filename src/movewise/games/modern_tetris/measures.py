"""A few plain measures of a board, which the formula weighs and advice shows."""

import numpy as np

from movewise.core.arrays import Ints, Views
from movewise.core.bits import count_bits, lowest_bit
from movewise.core.kernel import kernel
from movewise.core.tetrominoes.columns import column_height, holes_of
from movewise.games.modern_tetris.board import stack_height
from movewise.games.modern_tetris.pieces import WIDTH

#: The *well* is the lowest column, which is kept open for an I.
MEASURES = {
    "max_height": "The height of the highest column",
    "holes": "Empty cells under a full one",
    "cells_above_holes": "Full cells over a hole",
    "bumpiness": "The steps between neighbouring columns, as if the well were not there",
    "row_transitions": "Changes between full and empty along the rows, where the walls are full",
    "ready_rows": "Rows that lack only the well, up to four",
}
_COUNT = len(MEASURES)


@kernel
def measures(views: Views) -> Ints:
    """A row of the `MEASURES` for each view."""
    rows = np.zeros((len(views), _COUNT), np.int64)
    for i in range(len(views)):
        columns, well = views[i].columns, 0
        for x in range(WIDTH):
            well = x if column_height(columns[x]) < column_height(columns[well]) else well
        height = stack_height(columns)
        wall = (1 << height) - 1
        holes = above = bumpiness = 0
        transitions, ready, last = count_bits(columns[WIDTH - 1] ^ wall), wall, -1
        for x in range(WIDTH):
            holes += count_bits(holes_of(columns[x]))
            above += count_bits(columns[x] >> lowest_bit(~columns[x]))
            transitions += count_bits(columns[x] ^ (columns[x - 1] if x else wall))
            if x != well:
                bumpiness += abs(column_height(columns[x]) - last) if last >= 0 else 0
                ready, last = ready & columns[x], column_height(columns[x])
        ready_rows = min(lowest_bit(~(ready >> column_height(columns[well]))), 4)
        for place, value in enumerate((height, holes, above, bumpiness, transitions, ready_rows)):
            rows[i, place] = value
    return rows
