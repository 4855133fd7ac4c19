"""The user's cache folder, for what can always be made again, such as compiled code."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The folder of this package's caches. It may be deleted at any time."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache() / "thermolearn")


def user_cache() -> Path:
    """The folder of all programs' caches, which XDG_CACHE_HOME can name."""
    try:
        folder = user_cache_path()
    except RuntimeError:
        folder = Path("~")
    # A user without a home folder, as in some containers, gets a path at which nothing can be made.
    return Path(os.devnull) if folder.parts[0] == "~" else folder


def can_write(folder: Path) -> bool:
    """Whether the folder can be made, and a file written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def read_cached(path: Path) -> Any:
    """The JSON in a cached file; None if the file is missing or damaged."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def write_cached(path: Path, data: Any) -> None:
    """Store JSON, with an object as its attributes. A folder that cannot be written costs only time."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_suffix(f".{uuid4().hex}")
        temporary.write_text(json.dumps(data, default=vars))
        temporary.replace(path)
