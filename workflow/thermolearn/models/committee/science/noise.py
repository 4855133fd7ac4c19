"""The sampling noise's double sum ⟨g′_i g′_j Δ²⟩ = Σ s_a·s_b·I4(i, j, a, b), for each orbit of the V_ij.

The output's error is Δ = Σ s_a·g_a over all fields. Terms that a symmetry makes equal are evaluated once, and
so are ReLU terms that share their fields. The covariance `c` has `SPARE_FIELDS` more fields than there are
units. They are independent standard normals, and fill up quartets of fewer than four distinct ReLUs.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from thermolearn.core.simd import inlined, inner_kernel
from thermolearn.models.committee.science.quartets import LANES, MOMENTS, SPARE_ROW, average_quartets
from thermolearn.models.committee.science.symmetry import Symmetry

SPARE_FIELDS = 3


class Terms(NamedTuple):
    """The terms of all orbits, in blocks of `LANES` quartets."""

    fields: np.ndarray  # by block, place in the quartet, and lane
    first_row: np.ndarray  # of each block's terms, and one past the last
    rows: np.ndarray  # of each term: its orbit, a, b, how often it counts, and its row and lane in `scratch`
    quadratures: int  # the first so many blocks need one


@lru_cache(maxsize=64)
def terms_of(symmetry: Symmetry, relu: bool) -> Terms:
    """List the distinct terms, and share them out among quartets."""
    K, fields = symmetry.orbits.orbit_of.shape
    orbit, *indices, count = _distinct_terms(symmetry)
    quartets, (a, b) = np.column_stack(indices), indices[2:]
    places, is_closed = np.full((2, a.size), [[2], [3]]), np.ones(a.size, bool)
    if relu:
        quartets.sort(axis=1)
        repeats = quartets[:, 1:] == quartets[:, :-1]
        quartets[:, 1:][repeats] = fields - 1 + repeats.cumsum(axis=1)[repeats]
        quartets.sort(axis=1)
        count = count << repeats.sum(axis=1)  # a spare field is positive half of the time
        places = np.array([(quartets == field[:, None]).argmax(axis=1) for field in (a, b)])
        is_closed = repeats.any(axis=1) | (a >= K)  # two teachers are uncorrelated
    keys = np.ravel_multi_index((is_closed, *quartets.T), (2, *[fields + SPARE_FIELDS] * 4))
    _, first, number = np.unique(keys, return_index=True, return_inverse=True)
    blocks, order = -(-first.size // LANES), np.argsort(number, kind="stable")
    rows = np.column_stack([orbit, a, b, count, MOMENTS + 4 * places[0] + places[1], number % LANES])
    by_block = quartets[np.pad(first, (0, -first.size % LANES), "edge")].reshape(blocks, LANES, 4)
    return Terms(
        np.ascontiguousarray(by_block.mT, np.uint8),
        np.searchsorted(number[order], LANES * np.arange(blocks + 1)),
        np.ascontiguousarray(rows[order], np.uint16),
        -(-int(np.count_nonzero(~is_closed[first])) // LANES),
    )


def _distinct_terms(symmetry: Symmetry) -> np.ndarray:
    """The orbit, i, j, a ≤ b and the count of each. Equal terms have equal labels for all pairs of fields."""
    labels, entries = symmetry.labels, symmetry.orbits.entries
    (a, b), found = np.triu_indices(len(labels)), []
    for orbit, (i, j, _) in enumerate(entries[entries[:, 1] < len(symmetry.students)]):
        role = np.ravel_multi_index((labels[i], labels[j], labels.diagonal()), [labels.size] * 3)
        role = np.unique(role, return_inverse=True)[1]
        roles = np.sort([role[a], role[b]], axis=0)
        keys = np.ravel_multi_index((*roles, labels[a, b]), [labels.size] * 3)
        _, first, counts = np.unique(keys, return_index=True, return_counts=True)
        a_n, b_n = a[first], b[first]
        found.append(np.broadcast_arrays(orbit, i, j, a_n, b_n, np.where(a_n == b_n, counts, 2 * counts)))
    return np.concatenate(found, axis=1)


@inlined
def _gather(c: np.ndarray, fields: np.ndarray, scratch: np.ndarray) -> None:
    """Copy the covariances of one block's quartets into `scratch`."""
    for p in range(4):
        for q in range(p, 4):
            for lane in range(LANES):
                scratch[4 * p + q, lane] = scratch[4 * q + p, lane] = c[fields[p, lane], fields[q, lane]]


