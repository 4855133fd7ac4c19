"""Run compiled code in short calls, so that Python can show progress and cancel the run between them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from thermolearn.core.progress import progress_bar

# The number of steps in one call starts small, and grows until a call takes this long.
_FIRST_STEPS, _GROWTH, _PAUSE_SECONDS = 256, 4, 0.05
_Result = TypeVar("_Result")


def cancellable(work: Callable[[threading.Event], _Result]) -> _Result:
    """Run `work(cancelled)` on a thread of its own. The event is set once the caller stops waiting.

    The caller's thread only waits, so Ctrl-C reaches it even while a kernel calls back into Python.
    """
    cancelled = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(work, cancelled).result()
        finally:
            cancelled.set()


def in_stretches(
    advance: Callable[[int], None],
    finished: Callable[[], bool],
    taken: Callable[[], int],
    total: int,
    cancelled: threading.Event,
) -> None:
    """Call `advance(steps)` until the run has `finished`. `taken` counts its steps, out of `total`."""
    steps, bar = _FIRST_STEPS, None
    with ExitStack() as stack:
        while not finished():
            if cancelled.is_set():
                raise CancelledError
            before = time.monotonic()
            advance(steps)
            if time.monotonic() - before < _PAUSE_SECONDS:
                steps *= _GROWTH
                continue
            if bar is None:
                bar = stack.enter_context(progress_bar(total=total, unit="step", unit_scale=True))
            bar.update(taken() - bar.n)
