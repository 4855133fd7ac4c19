"""The cumulant generating function of the kick that one sample gives to the weights.

Let f = νF(z) be the sample's force, ξ the teacher's field times the label, and y the part of the student's
field that is independent of ξ, both of variance 1. What a kick adds to any variance or overlap is made of f²,
fy and fξ. So all its cumulants follow from

    K(c, a, b) = ln⟨exp(c·f² + a·fy + b·fξ)⟩.

F depends on w = z/√Q alone. So turn the axes, ξ = ρw + sine·η and y = sine·w − ρη with sine = √(1 − ρ²):

    K = ln⟨exp(c·f² + along·fw + across·fη)⟩,   along = a·sine + bρ,   across = b·sine − aρ,

where w and η are standard normal, weighted by twice the probability of the label. The average over η is
elementary. So is that over w for Hebbian and AdaTron learning; `quadrature.py` has it for all others.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from thermolearn.core import special
from thermolearn.core.jit import inner, jit
from thermolearn.core.special import vectorisable

ROOT_2PI = math.sqrt(2 * math.pi)
NO_WEIGHT = -1e300  # the exponent of a term that is absent
# Where |A| is below this share of B², the closed forms of `_wedge` cancel, and its series is precise.
_SERIES_RANGE, _SERIES_TERMS = 0.05, 14


class Sample(NamedTuple):
    """The statistics of one sample's fields and label."""

    width: float  # √Q, the standard deviation of z
    rho: float
    sine: float
    flip: float
    noise: float  # on the teacher's field, in units of that field's standard deviation


class Cumulants(NamedTuple):
    """K, and its first and second derivatives by c, a and b."""

    K: float
    c: float
    a: float
    b: float
    cc: float
    ca: float
    cb: float
    aa: float
    ab: float
    bb: float


# Every K takes the data of `model.py`, the sample, the rate ν in the solver's units, and c, a and b.
SIGNATURE = types.NamedUniTuple(types.float64, len(Cumulants._fields), Cumulants)(
    types.float64[::1], types.NamedUniTuple(types.float64, len(Sample._fields), Sample), *[types.float64] * 4
)
kick = jit(_nrt=False, no_cpython_wrapper=True)


