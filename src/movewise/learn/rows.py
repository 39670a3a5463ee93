"""Writing small whole numbers into the fields of a network's input: a row of bytes that starts as zeros."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from movewise.core.arrays import Array
from movewise.core.kernel import inline_kernel
from movewise.learn.features import Field

_MOST_STEPS = 256
_ONES_THEN_ZEROS = np.repeat(np.array([1, 0], np.uint8), _MOST_STEPS)


def _copy_typer(_typing: Any, row: Any, start: Any, source: Any, first: Any, count: Any) -> Any:
    """`row[start:start + count] = source[first:first + count]`, in LLVM.

    With a constant count this is one or two machine stores. A loop would run and compile much more slowly.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        target = builder.gep(context.make_array(row)(context, builder, arguments[0]).data, [arguments[1]])
        origin = builder.gep(context.make_array(source)(context, builder, arguments[2]).data, [arguments[3]])
        cgutils.raw_memcpy(builder, target, origin, arguments[4], 1)

    if row != types.uint8[::1]:
        return None  # Numba then reports that the types do not fit
    return types.void(row, types.int64, source, types.int64, types.int64), generate


_copy_bytes = intrinsic(_copy_typer)


@inline_kernel
def put_steps(row: Array, field: Field, value: int) -> None:
    """Write `value` as "at least 1, at least 2, ...", which a linear layer reads easily. Up to 256 steps."""
    steps = min(field.width, _MOST_STEPS)
    _copy_bytes(row, field.start, _ONES_THEN_ZEROS, _MOST_STEPS - min(max(value, 0), steps), steps)


@inline_kernel
def put_choice(row: Array, field: Field, choice: int) -> None:
    """Mark one of the field's columns, or none if `choice` is out of range."""
    column = min(max(choice, 0), field.width - 1)
    row[field.start + column] = column == choice


@inline_kernel
def put_number(row: Array, field: Field, column: int, value: float) -> None:
    """Write `value` as it is, in one of the field's columns. The row may hold any type of number."""
    row[field.start + column] = value


@inline_kernel
def subfield(field: Field, first: int, width: int) -> Field:
    """Some of a field's columns, such as those of one rank."""
    return Field(field.start + first, width)
