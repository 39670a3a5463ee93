"""The network. Its output is a position's *value*: the attack that is still to come, discounted."""

import torch
from torch import Tensor, nn

from movewise.games.modern_tetris.recipes.inputs import ACTIVE, ATTACK, FEATURES, FIRST_ACTIVE, LOST
from movewise.games.modern_tetris.recipes.native import SCALE
from movewise.games.modern_tetris.recipes.settings import HIDDEN, Shape
from movewise.learn.networks import Inputs, Network


class AttackValue(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.first = nn.Parameter(torch.randn(FEATURES.size, shape.width) * 0.5 / ACTIVE**0.5)
        self.second, self.last = nn.Linear(shape.width, HIDDEN), nn.Linear(HIDDEN, 1)

    def forward(self, sums: Tensor) -> Tensor:
        """The values of positions, from the sum of each one's rows of `first`."""
        values: Tensor = self.last(self.second(sums.relu()).relu())
        return SCALE * values[:, 0]

    def scores(self, inputs: Inputs) -> Tensor:
        rows = inputs.moves
        values = self.forward(self.first[rows[:, FIRST_ACTIVE:].long()].sum(dim=1))
        return rows[:, ATTACK] + self.shape.discount * values.masked_fill(
            rows[:, LOST] > 0, -self.shape.loss_cost
        )
