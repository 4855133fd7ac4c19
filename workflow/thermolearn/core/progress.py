"""What a slow library call says while it works. The variable TQDM_DISABLE silences it."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from tqdm import tqdm


def progress_bar(items: Iterable[Any] | None = None, *, total: int, unit: str, **options: Any) -> tqdm:
    """It appears after three seconds. A terminal wipes it in the end; elsewhere it ends its line."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    return tqdm(items, total=total, unit=unit, delay=3, mininterval=1, leave=not on_terminal, **options)


@cache
def say_once(text: str) -> None:
    if sys.stderr is not None and not os.environ.get("TQDM_DISABLE"):
        tqdm.write(f"thermolearn: {text}", sys.stderr)
