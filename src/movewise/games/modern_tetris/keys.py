"""The game key by key: what each key does to the falling piece, and the keys that reach each move."""

import functools

import numpy as np

from movewise.core.arrays import Array, Ints, Views
from movewise.core.kernel import kernel
from movewise.games.modern_tetris.board import VIEW, fits, holds, spawned
from movewise.games.modern_tetris.pieces import (
    FULL,
    HEIGHT,
    HOLD,
    KICKS,
    MINI,
    NO_POSE,
    NO_SPIN,
    T_PIECE,
    cells_of,
    move_of,
    parts_of,
    pose_of,
)
from movewise.games.modern_tetris.placements import spin_corners, start_of

#: `cw` and `ccw` turn clockwise and anticlockwise. `down` falls a row, and `drop` lands and locks the piece.
KEYS = ("cw", "ccw", "left", "right", "down", "drop", "hold")
CW, CCW, LEFT, RIGHT, DOWN = range(5)
MOST_RESTARTS = 15  # of the lock delay, for one piece
_POSES = 1 << 14  # of one piece: the codes without its number


@kernel
def pressed(columns: Array, pose: int, key: int) -> int:
    """The pose after one of the five keys that move a piece. If the key fails, the pose stays as it is."""
    piece, orientation, x, y, _ = parts_of(pose)
    if key >= LEFT:
        x, y = x + (key == RIGHT) - (key == LEFT), y - (key == DOWN)
        return pose_of(piece, orientation, x, y, NO_SPIN) if fits(columns, piece, orientation, x, y) else pose
    turned = orientation + (1 if key == CW else 3) & 3
    for kick in range(5):
        to_x, to_y = (
            x + KICKS[piece, orientation, turned, kick, 0],
            y + KICKS[piece, orientation, turned, kick, 1],
        )
        if fits(columns, piece, turned, to_x, to_y):
            three, front = spin_corners(columns, turned, to_x)
            spin = FULL if front >> to_y & 1 or kick == 4 else MINI
            return pose_of(
                piece, turned, to_x, to_y, spin if piece == T_PIECE and three >> to_y & 1 else NO_SPIN
            )
    return pose


@kernel
def dropped(columns: Array, pose: int) -> int:
    """Where a piece lands. It keeps its spin only if it cannot fall."""
    while pressed(columns, pose, DOWN) != pose:
        pose = pressed(columns, pose, DOWN)
    return pose


class LockDelay:
    """For people, a piece locks half a second after it lands. The page keeps that time, and starts it anew
    whenever `timer` changes: after a move or turn on the ground, and at each landing lower than before.
    """

    def __init__(self) -> None:
        self.timer, self._restarts, self._lowest = 0, 0, HEIGHT

    def follow(self, columns: Array, before: int, after: int) -> None:
        """Take note of a key, which led from one pose to another."""
        if after == before:
            return
        if dropped(columns, before) == before and self._restarts < MOST_RESTARTS:
            self.timer, self._restarts = self.timer + 1, self._restarts + 1
        bottom = min(y for _, y in cells_of(after))
        if dropped(columns, after) == after and bottom < self._lowest:
            self.timer, self._lowest = self.timer + 1, bottom


@kernel
def _search(columns: Array, start: int) -> tuple[Ints, Ints, Ints]:
    """Breadth first, so each path is a shortest one. By pose: the pose and the key that led to it.

    The last array gives, by move, the pose to drop it from.
    """
    parents, keys, launches = np.full(_POSES, NO_POSE), np.zeros(_POSES, np.int64), np.full(_POSES, NO_POSE)
    queue, count, done = np.full(_POSES, start), 1, 0
    parents[start % _POSES] = start
    while done < count:
        pose, done = queue[done], done + 1
        move = move_of(dropped(columns, pose)) % _POSES
        if launches[move] == NO_POSE:
            launches[move] = pose
        for key in range(DOWN + 1):
            after = pressed(columns, pose, key)
            if parents[after % _POSES] == NO_POSE:
                parents[after % _POSES], keys[after % _POSES] = pose, key
                queue[count], count = after, count + 1
    return parents, keys, launches


@functools.lru_cache(maxsize=8)
def _searched(columns: bytes, start: int) -> tuple[Ints, Ints, Ints]:
    """One search serves all the moves of a piece."""
    return _search(np.frombuffer(columns, np.int64).copy(), start)


def keys_to(views: Views, move: int) -> list[str] | None:
    """The fewest keys that play a move in the first view, without gravity. None if it is out of reach."""
    view = np.array(views[:1], VIEW)[0]
    piece, holding = parts_of(move)[0], holds(view, move)
    start = spawned(view["columns"], piece) if holding else start_of(view)
    if start == NO_POSE or (holding and view["hold_used"]):
        return None
    parents, keys, launches = _searched(view["columns"].tobytes(), start)
    pose, path = launches[(move & ~HOLD) % _POSES], ["drop"]
    if pose == NO_POSE:
        return None
    while pose != start:
        path.append(KEYS[keys[pose % _POSES]])
        pose = parents[pose % _POSES]
    return ["hold"] * holding + path[::-1]
