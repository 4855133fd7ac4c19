"""From a file's name to its data. What a large file held is remembered, so that it is parsed only once."""

import gzip
import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from thermolearn.core.cache import cache_folder
from thermolearn.core.errors import InputError, shown
from thermolearn.core.keys import digest
from thermolearn.study.data import Data, checksum, compact
from thermolearn.study.data_file import arrays, table
from thermolearn.study.data_file.hints import KEPT_IN_MEMORY, Hints
from thermolearn.study.data_file.labels import signs
from thermolearn.study.records import code_of

LARGE_BYTES = 500_000


@dataclass(frozen=True)
class Reading:
    """`patterns` has the shape (p, N), and `labels` are ±1. `remark` says how the files were read."""

    patterns: Data
    labels: Data | None
    files: tuple[Path, ...]
    remark: str


def find(name: str, folders: Sequence[Path], key: str = "file") -> Path:
    try:
        candidates = list(dict.fromkeys(folder / Path(name).expanduser() for folder in folders))
        return next(path for path in candidates if path.is_file())
    except StopIteration:
        raise InputError(
            f"{key} = {shown(name)} is not there. Tried: {', '.join(map(str, candidates))}."
        ) from None
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{key} = {shown(name)} cannot be opened ({error}). Check the path.") from None


def read(path: Path, hints: Hints, label_file: Path | None = None) -> Reading:
    """Large arrays do not stay in memory: they are read again when they are asked for."""
    files = (path, label_file) if label_file else (path,)
    note = _note(files, hints)
    small: dict[str, np.ndarray] = {}

    def parse() -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        numbers, remark = _parse(path, hints, label_file)
        named = [(checksum(array), array) for array in numbers]
        small.update((sha256, array) for sha256, array in named if array.size <= KEPT_IN_MEMORY)
        found = {"remark": remark, "arrays": [(sha256, array.shape) for sha256, array in named]}
        if note == _note(files, hints):  # the files have not changed meanwhile
            _remember(note, found)
        return dict(named), found

    def fetch(sha256: str) -> np.ndarray:
        if sha256 not in (held := small if sha256 in small else parse()[0]):
            raise InputError(f"{path.name} changed while it was being read. Run again.")
        return held[sha256]

    found = _recalled(note) or parse()[1]
    patterns, *labels = (
        Data(sha256, tuple(shape), partial(fetch, sha256)) for sha256, shape in found["arrays"]
    )
    return Reading(patterns, labels[0] if labels else None, files, f"{path.name}: {found['remark']}.")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        raise InputError(f"{path.name}: it is cut short or damaged. Fetch or save it again.") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror}).") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        gzipped = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path)) if gzipped else path.open("rb")


def _parse(path: Path, hints: Hints, label_file: Path | None) -> tuple[list[np.ndarray], str]:
    """The patterns and perhaps the labels, and how they were read."""
    with _blaming(path), _open(path) as file:
        patterns, labels, remarks = (arrays if arrays.is_binary(file) else table).read(file, hints)
        if not np.isfinite(patterns).all():
            row, entry = np.unravel_index(np.isfinite(patterns).argmin(), patterns.shape)
            raise InputError(f"entry {entry + 1} of pattern {row + 1} is missing or infinite. Mend it.")
    p, n = patterns.shape
    if label_file:
        with _blaming(label_file), _open(label_file) as file:
            labels, how = (
                (arrays.read_labels(file), []) if arrays.is_binary(file) else table.read_labels(file)
            )
        remarks.append(" ".join(["labels from label_file", *how]))
    numbers = [compact(patterns)]
    if labels is not None and not hints.uses_labels:
        remarks.append("the labels are not used")
    elif labels is not None:
        with _blaming(label_file or path):
            if len(labels) != p:
                raise InputError(f"it has {len(labels):,} labels for {p:,} patterns. Give one for each.")
            targets, remark = signs(labels, hints.positive)
        numbers.append(compact(targets))
        remarks.append(remark)
    size = f"{p:,} pattern{'s' * (p > 1)} of {n:,} {'entries' if n > 1 else 'entry'}"
    return numbers, "; ".join([size, *remarks])


def _note(files: Sequence[Path], hints: Hints) -> Path | None:
    """Where the outcome of reading large files is kept: under their bytes, the hints and this code."""
    if files[0].stat().st_size < LARGE_BYTES:
        return None
    contents = []
    for path in files:
        with _blaming(path), path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    name = digest([contents, asdict(hints), code_of(f"{__name__}:read")], 32)
    return cache_folder() / "readings" / f"{name}.json"


def _recalled(note: Path | None) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return json.loads(note.read_bytes()) if note else {}
    return {}


def _remember(note: Path | None, found: dict[str, Any]) -> None:
    if note:
        with suppress(OSError):  # without a cache, reading only takes longer
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(json.dumps(found))
