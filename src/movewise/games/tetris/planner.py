"""The planner: a fixed formula over nine terms, with a look at the next piece."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints, Record, Views
from movewise.core.bits import count_bits
from movewise.core.errors import UserError
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import UNKNOWN
from movewise.core.tetrominoes.columns import holes_of
from movewise.core.turn import Turn, best_of_each
from movewise.games.tetris.agents import named_features
from movewise.games.tetris.board import landing_row, lock, stack_height
from movewise.games.tetris.features import board_features, count_holes, step_up
from movewise.games.tetris.pieces import COLUMN_BITS, MAX_WIDTH, WIDTH
from movewise.games.tetris.rules import Tetris

TERMS = (
    *("cleared", "new_holes", "cells_above_holes", "holes", "max_height", "bumpiness", "landing_height"),
    *("other_wells", "well_bonus"),
)
_ABOVE_HOLES = TERMS.index("cells_above_holes")
_LOW_STACK = 4  # rows; this also caps the bonus
_LOST = -10_000.0  # as the next piece's best score, when it has no placement

_NOTHING_TO_LOOK_AT = Phrase(
    "nothing_to_look_at",
    "lookahead=1 needs a next piece to look at. Use lookahead=0, or --rule preview=1.",
    "向前看需要知道下一个方块。请改用 lookahead=0，或至少预览一个方块。",
)


Weight = Annotated[float, Field(ge=-100, le=100, description="The weight of this term in the formula")]


class PlannerOptions(Settings):
    lookahead: int | None = Field(
        None, ge=0, le=1, description="1: add the next piece's best score; by default when there is a preview"
    )
    lookahead_weight: float = Field(0.7, ge=0, le=100, description="How much that score counts")
    cleared: Weight = 1.0
    new_holes: Weight = -4.0
    cells_above_holes: Weight = -3.0
    holes: Weight = -0.36
    max_height: Weight = -1.0
    bumpiness: Weight = -0.30
    landing_height: Weight = -0.70
    other_wells: Weight = -0.40
    well_bonus: Weight = 0.30


class Planner(Agent):
    """Scores a placement by the formula, plus a share of the best score of the next piece if it is shown."""

    game: Tetris
    batch = 128

    def __init__(self, game: Tetris, options: PlannerOptions) -> None:
        super().__init__(game)
        if options.lookahead and not game.rules.preview:
            raise UserError(_NOTHING_TO_LOOK_AT())
        self.lookahead = options.lookahead != 0
        self.lookahead_weight = options.lookahead_weight
        self.weights = np.array([getattr(options, term) for term in TERMS], np.float64)

    def score(self, turn: Turn) -> Floats:
        scores = _plan(turn.views, turn.moves, turn.offsets, self.weights)[0]
        if self.lookahead:
            places, replies = self._replies(turn)
            scores[places] += self.lookahead_weight * replies
        return scores

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        reasons = named_features(TERMS, _plan(turn.views, turn.moves, turn.offsets, self.weights)[1])
        if self.lookahead:
            for place, reply in zip(*self._replies(turn), strict=True):
                reasons[place]["lookahead"] = float(reply)
        return reasons

    def _replies(self, turn: Turn) -> tuple[Ints, Floats]:
        """The moves after which the next piece is known, and its best score after each."""
        after = self.game.afterstates(turn)[0]
        places = np.flatnonzero(after["queue"][:, 0] != UNKNOWN)
        views = after.take(places)
        moves, offsets = self.game.legal(views)
        return places, best_of_each(_plan(views, moves, offsets, self.weights)[0], offsets, _LOST)


@kernel
def _surface(view: Record) -> tuple[int, int, int]:
    """The terms `bumpiness`, `other_wells` and `well_bonus`. docs/games/tetris.md defines them."""
    wells, before = 0, -view.height  # the step down from the wall
    for x in range(view.width):
        step = step_up(view, x) if x + 1 < view.width else view.height
        wells += max(0, min(-before, step)) ** 2  # a column lower than both its neighbours
        before = step
    kept = max(0, step_up(view, 0), -step_up(view, view.width - 2))  # the deeper of the two edge wells
    if stack_height(view) > _LOW_STACK or count_holes(view):
        kept = 0
    # Every row has two changes between full and empty, even with a well in it. So the kept one costs nothing.
    return board_features(view, False)[0] - 2 * view.height, wells - kept**2, kept


@kernel
def _plan(views: Views, moves: Ints, offsets: Ints, weights: Array) -> tuple[Floats, Floats]:
    """Each move's score without lookahead, and its terms."""
    scores, terms = np.empty(len(moves), np.float32), np.empty((len(moves), len(weights)), np.float32)
    scratch = np.empty(1, views.dtype)
    for i in range(len(views)):
        view, after = views[i], scratch[0]
        holes_before, care = count_holes(view), max(0.2, 1 - stack_height(view) / 16)
        for j in range(offsets[i], offsets[i + 1]):
            shape, column, above = moves[j] // MAX_WIDTH, moves[j] % MAX_WIDTH, 0
            for x in range(WIDTH[shape]):
                above += count_bits(COLUMN_BITS[shape, x]) if holes_of(view.columns[column + x]) else 0
            scratch[0] = view
            row = landing_row(view, shape, column)
            cleared = lock(after, shape, column, row)[0]
            holes, top = count_holes(after), stack_height(after)
            bumpiness, wells, bonus = _surface(after)
            found = cleared, holes - holes_before, above, holes, top, bumpiness, row, wells, bonus
            total = 0.0
            for k, term in enumerate(found):
                terms[j, k] = term
                total += weights[k] * term * (care if k == _ABOVE_HOLES else 1.0)
            scores[j] = total
    return scores, terms
