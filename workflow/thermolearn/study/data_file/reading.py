"""Read a user's data file, of any format. A large file's checksums are cached, so that it is parsed once."""

import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from thermolearn.core.cache import cache_folder, read_cached, write_cached
from thermolearn.core.errors import InputError, shown
from thermolearn.core.keys import digest
from thermolearn.study.data import Data, checksum, compact
from thermolearn.study.data_file import formats
from thermolearn.study.data_file.hints import KEPT_IN_MEMORY, Hints
from thermolearn.study.data_file.labels import positions, signs
from thermolearn.study.records import code_of

LARGE_BYTES = 500_000  # a smaller file is parsed so quickly that caching gains nothing
_GZIP_START = b"\x1f\x8b"


@dataclass(frozen=True)
class Reading:
    """`patterns` has the shape (p, N), and `labels` are ±1. `remark` says how the files were read.

    If the classes are kept, `labels` are positions in `classes`. `names` are the columns', if they have any.
    """

    patterns: Data
    labels: Data | None
    files: tuple[Path, ...]
    remark: str
    classes: tuple[Any, ...] = ()
    names: tuple[str, ...] = ()


def find(name: str, folders: Sequence[Path], key: str = "file") -> Path:
    """The file in the first of the folders that has it. `key` is the config's, for the message."""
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
    """The patterns and labels. Large arrays are not held in memory, but read again when they are needed."""
    files = (path, label_file) if label_file else (path,)
    cached = _cache_file(files, hints)
    small: dict[str, np.ndarray] = {}

    def parse() -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        numbers, words = _parse(path, hints, label_file)
        named = [(checksum(array), array) for array in numbers]
        small.update((sha256, array) for sha256, array in named if array.size <= KEPT_IN_MEMORY)
        found = {**words, "arrays": [(sha256, array.shape) for sha256, array in named]}
        if cached and cached == _cache_file(files, hints):  # the files have not changed meanwhile
            write_cached(cached, found)
        return dict(named), found

    def fetch(sha256: str) -> np.ndarray:
        if sha256 not in (held := small if sha256 in small else parse()[0]):
            raise InputError(f"{path.name} changed while it was being read. Run again.")
        return held[sha256]

    found = (cached and read_cached(cached)) or parse()[1]
    patterns, *labels = (
        Data(sha256, tuple(shape), partial(fetch, sha256)) for sha256, shape in found["arrays"]
    )
    remark, classes, names = (
        f"{path.name}: {found['remark']}.",
        tuple(found["classes"]),
        tuple(found["names"]),
    )
    return Reading(patterns, labels[0] if labels else None, files, remark, classes, names)


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Turn any failure to read into an InputError that names the file."""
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
        gzipped = file.read(2) == _GZIP_START
    return cast(IO[bytes], gzip.open(path)) if gzipped else path.open("rb")


def _parse(path: Path, hints: Hints, label_file: Path | None) -> tuple[list[np.ndarray], dict[str, Any]]:
    """The patterns and perhaps the labels; and how they were read, the classes and the columns' names."""
    with _errors_naming(path), _open(path) as file:
        patterns, labels, remarks, names = formats.read(file, hints)
        if not np.isfinite(patterns).all():
            row, entry = np.unravel_index(np.isfinite(patterns).argmin(), patterns.shape)
            raise InputError(f"entry {entry + 1} of pattern {row + 1} is missing or infinite. Mend it.")
    p, n = patterns.shape
    if label_file:
        with _errors_naming(label_file), _open(label_file) as file:
            labels, how = formats.read_labels(file)
        remarks.append(" ".join(["labels from label_file", *how]))
    numbers, classes = [compact(patterns)], list[Any]()
    if labels is not None and not hints.uses_labels:
        remarks.append("the labels are not used")
    elif labels is not None:
        with _errors_naming(label_file or path):
            if len(labels) != p:
                raise InputError(f"it has {len(labels):,} labels for {p:,} patterns. Give one for each.")
            if hints.keeps_classes:
                targets, classes, remark = positions(labels)
            else:
                targets, remark = signs(labels, hints.positive)
        numbers.append(compact(targets))
        remarks.append(remark)
    size = f"{p:,} pattern{'s' * (p > 1)} of {n:,} {'entries' if n > 1 else 'entry'}"
    return numbers, {"remark": "; ".join([size, *remarks]), "classes": classes, "names": names}


def _cache_file(files: Sequence[Path], hints: Hints) -> Path | None:
    """Where the outcome of reading is cached, under a digest of the bytes, the hints and this code."""
    if files[0].stat().st_size < LARGE_BYTES:
        return None
    contents = []
    for path in files:
        with _errors_naming(path), path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    name = digest([contents, asdict(hints), code_of(f"{__name__}:read")], 32)
    return cache_folder() / "readings" / f"{name}.json"
