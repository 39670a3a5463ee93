"""Tetris with key presses as its moves, for the control variant of `dqn`. Gravity ticks after each press."""

import numpy as np

from movewise.core.arrays import Bools, Floats, Ints, Record, States, Views
from movewise.core.kernel import kernel
from movewise.games.tetris.keys import GRAVITY, falling_pose, lock_pose, pose_code, pressed
from movewise.games.tetris.pieces import MAX_WIDTH
from movewise.games.tetris.rules import Tetris

PRESSES = GRAVITY  # the number of keys that a player has: all that come before the clock's


class PressTetris(Tetris):
    """A move is a key. A view's `falling` says where the piece is."""

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        return np.tile(np.arange(PRESSES), len(views)), PRESSES * np.arange(len(views) + 1)

    def all_legal(self, views: Views) -> tuple[Ints, Ints]:
        return self.legal(views)

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        return _apply(states, rows, moves, self.rules.max_pieces)


@kernel
def _press(view: Record, key: int) -> bool:
    """Move the falling piece, and tell whether it locks."""
    shape, column, row = falling_pose(view)
    shape, column, row, locks = pressed(view, shape, column, row, key)
    if not locks:
        shape, column, row, locks = pressed(view, shape, column, row, GRAVITY)
    view.falling = pose_code(shape, column, row)
    return locks


@kernel
def _apply(states: States, rows: Ints, keys: Ints, cap: int) -> Floats:
    lines = np.zeros((len(rows), 1), np.float32)
    for i in range(len(rows)):
        state = states[rows[i]]
        if _press(state.seen, keys[i]):
            shape, column, row = falling_pose(state.seen)
            lines[i, 0] = lock_pose(state, shape, column, row, cap)
    return lines


@kernel
def press_each(views: Views, keys: Ints) -> tuple[Bools, Ints]:
    """Press a key in each view. Returns whether its piece locks, and its shape and column as a placement."""
    locks, places = np.empty(len(views), np.bool_), np.empty(len(views), np.int64)
    for i in range(len(views)):
        locks[i] = _press(views[i], keys[i])
        shape, column, _ = falling_pose(views[i])
        places[i] = shape * MAX_WIDTH + column
    return locks, places
