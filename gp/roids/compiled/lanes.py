"""Explicit SIMD for Numba: a value that holds a fixed number of float64 lanes.

LLVM maps such a vector to whatever registers the processor has. Unlike an auto-vectorised loop it
needs no alias checks, no remainder loop and no fastmath, so every lane gets exactly the IEEE result
that scalar code would. `+ - * /` work on lanes, and a float beside lanes is broadcast. A comparison
gives a mask, for `where` and `bits`. Loads and stores take a flat position in a C-contiguous
float64 array, and check no bounds.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import NDArray

Lanes: TypeAlias = Any
Emitter: TypeAlias = Callable[..., Any]

_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)
_CACHE_LINE = 64
_WORTH_ALIGNING = 512


def aligned_empty(*shape: int) -> NDArray[np.float64]:
    """An array that, unless tiny, starts on a cache line: a load across two costs double."""
    size = math.prod(shape)
    if size < _WORTH_ALIGNING:
        return np.empty(shape)
    buffer = np.empty(size + _CACHE_LINE // 8)
    start = -buffer.__array_interface__["data"][0] % _CACHE_LINE // 8
    return buffer[start : start + size].reshape(shape)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int, is_mask: bool = False) -> None:
        self.width = width
        self.is_mask = is_mask
        super().__init__(name=f"{'Mask' if is_mask else 'Lanes'}{width}")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = ir.IntType(1) if vector.is_mask else ir.DoubleType()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


register_model(_Vector)(_VectorModel)


def _broadcast(builder: Any, scalar: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, width), None)
    first = builder.insert_element(empty, scalar, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT32, width), None))


def _width(operands: Sequence[Any]) -> int:
    return next((kind.width for kind in operands if isinstance(kind, _Vector)), 0)


def _lanewise(emit: Emitter) -> Emitter:
    """Code that calls `emit` with every scalar operand broadcast."""

    def generate(context: Any, builder: Any, call: Any, values: Sequence[Any]) -> Any:
        operands = [
            value
            if isinstance(kind, _Vector)
            else _broadcast(
                builder, context.cast(builder, value, kind, types.float64), _width(call.args)
            )
            for kind, value in zip(call.args, values, strict=True)
        ]
        return emit(builder, *operands)

    return generate


def _define_operator(symbol: Any, emit: Emitter, gives_mask: bool = False) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, operands: Sequence[Any], _: Any) -> Any:
            width = _width(operands)
            return signature(_Vector(width, gives_mask), *operands) if width else None

    infer_global(symbol)(Typing)
    for operands in ((_Vector, _Vector), (_Vector, types.Float), (types.Float, _Vector)):
        lower_builtin(symbol, *operands)(_lanewise(emit))


def _comparison(symbol: str) -> Emitter:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
_define_operator(operator.lt, _comparison("<"), gives_mask=True)
_define_operator(operator.gt, _comparison(">"), gives_mask=True)
_define_operator(operator.eq, _comparison("=="), gives_mask=True)


def _llvm(name: str) -> Emitter:
    def emit(builder: Any, *operands: Any) -> Any:
        vector = operands[0].type
        kind = ir.FunctionType(vector, [vector] * len(operands))
        full_name = f"llvm.{name}.v{vector.count}f64"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, full_name), operands
        )

    return emit


def _choice(symbol: str) -> Emitter:
    return lambda builder, left, right: builder.select(
        builder.fcmp_ordered(symbol, left, right), left, right
    )


def _typed(emit: Emitter, *operands: Any) -> Any:
    return _Vector(_width(operands))(*operands), _lanewise(emit)


def _reduction(lanes: Any, combine: Emitter) -> Any:
    """Fold the upper half onto the lower until one lane is left: the same order everywhere."""

    def emit(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            halves = [
                ir.Constant(ir.VectorType(_INT32, half), list(range(start, start + half)))
                for start in (0, half)
            ]
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, h) for h in halves))
        return builder.extract_element(vector, _INT32(0))

    return types.float64(lanes), _lanewise(emit)


def _address(context: Any, builder: Any, call: Any, values: Sequence[Any], width: int) -> Any:
    data = context.make_array(call.args[0])(context, builder, values[0]).data
    position = context.cast(builder, values[1], call.args[1], types.intp)
    vector = ir.VectorType(ir.DoubleType(), width)
    return builder.bitcast(builder.gep(data, [position], inbounds=True), vector.as_pointer())


def _is_flat(array: Any) -> bool:
    return bool(array.layout == "C" and array.dtype == types.float64)


def _load(_: Any, array: Any, position: Any, width: Any) -> Any:
    if not (_is_flat(array) and isinstance(width, types.IntegerLiteral)):
        return None

    def generate(context: Any, builder: Any, call: Any, values: Sequence[Any]) -> Any:
        return builder.load(_address(context, builder, call, values, width.literal_value), align=8)

    return _Vector(width.literal_value)(array, position, width), generate


def _store(_: Any, array: Any, position: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Sequence[Any]) -> None:
        builder.store(values[2], _address(context, builder, call, values, lanes.width), align=8)

    return (types.none(array, position, lanes), generate) if _is_flat(array) else None


def _splat(_: Any, value: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None

    def generate(_context: Any, builder: Any, _call: Any, values: Sequence[Any]) -> Any:
        return _broadcast(builder, values[0], width.literal_value)

    return _Vector(width.literal_value)(types.float64, width), generate


def _bits(_: Any, mask: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        word = builder.bitcast(lanes, ir.IntType(mask.width))
        return word if mask.width == _INT64.width else builder.zext(word, _INT64)

    return types.int64(mask), _lanewise(emit)


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _call: Any, values: Sequence[Any]) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def _flip_sign(builder: Any, lanes: Any, source: Any) -> Any:
    words = ir.VectorType(_INT64, lanes.type.count)
    sign = builder.shl(builder.bitcast(source, words), ir.Constant(words, 63))
    return builder.bitcast(builder.xor(builder.bitcast(lanes, words), sign), lanes.type)


def _power_of_two(builder: Any, source: Any) -> Any:
    words = ir.VectorType(_INT64, source.type.count)
    biased = builder.add(builder.bitcast(source, words), ir.Constant(words, 1023))
    return builder.bitcast(builder.shl(biased, ir.Constant(words, 52)), source.type)


def _exponent(builder: Any, lanes: Any) -> Any:
    words = ir.VectorType(_INT64, lanes.type.count)
    biased = builder.lshr(builder.bitcast(lanes, words), ir.Constant(words, 52))
    return builder.sitofp(builder.sub(biased, ir.Constant(words, 1023)), lanes.type)


load = intrinsic(prefer_literal=True)(_load)  # (array, position, constant width)
store = intrinsic(_store)  # (array, position, lanes)
splat = intrinsic(prefer_literal=True)(_splat)  # (float, constant width)
bits = intrinsic(_bits)  # A mask as an integer, lane 0 in bit 0.
lowest_bit = intrinsic(_lowest_bit)
where = intrinsic(lambda _, mask, yes, no: _typed(ir.IRBuilder.select, mask, yes, no))
# b in every lane, as many as a has.
filled = intrinsic(lambda _, a, b: _typed(lambda _builder, _a, lanes: lanes, a, b))
negative = intrinsic(lambda _, a: _typed(ir.IRBuilder.fneg, a))
absolute = intrinsic(lambda _, a: _typed(_llvm("fabs"), a))
sqrt = intrinsic(lambda _, a: _typed(_llvm("sqrt"), a))
fma = intrinsic(lambda _, a, b, c: _typed(_llvm("fma"), a, b, c))  # a·b + c, rounded once.
minimum = intrinsic(lambda _, a, b: _typed(_choice("<"), a, b))  # b if either is NaN.
maximum = intrinsic(lambda _, a, b: _typed(_choice(">"), a, b))  # b if either is NaN.
# -a in the lanes where the last bit of b's mantissa is set, else a.
negative_where_odd = intrinsic(lambda _, a, b: _typed(_flip_sign, a, b))
# 2^k, for k + 1.5 × 2^52 with an integer k from -1022 to 1023.
power_of_two = intrinsic(lambda _, a: _typed(_power_of_two, a))
exponent = intrinsic(lambda _, a: _typed(_exponent, a))  # ⌊log2 a⌋, for a positive, normal a.
total = intrinsic(lambda _, a: _reduction(a, ir.IRBuilder.fadd))
largest = intrinsic(lambda _, a: _reduction(a, _choice(">")))
smallest = intrinsic(lambda _, a: _reduction(a, _choice("<")))
