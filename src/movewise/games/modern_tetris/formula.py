"""The baseline: a weighted sum of a board's measures. It stacks for fours, and knows nothing of spins."""

import numpy as np

from movewise.core.arrays import Floats, Views
from movewise.games.modern_tetris.measures import MEASURES, measures
from movewise.games.modern_tetris.search import Judge

# In lines of attack, and in the order of `MEASURES`. They were set by hand.
_WEIGHTS = np.array([-0.02, -2.5, -0.15, -0.25, -0.1, 1.0], np.float32)
_HEIGHT = list(MEASURES).index("max_height")
_SAFE_HEIGHT, _FOR_EACH_ROW_ABOVE, _LOST = 10, -1.0, -1000.0


class Formula(Judge):
    batch = 64

    def values(self, after: Views) -> Floats:
        rows = measures(after).astype(np.float32)
        danger = np.maximum(rows[:, _HEIGHT] - _SAFE_HEIGHT, 0)
        values: Floats = (rows * _WEIGHTS).sum(axis=1) + _FOR_EACH_ROW_ABOVE * danger
        values[after["lost"]] = _LOST
        return values
