"""A board as one integer, on which training and search play many times faster than on the rules' 16 bytes.

Cell `i` is the four bits from `4 * i`, so each row is 16 bits and a table can slide it in one look-up.
Four bits end at 32768: larger tiles are read as 32768, and two of those do not merge. Only an agent's
imagination uses these boards. Real moves always go through the rules.
"""

import functools

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import kernel
from movewise.games.g2048.rules import FOUR_PROBABILITY, LEFT, RIGHT, VIEW, new_tile, slide

LARGEST = 15
ONES = 0x1111_1111_1111_1111  # the lowest bit of each cell
ROW = 0xFFFF


@kernel
def pack(views: Views) -> Ints:
    """The board of each view."""
    boards = np.zeros(len(views), np.int64)
    for i in range(len(views)):
        for cell in range(16):
            boards[i] |= min(as_int64(views[i].cells[cell]), LARGEST) << (4 * cell)
    return boards


def unpack(boards: Ints) -> Views:
    """A view of each board."""
    views = np.zeros(len(boards), VIEW)
    views["cells"] = boards[:, None] >> 4 * np.arange(16) & 15
    return views


@functools.cache
def row_table() -> Ints:
    """For each row: the row slid left in bits 0-15, slid right in bits 16-31, and above them the gain."""
    return _slide_every_row()


@kernel
def _slide_every_row() -> Ints:
    table, cells = np.zeros(ROW + 1, np.int64), np.zeros(16, np.uint8)
    for row in range(ROW + 1):
        for move in range(LEFT, RIGHT + 1):
            for cell in range(4):
                rank = (row >> (4 * cell)) & 15
                cells[cell] = rank + cell if rank == LARGEST else rank  # all different, so none merge
            table[row] |= slide(cells, move) << 32  # both ways gain the same
            for cell in range(4):
                table[row] |= min(as_int64(cells[cell]), LARGEST) << (16 * (move - LEFT) + 4 * cell)
    return table


@kernel
def swap_bits(word: int, mask: int, distance: int) -> int:
    """The *delta swap*: the bits of `mask` trade places with those `distance` higher.

    Two bits that differ trade places by both flipping, and two that agree need nothing.
    """
    differing = (word ^ (word >> distance)) & mask
    return word ^ differing ^ (differing << distance)


@kernel
def mirrored(board: int) -> int:
    """Left for right: swap neighbouring columns, then the two halves."""
    return swap_bits(swap_bits(board, 0x0F0F_0F0F_0F0F_0F0F, 4), 0x00FF_00FF_00FF_00FF, 8)


@kernel
def flipped(board: int) -> int:
    """Top for bottom: swap neighbouring rows, then the two halves."""
    return swap_bits(swap_bits(board, 0x0000_FFFF_0000_FFFF, 16), 0x0000_0000_FFFF_FFFF, 32)


@kernel
def transposed(board: int) -> int:
    """Rows for columns: transpose each 2×2 block, then swap the two blocks off the diagonal."""
    return swap_bits(swap_bits(board, 0x0000_F0F0_0000_F0F0, 12), 0x0000_0000_FF00_FF00, 24)


@kernel
def empty_cells(board: int) -> int:
    """The lowest bit of each empty cell, by *folding* each cell's four bits onto its lowest."""
    folded = board | (board >> 2)
    return ~(folded | (folded >> 1)) & ONES


@kernel
def with_new_tile(board: int, key: np.uint64, counter: int) -> int:
    """The board with a random new tile. It must have an empty cell."""
    empty = empty_cells(board)
    chosen, rank = new_tile(key, counter, count_bits(empty))
    for _ in range(chosen):
        empty &= empty - 1  # *clear the lowest bit*: subtracting 1 borrows from it and from no higher one
    return board | rank * (empty & -empty)  # *keep the lowest bit*: negating flips all those above it


@kernel
def _slide_rows(table: Ints, board: int) -> tuple[int, int, int]:
    """The board slid left, the board slid right, and the gain of either."""
    left, right, gain = 0, 0, 0
    for row in range(4):
        entry = table[(board >> (16 * row)) & ROW]
        left |= (entry & ROW) << (16 * row)
        right |= ((entry >> 16) & ROW) << (16 * row)
        gain += entry >> 32
    return left, right, gain


@kernel
def list_moves(table: Ints, board: int, afterstates: Ints, gains: Floats, count: int) -> int:
    """Write each legal move's afterstate and gain from place `count` on, and return the new count.

    Every move is written and only a legal one is counted, which spares the processor a hard guess.
    So there must be room for four.
    """
    up, down, column_gain = _slide_rows(table, transposed(board))
    left, right, row_gain = _slide_rows(table, board)
    for move, after in enumerate((transposed(up), transposed(down), left, right)):
        afterstates[np.uint64(count)] = after
        gains[np.uint64(count)] = column_gain if move < LEFT else row_gain
        count += after != board
    return count


@kernel
def branch_out(table: Ints, boards: Ints) -> tuple[Ints, Floats, Ints, Floats, Array]:
    """Every new tile on every board, and every move after it, as the fields of `search.Branches`."""
    outcome_offsets = np.zeros(len(boards) + 1, np.int64)
    for i, board in enumerate(boards):
        outcome_offsets[i + 1] = outcome_offsets[i] + 2 * count_bits(empty_cells(board))
    outcomes = outcome_offsets[-1]
    probabilities, move_offsets = np.empty(outcomes, np.float32), np.zeros(outcomes + 1, np.int64)
    afterstates, gains = np.empty(4 * outcomes, np.int64), np.empty(4 * outcomes, np.float32)
    outcome, count = 0, 0
    for board in boards:
        empty = empty_cells(board)
        share = 1 / count_bits(empty)
        while empty:
            cell = empty & -empty
            empty ^= cell
            for rank in range(1, 3):
                probabilities[outcome] = share * (FOUR_PROBABILITY if rank == 2 else 1 - FOUR_PROBABILITY)
                count = list_moves(table, board | rank * cell, afterstates, gains, count)
                outcome += 1
                move_offsets[outcome] = count
    return outcome_offsets, probabilities, move_offsets, gains[:count], afterstates[:count]
