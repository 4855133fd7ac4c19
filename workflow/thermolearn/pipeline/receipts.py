"""What a local job last read and wrote, by checksum. This, and no file's date, says whether it is due."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thermolearn.pipeline.files import write_text
from thermolearn.pipeline.store import checksum

RECEIPT = "receipt"  # beside the request, like OUTPUTS
OUTPUTS = "outputs.txt"


@dataclass(frozen=True)
class Receipt:
    """Paths are relative to the results folder. `notes` are what the job has to add to the run's summary."""

    request: str
    read: Mapping[str, int]
    wrote: Mapping[str, int]
    notes: Mapping[str, Any]

    @classmethod
    def of(cls, request: Path) -> "Receipt | None":
        """None unless this very request was fulfilled, and by a release that keeps receipts."""
        try:
            receipt = cls(**json.loads(request.with_name(RECEIPT).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return receipt if receipt.request == request.stem else None


def write(request: Path, read: Iterable[Path], wrote: Iterable[Path], notes: Mapping[str, Any]) -> None:
    def checksums(paths: Iterable[Path]) -> dict[str, int]:
        return {os.path.relpath(path, request.parents[2]): checksum(path) for path in paths}

    receipt = Receipt(request.stem, checksums(read), checksums(wrote), notes)
    write_text(request.with_name(RECEIPT), json.dumps(vars(receipt)))


class Checksums:
    """Compares the files of a results folder with receipts, and reads each file once."""

    def __init__(self, results: Path) -> None:
        self._results = results
        self._found: dict[str, int | None] = {}

    def changed(self, recorded: Mapping[str, int]) -> list[Path]:
        """Those that differ from their record, or are gone."""
        for name in recorded.keys() - self._found.keys():
            try:
                self._found[name] = checksum(self._results / name)
            except OSError:
                self._found[name] = None
        return [self._results / name for name in recorded if self._found[name] != recorded[name]]


def last_outputs(requests: Path, folder: Path) -> list[Path]:
    """The files that the job with this folder of requests last wrote into `folder`, under any request."""
    record = requests / OUTPUTS
    names = record.read_text(errors="replace").splitlines() if record.is_file() else []
    inside = (name for name in names if name and name.isprintable())
    return [folder / name for name in inside if folder.resolve() in (folder / name).resolve().parents]


def unwanted(requests: Path, folder: Path, outputs: Iterable[str]) -> list[Path]:
    """Those of the job's last outputs that are still there, and are not among these."""
    wanted = {folder / name for name in outputs}
    return [path for path in last_outputs(requests, folder) if path not in wanted and path.is_file()]
