"""Your own network, taught by `expectimax`: python examples/my_network.py runs/mine"""

import sys

import numpy as np
from torch import nn

import movewise
from movewise import extend


class Tiles(extend.Encoder):
    def observe(self, turn):  # a row for each decision, which we do not need, and a row for each move
        boards, gains = movewise.make_game("2048").afterstates(turn)
        rows = np.column_stack([boards["cells"] / 4, boards["cells"] == 0, np.log1p(gains)])
        return extend.Observation(np.zeros((len(turn), 1), np.float32), rows.astype(np.float32), turn.offsets)


class Mine(extend.Network):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(33, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1)
        )

    def scores(self, inputs):
        return self.layers(inputs.moves)[:, 0].float()


extend.add_imitation("2048", "mine", Tiles(), Mine, teacher="expectimax:depth=1", temperature=100)

if __name__ == "__main__":
    trained = movewise.train("2048", recipe="mine", steps=500_000, out=sys.argv[1])
    print(movewise.evaluate("2048", trained.run).results[0].metrics["score"])
