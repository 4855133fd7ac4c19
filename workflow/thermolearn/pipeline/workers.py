"""Processes that stay for a whole run, so that its jobs need not each load the libraries anew.

A job's command is the same everywhere. On this machine `_job.py` hands its arguments and its output streams
to the pool here, which lends them to a worker. Without a pool, as on a cluster, the job does its own work.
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
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from thermolearn.core.fingerprint.outline import source_file
from thermolearn.models import MODELS
from thermolearn.pipeline.environment import JOB

ADDRESS = "THERMOLEARN_WORKERS"  # the variable that tells a job where the pool listens
# A worker that holds more memory after a job gives it back by leaving. The compiler takes the difference.
MAX_BYTES_COMPUTING, MAX_BYTES_OTHERWISE = 260e6, 210e6
_SMALL_TABLES = 5e6  # bytes of shards
DECLINED = b"alone\n"


class _Worker:
    """It computes one model's shards, or else makes figures and the report: then it needs no compiler."""

    def __init__(self, computes: bool, functions: Collection[str] = ()) -> None:
        self.computes = computes
        self.model = _model_of(functions)
        self.channel, far_end = socket.socketpair()
        with far_end:
            self.process = subprocess.Popen(
                ["sh", "-c", f'exec {JOB} serve "$@"', "worker", *functions],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    def work(self, order: bytes, streams: list[int], client: socket.socket) -> bytes:
        """The job's exit status as a line; empty if the worker died or the job was stopped."""
        with suppress(OSError):
            socket.send_fds(self.channel, [b" "], streams)
            self.channel.sendall(order)
            watch = select.poll()
            for one in (self.channel, client):
                watch.register(one, select.POLLIN)
            if self.channel.fileno() in dict(watch.poll()):
                return self.channel.recv(16)
        return b""

    def suits(self, computes: bool, model: str | None) -> bool:
        """Models need different libraries, which would pile up in one process."""
        return self.computes == computes and (model is None or self.model in (None, model))

    @property
    def is_fit(self) -> bool:
        limit = MAX_BYTES_COMPUTING if self.computes else MAX_BYTES_OTHERWISE
        with suppress(psutil.Error):
            return self.process.poll() is None and self._bytes_held() < limit
        return False

    def _bytes_held(self) -> int:
        return psutil.Process(self.process.pid).memory_info().rss

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.close()


class Pool:
    """It keeps up to `size` workers: one for each core, and at least one for each kind of work."""

    def __init__(self) -> None:
        self.size = 2
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._lock = threading.Lock()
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
            threading.Thread(target=self._attend, args=[listener.accept()[0]], daemon=True).start()

    def _attend(self, client: socket.socket) -> None:
        streams: list[int] = []
        with client, client.makefile("rb") as lines, suppress(OSError, ValueError):
            try:
                streams = socket.recv_fds(client, 1, 2)[1]
                client.sendall(self._answer(lines.readline(), streams, client))
            finally:
                for stream in streams:
                    os.close(stream)

    def _answer(self, order: bytes, streams: list[int], client: socket.socket) -> bytes:
        # After an edit, a worker could mix the code that it has loaded with the new.
        if _state_of_sources() != self._sources:
            return DECLINED
        job = json.loads(order)
        worker = self._take(_suits_a_computing_worker(**job), _model_of(_stage_functions(job["arguments"])))
        status = worker.work(order, streams, client)
        with self._lock:
            self._busy.remove(worker)
            if status == b"0\n" and worker.is_fit:
                self._idle.insert(0, worker)
            else:
                worker.end()
        return status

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
    """Those that a `compute` job names; other jobs name none."""
    stage = next((word for word in arguments if word.startswith("--stage=")), None)
    return json.loads(stage.removeprefix("--stage="))[0] if stage else []


def _model_of(functions: Collection[str]) -> str | None:
    return next((model for model in MODELS if any(one.startswith(f"{model}.") for one in functions)), None)


def _suits_a_computing_worker(arguments: list[str], folder: str) -> bool:
    """Small tables are gathered where the libraries are loaded, and large ones where there is room."""
    if arguments[0] != "gather":
        return arguments[0] == "compute"
    shards = [Path(folder, name) for name in arguments[arguments.index("--") + 1 :]]
    return sum(shard.stat().st_size for shard in shards if shard.exists()) < _SMALL_TABLES


@cache
def pool() -> Pool:
    """This process's own. It lasts until the process ends."""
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
