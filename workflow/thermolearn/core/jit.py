"""Numba compilation with a disk cache that is safe to share.

Numba's own cache misses edits in other files, so the folder is named after the module's fingerprint
and the processor. One process compiles while the others wait, and a folder that cannot be written
costs only the caching.
"""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock

from thermolearn.core.fingerprint import fingerprint
from thermolearn.core.fingerprint.outline import cache_folder
from thermolearn.core.keys import digest

config: Any = numba.config  # its settings are made at run time
_LOCK_SECONDS = 600
_compiling = threading.local()
_entries: dict[Any, Callable[..., Any]] = {}


@cache
def _folder(module: str) -> Path | None:
    target = [config.CPU_NAME or llvm.get_host_cpu_name(), config.CPU_FEATURES, numba.__version__]
    folder = cache_folder() / f"{fingerprint(module)}-{digest(target, 8)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    """Wait for other processes. Only the outermost function locks, so no two can wait for each other."""
    with ExitStack() as stack:
        stack.enter_context(global_compiler_lock)
        if not getattr(_compiling, "locked", False):
            with suppress(OSError, NotImplementedError):  # no locks here, or a holder that hangs
                stack.enter_context(FileLock(folder / "lock", timeout=_LOCK_SECONDS))
            _compiling.locked = True
            stack.callback(setattr, _compiling, "locked", False)
        yield


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached, without the GIL, and with NumPy's rules for division by zero."""
    if function is None:
        return lambda function: jit(function, **options)
    dispatcher: Any = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    folder = None if config.DISABLE_JIT else _folder(function.__module__)
    if folder is None:
        return dispatcher
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        config.CACHE_DIR = usual
    compile_alone = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with _turn(folder):
            return compile_alone(signature)

    dispatcher.compile = compile_in_turn
    return dispatcher


def direct(function: Any, *arguments: Any) -> Callable[..., Any]:
    """A compiled function without its dispatch on types, which costs microseconds a call for a tuple.

    For solvers' callbacks. Every use must pass arguments of the types that the first one did.
    """
    if function not in _entries:
        types = tuple(map(numba.typeof, arguments))
        _entries[function] = function if config.DISABLE_JIT else function.compile(types)
    return _entries[function]
