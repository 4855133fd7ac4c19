"""Take patterns and labels from arrays, and read NumPy's .npy and .npz and the IDX files of MNIST."""

import math
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import IO

import numpy as np
from numpy.lib import format as npy

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.study.data_file.hints import Columns, Contents, Hints, check_size, listed
from thermolearn.study.data_file.identifiers import check_identifiers

# Two zeros, a code for the type, and the number of dimensions.
IDX_START = rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x08]"
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read(file: IO[bytes], hints: Hints) -> Contents:
    return from_array(load(file), hints)


def read_npz(file: IO[bytes], hints: Hints) -> Contents:
    archive = zipfile.ZipFile(file)
    members = {name[:-4]: archive.open(name) for name in archive.namelist() if name.endswith(".npy")}
    if {"format", "shape", "data"} <= set(members):
        raise InputError("it is a sparse matrix of SciPy's. Save it with scipy.io.mmwrite, or as .npy.")
    shapes = {name: _shape(member) for name, member in members.items()}
    tables = [name for name, shape in shapes.items() if len(shape) > 1]
    return from_archive(shapes, tables, lambda name: load(members[name]), hints)


def from_array(array: np.ndarray, hints: Hints) -> Contents:
    if array.ndim < 2 or array.dtype.kind not in "biuf" or not array.size:
        held = f"{shown(array.dtype)} of shape {array.shape}"
        raise InputError(f"it holds {held}. Save real numbers of shape (p, N).")
    check_size(len(array), array.size)
    rows = array.reshape(len(array), -1)
    columns = Columns([], range(rows.shape[1]))
    entries, label = columns.entries(hints), columns.label(hints)
    patterns, remarks = rows[:, entries], columns.remarks_on(entries, label)
    if array.ndim > 2:
        remarks.insert(0, f"each flattened from {' × '.join(map(str, array.shape[1:]))}")
    else:
        check_identifiers(patterns, columns, entries, hints)
    return Contents(patterns, None if label is None else rows[:, label].tolist(), remarks)


def from_archive(
    shapes: Mapping[str, tuple[int, ...]],
    tables: Sequence[str],
    fetch: Callable[[str], np.ndarray],
    hints: Hints,
) -> Contents:
    """From a file of named arrays. `tables` are those that might be the patterns, and `fetch` reads one."""
    tables = [name for name in tables if name != hints.label]
    if hints.array is None and len(tables) != 1:
        held = listed([f"{shown(name)} {shape}" for name, shape in shapes.items()])
        raise InputError(f"it holds the arrays {held or '(none)'}. Name the patterns' with `array`.")
    if (chosen := hints.array or tables[0]) not in shapes:
        raise InputError(f"array = {shown(chosen)} is not in it. {suggestion(chosen, shapes)}")
    if hints.label and hints.label not in shapes and not hints.label.isdecimal():
        raise InputError(f"label = {shown(hints.label)} is not in it. {suggestion(hints.label, shapes)}")
    label = hints.label if hints.label in shapes else None
    patterns, labels, remarks, _ = from_array(fetch(chosen), replace(hints, label=None) if label else hints)
    remarks.insert(0, f"array {shown(chosen)}")
    if label:
        labels = as_labels(fetch(label))
        remarks.append(f"labels from array {shown(label)}")
    if others := [shown(name) for name in shapes if name not in (chosen, label)]:
        remarks.append(f"left out: array{'s' * (len(others) > 1)} {listed(others)}")
    return Contents(patterns, labels, remarks)


def as_labels(array: np.ndarray) -> list[float | str]:
    are_words = array.dtype.kind in "USO" and all(isinstance(item, str | bytes) for item in array.flat)
    if not array.ndim or array.size != len(array) or not (are_words or array.dtype.kind in "biuf"):
        held = f"{shown(array.dtype)} of shape {array.shape}"
        raise InputError(f"the labels are {held}. Give a number or a word for each pattern.")
    return (np.char.strip(array.astype(str)) if are_words else array).ravel().tolist()


def _shape(file: IO[bytes]) -> tuple[int, ...]:
    """The shape of a .npy file's array, from its header alone."""
    try:
        is_version_1 = npy.read_magic(file) == (1, 0)
        shape = (npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0)(file)[0]
    except ValueError:
        raise InputError("it is cut short or damaged. Save it again.") from None
    file.seek(0)
    return shape


def load(file: IO[bytes]) -> np.ndarray:
    """The array of a .npy or IDX file."""
    start = file.read(4)
    file.seek(0)
    if re.match(IDX_START, start):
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
