"""Follow cells from their start, integrating the excess heat (108) on the way."""

import math

import numpy as np

from thermolearn.learning.gaussian import divergence
from thermolearn.models.online.theory.cells import Cells, Course, State, joined
from thermolearn.models.online.theory.integrator import integrate
from thermolearn.models.online.theory.legs import FOREVER, Leg, factor, legs, peak
from thermolearn.models.online.theory.linear import relaxation_rates, velocities
from thermolearn.models.online.theory.steady import Steady, steady_states

_SAMPLES_PER_DECADE = 24
_WITHIN_A_LEG = np.append(np.geomspace(1e-6, 1, 6 * _SAMPLES_PER_DECADE) * (1 - 1e-9), 1)
_HORIZONS = (16, 200, 1e5)  # in relaxation times


class Journey:
    """Cells and the steady states that their schedule meets. `final` has the last ones, if already known."""

    def __init__(self, cells: Cells, final: Steady | None = None) -> None:
        self.cells, self.legs = cells, list(legs(cells.schedule))
        self.states: dict[float, Steady] = {}  # by the factor on the rate
        if cells.schedule.anneal:
            self.final = Steady.alike(len(cells), "steady", 0.0, 0.0)
        else:
            self.final = self.states[factor(self.legs[-1], 0.0)] = final or self._steady(cells)
        for value in {value for leg in self.legs for value in (factor(leg, 0.0), peak(leg))} - set(
            self.states
        ):
            self.states[value] = self._steady(cells.held_at(value))
        met = Steady._make(map(np.array, zip(*self.states.values(), strict=True)))  # by factor and cell
        self.has_heat = met.exists.all(axis=0) & cells.has_equilibrium
        self.status = self.final.status.copy()
        lost = self.final.exists & cells.has_equilibrium & ~self.has_heat
        self.status[lost] = np.where(
            np.isposinf(met.v[:, lost]).any(axis=0), "crosses_critical", "unconverged"
        )
        sizes = np.where(met.exists, np.abs(met.v) + np.abs(met.u), 1.0).max(axis=0)
        self.size = np.clip(sizes + np.abs(cells.start.v) + np.abs(cells.start.u), 1e-100, 1.0)

    def at(self, times: np.ndarray) -> Course:
        """At rising times."""
        state, pieces = self.cells.start, []
        for leg in self.legs:
            inside = times[(leg.start <= times) & (times < leg.end)]
            if times[-1] < leg.end:
                pieces.append(self._advance(leg, state, inside - leg.start))
                break
            whole_leg = self._advance(leg, state, np.append(inside, leg.end) - leg.start)
            pieces.append(whole_leg.at(np.s_[:, : inside.size]))
            state = whole_leg.end
        path, status = joined(pieces), self.status.copy()
        lacking = np.isnan(path.v + path.u).any(axis=1) | self.has_heat & np.isnan(path.production).any(
            axis=1
        )
        status[lacking & ~np.isposinf(self.final.v)] = "unconverged"
        return Course(path, self._obeys_second_law(path.production.T).T, status)

    def in_the_end(self) -> Course:
        """For t → ∞; the closure is judged along the whole way.

        Once the rate is constant (108) is an exact differential. The result takes that last stretch from
        the exact integral, and a cell is `unconverged` unless the numerical one arrives at the same value.
        """
        v_s, u_s = self.final.v, self.final.u
        settles = self.final.exists & self.cells.has_equilibrium
        state = self.cells.start._replace(v=np.where(settles, self.cells.start.v, np.nan))
        lowest, highest = np.zeros((2, len(self.cells)))  # of the production on the way
        for leg in self.legs[:-1]:
            path = self._advance(leg, state, _WITHIN_A_LEG * leg.length)
            lowest = np.minimum(lowest, path.production.min(axis=1))
            state, highest = path.end, np.maximum(highest, path.production.max(axis=1))
        end, least, most = self._relax(state)
        lowest, highest = np.minimum(lowest, least), np.maximum(highest, most)
        with np.errstate(over="ignore", invalid="ignore"):
            exact = state.production + divergence(state.v, state.u, v_s, u_s)
        tolerance = 1e-4 * np.maximum(highest, -lowest) + 1e-8 * self.size**2
        good = np.isfinite(end.v) & (~self.has_heat | (np.abs(end.production - exact) <= tolerance))
        status = self.status.copy()
        status[settles & ~good] = "unconverged"
        path_cost = np.where(np.isposinf(v_s), math.inf, np.where(good, end.path_cost, np.nan))
        end = State(v_s, u_s, production=np.where(good, exact, np.nan), path_cost=path_cost)
        return Course(end, good & self._obeys_second_law(lowest), status)

    def _steady(self, cells: Cells) -> Steady:
        """Only the heat needs a steady state, so none is sought where the heat is undefined."""
        states = Steady.alike(len(cells), "steady")
        states.put(cells.has_equilibrium, steady_states(cells[cells.has_equilibrium]))
        return states

    def _target(self, leg: Leg) -> tuple[np.ndarray, np.ndarray]:
        state = self.states[factor(leg, 0.0)]
        return np.where(self.has_heat, state.v, np.nan), np.where(self.has_heat, state.u, np.nan)

    def _advance(self, leg: Leg, start: State, times: np.ndarray) -> State:
        return integrate(self.cells, leg, start, times, self._target(leg))

    def _obeys_second_law(self, production: np.ndarray) -> np.ndarray:
        """Σ ≥ I_G beyond rounding. It can fail because the steady state is taken to be Gaussian."""
        return production >= -1e-8 * self.size**2

    def _relax(self, start: State) -> tuple[State, np.ndarray, np.ndarray]:
        """The state on arrival at the final one, NaN if it never arrives; the least and most production.

        The way there is sampled evenly in ln t.
        """
        end, extremes = np.full((4, len(self.cells)), np.nan), np.full((2, len(self.cells)), np.nan)
        rest = np.flatnonzero(np.isfinite(start.v + start.u))  # the cells that are still on their way
        held, (v_t, u_t) = self.cells.held_at(factor(self.legs[-1], 0.0)), self._target(self.legs[-1])
        slow, fast = relaxation_rates(held[rest], self.final.v[rest], self.final.u[rest])
        rest, slow, fast = rest[slow > 0], slow[slow > 0], fast[slow > 0]
        motion = velocities(held[rest], start.v[rest], start.u[rest])
        first = 1e-3 / np.fmax.reduce(np.abs(np.array([fast, motion.v_dot, motion.u_dot, motion.diffusion])))
        for horizon in _HORIZONS:
            if not rest.size:
                break
            times = _even_in_log(first, horizon / slow)
            path = integrate(held[rest], FOREVER, start.at(rest), times, (v_t[rest], u_t[rest]), rtol=1e-8)
            last, v_s, u_s = path.end, self.final.v[rest], self.final.u[rest]
            arrived = np.abs(last.v - v_s) + np.abs(last.u - u_s) < 1e-5 * (self.size[rest] + np.abs(u_s))
            end[:, rest[arrived]] = last.at(arrived)
            extremes[:, rest] = path.production.min(axis=1), path.production.max(axis=1)
            rest, slow, first = rest[~arrived], slow[~arrived], first[~arrived]
        return State._make(end), extremes[0], extremes[1]


def _even_in_log(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A row of times for each cell. A row that is shorter than others repeats its last time."""
    count = 2 + int(np.log10(last / first).max() * _SAMPLES_PER_DECADE)
    return np.minimum(first[:, None] * 10 ** (np.arange(count) / _SAMPLES_PER_DECADE), last[:, None])
