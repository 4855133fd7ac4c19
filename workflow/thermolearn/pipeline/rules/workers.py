"""Processes that stay for a whole run, so that its jobs need not each load the libraries anew.

A job's command is the same everywhere. On this machine `_job.py` sends its arguments and its output streams
over a Unix socket to the pool here, which passes them on to a free worker.
Without a pool, as on a cluster, the job does its own work.
"""

import atexit
import json
import os
import select
import socket
import subprocess
import tempfile
import threading
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path

import psutil

from thermolearn.core.fingerprint.outline import source_file
from thermolearn.models import MODELS
from thermolearn.pipeline.jobs.environment import JOB

ADDRESS = "THERMOLEARN_WORKERS"  # the variable that tells a job where the pool listens
# A worker that holds more memory than this after a job is replaced, so that it stays below 400 MB even if its
# next job compiles. The libraries and the compiled code of one model take up to 280 MB.
MAX_BYTES = 292e6
_SMALL_TABLE_BYTES = 5e6  # so few bytes of shards fit beside the compiler, within the limit above
START_SECONDS = 1.0  # a worker takes longer than this to load its libraries and compiled code
_DECLINED = b"alone\n"  # in place of an exit status: the job is to do its own work
_STATUS_BYTES = 16  # enough for an exit status and its newline


class _Worker:
    """A process that computes one model's shards, or else draws and reports, and then loads no compiler."""

    def __init__(self, computes: bool, functions: Collection[str] = ()) -> None:
        self.computes = computes
        self.model = model_of(functions)
        self.channel, far_end = socket.socketpair()
        with far_end:
            self.process = subprocess.Popen(
                ["sh", "-c", f'exec {JOB} serve "$@"', "worker", *functions],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    def run_job(self, message: bytes, streams: list[int], client: socket.socket) -> bytes:
        """The job's exit status as a line; empty if the worker died or the job was stopped."""
        with suppress(OSError):
            socket.send_fds(self.channel, [b" "], streams)
            self.channel.sendall(message)
            watch = select.poll()
            for one in (self.channel, client):
                watch.register(one, select.POLLIN)
            if self.channel.fileno() in dict(watch.poll()):
                return self.channel.recv(_STATUS_BYTES)
        return b""

    def suits(self, computes: bool, model: str | None) -> bool:
        """Models need different libraries, which would pile up in one process."""
        return self.computes == computes and (model is None or self.model in (None, model))

    @property
    def is_reusable(self) -> bool:
        with suppress(psutil.Error):
            return self.process.poll() is None and self._bytes_held() < MAX_BYTES
        return False

    def _bytes_held(self) -> int:
        return psutil.Process(self.process.pid).memory_info().rss

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.close()


class Pool:
    """The pool keeps up to `size` workers: one for each core, and one more that draws and reports."""

    def __init__(self) -> None:
        self.size = 2
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._lock = threading.Lock()
        self._turn_to_compute: AbstractContextManager[object] = nullcontext()
        self._sources = _state_of_sources()
        self._folder = tempfile.TemporaryDirectory(prefix="tl")  # only this user can enter it
        atexit.register(self.close)

    @property
    def is_empty(self) -> bool:
        return not (self._idle or self._busy)

    def open(self) -> None:
        """Start to listen. Where there can be no socket, as under a very long TMPDIR, jobs work alone."""
        address, listener = str(Path(self._folder.name) / "pool"), socket.socket(socket.AF_UNIX)
        try:
            listener.bind(address)
        except OSError:
            listener.close()
            return
        listener.listen(socket.SOMAXCONN)
        os.environ[ADDRESS] = address
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def compute_in_one_worker(self) -> None:
        """For so little work that a job waits less for its turn than for a second worker."""
        self._turn_to_compute = threading.Lock()

    def warm_up(self, computes: bool, functions: Collection[str]) -> None:
        """If there is room, start a worker that imports these while it waits for its first job."""
        with self._lock:
            if ADDRESS in os.environ and len(self._idle) + len(self._busy) < self.size:
                self._idle.append(_Worker(computes, functions))

    def close(self) -> None:
        with self._lock:
            for worker in (*self._idle, *self._busy):
                worker.end()
            self._idle.clear()
        self._folder.cleanup()

    def _accept(self, listener: socket.socket) -> None:
        while True:
            threading.Thread(target=self._serve_client, args=[listener.accept()[0]], daemon=True).start()

    def _serve_client(self, client: socket.socket) -> None:
        streams: list[int] = []
        with client, client.makefile("rb") as lines, suppress(OSError, ValueError):
            try:
                streams = socket.recv_fds(client, 1, 2)[1]
                client.sendall(self._run_in_worker(lines.readline(), streams, client))
            finally:
                for stream in streams:
                    os.close(stream)

    def _run_in_worker(self, message: bytes, streams: list[int], client: socket.socket) -> bytes:
        # After an edit, a worker could mix the code that it has loaded with the new.
        if _state_of_sources() != self._sources:
            return _DECLINED
        job = json.loads(message)
        computes = _suits_a_computing_worker(**job)
        with self._turn_to_compute if computes else nullcontext():
            worker = self._take(computes, model_of(_stage_functions(job["arguments"])))
            status = worker.run_job(message, streams, client)
            self._give_back(worker, status)
        return status

    def _give_back(self, worker: _Worker, status: bytes) -> None:
        with self._lock:
            self._busy.remove(worker)
            if status == b"0\n" and worker.is_reusable:
                self._idle.insert(0, worker)
            else:
                worker.end()

    def _take(self, computes: bool, model: str | None) -> _Worker:
        with self._lock:
            self._idle = [one for one in self._idle if one.process.poll() is None]
            if worker := next((one for one in self._idle if one.suits(computes, model)), None):
                self._idle.remove(worker)
            else:
                if self._idle and len(self._idle) + len(self._busy) >= self.size:
                    self._idle.pop().end()
                worker = _Worker(computes)
            worker.model = worker.model or model
            self._busy.add(worker)
        return worker


def _stage_functions(arguments: list[str]) -> list[str]:
    """The function that a `compute` job runs; other jobs name none."""
    return [word.removeprefix("--function=") for word in arguments if word.startswith("--function=")]


def model_of(functions: Collection[str]) -> str | None:
    return next((model for model in MODELS if any(one.startswith(f"{model}.") for one in functions)), None)


def _suits_a_computing_worker(arguments: list[str], folder: str) -> bool:
    """Small tables are gathered where the libraries are loaded, and large ones where there is room."""
    if arguments[0] != "gather":
        return arguments[0] == "compute"
    shards = [Path(folder, name) for name in arguments[arguments.index("--") + 1 :]]
    return sum(shard.stat().st_size for shard in shards if shard.exists()) < _SMALL_TABLE_BYTES


@cache
def pool() -> Pool:
    """The one pool of this process, which lasts until the process ends."""
    (own := Pool()).open()
    return own


def _state_of_sources() -> dict[str, tuple[int, int]]:
    """The size and date of each source file of the package, and of models that lie outside it."""
    packages = {"thermolearn", *(model.partition(".")[0] for model in MODELS)}
    folders = [file.parent for package in packages if (file := source_file(package))]
    state = {}
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.name.endswith(".py"):
                    state[entry.path] = entry.stat().st_size, entry.stat().st_mtime_ns
                elif entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
                    folders.append(Path(entry))
    return state
