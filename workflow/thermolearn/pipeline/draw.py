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
        if missing := [
            suffix for suffix, path in kept.items() if not (path.is_file() and path.stat().st_size)
        ]:
            draw = load(figure["function"])
            drawn = draw(*map(read, figure["tables"]), style=Style(**content["style"]), **figure["options"])
            for suffix, picture in drawn.rendered(missing).items():
                _write(kept[suffix], picture)
        for suffix, name in figure["files"].items():
            _write(folder / name, kept[suffix].read_bytes())
        wanted |= set(kept.values())
    for path in set((folder / ".drawn").iterdir()) - wanted:
        path.unlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
