"""The state that is integrated, and its rates of change as the integrator calls for them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.compiled import shape
from thermolearn.learning.gaussian import path_cost_rate
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.online.theory.motion import gaps, jacobian, production_rate, velocity


class State(NamedTuple):
    """The solver's variables and the two costs so far: numbers at one time, or arrays along a path."""

    v: Any
    u: Any
    production: Any  # the non-adiabatic entropy production
    path_cost: Any  # less I_G

    def at(self, index: Any) -> "State":
        """One point of a path, or a part of it."""
        return State._make([values[index] for values in self])

    @property
    def end(self) -> "State":
        return self.at(-1)


def joined(paths: Sequence[State]) -> State:
    return paths[0] if len(paths) == 1 else State._make(map(np.concatenate, zip(*paths, strict=True)))


EQUILIBRIUM = State(0.0, 0.0, 0.0, 0.0)
Rates = tuple[float, float, float, float]  # of the fields of a State, in their order
BOOKMARK = np.dtype([("v_s", "f8"), ("u_s", "f8")])


@jit
def steady_state_near(lesson: Lesson, k: float, nu: float, v: float, u: float) -> tuple[float, float]:
    """The steady state on the same branch as (v, u), by Newton's method. NaN if the branch has ended."""
    for _ in range(60):
        motion = velocity(lesson, k, nu, v, u)
        a, b, c, d = jacobian(lesson, k, nu, v, u)
        dv = (b * motion.u_dot - d * motion.v_dot) / (a * d - b * c)
        du = (c * motion.v_dot - a * motion.u_dot) / (a * d - b * c)
        damping = max(1.0, abs(dv), 2 * abs(du) / (1 + abs(u)))
        v, u = v + dv / damping, u + du / damping
        if abs(dv) + abs(du) <= 1e-8 * (abs(v) + abs(u)) + 1e-200:
            return v, u
    return math.nan, math.nan


@jit
def constant_rates(
    y: np.ndarray, t: float, lesson: Lesson, k: float, nu: float, v_s: float, u_s: float
) -> Rates:
    """At the rate ν, whose steady state is (v_s, u_s). Where that is NaN no production is counted."""
    v, u, _, _ = y
    motion, production = velocity(lesson, k, nu, v, u), 0.0
    if not math.isnan(v_s):
        variance_gap, overlap_gap = gaps(v, u, v_s, u_s)
        production = production_rate(motion, variance_gap, overlap_gap)
    path_cost = path_cost_rate(motion.v_dot, motion.R_dot, motion.diffusion)
    return motion.v_dot, motion.u_dot, production, path_cost


@jit
def closed_form_rates(
    y: np.ndarray, t: float, method: int, teacher: Teacher, k: float, nu: float, v_s: float, u_s: float
) -> Rates:
    """The same for a named algorithm. Passing a lesson's arrays costs more than the arithmetic."""
    nothing = y[:0]
    return constant_rates(y, t, Lesson(method, 0, nothing, nothing, teacher), k, nu, v_s, u_s)


@jit
def scheduled_rates(
    y: np.ndarray,
    t: float,
    lesson: Lesson,
    k: float,
    nu: float,
    schedule: np.ndarray,
    end: float,
    bookmark: Any,
) -> Rates:
    """Under a schedule, which is read no later than `end`.

    The steady state moves with the rate. `bookmark`, a BOOKMARK record, is written to: it keeps the one
    last found, so that the next search starts close by and stays on its branch. Once lost it stays NaN.
    """
    nu *= shape(schedule, min(t, end))
    v_s, u_s = bookmark["v_s"], bookmark["u_s"]
    if not math.isnan(v_s):
        v_s, u_s = steady_state_near(lesson, k, nu, v_s, u_s)
        bookmark["v_s"], bookmark["u_s"] = v_s, u_s
    return constant_rates(y, t, lesson, k, nu, v_s, u_s)
