"""The manifest of a gather, figure or report job: the checksums of the files that it last read and wrote.

A job must run again if any of them differs. The dates of files decide nothing.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thermolearn.pipeline.store.files import write_text
from thermolearn.pipeline.store.shards import checksum

MANIFEST = "receipt"  # the name of the file in format 1; it lies beside the request, like OUTPUTS
OUTPUTS = "outputs.txt"  # the names of the job's last outputs, which alone it may replace or remove
ALSO_READ = "also_read"  # among a job's notes: files that it read, and that are not inputs of its rule
# The jobs' functions. With a study's name, each gives the folder of a job's request and manifest.
GATHER = "thermolearn.pipeline.jobs.gather:run"
DRAW = "thermolearn.pipeline.jobs.draw:run"
REPORT = "thermolearn.pipeline.jobs.reporting:run"


@dataclass(frozen=True)
class Manifest:
    """Paths are relative to the results folder. `notes` are what the job has to add to the run's summary."""

    request: str
    read: Mapping[str, int]
    wrote: Mapping[str, int]
    notes: Mapping[str, Any]

    @classmethod
    def of(cls, request: Path) -> "Manifest | None":
        """The manifest that this very request left; None if its job has not finished."""
        manifest = cls.last(request.parent)
        return manifest if manifest and manifest.request == request.stem else None

    @classmethod
    def last(cls, requests: Path) -> "Manifest | None":
        """The manifest in a job's folder of requests, whichever of them left it."""
        try:
            return cls(**json.loads((requests / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


def write(request: Path, read: Iterable[Path], wrote: Iterable[Path], notes: Mapping[str, Any]) -> None:
    def checksums(paths: Iterable[Path]) -> dict[str, int]:
        return {os.path.relpath(path, request.parents[2]): checksum(path) for path in sorted(paths)}

    others = {key: note for key, note in notes.items() if key != ALSO_READ}
    manifest = Manifest(request.stem, checksums({*read, *notes.get(ALSO_READ, ())}), checksums(wrote), others)
    write_text(request.with_name(MANIFEST), json.dumps(vars(manifest)))


class Checksums:
    """Compares the files of a results folder with manifests, and reads each file once."""

    def __init__(self, results: Path) -> None:
        self._results = results
        self._found: dict[str, int | None] = {}

    def of(self, name: str) -> int | None:
        """None if the file is gone, or cannot be read."""
        if name not in self._found:
            try:
                self._found[name] = checksum(self._results / name)
            except OSError:
                self._found[name] = None
        return self._found[name]

    def changed(self, recorded: Mapping[str, int]) -> list[Path]:
        """The files that differ from their recorded checksum, or are gone."""
        return [self._results / name for name, crc in recorded.items() if self.of(name) != crc]


def record_outputs(requests: Path, names: Iterable[str]) -> None:
    write_text(requests / OUTPUTS, "\n".join(names))


def recorded_outputs(requests: Path) -> list[str]:
    """The names of the files that the job with this folder of requests last wrote, or set out to write."""
    record = requests / OUTPUTS
    names = record.read_text("utf-8", errors="replace").splitlines() if record.is_file() else []
    paths = {name: Path(name) for name in names if name and name.isprintable()}
    return [name for name, path in paths.items() if not path.is_absolute() and ".." not in path.parts]


def last_outputs(requests: Path, folder: Path) -> list[Path]:
    """Those of the recorded files that lie within `folder`, also when links are followed."""
    paths = (folder / name for name in recorded_outputs(requests))
    return [path for path in paths if folder.resolve() in path.resolve().parents]


def obsolete_outputs(requests: Path, folder: Path, outputs: Iterable[str]) -> list[Path]:
    """Those of the job's last outputs that are still there, and are not among these."""
    wanted = {folder / name for name in outputs}
    return [path for path in last_outputs(requests, folder) if path not in wanted and path.is_file()]
