"""Adam over one flat vector that holds all of a network's weights.

The weights are dealt out into shares, so that each thread of a team takes one share's step.
"""

import math
from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.messages import Phrase

MEAN_DECAY, VARIANCE_DECAY, EPSILON = 0.9, 0.99, 1e-6
SMALL = 2048  # weights. A share reads and moves its small blocks all at once, since each call takes time

_OPTIMISER_MISFIT = Phrase(
    "optimiser_misfit",
    "The run's optimiser state does not fit its model. Start a new run with --init.",
    "这次训练的优化器状态与模型不符。请用 --init 开始新的训练。",
)


class Block:
    """One parameter of the network, with Adam's running mean and variance of its gradient."""

    gradient: Tensor  # these four are views of its share's vectors
    direction: Tensor  # the gradient as Adam sees it, and then Adam's step
    mean: Tensor
    variance: Tensor

    def __init__(self, start: int, weights: Tensor) -> None:
        self.span, self.weights = slice(start, start + weights.numel()), weights

    @property
    def cost(self) -> int:
        """Of a step, to balance the shares."""
        return self.weights.numel()

    def read(self, steps: int) -> None:
        """Set `direction` from `gradient`. `steps` counts from 1, and starts again on resuming."""
        self.direction.copy_(self.gradient)

    def move(self, length: float) -> None:
        """Move the weights by `length` times `direction`."""
        self.weights.add_(self.direction, alpha=length)

    def moments(self) -> tuple[Tensor, Tensor]:
        """The mean and the variance by weight, as they are stored."""
        return self.mean, self.variance


class _Share:
    """Some blocks, whose moments lie side by side so that each line of Adam is one operation."""

    def __init__(self, blocks: list[Block], weights: Tensor) -> None:
        self.blocks, self.steps, self.gradient = blocks, 0, torch.zeros_like(weights)
        small = [block for block in blocks if type(block) is Block and block.weights.numel() <= SMALL]
        self.large = [block for block in blocks if block not in small]
        ordered = [*small, *self.large]
        sizes = [block.weights.numel() for block in ordered]
        self.direction, self.mean, self.variance = vectors = [weights.new_zeros(sum(sizes)) for _ in range(3)]
        for block, *parts in zip(
            ordered, *(vector.split_with_sizes(sizes) for vector in vectors), strict=True
        ):
            block.direction, block.mean, block.variance = (part.view_as(block.weights) for part in parts)
            block.gradient = self.gradient[block.span].view_as(block.weights)
        places = [torch.arange(block.span.start, block.span.stop) for block in small]
        self.small_places = torch.cat([torch.arange(0), *places]).to(weights.device)
        self.small_direction = self.direction[: len(self.small_places)]


class Optimiser:
    """The network's parameters become views of `weights`. `make_block` may be SOAP's in place of `Block`."""

    def __init__(
        self,
        network: nn.Module,
        state: Mapping[str, Array] | None = None,
        shares: int = 1,
        make_block: Callable[[int, Tensor], Block] = Block,
        weight_decay: float = 0.0,
    ) -> None:
        self.weight_decay = weight_decay
        self.weights = nn.utils.parameters_to_vector(network.parameters()).detach()
        self._blocks, start = [], 0
        for parameter, data in parameter_views(network, self.weights):
            parameter.data = data
            self._blocks.append(make_block(start, data))
            start += data.numel()
        dealt: list[list[Block]] = [[] for _ in range(shares)]
        for block in sorted(self._blocks, key=lambda block: -block.cost):
            min(dealt, key=lambda blocks: sum(each.cost for each in blocks)).append(block)
        self._shares = [_Share(blocks, self.weights) for blocks in dealt]
        self._earlier_steps = 0
        if state and "adam.step" in state:
            self._restore(state)

    @property
    def steps(self) -> int:
        """Over the run's whole life."""
        return self._earlier_steps + self._shares[0].steps

    def gradient(self, share: int = 0) -> Tensor:
        """Where a share reads the flat gradient of all the weights. Fill it before each step."""
        return self._shares[share].gradient

    def step(self, learning_rate: float, share: int = 0) -> None:
        """Move one share of the weights."""
        own = self._shares[share]
        own.steps += 1
        torch.index_select(own.gradient, 0, own.small_places, out=own.small_direction)
        for block in own.large:
            block.read(own.steps)
        # Both moments start at 0, and these corrections make up for that.
        mean_correction, variance_correction = (
            1 - decay ** (self._earlier_steps + own.steps) for decay in (MEAN_DECAY, VARIANCE_DECAY)
        )
        own.mean.lerp_(own.direction, 1 - MEAN_DECAY)
        own.variance.lerp_(own.direction.square_(), 1 - VARIANCE_DECAY)
        spread = torch.sqrt(own.variance, out=own.direction).add_(EPSILON * math.sqrt(variance_correction))
        torch.div(own.mean, spread, out=own.direction)
        length = -learning_rate * math.sqrt(variance_correction) / mean_correction
        if self.weight_decay:  # apart from the gradient, as in AdamW
            for block in own.blocks:
                block.weights.mul_(1 - learning_rate * self.weight_decay)
        self.weights.index_add_(0, own.small_places, own.small_direction, alpha=length)
        for block in own.large:
            block.move(length)

    def state(self) -> dict[str, Array]:
        """What to pass back in, to go on from here. It is plain Adam's, so a run may change its optimiser."""
        by_moment = zip(*(block.moments() for block in self._blocks), strict=True)
        mean, variance = (
            torch.cat([part.flatten() for part in parts]).numpy(force=True) for parts in by_moment
        )
        return {
            "adam.step": np.array(self.steps, np.float32),
            "adam.exp_avg": mean,
            "adam.exp_avg_sq": variance,
        }

    def _restore(self, state: Mapping[str, Array]) -> None:
        mean, variance = (
            self.weights.new_tensor(state[name]) for name in ("adam.exp_avg", "adam.exp_avg_sq")
        )
        if {mean.shape, variance.shape} != {self.weights.shape}:
            raise UserError(_OPTIMISER_MISFIT())
        self._earlier_steps = int(state["adam.step"].item())
        for block in self._blocks:
            block.mean.copy_(mean[block.span].view_as(block.mean))
            block.variance.copy_(variance[block.span].view_as(block.mean))


def parameter_views(network: nn.Module, flat: Tensor) -> list[tuple[nn.Parameter, Tensor]]:
    """Each parameter, with its own part of a flat vector in its shape."""
    parameters = list(network.parameters())
    parts = flat.split_with_sizes([parameter.numel() for parameter in parameters])
    return [(parameter, part.view_as(parameter)) for parameter, part in zip(parameters, parts, strict=True)]
