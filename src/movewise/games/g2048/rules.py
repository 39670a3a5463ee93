"""The rules of 2048: sliding, merging and new tiles.

A board is 16 bytes, row by row from the top left. Each holds its tile's *rank*, the log2 of its value,
or 0 for an empty cell.
"""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.game import ENDED, RUNNING, BoardGame, Measure
from movewise.core.kernel import kernel
from movewise.core.randomness import draw_below
from movewise.core.settings import Settings
from movewise.core.turn import Turn

MOVES = ("up", "down", "left", "right")
UP, DOWN, LEFT, RIGHT = range(4)
TOP_RANK = 17  # 131072: a larger tile would need a seventeenth cell to be built
FOUR_ONE_IN = 10  # one new tile in ten is a 4
FOUR_PROBABILITY = 1 / FOUR_ONE_IN

# LINES[move] lists the four lines that a move slides, each from the side that the tiles move towards.
_GRID = np.arange(16).reshape(4, 4)
LINES = np.array([_GRID.T, _GRID.T[:, ::-1], _GRID, _GRID[:, ::-1]], np.uint8)

# A view has no padding, so that the search can tell views apart by their bytes.
VIEW = np.dtype([("cells", "u1", (16,)), ("score", "i8"), ("seat", "i8")], align=True)
STATE = np.dtype(
    [
        ("cells", "u1", (16,)),
        ("score", "i8"),
        ("moves", "i8"),
        ("key", "u8"),
        ("seat", "i1"),
        ("status", "i1"),
    ],
    align=True,
)


class Game2048(BoardGame[Settings]):
    """2048 on a 4×4 board. It has no rule options."""

    name = "2048"
    version = 1

    def reset(self, keys: Keys) -> States:
        states = np.zeros(len(keys), STATE)
        states["key"] = keys
        _start(states)
        return states

    def views(self, states: States, rows: Ints) -> Views:
        return _views(states, rows)

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        return _legal(views)

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        return _apply(states, rows, moves)

    def sample(self, views: Views, keys: Keys) -> States:
        states = np.zeros(len(views), STATE)
        states["cells"], states["score"], states["key"] = views["cells"], views["score"], keys
        states["status"][np.diff(self.legal(views)[1]) == 0] = ENDED
        return states

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        largest = states["cells"].max(axis=1)
        return {
            "score": Measure("count", states["score"]),
            "moves": Measure("count", states["moves"]),
            **{f"reach_{1 << rank}": Measure("share", largest >= rank) for rank in range(11, 17)},
            "largest_tile": Measure("count", 1 << largest.astype(np.int64)),
        }

    def afterstates(self, turn: Turn) -> tuple[Views, Floats]:
        afterstates = turn.views.take(turn.owners)
        return afterstates, _slide_all(afterstates, turn.moves)

    def outcomes(self, afterstates: Views) -> tuple[Views, Floats, Ints]:
        empty = afterstates["cells"] == 0
        owners, cells = np.nonzero(empty)
        counts = empty.sum(axis=1)
        outcomes = afterstates.take(np.repeat(owners, 2))  # a 2 and then a 4 on each empty cell
        outcomes["cells"][np.arange(len(outcomes)), np.repeat(cells, 2)] = np.tile([1, 2], len(cells))
        probabilities = np.outer(1 / counts[owners], [1 - FOUR_PROBABILITY, FOUR_PROBABILITY]).astype(
            np.float32
        )
        return outcomes, probabilities.ravel(), np.concatenate([[0], np.cumsum(2 * counts)])


@kernel
def slide(cells: Array, move: int) -> int:
    """Slide and merge a board's tiles in place, and return the points gained."""
    gain = 0
    for line in range(4):
        filled, waiting = 0, 0  # `waiting` is the rank of the last tile placed, until it has merged
        for step in range(4):
            cell = LINES[move, line, step]
            rank = int(cells[cell])
            if rank == 0:
                continue
            cells[cell] = 0
            if rank == waiting:
                cells[LINES[move, line, filled - 1]] = rank + 1
                gain += 2 << rank
                waiting = 0
            else:
                cells[LINES[move, line, filled]] = rank
                filled, waiting = filled + 1, rank
    return gain


@kernel
def new_tile(key: np.uint64, counter: int, empty_cells: int) -> tuple[int, int]:
    """Which of the empty cells gets the next tile, and its rank. One draw settles both."""
    drawn = draw_below(key, counter, FOUR_ONE_IN * empty_cells)
    return drawn // FOUR_ONE_IN, 2 if drawn % FOUR_ONE_IN == 0 else 1


@kernel
def _can_move(cells: Array, move: int) -> bool:
    """A move changes the board if some tile has a gap or its equal just ahead of it."""
    found = False
    for line in range(4):
        for step in range(3):
            ahead, rank = cells[LINES[move, line, step]], cells[LINES[move, line, step + 1]]
            found |= (rank != 0) & ((ahead == 0) | (ahead == rank))
    return found


@kernel
def _add_tile(state: Record, counter: int) -> int:
    """Put the game's tile number `counter` on the board, and return how many cells stay empty."""
    empty_cells = 0
    for cell in range(16):
        empty_cells += state.cells[cell] == 0
    chosen, rank = new_tile(state.key, counter, empty_cells)
    for cell in range(16):
        if state.cells[cell] == 0:
            if chosen == 0:
                state.cells[cell] = rank
            chosen -= 1
    return empty_cells - 1


@kernel
def _start(states: States) -> None:
    for i in range(len(states)):
        for counter in range(2):
            _add_tile(states[i], counter)


@kernel
def _views(states: States, rows: Ints) -> Views:
    views = np.zeros(len(rows), VIEW)
    for i, row in enumerate(rows):
        views[i].score = states[row].score
        for cell in range(16):
            views[i].cells[cell] = states[row].cells[cell]
    return views


@kernel
def _legal(views: Views) -> tuple[Ints, Ints]:
    moves, offsets = np.empty(4 * len(views), np.int64), np.zeros(len(views) + 1, np.int64)
    count = 0
    for i in range(len(views)):
        for move in range(4):
            moves[count] = move
            count += _can_move(views[i].cells, move)
        offsets[i + 1] = count
    return moves[:count], offsets


@kernel
def _apply(states: States, rows: Ints, moves: Ints) -> Floats:
    rewards = np.empty((len(rows), 1), np.float32)
    for i, row in enumerate(rows):
        state = states[row]
        gain = slide(state.cells, moves[i])
        rewards[i, 0] = gain
        state.score += gain
        state.moves += 1
        if _add_tile(state, state.moves + 1) == 0:
            state.status = ENDED
            for move in range(4):
                if _can_move(state.cells, move):
                    state.status = RUNNING
    return rewards


@kernel
def _slide_all(views: Views, moves: Ints) -> Floats:
    gains = np.empty(len(views), np.float32)
    for i in range(len(views)):
        gain = slide(views[i].cells, moves[i])
        views[i].score += gain
        gains[i] = gain
    return gains
