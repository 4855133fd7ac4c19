"""The store's copies of users' data. Each is named by its checksum, which is all that a spec holds of it.

The run makes them before any job starts. So a cluster node needs the results folder and nothing else, and
editing a file cannot affect the jobs in its queue.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from thermolearn.core.errors import StoreError
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store.files import replacing
from thermolearn.study.data import Data, checksum


def _verified(path: Path) -> np.ndarray | None:
    """The stored array; None unless it has the checksum that its name gives."""
    try:
        stored = np.lib.format.open_memmap(path, mode="r")
    except Exception:  # NumPy passes on whatever Python's tokenizer makes of a damaged header
        return None
    return stored if stored.flags.c_contiguous and checksum(stored) == path.stem else None


def is_intact(path: Path) -> bool:
    return _verified(path) is not None


def copy_in(layout: Layout, settings: Iterable[Mapping[str, Any]]) -> None:
    """Copy the data among these settings into the store, unless they are there and intact."""
    needed = {data.sha256: data for own in settings for data in Data.among(own).values()}
    for sha256, data in needed.items():
        if not is_intact(path := layout.data(sha256)):
            with replacing(path) as temporary, temporary.open("wb") as file:
                np.save(file, data.compact())


def load(layout: Layout, data: Data) -> np.ndarray:
    if (stored := _verified(layout.data(data.sha256))) is None:
        raise StoreError(f"{layout.data(data.sha256)} is missing or damaged. Run again, to copy it anew.")
    return np.array(stored, float)
