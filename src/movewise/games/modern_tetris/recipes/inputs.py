"""What the network reads of a position. Stored models depend on the layout.

Every feature is a choice of one among several, so the network's input is almost all zeros. A position is
therefore written as the list of the columns that are 1, and the first layer just adds up their weights.
"""

import numpy as np

from movewise.core.arrays import Array, Record, Views
from movewise.core.bits import as_int64, count_bits, lowest_bit
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.tetrominoes.bag import UNKNOWN
from movewise.core.tetrominoes.columns import column_height, holes_of
from movewise.core.turn import Turn
from movewise.games.modern_tetris.board import afterstates, full_rows
from movewise.games.modern_tetris.pieces import I_PIECE, MAX_PREVIEW, T_PIECE, WIDTH
from movewise.learn.features import FeatureTable, Field
from movewise.learn.observation import Encoder, Observation

VERSION = 1
_RISES, _EDGES, _CAVES, _ROWS, _ROW_KINDS, _PIECES, _AHEAD = 12, 64, 21, 8, 16, 8, 3
FEATURES = FeatureTable(
    ("rise", WIDTH * _RISES, "For each column: how far it rises over the lowest"),
    ("edge", (WIDTH - 1) * _EDGES, "For each two neighbours: the higher one's cells above the lower one"),
    ("cave", WIDTH * _CAVES, "For each column: the roof over its highest hole, and that hole's depth"),
    ("row", _ROWS * _ROW_KINDS, "For eight rows near the lowest column: empty cells, and if one is covered"),
    ("lowest", 20, "The height of the lowest column"),
    ("highest", 23, "The height of the highest column"),
    ("middle", 22, "The height of the stack where pieces appear"),
    ("holes", 20, "Empty cells under a full one"),
    ("rows_with_holes", 18, "Rows that have such a cell"),
    ("buried", 24, "Full cells over holes, halved"),
    ("ready_rows", 12, "Rows that lack only the lowest column"),
    (
        "flat_slot",
        36,
        "Slots for a T that points down: the cells that the best one's rows lack, and how many",
    ),
    ("upright_slot", 12, "Slots for an upright T: the cells that the best one's rows lack"),
    ("chain", 26, "The combo, and back-to-back"),
    ("garbage", 9 * 4, "Lines that wait or have just risen, and the rate of garbage"),
    ("choice", _PIECES * _PIECES, "The two pieces that the next move can play"),
    ("ahead", _AHEAD * _PIECES, "Each of the three pieces after those"),
    ("t_wait", 16, "Pieces until the next T after those two, as shown or as the bag suggests"),
    ("i_wait", 16, "And until the next I"),
)
ACTIVE = 2 * WIDTH + WIDTH - 1 + _ROWS + _AHEAD + 14  # the columns that are 1 in every position
#: A move's row has its attack, whether it loses the game, and then those columns' numbers.
ATTACK, LOST, FIRST_ACTIVE = 0, 1, 2


class MoveEncoder(Encoder):
    version = VERSION

    def observe(self, turn: Turn) -> Observation:
        after, attack = afterstates(turn.views, turn.moves, turn.offsets)
        rows = np.column_stack([attack, after["lost"], active_columns(after)]).astype(np.int32)
        return Observation(np.zeros((len(turn), 1), np.uint8), rows, turn.offsets)


@inline_kernel
def _put(row: Array, at: int, field: Field, choice: int) -> int:
    """Write the column of a choice, or the field's last for a higher one. Returns the next place."""
    row[at] = field.start + min(choice, field.width - 1)
    return at + 1


@inline_kernel
def _empty_cells(counts: tuple[int, int, int, int], y: int) -> int:
    return (
        counts[0] >> y & 1 | (counts[1] >> y & 1) << 1 | (counts[2] >> y & 1) << 2 | (counts[3] >> y & 1) << 3
    )


@inline_kernel
def _put_slots(row: Array, at: int, columns: Array, counts: tuple[int, int, int, int]) -> int:
    """A slot is a hollow in the shape of a T, with the corners of a spin. It may be out of reach."""
    flat, flats, upright = 11, 0, 11
    for x in range(WIDTH):
        left, right = columns[x - 1] if x > 0 else -1, columns[x + 1] if x < WIDTH - 1 else -1
        own = columns[x]
        spine = ~(own | own >> 1 | own << 1 | 1)  # the centre, and the cells above and below it, are empty
        down = spine & ~left & ~right & left << 1 & right << 1 & (left ^ right) >> 1
        while down:
            y, down = lowest_bit(down), down & down - 1
            flat, flats = min(flat, _empty_cells(counts, y) + _empty_cells(counts, y - 1) - 4, 10), flats + 1
        nook_left, nook_right = ~left & left << 1 & left >> 1, ~right & right << 1 & right >> 1
        sideways = spine & (nook_left & right << 1 & right | nook_right & left << 1 & left)
        while sideways:
            y, sideways = lowest_bit(sideways), sideways & sideways - 1
            lacking = _empty_cells(counts, y - 1) + _empty_cells(counts, y) + _empty_cells(counts, y + 1) - 4
            upright = min(upright, lacking, 10)
    at = _put(row, at, FEATURES.flat_slot, flat + 12 * min(flats, 2))
    return _put(row, at, FEATURES.upright_slot, upright)


