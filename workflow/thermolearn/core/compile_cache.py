"""Numba's disk cache, made safe to share. Whatever is wrong with it costs a compilation and no more.

Numba misses edits in other files, so the folder is named after the module's fingerprint, the processor and
the compiler's settings. One process compiles while the others wait.

Numba has no public interface for this, so this module extends its private cache classes.
tests/core/test_numba_names.py lists the names on which it relies.
"""

import gc
import hashlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock

from thermolearn.core import locks
from thermolearn.core.cache import cache_folder, can_write
from thermolearn.core.fingerprint import fingerprint
from thermolearn.core.keys import digest
from thermolearn.core.progress import say_once
from thermolearn.core.threads import thread_count

config: Any = numba.config  # its attributes are made at run time, where mypy cannot see them
# The settings of Numba that change the machine code.
_CODE_SETTINGS = ("CPU_FEATURES", "ENABLE_AVX", "OPT", "BOUNDSCHECK", "LOOP_VECTORIZE", "SLP_VECTORIZE")
_LOCK_SECONDS = 600  # far longer than any compilation; a process that holds the lock this long hangs
_GC_THRESHOLD = 100_000  # at Python's own, a tenth of a compilation goes into searching for garbage
_compiling = threading.local()


def keep_on_disk(dispatcher: Any) -> None:
    """Let a compiled function load and save its code, if the cache folder can be written."""
    folder = _folder(dispatcher.py_func.__module__)
    if folder is None:
        say_once(f"compiling on first use, and in every session, since {cache_folder()} cannot be written.")
        return
    previous, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        disk_cache = _Cache(dispatcher.py_func)
    except RuntimeError:  # Numba found no place that it can write
        return
    finally:
        config.CACHE_DIR = previous
    if not Path(disk_cache.cache_path).is_relative_to(folder):
        return  # Numba chose another folder, in which it would miss edits
    dispatcher._cache = disk_cache
    compile_without_lock = dispatcher.compile

    def compile_with_lock(signature: Any) -> Any:
        with _compile_lock(folder):
            return compile_without_lock(signature)

    dispatcher.compile = compile_with_lock


@contextmanager
def compiling_meanwhile(function: Callable[[], object], *modules: str) -> Iterator[None]:
    """Let another process run a `function` that compiles these modules, if they are not in the cache yet.

    Numba compiles on one core only. Within the block this process can compile other code on a second.
    """
    folders = [_folder(module) for module in modules]
    if thread_count() == 1 or not all(folders) or all(any(one.rglob("*.nbc")) for one in folders if one):
        yield
        return
    code = f"import gc; gc.disable(); from {function.__module__} import {function.__name__} as run; run()"
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen([sys.executable, "-P", "-c", code], env=variables, **quiet) as process:
        try:
            yield
        finally:
            process.kill()


@cache
def _folder(module: str) -> Path | None:
    settings = [repr(getattr(config, name)) for name in _CODE_SETTINGS]
    target = [config.CPU_NAME or llvm.get_host_cpu_name(), numba.__version__, *settings]
    folder = cache_folder() / f"{fingerprint(module)}-{digest(target, 8)}"
    return folder if can_write(folder) else None


@contextmanager
def _compile_lock(folder: Path) -> Iterator[None]:
    """Wait for other processes. Only the outermost function locks, so no two can wait for each other."""
    with ExitStack() as stack:
        stack.enter_context(global_compiler_lock)
        if not getattr(_compiling, "locked", False):
            with suppress(OSError):  # a full disk, or a holder that hangs
                lock = locks.take(folder / "lock", _LOCK_SECONDS)
                stack.callback(lock.release)
                if not lock.is_locked:
                    # This raises in all processes but the first, so that the message appears once.
                    (folder.parent / "no-locks").touch(exist_ok=False)
                    print(
                        f"thermolearn: {folder.parent} has no locks, so processes may compile the same code.",
                        file=sys.stderr,
                    )
            stack.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(_GC_THRESHOLD)
            _compiling.locked = True
            stack.callback(setattr, _compiling, "locked", False)
        yield


class _Cache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if (found := super().load_overload(sig, target_context)) is None:
            say_once("compiling, which takes some seconds. The code is kept for later calls.")
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """An index, and a file of code for each key. What is damaged counts as missing, and is written again.

    The code carries a checksum. It also carries its key, since the index can point at another signature's
    code after a failed write, or when two processes write without a lock.
    """

    def save(self, key: Any, data: Any) -> None:
        content = self._dump((key, data))
        super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling a damaged file can raise anything
            checksum, content = super().load(key)
            if hashlib.sha256(content).digest() == checksum:
                stored_key, data = pickle.loads(content)
                if stored_key == key:
                    return data
        return None

    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index()
        except Exception:
            return {}
