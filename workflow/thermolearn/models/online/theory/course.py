"""Follow one cell from equilibrium, integrating the excess heat (108) on the way."""

import math
from dataclasses import dataclass, replace

import numpy as np

from thermolearn.learning.gaussian import divergence
from thermolearn.learning.schedule import QUENCH
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import lesson_of
from thermolearn.models.online.theory.integrator import NO_STEADY_STATE, Leg, integrate, legs
from thermolearn.models.online.theory.motion import velocity
from thermolearn.models.online.theory.rates import EQUILIBRIUM, State, joined
from thermolearn.models.online.theory.steady import Steady, relaxation_rates, steady

_SAMPLES_PER_DECADE = 24
_WITHIN_A_LEG = np.geomspace(1e-6, 1, 6 * _SAMPLES_PER_DECADE) * (1 - 1e-9)


@dataclass(frozen=True)
class Course:
    """The state at one time or at several, and whether the closure holds there."""

    state: State
    closure_ok: np.ndarray | bool
    status: str


class Cell:
    """One setup and the steady states that its schedule meets. `final` is the last, if already known."""

    def __init__(self, setup: Setup, final: Steady | None = None) -> None:
        self.lesson, self.k, self.nu = lesson_of(setup.algorithm, setup.teacher), setup.k, setup.nu
        self.legs = list(legs(setup.schedule))
        if setup.schedule.anneal:
            self.final, self.states = Steady("steady", 0.0, 0.0), {}
        else:
            self.final = final or steady(setup)
            self.states = {self.legs[-1].factor: self.final}
        for factor in {factor for leg in self.legs for factor in (leg.factor, leg.peak)} - set(self.states):
            self.states[factor] = steady(replace(setup, nu=setup.nu * factor, schedule=QUENCH))
        statuses = {state.status for state in self.states.values()}
        self.has_heat = all(state.exists for state in self.states.values())
        self.status = self.final.status
        if self.final.exists and not self.has_heat:
            self.status = "crosses_critical" if "runaway" in statuses else "unconverged"
        sizes = [abs(state.v) + abs(state.u) if state.exists else 1.0 for state in self.states.values()]
        self.size = min(1.0, max(1e-100, *sizes))

    def _advance(self, leg: Leg, start: State, times: np.ndarray, **tolerances: float) -> State:
        state = self.states[leg.factor]
        target = (state.v, state.u) if self.has_heat else NO_STEADY_STATE
        return integrate(self.lesson, self.k, self.nu, leg, start, times, target, self.size, **tolerances)

    def _obeys_second_law(self, path: State) -> np.ndarray:
        """Σ ≥ I_G beyond rounding. It can fail because the steady state is taken to be Gaussian."""
        return path.production >= -1e-8 * self.size**2

    def _status(self, path: State) -> str:
        needed = (path.v, path.u, path.production) if self.has_heat else (path.v, path.u)
        return "unconverged" if np.isnan(needed).any() and self.status != "runaway" else self.status

    def at(self, times: np.ndarray) -> Course:
        """At rising times."""
        state, pieces = EQUILIBRIUM, []
        for leg in self.legs:
            inside = times[(leg.start <= times) & (times < leg.end)]
            if times[-1] < leg.end:
                pieces.append(self._advance(leg, state, inside - leg.start))
                break
            whole_leg = self._advance(leg, state, np.append(inside, leg.end) - leg.start)
            pieces.append(whole_leg.at(slice(inside.size)))
            state = whole_leg.end
        path = joined(pieces)
        return Course(path, self._obeys_second_law(path), self._status(path))

    def in_the_end(self) -> Course:
        """For t → ∞; the closure is judged along the whole way.

        Once the rate is constant (108) is an exact differential. The result takes that last stretch from
        the exact integral, and the cell is `unconverged` unless the numerical one arrives at the same value.
        """
        v_s, u_s = self.final.v, self.final.u
        costs_unknown = State(v_s, u_s, production=math.nan, path_cost=math.nan)
        if self.status == "runaway":
            return Course(costs_unknown._replace(path_cost=math.inf), False, self.status)
        if not self.final.exists:
            return Course(costs_unknown, False, self.status)
        state, pieces, (*early, last) = EQUILIBRIUM, [], self.legs
        for leg in early:
            pieces.append(self._advance(leg, state, np.append(_WITHIN_A_LEG, 1) * (leg.end - leg.start)))
            state = pieces[-1].end
        relaxation = self._relax(last, state)
        if relaxation is None:
            return Course(costs_unknown, False, "unconverged")
        path = joined([*pieces, relaxation])
        exact = state.production + divergence(state.v, state.u, v_s, u_s)
        tolerance = 1e-4 * np.abs(path.production).max() + 1e-8 * self.size**2
        if self.has_heat and not abs(path.production[-1] - exact) <= tolerance:
            return Course(costs_unknown, False, "unconverged")
        end = State(v_s, u_s, production=exact, path_cost=path.path_cost[-1])
        return Course(end, bool(self._obeys_second_law(path).all()), self.status)

    def _relax(self, leg: Leg, start: State) -> State | None:
        """The path until it has arrived at the final state, sampled evenly in ln t; None if it never does."""
        v_s, u_s, rate = self.final.v, self.final.u, self.nu * leg.factor
        slow, fast = relaxation_rates(self.lesson, self.k, rate, v_s, u_s)
        if not (slow > 0 and math.isfinite(start.v) and math.isfinite(start.u)):
            return None
        motion = velocity(self.lesson, self.k, rate, start.v, start.u)
        first = 1e-3 / max(fast, abs(motion.v_dot), abs(motion.u_dot), motion.diffusion)
        for horizon in 16 / slow, 200 / slow, 1e5 / slow:
            decades = math.log10(horizon / first)
            times = first * 10 ** (np.arange(2 + int(decades * _SAMPLES_PER_DECADE)) / _SAMPLES_PER_DECADE)
            path = self._advance(leg, start, times, rtol=3e-8, atol=1e-9)
            if abs(path.v[-1] - v_s) + abs(path.u[-1] - u_s) < 1e-5 * (self.size + abs(u_s)):
                return path
        return None