@inline_kernel
def _put_board(row: Array, columns: Array) -> int:
    lowest, well, highest, middle = 99, 0, 0, 0
    for x in range(WIDTH):
        height = column_height(columns[x])
        well = x if height < lowest else well
        lowest, highest = min(lowest, height), max(highest, height)
        middle = max(middle, height if 3 <= x <= 6 else 0)

    at = holes = buried = covered = ones = twos = fours = eights = 0
    ready = -1
    for x in range(WIDTH):
        column, height = columns[x], column_height(columns[x])
        rise = height - lowest
        at = _put(row, at, FEATURES.rise, x * _RISES + min(rise, 4 + rise // 2, _RISES - 1))
        hollow = holes_of(column)
        top = column_height(hollow)
        depth = top - column_height(column & (1 << top) - 1)
        cave = 5 * min(height - top, 4) + min(depth, 5) - 5 if hollow else 0
        at = _put(row, at, FEATURES.cave, x * _CAVES + cave)
        holes, covered = holes + count_bits(hollow), covered | hollow
        buried += min(count_bits(column >> lowest_bit(hollow | 1 << 62)), 8)
        ready &= column if x != well else -1
        # Count the empty cells of all rows at once: these four numbers hold each row's binary digits.
        carry, ones = ones & ~column, ones ^ ~column
        carry, twos = twos & carry, twos ^ carry
        carry, fours = fours & carry, fours ^ carry
        eights |= carry
    for x in range(WIDTH - 1):
        left, right = columns[x], columns[x + 1]
        above = max(left, right) >> column_height(min(left, right))
        at = _put(row, at, FEATURES.edge, x * _EDGES + (above & 15 | (above > 15) << 4 | (left < right) << 5))

    counts = ones, twos, fours, eights
    for i in range(_ROWS):
        y = lowest - 2 + i
        kind = min(_empty_cells(counts, y), 7) + 8 * (covered >> y & 1) if y >= 0 else 0
        at = _put(row, at, FEATURES.row, i * _ROW_KINDS + kind)
    at = _put(row, at, FEATURES.lowest, lowest)
    at = _put(row, at, FEATURES.highest, highest)
    at = _put(row, at, FEATURES.middle, middle)
    at = _put(row, at, FEATURES.holes, holes)
    at = _put(row, at, FEATURES.rows_with_holes, count_bits(covered))
    at = _put(row, at, FEATURES.buried, (buried + 1) // 2)
    at = _put(row, at, FEATURES.ready_rows, lowest_bit(~(ready >> lowest)))
    return _put_slots(row, at, columns, counts)


@inline_kernel
def _shown(view: Record, place: int) -> int:
    return as_int64(view.queue[place]) if place <= MAX_PREVIEW else UNKNOWN


@inline_kernel
def _wait(view: Record, first: int, piece: int) -> int:
    """0 to 5 if the piece is shown so far after the place `first`, and else 6 more than its mean wait."""
    place = first
    while _shown(view, place) != UNKNOWN:
        if view.queue[place] == piece:
            return min(place - first, 5)
        place += 1
    left = count_bits(as_int64(view.bag))
    return 6 + place - first + (left // 2 if view.bag >> piece & 1 else left + 3)


@inline_kernel
def describe(view: Record, row: Array) -> None:
    """Write the numbers of the `ACTIVE` columns."""
    at = _put_board(row, view.columns)
    at = _put(row, at, FEATURES.chain, 2 * min(view.combo, 12) + view.back_to_back)
    lines = min(view.incoming + count_bits(full_rows(view.columns)), 8)
    rate = (view.garbage > 0) + (view.garbage > 0.2) + (view.garbage > 0.4)
    at = _put(row, at, FEATURES.garbage, 4 * lines + rate)
    first = 2 if view.hold == UNKNOWN else 1  # with an empty hold, the choice is between the first two
    one, other = _shown(view, 0) + 1, (_shown(view, 1) if first == 2 else view.hold) + 1
    at = _put(row, at, FEATURES.choice, min(one, other) * _PIECES + max(one, other))
    for i in range(_AHEAD):
        at = _put(row, at, FEATURES.ahead, i * _PIECES + _shown(view, first + i) + 1)
    at = _put(row, at, FEATURES.t_wait, _wait(view, first, T_PIECE))
    _put(row, at, FEATURES.i_wait, _wait(view, first, I_PIECE))


@kernel
def active_columns(views: Views) -> Array:
    """A row of `ACTIVE` numbers for each position."""
    rows = np.empty((len(views), ACTIVE), np.int32)
    for i in range(len(views)):
        describe(views[i], rows[i])
    return rows
