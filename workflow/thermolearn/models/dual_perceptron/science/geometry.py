"""Check patterns and labels, and reduce patterns to distinct hyperplanes in the space that they span.

Parallel rows are merged by sorting, and the span comes from a singular value decomposition. Both are done
after `scaling`, so that the columns' units decide nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.models.dual_perceptron.parameters import MAX_N, MAX_P, THRESHOLD
from thermolearn.models.dual_perceptron.science.counting import sauer
from thermolearn.models.dual_perceptron.science.scaling import balanced, rescaled

# An enumeration of more domains, or of more outputs in all, would not fit into a job's memory.
MAX_DOMAINS = 5_000_000
MAX_SIGNS = 50_000_000
ROUNDING = 1e-14  # the relative error of a well-conditioned factorisation in double precision
TOLERANCE = 1e-11  # smaller angles and relative singular values count as zero; it is far above ROUNDING
_CONSTANT_COLUMN = 1e-15  # a column that varies by less than this share is a constant, up to rounding


def real_array(name: str, given: Any) -> np.ndarray:
    try:
        if np.iscomplexobj(given):
            raise TypeError
        array = np.asarray(given, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} is not an array of real numbers with rows of equal length.") from None
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"{name}{place} is missing or infinite. Give finite numbers.")
    return array


def check_patterns(given: Any) -> np.ndarray:
    patterns = real_array("patterns", given)
    if patterns.ndim != 2 or not patterns.size:
        raise InputError(f"patterns has the shape {patterns.shape}. Give a (p, N) array, one pattern a row.")
    p, n = patterns.shape
    if p > MAX_P or n > MAX_N:
        raise InputError(f"patterns has {p:,} rows of {n:,}; the limit is {MAX_P:,} of {MAX_N:,}. Use fewer.")
    return patterns


def check_labels(given: Any, p: int) -> np.ndarray:
    """Labels as ±1. The paper's 0/1 become 2σ − 1."""
    labels = real_array("labels", given)
    if labels.shape != (p,):
        raise InputError(f"labels has the shape {labels.shape}. Give one label for each of the {p} patterns.")
    values = set(labels.tolist())
    if not (values <= {0, 1} or values <= {-1, 1}):
        listed = ", ".join(f"{value:g}" for value in sorted(values))
        raise InputError(f"labels has the values {shown(listed)}. Use 0 and 1, or -1 and 1.")
    return np.where(labels > 0, 1.0, -1.0)


def homogeneous(patterns: np.ndarray, threshold: str) -> np.ndarray:
    """Zero-threshold patterns for the same problem, with the threshold θ as the last coupling.

    A fixed threshold adds a last pattern, which is positive where θ is.
    """
    if THRESHOLD.check(threshold) == "zero":
        return patterns
    _check_offsets(patterns)
    lifted = np.column_stack([patterns, -np.ones(len(patterns))])
    if THRESHOLD.check(threshold) == "learnable":
        return lifted
    return np.vstack([lifted, np.eye(lifted.shape[1])[-1]])


def _check_offsets(patterns: np.ndarray) -> None:
    """A column that varies beyond rounding, but within the tolerance, would pass for a constant."""
    highest, lowest = patterns.max(axis=0), patterns.min(axis=0)
    spread, size = highest / 2 - lowest / 2, np.maximum(highest, -lowest)
    for column in np.flatnonzero((_CONSTANT_COLUMN * size < spread) & (spread < 10 * TOLERANCE * size)):
        raise InputError(
            f"column {column + 1} of the patterns varies by {2 * spread[column]:g} about {size[column]:g}, "
            "too little to tell it from the threshold. Subtract its mean."
        )


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1, whatever their scale."""
    rows = rows / np.abs(rows).max(axis=-1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows


def constraints(patterns: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Rows A such that the domain is AJ > 0; None if a zero pattern, with Θ(0) = 0, has the label 1."""
    nonzero = patterns.any(axis=1)
    return None if (labels[~nonzero] > 0).any() else patterns[nonzero] * labels[nonzero, None]


