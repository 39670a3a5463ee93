"""Three operations over listed pairs of tokens, from which `layers.py` builds attention.

Each is written in plain PyTorch, which defines it, and which a GPU and an export use. That form copies
a token for every pair. So on a CPU the kernels of `kernels.py` do the same work in place.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from movewise.core.arrays import Array
from movewise.games.doudizhu.recipes.attention import kernels
from movewise.games.doudizhu.recipes.attention.settings import HEADS


def add_up(rows: Tensor, owners: Tensor, count: int) -> Tensor:
    """The sum of the rows of each of `count` owners."""
    return rows.new_zeros((count, *rows.shape[1:])).index_add(0, owners, rows)


def head_dots(one: Tensor, other: Tensor, ones: Tensor, others: Tensor) -> Tensor:
    """For each pair and head: the dot product of `one[ones]` and `other[others]` in that head's columns."""
    if _in_kernels(one):
        return _apply(_Dots, one.float(), other.float(), ones, others)
    return _by_head(one.index_select(0, ones) * other.index_select(0, others)).sum(dim=2)


def head_sums(weights: Tensor, values: Tensor, sources: Tensor, owners: Tensor, count: int) -> Tensor:
    """For each of `count` owners: the sum of its `values[sources]`, each head's columns times its weight."""
    if _in_kernels(values):
        return _apply(_Sums, weights.float(), values.float(), sources, owners, count)
    return add_up((weights[..., None] * _by_head(values.index_select(0, sources))).flatten(1), owners, count)


def attend(likings: Tensor, probed: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
    """Each member of a set shares its attention among the set's members, in proportion to `likings[link]`.

    Gives, by member and head, the attention that it receives, and its own weighted mean of `probed`.
    """
    if _in_kernels(likings):
        received, found = _apply(_Attend, likings.float(), probed.float(), pairs)
        return received, found
    (askers, heard, links), count = pairs.T.contiguous(), probed.shape[0]
    liked = likings.index_select(0, links)
    weights = liked / add_up(liked, askers, count).index_select(0, askers)
    return add_up(weights, heard, count), add_up(weights * probed.index_select(0, heard), askers, count)


def _by_head(tokens: Tensor) -> Tensor:
    return torch.unflatten(tokens, -1, (HEADS, -1))


def _in_kernels(tensor: Tensor) -> bool:
    return tensor.device.type == "cpu" and not torch.compiler.is_compiling()


def _apply(function: Any, *arguments: Tensor | int) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


def _arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _dots(one: Array, other: Array, ones: Array, others: Array) -> Tensor:
    return torch.from_numpy(kernels.dots(one, other, ones, others, (0,) * (one.shape[1] // HEADS)))


def _sums(weights: Array, values: Array, sources: Array, owners: Array, count: int) -> Tensor:
    head = (0,) * (values.shape[1] // HEADS)
    return torch.from_numpy(kernels.sums(weights, values, sources, owners, count, head))


class _Dots(Function):
    """The gradient of such dot products is such a sum, and the other way round."""

    @staticmethod
    def forward(context: Any, *tensors: Tensor) -> Tensor:
        context.arrays = _arrays(*tensors)
        return _dots(*context.arrays)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        (one, other, ones, others), (by_dots,) = context.arrays, _arrays(*gradients)
        by_one = _sums(by_dots, other, others, ones, len(one))
        return by_one, _sums(by_dots, one, ones, others, len(other)), None, None


class _Sums(Function):
    @staticmethod
    def forward(
        context: Any, weights: Tensor, values: Tensor, sources: Tensor, owners: Tensor, count: int
    ) -> Tensor:
        context.arrays = arrays = _arrays(weights, values, sources, owners)
        return _sums(arrays[0], arrays[1], arrays[2], arrays[3], count)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        (weights, values, sources, owners), (by_sums,) = context.arrays, _arrays(*gradients)
        by_weights = _dots(by_sums, values, owners, sources) if context.needs_input_grad[0] else None
        return by_weights, _sums(weights, by_sums, owners, sources, len(values)), None, None, None


class _Attend(Function):
    @staticmethod
    def forward(context: Any, *tensors: Tensor) -> tuple[Tensor, ...]:
        context.arrays = _arrays(*tensors)
        return tuple(map(torch.from_numpy, kernels.attend(*context.arrays)))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return *map(torch.from_numpy, kernels.attend_backward(*context.arrays, *_arrays(*gradients))), None
