"""The steady state that is reached from equilibrium, and its stability."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq

from thermolearn.core.jit import direct
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline
from thermolearn.models.online.theory.averages import QUADRATURE, Lesson, lesson_of
from thermolearn.models.online.theory.integrator import constant_leg, integrate, legs
from thermolearn.models.online.theory.motion import jacobian
from thermolearn.models.online.theory.nullcline import FULL_PRECISION, Q_INFINITE
from thermolearn.models.online.theory.rates import EQUILIBRIUM

# Where a formula's fixed points are sought. Two that lie within one step of each other are missed.
_LOG_Q = np.r_[-70, -50, -35, -25, -18, -14, np.arange(-11, 18, 0.3), 19, 21, 24, 28, 33, 40, 50, 65, 90, 120]


@dataclass(frozen=True)
class Steady:
    """In a runaway v is infinite and u is its limit."""

    status: str
    v: float = math.nan
    u: float = math.nan

    @property
    def exists(self) -> bool:
        return math.isfinite(self.v)


def relaxation_rates(lesson: Lesson, k: float, nu: float, v: float, u: float) -> tuple[float, float]:
    """The slowest and the fastest, from the Jacobian's eigenvalues. A negative one means instability."""
    a, b, c, d = jacobian(lesson, k, nu, v, u)
    fast = -(a + d) / 2 + cmath.sqrt((a - d) ** 2 / 4 + b * c)
    return (((a * d - b * c) / fast).real if fast else 0.0), fast.real


def steady(setup: Setup) -> Steady:
    """Where the weights end under a schedule that settles."""
    lesson, k, rate = lesson_of(setup.algorithm, setup.teacher), float(setup.k), setup.final_rate
    if rate == 0:
        return Steady("steady", 0.0, 0.0)
    if lesson.method != QUADRATURE:
        return _only_root(lesson, k, rate)
    stiffness = _stiffness(setup.algorithm, setup.teacher, rate)
    known = np.isfinite(stiffness)
    q, grows = _LOG_Q[known] + math.log(k), stiffness[known] > k
    try:
        roots = [_root(lesson, k, rate, q[i], q[i + 1]) for i in np.flatnonzero(grows[:-1] & ~grows[1:])]
    except ValueError:
        return Steady("unconverged")
    stable = [root for root in roots if relaxation_rates(lesson, k, rate, *root)[0] > 0]
    # Where the averages end early, only a k(Q) that is already rising is evidence of a runaway.
    escapes = bool(grows.size > 1 and grows[-1] and (known[-1] or np.diff(stiffness[known])[-1] > 0))
    if len(stable) == 1 and not escapes:
        return Steady("steady", *stable[0])
    if escapes and not roots and known[-1]:
        return _runaway(lesson, rate)
    return _reached(lesson, k, setup.nu, setup.schedule, stable, escapes)


def _growth(lesson: Lesson) -> Callable[[float, Lesson, float, float], float]:
    return direct(nullcline.growth, 0.0, lesson, 0.0, 0.0)


def _root(lesson: Lesson, k: float, nu: float, low: float, high: float) -> tuple[float, float]:
    q = brentq(_growth(lesson), low, high, (lesson, k, nu), disp=False, **FULL_PRECISION)
    return nullcline.state(lesson, k, nu, q)


def _runaway(lesson: Lesson, nu: float) -> Steady:
    """ρ settles at the root of (101b) without its first term."""
    return Steady("runaway", math.inf, math.sinh(nullcline.overlap(lesson, nu, Q_INFINITE)))


def _only_root(lesson: Lesson, k: float, nu: float) -> Steady:
    """For the named algorithms k(Q) equals k at most once, so a bracket can grow from equilibrium."""
    growth = _growth(lesson)
    first = growth(0.0, lesson, k, nu)
    inner, outer = 0.0, math.copysign(min(1.5 * abs(first), 1.0), first)
    while first and growth(outer, lesson, k, nu) * math.copysign(1, first) > 0:
        if outer > 100:
            return _runaway(lesson, nu)
        inner, outer = outer, 2 * outer
    return Steady("steady", *_root(lesson, k, nu, inner, outer))


@lru_cache(maxsize=8192)
def _stiffness(algorithm: Algorithm, teacher: Teacher, nu: float) -> np.ndarray:
    """k(Q), which all stiffnesses share."""
    lesson = lesson_of(algorithm, teacher)
    return np.array([1 / Q + nullcline.push(lesson, nu, Q) for Q in np.exp(_LOG_Q)])


def _reached(
    lesson: Lesson, k: float, nu: float, schedule: Schedule, stable: list[tuple[float, float]], escapes: bool
) -> Steady:
    """With more than one possible end, follow the trajectory until it is plain which."""
    state, (*early, last) = EQUILIBRIUM, legs(schedule)
    for leg in early:
        state = integrate(lesson, k, nu, leg, state, np.array([leg.end - leg.start])).end
    for attempt in range(20):
        wait = np.array([2.0**attempt / k])
        state = integrate(lesson, k, nu, constant_leg(0.0, last.factor), state, wait).end
        if not state.v < 100:
            return _runaway(lesson, nu * last.factor) if escapes else Steady("unconverged")
        for v, u in stable:
            if abs(state.v - v) + abs(state.u - u) / (1 + abs(u)) < 1e-4:
                return Steady("multistable" if len(stable) > 1 else "steady", v, u)
    return Steady("unconverged")
