"""Bit counts that the processor does in one instruction, for use inside kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic


def _instruction(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Any], int]:
    """A function of one 64-bit word, from `emit(builder, word, false)` which writes it in LLVM."""

    def typer(_typing: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(types.boolean, False))

        return types.int64(types.uint64), generate

    return cast(Callable[[Any], int], intrinsic(typer))


#: How many bits are set.
count_bits = _instruction(lambda builder, word, _false: builder.ctpop(word))
#: The place of the lowest set bit, or 64 when there is none.
lowest_bit = _instruction(lambda builder, word, false: builder.cttz(word, false))
#: The place of the highest set bit, or -1 when there is none.
highest_bit = _instruction(lambda builder, word, false: builder.sub(word.type(63), builder.ctlz(word, false)))
#: A small field as a full integer, so that shifts keep their bits and a kernel is compiled for one type only.
as_int64 = cast(Callable[[Any], int], np.int64)
