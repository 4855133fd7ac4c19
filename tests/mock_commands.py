"""Put a mock scheduler's commands on the PATH, and wait for what they record."""

import os
import time


def install(folder, commands):
    """An environment in which each command is a line of shell."""
    folder.mkdir(exist_ok=True)
    for name, line in commands.items():
        (folder / name).write_text(f"#!/bin/sh\n{line}\n")
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the cluster did not get there in time"
        time.sleep(0.1)
    return value
