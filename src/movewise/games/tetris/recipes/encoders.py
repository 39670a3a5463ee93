"""What Tetris's networks read, and the rewards that they learn from. Stored models depend on the layouts."""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Record, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.columns import column_height
from movewise.core.turn import Turn
from movewise.games.tetris.board import landing_row, lock, stack_height
from movewise.games.tetris.features import count_holes, step_up
from movewise.games.tetris.keys import falling_pose
from movewise.games.tetris.pieces import COLUMN_BITS, MAX_WIDTH, WIDTH
from movewise.games.tetris.recipes.presses import PRESSES
from movewise.games.tetris.recipes.settings import LineRewards, RewardSettings
from movewise.games.tetris.recipes.usual import USUAL, put_usual
from movewise.learn.features import FeatureTable, Field
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder, Tables
from movewise.learn.rows import put_choice, put_number

VERSION = 1

#: A move's row is `AFTERSTATE`, and then `AFTERSTATE_COLUMN` for each column from the left.
AFTERSTATE = FeatureTable(
    ("line_reward", 1, "The reward for the lines that the move clears"),
    ("usual", USUAL, "Divided by 8"),
    ("stack_height", 1, "The height of the highest column, divided by 8"),
)
AFTERSTATE_COLUMN = FeatureTable(
    ("height", 1, "The column's height, divided by 8"),
    ("step_up", 1, "Half the step up to the column on its right, up to 2"),
    ("step_down", 1, "Half the step down to the column on its right, up to 2"),
)
UNUSED = FeatureTable(("unused", 1, "Always 0"))


def cell_features(width: int, height: int) -> FeatureTable:
    """The row of a decision, for a network that reads the cells."""
    return FeatureTable(
        ("cells", width * height, "Whether each cell is full, column by column from the floor"),
        ("piece", len(PIECES), "Which piece is to be placed"),
    )


class CellEncoder(PolicyEncoder):
    """A decision is the board's cells, column by column, and then the piece. A move names its output."""

    version = VERSION

    def __init__(self, width: int, height: int, presses: bool) -> None:
        self.features, self.presses = cell_features(width, height), presses
        self.size = self.features.size
        output = FeatureTable(("output", 1, "The number of the move, among the network's outputs"))
        self.tables = Tables(self.features, output, FeatureTable())
        inside = (np.arange(MAX_WIDTH) + WIDTH[:, None] <= width).ravel()
        self.output_of = np.arange(PRESSES) if presses else np.cumsum(inside) - 1
        self.outputs = int(self.output_of[-1]) + 1

    def observe(self, turn: Turn) -> Observation:
        cells = _cells(turn.views, self.size, self.features.cells, self.features.piece, self.presses)
        return Observation(cells, self.output_of[turn.moves][:, None], turn.offsets)


class AfterstateEncoder(PolicyEncoder):
    """A move is its reward for lines, and then the board that it leaves. A decision adds nothing."""

    version = VERSION

    def __init__(self, width: int, rewards: LineRewards | None = None) -> None:
        self.line_rewards = (rewards or LineRewards()).by_lines()
        self.size = AFTERSTATE.size - AFTERSTATE.line_reward.width + AFTERSTATE_COLUMN.size * width
        skyline = ("skyline", AFTERSTATE_COLUMN.size * width, "Each column's height and steps")
        self.tables = Tables(UNUSED, AFTERSTATE.joined(skyline), FeatureTable())

    def observe(self, turn: Turn) -> Observation:
        size = AFTERSTATE.line_reward.width + self.size
        rows = _afterstates(turn.views, turn.moves, turn.offsets, size, self.line_rewards)
        return Observation(np.zeros((len(turn), 1), np.uint8), rows, turn.offsets)


def shaped_reward(
    settings: RewardSettings, before: Views, after: Views, lines: Floats, lost: Bools
) -> Floats:
    """What a move earns in training."""
    reward: Floats = settings.by_lines()[lines.astype(np.int64)]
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
def _cells(views: Views, size: int, cells: Field, piece: Field, with_piece: bool) -> Array:
    rows = np.zeros((len(views), size), np.uint8)
    for i in range(len(views)):
        view, inputs = views[i], rows[i]
        shape, column, row = falling_pose(view)
        for x in range(view.width):
            bits = view.columns[x]
            if with_piece and 0 <= x - column < WIDTH[shape]:
                bits |= COLUMN_BITS[shape, x - column] << row
            for y in range(min(column_height(bits), view.height)):
                put_number(inputs, cells, x * view.height + y, bits >> y & 1)
        put_choice(inputs, piece, as_int64(view.queue[0]))
    return rows


@kernel
def _afterstates(views: Views, moves: Ints, offsets: Ints, size: int, line_rewards: Floats) -> Floats:
    rows, scratch = np.zeros((len(moves), size), np.float32), np.empty(1, views.dtype)
    for i in range(len(views)):
        for j in range(offsets[i], offsets[i + 1]):
            scratch[0] = views[i]
            after, shape, column = scratch[0], moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH
            lines = lock(after, shape, column, landing_row(after, shape, column))[0]
            _put_afterstate(rows[j], after, line_rewards[min(lines, 4)])
    return rows


@inline_kernel
def _put_afterstate(row: Floats, board: Record, line_reward: float) -> None:
    put_number(row, AFTERSTATE.line_reward, 0, line_reward)
    put_usual(row, AFTERSTATE.usual, board, 8)
    put_number(row, AFTERSTATE.stack_height, 0, stack_height(board) / 8)
    for x in range(board.width):
        block = row[AFTERSTATE.size + AFTERSTATE_COLUMN.size * x :]
        step = step_up(board, x) if x + 1 < board.width else 0
        put_number(block, AFTERSTATE_COLUMN.height, 0, column_height(board.columns[x]) / 8)
        put_number(block, AFTERSTATE_COLUMN.step_up, 0, min(max(step, 0), 4) / 2)
        put_number(block, AFTERSTATE_COLUMN.step_down, 0, min(max(-step, 0), 4) / 2)
