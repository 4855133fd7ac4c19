"""Find the rates and parameters at which a given u = R/√V is a fixed point.

These are only candidates: nothing here knows whether a fixed point is stable, or reached from equilibrium.
"""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import least_squares, minimize
from scipy.stats import qmc

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.parameters import NU
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.theory.averages import Lesson, averages, lesson_of
from thermolearn.models.online.theory.motion import papers_bath, velocity
from thermolearn.models.optimal.parameters import Ranges
from thermolearn.models.optimal.science.roots import roots

_V = np.r_[np.arange(-30.1, -6, 1.0), np.arange(-6.1, 8, 0.25), np.arange(8.1, 40, 1.0)]
_V_REACH = 25.0
_STARTS_PER_PARAMETER = 8
_EDGE = 1e-6  # as a share of the range


def rates_for(algorithm: Algorithm, teacher: Teacher, k: float, u: float) -> list[float]:
    """Every such rate. Ṙ = 0 gives ν = ukV^½/(m + udV^½), which leaves V̇ = 0 as one equation for V."""
    lesson, sine = lesson_of(algorithm, teacher), 1 / math.hypot(1, u)

    def solve(v: float) -> tuple[float, float]:
        V = math.exp(v) / k
        m, d, c = averages(lesson, V / sine**2, u * sine, sine)
        above, below = u * k * math.sqrt(V), m + u * d * math.sqrt(V)
        diffusion = below**2 + above**2 * c / 2
        return (1 - k * V * m * below / diffusion if diffusion else math.nan), (above / below if below else 0)

    rates = [solve(v)[1] for v in roots(lambda v: solve(v)[0], _V)]
    return [nu for nu in rates if 0 < nu <= NU.high]


def parameters_for(
    family: Algorithm, ranges: Ranges, nu: float, teacher: Teacher, k: float, u: float
) -> Iterator[tuple[float, dict[str, float]]]:
    """Local optima as (cost above the ceiling's, values), one for each start that finds a fixed point.

    At a given error a quench's cost exceeds that of the ceiling η* by (e^−v − 1 + v)/2, with v = ln(kV).
    So v joins the unknowns, and is brought as close to 0 as the two fixed-point equations allow.
    The vector x of unknowns is v, followed by each parameter's share of its range.
    """
    count = len(ranges)

    def values(shares: np.ndarray) -> dict[str, float]:
        return {
            name: _within(*ranges[name], float(share)) for name, share in zip(ranges, shares, strict=True)
        }

    @lru_cache(maxsize=4 * count)
    def lesson(own: tuple[tuple[str, float], ...]) -> Lesson:
        return lesson_of(family.at(**dict(own)), teacher, brief=True)

    def residuals(x: np.ndarray) -> np.ndarray:
        own = values(x[1:])
        rate = own.pop("nu", nu)
        motion = velocity(lesson(tuple(own.items())), papers_bath(k), rate, x[0], u)
        scaled = np.array([motion.v_dot, motion.u_dot / u]) / (motion.diffusion + k)
        return np.nan_to_num(scaled, nan=1e3, posinf=1e3, neginf=-1e3)

    def excess(x: np.ndarray) -> float:
        return (math.expm1(-x[0]) + x[0]) / 2

    low, high = np.r_[-_V_REACH, np.zeros(count)], np.r_[_V_REACH, np.ones(count)]

    def settle(x: np.ndarray) -> np.ndarray | None:
        fit = least_squares(
            residuals, x.clip(low, high), bounds=(low, high), method="dogbox", gtol=1e-15, max_nfev=40
        )
        return fit.x if np.abs(fit.fun).max() < 1e-9 else None

    points = qmc.Halton(count, scramble=False).random(1 + _STARTS_PER_PARAMETER * count)[1:]
    for i, shares in enumerate(points):
        if (x := settle(np.r_[(0.0, 2.0, -2.0)[i % 3], shares])) is None:
            continue
        found: list[np.ndarray | None] = [x]
        if count > 1:
            best = minimize(
                lambda x: x[0] ** 2,
                x,
                jac=lambda x: np.r_[2 * x[0], np.zeros(count)],
                method="SLSQP",
                bounds=np.c_[low, high],
                constraints={"type": "eq", "fun": residuals},
                options={"ftol": 1e-12, "maxiter": 60},
            )
            # The start stays a candidate, in case the optimum is unstable or breaks the closure.
            found.append(settle(best.x))
        yield from ((excess(x), values(x[1:])) for x in found if x is not None)


def is_on_edge(values: Mapping[str, Any], ranges: Ranges) -> bool:
    """Whether any searched value lies at an end of its range."""
    return not all(
        _within(*ends, _EDGE) < values[name] < _within(*ends, 1 - _EDGE) for name, ends in ranges.items()
    )


def _within(low: float, high: float, share: float) -> float:
    """A positive range is searched evenly in the logarithm."""
    value = low * (high / low) ** share if low > 0 else low + (high - low) * share
    return min(max(value, low), high)
