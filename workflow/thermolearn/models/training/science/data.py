"""Check a labelled data set, split it into training and test rows, and centre and scale both alike.

The mean and the scale come from the training rows alone. A study's config is checked with this module, so it
imports NumPy only.
"""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.core.keys import stream
from thermolearn.core.parameter import flag
from thermolearn.models.training.parameters import DEFAULT_TEST_SHARE, MAX_CLASSES, TEST_SHARE

_LARGEST_ENTRY = 1e100  # sums of squares stay within the range of floating point
_NUMBERS_AT_ONCE = 1_000_000  # rows are copied in blocks, so that no further copy of the data is made


class Rows(NamedTuple):
    """Inputs ξ of shape (P, N), and their labels as positions among the classes."""

    inputs: np.ndarray
    labels: np.ndarray


class Split(NamedTuple):
    """The classes in sorted order, and for both sets the numbers of their rows and their labels."""

    classes: np.ndarray
    training_rows: np.ndarray
    training_labels: np.ndarray
    test_rows: np.ndarray
    test_labels: np.ndarray


@dataclass(frozen=True)
class DataSet:
    classes: np.ndarray
    training: Rows
    test: Rows

    @classmethod
    def of(
        cls,
        inputs: Any,
        labels: Any,
        test_inputs: Any = None,
        test_labels: Any = None,
        test_share: float = DEFAULT_TEST_SHARE,
        centre: bool = True,
        scale: bool = True,
        bias: bool = True,
        seed: int = 0,
    ) -> Self:
        centre, scale, bias = flag("centre", centre), flag("scale", scale), flag("bias", bias)
        if (test_inputs is None) != (test_labels is None):
            raise InputError("test_inputs and test_labels belong together. Give both, or neither.")
        if test_inputs is not None and TEST_SHARE.check(test_share) != DEFAULT_TEST_SHARE:
            raise InputError(f"test_inputs and test_share = {test_share:g} both make a test set. Remove one.")
        names, test_names = (list(getattr(table, "columns", ())) for table in (inputs, test_inputs))
        inputs = _table("inputs", inputs)
        labels = _labels("labels", labels, len(inputs))
        if test_inputs is None:
            test_inputs = inputs
        else:
            test_inputs = _table("test_inputs", test_inputs)
            test_labels = _labels("test_labels", test_labels, len(test_inputs))
            check_same_columns("inputs", inputs.shape[1], test_inputs.shape[1], names, test_names)
        parts = split(labels, test_labels, test_share, seed)
        training = _copied(inputs, parts.training_rows, bias)
        test = _copied(test_inputs, parts.test_rows, bias)
        _standardise(training[:, : inputs.shape[1]], test[:, : inputs.shape[1]], centre, scale)
        return cls(parts.classes, Rows(training, parts.training_labels), Rows(test, parts.test_labels))

    @property
    def n(self) -> int:
        """The number N of weights of each class, with the bias."""
        return self.training.inputs.shape[1]

    @cached_property
    def largest_variance(self) -> float:
        """The largest eigenvalue of the mean of ξξᵀ over the training rows."""
        return _largest_eigenvalue(self.training.inputs)

    @cached_property
    def mean_square(self) -> float:
        """The mean square entry of the training rows."""
        return _mean_square(self.training.inputs)

    @cached_property
    def bound_factor(self) -> float:
        """L, which is N times the largest eigenvalue of the mean of ξξᵀ/|ξ|² over the test rows."""
        lengths = np.sqrt(np.einsum("pi,pi->p", self.test.inputs, self.test.inputs))
        return self.n * _largest_eigenvalue(self.test.inputs / np.where(lengths > 0, lengths, 1)[:, None])


def check_same_columns(
    key: str, n: int, test_n: int, names: Sequence[Any], test_names: Sequence[Any]
) -> None:
    """`key` names the training set. The columns' names are compared if both sets have them."""
    if n != test_n:
        raise InputError(
            f"test_{key} has {test_n:,} entries a row, and {key} has {n:,}. Give both the same columns."
        )
    for name, test_name in zip(names, test_names, strict=False):
        if name != test_name:
            raise InputError(
                f"test_{key} has the column {shown(test_name)} where {key} has {shown(name)}. "
                "Give both the same columns, in the same order."
            )


def split(labels: np.ndarray, test_labels: np.ndarray | None, test_share: float, seed: int) -> Split:
    """Without test labels, a share of each class is drawn for the test; both sets get one row at least."""
    test_share = TEST_SHARE.check(test_share)
    classes, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 2 <= classes.size <= MAX_CLASSES:
        raise InputError(
            f"the labels name {classes.size:,} class{'es' * (classes.size > 1)}, such as "
            f"{shown(classes[0].item())}. Give labels of 2 to {MAX_CLASSES:,} classes."
        )
    if test_labels is not None:
        tested, test_codes = np.unique(test_labels, return_inverse=True)
        test_codes = np.array([_position(name, classes.tolist()) for name in tested.tolist()])[test_codes]
        return Split(classes, np.arange(codes.size), codes, np.arange(test_codes.size), test_codes)
    if sizes.min() < 2:
        raise InputError(
            f"the class {shown(classes[sizes.argmin()].item())} has one row, which cannot serve both for "
            f"training and for the test. Remove it, or check the labels: they name {classes.size:,} classes."
        )
    # The rows are shuffled once for all classes, so that the classes' names do not change the split.
    order = np.random.default_rng(stream(seed, "test set", {})).permutation(codes.size)
    is_test = np.zeros(codes.size, bool)
    for code, size in enumerate(sizes):
        is_test[order[codes[order] == code][: min(max(round(test_share * size), 1), size - 1)]] = True
    return Split(classes, np.flatnonzero(~is_test), codes[~is_test], np.flatnonzero(is_test), codes[is_test])


