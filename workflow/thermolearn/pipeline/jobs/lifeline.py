"""End a job or a worker when the run that started it ends, even by `kill -9`.

The run holds a named pipe open and writes nothing. The system closes it when the run dies, and so ends the
read for which a thread of each job waits. Compiled code releases the GIL, so that thread can always act.
"""

import atexit
import os
import tempfile
import threading
from contextlib import suppress
from functools import cache

VARIABLE = "THERMOLEARN_LIFELINE"  # tells a job the pipe's path


@cache
def hold() -> str:
    """Make the pipe, and keep it open until this process ends. Returns its path."""
    folder = tempfile.TemporaryDirectory(prefix="tl")
    atexit.register(folder.cleanup)
    path = f"{folder.name}/run"
    with suppress(OSError):  # a file system without pipes
        os.mkfifo(path)
        os.open(path, os.O_RDWR)
    return path


def watch() -> None:
    """A job that was started by hand finds no pipe, and goes on."""

    def wait_and_exit(pipe: int) -> None:
        os.set_blocking(pipe, True)
        os.read(pipe, 1)
        os._exit(1)

    with suppress(OSError):
        pipe = os.open(os.environ.get(VARIABLE, ""), os.O_RDONLY | os.O_NONBLOCK)
        threading.Thread(target=wait_and_exit, args=[pipe], daemon=True).start()
