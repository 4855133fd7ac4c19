"""Make an algorithm's F(z, Q), and a schedule's shape, callable from code that Numba compiles.

F is compiled to a C function of its own. A solver receives its address and an array of constants, and calls
it through `modulation`. So each solver is compiled once for all algorithms, and stays in the disk cache.
"""

import ctypes
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from thermolearn.core.jit import jit
from thermolearn.learning import formula, schedule
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.instructions import to_instructions

_SIGNATURE = types.float64(types.float64, types.float64, types.CPointer(types.float64))
CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double, ctypes.c_double, ctypes.c_void_p)
_kept_alive: list[Any] = []  # an address is valid only as long as its function object exists
# exp(x²) overflows at x = 26.6. From x = 25 on, eight terms of erfcx's asymptotic series give full precision.
_ASYMPTOTIC_FROM, _ASYMPTOTIC_TERMS = 25.0, 8

shape = jit(schedule.shape)


def _modulation(typing_context: Any, address: Any, constants: Any, z: Any, Q: Any) -> Any:
    """F(z, Q) in compiled code: a call of the C function whose address and constants `compiled` returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        kind = ir.FunctionType(double, [double, double, double.as_pointer()])
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), [*arguments[2:], data])

    return types.float64(types.int64, constants, types.float64, types.float64), generate


modulation: Any = intrinsic(_modulation)


@jit
def erfcx(x: float) -> float:
    """exp(x²) erfc(x), by its asymptotic series where the factors leave the range of floats."""
    if x < _ASYMPTOTIC_FROM:
        return math.exp(x * x) * math.erfc(x)
    term = total = 1.0
    for i in range(1, _ASYMPTOTIC_TERMS):
        term *= -(2 * i - 1) / (2 * x * x)
        total += term
    return total / (x * math.sqrt(math.pi))


def _address(function: Callable[..., float]) -> int:
    _kept_alive.append(numba.cfunc(_SIGNATURE, error_model="numpy")(function))
    return _kept_alive[-1].address


@cache
def _formula_address(body: str) -> int:
    scalar = formula.ELEMENTARY | {"erf": math.erf, "erfc": math.erfc, "erfcx": erfcx}
    return _address(formula.define(body, scalar))


def _function_address(algorithm: Algorithm) -> int:
    """A user's Python function is compiled if Numba can do that, and is otherwise called back in Python."""
    function: Any = algorithm.function
    try:
        fast: Any = numba.njit(error_model="numpy")(getattr(function, "py_func", function))
        if algorithm.reads_Q:
            return _address(lambda z, Q, c: 1.0 * fast(z, Q))
        return _address(lambda z, Q, c: 1.0 * fast(z))
    except Exception:  # Numba fails in many ways on what it cannot compile
        pass

    def interpreted(z: float, Q: float, constants: int) -> float:
        try:
            return float(function(z, Q) if algorithm.reads_Q else function(z))
        except Exception:  # an exception cannot pass through compiled code, but NaN gives the cell a status
            return math.nan

    _kept_alive.append(CALLBACK(interpreted))
    return ctypes.cast(_kept_alive[-1], ctypes.c_void_p).value or 0


def pack_constants(numbers: np.ndarray, instructions: np.ndarray) -> np.ndarray:
    """One array of a formula's numbers, which F reads, and its instructions and their size, for `breaks`."""
    return np.concatenate([numbers, instructions, [instructions.size]])


def constants_of(algorithm: Algorithm) -> np.ndarray:
    """The packed constants of an algorithm. A Python function has neither numbers nor instructions."""
    if algorithm.function is not None:
        return pack_constants(np.zeros(0), np.zeros(0))
    return pack_constants(formula.source(algorithm.tree)[1], to_instructions(algorithm.tree))


def compiled(algorithm: Algorithm) -> tuple[int, np.ndarray]:
    """The address and constants that `modulation` takes.

    They are kept on the instance: Numba freezes a function's globals, so a new Algorithm compiles anew.
    """
    attributes = vars(algorithm)
    if "_compiled" not in attributes:
        if algorithm.function is not None:
            address = _function_address(algorithm)
        else:
            address = _formula_address(formula.source(algorithm.tree)[0])
        attributes["_compiled"] = address, constants_of(algorithm)
    return attributes["_compiled"]
