"""What every learner of a PyTorch network shares: threads, precision, weights and the optimiser."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.model import Model
from movewise.core.randomness import stream_key

Network = TypeVar("Network", bound=nn.Module)

_GLOBAL_GENERATOR = threading.Lock()


def single_threaded() -> None:
    """Keep PyTorch on the calling thread. Our own threads fill the cores, and results then repeat exactly."""
    if torch.get_num_threads() != 1:
        torch.set_num_threads(1)


def use_bfloat16(precision: str) -> bool:
    """Whether to multiply in bfloat16. Without units for it, it is several times slower than float32."""
    probes = (
        getattr(torch.cpu, name, bool) for name in ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    )
    return precision == "bfloat16" or (precision == "auto" and any(probe() for probe in probes))


def stack(*sizes: int) -> nn.Sequential:
    """Linear layers between the sizes, each followed by a ReLU."""
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


@contextlib.contextmanager
def _own_generator() -> Iterator[None]:
    """Layers draw their first weights from PyTorch's global generator, which we leave as we found it."""
    with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
        yield


def new_network(build: Callable[[], Network], seed: int) -> Network:
    """A network whose first weights follow from the seed."""
    with _own_generator():
        torch.default_generator.manual_seed(int(stream_key(seed, "train", "weights")))
        return build()


def stored_network(build: Callable[[], Network], model: Model) -> Network:
    """A network with a model's weights, which may be stored at a lower precision."""
    network = new_network(build, 0)
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    network.load_state_dict(
        {name: torch.tensor(model.tensor(name, shape, np.floating)) for name, shape in shapes.items()}
    )
    return network


def weights_of(network: nn.Module) -> dict[str, Array]:
    """A copy of the weights, for a `Model`."""
    return {name: tensor.numpy(force=True).copy() for name, tensor in network.state_dict().items()}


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
                name: torch.tensor(state[f"adam.{name}"]) for name in ("step", "exp_avg", "exp_avg_sq")
            }
            if moments["exp_avg"].shape != self.weights.shape:
                raise UserError(
                    "The run's optimiser state does not fit its model. Start a new run with --init."
                )
            self._adam.state[self.weights] = moments

    def step(self, learning_rate: float, longest: float) -> Tensor:
        """Shorten the gradient to `longest`, take a step and clear it. Returns the gradient's length."""
        length: Tensor = torch.linalg.vector_norm(self.gradient)
        self.gradient *= (longest / (length + 1e-12)).clamp(max=1.0)
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        self.gradient.zero_()
        return length

    def state(self) -> dict[str, Array]:
        """What to pass back in, to go on from here."""
        return {
            f"adam.{name}": value.numpy(force=True).copy()
            for name, value in self._adam.state[self.weights].items()
        }