@inner
def divergent() -> Cumulants:
    """Where the average does not exist."""
    return Cumulants(math.inf, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inner
def from_moments(log_unit: float, M: Cumulants) -> Cumulants:
    """From the average exp(K − log_unit) and its derivatives, which `M` holds in the same order."""
    norm = 1 / M.K
    c, a, b = M.c * norm, M.a * norm, M.b * norm
    return Cumulants(
        log_unit + math.log(M.K),
        c,
        a,
        b,
        M.cc * norm - c * c,
        M.ca * norm - c * a,
        M.cb * norm - c * b,
        M.aa * norm - a * a,
        M.ab * norm - a * b,
        M.bb * norm - b * b,
    )


@inner
def share_correct(sample: Sample) -> float:
    """The probability that z > 0."""
    angle = math.atan2(math.sqrt(sample.sine * sample.sine + sample.noise * sample.noise), -sample.rho)
    return sample.flip + (1 - 2 * sample.flip) * angle / math.pi


# The average over a standard normal η, weighted by exp(tilt·η) and by the label of the noisy field
# offset + scale·η, has two terms: the whole Gaussian, and its tail beyond the teacher's boundary. `spread` is
# 1/√(scale² + noise²). In this form nothing cancels, however far the tilt carries η to the wrong side.


@vectorisable
def label_exponents(
    tilt: float, offset: float, scale: float, spread: float, flip: float, noise: float
) -> tuple[float, float]:
    """The exponents of the two terms."""
    is_absent = (offset + scale * tilt < 0) & (flip == 0)
    of_tail = (tilt * tilt * noise * noise - offset * (offset + 2 * scale * tilt)) * (spread * spread / 2)
    return NO_WEIGHT if is_absent else tilt * tilt / 2, of_tail


@vectorisable
def label_moments(
    tilt: float,
    offset: float,
    scale: float,
    spread: float,
    flip: float,
    noise: float,
    whole: float,
    tail: float,
) -> tuple[float, float, float]:
    """The weighted averages of 1, η and η², given the exponentials of the two terms."""
    distance, share = (offset + scale * tilt) * spread, scale * spread
    side = 1.0 if distance < 0 else -1.0  # on which the tail lies
    first, second = special.mills_remainders(abs(distance))
    whole *= 2 * flip if distance < 0 else 2 - 2 * flip
    tail *= side * (2 - 4 * flip) / (ROOT_2PI * (abs(distance) + first))
    mean = (tilt * noise * noise - scale * offset) * (spread * spread) + side * share * first
    variance = noise * noise * spread * spread + share * share * first * (second - first)
    return (
        whole + tail,
        whole * tilt + tail * mean,
        whole * (1 + tilt * tilt) + tail * (variance + mean * mean),
    )


@kick
def hebbian(data: np.ndarray, sample: Sample, f: float, c: float, a: float, b: float) -> Cumulants:
    """F is constant, so y and ξ are independent, and only ξ meets the label."""
    flip, noise, spread = sample.flip, sample.noise, 1 / math.sqrt(1 + sample.noise * sample.noise)
    whole, tail = label_exponents(b * f, 0.0, 1.0, spread, flip, noise)
    unit = whole if whole > tail else tail
    weight, first, second = label_moments(
        b * f, 0.0, 1.0, spread, flip, noise, math.exp(whole - unit), math.exp(tail - unit)
    )
    mean, variance = first / weight, second / weight - (first / weight) * (first / weight)
    K = f * f * (c + a * a / 2) + unit + math.log(weight)
    return Cumulants(K, f * f, f * f * a, f * mean, 0.0, 0.0, 0.0, f * f, 0.0, f * f * variance)


@kick
def adatron(data: np.ndarray, sample: Sample, nu: float, c: float, a: float, b: float) -> Cumulants:
    """On a mistake f = −g·w. Its weight exp(−A·w²/2)·[flip + (1 − 2·flip)·N_cdf(B·w)] is integrated."""
    width, rho, sine, flip, noise = sample
    g, S = nu * width, math.sqrt(sine * sine + noise * noise)
    along, across = a * sine + b * rho, b * sine - a * rho
    A, B = 1 + 2 * along * g - (2 * c + across * across) * g * g, (rho - g * sine * across) / S
    D = A + B * B
    if not (A > 0 or (flip == 0 and B > 0 and D > 0)):
        return divergent()
    # M is the average, and its derivatives by A and B.
    G, G_A, G_AA = _wedge(A, B)
    clean, flipped = (1 - 2 * flip) / math.pi, flip / math.sqrt(A) if flip > 0 else 0.0
    M_A, M_AA = clean * G_A, clean * G_AA
    if flip > 0:
        M_A, M_AA = M_A - flipped / (2 * A), M_AA + 3 * flipped / (4 * A * A)
    M_B, M_AB, M_BB = -clean / D, clean / (D * D), 2 * clean * B / (D * D)
    # The chain rule. B is linear in a and b, and A is linear in c.
    A_c, A_a, A_b = -2 * g * g, 2 * g * (sine + g * across * rho), 2 * g * (rho - g * across * sine)
    B_a, B_b = g * sine * rho / S, -g * sine * sine / S
    M_Aa, M_Ab = M_AA * A_a + M_AB * B_a, M_AA * A_b + M_AB * B_b
    M_Ba, M_Bb = M_AB * A_a + M_BB * B_a, M_AB * A_b + M_BB * B_b
    moments = Cumulants(
        share_correct(sample) + flipped + clean * G,
        M_A * A_c,
        M_A * A_a + M_B * B_a,
        M_A * A_b + M_B * B_b,
        M_AA * A_c * A_c,
        M_Aa * A_c,
        M_Ab * A_c,
        M_Aa * A_a + M_Ba * B_a + M_A * A_c * rho * rho,
        M_Aa * A_b + M_Ba * B_b - M_A * A_c * rho * sine,
        M_Ab * A_b + M_Bb * B_b + M_A * A_c * sine * sine,
    )
    return from_moments(0.0, moments)


@inner
def _wedge(A: float, B: float) -> tuple[float, float, float]:
    """G = ∫ dx/(A + x²) from B to ∞, and its first two derivatives by A."""
    if B > 0 and abs(A) < _SERIES_RANGE * B * B:
        G = G_A = G_AA = 0.0
        term = 1 / B
        for n in range(_SERIES_TERMS):
            G += term / (2 * n + 1)
            G_A -= term * (n + 1) / (2 * n + 3)
            G_AA += term * (n + 1) * (n + 2) / (2 * n + 5)
            term *= -A / (B * B)
        return G, G_A / (B * B), G_AA / (B * B * B * B)
    root, D = math.sqrt(abs(A)), A + B * B
    G = math.atan2(root, B) / root if A > 0 else math.atanh(root / B) / root
    G_A = (B / D - G) / (2 * A)
    return G, G_A, -(B / (D * D) + 3 * G_A) / (2 * A)
