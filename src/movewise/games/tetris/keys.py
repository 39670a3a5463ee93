"""The key-level game, and the keys that make each placement."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Record
from movewise.core.errors import IllegalError, unknown
from movewise.core.game import ENDED, RUNNING
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.games.tetris.board import entry, fall, fits, landing_row
from movewise.games.tetris.pieces import CELLS, FIRST_SHAPE, HEIGHT, LEFT, LOW, MAX_WIDTH, PIECE
from movewise.games.tetris.rules import Tetris, settle

#: `down` is the soft drop, `drop` the hard drop, and `gravity` a tick of the clock.
KEYS = ("rotate", "left", "right", "down", "drop", "gravity")
ROTATE, TO_LEFT, TO_RIGHT, DOWN, DROP, GRAVITY = range(len(KEYS))
_ROWS = 64  # more than a pose's row can be

_KEYS_AFTER_END = Phrase("keys_after_end", "The game is over. Start a new one.", "本局已结束。请新开一局。")


class Pose(NamedTuple):
    """Where a falling piece is: its shape, its leftmost column, and its lowest row from the floor."""

    shape: int
    column: int
    row: int

    @classmethod
    def of(cls, view: Record) -> "Pose":
        """Where the piece of a view is: at its spawn place, unless a user's position says otherwise."""
        return cls(*falling_pose(view))

    @property
    def move(self) -> int:
        """The placement with this shape and column."""
        return self.shape * MAX_WIDTH + self.column

    @property
    def code(self) -> int:
        """The value of a view's `falling`."""
        return pose_code(*self)

    def cells(self, rows: int) -> list[list[int]]:
        """Its cells as `[row, column]` in a board of so many rows, top to bottom. Row -1 is above it."""
        return sorted([rows - 1 - self.row - y, self.column + x] for x, y in CELLS[self.shape].tolist())


@kernel
def pose_code(shape: int, column: int, row: int) -> int:
    """A pose as the value of a view's `falling`."""
    return 1 + (shape * MAX_WIDTH + column) * _ROWS + row


@kernel
def falling_pose(view: Record) -> tuple[int, int, int]:
    """The pose of the piece to place: the one that `falling` names, or else the one in which it appears."""
    if view.falling:
        move, row = divmod(view.falling - 1, _ROWS)
        return move // MAX_WIDTH, move % MAX_WIDTH, row
    shape = FIRST_SHAPE[view.queue[0]]
    column, row = entry(view, shape)
    return shape, column, row


@kernel
def pressed(view: Record, shape: int, column: int, row: int, key: int) -> tuple[int, int, int, bool]:
    """The pose after a key, and whether the piece locks there. A blocked key does nothing."""
    if key == DROP:
        return shape, column, fall(view, shape, column, row), True
    turned = shape
    if key == ROTATE:
        turned = shape + 1 if shape + 1 < FIRST_SHAPE[PIECE[shape] + 1] else FIRST_SHAPE[PIECE[shape]]
    to_column = column + LEFT[turned] - LEFT[shape] + (key == TO_RIGHT) - (key == TO_LEFT)
    to_row = row + LOW[turned] - LOW[shape] - (key == DOWN or key == GRAVITY)
    if fits(view, turned, to_column, to_row):
        return turned, to_column, to_row, False
    return shape, column, row, key == GRAVITY


@kernel
def lock_pose(state: Record, shape: int, column: int, row: int, cap: int) -> int:
    """Lock the piece, and return the lines cleared. A cell left above the board ends the game."""
    if row + HEIGHT[shape] > state.seen.height:
        state.status = ENDED
        return 0
    return settle(state, shape, column, row, cap)


def key_paths(view: Record, start: Pose, moves: Iterable[int]) -> dict[int, list[str]]:
    """Few keys that take the piece from `start` to each of these placements that it can still reach."""
    wanted = {Pose(*divmod(move, MAX_WIDTH), landing_row(view, *divmod(move, MAX_WIDTH))) for move in moves}
    paths: dict[int, list[str]] = {}
    for keys in (range(DOWN), range(DROP)):  # a breadth-first search; with soft drops only for what is left
        seen, waiting = {start}, deque[tuple[Pose, list[str]]]([(start, [])])
        while waiting and len(paths) < len(wanted):
            pose, path = waiting.popleft()
            if Pose(*pressed(view, *pose, DROP)[:3]) in wanted:
                paths.setdefault(pose.move, [*path, KEYS[DROP]])
            for key in keys:
                if (reached := Pose(*pressed(view, *pose, key)[:3])) not in seen:
                    seen.add(reached)
                    waiting.append((reached, [*path, KEYS[key]]))
    return paths


class KeyGame:
    """One game, played key by key. A key from `game_keys` deals the same pieces as it does in placements."""

    def __init__(self, game: Tetris, key: int | np.uint64) -> None:
        self.game = game
        self.states = game.reset(np.array([key], np.uint64))  # a batch of one
        self.pose = Pose.of(self.state["seen"])

    @property
    def state(self) -> Record:
        """The state without the falling piece, for `Notation.snapshot` and `Notation.draw`."""
        return self.states[0]

    @property
    def running(self) -> bool:
        return bool(self.state["status"] == RUNNING)

    @property
    def view(self) -> Record:
        """What the player sees. `Notation.write_position` makes of it a position with `falling`."""
        view = self.game.views(self.states, np.zeros(1, np.int64))[0]
        view["falling"] = self.pose.code if self.running else 0
        return view

    @property
    def ghost(self) -> Pose:
        """Where a hard drop would put the piece."""
        return Pose(*pressed(self.state["seen"], *self.pose, DROP)[:3])

    def press(self, key: str) -> int | None:
        """Press one of `KEYS`. Returns the lines cleared if the piece locks, and otherwise `None`."""
        if key not in KEYS:
            raise unknown("key", str(key), KEYS)
        if not self.running:
            raise IllegalError(_KEYS_AFTER_END())
        shape, column, row, locks = pressed(self.state["seen"], *self.pose, KEYS.index(key))
        self.pose = Pose(shape, column, row)
        if not locks:
            return None
        lines = lock_pose(self.state, shape, column, row, self.game.rules.max_pieces)
        self.pose = Pose.of(self.state["seen"])
        return lines
