"""Write files so that a reader sees the whole file or none, and keep two runs out of one folder."""

import os
import re
import socket
import sys
import tempfile
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

from thermolearn.core import locks
from thermolearn.core.errors import StoreError
from thermolearn.pipeline.layout import DIGEST, DRAWN

PARTIAL = ".partial"
_LONGEST_LINE = 1000  # bytes of a lock file that are looked at; another program's may be large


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


def remove_copies_of_figures(folder: Path, but: Collection[Path]) -> None:
    """Clear a study's cache of figures. Each file there is named by a digest and a format."""
    for path in (folder / DRAWN).glob("*-*"):
        if path not in but and DIGEST.fullmatch(path.name.partition("-")[0]):
            path.unlink()
    with suppress(OSError):  # only an empty folder goes
        (folder / DRAWN).rmdir()


def _refuse_foreign(path: Path, ours: bytes) -> None:
    """Our own file of this name is empty, or begins like `ours`. Taking the lock would overwrite another."""
    with suppress(FileNotFoundError, PermissionError), path.open("rb") as file:
        if (line := file.readline(_LONGEST_LINE)) and not re.match(ours, line):
            raise StoreError(f"{path} is another program's. Move it, or set `results` to another folder.")


def lock_results(results: Path) -> BaseFileLock:
    """Lock a results folder for as long as the lock object lives. The system frees it if the process dies."""
    holder = results / ".lock-holder"
    try:
        results.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=results).close()
        _refuse_foreign(
            results / ".lock", ours=rb"\d+\n"
        )  # the process that filelock names where it cannot lock
        _refuse_foreign(holder, ours=b"process ")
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
