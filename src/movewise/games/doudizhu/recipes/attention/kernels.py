"""The sparse operations of `sparse.py` as kernels. Rows of tokens are contiguous float32.

`head` is a tuple with one item for each column of a head. Numba knows a tuple's length when it compiles, and
so can treat a head's columns as one vector.
"""

from typing import Any

import numpy as np

from movewise.core.arrays import Floats, Ints
from movewise.core.kernel import inline_kernel, kernel
from movewise.games.doudizhu.recipes.attention.settings import HEADS
from movewise.learn.native.lanes import Span, add_to_span, dot_spans

ASKER, HEARD, LINK = range(3)  # the columns of `pairs`
Heads = tuple[Any, Any, Any, Any]  # a float32 for each head. A tuple stays in registers, as no array does
_ZERO, _ONE = np.float32(0), np.float32(1)
_ZEROS: Heads = _ZERO, _ZERO, _ZERO, _ZERO


@kernel
def dots(one: Floats, other: Floats, ones: Ints, others: Ints, head: Span) -> Floats:
    products = np.empty((len(ones), HEADS), np.float32)
    for i in range(len(ones)):
        first, second = ones[i] * HEADS, others[i] * HEADS
        for h in range(HEADS):
            products[i, h] = dot_spans(one, first + h, other, second + h, head)
    return products


@kernel
def sums(weights: Floats, values: Floats, sources: Ints, owners: Ints, count: int, head: Span) -> Floats:
    totals = np.zeros((count, values.shape[1]), np.float32)
    for i in range(len(sources)):
        owner, source = owners[i] * HEADS, sources[i] * HEADS
        for h in range(HEADS):
            add_to_span(totals, owner + h, weights[i, h], values, source + h, head)
    return totals


@inline_kernel
def _row(array: Floats, row: int) -> Heads:
    return array[row, 0], array[row, 1], array[row, 2], array[row, 3]


@inline_kernel
def _times(a: Heads, b: Heads) -> Heads:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@inline_kernel
def _plus(a: Heads, b: Heads) -> Heads:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]


@inline_kernel
def _add(array: Floats, row: int, heads: Heads) -> None:
    array[row, 0], array[row, 1], array[row, 2], array[row, 3] = _plus(_row(array, row), heads)


@inline_kernel
def _scales(likings: Floats, pairs: Ints, first: int) -> tuple[Heads, int]:
    """For the asker whose pairs start at `first`: 1 over its total liking, and the end of its pairs."""
    total, end = _row(likings, pairs[first, LINK]), first + 1
    while end < len(pairs) and pairs[end, ASKER] == pairs[first, ASKER]:
        total, end = _plus(total, _row(likings, pairs[end, LINK])), end + 1
    return (_ONE / total[0], _ONE / total[1], _ONE / total[2], _ONE / total[3]), end


@kernel
def attend(likings: Floats, probed: Floats, pairs: Ints) -> tuple[Floats, Floats]:
    received, found, first = np.zeros_like(probed), np.zeros_like(probed), 0
    while first < len(pairs):
        (scales, end), mean = _scales(likings, pairs, first), _ZEROS
        for pair in range(first, end):
            weights = _times(_row(likings, pairs[pair, LINK]), scales)
            mean = _plus(mean, _times(weights, _row(probed, pairs[pair, HEARD])))
            _add(received, pairs[pair, HEARD], weights)
        _add(found, pairs[first, ASKER], mean)
        first = end
    return received, found


@kernel
def attend_backward(
    likings: Floats, probed: Floats, pairs: Ints, by_received: Floats, by_found: Floats
) -> tuple[Floats, Floats]:
    """The gradients of `likings` and `probed`, from those of the two results of `attend`."""
    by_likings, by_probed, first = np.zeros_like(likings), np.zeros_like(probed), 0
    while first < len(pairs):
        (scales, end), mean = _scales(likings, pairs, first), _ZEROS
        by_mean = _row(by_found, pairs[first, ASKER])
        for pair in range(first, end):
            heard, weights = pairs[pair, HEARD], _times(_row(likings, pairs[pair, LINK]), scales)
            by_weights = _plus(_row(by_received, heard), _times(by_mean, _row(probed, heard)))
            mean = _plus(mean, _times(weights, by_weights))
            _add(by_probed, heard, _times(weights, by_mean))
            _add(by_likings, pairs[pair, LINK], _times(by_weights, scales))
        lost = _times(mean, scales)  # a higher liking also lowers all the other weights
        for pair in range(first, end):
            _add(by_likings, pairs[pair, LINK], (-lost[0], -lost[1], -lost[2], -lost[3]))
        first = end
    return by_likings, by_probed