def clusters(classes: int, n: int, rows: int, snr: float, seed: int) -> Rows:
    """White noise about orthogonal means of squared length `snr`, with the classes in turn."""
    labels = np.arange(rows) % classes
    inputs = np.random.default_rng(stream(seed, "clusters", {})).standard_normal((rows, n))
    inputs[np.arange(rows), labels] += math.sqrt(snr)
    return Rows(inputs, labels)


def _position(name: Any, classes: list[Any]) -> int:
    """A test label's place among the training classes.

    One word among a set's labels turns all of them into words, so the other set may have 1 for "1".
    """
    if name in classes:
        return classes.index(name)
    if isinstance(name, str) != isinstance(classes[0], str):
        same = [code for code, other in enumerate(classes) if _as_number(other) == _as_number(name)]
        if len(same) == 1:
            return same[0]
    raise InputError(
        f"the test label {shown(name)} is in no training row, so it cannot be learnt. Remove its rows, or "
        f"spell it as the training labels do, such as {shown(classes[0])}."
    )


def _as_number(label: Any) -> Any:
    with suppress(ValueError):
        return float(label)
    return label


def _table(name: str, given: Any) -> np.ndarray:
    """One input a row, in the caller's own type of number. Images are flattened."""
    if isinstance(given, str | os.PathLike):
        raise InputError(
            f"{name} = {shown(str(given))} is no array. Load the file first, or name it in a study with "
            "kind: training."
        )
    try:
        array = np.asarray(given)
        array = array.astype(float) if array.dtype == object else array
    except (TypeError, ValueError):
        raise InputError(
            f"{name} is no table of numbers. Give a dense array of shape (P, N); drop any column of words."
        ) from None
    if array.ndim < 2 or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(
            f"{name} holds {shown(array.dtype)} of shape {array.shape}. Give real numbers of shape (P, N)."
        )
    array = array.reshape(len(array), -1)
    largest = np.maximum(array.max(axis=1).astype(float), -array.min(axis=1).astype(float))
    if np.ma.is_masked(given):
        largest[np.ma.getmaskarray(given).reshape(array.shape).any(axis=1)] = np.nan
    if not (usable := largest <= _LARGEST_ENTRY).all():
        raise InputError(
            f"{name}[{usable.argmin()}] has an entry that is missing or beyond ±{_LARGEST_ENTRY:g}. "
            "Mend it, or remove the row."
        )
    return array


def _labels(name: str, given: Any, rows: int) -> np.ndarray:
    """One label a row: all numbers, or all words."""
    array = np.asarray(given, object)
    if array.shape not in ((rows,), (rows, 1), (1, rows)):
        one_hot = f" If they are one-hot, pass {name}.argmax(axis=1)." * (array.shape[:-1] == (rows,))
        raise InputError(
            f"{name} has the shape {array.shape}. Give one number or word for each of the {rows:,} rows."
            + one_hot
        )
    items = [item.decode(errors="replace") if isinstance(item, bytes) else item for item in array.flat]
    for row, item in enumerate(items):
        if not (isinstance(item, str) or (isinstance(item, Real | np.bool_) and math.isfinite(item))):
            raise InputError(f"{name}[{row}] = {shown(item)} names no class. Fill it in, or remove the row.")
    return np.array(items)


def _copied(table: np.ndarray, rows: np.ndarray, bias: bool) -> np.ndarray:
    """These rows as floats, with a last entry of 1 for the bias."""
    columns = table.shape[1]
    copy, block = np.ones((rows.size, columns + bias)), 1 + _NUMBERS_AT_ONCE // columns
    for first in range(0, rows.size, block):
        copy[first : first + block, :columns] = table[rows[first : first + block]]
    return copy


def _standardise(training: np.ndarray, test: np.ndarray, centre: bool, scale: bool) -> None:
    """In place: subtract the training rows' mean, and bring their mean square entry to 1."""
    if (training.max(axis=0) == training.min(axis=0)).all():
        raise InputError("all training inputs are equal, so nothing can be learnt. Check the columns.")
    if centre:
        mean = training.mean(axis=0)
        training -= mean
        test -= mean
    if scale:
        if (size := math.sqrt(_mean_square(training))) < 1 / _LARGEST_ENTRY:
            raise InputError(f"the inputs' entries are below {1 / _LARGEST_ENTRY:g}. Use a smaller unit.")
        training /= size
        test /= size


def _mean_square(rows: np.ndarray) -> float:
    return float(np.einsum("pi,pi->", rows, rows)) / rows.size


def _largest_eigenvalue(rows: np.ndarray) -> float:
    """Of the mean of ξξᵀ. The rows' overlaps have the same, and make the smaller matrix if rows are few."""
    gram = rows.T @ rows if rows.shape[1] <= len(rows) else rows @ rows.T
    return float(np.linalg.eigvalsh(gram)[-1]) / len(rows)
