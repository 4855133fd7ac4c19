"""Write files so that a reader sees the whole file or none, and keep two runs out of one folder."""

import os
import socket
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

from thermolearn.core import locks
from thermolearn.core.errors import StoreError

PARTIAL = ".partial"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the file's folder, and turn a failure to write into a message with a remedy."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StoreError(
            f"cannot write {path}: {error.strerror or error}. Free some space or make the folder writable, "
            "then run again; finished cells are kept."
        ) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` when the block ends well."""
    temporary = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        with writing(path):
            yield temporary
            temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def claim(results: Path) -> BaseFileLock:
    """Lock a results folder for as long as the lock object lives. The system frees it if the process dies."""
    holder = results / ".lock-holder"
    try:
        results.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=results).close()
        lock = locks.take(results / ".lock", seconds=0)
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()}")
    except Timeout:
        who = holder.read_text() if holder.is_file() else "starting"
        raise StoreError(
            f"another run ({who}) is using {results}. Wait for it to end, or set `results` to another folder."
        ) from None
    except OSError as error:
        raise StoreError(
            f"cannot write to results = '{results}': {error.strerror}. Free some space, make the folder "
            "writable, or set `results` to another one."
        ) from None
    if not lock.is_locked:
        print(
            f"thermolearn: the file system of {results} has no locks. Keep other runs out until this ends.",
            file=sys.stderr,
        )
    return lock
