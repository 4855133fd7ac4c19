"""Real inputs: the rows of a data set, as they are or centred and scaled, with their checks and covariance.

Sums over the rows go block by block, so that a large data set is never copied. The planner loads this
module at every start, so it must stay quick to import.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import flag

MAX_COLUMNS = 5000  # their covariance then takes 200 MB
_BLOCK = 1_000_000  # numbers that are worked on at a time
_MEAN_SQUARE_RANGE = (1e-12, 1e12)  # of an entry; the same range as a spectrum's eigenvalues have


@dataclass(frozen=True, eq=False)
class Rows:
    """A data set, in which an input is (a row of `given` − origin)·factor."""

    given: np.ndarray
    origin: np.ndarray
    factor: float = 1.0

    @classmethod
    def of(cls, inputs: Any, centre: bool = False, scale: bool = False) -> Self:
        """`centre` subtracts each column's mean. `scale` makes the mean square entry 1, by one factor."""
        given = table_of(inputs)
        rows = cls(given, given.mean(axis=0) if flag("centre", centre) else np.zeros(given.shape[1]))
        square = sum(float(np.square(block).sum()) for block in rows._blocks()) / given.size
        if not math.isfinite(square):
            raise InputError(
                "inputs has an entry that is missing or infinite. Mend it, or leave its row out."
            )
        if square == 0 or (centre and not np.ptp(given, axis=0).any()):
            raise InputError(f"inputs has only zeros{' once centred' * centre}. Give rows that differ.")
        if flag("scale", scale):
            return replace(rows, factor=square**-0.5)
        if not _MEAN_SQUARE_RANGE[0] <= square <= _MEAN_SQUARE_RANGE[1]:
            raise InputError(f"inputs has entries of the size {math.sqrt(square):.1g}. Turn on scale.")
        return rows

    @property
    def n(self) -> int:
        return self.given.shape[1]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.given.shape

    def fields(self, weights: np.ndarray) -> np.ndarray:
        """Each input times the weights, up to a positive factor."""
        return self.given @ weights - self.origin @ weights

    @cached_property
    def covariance(self) -> np.ndarray:
        """The mean of ξξᵀ. It is taken about 0, since that is where the neuron's boundary lies."""
        check_width(self.n)
        total = np.zeros((self.n, self.n))
        for block in self._blocks():
            total += block.T @ block
        total /= len(self.given)
        return total

    def spectrum(self) -> np.ndarray:
        """The eigenvalues of `covariance`. Those that rounding cannot tell from 0 are 0."""
        eigenvalues = np.linalg.eigvalsh(self.covariance)
        return np.where(eigenvalues > self.n * np.finfo(float).eps * eigenvalues[-1], eigenvalues, 0.0)

    def _blocks(self) -> Iterator[np.ndarray]:
        """The inputs, centred and scaled, some rows at a time."""
        length = max(1, _BLOCK // self.n)
        for first in range(0, len(self.given), length):
            yield (self.given[first : first + length] - self.origin) * self.factor


def check_options(word: str | None, has_spectrum: bool, centre: bool, scale: bool) -> None:
    """Refuse what does not go together. `word` names the inputs' distribution, and is None for rows."""
    if has_spectrum and word is None:
        raise InputError(
            "spectrum and inputs are both given, but rows have a spectrum of their own. Remove one."
        )
    if has_spectrum and word != "gaussian":
        raise InputError(
            f"inputs = {word!r} cannot have a spectrum, which is for Gaussian ones. Remove inputs."
        )
    for name, value in (("centre", centre), ("scale", scale)):
        if flag(name, value) and word:
            raise InputError(f"{name} acts on rows of data. Remove it, or give the rows in inputs.")


def check_columns(columns: int, n: int) -> None:
    """Refuse a number of weights that is not the number of columns."""
    if n != columns:
        raise InputError(f"n = {n:,}, but inputs has {columns:,} columns, one for each weight. Remove n.")


def check_width(columns: int) -> None:
    """Refuse rows whose covariance matrix would be too large."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"inputs has {columns:,} columns. The theory, and a formula that reads Q, need their covariance, "
            f"which may have {MAX_COLUMNS:,}. Use fewer."
        )


def table_of(inputs: Any) -> np.ndarray:
    """The inputs as a checked (P, N) array of floats, with no copy if they are one already."""
    remedy = "Give an array of real numbers, with one input a row."
    if np.ma.is_masked(inputs):
        raise InputError("inputs has masked entries. Fill them, or leave their rows out.")
    try:
        given = np.ascontiguousarray(np.asarray(inputs).astype(float, casting="same_kind", copy=False))
    except (TypeError, ValueError):
        raise InputError(f"inputs = {shown(inputs)} is no table of numbers. {remedy}") from None
    if given.ndim != 2 or not given.size:
        raise InputError(f"inputs has the shape {np.shape(inputs)}. {remedy}")
    return given
