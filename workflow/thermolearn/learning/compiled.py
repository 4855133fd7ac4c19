"""An algorithm's F and a schedule's shape, for compiled code.

F travels as the address of a C function and an array of constants, so that a kernel is compiled
once, and stays in the disk cache, for all algorithms.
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
from thermolearn.learning import formula, schedule, tape
from thermolearn.learning.algorithm import Algorithm

_SIGNATURE = types.float64(types.float64, types.float64, types.CPointer(types.float64))
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double, ctypes.c_double, ctypes.c_void_p)
_alive: list[Any] = []  # an address is good only while its function lives

shape = jit(schedule.shape)


def _modulation(typing_context: Any, address: Any, constants: Any, z: Any, Q: Any) -> Any:
    """In compiled code: F(z, Q), for the pair that `compiled` returns."""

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
    if x < 25:
        return math.exp(x * x) * math.erfc(x)
    term = total = 1.0
    for i in range(1, 8):
        term *= -(2 * i - 1) / (2 * x * x)
        total += term
    return total / (x * math.sqrt(math.pi))


def _address(function: Callable[..., float]) -> int:
    _alive.append(numba.cfunc(_SIGNATURE, error_model="numpy")(function))
    return _alive[-1].address


@cache
def _formula_address(body: str) -> int:
    scalar = formula.ELEMENTARY | {"erf": math.erf, "erfc": math.erfc, "erfcx": erfcx}
    return _address(formula.define(body, scalar))


def _function_address(algorithm: Algorithm) -> int:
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
        except Exception:  # it cannot pass through compiled code; NaN gives the cell a status
            return math.nan

    _alive.append(_CALLBACK(interpreted))
    return ctypes.cast(_alive[-1], ctypes.c_void_p).value or 0


def with_tape(numbers: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """A formula's numbers, then its tape, then the tape's length. F reads the numbers, `breaks` the rest."""
    return np.concatenate([numbers, steps, [steps.size]])


def constants_of(algorithm: Algorithm) -> np.ndarray:
    if algorithm.function is not None:
        return with_tape(np.zeros(0), np.zeros(0))
    return with_tape(formula.source(algorithm.tree)[1], tape.record(algorithm.tree))


def compiled(algorithm: Algorithm) -> tuple[int, np.ndarray]:
    """The address and constants that `modulation` takes.

    They are kept on the instance: Numba freezes a function's globals, so a new Algorithm compiles anew.
    """
    memo = vars(algorithm)
    if "_compiled" not in memo:
        if algorithm.function is not None:
            address = _function_address(algorithm)
        else:
            address = _formula_address(formula.source(algorithm.tree)[0])
        memo["_compiled"] = address, constants_of(algorithm)
    return memo["_compiled"]
