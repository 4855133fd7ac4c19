"""The statistics of the kick that one sample gives to V = Q − R² and to R.

Let ξ = σx be the teacher's field times the label, y the student's field across the teacher, in units of √V,
and f = νF/√V. One sample adds (2fy + f²)/N to ln V, and fξ/N to R/√V. All cumulants of the two follow from

    K(a, b) = ln⟨exp[a·(2fy + f²) + b·fξ]⟩.

F depends on w = z/√Q alone. So turn the axes, ξ = ρw + sine·η and y = sine·w − ρη with sine = √(1 − ρ²). Then

    K = ln⟨exp[a·f² + along·fw + across·fη]⟩,   along = 2a·sine + bρ,   across = b·sine − 2aρ,

where w and η are standard normal, weighted by twice the probability of the label. The average over η is
elementary. That over w is too for Hebbian and AdaTron learning, and is a quadrature otherwise.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from thermolearn.core.jit import jit
from thermolearn.learning.compiled import modulation
from thermolearn.learning.knots import knots_at

FORMULA, HEBBIAN, PERCEPTRON, ADATRON = range(4)

_ROOT_2PI = math.sqrt(2 * math.pi)
_NODES, _WEIGHTS = legendre.leggauss(16)
# Times the weighted values at the nodes, these give a panel's two highest Legendre coefficients.
_TAIL = np.ascontiguousarray(15 * legendre.legvander(_NODES, 15).T[14:])
_TOLERANCE = 1e-12
_REACH = 12.0  # a formula is looked at for at least this many standard deviations
_MOST_PANELS = 150


class Learner(NamedTuple):
    """One algorithm, teacher and constant rate, for compiled code.

    `address` and `constants` are a formula's F, and `knots` the rising z between which it is smooth.
    They are None if F reads Q.
    """

    method: int
    address: int
    constants: np.ndarray
    knots: np.ndarray | None
    flip: float
    field_noise: float
    k: float
    nu: float
    temperature: float


class Cumulants(NamedTuple):
    """K, and its first and second derivatives by a and b."""

    K: float
    a: float
    b: float
    aa: float
    ab: float
    bb: float


@jit
def _tilted(
    tilt: float, offset: float, scale: float, flip: float, noise: float
) -> tuple[float, float, float, float]:
    """A standard normal η, weighted by exp(tilt·η) and by the label of the field offset + scale·η.

    Returns its weight as an exponent and a factor, then its mean and its variance.
    """
    spread = scale * scale + noise * noise
    share, t = scale / math.sqrt(spread), (offset + scale * tilt) / math.sqrt(spread)
    if t > -30 or flip > 0:
        label = flip + (1 - 2 * flip) * math.erfc(-t / math.sqrt(2.0)) / 2
        hazard = (1 - 2 * flip) * math.exp(-t * t / 2) / (_ROOT_2PI * label)
        return tilt * tilt / 2, 2 * label, tilt + share * hazard, 1 - share * share * hazard * (t + hazard)
    # Far on the wrong side the large terms are cancelled by hand, with the series of Mills's ratio.
    x = 1 / (t * t)
    rest = 1 - 3 * x * (1 - 5 * x * (1 - 7 * x * (1 - 9 * x)))
    mills = 1 - x * rest
    exponent = (tilt * tilt * noise * noise - offset * (offset + 2 * scale * tilt)) / (2 * spread)
    mean = (tilt * noise * noise - scale * offset) / spread - share * rest / (t * mills)
    return exponent, -2 * mills / (t * _ROOT_2PI), mean, 1 - share * share * rest / (mills * mills)


@jit
def _of_moments(scale: float, M: float, a: float, b: float, aa: float, ab: float, bb: float) -> Cumulants:
    """From the average M = exp(K − scale) and its derivatives."""
    a, b = a / M, b / M
    return Cumulants(scale + math.log(M), a, b, aa / M - a * a, ab / M - a * b, bb / M - b * b)


@jit
def _hebbian(f: float, a: float, b: float, flip: float, noise: float) -> Cumulants:
    """F is constant, so y and ξ are independent."""
    exponent, factor, mean, variance = _tilted(b * f, 0.0, 1.0, flip, noise)
    K = f * f * a * (1 + 2 * a) + exponent + math.log(factor)
    return Cumulants(K, f * f * (1 + 4 * a), f * mean, 4 * f * f, 0.0, f * f * variance)


@jit
def _wedge(A: float, B: float) -> tuple[float, float, float]:
    """G = ∫ dx/(A + x²) from B to ∞, and its first two derivatives by A."""
    if B > 0 and abs(A) < 0.05 * B * B:
        G = G_A = G_AA = 0.0
        term = 1 / B
        for n in range(14):
            G += term / (2 * n + 1)
            G_A -= term * (n + 1) / (2 * n + 3)
            G_AA += term * (n + 1) * (n + 2) / (2 * n + 5)
            term *= -A / (B * B)
        return G, G_A / (B * B), G_AA / (B * B * B * B)
    root, D = math.sqrt(abs(A)), A + B * B
    G = math.atan2(root, B) / root if A > 0 else math.atanh(root / B) / root
    G_A = (B / D - G) / (2 * A)
    return G, G_A, -(B / (D * D) + 3 * G_A) / (2 * A)


@jit
def _adatron(
    nu: float, rho: float, sine: float, a: float, b: float, flip: float, noise: float, right: float
) -> Cumulants:
    """On a mistake f = −g·w. The weight exp(−A·w²/2)·[flip + (1 − 2·flip)·N_cdf(B·w)] integrates to an angle.

    `right` is the probability of no mistake.
    """
    g, S = nu / sine, math.sqrt(sine * sine + noise * noise)
    along, across = 2 * a * sine + b * rho, b * sine - 2 * a * rho
    A, B = 1 + 2 * along * g - (2 * a + across * across) * g * g, (rho - nu * across) / S
    D = A + B * B
    if not (A > 0 or (flip == 0 and B > 0 and D > 0)):
        return Cumulants(math.inf, 0.0, 0.0, 0.0, 0.0, 0.0)
    G, G_A, G_AA = _wedge(A, B)
    clean, flipped = (1 - 2 * flip) / math.pi, flip / math.sqrt(A) if flip > 0 else 0.0
    M_A, M_AA = clean * G_A, clean * G_AA
    if flip > 0:
        M_A, M_AA = M_A - flipped / (2 * A), M_AA + 3 * flipped / (4 * A * A)
    M_B, M_AB, M_BB = -clean / D, clean / (D * D), 2 * clean * B / (D * D)
    A_a, A_b = 4 * nu + (4 * across * rho - 2) * g * g, 2 * g * (rho - across * nu)
    A_aa, A_ab, A_bb = -8 * rho * rho * g * g, 4 * rho * nu * g, -2 * nu * nu
    B_a, B_b = 2 * nu * rho / S, -nu * sine / S
    return _of_moments(
        0.0,
        right + flipped + clean * G,
        M_A * A_a + M_B * B_a,
        M_A * A_b + M_B * B_b,
        M_A * A_aa + M_AA * A_a * A_a + 2 * M_AB * A_a * B_a + M_BB * B_a * B_a,
        M_A * A_ab + M_AA * A_a * A_b + M_AB * (A_a * B_b + A_b * B_a) + M_BB * B_a * B_b,
        M_A * A_bb + M_AA * A_b * A_b + 2 * M_AB * A_b * B_b + M_BB * B_b * B_b,
    )


@jit
def _knots(known: np.ndarray | None, address: int, constants: np.ndarray, Q: float) -> np.ndarray:
    """Numba compiles only the branch that fits the type, so most algorithms are spared the search."""
    if known is None:
        return knots_at(address, constants, Q, _REACH)
    return known


@jit
def _quadrature(
    learner: Learner, V: float, rho: float, sine: float, a: float, b: float, right: float
) -> Cumulants:
    """March outwards from w = 0 in panels that halve and double, until the weighted density has died out.

    The tilt can carry that density far away, so all sums are held in units of exp(`top`). K is infinite if
    it never dies out. The Perceptron rests for w > 0, which has the probability `right`.
    """
    is_formula, width, strength = learner.method == FORMULA, math.sqrt(V) / sine, learner.nu / math.sqrt(V)
    along, across = 2 * a * sine + b * rho, b * sine - 2 * a * rho
    flip, noise = learner.flip, learner.field_noise
    knots = _knots(learner.knots, learner.address, learner.constants, width * width)

    # Both rows hold the moments 1, X, Y, X², XY and Y² of the two kicks; the panel's also its two tails.
    sums = np.zeros((2, 8))
    total, panel, top = 0, 1, -1e300 if is_formula else 0.0
    sums[total, 0] = 0.0 if is_formula else right
    for half in range(2 if is_formula else 1):
        side, start, finished, f = 2.0 * half - 1, 0.0, False, strength
        if is_formula:
            f *= modulation(learner.address, learner.constants, 1e-9 * side * width, width * width)
        step = 4 / max(1.0, 1 / math.sqrt(sine * sine + noise * noise), abs(along * f) / 4)
        for _ in range(_MOST_PANELS):
            end = start + step
            for i in range(knots.size):
                if start * (1 + 1e-12) < side * knots[i] / width < end:
                    end = side * knots[i] / width
            for i in range(8):
                sums[panel, i] = 0.0
            density = before = 0.0
            for j in range(_NODES.size):
                w, f = side * (start + (end - start) * (1 + _NODES[j]) / 2), strength
                if is_formula:
                    f *= modulation(learner.address, learner.constants, width * w, width * width)
                exponent, factor, mean, variance = _tilted(across * f, rho * w, sine, flip, noise)
                exponent += f * (a * f + along * w) - w * w / 2
                if exponent > top + 30:
                    shrink, top = math.exp(top - exponent), exponent
                    density *= shrink
                    for i in range(8):
                        sums[total, i] *= shrink
                        sums[panel, i] *= shrink
                before, density = density, math.exp(exponent - top) * factor / _ROOT_2PI
                weight = density * _WEIGHTS[j] * (end - start) / 2
                X, Y = f * (f + 2 * (sine * w - rho * mean)), f * (rho * w + sine * mean)
                blur = f * f * variance
                sums[panel, 0] += weight
                sums[panel, 1] += weight * X
                sums[panel, 2] += weight * Y
                sums[panel, 3] += weight * (X * X + 4 * rho * rho * blur)
                sums[panel, 4] += weight * (X * Y - 2 * rho * sine * blur)
                sums[panel, 5] += weight * (Y * Y + sine * sine * blur)
                sums[panel, 6] += weight * _TAIL[0, j]
                sums[panel, 7] += weight * _TAIL[1, j]
            if not math.isfinite(sums[panel, 3]):
                break
            # Gauss's rule is exact to twice the degree of the tails, so its relative error is their square.
            mass, tail = sums[total, 0] + sums[panel, 0], abs(sums[panel, 6]) + abs(sums[panel, 7])
            if sums[panel, 0] > 0 and (tail / sums[panel, 0]) * (tail / mass) > _TOLERANCE:
                step = (end - start) / 2
                continue
            for i in range(6):
                sums[total, i] += sums[panel, i]
            died_out = density <= before and density * (end - start) < _TOLERANCE * mass
            if died_out and (end >= _REACH or not is_formula):
                finished = True
                break
            start, step = end, max(step, min(2 * (end - start), end))
        if not finished:
            return Cumulants(math.inf, 0.0, 0.0, 0.0, 0.0, 0.0)
    return _of_moments(top, sums[0, 0], sums[0, 1], sums[0, 2], sums[0, 3], sums[0, 4], sums[0, 5])


@jit
def cumulants(learner: Learner, V: float, rho: float, sine: float, a: float, b: float) -> Cumulants:
    """K(a, b) at the variance V and the overlap ρ. It is infinite where the average does not exist."""
    flip, noise = learner.flip, learner.field_noise
    if learner.method == HEBBIAN:
        K = _hebbian(learner.nu / math.sqrt(V), a, b, flip, noise)
    else:
        right = flip + (1 - 2 * flip) * math.atan2(math.sqrt(sine * sine + noise * noise), -rho) / math.pi
        if learner.method == ADATRON:
            K = _adatron(learner.nu, rho, sine, a, b, flip, noise, right)
        else:
            K = _quadrature(learner, V, rho, sine, a, b, right)
    curvature = K.aa * a * a + 2 * K.ab * a * b + K.bb * b * b
    if abs(K.K) < 1e-3 and curvature < 1e-10:
        # K(0, 0) = 0, and a Taylor step back to there keeps the digits that the logarithm loses.
        return Cumulants(K.a * a + K.b * b - curvature / 2, K.a, K.b, K.aa, K.ab, K.bb)
    return K
