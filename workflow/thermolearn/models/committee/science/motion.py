"""The equations of motion for N → ∞, their Jacobian, and the path's rate of dissipation, as compiled code.

Given the teachers' weights at one input site, the students' have the mean R·T and the covariance
V = Q − RRᵀ. The output's error is Δ = Σ s_a·g(z_a) + σζ over all fields z = (x, y), where s is −v for the
students and u for the teachers. With δ_i = v_i·g′(x_i)·Δ and A_ia = ⟨∂δ_i/∂z_a⟩,

    Ṙ = −G·R + ν·A_y,     V̇ = −G·V − V·G + 2D,     G = k − ν·A_x,     D = θ + ν²⟨δδᵀ⟩/(2B).

At k = θ = 0 these are the equations of Saad & Solla (1995), whose three-field averages follow from A.
A trained second layer adds v̇_i = −k·v_i + ν⟨g(x_i)·Δ⟩. A state y has one number for each of the `orbits`.
"""

from typing import Any

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.core.simd import inner_kernel
from thermolearn.learning.diffusion import sample_diffusion
from thermolearn.models.committee.science.averages import RELU, pair_averages
from thermolearn.models.committee.science.noise import SPARE_FIELDS, Terms, add_gradient, add_terms
from thermolearn.models.committee.science.quartets import LANES, ROWS
from thermolearn.models.committee.science.symmetry import Orbits

# The parameters that the theory implements. It refuses any other that is off its default.
IMPLEMENTED = (
    *("activation", "students", "teachers", "k", "nu", "temperature", "output_noise"),
    *("R0", "Q0", "pair_seed", "batch_size", "second_layer", "v0", "teacher_weights", "start"),
    *("ramp", "anneal", "anneal_time", "t"),
)

# `size` is the number of entries of a state. Above the `ceiling` of Q, where weights count as having run
# away, the flow slows and cannot overflow.
CONSTANTS = np.dtype(
    [(name, "f8") for name in ("k", "temperature", "output_noise", "batch_size", "v0", "u", "ceiling")]
    + [(name, "i8") for name in ("activation", "trained", "size")]
)
# The ReLU's averages are 0/0 where a student coincides with another unit. So each student's field gets this
# share of its variance as independent noise, which is well above rounding and below the solver's tolerance.
_EXTRA_VARIANCE = 1e-12


@jit(no_cfunc_wrapper=True)
def derivatives(
    dt_ds: float,
    nu: float,
    y: np.ndarray,
    constants: Any,
    orbits: Orbits,
    terms: Terms,
    D: np.ndarray,
    rates: np.ndarray,
) -> None:
    """Fill `rates` with dy/ds = dt_ds·ẏ. Any further entry of y is the path's dissipation.

    `D` has an entry for each orbit of V, and is left with the sampling noise's part of the diffusion.
    """
    K, fields = orbits.orbit_of.shape
    c, s = np.empty((fields + SPARE_FIELDS, fields + SPARE_FIELDS)), np.empty(fields)
    _fields(y, constants, orbits, c, s)
    for orbit in range(D.size):
        D[orbit] = 0.0
    if nu:
        add_terms(constants.activation, c, s, terms, np.empty((ROWS, LANES)), D)
    _velocity(nu, y, constants, orbits, c, s, np.empty((K, fields)), D, rates)
    if y.size > constants.size:
        rates[-1] = _dissipation(y, rates, constants.temperature, D, orbits.orbit_of, orbits.entries)
        if constants.trained:
            rates[-1] += _dissipation_of_layer(nu, rates, constants, orbits.layer, c, s)
    for orbit in range(y.size):
        rates[orbit] *= dt_ds


