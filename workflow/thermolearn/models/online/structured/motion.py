"""The equations of motion (45) for Gaussian inputs with a spectrum, and their linearisation.

In the eigenbasis of the inputs' covariance a mode has its own overlap R and variance V = Q − R². With ⟨·⟩
the mean over modes, the teacher's field has the variance L = ⟨λ⟩, the student's has q = ⟨λQ⟩, and their
correlation is ρ = ⟨λR⟩/√(Lq). The averages m, d and c of `theory/averages.py` are taken at this q and ρ:

    Ṙ = −(k + γ − νλd)·R + νλm/√L,      V̇ = 2θ − 2(k − νλd)·V + ν²λc + 2γR².

The modes meet only in q and ρ. A state is an array [..., (v, R), mode], with v = ln(V/unit) as in
`theory/motion.py`; leading dimensions hold states that are treated at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import direct
from thermolearn.learning.gaussian import divergence
from thermolearn.models.online.theory.averages import Lesson, averages
from thermolearn.models.online.theory.motion import Bath

_NUDGE = 1e-5  # of ln q and the signal, for the slopes of the averages


class Field(NamedTuple):
    """The student's field in units of √L: its mean for each unit of the teacher's, and the variance left."""

    mean: np.ndarray
    rest: np.ndarray

    @property
    def square(self) -> np.ndarray:
        """q/L."""
        return self.rest + self.mean**2

    @property
    def signal(self) -> np.ndarray:
        """ρ/√(1 − ρ²), which gives the error as u does for isotropic inputs."""
        return self.mean / np.sqrt(self.rest)


def split(state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """v and R."""
    return state[..., 0, :], state[..., 1, :]


def paired(v: np.ndarray, R: np.ndarray) -> np.ndarray:
    return np.concatenate((v[..., None, :], R[..., None, :]), axis=-2)


@dataclass(frozen=True)
class Network:
    """The modes that learn, which are those with λ > 0. The lesson's field noise is in units of √L.

    Where `growth` is set, Q is measured in a unit that itself grows at this rate. `breaks` are the values
    of ln q at which the formula switches.
    """

    lesson: Lesson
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
        at = direct(averages, self.lesson, 1.0, 0.0, 1.0)
        sine = 1 / np.hypot(1, signal)
        points = zip(q.ravel().tolist(), (signal * sine).ravel().tolist(), sine.ravel().tolist(), strict=True)
        return np.array([at(self.lesson, *point) for point in points]).T.reshape(3, *q.shape, 1)

    def velocity(self, nu: Any, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The state's rate of change at the rate ν[..., 1], and each mode's diffusion constant θ + ν²λc/2."""
        (k, theta, _), drift = self.bath, self.lesson.teacher.drift
        V, R = self.variances(state)
        field = self.field(V, R)
        m, d, c = self.averages(self.L * field.square, field.signal)
        v_dot, R_dot = self._learning(nu, V, R, m, d, c)
        # θ/V − k, in a form that stays precise near equilibrium.
        bath_rate = k * np.expm1(-state[..., 0, :]) if self.has_equilibrium else theta / V - k
        v_dot += 2 * bath_rate + (2 * drift * R * R / V if drift else 0) - self.growth
        R_dot -= (k + drift + self.growth / 2) * R
        return paired(v_dot, R_dot), theta + nu * nu * c / 2 * self.eigenvalues

    def _learning(self, nu: Any, V: Any, R: Any, m: Any, d: Any, c: Any) -> tuple[np.ndarray, np.ndarray]:
        """The parts of v̇ and Ṙ that are due to learning. They are linear in the averages."""
        rate = nu * self.eigenvalues
        return rate * (nu * c / V + 2 * d), rate * (m / math.sqrt(self.L) + d * R)

    def resolvent(self, nu: Any, state: np.ndarray, shift: Any) -> Callable[[np.ndarray], np.ndarray]:
        """The function b → (shift − J)⁻¹·b for the Jacobian J, at a cost in proportion to the modes.

        At fixed q and ρ the modes are independent, and J is triangular in each. What passes through q and ρ
        has the rank 2, and Woodbury's identity adds it.
        """
        (k, theta, _), drift = self.bath, self.lesson.teacher.drift
        V, R = self.variances(state)
        field = self.field(V, R)
        q, signal = self.L * field.square, field.signal
        nudge = _NUDGE * np.hypot(1, signal)
        _, d, c = self.averages(q, signal)
        down, up = self._nudges(q)
        by_q = self.averages(q * np.exp(up), signal) - self.averages(q / np.exp(down), signal)
        by_signal = self.averages(q, signal + nudge) - self.averages(q, signal - nudge)
        slopes = by_q / np.expand_dims(down + up, -1), by_signal / (2 * nudge[..., None])

        v_damping = shift + (2 * theta + nu * nu * c * self.eigenvalues + 2 * drift * R * R) / V
        R_damping = shift + k + drift + self.growth / 2 - nu * d * self.eigenvalues
        v_by_R = 4 * drift * R / V

        def independent(v_part: np.ndarray, R_part: np.ndarray) -> np.ndarray:
            R_change = R_part / R_damping
            return paired((v_part + v_by_R * R_change) / v_damping, R_change)

        responses = np.stack([independent(*self._learning(nu, V, R, *by)) for by in slopes], -3)
        gradients = self._gradients(V, R, field)
        loop = np.eye(2) - np.einsum("...iam,...jam->...ij", gradients, responses)
        feedback = np.einsum("...iam,...ij->...jam", responses, _inverse(loop))

        def solve(b: np.ndarray) -> np.ndarray:
            x = independent(*split(b))
            return x + np.einsum(
                "...jam,...j->...am", feedback, np.einsum("...jam,...am->...j", gradients, x)
            )

        return solve

    def _nudges(self, q: np.ndarray) -> tuple[Any, Any]:
        """Of ln q, down and up. They stop short of a break, where a jump would pass for a steep slope."""
        if not self.breaks.size:
            return _NUDGE, _NUDGE
        edges, log_q = np.r_[-np.inf, self.breaks, np.inf], np.log(q)
        above = np.searchsorted(self.breaks, log_q) + 1
        return np.minimum(_NUDGE, (log_q - edges[above - 1]) / 2), np.minimum(
            _NUDGE, (edges[above] - log_q) / 2
        )

    def _gradients(self, V: np.ndarray, R: np.ndarray, field: Field) -> np.ndarray:
        """Of ln q and of the signal with respect to the state, as [..., (ln q, signal), (v, R), mode]."""
        mean, rest, square, signal = (x[..., None] for x in (*field, field.square, field.signal))
        of_q = paired(V / square, 2 * R / square)
        of_signal = paired(-signal * V / (2 * rest), 1 / np.sqrt(rest) - signal * (R - mean) / rest)
        return self.weights * np.stack([of_q, of_signal], -3)


