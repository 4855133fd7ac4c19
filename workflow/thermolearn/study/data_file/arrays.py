"""Read binary arrays: NumPy's .npy and .npz, and the IDX files of MNIST."""

import math
import re
import zipfile
from dataclasses import replace
from typing import IO

import numpy as np
from numpy.lib import format as npy

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.study.data_file.hints import NO_TABLE, Columns, Contents, Hints, check_size, listed

# How the files start. IDX has two zeros, a code for the type, and the number of dimensions.
_NPY, _ZIP, _IDX = b"\x93NUMPY", b"PK\x03\x04", re.compile(rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x08]")
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def _start(file: IO[bytes]) -> bytes:
    start = file.read(len(_NPY))
    file.seek(0)
    return start


def is_binary(file: IO[bytes]) -> bool:
    start = _start(file)
    return start.startswith((_NPY, _ZIP)) or bool(_IDX.match(start))


def read(file: IO[bytes], hints: Hints) -> Contents:
    if not _start(file).startswith(_ZIP):
        return _patterns(_array(file), hints)
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise InputError(f"it is cut short, or {NO_TABLE}") from None
    members = {name[:-4]: archive.open(name) for name in archive.namelist() if name.endswith(".npy")}
    if not members:
        raise InputError(NO_TABLE)
    chosen = hints.array or _only_table({n: _shape(m) for n, m in members.items() if n != hints.label})
    if chosen not in members:
        raise InputError(f"array = {shown(chosen)} is not in it. {suggestion(chosen, members)}")
    if hints.label and hints.label not in members and not hints.label.isdecimal():
        raise InputError(f"label = {shown(hints.label)} is not in it. {suggestion(hints.label, members)}")
    label = hints.label if hints.label in members else None
    patterns, labels, remarks = _patterns(
        _array(members[chosen]), replace(hints, label=None) if label else hints
    )
    remarks.insert(0, f"array {shown(chosen)}")
    if label:
        labels = read_labels(members[label])
        remarks.append(f"labels from array {shown(label)}")
    if others := [shown(name) for name in members if name not in (chosen, label)]:
        remarks.append(f"left out: array{'s' * (len(others) > 1)} {listed(others)}")
    return Contents(patterns, labels, remarks)


def read_labels(file: IO[bytes]) -> list[object]:
    if _start(file).startswith(_ZIP):
        raise InputError("it is an archive. Save the labels as .npy, or as text with one a line.")
    array = _array(file)
    if not array.ndim or array.size != len(array) or array.dtype.kind not in "biufUS":
        raise InputError(f"the labels are {array.dtype} of shape {array.shape}. Give one for each pattern.")
    return (array.astype(str) if array.dtype.kind == "S" else array).ravel().tolist()


def _only_table(shapes: dict[str, tuple[int, ...]]) -> str:
    tables = [name for name, shape in shapes.items() if len(shape) > 1]
    if len(tables) != 1:
        held = listed([f"{shown(name)} {shape}" for name, shape in shapes.items()])
        raise InputError(f"it holds the arrays {held}. Name the patterns' with `array`.")
    return tables[0]


def _shape(file: IO[bytes]) -> tuple[int, ...]:
    """Of a .npy file, from its header alone."""
    try:
        old = npy.read_magic(file) == (1, 0)
        shape = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)[0]
    except ValueError:
        raise InputError("it is cut short or damaged. Save it again.") from None
    file.seek(0)
    return shape


def _array(file: IO[bytes]) -> np.ndarray:
    if _IDX.match(_start(file)):
        return _idx(file)
    shape = _shape(file)
    check_size(shape[0] if shape else 1, math.prod(shape))
    try:
        array = npy.read_array(file, allow_pickle=False)
    except ValueError:
        raise InputError("it is cut short, or holds Python objects. Save an array of numbers.") from None
    if file.read(1):  # reading to the end also makes gzip and zip verify their checksums
        raise InputError("it holds more than one array. Save several with numpy.savez.")
    return array


def _idx(file: IO[bytes]) -> np.ndarray:
    *_, code, dimensions = file.read(4)
    dtype, shape = np.dtype(_IDX_TYPES[code]), [int.from_bytes(file.read(4)) for _ in range(dimensions)]
    check_size(shape[0], math.prod(shape))
    size = math.prod(shape) * dtype.itemsize
    if not size or len(data := file.read(size + 1)) != size:
        raise InputError(f"it is cut short, or too long for the shape {tuple(shape)}. Fetch it again.")
    return np.frombuffer(data, dtype).reshape(shape)


def _patterns(array: np.ndarray, hints: Hints) -> Contents:
    if array.ndim < 2 or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(f"it holds {array.dtype} of shape {array.shape}. Save real numbers of shape (p, N).")
    remarks = [f"each flattened from {' × '.join(map(str, array.shape[1:]))}"] * (array.ndim > 2)
    array = array.reshape(len(array), -1)
    columns = Columns([], range(array.shape[1]))
    entries, label = columns.entries(hints), columns.label(hints)
    labels = None if label is None else array[:, label].tolist()
    return Contents(array[:, entries], labels, remarks + columns.account(entries, label))