@inner_kernel
def add_terms(
    activation: int, c: np.ndarray, s: np.ndarray, terms: Terms, scratch: np.ndarray, sums: np.ndarray
) -> None:
    """Add each orbit's double sum to `sums`."""
    rows = terms.rows
    for block in range(len(terms.fields)):
        _gather(c, terms.fields[block], scratch)
        average_quartets(activation, scratch, block < terms.quadratures)
        for n in range(terms.first_row[block], terms.first_row[block + 1]):
            sums[rows[n, 0]] += rows[n, 3] * s[rows[n, 1]] * s[rows[n, 2]] * scratch[rows[n, 4], rows[n, 5]]


@inner_kernel
def add_gradient(
    activation: int,
    c: np.ndarray,
    s: np.ndarray,
    terms: Terms,
    scratch: np.ndarray,
    steps: np.ndarray,
    by_c: np.ndarray,
    by_s: np.ndarray,
) -> None:
    """Add the sums' derivatives to by_c[p, q, orbit] and by_s[a, orbit].

    A quartet has ten covariances, however many units there are. So twenty evaluations give all central
    differences, in which c_pq changes by steps[p]·steps[q].
    """
    rows = terms.rows
    for block in range(len(terms.fields)):
        fields, first, end = terms.fields[block], terms.first_row[block], terms.first_row[block + 1]
        _gather(c, fields, scratch)
        average_quartets(activation, scratch, block < terms.quadratures)
        for n in range(first, end):
            orbit, a, b, term = (
                rows[n, 0],
                rows[n, 1],
                rows[n, 2],
                rows[n, 3] * scratch[rows[n, 4], rows[n, 5]],
            )
            by_s[a, orbit] += s[b] * term
            by_s[b, orbit] += s[a] * term
        for p in range(4):
            for q in range(p, 4):
                for side in (1.0, -1.0):
                    _gather_shifted(c, fields, p, q, side, steps, scratch)
                    average_quartets(activation, scratch, block < terms.quadratures)
                    for n in range(first, end):
                        orbit, lane = rows[n, 0], rows[n, 5]
                        term = rows[n, 3] * s[rows[n, 1]] * s[rows[n, 2]] * scratch[rows[n, 4], lane]
                        by_c[fields[p, lane], fields[q, lane], orbit] += term * scratch[SPARE_ROW, lane]


@inlined
def _gather_shifted(
    c: np.ndarray, fields: np.ndarray, p: int, q: int, side: float, steps: np.ndarray, scratch: np.ndarray
) -> None:
    """Like `_gather`, with a step in the covariance of each quartet's fields p and q, wherever it occurs.

    The spare row gets the weight of the result in the central difference, shared among those occurrences.
    """
    for lane in range(LANES):
        one, other, copies = fields[p, lane], fields[q, lane], 0
        shift = side * steps[one] * steps[other]
        for row in range(4):
            for column in range(row, 4):
                a, b = fields[row, lane], fields[column, lane]
                is_same = ((a == one) & (b == other)) | ((a == other) & (b == one))
                scratch[4 * row + column, lane] = scratch[4 * column + row, lane] = c[a, b] + is_same * shift
                copies += is_same
        scratch[SPARE_ROW, lane] = 1 / (2 * shift * copies)
