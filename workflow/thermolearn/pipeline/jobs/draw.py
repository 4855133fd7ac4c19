"""Draw a study's figures from its tables.

One job draws all of a study's figures. So each file is also cached in `.drawn/`, under a digest of all that
it depends on, and is copied from there while its tables, code and style stay the same.
"""

import gc
import hashlib
import multiprocessing
import operator
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from thermolearn.core.keys import digest
from thermolearn.core.threads import THREADS
from thermolearn.pipeline.layout import DRAWN
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.files import remove_copies_of_figures, replacing
from thermolearn.plotting.style import Style
from thermolearn.study.records import load

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def run(content: Mapping[str, Any], folder: Path, tables: Sequence[Path]) -> None:
    paths = {path.stem: path for path in tables}
    checksums = {name: _checksum(path) for name, path in paths.items()}
    libraries = [version("matplotlib"), version("seaborn")]
    shared = [content["code"], content["style"] | {"formats": ()}, libraries]

    def cached_files(figure: Mapping[str, Any]) -> dict[str, Path]:
        key = digest([shared, {**figure, "files": ()}, [checksums[name] for name in figure["tables"]]])
        return {suffix: folder / DRAWN / f"{key}-{suffix}" for suffix in figure["files"]}

    to_draw = []
    for figure in content["figures"]:
        if missing := {suffix: path for suffix, path in cached_files(figure).items() if not _cached(path)}:
            to_draw.append(partial(_draw, figure, paths, content["style"], missing))
    _call_all(to_draw, processes=min(len(to_draw), int(os.environ.get(THREADS.name, 1))))

    for figure in content["figures"]:
        for suffix, name in figure["files"].items():
            _write(folder / name, _cached(cached_files(figure)[suffix]))
    wanted = {path for figure in content["figures"] for path in cached_files(figure).values()}
    remove_copies_of_figures(folder, but=wanted)


def _draw(
    figure: Mapping[str, Any], tables: Mapping[str, Path], style: Mapping[str, Any], files: Mapping[str, Path]
) -> None:
    """Draw one figure into the cache. `files` has a path for each format."""
    datasets = (netcdf.read(tables[name]) for name in figure["tables"])
    drawn = load(figure["function"])(*datasets, style=Style(**style), **figure["options"])
    for suffix, picture in drawn.rendered(list(files)).items():
        _write(files[suffix], picture + hashlib.sha256(picture).digest())
    del drawn
    gc.collect()  # a figure is full of reference cycles, and holds its pixels until they are collected


def _call_all(calls: Sequence[partial[None]], processes: int) -> None:
    """Several processes are forked from this one, so that they need not import the libraries again."""
    if processes <= 1:
        for call in calls:
            call()
        return
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _exit_with_parent) as pool:
        list(pool.map(operator.call, calls))


def _exit_with_parent() -> None:
    """The pool's processes would otherwise wait for work forever if the job were killed."""

    def wait_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def _cached(path: Path) -> bytes:
    """The picture in a cached file, which ends with its checksum. Empty if it is missing or damaged."""
    content = path.read_bytes() if path.is_file() else b""
    picture, checksum = content[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    return picture if hashlib.sha256(picture).digest() == checksum else b""


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
