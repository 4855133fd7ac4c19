"""Draw a study's figures from its tables.

Snakemake removes all of a job's outputs before it runs. So each file is also kept in `.drawn/`, under a
digest of all that it depends on, and is copied from there while its tables, code and style stay the same.
"""

import gc
import hashlib
import os
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from thermolearn.core.keys import digest
from thermolearn.pipeline import netcdf
from thermolearn.pipeline.files import replacing
from thermolearn.pipeline.layout import DRAWN
from thermolearn.pipeline.sharing import attempt_in_parallel
from thermolearn.plotting.style import Style
from thermolearn.study.records import load


def run(content: Mapping[str, Any], folder: Path, tables: Sequence[Path]) -> None:
    paths = {path.stem: path for path in tables}
    checksums = {name: _checksum(path) for name, path in paths.items()}
    shared = [content["code"], content["style"] | {"formats": ()}, version("matplotlib")]
    read = cache(lambda name: netcdf.read(paths[name]))

    def copies(figure: Mapping[str, Any]) -> dict[str, Path]:
        key = digest([shared, {**figure, "files": ()}, [checksums[name] for name in figure["tables"]]])
        return {suffix: folder / DRAWN / f"{key}-{suffix}" for suffix in figure["files"]}

    def missing(figure: Mapping[str, Any]) -> list[str]:
        return [suffix for suffix, path in copies(figure).items() if not _kept(path)]

    def draw(figure: Mapping[str, Any]) -> None:
        function, style = load(figure["function"]), Style(**content["style"])
        drawn = function(*map(read, figure["tables"]), style=style, **figure["options"])
        for suffix, picture in drawn.rendered(missing(figure)).items():
            _write(copies(figure)[suffix], picture + hashlib.sha256(picture).digest())
        del drawn
        gc.collect()  # a figure is full of cycles, and holds its pixels until they are found

    if (processes := int(os.environ.get("THERMOLEARN_THREADS", 1))) > 1:
        attempt_in_parallel(draw, list(filter(missing, content["figures"])), processes)
    for figure in content["figures"]:
        if missing(figure):
            draw(figure)
        for suffix, name in figure["files"].items():
            _write(folder / name, _kept(copies(figure)[suffix]))
    wanted = {path for figure in content["figures"] for path in copies(figure).values()}
    for path in set((folder / DRAWN).iterdir()) - wanted:
        path.unlink()


def _kept(path: Path) -> bytes:
    """A kept file ends with its checksum. Empty if it is missing or damaged."""
    content = path.read_bytes() if path.is_file() else b""
    picture, checksum = content[:-32], content[-32:]
    return picture if hashlib.sha256(picture).digest() == checksum else b""


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
