"""Draw a study's figures from its tables.

Snakemake removes all of a job's outputs before it runs. So each file is also kept in `.drawn/`, under a
digest of all that it depends on, and is copied from there while its tables, code and style stay the same.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from thermolearn.core.keys import digest
from thermolearn.pipeline import netcdf
from thermolearn.pipeline.files import replacing
from thermolearn.plotting.style import Style
from thermolearn.study.records import load


def run(content: Mapping[str, Any], folder: Path, tables: Sequence[Path]) -> None:
    paths = {path.stem: path for path in tables}
    checksums = {name: _checksum(path) for name, path in paths.items()}
    shared = [content["code"], content["style"] | {"formats": ()}, version("matplotlib")]
    read, wanted = cache(lambda name: netcdf.read(paths[name])), set()
    for figure in content["figures"]:
        key = digest([shared, figure | {"files": ()}, [checksums[name] for name in figure["tables"]]])
        kept = {suffix: folder / ".drawn" / f"{key}.{suffix}" for suffix in figure["files"]}
        pictures = {suffix: _kept(path) for suffix, path in kept.items()}
        if missing := [suffix for suffix, picture in pictures.items() if not picture]:
            draw = load(figure["function"])
            drawn = draw(*map(read, figure["tables"]), style=Style(**content["style"]), **figure["options"])
            for suffix, picture in drawn.rendered(missing).items():
                _write(kept[suffix], picture + hashlib.sha256(picture).digest())
                pictures[suffix] = picture
        for suffix, name in figure["files"].items():
            _write(folder / name, pictures[suffix])
        wanted |= set(kept.values())
    for path in set((folder / ".drawn").iterdir()) - wanted:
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
