"""The Hamiltonian of the fluctuations of online learning, for `learning.least_action`.

In Q and R, for the paper's model,

    H = ln⟨exp[p_Q(2νzF + ν²F²) + p_R·νσxF]⟩ + 2(1 − kQ)p_Q − kR·p_R + 4Q·p_Q² + 4R·p_Q·p_R + p_R².

The first term is a sample's kick, and the others are the potential and the bath. ∂H/∂p at p = 0 is eq. (45).
With B samples a step, the kick counts B times, at the rate ν/B.

The solver measures the weights in units of √(θ/k). For each mode of the inputs, with the eigenvalue λ, its
variables are v = ln V and r = arsinh R; isotropic inputs are one mode. Weights that get no kicks decay along
a straight line in them, which is close to the cheapest path when learning is strong. With the momenta α of
v and β of R for each weight, and ⟨·⟩ the mean over modes,

    H = B·K(c, a, b) + k⟨2(1/V − 1)α − Rβ + 4α²/V + β²⟩,

    b = ⟨λβ⟩/√L,      a = ⟨λ[2α + β(R − R̄)]⟩/√U,      c = ⟨λ(α/V + 2α²/V + β²/2)⟩ − (a² + b²)/2.

K is that of `kicks.py`. L = ⟨λ⟩ is the variance of the teacher's field; given that field, the student's has
R̄ = ⟨λR⟩/L times it as its mean, and the variance U = ⟨λ[V + (R − R̄)²]⟩.

A teacher that drifts at the rate γ adds the variable s = ln S, with S = |T|²/N, and R is then the overlap
with T/√S. With π = β − 2Rα/V, the momentum of R at a fixed Q, H gains

    γ[(Vπ² − Rπ)/S + 2(1/S − 1)p_s + 4p_s²/S].
"""

import math

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.core.linking import address_of, caller
from thermolearn.learning.least_action.hamiltonian import IS_NEARBY, NOISE, SPARE, VELOCITY, WORK, P, X
from thermolearn.models.online.exact import kicks, quadrature
from thermolearn.models.online.exact.kicks import Sample
from thermolearn.models.online.exact.model import model_in
from thermolearn.models.online.theory.averages import ADATRON, HEBBIAN

_kick = caller(kicks.SIGNATURE)
# Where K is below the first number and its curvature term below the second, the logarithm has lost more
# digits than a Taylor step back to K(0) = 0 does.
_SMALL_K, _SMALL_CURVATURE = 1e-3, 1e-10
# The spare rows of a point hold the derivatives of c, a and b by each momentum, and V or R.
_C, _A, _B, _STATE = range(SPARE, SPARE + 4)


def kick_address(method: int) -> int:
    """K is called by its address, so that only the algorithm's own is compiled."""
    closed_forms = {HEBBIAN: kicks.hebbian, ADATRON: kicks.adatron}
    return address_of(closed_forms.get(method, quadrature.cumulants), kicks.SIGNATURE)


