"""SOAP (Vyas et al., arXiv 2409.11321): Adam, with each weight matrix turned to its gradient's own axes.

Adam gives every weight its own step size. But a layer's inputs overlap, as "at least 2 cards" and "at least
3" do, so a few directions fill the gradient and the rest are barely learned. Along the principal axes of the
gradient those directions are separate coordinates, and Adam evens them out.
"""

import torch
from torch import Tensor

from movewise.learn.optimiser import Block

WATCH_PERIOD = 4  # steps between two looks at the gradient
MEMORY = 0.95  # the share of the earlier looks that is kept
# New axes are costly to find, and change less and less. So the steps between two sets of them double.
FIRST_TURN, LONGEST_TURN_PERIOD = 20, 160
NARROWEST, WIDEST = 8, 1024  # of the matrices that are turned; the axes of a wider one cost too much
LEAST_FOR_BFLOAT16 = 128 * 128  # weights. In a smaller matrix the casts cost more than they save


def soap_block(start: int, weights: Tensor, trained: bool = False, bfloat16: bool = False) -> Block:
    """For `Optimiser`. Biases, and matrices that are too narrow or too wide, are left to plain Adam.

    `trained` says that the weights come from a model, and so have something to lose.
    With `bfloat16`, large matrices are turned at that precision. Weights and moments stay float32.
    """
    if weights.ndim != 2 or not NARROWEST <= min(weights.shape) <= max(weights.shape) <= WIDEST:
        return Block(start, weights)
    dtype = torch.bfloat16 if bfloat16 and weights.numel() >= LEAST_FOR_BFLOAT16 else torch.float32
    return (_CarefulBlock if trained else _TurnedBlock)(start, weights, dtype)


class _TurnedBlock(Block):
    """Its moments are kept along the axes: the columns of one rotation for outputs, and one for inputs."""

    def __init__(self, start: int, weights: Tensor, dtype: torch.dtype) -> None:
        super().__init__(start, weights)
        self.dtype = dtype
        self._set_axes(*(torch.eye(size, device=weights.device) for size in weights.shape))
        self.covariances = torch.zeros_like(self.left), torch.zeros_like(self.right)
        self.next_turn = FIRST_TURN

    @property
    def cost(self) -> int:
        return self.weights.numel() * sum(self.weights.shape) // 32

    def read(self, steps: int) -> None:
        gradient = self.gradient
        if self._watches(steps):
            for covariance, side in zip(self.covariances, (gradient, gradient.T), strict=True):
                covariance.addmm_(side, side.T, beta=MEMORY)
        if steps == self.next_turn:
            self.next_turn += min(steps, LONGEST_TURN_PERIOD)
            if all(covariance.isfinite().all() for covariance in self.covariances):  # or the loop will stop
                self._turn_to(*map(_principal_axes, self.covariances))
        left, right = self.onto_axes
        self.direction.copy_(left @ gradient.to(self.dtype) @ right)

    def move(self, length: float) -> None:
        left, right = self.off_axes
        self.weights.add_(left @ self.direction.to(self.dtype) @ right, alpha=length)

    def moments(self) -> tuple[Tensor, Tensor]:
        return (
            self.left @ self.mean @ self.right.T,
            self.left.square() @ self.variance @ self.right.T.square(),
        )

    def _watches(self, steps: int) -> bool:
        return steps % WATCH_PERIOD == 0

    def _turn_to(self, left: Tensor, right: Tensor) -> None:
        """Adam's mean turns to the new axes. Its variances stay, since axes always come in order of size."""
        self.mean.copy_(left.T @ self.left @ self.mean @ self.right.T @ right)
        self._set_axes(left, right)

    def _set_axes(self, left: Tensor, right: Tensor) -> None:
        self.left, self.right = left, right
        left, right = left.to(self.dtype), right.to(self.dtype)
        self.onto_axes, self.off_axes = (left.T, right), (left, right.T)


class _CarefulBlock(_TurnedBlock):
    """For weights that are already good, with no axes yet: a checkpoint holds moments by weight.

    The first axes have nothing in common with those. If the variances stayed in place, a large mean could
    meet the variance of a unit that never fires, and that one step would wreck the network.
    """

    def __init__(self, start: int, weights: Tensor, dtype: torch.dtype) -> None:
        super().__init__(start, weights, dtype)
        self.next_turn = 1

    def _watches(self, steps: int) -> bool:
        return steps <= FIRST_TURN or super()._watches(steps)

    def _turn_to(self, left: Tensor, right: Tensor) -> None:
        turned = (left.T @ self.left).square() @ self.variance @ (self.right.T @ right).square()
        super()._turn_to(left, right)
        if self.next_turn <= 2 * LONGEST_TURN_PERIOD:  # until the axes have settled
            self.variance.copy_(turned)
        torch.maximum(self.variance, self.mean.square(), out=self.variance)  # so no step is longer than 1


def _principal_axes(covariance: Tensor) -> Tensor:
    """Its eigenvectors. The ridge keeps units that never fire from stalling the solver."""
    ridge = torch.diag(torch.linspace(1e-6, 2e-6, len(covariance)))
    vectors: Tensor = torch.linalg.eigh(covariance.cpu() / (covariance.trace().item() + 1e-30) + ridge)[1]
    return vectors.to(covariance.device)