def distinct(rows: np.ndarray, tolerance: float = TOLERANCE) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Merge parallel unit rows: (kept, index, sign) with rows ≈ sign · kept[index]."""
    # Parallel rows have the same projection on a generic direction, so sorting by it makes them neighbours.
    projection = rows @ np.sin(np.arange(1, rows.shape[1] + 1) ** 2)
    sign = np.where(projection < 0, -1, 1)
    order = np.argsort(np.abs(projection))
    ordered = (rows * sign[:, None])[order]
    first = np.ones(len(rows), bool)
    steps = ordered[1:] - ordered[:-1]
    first[1:] = np.abs(steps, out=steps).max(axis=1) > tolerance
    del steps
    index = np.empty(len(rows), int)
    index[order] = np.cumsum(first) - 1
    return ordered[first], index, sign


def whitened(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Non-zero rows in well-scaled coordinates of their span, which changes no sign.

    Returns the new unit rows, the matrix that takes couplings back, and its condition number.
    """
    rows, exponents = balanced(rows)
    rows = unit(rows)
    scale = np.abs(rows).max(axis=0)
    scale[scale == 0] = 1
    rows = unit(rows / scale)
    s, vt = np.linalg.svd(rows, full_matrices=False)[1:]
    rank = int((s > TOLERANCE * s[0]).sum())
    back = vt[:rank].T / s[:rank]
    unscaled = np.ldexp(back / scale[:, None], (exponents.min() - exponents)[:, None])
    return unit(rows @ back), unscaled, s[0] / s[rank - 1]


def in_span(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distinct unit rows in an orthonormal basis of their span, which changes no volume; and that basis.

    Which rows repeat, and how many are independent, is judged free of the columns' units.
    """
    rows, exponents = balanced(rows)
    rows = unit(rows)
    rows, index, sign = distinct(rows)
    pairs = np.unique(np.column_stack([index, sign]), axis=0)
    rows = rows[pairs[:, 0]] * pairs[:, 1:]
    s, vt = np.linalg.svd(rows, full_matrices=False)[1:]
    basis = vt[s > TOLERANCE * s[0]].T
    if exponents.any():
        from scipy.linalg import qr  # the config reads this module, and must load quickly

        independent = qr(rows.T, mode="r", pivoting=True)[1][: basis.shape[1]]
        # Householder's method keeps the digits of small entries if they come last.
        rows, order = unit(rescaled(rows, exponents)), np.argsort(-exponents, kind="stable")
        basis[order] = qr(rows[independent].T[order], mode="economic", pivoting=True)[0]
    return rows @ basis, basis


class ArrangementSize(NamedTuple):
    """The rank, the number of distinct hyperplanes, and Cover's bound on the domains that they make."""

    rank: int
    planes: int
    bound: int


def arrangement_size(patterns: np.ndarray) -> ArrangementSize:
    """The size of the patterns' arrangement of hyperplanes, without enumerating it."""
    nonzero = patterns[patterns.any(axis=1)]
    if not len(nonzero):
        return ArrangementSize(0, 0, 1)
    rows, _, condition = whitened(nonzero)
    planes = len(distinct(rows, angle_tolerance(condition))[0])
    return ArrangementSize(rows.shape[1], planes, 2 * sauer(rows.shape[1] - 1, planes - 1))


def angle_tolerance(condition: float) -> float:
    """The angle below which whitened rows count as dependent."""
    return TOLERANCE + ROUNDING * condition


def check_enumeration(bound: int, p: int, remedy: str) -> None:
    """Refuse to list more domains than can be finished and held."""
    if bound > MAX_DOMAINS or bound * p > MAX_SIGNS:
        size = f"{bound:,}" if bound < 10**15 else f"2^{bound.bit_length()}"
        raise InputError(
            f"{p:,} patterns make up to {size} domains; the limits of an enumeration are {MAX_DOMAINS:,} "
            f"domains and {MAX_SIGNS:,} signs in all. {remedy}"
        )