@jit(_nrt=False, no_cpython_wrapper=True)
def evaluate(data: np.ndarray, point: np.ndarray) -> float:
    """H at a point whose variables are v and r of each mode in turn, and then s if the teacher drifts."""
    model, n = model_in(data), point.shape[1]
    modes, k, root_L = n // 2, model.k, math.sqrt(model.L)
    teacher_size = math.exp(point[X, n - 1]) if n % 2 else 1.0
    for i in range(n):
        point[_C, i] = point[_A, i] = point[_B, i] = 0.0
        for d in range(i + 1):
            point[NOISE + i, d] = 0.0

    mean_R = U = 0.0
    for m in range(modes):
        point[_STATE, 2 * m], point[_STATE, 2 * m + 1] = (
            math.exp(point[X, 2 * m]),
            math.sinh(point[X, 2 * m + 1]),
        )
        mean_R += model.shares[m] * model.eigenvalues[m] * point[_STATE, 2 * m + 1] / model.L
    for m in range(modes):
        V, spread = point[_STATE, 2 * m], point[_STATE, 2 * m + 1] - mean_R
        U += model.shares[m] * model.eigenvalues[m] * (V + spread * spread)
    root_U, root_Q = math.sqrt(U), math.sqrt(U + mean_R * mean_R * model.L)

    # The potential and the bath, and the tilts of the kick.
    H = c = a = b = 0.0
    for m in range(modes):
        v, r, share, lam = 2 * m, 2 * m + 1, model.shares[m], model.eigenvalues[m]
        V, R = point[_STATE, v], point[_STATE, r]
        r_per_R = 1 / math.sqrt(1 + R * R)
        alpha, beta, v_pull = point[P, v] / share, point[P, r] * r_per_R / share, 2 * math.expm1(-point[X, v])
        H += share * k * (alpha * (v_pull + 4 * alpha / V) + beta * (beta - R))
        point[VELOCITY, v], point[VELOCITY, r] = k * (v_pull + 8 * alpha / V), k * (2 * beta - R) * r_per_R
        point[_A, v], point[_A, r] = 2 * lam / root_U, lam * (R - mean_R) * r_per_R / root_U
        point[_B, r] = lam * r_per_R / root_L
        point[_C, v], point[_C, r] = lam * (1 + 4 * alpha) / V, lam * beta * r_per_R
        a += point[_A, v] * point[P, v] + point[_A, r] * point[P, r]
        b += point[_B, r] * point[P, r]
        c += share * lam * alpha / V
        if modes > 1:  # a single mode has no field besides ξ and y, and this term cancels against a² + b²
            c += share * lam * (2 * alpha * alpha / V + beta * beta / 2)
    if modes > 1:
        c -= (a * a + b * b) / 2

    noise = model.field_noise / (root_L * math.sqrt(teacher_size))
    sample = Sample(root_Q * model.unit, mean_R * root_L / root_Q, root_U / root_Q, model.flip, noise)
    B, model.is_nearby = model.batch_size, point[IS_NEARBY, 0]
    K = _kick(model.kick, (data, sample, model.nu / (B * model.unit), c, a, b))
    point[WORK, 0] += model.work
    if not math.isfinite(K.K):
        return math.inf
    curvature = K.cc * c * c + K.aa * a * a + K.bb * b * b + 2 * (K.ca * c * a + K.cb * c * b + K.ab * a * b)
    is_small = abs(K.K) < _SMALL_K and curvature < _SMALL_CURVATURE
    H += B * (K.c * c + K.a * a + K.b * b - curvature / 2 if is_small else K.K)

    # The chain rule from (c, a, b) to the momenta. Only c has second derivatives.
    for i in range(2 * modes):
        a_i, b_i, state = point[_A, i], point[_B, i], point[_STATE, i]
        c_i = point[_C, i] = point[_C, i] - a * a_i - b * b_i
        point[VELOCITY, i] += B * (K.c * c_i + K.a * a_i + K.b * b_i)
        K_c = K.cc * c_i + K.ca * a_i + K.cb * b_i
        K_a = K.ca * c_i + (K.aa - K.c) * a_i + K.ab * b_i
        K_b = K.cb * c_i + K.ab * a_i + (K.bb - K.c) * b_i
        for j in range(i + 1):
            point[NOISE + i, i - j] = B * (K_c * point[_C, j] + K_a * point[_A, j] + K_b * point[_B, j])
        per_diffusion = 2 / (1 + state * state) if i % 2 else 8 / state
        point[NOISE + i, 0] += (
            per_diffusion * (k + B * K.c * model.eigenvalues[i // 2] / 2) / model.shares[i // 2]
        )
    return H + (_add_drift(model.drift, teacher_size, point) if n % 2 else 0.0)


@inner
def _add_drift(gamma: float, S: float, point: np.ndarray) -> float:
    """Add the drift's derivatives to those of a single mode, and return its part of H."""
    V, R, p_s, rate, s_pull = (
        point[_STATE, 0],
        point[_STATE, 1],
        point[P, 2],
        gamma / S,
        2 * math.expm1(-point[X, 2]),
    )
    by_v, by_r = -2 * R / V, 1 / math.sqrt(1 + R * R)
    pi = by_v * point[P, 0] + by_r * point[P, 1]
    point[VELOCITY, 0] += rate * (2 * V * pi - R) * by_v
    point[VELOCITY, 1] += rate * (2 * V * pi - R) * by_r
    point[VELOCITY, 2] = gamma * s_pull + 8 * rate * p_s
    point[NOISE, 0] += 2 * rate * V * by_v * by_v
    point[NOISE + 1, 0] += 2 * rate * V * by_r * by_r
    point[NOISE + 1, 1] += 2 * rate * V * by_v * by_r
    point[NOISE + 2, 0] = 8 * rate
    return rate * (pi * (V * pi - R) + 4 * p_s * p_s) + gamma * s_pull * p_s
