"""How many threads a library call may use, and a limit of one thread for linear algebra."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from thermolearn.core.parameter import Count

THREADS = Count("THERMOLEARN_THREADS", "threads of a library call", low=1, high=4096)

# The limit on BLAS holds for the whole process, so we count the calls that need it.
_lock, _limit, _holders = threading.Lock(), ExitStack(), 0


def thread_count() -> int:
    """One for each core that this process may run on, or fewer if THERMOLEARN_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, THREADS.check(os.environ.get(THREADS.name, THREADS.high)))


@cache
def _blas_libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, which must be loaded to be found)

    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold linear algebra to one thread, as a block or a decorator; the last caller to leave undoes it.

    Our matrices are small and many. BLAS's threads spin while they wait for each other, which is many times
    slower on busy cores, and their number would change the rounding.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_blas_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
