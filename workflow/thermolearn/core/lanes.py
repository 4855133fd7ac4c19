"""Short vectors for compiled code: the simulators' only intrinsics.

They are LLVM's generic vectors, which it maps to whatever the processor has. Their lengths are fixed
in the source and no operation may be reordered, so every instruction set gives the same bits.
The operators + - * / & | ^ << >> work lane by lane, and a number stands for a vector of copies.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from thermolearn.core.jit import jit

intrinsic: Any = extending.intrinsic  # its own annotation counts the typing context as an argument

_LINE = 64  # bytes of a cache line
_INT = ir.IntType(32)

# Kernels allocate nothing, which spares them the counting of references.
kernel = jit(_nrt=False, no_cfunc_wrapper=True)
inlined = jit(_nrt=False, no_cfunc_wrapper=True, forceinline=True)


def zeros(size: int, dtype: Any) -> np.ndarray:
    """An array that starts on a cache line."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + _LINE, np.uint8)
    start = -memory.ctypes.data % _LINE
    return memory[start : start + length].view(dtype)


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager[lanes.dtype].get_value_type(), lanes.count))


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(list(lanes)))


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    number = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, _INT(0))
    return _pick(builder, first, [0] * lanes.count)


def _define(operations: tuple[Any, ...], on_integers: str | None, on_floats: str | None = None) -> None:
    def result(left: Any, right: Any) -> Any:
        kind, *others = {kind for kind in (left, right) if not isinstance(kind, types.Number)} or {None}
        return kind if isinstance(kind, Lanes) and not others else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = signature.return_type
        name: Any = on_floats if isinstance(lanes.dtype, types.Float) else on_integers
        pairs = zip(arguments, signature.args, strict=True)
        return getattr(builder, name)(*(_spread(context, builder, *pair, lanes) for pair in pairs))

    for operation in operations:
        type_callable(operation)(lambda context: result)
        for operands in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            lower_builtin(operation, *operands)(generate)


_define((operator.add, operator.iadd), "add", "fadd")
_define((operator.sub, operator.isub), "sub", "fsub")
_define((operator.mul,), "mul", "fmul")
_define((operator.truediv,), None, "fdiv")
_define((operator.and_,), "and_")
_define((operator.or_,), "or_")
_define((operator.xor,), "xor")
_define((operator.lshift,), "shl")
_define((operator.rshift,), "lshr")


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Lanes) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
    for length in cgutils.unpack_tuple(builder, array.shape)[1:]:
        offset = builder.mul(offset, length)
    return builder.bitcast(builder.gep(array.data, [offset]), context.get_value_type(lanes).as_pointer())


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`count` elements of a contiguous array, from the start of array[index]. Bounds are not checked."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    lanes = Lanes(array.dtype, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, lanes), align=1)

    return lanes(array, index, count), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments, vector), align=1)

    return types.void(array, index, vector), generate


@intrinsic(prefer_literal=True)
def zero(typing: Any, dtype: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    lanes = Lanes(dtype.dtype, count.literal_value)
    return lanes(dtype, count), lambda context, *_: context.get_value_type(lanes)(None)


@intrinsic
def view(typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as another type."""
    lanes = Lanes(dtype.dtype, vector.count * vector.dtype.bitwidth // dtype.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(lanes))

    return lanes(vector, dtype), generate


@intrinsic
def join(typing: Any, first: Any, second: Any) -> Any:
    """One vector after another of the same length."""
    lanes = Lanes(first.dtype, 2 * first.count)
    order = ir.VectorType(_INT, lanes.count)(list(range(lanes.count)))
    return lanes(first, second), lambda context, builder, _, pair: builder.shuffle_vector(*pair, order)


def _conversion(instruction: str, dtype: Any) -> Any:
    def convert(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(arguments[0], context.get_value_type(signature.return_type))

        return Lanes(dtype, vector.count)(vector), generate

    return intrinsic(convert)


signed_to_float = _conversion("sitofp", types.float32)
to_double = _conversion("fpext", types.float64)


def _call(name: str, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes = signature.return_type
    values = [_spread(context, builder, *pair, lanes) for pair in zip(arguments, signature.args, strict=True)]
    element = f"{'f' if isinstance(lanes.dtype, types.Float) else 'i'}{lanes.dtype.bitwidth}"
    kind = ir.FunctionType(values[0].type, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{lanes.count}{element}")
    return builder.call(function, values)


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda *arguments: _call("sqrt", *arguments)


@intrinsic
def popcount(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda *arguments: _call("ctpop", *arguments)


@intrinsic
def add_signed(typing: Any, signs: Any, values: Any, sums: Any) -> Any:
    """sums + signs · values. With signs of ±1 the product is exact, so fusing it changes no bit."""
    return sums(signs, values, sums), lambda *arguments: _call("fmuladd", *arguments)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the float lanes, half upon half."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], vector.count
        while half := half // 2:
            sums = builder.fadd(
                _pick(builder, sums, range(half)), _pick(builder, sums, range(half, 2 * half))
            )
        return builder.extract_element(sums, _INT(0))

    return vector.dtype(vector), generate
