"""The true excess heat of one linear unit, which is linear regression, by the least action.

With the second layer absorbed, the error is Δ = T·y − x + σζ, and a sample's kick is a product of two
Gaussian variables. So the Hamiltonian has a closed form. With the momenta p of R and q of ln V, weights in
units of √(θ/k), and ν for the rate of each of a step's B samples,

    H = −(B/2)·ln[(1 − νm)² − ν²⟨Δ²⟩·G] + k·(G − Rp − 2q),

    m = (T − R)·p − 2q,      G = p² + (2q + 4q²)/V,      ⟨Δ²⟩ = (T − R)² + V + σ².

The solver's variables are ln V and arsinh R.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning import statuses
from thermolearn.learning.gaussian import divergence, mutual_information
from thermolearn.learning.least_action.hamiltonian import NOISE, VELOCITY, Hamiltonian, P, X
from thermolearn.learning.least_action.interpolation import Solution
from thermolearn.learning.least_action.potential import Learner, Potential
from thermolearn.learning.least_action.production import LeastActionPotential, production
from thermolearn.learning.statuses import SolverError
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import start
from thermolearn.models.committee.science.path import follow


def true_production(setup: Setup, times: np.ndarray) -> Solution:
    """The non-adiabatic entropy production and its status at rising times, which may be [∞]."""
    return production(_MeanPath(setup), times)


@jit(_nrt=False, no_cpython_wrapper=True)
def hamiltonian(data: np.ndarray, point: np.ndarray) -> float:
    """H, as `learning.least_action` takes it. `data` holds k, ν, B, T and σ."""
    k, nu, B, T, sigma = data[0], data[1], data[2], data[3], data[4]
    V, R, r_per_R = math.exp(point[X, 0]), math.sinh(point[X, 1]), 1 / math.cosh(point[X, 1])
    q, p, pull = point[P, 0], point[P, 1] * r_per_R, 2 * math.expm1(-point[X, 0])
    m, G, noise = (T - R) * p - 2 * q, p * p + (2 + 4 * q) * q / V, nu * nu * ((T - R) ** 2 + V + sigma**2)
    change = nu * m * (nu * m - 2) - noise * G  # of the logarithm's argument Z from 1
    if not change > -1:
        return math.inf
    Z, G_q, G_p, m_q, m_p = 1 + change, (2 + 8 * q) / V, 2 * p, -2.0, T - R
    # The derivatives of −½·ln Z, and the factor of G's second derivatives in those of H.
    K_q = (nu * (1 - nu * m) * m_q + noise * G_q / 2) / Z
    K_p = (nu * (1 - nu * m) * m_p + noise * G_p / 2) / Z
    diffusion = k + B * noise / (2 * Z)
    point[VELOCITY, 0] = B * K_q + k * (pull + 8 * q / V)
    point[VELOCITY, 1] = (B * K_p + k * (2 * p - R)) * r_per_R
    point[NOISE, 0] = B * (2 * K_q * K_q - nu * nu * m_q * m_q / Z) + 8 * diffusion / V
    point[NOISE + 1, 1] = B * (2 * K_q * K_p - nu * nu * m_q * m_p / Z) * r_per_R
    point[NOISE + 1, 0] = (B * (2 * K_p * K_p - nu * nu * m_p * m_p / Z) + 2 * diffusion) * r_per_R**2
    return -B / 2 * math.log1p(change) + k * (q * (pull + 4 * q / V) + p * (p - R))


class _Equilibrium(LeastActionPotential):
    """While nothing is learnt, the steady state is the Gaussian of equilibrium."""

    def at(self, x: np.ndarray, with_decay: bool = False, precise: bool = False) -> Potential:
        V, R = math.exp(x[0]), math.sinh(x[1])
        value = float(divergence(x[0], R / math.sqrt(V), 0.0, 0.0))
        return Potential(statuses.SOLVED, value, self.learner.k * (R * R + math.expm1(x[0]) ** 2 / V))


class _MeanPath:
    """A cell as `production` takes it."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.schedule, self.k = setup, setup.schedule, setup.k
        self.unit = math.sqrt(setup.temperature / setup.k)
        self.start = self._points(*start(setup)[1:3])[0]

    def at(self, times: np.ndarray) -> np.ndarray:
        path = follow(self.setup, start(self.setup), times)
        x = self._points(path.states.V, path.states.R)[np.searchsorted(path.t, times)]
        if not np.isfinite(x).all():
            raise SolverError
        return x

    def potentials(self, factors: np.ndarray) -> list[LeastActionPotential]:
        return [self._potential(self.setup.nu * self.setup.v0**2 * float(factor)) for factor in factors]

    def weight_information(self, x: np.ndarray) -> np.ndarray:
        return mutual_information(np.sinh(x[:, 1]) * np.exp(-x[:, 0] / 2))

    def _potential(self, nu: float) -> LeastActionPotential:
        """Φ at this rate of a whole step, with the fixed point in closed form."""
        setup, k, B = self.setup, self.k, self.setup.batch_size
        T, sigma = (
            one / (setup.v0 * self.unit) if nu else 0.0 for one in (setup.teacher_weights, setup.output_noise)
        )
        relaxation = 2 * (k + nu) - nu * nu / B
        if relaxation <= 0:
            raise SolverError(statuses.CROSSES_CRITICAL)
        V = (2 * k + nu * nu * (sigma**2 + (k * T / (k + nu)) ** 2) / B) / relaxation
        data = np.array([k, nu / B, B, T, sigma], float)
        learner = Learner(Hamiltonian.of(hamiltonian, data), np.array([False, True]), k)
        steady = np.array([math.log(V), math.asinh(nu * T / (k + nu))])
        return (LeastActionPotential if nu else _Equilibrium)(learner, steady)

    def _points(self, V: Any, R: Any) -> np.ndarray:
        return np.column_stack([np.log(V.ravel() / self.unit**2), np.arcsinh(R.ravel() / self.unit)])
