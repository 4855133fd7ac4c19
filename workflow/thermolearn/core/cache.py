"""The folder for what can always be made again: compiled code, outlines of modules and the list of fonts."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """It may be deleted at any time."""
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
    """Make the folder, and try."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