@jit(no_cfunc_wrapper=True)
def jacobian(
    nu: float,
    y: np.ndarray,
    constants: Any,
    orbits: Orbits,
    terms: Terms,
    orbits_of_V: int,
    steps: np.ndarray,
    field_steps: np.ndarray,
) -> np.ndarray:
    """∂ẏ/∂y by central differences with these `steps`. The costly double sums are linearised once, before."""
    K, fields = orbits.orbit_of.shape
    rows = fields + SPARE_FIELDS
    c, c_at_y, s, s_at_y = np.empty((rows, rows)), np.empty((rows, rows)), np.empty(fields), np.empty(fields)
    sums, D, scratch = np.zeros(orbits_of_V), np.empty(orbits_of_V), np.empty((ROWS, LANES))
    by_c, by_s = np.zeros((rows, rows, orbits_of_V)), np.zeros((fields, orbits_of_V))
    _fields(y, constants, orbits, c_at_y, s_at_y)
    if nu:
        add_terms(constants.activation, c_at_y, s_at_y, terms, scratch, sums)
        add_gradient(constants.activation, c_at_y, s_at_y, terms, scratch, field_steps, by_c, by_s)
    A, rates, result = np.empty((K, fields)), np.empty(y.size), np.zeros((y.size, y.size))
    for column in range(y.size):
        entry = y[column]
        for side in (1.0, -1.0):
            y[column] = entry + side * steps[column]
            _fields(y, constants, orbits, c, s)
            for orbit in range(orbits_of_V):
                D[orbit] = sums[orbit]
            for a in range(fields):
                _add_multiple(s[a] - s_at_y[a], by_s[a], D)
                for b in range(fields):
                    _add_multiple(c[a, b] - c_at_y[a, b], by_c[a, b], D)
            _velocity(nu, y, constants, orbits, c, s, A, D, rates)
            for row in range(y.size):
                result[row, column] += side * rates[row] / (2 * steps[column])
        y[column] = entry
    return result


@inner
def _add_multiple(factor: float, values: np.ndarray, sums: np.ndarray) -> None:
    for i in range(values.size if factor else 0):
        sums[i] += factor * values[i]


@inner_kernel
def _fields(y: np.ndarray, constants: Any, orbits: Orbits, c: np.ndarray, s: np.ndarray) -> None:
    """Fill the covariance c = [[Q, R], [Rᵀ, 1]] of the fields, and their weights s in the output's error."""
    orbit_of, (K, fields) = orbits.orbit_of, orbits.orbit_of.shape
    for a in range(len(c)):
        for b in range(a, len(c)):
            entry = y[orbit_of[a, b]] if a < K and b < fields else 1.0 if a == b else 0.0
            if b < K:
                for n in range(K, fields):
                    entry += y[orbit_of[a, n]] * y[orbit_of[b, n]]
                if a == b and constants.activation == RELU:
                    entry *= 1 + _EXTRA_VARIANCE
            c[a, b] = c[b, a] = entry
    for a in range(fields):
        s[a] = constants.u if a >= K else -y[orbits.layer[a]] if constants.trained else -constants.v0


@inner_kernel
def _velocity(
    nu: float,
    y: np.ndarray,
    constants: Any,
    orbits: Orbits,
    c: np.ndarray,
    s: np.ndarray,
    A: np.ndarray,
    D: np.ndarray,
    rates: np.ndarray,
) -> None:
    """Fill `rates` with ẏ. `D` comes with the double sums, and leaves as the sampling noise's diffusion."""
    orbit_of, entries, (K, fields), k = orbits.orbit_of, orbits.entries, A.shape, constants.k
    largest = 1.0
    for i in range(K):
        v, curvature, correlation = -s[i], 0.0, 0.0  # ⟨g″_i·Δ⟩ and ⟨g_i·Δ⟩
        for a in range(fields):
            outputs, slopes, H = pair_averages(constants.activation, c, i, a) if nu else (0.0, 0.0, 0.0)
            A[i, a] = v * s[a] * slopes
            curvature += s[a] * H
            correlation += s[a] * outputs
        A[i, i] += v * curvature
        if constants.trained:
            rates[orbits.layer[i]] = -k * v + nu * correlation
        largest = max(largest, c[i, i])
    for orbit in range(len(entries)):
        i, a = entries[orbit, 0], entries[orbit, 1]
        drift = 0.0
        for j in range(K):
            drift += A[i, j] * y[orbit_of[j, a]] + (A[a, j] * y[orbit_of[j, i]] if a < K else 0.0)
        if a >= K:
            rates[orbit] = -k * y[orbit] + nu * (drift + A[i, a])  # Ṙ
            continue
        if nu and constants.output_noise:
            D[orbit] += constants.output_noise**2 * pair_averages(constants.activation, c, i, a)[1]
        D[orbit] = sample_diffusion(nu, s[i] * s[a] * D[orbit], constants.batch_size)
        bath = constants.temperature if i == a else 0.0
        rates[orbit] = -2 * k * y[orbit] + nu * drift + 2 * (D[orbit] + bath)  # V̇
    slowdown = min(1.0, constants.ceiling / largest)
    for orbit in range(constants.size):
        rates[orbit] *= slowdown * slowdown


