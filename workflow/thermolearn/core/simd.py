"""Short vectors of numbers (SIMD) for compiled code, as a Numba type with its operations.

They are LLVM's generic vectors, which it maps to the registers that the processor has. Their lengths are
fixed in the source and no operation may be reordered, so every instruction set gives the same bits.
The operators + - * / & | ^ << >> work element by element, and a number stands for a vector of its copies.
"""

import operator
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from thermolearn.core.jit import inner, jit

intrinsic: Any = extending.intrinsic  # its own annotation counts the typing context as an argument

_CACHE_LINE = 64  # bytes
_INT = ir.IntType(32)

# A kernel is a compiled function that allocates no array, and so needs none of Numba's reference counting.
# Only compiled code can call an inner one. An inlined one is also copied into each place that calls it.
kernel = partial(jit, _nrt=False, no_cfunc_wrapper=True)
inner_kernel = inner(_nrt=False)
inlined = inner(_nrt=False, forceinline=True)


def zeros(size: int, dtype: Any) -> np.ndarray:
    """An array that starts on a cache line."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + length].view(dtype)


class Vector(types.Type):
    """Numba's type of a vector with `count` elements."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    """Tells Numba to hold such a vector as one of LLVM's."""

    def __init__(self, manager: Any, vector_type: Vector) -> None:
        super().__init__(
            manager,
            vector_type,
            ir.VectorType(manager[vector_type.dtype].get_value_type(), vector_type.count),
        )


def _shuffle(builder: Any, vector: Any, indices: Any) -> Any:
    """The vector of the elements at these indices."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(indices))(list(indices)))


def _broadcast(context: Any, builder: Any, value: Any, given: Any, vector_type: Vector) -> Any:
    """A number as a vector of its copies. A vector stays as it is."""
    if isinstance(given, Vector):
        return value
    number = context.cast(builder, value, given, vector_type.dtype)
    first = builder.insert_element(context.get_value_type(vector_type)(None), number, _INT(0))
    return _shuffle(builder, first, [0] * vector_type.count)


def _define_operator(
    operations: tuple[Any, ...], on_integers: str | None, on_floats: str | None = None
) -> None:
    """Give Python's operators their LLVM instructions, for vectors of integers and of floats."""

    def result(left: Any, right: Any) -> Any:
        kind, *others = {kind for kind in (left, right) if not isinstance(kind, types.Number)} or {None}
        return kind if isinstance(kind, Vector) and not others else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector_type = signature.return_type
        name: Any = on_floats if isinstance(vector_type.dtype, types.Float) else on_integers
        pairs = zip(arguments, signature.args, strict=True)
        return getattr(builder, name)(*(_broadcast(context, builder, *pair, vector_type) for pair in pairs))

    for operation in operations:
        type_callable(operation)(lambda context: result)
        for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
            lower_builtin(operation, *operands)(generate)


_define_operator((operator.add, operator.iadd), "add", "fadd")
_define_operator((operator.sub, operator.isub), "sub", "fsub")
_define_operator((operator.mul,), "mul", "fmul")
_define_operator((operator.truediv,), None, "fdiv")
_define_operator((operator.and_,), "and_")
_define_operator((operator.or_,), "or_")
_define_operator((operator.xor,), "xor")
_define_operator((operator.lshift,), "shl")
_define_operator((operator.rshift,), "lshr")


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, vector_type: Vector) -> Any:
    """The address of array[index], which are the first two arguments, as a pointer to a vector."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
    for length in cgutils.unpack_tuple(builder, array.shape)[1:]:
        offset = builder.mul(offset, length)
    return builder.bitcast(
        builder.gep(array.data, [offset]), context.get_value_type(vector_type).as_pointer()
    )


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, count: Any) -> Any:
    """`count` elements of a contiguous array, from the start of array[index]. Bounds are not checked."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    vector_type = Vector(array.dtype, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, vector_type), align=1)

    return vector_type(array, index, count), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments, vector), align=1)

    return types.void(array, index, vector), generate


@intrinsic(prefer_literal=True)
def zero(typing: Any, dtype: Any, count: Any) -> Any:
    """A vector of `count` zeros."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    vector_type = Vector(dtype.dtype, count.literal_value)
    return vector_type(dtype, count), lambda context, *_: context.get_value_type(vector_type)(None)


@intrinsic
def view(typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as another type."""
    vector_type = Vector(dtype.dtype, vector.count * vector.dtype.bitwidth // dtype.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(vector_type))

    return vector_type(vector, dtype), generate


@intrinsic
def join(typing: Any, first: Any, second: Any) -> Any:
    """One vector after another of the same length."""
    vector_type = Vector(first.dtype, 2 * first.count)
    order = ir.VectorType(_INT, vector_type.count)(list(range(vector_type.count)))
    return vector_type(first, second), lambda context, builder, _, pair: builder.shuffle_vector(*pair, order)


def _conversion(instruction: str, dtype: Any) -> Any:
    """A function that converts each element to `dtype` by this LLVM instruction."""

    def convert(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(arguments[0], context.get_value_type(signature.return_type))

        return Vector(dtype, vector.count)(vector), generate

    return intrinsic(convert)


signed_to_float = _conversion("sitofp", types.float32)
to_double = _conversion("fpext", types.float64)


def _call_llvm(name: str, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Call the function of this name that LLVM has built in."""
    vector_type = signature.return_type
    values = [
        _broadcast(context, builder, *pair, vector_type)
        for pair in zip(arguments, signature.args, strict=True)
    ]
    element = f"{'f' if isinstance(vector_type.dtype, types.Float) else 'i'}{vector_type.dtype.bitwidth}"
    kind = ir.FunctionType(values[0].type, [value.type for value in values])
    function = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.{name}.v{vector_type.count}{element}"
    )
    return builder.call(function, values)


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    return vector(vector), lambda *arguments: _call_llvm("sqrt", *arguments)


@intrinsic
def maximum(typing: Any, vector: Any, other: Any) -> Any:
    """The larger of each pair of floats."""
    return vector(vector, other), lambda *arguments: _call_llvm("maxnum", *arguments)


@intrinsic
def popcount(typing: Any, vector: Any) -> Any:
    """The number of set bits in each element."""
    return vector(vector), lambda *arguments: _call_llvm("ctpop", *arguments)


@intrinsic
def add_signed(typing: Any, signs: Any, values: Any, sums: Any) -> Any:
    """sums + signs · values. With signs of ±1 the product is exact, so fusing it changes no bit."""
    return sums(signs, values, sums), lambda *arguments: _call_llvm("fmuladd", *arguments)


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector of floats. Its two halves are added until one element is left."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], vector.count
        while half := half // 2:
            sums = builder.fadd(
                _shuffle(builder, sums, range(half)), _shuffle(builder, sums, range(half, 2 * half))
            )
        return builder.extract_element(sums, _INT(0))

    return vector.dtype(vector), generate
