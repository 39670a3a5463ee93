"""The situational score: a formula for how promising a board looks."""

from typing import Annotated

import numpy as np
from pydantic import Field

from movewise.core.arrays import Array, Floats, Ints, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.core.settings import Settings
from movewise.games.g2048.rules import LEFT, LINES, UP

Weight = Annotated[float, Field(ge=-1e6, le=1e6, description="Its weight in the situational score")]


class SituationWeights(Settings):
    empty_cells: Weight = 10.0
    longest_chain: Weight = 15.0
    largest_log2: Weight = 5.0
    monotonicity_penalty: Weight = -1.0


PARTS = tuple(SituationWeights.model_fields)
USUAL_WEIGHTS = SituationWeights()


def situational_scores(views: Views, weights: SituationWeights = USUAL_WEIGHTS) -> Floats:
    """The situational score of each view."""
    return np.asarray(situational_parts(views) @ [getattr(weights, part) for part in PARTS], np.float32)


def gauges(boards: Views) -> dict[str, float]:
    """For a run's log: how the games in progress look."""
    return {"situation": float(situational_scores(boards).mean())}


@kernel
def situational_parts(views: Views) -> Ints:
    """The `PARTS` before weighting, a row for each view."""
    parts, chains = np.zeros((len(views), 4), np.int64), np.empty(16, np.int64)
    for i in range(len(views)):
        cells = views[i].cells
        for cell in range(16):
            parts[i, 0] += cells[cell] == 0
            parts[i, 2] = max(parts[i, 2], cells[cell])
        parts[i, 1] = _longest_chain(cells, parts[i, 2], chains)
        parts[i, 3] = _monotonicity_penalty(cells)
    return parts


@kernel
def _longest_chain(cells: Array, largest: int, chains: Ints) -> int:
    """The most tiles on a path of neighbours in which each is half the one before.

    `chains` receives the longest path from each tile. Small tiles come first: larger ones build on them.
    """
    longest = 0
    for rank in range(1, largest + 1):
        for cell in range(16):
            if cells[cell] != rank:
                continue
            chains[cell] = 1
            for other in (cell - 4, cell + 4, cell - (cell % 4 > 0), cell + (cell % 4 < 3)):
                if rank > 1 and 0 <= other < 16 and cells[other] == rank - 1:
                    chains[cell] = max(chains[cell], chains[other] + 1)
            longest = max(longest, chains[cell])
    return longest


@kernel
def _monotonicity_penalty(cells: Array) -> int:
    """Over all rows and columns, the smaller of the total rise and the total fall. Empty is rank 0."""
    penalty = 0
    for move in (UP, LEFT):
        for line in range(4):
            rise, fall = 0, 0
            for step in range(3):
                change = as_int64(cells[LINES[move, line, step + 1]]) - cells[LINES[move, line, step]]
                rise, fall = rise + max(change, 0), fall + max(-change, 0)
            penalty += min(rise, fall)
    return penalty
