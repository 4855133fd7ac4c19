"""Enumerate the domains of given patterns (Sec. 2.2), which are the cells of an arrangement of hyperplanes.

There are two independent methods. `by_vertices` finds each cell from its lowest vertex; it is fast, and needs
patterns in general position. `by_splitting` adds one hyperplane at a time, and takes any patterns.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import qr

from thermolearn.core.threads import serial_blas
from thermolearn.models.dual_perceptron.parameters import MAX_P, THRESHOLD
from thermolearn.models.dual_perceptron.science.geometry import (
    ROUNDING,
    angle_tolerance,
    arrangement_size,
    check_enumeration,
    check_patterns,
    distinct,
    homogeneous,
    unit,
    whitened,
)

_ESTIMATORS = (
    "Use count_domains(n, p) for their number in general position, and "
    "analyse(patterns, list_domains=False) to estimate the information by sampling."
)
_CHUNK = 500_000  # vertices are handled in arrays of about this many numbers, to bound the memory
_UNRELIABLE = 0.1  # a vertex with a larger relative rounding error belongs to planes that are dependent
_PROJECTION_ROUNDING = 1e-15  # the absolute error of a unit normal after its projection onto a plane
# These turn a row of signs into one number, which is exact up to 64 planes and a 64-bit hash beyond.
_KEY_WEIGHTS = np.concatenate(
    [
        2 ** np.arange(64, dtype=np.uint64),
        np.random.default_rng(0).integers(2**64, size=MAX_P, dtype=np.uint64),
    ]
)


@serial_blas()
def domains(patterns: ArrayLike, threshold: str = "zero") -> np.ndarray:
    """The outputs σ that a (p, N) array of patterns allows: one sorted row of ±1 (int8) for each domain.

    Patterns need not be in general position. Domains are open, so outputs that arise only on a
    hyperplane do not count, and a zero pattern always gives −1, as Θ(0) = 0 does in eq. (2).
    Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    patterns : a (p, N) array
        One pattern ξ a row.
    threshold : zero, fixed or learnable
        The output is the sign of J·ξ, of J·ξ − 1, or of J·ξ − θ for any θ.

    Returns
    -------
    numpy.ndarray
        Of the shape (domains, p).

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.duality.domains([[1, 0], [2, 0]]).tolist()
    [[-1, -1], [1, 1]]
    """
    patterns, threshold = check_patterns(patterns), THRESHOLD.check(threshold)
    planes = homogeneous(patterns, threshold)
    check_enumeration(
        arrangement_size(planes).bound // (1 + (threshold == "fixed")), len(patterns), _ESTIMATORS
    )
    positive = _outputs(planes)
    if threshold == "fixed":
        positive = positive[positive[:, -1], :-1]
    packed = np.packbits(positive, axis=1)
    return 2 * positive[np.lexsort(packed.T[::-1])].astype(np.int8) - 1


def recount(patterns: np.ndarray, threshold: str) -> int:
    """The number of distinct outputs at points inside the domains of non-zero patterns.

    `by_vertices` lists one row for each term of Cover's sum. This count is independent of that formula.
    """
    rows, _, condition = whitened(homogeneous(patterns, threshold))
    rows, index, sign = distinct(rows, angle_tolerance(condition))
    positive = (by_splitting(rows, angle_tolerance(condition)) @ rows.T > 0)[:, index] ^ (sign < 0)
    if threshold == "fixed":
        positive = positive[positive[:, -1]]
    return len(np.unique(np.packbits(positive, axis=1), axis=0))


def _outputs(patterns: np.ndarray) -> np.ndarray:
    """For each domain at zero threshold, which patterns have the output +1."""
    nonzero = patterns.any(axis=1)
    if not nonzero.any():
        return np.zeros((1, len(patterns)), bool)
    rows, _, condition = whitened(patterns[nonzero])
    rows, index, sign = distinct(rows, angle_tolerance(condition))
    found = by_vertices(rows, condition)
    if found is None:
        found = by_splitting(rows, angle_tolerance(condition)) @ rows.T > 0
    positive = np.zeros((len(found), len(patterns)), bool)
    positive[:, nonzero] = found[:, index] ^ (sign < 0)
    return positive


def _subsets(m: int, k: int) -> Iterator[np.ndarray]:
    subsets = itertools.combinations(range(m), k)
    while chunk := list(itertools.islice(subsets, 1 + _CHUNK // (m + k * k))):
        yield np.array(chunk)


def by_vertices(rows: np.ndarray, condition: float = 1.0) -> np.ndarray | None:
    """The outputs of unit rows of full rank in general position, each once; None if they are not in it.

    The domains on the positive side of the first plane are the cells of an affine arrangement. A cell
    either has one lowest vertex, or reaches down without end and meets a slice far below, which has
    one dimension less. That is the proof of Cover's sum, run as an algorithm.
    """
    rank = rows.shape[1]
    if rank == 1:
        return np.vstack([rows.T > 0, rows.T < 0])
    # The last axis of `others` is the first plane's normal. The rest are random, so that no edge is level.
    frame = np.linalg.qr(np.column_stack([rows[0], np.random.default_rng(0).normal(size=(rank, rank))]))[0]
    frame *= np.sign(rows[0] @ frame[:, 0])
    others = rows[1:] @ frame[:, ::-1]
    cells = [-others[None, :, 0] > 0]
    for k in range(rank - 1, 0, -1):
        normals, offsets = others[:, :k], others[:, k] * (1 if k == rank - 1 else -1)
        for subset in _subsets(len(others), k):
            try:
                inverse = np.linalg.inv(normals[subset])
            except np.linalg.LinAlgError:
                return None
            vertex = -np.einsum("sij,sj->si", inverse, offsets[subset])
            fields = vertex @ normals.T + offsets
            np.put_along_axis(fields, subset, np.copysign(np.inf, inverse[:, -1]), axis=1)
            relative_error = ROUNDING * condition * k * np.abs(inverse).max(axis=(1, 2))
            on_another_plane = np.abs(fields).min(axis=1) < relative_error * (1 + np.abs(vertex).max(axis=1))
            if (relative_error > _UNRELIABLE).any() or on_another_plane.any():
                return None
            cells.append(fields > 0)
    half = np.pad(np.vstack(cells), ((0, 0), (1, 0)), constant_values=True)
    return np.vstack([half, ~half])


def by_splitting(rows: np.ndarray, tolerance: float) -> np.ndarray:
    """A point inside each domain of distinct unit rows of full rank, in any position.

    Planes are added one at a time. A new plane splits exactly those domains that meet it, and
    these are the domains of the same problem in one dimension fewer.
    """
    m, rank = rows.shape
    if rank == 1:
        return np.array([[1.0], [-1.0]])
    if rank == 2:
        edges = np.sort(np.arctan2(rows[:, 0], -rows[:, 1]) % np.pi)
        middles = (edges + np.append(edges[1:], edges[0] + np.pi)) / 2
        half = np.column_stack([np.cos(middles), np.sin(middles)])
        return np.vstack([half, -half])
    rows = rows[qr(rows.T, mode="r", pivoting=True, check_finite=False)[1]]
    orthants = np.arange(2**rank)[:, None] >> np.arange(rank) & 1
    points = (2.0 * orthants - 1) @ np.linalg.inv(rows[:rank]).T
    keys = np.arange(2**rank, dtype=np.uint64)
    for j in range(rank, m):
        normal = rows[j]
        # Householder's reflection gives a basis of the new plane. The earlier planes leave `traces` on it.
        mirror = normal.copy()
        mirror[0] += np.copysign(1, normal[0])
        plane = (np.eye(rank) - np.outer(mirror, mirror) / abs(mirror[0]))[1:]
        traces = rows[:j] @ plane.T
        # Short traces carry larger rounding errors into their directions.
        trace_tolerance = tolerance + _PROJECTION_ROUNDING / np.linalg.norm(traces, axis=1).min()
        cut = by_splitting(distinct(unit(traces), trace_tolerance)[0], trace_tolerance) @ plane
        fields = cut @ rows[:j].T
        cut_keys = (fields > 0) @ _KEY_WEIGHTS[:j]
        unsplit = ~np.isin(keys, cut_keys, assume_unique=True)
        step = np.abs(fields).min(axis=1, keepdims=True) / 2 * normal
        points = np.vstack([points[unsplit], cut + step, cut - step])
        keys = np.concatenate([keys[unsplit], cut_keys, cut_keys]) + (points @ normal > 0) * _KEY_WEIGHTS[j]
    return points
