"""Tetris with one placement a move: the deal of pieces, the score and the two ways to top out."""

from typing import Literal

import numpy as np
from pydantic import Field

from movewise.core.arrays import Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.bits import as_int64, count_bits, lowest_bit
from movewise.core.game import ENDED, TRUNCATED, BoardGame, Measure
from movewise.core.kernel import kernel
from movewise.core.randomness import draw_below
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import ALL_PIECES, UNKNOWN, bag_after, piece_in
from movewise.core.turn import Turn
from movewise.games.tetris.board import VIEW, landing_row, lock, placements, stack_height
from movewise.games.tetris.features import count_holes
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_HEIGHT, MAX_PREVIEW, MAX_WIDTH

STATE = np.dtype(
    [
        ("seen", VIEW),
        ("key", np.uint64),
        ("lines", np.int64),
        ("score", np.int64),
        ("clears", np.int64, 4),  # how often one, two, three and four lines were cleared at once
        ("seat", np.int32),
        ("status", np.int32),
    ],
    align=True,
)
POINTS = np.array([0, 100, 300, 500, 800])
CLEARS = ("singles", "doubles", "triples", "tetrises")


class TetrisRules(Settings):
    width: int = Field(10, ge=4, le=MAX_WIDTH, description=f"Columns, 4 to {MAX_WIDTH}")
    height: int = Field(20, ge=4, le=MAX_HEIGHT, description=f"Rows, 4 to {MAX_HEIGHT}")
    preview: int = Field(1, ge=0, le=MAX_PREVIEW, description=f"Pieces shown ahead, 0 to {MAX_PREVIEW}")
    randomizer: Literal["uniform", "bag"] = Field(
        "uniform", description="uniform, or bag: each seven pieces are a permutation"
    )
    topout: Literal["spawn", "overflow"] = Field(
        "spawn", description="spawn: the new piece is blocked; overflow (the research rule): it fits nowhere"
    )
    max_pieces: int = Field(10_000, ge=0, le=10**15, description="Cut a game short after this many; 0: never")


class Tetris(BoardGame[TetrisRules]):
    """A move's reward is the number of lines that it clears."""

    name = "tetris"
    version = 1

    def empty_views(self, count: int) -> Views:
        """Empty boards under these rules, with no piece shown yet."""
        views, rules = np.zeros(count, VIEW), self.rules
        views["width"], views["height"], views["preview"] = rules.width, rules.height, rules.preview
        views["overflow"], views["bagged"] = rules.topout == "overflow", rules.randomizer == "bag"
        views["bag"], views["queue"] = ALL_PIECES, UNKNOWN
        return views

    def reset(self, keys: Keys) -> States:
        return self.sample(self.empty_views(len(keys)), keys)

    def views(self, states: States, rows: Ints) -> Views:
        return _views(states, rows, np.empty(len(rows), VIEW))

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        return _legal(views, True)

    def all_legal(self, views: Views) -> tuple[Ints, Ints]:
        return _legal(views, False)

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        return _apply(states, rows, moves, self.rules.max_pieces)

    def sample(self, views: Views, keys: Keys) -> States:
        states = np.zeros(len(views), STATE)
        states["seen"], states["key"] = views, keys
        _deal_all(states)
        return states

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        heights, holes = _heights_and_holes(states)
        clears = states["clears"].sum(axis=1)
        shares = states["clears"] / np.maximum(clears, 1)[:, None]
        return {
            "lines": Measure("count", states["lines"]),
            "pieces": Measure("count", states["seen"]["pieces"]),
            "score": Measure("count", states["score"]),
            "survived": Measure("share", states["status"] == TRUNCATED),
            "final_height": Measure("count", heights),
            "final_holes": Measure("count", holes),
            **{name: Measure("share", shares[:, i], clears) for i, name in enumerate(CLEARS)},
        }

    def afterstates(self, turn: Turn) -> tuple[Views, Floats]:
        """The preview has moved up, and its last place is unknown."""
        after = turn.views.take(turn.owners)
        return after, _play_all(after, turn.moves)

    def outcomes(self, afterstates: Views) -> tuple[Views, Floats, Ints]:
        """Each piece that can fill the first unknown place. An outcome with no legal move is a lost game."""
        counts = np.bitwise_count(afterstates["bag"]).astype(np.int64)
        offsets = np.concatenate([[0], counts.cumsum()])
        views = afterstates.take(np.repeat(np.arange(len(counts)), counts))
        _show_each(views, offsets)
        return views, np.repeat((1 / counts).astype(np.float32), counts), offsets


