"""The potential Φ of Hebbian learning in closed form, for any spectrum. At ν = 0 it holds for any F.

The kicks do not depend on the weights. So each mode's variance is that of Gaussian weights, and the overlaps
are sums of decaying kicks, whose generating function is known. In the units of `hamiltonian.py`, with the
force f = ν/B, the steady variances V_s = 1 + Bf²λ/(2k), and Λ(s) = ln⟨exp(sξ)⟩ of the teacher's field times
the label,

    Φ = ⟨V/V_s − 1 − ln(V/V_s)⟩/2 + ⟨(R − μλ/√L)²/V_s⟩/2 + sup_b [μb − ωb²/(2κ) − (B/k)∫₀^{fb} Λ(s) ds/s],

    κ = ⟨λ²/V_s⟩/L,      ω = ⟨λ/V_s⟩/L,      μ = ⟨λR/V_s⟩/(κ√L).
"""

import math

import numpy as np
from numpy.polynomial import legendre

from thermolearn.core.special import mills_remainders
from thermolearn.learning.gaussian import divergence
from thermolearn.learning.least_action.potential import Potential
from thermolearn.learning.statuses import SOLVED
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.parameters import Setup

# On [0, 1], and then on intervals that double, this rule integrates Λ(s)/s to rounding.
_ROOTS, _WEIGHTS = (values.tolist() for values in legendre.leggauss(16))
_FAR_TAIL = -25.0  # erfc would soon underflow
_ROOT_RTOL = 1e-14


class HebbianPotential:
    """Φ of the setup while its rate is `nu`. Points are those of `hamiltonian.py`."""

    def __init__(self, setup: Setup, nu: float, modes: Modes, steady: np.ndarray) -> None:
        self.steady = steady
        (eigenvalues, self.shares), L, B = modes, modes.moment(1), setup.batch_size
        self.k = self.slowest_rate = setup.k
        self.f = nu / B * math.sqrt(setup.k / setup.temperature)
        self.kicks = B / setup.k  # in a time 1/k
        self.flip, self.noise = setup.teacher.flip, setup.teacher.field_noise / math.sqrt(L)
        self.excess_variance = self.kicks * self.f**2 / 2 * eigenvalues
        self.V_s, self.direction = 1 + self.excess_variance, eigenvalues / math.sqrt(L)
        self.kappa = float(self.shares @ (self.direction**2 / self.V_s))
        self.omega = float(self.shares @ (eigenvalues / self.V_s)) / L
        self.mu_s = self.kicks * self.f * self._chord(0.0)

    @property
    def jacobian(self) -> np.ndarray:
        """Each variance relaxes at the rate 2k, and each overlap at the rate k."""
        return np.diag(np.resize([-2 * self.k, -self.k], self.steady.size))

    def fastest_rate(self, x: np.ndarray) -> float:
        return 2 * self.k * max(1.0, float(np.max(self.V_s * np.exp(-x[: 2 * self.shares.size : 2]))))

    def at(self, x: np.ndarray, with_decay: bool = False, precise: bool = False) -> Potential:
        """It is always precise, and always has its rate of decay."""
        v, R = x[: 2 * self.shares.size : 2], np.sinh(x[1::2])
        v_lag = v - np.log1p(self.excess_variance)
        mu = float(self.shares @ (self.direction * R / self.V_s)) / self.kappa
        b, across = self._momentum(mu), R - mu * self.direction
        along = mu * b - self.omega * b * b / (2 * self.kappa) - self.kicks * self._integral(self.f * b)
        value = along + self.shares @ (divergence(v_lag, 0, 0, 0) + across**2 / (2 * self.V_s))
        gradient = (across + b / self.kappa * self.direction) / self.V_s  # by R
        decay = gradient * (R - self.mu_s * self.direction) - np.expm1(v_lag) * np.expm1(-v_lag)
        return Potential(SOLVED, float(value), self.k * float(self.shares @ decay))

    def _momentum(self, mu: float) -> float:
        """The b of the supremum. Λ(s)/s rises, so it lies between 0 and its value for a constant Λ(s)/s."""
        from scipy.optimize import brentq  # slow to import, and only this algorithm needs it

        def slope(b: float) -> float:
            return mu - self.omega * b / self.kappa - self.kicks * self.f * self._chord(self.f * b)

        bound = (mu - self.mu_s) * self.kappa / self.omega
        if slope(bound) * bound >= 0:  # within rounding
            return bound
        return brentq(slope, 0.0, bound, xtol=_ROOT_RTOL * abs(bound) * self.omega, rtol=_ROOT_RTOL)

    def _integral(self, end: float) -> float:
        """∫ Λ(s) ds/s from 0 to `end`."""
        total, left, right = 0.0, 0.0, math.copysign(min(1.0, abs(end)), end)
        while left != end:
            middle, half = (right + left) / 2, (right - left) / 2
            total += half * sum(
                w * self._chord(middle + half * x) for x, w in zip(_ROOTS, _WEIGHTS, strict=True)
            )
            left, right = right, math.copysign(min(2 * abs(right), abs(end)), end)
        return total

    def _chord(self, s: float) -> float:
        """Λ(s)/s, with Λ(s) = s²/2 + ln[1 + (1 − 2·flip)·erf(t/√2)] and t = s/√(1 + noise²)."""
        flip, spread = self.flip, 1 + self.noise**2
        t = s / math.sqrt(spread)
        if s == 0:
            return (1 - 2 * flip) * math.sqrt(2 / (math.pi * spread))
        if t > -1:
            return s / 2 + math.log1p((1 - 2 * flip) * math.erf(t / math.sqrt(2))) / s
        if t > _FAR_TAIL or flip:
            return s / 2 + math.log(2 * flip + (1 - 2 * flip) * math.erfc(-t / math.sqrt(2))) / s
        hazard = -t + float(mills_remainders(-t)[0])
        return s * self.noise**2 / (2 * spread) + math.log(math.sqrt(2 / math.pi) / hazard) / s
