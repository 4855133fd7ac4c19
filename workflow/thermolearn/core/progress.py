"""What a slow library call says while it works. The variable TQDM_DISABLE silences it."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from tqdm import tqdm

_LOG_SECONDS = 60  # between two states of a bar in a log, which keeps them all


def progress_bar(items: Iterable[Any] | None = None, *, total: int, unit: str, **options: Any) -> tqdm:
    """A bar that appears after three seconds, and on a terminal is erased when the work is done.

    A terminal and a notebook redraw it in place. A log cannot, and gets it once a minute.
    """
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    interval = 1 if on_terminal or in_notebook else _LOG_SECONDS
    timing = {"delay": 3, "mininterval": interval, "maxinterval": 10 * interval}
    return tqdm(items, total=total, unit=unit, leave=not on_terminal, **(timing | options))


@cache
def say_once(text: str) -> None:
    if sys.stderr is not None and not os.environ.get("TQDM_DISABLE"):
        tqdm.write(f"thermolearn: {text}", sys.stderr)
