"""Follow one cell from equilibrium, integrating the excess heat (108) on the way."""

import math
from dataclasses import dataclass

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.schedule import Schedule
from thermolearn.models.online.theory.averages import lesson_of
from thermolearn.models.online.theory.integrator import EQUILIBRIUM, NO_STEADY_STATE, Leg, integrate, legs
from thermolearn.models.online.theory.motion import divergence, velocity
from thermolearn.models.online.theory.steady import Steady, Teacher, relaxation_rates, steady

_SAMPLES_PER_DECADE = 24
_WITHIN_A_LEG = np.geomspace(1e-6, 1, 6 * _SAMPLES_PER_DECADE) * (1 - 1e-9)


@dataclass(frozen=True)
class Course:
    """Rows of v, u, the non-adiabatic entropy production and the path cost less I_G."""

    y: np.ndarray
    closure_ok: np.ndarray
    status: str


class Cell:
    """One algorithm, teacher, stiffness and schedule. `final` is its long-time state, if that is known."""

    def __init__(
        self,
        algorithm: Algorithm,
        teacher: Teacher,
        k: float,
        nu: float,
        schedule: Schedule,
        final: Steady | None = None,
    ) -> None:
        self.lesson, self.k, self.nu = lesson_of(algorithm, *teacher), k, nu
        self.legs = list(legs(schedule))
        last = self.legs[-1]
        if schedule.anneal:
            self.final = Steady("steady", 0.0, 0.0)
        else:
            self.final = final or steady(algorithm, teacher, k, nu, schedule)
        self.states = {} if schedule.anneal else {last.factor: self.final}
        for factor in {factor for leg in self.legs for factor in (leg.factor, leg.peak)} - set(self.states):
            self.states[factor] = steady(algorithm, teacher, k, nu * factor)
        statuses = {state.status for state in self.states.values()}
        self.has_heat = all(state.exists for state in self.states.values())
        self.status = self.final.status
        if self.final.exists and not self.has_heat:
            self.status = "crosses_critical" if "runaway" in statuses else "unconverged"
        sizes = [abs(state.v) + abs(state.u) if state.exists else 1.0 for state in self.states.values()]
        self.size = min(1.0, max(1e-100, *sizes))

    def _advance(self, leg: Leg, y: np.ndarray, times: np.ndarray, **tolerances: float) -> np.ndarray:
        state = self.states[leg.factor]
        target = (state.v, state.u) if self.has_heat else NO_STEADY_STATE
        return integrate(self.lesson, self.k, self.nu, leg, y, times, target, self.size, **tolerances)

    def _obeys_second_law(self, y: np.ndarray) -> np.ndarray:
        """Σ ≥ I_G beyond rounding. It can fail because the steady state is taken to be Gaussian."""
        return y[:, 2] >= -1e-8 * self.size**2

    def _status(self, y: np.ndarray) -> str:
        lost = np.isnan(y[:, :3] if self.has_heat else y[:, :2]).any()
        return "unconverged" if lost and self.status != "runaway" else self.status

    def at(self, times: np.ndarray) -> Course:
        """At rising times."""
        y, rows = EQUILIBRIUM, []
        for leg in self.legs:
            inside = times[(leg.start <= times) & (times < leg.end)]
            goes_on = times[-1] >= leg.end
            path = self._advance(leg, y, (np.append(inside, leg.end) if goes_on else inside) - leg.start)
            rows.append(path[: inside.size])
            if not goes_on:
                break
            y = path[-1]
        path = np.concatenate(rows)
        return Course(path, self._obeys_second_law(path), self._status(path))

    def in_the_end(self) -> Course:
        """One row, for t → ∞; the closure is judged along the whole way.

        Once the rate is constant (108) is an exact differential. The row takes that last stretch from
        the exact integral, and the cell is `unconverged` unless the numerical one arrives at the same value.
        """
        end = np.array([[self.final.v, self.final.u, np.nan, np.inf if self.status == "runaway" else np.nan]])
        if not self.final.exists:
            return Course(end, np.array([False]), self.status)
        y, rows, (*early, last) = EQUILIBRIUM, [], self.legs
        for leg in early:
            rows.append(self._advance(leg, y, np.append(_WITHIN_A_LEG, 1) * (leg.end - leg.start)))
            y = rows[-1][-1]
        relaxation = self._relax(last, y)
        if relaxation is None:
            return Course(end, np.array([False]), "unconverged")
        end[0, 2:] = y[2] + divergence(y[0], y[1], self.final.v, self.final.u), relaxation[-1, 3]
        path = np.concatenate([*rows, relaxation])
        agrees = abs(path[-1, 2] - end[0, 2]) <= 1e-4 * np.abs(path[:, 2]).max() + 1e-8 * self.size**2
        if self.has_heat and not agrees:
            end[0, 2:] = np.nan
            return Course(end, np.array([False]), "unconverged")
        return Course(end, np.array([self._obeys_second_law(path).all()]), self.status)

    def _relax(self, leg: Leg, y: np.ndarray) -> np.ndarray | None:
        """The path until it has arrived at the final state, sampled evenly in ln t; None if it never does."""
        v, u, rate = self.final.v, self.final.u, self.nu * leg.factor
        slow, fast = relaxation_rates(self.lesson, self.k, rate, v, u)
        if not (slow > 0 and np.isfinite(y[:2]).all()):
            return None
        first = 1e-3 / max(fast, *map(abs, velocity(self.lesson, self.k, rate, y[0], y[1])))
        for horizon in 16 / slow, 200 / slow, 1e5 / slow:
            decades = math.log10(horizon / first)
            times = first * 10 ** (np.arange(2 + int(decades * _SAMPLES_PER_DECADE)) / _SAMPLES_PER_DECADE)
            path = self._advance(leg, y, times, rtol=3e-8, atol=1e-9)
            if abs(path[-1, 0] - v) + abs(path[-1, 1] - u) < 1e-5 * (self.size + abs(u)):
                return path
        return None
