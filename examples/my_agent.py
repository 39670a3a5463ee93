"""Your own agent: movewise eval 2048 examples/my_agent.py:Corner"""

import numpy as np

import movewise

# What a tile is worth in each cell: most in the top left corner, and less along a snake from there.
SNAKE = 0.5 ** np.array([0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12])


class Corner(movewise.Agent):
    """Keeps its large tiles in a corner."""

    def score(self, turn: movewise.Turn) -> np.ndarray:
        # A turn holds many games at once. Return one number for each of all their moves.
        boards, gains = self.game.afterstates(turn)
        ranks = boards["cells"]  # a row of 16 for each move: 0 is empty, 1 is a 2, 2 is a 4, ...
        return gains + (2.0**ranks * (ranks > 0)) @ SNAKE + 8 * (ranks == 0).sum(axis=1)