@inner
def _dissipation(
    y: np.ndarray, rates: np.ndarray, theta: float, D: np.ndarray, orbit_of: np.ndarray, entries: np.ndarray
) -> float:
    """tr(ṘᵀD⁻¹Ṙ) + ½·tr(S·V̇), where D·S·V + V·S·D = V̇: the least production that moves a Gaussian this fast.

    S has the symmetry of V, so its equation is solved on the orbits of V.
    """
    (K, fields), orbits = orbit_of.shape, D.size
    for_R = np.empty((K, fields))  # [D | Ṙ]
    for i in range(K):
        for a in range(fields):
            for_R[i, a] = D[orbit_of[i, a]] if a < K else rates[orbit_of[i, a]]
        for_R[i, i] += theta
    for_S = np.empty((orbits, orbits + 1))  # the equation for S, each row times the size of its orbit
    for orbit in range(orbits):
        i, j, size = entries[orbit, 0], entries[orbit, 1], entries[orbit, 2]
        for other in range(orbits):
            for_S[orbit, other] = 0.0
        for a in range(K):
            for b in range(K):
                product = for_R[i, a] * y[orbit_of[b, j]] + y[orbit_of[i, a]] * for_R[b, j]
                for_S[orbit, orbit_of[a, b]] += size * product
        for_S[orbit, orbits] = size * rates[orbit]
    return _inverse_form(for_R) + _inverse_form(for_S) / 2


@inner
def _dissipation_of_layer(
    nu: float, rates: np.ndarray, constants: Any, layer: np.ndarray, c: np.ndarray, s: np.ndarray
) -> float:
    """v̇ᵀD_v⁻¹v̇, with the sampling noise in the factorised form D_v = θ + ν²⟨Δ²⟩⟨ggᵀ⟩/(2B).

    Each √N·v_i is one ordinary weight. It adds no entropy per site, but it travels a distance of order √N.
    """
    K, mean_square = layer.size, constants.output_noise**2
    system = np.empty((K, K + 1))  # [D_v | v̇]
    for a in range(s.size):
        for b in range(a, s.size):
            outputs = pair_averages(constants.activation, c, a, b)[0]
            mean_square += (1 if a == b else 2) * s[a] * s[b] * outputs
            if b < K:
                system[a, b] = outputs
    for i in range(K):
        for j in range(i, K):
            system[i, j] = sample_diffusion(nu, mean_square * system[i, j], constants.batch_size)
        system[i, i] += constants.temperature
        system[i, K] = rates[layer[i]]
    return _inverse_form(system)


@inner_kernel
def _inverse_form(system: np.ndarray) -> float:
    """tr(BᵀP⁻¹B) for system = [P | B], by elimination in place. It reads the upper half of the positive P."""
    rows, columns = system.shape
    form = 0.0
    for pivot in range(rows):
        for column in range(rows, columns):
            form += system[pivot, column] * system[pivot, column] / system[pivot, pivot]
        for row in range(pivot + 1, rows):
            _add_multiple(-system[pivot, row] / system[pivot, pivot], system[pivot, row:], system[row, row:])
    return form
