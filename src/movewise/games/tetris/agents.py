"""Linear players: the four published ones, and those that `evolve` finds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats
from movewise.core.game import Game
from movewise.core.turn import Turn
from movewise.games.tetris.features import FEATURES, feature_rows, linear_scores

#: From Scherrer et al., JMLR 2015: the weights of `FEATURES`, and whether a well counts as its whole run.
PUBLISHED: Mapping[str, tuple[Sequence[float], bool]] = {
    "dellacherie": ((-1, 1, -1, -1, -4, -1, 0, 0, 0), False),
    "bcts": ((-12.63, 6.60, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04, 0), False),
    "dt10": ((-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27), True),
    "dt20": ((-2.68, 1.38, -2.41, -6.32, 2.03, -2.71, -0.43, -9.48, 0.89), True),
}


def named_features(names: Sequence[str], rows: Floats) -> list[dict[str, Any]]:
    """Rows of features as `explain` gives them."""
    return [
        {
            "features": {
                name: value if value % 1 else int(value) for name, value in zip(names, row, strict=True)
            }
        }
        for row in rows.tolist()
    ]


def explain_board(turn: Turn, whole_runs: bool = True) -> list[dict[str, Any]]:
    """The nine features of each move."""
    return named_features(FEATURES, feature_rows(turn.views, turn.moves, turn.offsets, whole_runs))


class LinearAgent(Agent):
    """Scores a placement by a weighted sum of the nine features. It does not look at the preview."""

    def __init__(self, game: Game[Any], weights: Sequence[float] | Floats, whole_runs: bool = True) -> None:
        super().__init__(game)
        self.weights, self.whole_runs = np.array(weights, np.float32).reshape(len(FEATURES)), whole_runs

    def score(self, turn: Turn) -> Floats:
        return linear_scores(turn.views, turn.moves, turn.offsets, self.weights, self.whole_runs)

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return explain_board(turn, self.whole_runs)