def _inverse(matrices: np.ndarray) -> np.ndarray:
    """Of 2 × 2 matrices. A singular one gives NaN, which rejects a step, where NumPy's would raise."""
    a, b, c, d = (matrices[..., i, j] for i in (0, 1) for j in (0, 1))
    return (np.stack([d, -b, -c, a], -1) / (a * d - b * c)[..., None]).reshape(matrices.shape)


def production(network: Network, before: np.ndarray, after: np.ndarray, steady: np.ndarray) -> np.ndarray:
    """The non-adiabatic entropy production between two states: the integral of (108), plus Δv/2.

    It is exact if the steady state does not move meanwhile.
    """
    (v, R), (v_after, R_after), (V_s, R_s) = split(before), split(after), network.variances(steady)
    widening = v_after - v
    spread = np.expm1(v - steady[..., 0, :]) * np.expm1(widening) / 2 + divergence(widening, 0, 0, 0)
    return ((R_s - (R + R_after) / 2) * (R_after - R) / V_s - spread) @ network.shares


def slow_production(network: Network, before: np.ndarray, after: np.ndarray, lag: np.ndarray) -> np.ndarray:
    """`production` to first order in the steady state's small lead `lag`. Nothing cancels in it."""
    (V, _), (v_lag, R_lag), (widening, shift) = network.variances(after), split(lag), split(after - before)
    return (R_lag * shift / V + v_lag * widening / 2) @ network.shares


def path_cost(network: Network, before: np.ndarray, after: np.ndarray, diffusion: Any, time: Any) -> Any:
    """∫ (Ṙ² + V̇²/4V)/D dt between two states that are a short time apart."""
    (V, R), (widening, shift) = network.variances(before), split(after - before)
    stretch = network.growth * np.expand_dims(time, -1) / 2  # of the unit of R and √V
    moved = (shift + stretch * R) ** 2 + V * (np.expm1(widening / 2) + stretch) ** 2
    return (moved / diffusion) @ network.shares / time
