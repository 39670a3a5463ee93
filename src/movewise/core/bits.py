"""Questions about a word's bits that the processor answers in one instruction, for use inside kernels."""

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
#: Only the lowest set bit, or 0 when there is none. Negating a word flips every bit above that one.
only_lowest = _instruction(lambda builder, word, _false: builder.and_(word, builder.neg(word)))
#: The word without its lowest set bit. Subtracting 1 flips that bit and the zeros under it.
without_lowest = _instruction(
    lambda builder, word, _false: builder.and_(word, builder.sub(word, word.type(1)))
)
#: A small field as a full integer, so that shifts keep their bits and a kernel is compiled for one type only.
as_int64 = cast(Callable[[Any], int], np.int64)
