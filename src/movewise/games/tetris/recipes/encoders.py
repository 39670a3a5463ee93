"""What Tetris's networks read, and the rewards that they learn from. Stored models depend on the layouts."""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Views
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.tetris.board import column_height, landing_row, lock, stack_height
from movewise.games.tetris.features import board_features, count_holes, step_up
from movewise.games.tetris.keys import falling_pose
from movewise.games.tetris.pieces import COLUMN_BITS, MAX_WIDTH, PIECES, WIDTH
from movewise.games.tetris.recipes.presses import PRESSES
from movewise.games.tetris.recipes.settings import RewardSettings
from movewise.learn.observation import Encoder, Observation

VERSION = 1
LINE_REWARDS = np.array([0, 1, 3, 6, 10], np.float32)


class CellEncoder(Encoder):
    """A decision is the board's cells, column by column, and then the piece. A move names its output."""

    version = VERSION

    def __init__(self, width: int, height: int, presses: bool) -> None:
        self.size, self.presses = width * height + len(PIECES), presses
        inside = (np.arange(MAX_WIDTH) + WIDTH[:, None] <= width).ravel()
        self.output_of = np.arange(PRESSES) if presses else np.cumsum(inside) - 1
        self.outputs = int(self.output_of[-1]) + 1

    def observe(self, turn: Turn) -> Observation:
        cells = _cells(turn.views, self.size, self.presses)
        return Observation(cells, self.output_of[turn.moves][:, None], turn.offsets)


class AfterstateEncoder(Encoder):
    """A move is its reward for lines, and then the board that it leaves. A decision adds nothing."""

    version = VERSION

    def __init__(self, width: int) -> None:
        self.size = 8 + 3 * width

    def observe(self, turn: Turn) -> Observation:
        rows = _afterstates(turn.views, turn.moves, turn.offsets, 1 + self.size)
        return Observation(np.zeros((len(turn), 1), np.uint8), rows, turn.offsets)


def shaped_reward(
    settings: RewardSettings, before: Views, after: Views, lines: Floats, lost: Bools
) -> Floats:
    """What a move earns in training."""
    reward: Floats = LINE_REWARDS[lines.astype(np.int64)]
    if settings.reward != "lines":
        now = _faults(after)
        counted = now - _faults(before)
        if settings.reward == "totals":
            counted[:, 0], counted[:, 1:] = counted[:, 0].clip(min=0), now[:, 1:]
        reward -= counted @ [settings.height_cost, settings.hole_cost, settings.bump_cost]
        reward -= settings.move_cost + settings.loss_cost * lost
    return reward


def too_high(settings: RewardSettings, views: Views, progress: float) -> Bools:
    """A beginner fills the board with rubbish that a good player never meets, so little is learned there."""
    ceiling = settings.ceiling + progress * (views["height"] - settings.ceiling)
    high: Bools = _faults(views)[:, 0] > ceiling
    return high & (settings.ceiling > 0)


@kernel
def _faults(views: Views) -> Ints:
    """Each board's height, holes and bumpiness."""
    faults = np.zeros((len(views), 3), np.int64)
    for i in range(len(views)):
        faults[i, 0], faults[i, 1] = stack_height(views[i]), count_holes(views[i])
        for x in range(views[i].width - 1):
            faults[i, 2] += abs(step_up(views[i], x))
    return faults


@kernel
def _cells(views: Views, size: int, with_piece: bool) -> Array:
    rows = np.zeros((len(views), size), np.uint8)
    for i in range(len(views)):
        view = views[i]
        shape, column, row = falling_pose(view)
        for x in range(view.width):
            bits = view.columns[x]
            if with_piece and 0 <= x - column < WIDTH[shape]:
                bits |= COLUMN_BITS[shape, x - column] << row
            for y in range(min(column_height(bits), view.height)):
                rows[i, x * view.height + y] = bits >> y & 1
        rows[i, view.width * view.height + view.queue[0]] = 1
    return rows


@kernel
def _afterstates(views: Views, moves: Ints, offsets: Ints, size: int) -> Floats:
    rows, scratch = np.zeros((len(moves), size), np.float32), np.empty(1, views.dtype)
    for i in range(len(views)):
        for j in range(offsets[i], offsets[i + 1]):
            scratch[0] = views[i]
            after, shape, column = scratch[0], moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH
            rows[j, 0] = LINE_REWARDS[
                min(lock(after, shape, column, landing_row(after, shape, column))[0], 4)
            ]
            for k, feature in enumerate(board_features(after, True)):
                rows[j, 1 + k] = feature / 8
            rows[j, 1] -= after.height / 4  # what an empty board has
            rows[j, 2] -= after.width / 8
            rows[j, 8] = stack_height(after) / 8
            for x in range(after.width):
                step = step_up(after, x) if x + 1 < after.width else 0
                rows[j, 9 + 3 * x] = column_height(after.columns[x]) / 8
                rows[j, 10 + 3 * x], rows[j, 11 + 3 * x] = min(max(step, 0), 4) / 2, min(max(-step, 0), 4) / 2
    return rows
