"""The equations of motion for N → ∞, and the rate of the path cost.

Given the teachers' weights at one input site, the students' have the mean R·T and the covariance
V = Q − RRᵀ. With the output's error Δ, δ_i = g′(x_i)·Δ and A_ia = ⟨∂δ_i/∂z_a⟩ over all fields z = (x, y),

    Ṙ = −G·R + ν·A_y,     V̇ = −G·V − V·G + 2D,     G = k − ν·A_x,     D = θ + ν²⟨δδᵀ⟩/2.

At k = θ = 0 these are the equations of Saad & Solla (1995), whose three-field averages follow from A.
"""

from typing import Any

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.core.lanes import kernel
from thermolearn.models.committee.science.averages import erf_of_four, of_two, relu_of_four

CONSTANTS = np.dtype(
    [(name, "f8") for name in ("k", "nu", "temperature", "output_noise", "ceiling")] + [("relu", "?")],
    align=True,
)
# The ReLU's averages are 0/0 where a student coincides with another unit. This share of variance parts them.
_JITTER = 1e-12


@jit(no_cfunc_wrapper=True)
def velocity(
    pace: float, y: np.ndarray, constants: Any, place: np.ndarray, entries: np.ndarray, terms: np.ndarray
) -> np.ndarray:
    """`pace` times ẏ, with one number for each orbit of a symmetry. One more is the path's dissipation.

    Above the `ceiling` of Q, where weights count as having run away, the flow slows and cannot overflow.
    """
    K, fields = place.shape
    c, A, D = np.empty((fields, fields)), np.empty((K, fields)), np.empty(len(entries))
    rates = np.empty(y.size)
    largest = _covariance(y, place, _JITTER if constants.relu else 0.0, c)
    _response(constants, c, A)
    _diffusion(constants, c, entries, terms, D)
    k, nu = constants.k, constants.nu
    for orbit in range(len(entries)):
        i, a = entries[orbit, 0], entries[orbit, 1]
        pull = 0.0
        for j in range(K):
            pull += A[i, j] * y[place[j, a]] + (A[a, j] * y[place[j, i]] if a < K else 0.0)
        if a < K:
            rates[orbit] = -2 * k * y[orbit] + nu * pull + 2 * D[orbit]  # V̇
        else:
            rates[orbit] = -k * y[orbit] + nu * (pull + A[i, a])  # Ṙ
    if y.size > len(entries):
        rates[-1] = _dissipation(y, rates, D, place, entries, terms[-1, 0] + 1)
    slowed = min(1.0, constants.ceiling / largest)
    for orbit in range(y.size):
        rates[orbit] *= pace * slowed * slowed
    return rates


@kernel
def _covariance(y: np.ndarray, place: np.ndarray, jitter: float, c: np.ndarray) -> float:
    """Fill c = [[Q, R], [Rᵀ, 1]]. Returns its largest entry."""
    K, fields = place.shape
    largest = 1.0
    for a in range(fields):
        for b in range(a, fields):
            entry = y[place[a, b]] if a < K else 1.0 if a == b else 0.0
            if b < K:
                for n in range(K, fields):
                    entry += y[place[a, n]] * y[place[b, n]]
            c[a, b] = c[b, a] = entry * (1 + jitter) if a == b < K else entry
        largest = max(largest, c[a, a])
    return largest


@kernel
def _response(constants: Any, c: np.ndarray, A: np.ndarray) -> None:
    """Fill A_ia = ⟨∂δ_i/∂z_a⟩. Students enter Δ with the sign −1, and teachers with +1."""
    K, fields = A.shape
    for i in range(K):
        curvature = 0.0  # ⟨g″_i·Δ⟩
        for a in range(fields):
            sign = -1.0 if a < K else 1.0
            _, slopes, bend = of_two(constants.relu, c, i, a) if constants.nu else (0.0, 0.0, 0.0)
            A[i, a] = sign * slopes
            curvature += sign * bend
        A[i, i] += curvature


@kernel
def _diffusion(constants: Any, c: np.ndarray, entries: np.ndarray, terms: np.ndarray, D: np.ndarray) -> None:
    """Fill D on the orbits of V."""
    orbits, half_nu_squared = terms[-1, 0] + 1, constants.nu * constants.nu / 2
    for orbit in range(orbits):
        i, j = entries[orbit, 0], entries[orbit, 1]
        D[orbit] = constants.temperature if i == j else 0.0
        if constants.nu and constants.output_noise:
            slopes = of_two(constants.relu, c, i, j)[1]
            D[orbit] += half_nu_squared * constants.output_noise * constants.output_noise * slopes
    for term in range(len(terms) if constants.nu else 0):
        orbit, a, b, count = terms[term, 0], terms[term, 1], terms[term, 2], terms[term, 3]
        i, j = entries[orbit, 0], entries[orbit, 1]
        average = relu_of_four(c, i, j, a, b) if constants.relu else erf_of_four(c, i, j, a, b)
        D[orbit] += half_nu_squared * count * average


@jit(no_cfunc_wrapper=True)
def _dissipation(
    y: np.ndarray, rates: np.ndarray, D: np.ndarray, place: np.ndarray, entries: np.ndarray, orbits: int
) -> float:
    """tr(ṘᵀD⁻¹Ṙ) + ½·tr(S·V̇), where D·S·V + V·S·D = V̇: the least production that moves a Gaussian this fast.

    S has the symmetry of V, so its equation is solved on the `orbits` of V.
    """
    K, fields = place.shape
    means = np.empty((K, fields))  # [D | Ṙ]
    for i in range(K):
        for a in range(fields):
            means[i, a] = D[place[i, a]] if a < K else rates[place[i, a]]
    spreads = np.empty((orbits, orbits + 1))  # the equation for S, each row times the size of its orbit
    for orbit in range(orbits):
        i, j, size = entries[orbit, 0], entries[orbit, 1], entries[orbit, 2]
        for other in range(orbits):
            spreads[orbit, other] = 0.0
        for a in range(K):
            for b in range(K):
                ia, bj = place[i, a], place[b, j]
                spreads[orbit, place[a, b]] += size * (D[ia] * y[bj] + y[ia] * D[bj])
        spreads[orbit, orbits] = size * rates[orbit]
    return _inverse_form(means) + _inverse_form(spreads) / 2


@kernel
def _inverse_form(system: np.ndarray) -> float:
    """tr(BᵀP⁻¹B) for system = [P | B] with a positive definite P, by elimination in place."""
    rows, columns = system.shape
    form = 0.0
    for pivot in range(rows):
        for column in range(rows, columns):
            form += system[pivot, column] * system[pivot, column] / system[pivot, pivot]
        for row in range(pivot + 1, rows):
            factor = system[row, pivot] / system[pivot, pivot]
            for column in range(pivot + 1, columns):
                system[row, column] -= factor * system[pivot, column]
    return form
