"""The equations of motion (45) for Gaussian inputs with a spectrum, and their linearisation.

In the eigenbasis of the inputs' covariance a mode has its own overlap R and variance V = Q − R². With ⟨·⟩
the mean over modes, the teacher's field has the variance L = ⟨λ⟩, the student's has q = ⟨λQ⟩, and their
correlation is ρ = ⟨λR⟩/√(Lq). The averages m, d and c of `theory/averages.py` are taken at this q and ρ:

    Ṙ = −(k + γ − νλd)·R + νλm/√L,      V̇ = 2D − 2(k − νλd)·V + 2γR²,      D = θ + ν²λc/(2B).

The modes meet only in q and ρ. A state is an array [..., (v, R), mode], with v = ln(V/unit) as in
`theory/motion.py`; leading dimensions hold states that are treated at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thermolearn.learning.diffusion import diffusion, sample_diffusion
from thermolearn.models.online.theory.averages import CompiledAlgorithm, averages_at
from thermolearn.models.online.theory.motion import Bath

_STEP = 1e-5  # of central differences in ln q and the signal; it balances truncation against rounding


class Field(NamedTuple):
    """The student's field given the teacher's, both in units of √L: its mean per unit, and its variance."""

    mean: np.ndarray
    variance: np.ndarray

    @property
    def square(self) -> np.ndarray:
        """q/L."""
        return self.variance + self.mean**2

    @property
    def signal(self) -> np.ndarray:
        """ρ/√(1 − ρ²), which gives the error as u does for isotropic inputs."""
        return self.mean / np.sqrt(self.variance)


def split(state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """v and R."""
    return state[..., 0, :], state[..., 1, :]


def join(v: np.ndarray, R: np.ndarray) -> np.ndarray:
    """The inverse of `split`."""
    return np.concatenate((v[..., None, :], R[..., None, :]), axis=-2)


@dataclass(frozen=True)
class ModeEquations:
    """The equations of the modes that learn, those with λ > 0. The teacher's field noise is in units of √L.

    Where `growth` is set, Q is measured in a unit that itself grows at this rate. `breaks` are the values
    of ln q at which the formula switches.
    """

    algorithm: CompiledAlgorithm
    bath: Bath
    eigenvalues: np.ndarray
    shares: np.ndarray
    breaks: np.ndarray
    growth: float = 0.0

    @cached_property
    def L(self) -> float:
        return float(self.shares @ self.eigenvalues)

    @cached_property
    def weights(self) -> np.ndarray:
        """How much of the label each mode carries."""
        return self.shares * self.eigenvalues / self.L

    @property
    def has_equilibrium(self) -> bool:
        return self.bath.k > 0 and self.bath.temperature > 0

    def variances(self, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """V and R."""
        v, R = split(state)
        return self.bath.unit * np.exp(v), R

    def field(self, V: np.ndarray, R: np.ndarray) -> Field:
        mean = R @ self.weights
        return Field(mean, (V + (R - mean[..., None]) ** 2) @ self.weights)

    def averages(self, q: np.ndarray, signal: np.ndarray) -> np.ndarray:
        """m, d and c, each of the shape [..., 1]."""
        sine = 1 / np.hypot(1, signal)
        return averages_at(self.algorithm, q, signal * sine, sine)[..., None]

    def velocity(self, nu: Any, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The state's rate of change at the rate ν[..., 1], and each mode's diffusion constant D."""
        (k, theta, _), drift = self.bath, self.algorithm.teacher.drift
        V, R = self.variances(state)
        field = self.field(V, R)
        m, d, c = self.averages(self.L * field.square, field.signal)
        v_dot, R_dot = self._learning(nu, V, R, m, d, c)
        # θ/V − k, in a form that stays precise near equilibrium.
        bath_rate = k * np.expm1(-state[..., 0, :]) if self.has_equilibrium else theta / V - k
        v_dot += 2 * bath_rate + (2 * drift * R * R / V if drift else 0) - self.growth
        R_dot -= (k + drift + self.growth / 2) * R
        return join(v_dot, R_dot), self._diffusion(nu, c)

    def _learning(self, nu: Any, V: Any, R: Any, m: Any, d: Any, c: Any) -> tuple[np.ndarray, np.ndarray]:
        """The parts of v̇ and Ṙ that are due to learning. They are linear in the averages."""
        rate = nu * self.eigenvalues
        sample_noise = sample_diffusion(nu, c * self.eigenvalues, self.algorithm.batch_size)
        return 2 * (sample_noise / V + rate * d), rate * (m / math.sqrt(self.L) + d * R)

    def _diffusion(self, nu: Any, c: Any) -> np.ndarray:
        return diffusion(self.bath.temperature, nu, c * self.eigenvalues, self.algorithm.batch_size)

    def resolvent(self, nu: Any, state: np.ndarray, shift: Any) -> Callable[[np.ndarray], np.ndarray]:
        """The function b → (shift − J)⁻¹·b for the Jacobian J, at a cost in proportion to the modes.

        At fixed q and ρ the modes are independent, and J is triangular in each. What passes through q and ρ
        has the rank 2, and Woodbury's identity adds it.
        """
        k, drift = self.bath.k, self.algorithm.teacher.drift
        V, R = self.variances(state)
        field = self.field(V, R)
        q, signal = self.L * field.square, field.signal
        step = _STEP * np.hypot(1, signal)
        _, d, c = self.averages(q, signal)
        down, up = self._steps_in_log_q(q)
        by_q = self.averages(q * np.exp(up), signal) - self.averages(q / np.exp(down), signal)
        by_signal = self.averages(q, signal + step) - self.averages(q, signal - step)
        slopes = by_q / np.expand_dims(down + up, -1), by_signal / (2 * step[..., None])

        v_damping = shift + 2 * (self._diffusion(nu, c) + drift * R * R) / V
        R_damping = shift + k + drift + self.growth / 2 - nu * d * self.eigenvalues
        v_by_R = 4 * drift * R / V

        def solve_by_mode(v_part: np.ndarray, R_part: np.ndarray) -> np.ndarray:
            R_change = R_part / R_damping
            return join((v_part + v_by_R * R_change) / v_damping, R_change)

        responses = np.stack([solve_by_mode(*self._learning(nu, V, R, *by)) for by in slopes], -3)
        gradients = self._gradients(V, R, field)
        loop = np.eye(2) - np.einsum("...iam,...jam->...ij", gradients, responses)
        feedback = np.einsum("...iam,...ij->...jam", responses, _inverse(loop))

        def solve(b: np.ndarray) -> np.ndarray:
            x = solve_by_mode(*split(b))
            return x + np.einsum(
                "...jam,...j->...am", feedback, np.einsum("...jam,...am->...j", gradients, x)
            )

        return solve

    def _steps_in_log_q(self, q: np.ndarray) -> tuple[Any, Any]:
        """The steps down and up. They stop short of a break, where a jump would pass for a steep slope."""
        if not self.breaks.size:
            return _STEP, _STEP
        edges, log_q = np.r_[-np.inf, self.breaks, np.inf], np.log(q)
        above = np.searchsorted(self.breaks, log_q) + 1
        room_below, room_above = log_q - edges[above - 1], edges[above] - log_q
        return np.minimum(_STEP, room_below / 2), np.minimum(_STEP, room_above / 2)

    def _gradients(self, V: np.ndarray, R: np.ndarray, field: Field) -> np.ndarray:
        """Of ln q and of the signal with respect to the state, as [..., (ln q, signal), (v, R), mode]."""
        mean, variance, square, signal = (x[..., None] for x in (*field, field.square, field.signal))
        of_q = join(V / square, 2 * R / square)
        of_signal = join(-signal * V / (2 * variance), 1 / np.sqrt(variance) - signal * (R - mean) / variance)
        return self.weights * np.stack([of_q, of_signal], -3)


def _inverse(matrices: np.ndarray) -> np.ndarray:
    """Of 2 × 2 matrices. A singular one gives NaN, which rejects a step, where NumPy's would raise."""
    a, b, c, d = (matrices[..., i, j] for i in (0, 1) for j in (0, 1))
    return (np.stack([d, -b, -c, a], -1) / (a * d - b * c)[..., None]).reshape(matrices.shape)
