"""SOAP (Vyas et al., arXiv 2409.11321): Adam, with each weight matrix turned to its gradient's own axes.

Adam gives every weight its own step size. But a layer's inputs overlap, as "at least 2 cards" and "at least
3" do, so a few directions fill the gradient and the rest are barely learned. Along the principal axes of the
gradient those directions are separate coordinates, and Adam evens them out.
"""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from movewise.core.arrays import Array
from movewise.learn.optimiser import FlatAdam

WATCH_PERIOD, TURN_PERIOD = 4, 40  # steps between two looks at the gradient, and between two sets of axes
MEMORY = 0.95  # the share of the earlier looks that is kept
NARROWEST, WIDEST = 8, 1024  # of the matrices that are turned; the axes of a wider one cost too much


class _Axes:
    """The axes of one matrix: a rotation for its outputs, and one for its inputs."""

    def __init__(self, start: int, matrix: Tensor) -> None:
        self.span, self.shape = slice(start, start + matrix.numel()), matrix.shape
        self.rotations = [torch.eye(size, device=matrix.device) for size in self.shape]
        self.spreads = [torch.zeros_like(rotation) for rotation in self.rotations]

    def of(self, flat: Tensor) -> Tensor:
        """This matrix's part of a vector over all weights."""
        return flat[self.span].view(self.shape)

    def watch(self, gradient: Tensor) -> None:
        for spread, side in zip(self.spreads, (self.of(gradient), self.of(gradient).T), strict=True):
            spread.addmm_(side, side.T, beta=MEMORY)

    def principal(self) -> list[Tensor]:
        """The eigenvectors of the spreads. The ridge keeps units that never fire from stalling the solver."""
        if not all(spread.isfinite().all() for spread in self.spreads):
            return self.rotations  # the run has diverged, and the training loop will say so
        found = []
        for spread in self.spreads:
            ridge = torch.diag(torch.linspace(1e-6, 2e-6, len(spread)))
            vectors = torch.linalg.eigh(spread.cpu() / (spread.trace().item() + 1e-30) + ridge)[1]
            found.append(vectors.to(spread.device))
        return found


def _turn(matrix: Tensor, left: Tensor, right: Tensor) -> None:
    torch.mm(left.T @ matrix, right, out=matrix)


class Soap(FlatAdam):
    """Its stored state is plain Adam's, so a run may change between the two."""

    def __init__(
        self, network: nn.Module, state: Mapping[str, Array] | None, average: Callable[[Tensor], None]
    ) -> None:
        super().__init__(network, state)
        self._average, self._steps, self._axes, start = average, 0, [], 0
        for weights in network.parameters():
            if weights.ndim == 2 and NARROWEST <= min(weights.shape) <= max(weights.shape) <= WIDEST:
                self._axes.append(_Axes(start, weights))
            start += weights.numel()

    def _descend(self) -> None:
        self._steps += 1
        for axes in self._axes:
            if self._steps % WATCH_PERIOD == 0:
                axes.watch(self.gradient)
            _turn(axes.of(self.gradient), *axes.rotations)
        before = self.weights.clone()
        self.weights.zero_()  # so that Adam leaves just its step there
        super()._descend()
        for axes in self._axes:
            _turn(axes.of(self.weights), *(rotation.T for rotation in axes.rotations))
        self.weights += before
        if self._steps % TURN_PERIOD == 0:
            self._renew_axes()

    def _renew_axes(self) -> None:
        """Adam's mean turns to the new axes. Its variances stay, since axes always come in order of size."""
        for axes in self._axes:
            old, axes.rotations = axes.rotations, axes.principal()
            changes = (before.T @ after for before, after in zip(old, axes.rotations, strict=True))
            _turn(axes.of(self._moments["exp_avg"]), *changes)
        self._average(self.weights)  # workers on unlike processors round differently, and would drift apart

    def state(self) -> dict[str, Array]:
        moments = {name: value.clone() for name, value in self._moments.items()}
        for axes in self._axes if moments else ():
            _turn(axes.of(moments["exp_avg"]), *(rotation.T for rotation in axes.rotations))
            _turn(axes.of(moments["exp_avg_sq"]), *(rotation.T.square() for rotation in axes.rotations))
        return {f"adam.{name}": value.numpy(force=True) for name, value in moments.items()}
