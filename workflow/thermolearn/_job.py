"""Start a job with the copy of the package that planned it, also in a conda environment that lacks it.

Where the run keeps workers (pipeline/rules/workers.py), one does the job, and this process only waits.
"""

import json
import os
import socket
import sys
from contextlib import suppress


def send_to_worker(address: str) -> int | str | None:
    """Returns the job's exit status or an error message, or None if the job has to be done here."""
    with socket.socket(socket.AF_UNIX) as pool:
        if pool.connect_ex(address):
            return None
        answer = b""
        with suppress(OSError):
            socket.send_fds(pool, [b" "], [sys.stdout.fileno(), sys.stderr.fileno()])
            message = {"arguments": sys.argv[1:], "folder": os.getcwd()}  # noqa: PTH109 (pathlib is slow to load)
            pool.sendall(f"{json.dumps(message)}\n".encode())
            answer = pool.recv(16)  # an exit status and its newline
    if not answer:
        return "thermolearn: the job's process was killed or crashed. If memory ran out, use fewer --cores."
    return int(answer) if answer.strip().isdigit() else None


def run_here() -> None:
    import gc
    import importlib.util
    from pathlib import Path

    gc.set_threshold(50_000)  # imports make many objects and no garbage
    spec = importlib.util.spec_from_file_location("thermolearn", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["thermolearn"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["thermolearn"])
    importlib.import_module("thermolearn.pipeline.jobs.main").main()


if __name__ == "__main__":
    address = os.environ.pop("THERMOLEARN_WORKERS", None)
    # A worker's libraries have one thread, so a shard that was given more is computed here.
    has_threads = sys.argv[1:2] == ["compute"] and os.environ.get("OMP_NUM_THREADS") != "1"
    suits_a_worker = sys.argv[1:2] != ["serve"] and not has_threads
    try:
        status = send_to_worker(address) if address and suits_a_worker else None
        if status is None:
            run_here()
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