@kernel
def _show(view: Record, place: int, number: int) -> None:
    """Put the bag's piece of that number in a place of the queue."""
    piece = piece_in(as_int64(view.bag), number)
    view.queue[place] = piece
    if view.bagged:
        view.bag = bag_after(as_int64(view.bag), piece)


@kernel
def deal(state: Record) -> None:
    """Fill the unknown places of the queue. Piece N comes from draw N, whatever the length of the preview."""
    view = state.seen
    for place in range(view.preview + 1):
        if view.queue[place] == UNKNOWN:
            _show(view, place, draw_below(state.key, view.pieces + place, count_bits(view.bag)))


@kernel
def _use_piece(view: Record) -> None:
    for place in range(view.preview):
        view.queue[place] = view.queue[place + 1]
    view.queue[view.preview] = UNKNOWN
    view.pieces += 1
    view.falling = view.missed = 0


@kernel
def settle(state: Record, shape: int, column: int, row: int, cap: int) -> int:
    """Lock the piece where it is, score, and bring on the next. Returns the lines cleared."""
    lines = lock(state.seen, shape, column, row)[0]
    state.lines += lines
    state.score += POINTS[min(lines, 4)]  # a user's board can hold rows that were full already
    if lines:
        state.clears[min(lines, 4) - 1] += 1
    _use_piece(state.seen)
    deal(state)
    if 0 < cap <= state.seen.pieces:
        state.status = TRUNCATED
    elif placements(state.seen) == 0:
        state.status = ENDED
    return lines


@kernel
def _apply(states: States, rows: Ints, moves: Ints, cap: int) -> Floats:
    rewards = np.empty((len(rows), 1), np.float32)
    for i in range(len(rows)):
        state, shape, column = states[rows[i]], moves[i] // MAX_WIDTH, moves[i] % MAX_WIDTH
        rewards[i, 0] = settle(state, shape, column, landing_row(state.seen, shape, column), cap)
    return rewards


@kernel
def _views(states: States, rows: Ints, views: Views) -> Views:
    for i in range(len(rows)):
        views[i] = states[rows[i]].seen
    return views


@kernel
def _legal(views: Views, in_reach: bool) -> tuple[Ints, Ints]:
    moves = np.empty(len(views) * 4 * MAX_WIDTH, np.int64)
    offsets, count = np.zeros(len(views) + 1, np.int64), 0
    for i in range(len(views)):
        found = placements(views[i]) & ~(views[i].missed if in_reach else 0)
        while found:
            moves[count] = FIRST_SHAPE[views[i].queue[0]] * MAX_WIDTH + lowest_bit(found)
            found &= found - 1
            count += 1
        offsets[i + 1] = count
    return moves[:count], offsets


@kernel
def _heights_and_holes(states: States) -> tuple[Ints, Ints]:
    heights, holes = np.empty(len(states), np.int64), np.empty(len(states), np.int64)
    for i in range(len(states)):
        heights[i], holes[i] = stack_height(states[i].seen), count_holes(states[i].seen)
    return heights, holes


@kernel
def _deal_all(states: States) -> None:
    for i in range(len(states)):
        deal(states[i])


@kernel
def _play_all(views: Views, moves: Ints) -> Floats:
    lines = np.empty(len(moves), np.float32)
    for i in range(len(moves)):
        shape, column = moves[i] // MAX_WIDTH, moves[i] % MAX_WIDTH
        lines[i] = lock(views[i], shape, column, landing_row(views[i], shape, column))[0]
        _use_piece(views[i])
    return lines


@kernel
def _show_each(views: Views, offsets: Ints) -> None:
    for i in range(len(offsets) - 1):
        for j in range(offsets[i], offsets[i + 1]):
            place = 0
            while place < views[j].preview and views[j].queue[place] != UNKNOWN:
                place += 1
            _show(views[j], place, j - offsets[i])
