"""Adam, the optimiser that every network can use."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from movewise.core.arrays import Array
from movewise.core.errors import UserError


class FlatAdam:
    """Adam over one flat vector that holds all of a network's weights, with one flat gradient beside it.

    Averaging, clipping and stepping are then a single operation each, however many layers there are.
    """

    def __init__(self, network: nn.Module, state: Mapping[str, Array] | None = None) -> None:
        parameters = list(network.parameters())
        self.weights = nn.utils.parameters_to_vector(parameters).detach()
        self.gradient = self.weights.grad = torch.zeros_like(self.weights)
        sizes = [parameter.numel() for parameter in parameters]
        for parameter, data, grad in zip(
            parameters, self.weights.split(sizes), self.gradient.split(sizes), strict=True
        ):
            parameter.data, parameter.grad = data.view_as(parameter), grad.view_as(parameter)
        self._adam = torch.optim.Adam([self.weights], betas=(0.9, 0.99), eps=1e-6, fused=True)
        if state and "adam.step" in state:
            moments = {
                name: self.weights.new_tensor(state[f"adam.{name}"])
                for name in ("step", "exp_avg", "exp_avg_sq")
            }
            if {moments["exp_avg"].shape, moments["exp_avg_sq"].shape} != {self.weights.shape}:
                raise UserError(
                    "The run's optimiser state does not fit its model. Start a new run with --init."
                )
            self._adam.state[self.weights] = moments

    def step(self, learning_rate: float, longest: float) -> None:
        """Shorten the gradient to `longest`, take a step and clear it."""
        length = torch.linalg.vector_norm(self.gradient)
        self.gradient *= (longest / (length + 1e-12)).clamp(max=1.0)
        self._adam.param_groups[0]["lr"] = learning_rate
        self._descend()
        self.gradient.zero_()

    def state(self) -> dict[str, Array]:
        """What to pass back in, to go on from here."""
        return {f"adam.{name}": value.numpy(force=True).copy() for name, value in self._moments.items()}

    @property
    def _moments(self) -> dict[str, Tensor]:
        moments: dict[str, Tensor] = self._adam.state[self.weights]
        return moments

    def _descend(self) -> None:
        self._adam.step()
