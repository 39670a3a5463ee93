"""64 floats as one value in a kernel. LLVM keeps them in whatever vector registers the processor has.

The arrays here are contiguous, and have rows of 64 float32 unless a function says otherwise.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 64
Lanes: TypeAlias = Any  # exists only inside kernels, where `+` and `*` work lane by lane
Span: TypeAlias = tuple[int, ...]  # only its length counts: the floats in one span of an array

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _LanesType()


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A typer gives the types of a call, and a function that writes its LLVM instructions."""
    return cast(Callable[..., Any], intrinsic(typer))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """A pointer to `count` items from `array.flat[index]` on. Checked only under NUMBA_BOUNDSCHECK."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    items = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(view.data, [index]), items.as_pointer())


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = builder.mul(arguments[1], arguments[1].type(LANES))
    return _address(context, builder, signature.args[0], arguments[0], index, LANES)


def _in_every_lane(builder: Any, number: Any, count: int = LANES) -> Any:
    first = builder.insert_element(
        ir.Constant(ir.VectorType(number.type, count), None), number, cgutils.int32_t(0)
    )
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(cgutils.int32_t, count), None))


@_intrinsic
def load(_typing: Any, array: Any, row: Any) -> Any:
    """`array[row]`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, signature, arguments), align=4)

    return _LANES(array, types.int64), write


@_intrinsic
def store(_typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] = lanes`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, _LANES), write


@_intrinsic
def load_flat(_typing: Any, array: Any, index: Any) -> Any:
    """`array.flat[index : index + 64]`, from an array of uint8 or float32 of any shape."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        items = builder.load(_address(context, builder, array, arguments[0], arguments[1], LANES), align=1)
        return builder.uitofp(items, _VECTOR) if array.dtype == types.uint8 else items

    return _LANES(array, types.int64), write


@_intrinsic
def broadcast(_typing: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]` in every lane."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        item = builder.load(_address(context, builder, array, arguments[0], arguments[1], 1), align=4)
        return _in_every_lane(builder, builder.extract_element(item, cgutils.int32_t(0)))

    return _LANES(array, types.int64), write


@_intrinsic
def zeros(_typing: Any) -> Any:
    """0 in every lane."""
    return _LANES(), lambda *_: _ZEROS


@_intrinsic
def where_positive(_typing: Any, test: Any, lanes: Any) -> Any:
    """`lanes` where `test` is above 0 or NaN, and 0 elsewhere. This is a ReLU, and also its derivative."""

    def write(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_unordered(">", arguments[0], _ZEROS), arguments[1], _ZEROS)

    return _LANES(_LANES, _LANES), write


@_intrinsic
def nonzero_bits(_typing: Any, lanes: Any) -> Any:
    """A word with a bit for each lane that is not 0."""

    def write(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_unordered("!=", arguments[0], _ZEROS), ir.IntType(LANES))

    return types.uint64(_LANES), write


@_intrinsic
def sum_lanes(_typing: Any, lanes: Any) -> Any:
    """The sum of all lanes, by adding the upper half to the lower until one lane is left."""

    def write(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        rest = arguments[0]
        while half := rest.type.count // 2:
            places = ir.VectorType(cgutils.int32_t, half)
            halves = (places(list(range(first, first + half))) for first in (0, half))
            rest = builder.fadd(*(builder.shuffle_vector(rest, rest, each) for each in halves))
        return builder.extract_element(rest, cgutils.int32_t(0))

    return types.float32(_LANES), write


def _span(context: Any, builder: Any, kind: Any, array: Any, number: Any, span: Any) -> Any:
    return _address(context, builder, kind, array, builder.mul(number, number.type(len(span))), len(span))


@_intrinsic
def dot_spans(_typing: Any, one: Any, first: Any, other: Any, second: Any, span: Any) -> Any:
    """With both arrays cut into spans of `len(span)` floats: `one[first] @ other[second]`."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        left = builder.load(_span(context, builder, one, arguments[0], arguments[1], span), align=4)
        right = builder.load(_span(context, builder, other, arguments[2], arguments[3], span), align=4)
        kind, name = left.type.element, f"llvm.vector.reduce.fadd.v{len(span)}f32"
        total = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind, left.type]), name)
        return builder.call(total, [kind(-0.0), builder.fmul(left, right)], fastmath=("reassoc",))

    return types.float32(one, types.int64, other, types.int64, span), write


@_intrinsic
def add_to_span(_typing: Any, one: Any, first: Any, weight: Any, other: Any, second: Any, span: Any) -> Any:
    """With both arrays cut into such spans: `one[first] += weight * other[second]`."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        target = _span(context, builder, one, arguments[0], arguments[1], span)
        source = builder.load(_span(context, builder, other, arguments[3], arguments[4], span), align=4)
        term = builder.fmul(_in_every_lane(builder, arguments[2], len(span)), source, flags=("contract",))
        builder.store(builder.fadd(builder.load(target, align=4), term, flags=("contract",)), target, align=4)
        return context.get_dummy_value()

    return types.void(one, types.int64, types.float32, other, types.int64, span), write


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    """The flag `contract` lets LLVM fuse `a * b + c` into one instruction."""

    @_intrinsic
    def apply(_typing: Any, one: Any, other: Any) -> Any:
        def write(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return _LANES(_LANES, _LANES), write

    overload(symbol, jit_options={"forceinline": True})(
        lambda one, other: (lambda one, other: apply(one, other)) if one == other == _LANES else None
    )


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
