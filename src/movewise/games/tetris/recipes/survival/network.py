"""The network. Its output is a board's *safety*: minus the logarithm of its discounted chance of losing."""

from torch import Tensor, nn

from movewise.learn.networks import Inputs, Network, stack


class Safety(Network):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(stack(inputs, width, width // 2), nn.Linear(width // 2, 1))

    def forward(self, boards: Tensor) -> Tensor:
        safeties: Tensor = self.layers(boards)
        return safeties[:, 0].float()

    def scores(self, inputs: Inputs) -> Tensor:
        return self.forward(inputs.moves)
