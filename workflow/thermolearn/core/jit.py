"""Numba compilation, with the options that all compiled code shares."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

from thermolearn.core.compile_cache import keep_on_disk
from thermolearn.core.inner_compiler import InnerCompiler

config: Any = numba.config  # its attributes are made at run time, where mypy cannot see them
_entries: dict[Any, Callable[..., Any]] = {}  # the entry points that `direct` has compiled


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached, without the GIL, and with NumPy's rules for division by zero."""
    if function is None:
        return lambda function: jit(function, **options)
    dispatcher: Any = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    if not config.DISABLE_JIT:
        keep_on_disk(dispatcher)
    return dispatcher


def entry(function: Callable[..., Any]) -> Any:
    """`jit` for a function that makes no array, and that nothing calls through a pointer.

    It and its `inner` functions count no references to arrays, so there is less to compile and to run.
    """
    return jit(function, _nrt=False, no_cfunc_wrapper=True)


def inner(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """A function that is compiled into its compiled callers, and that Python runs as it is written.

    It needs no entry from Python, no machine code and no cache of its own, so it compiles far sooner.
    """
    decorate = register_jitable(
        error_model="numpy", no_cfunc_wrapper=True, pipeline_class=InnerCompiler, **options
    )
    return decorate if function is None else decorate(function)


def direct(function: Any, *arguments: Any) -> Callable[..., Any]:
    """A compiled function without its dispatch on types, which costs microseconds a call for a tuple.

    It is meant for the callbacks of solvers. Every use must pass the same types of arguments as the first.
    """
    if function not in _entries:
        types = tuple(map(numba.typeof, arguments))
        _entries[function] = function if config.DISABLE_JIT else function.compile(types)
    return _entries[function]
