"""Integrate eq. (45) and the closure's excess heat (108) from the start, over the whole schedule.

Eq. (108) needs the steady state of the present rate. `TrajectorySolver` finds it at each corner of the
schedule, and `integrator.py` continues it along each segment.
"""

import math

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.gaussian import divergence
from thermolearn.learning.segments import CONSTANT_RATE, Segment, factor, highest_factor, segments
from thermolearn.models.online.theory.cells import Cells, State, Trajectory, concatenate
from thermolearn.models.online.theory.integrator import integrate
from thermolearn.models.online.theory.linearisation import relaxation_rates, velocities
from thermolearn.models.online.theory.steady import SteadyState, steady_states

# For t → ∞ the second law is checked at times that are even in ln t.
_SAMPLES_PER_DECADE = 24
# As shares of a segment: its last six decades, then its end, which is kept apart from the last of those.
_SAMPLES_IN_SEGMENT = np.append(np.geomspace(1e-6, 1, 6 * _SAMPLES_PER_DECADE) * (1 - 1e-9), 1)
_FIRST_SAMPLE = 1e-3  # at a constant rate, as a share of the fastest time scale
# In relaxation times. Most cells arrive within the first; one that starts near a saddle needs more.
_TIME_LIMITS = (16, 200, 1e5)
_RELAXATION_RTOL = 1e-8  # it only bounds the path cost's error, since the production is known exactly
_ARRIVED = 1e-5  # the relative distance from the steady state; the costs that remain are its square
# The integrated production must match the exact one to this share of its largest value. The check is for a
# path that went astray, so it is far above the integrator's error.
_PRODUCTION_RTOL = 1e-4
_PRODUCTION_NOISE = 1e-8  # the integrator's error in a production, in units of the amplitude squared
NO_LAG = 3e-9  # a relative lag this small adds the same small share to a ramp's production
SMALLEST_AMPLITUDE = 1e-100  # its square is still a float


class TrajectorySolver:
    """Cells, and the steady states that their schedule meets. `final` has the last ones, if they are known.

    `amplitude` is how far each cell gets from equilibrium, |v| + |u| up to 1. Tolerances are relative to it.
    """

    def __init__(self, cells: Cells, final: SteadyState | None = None) -> None:
        self.cells, self.segments = cells, list(segments(cells.schedule))
        self._steady_by_factor: dict[float, SteadyState] = {}
        if cells.schedule.anneal:
            self.final = SteadyState.filled(len(cells), statuses.STEADY, 0.0, 0.0)
        else:
            self.final = final or _steady_states_for_heat(cells)
            self._steady_by_factor[factor(self.segments[-1], 0.0)] = self.final
        factors = {value for one in self.segments for value in (factor(one, 0.0), highest_factor(one))}
        for value in factors - set(self._steady_by_factor):
            self._steady_by_factor[value] = _steady_states_for_heat(cells.at_constant_rate(value))
        # By factor and cell.
        on_schedule = SteadyState._make(map(np.array, zip(*self._steady_by_factor.values(), strict=True)))
        self.has_heat = on_schedule.exists.all(axis=0) & cells.has_equilibrium
        self.status = self.final.status.copy()
        passes_several = (on_schedule.status == statuses.MULTISTABLE).any(axis=0)
        self.status[passes_several & (self.status == statuses.STEADY)] = statuses.MULTISTABLE
        lacks_one = self.final.exists & cells.has_equilibrium & ~self.has_heat
        runs_away = np.isposinf(on_schedule.v[:, lacks_one]).any(axis=0)
        self.status[lacks_one] = np.where(runs_away, statuses.CROSSES_CRITICAL, statuses.UNCONVERGED)
        farthest = np.where(on_schedule.exists, np.abs(on_schedule.v) + np.abs(on_schedule.u), 1.0).max(
            axis=0
        )
        start = cells.start
        self.amplitude = np.clip(farthest + np.abs(start.v) + np.abs(start.u), SMALLEST_AMPLITUDE, 1.0)

    def at(self, times: np.ndarray) -> Trajectory:
        """The trajectory at rising times."""
        state, pieces = self.cells.start, []
        for segment in self.segments:
            inside = times[(segment.start <= times) & (times < segment.end)]
            if times[-1] < segment.end:
                pieces.append(self._integrate(segment, state, inside - segment.start))
                break
            to_the_end = self._integrate(segment, state, np.append(inside, segment.end) - segment.start)
            pieces.append(to_the_end.at(np.s_[:, : inside.size]))
            state = self._after(segment, to_the_end.end)
        path, status = concatenate(pieces), self.status.copy()
        lacks_state = np.isnan(path.v + path.u).any(axis=1)
        lacks_heat = self.has_heat & np.isnan(path.production).any(axis=1)
        status[(lacks_state | lacks_heat) & ~np.isposinf(self.final.v)] = statuses.UNCONVERGED
        return Trajectory(path, self._obeys_second_law(path.production.T).T, status)

    def in_the_end(self) -> Trajectory:
        """The values for t → ∞. The closure counts as failed if it fails anywhere on the way.

        Once the rate is constant, (108) is an exact differential. The result takes that last segment from
        the exact integral, and a cell is `unconverged` unless the numerical one arrives at the same value.
        """
        v_s, u_s = self.final.v, self.final.u
        settles = self.final.exists & self.cells.has_equilibrium
        state = self.cells.start._replace(v=np.where(settles, self.cells.start.v, np.nan))
        lowest, highest = np.zeros((2, len(self.cells)))  # of the production on the way
        for segment in self.segments[:-1]:
            path = self._integrate(segment, state, _SAMPLES_IN_SEGMENT * segment.length)
            lowest = np.minimum(lowest, path.production.min(axis=1))
            state, highest = self._after(segment, path.end), np.maximum(highest, path.production.max(axis=1))
        end, least, most = self._relax(state)
        lowest, highest = np.minimum(lowest, least), np.maximum(highest, most)
        with np.errstate(over="ignore", invalid="ignore"):
            exact = state.production + divergence(state.v, state.u, v_s, u_s)
        tolerance = _PRODUCTION_RTOL * np.maximum(highest, -lowest) + _PRODUCTION_NOISE * self.amplitude**2
        converged = np.isfinite(end.v) & (~self.has_heat | (np.abs(end.production - exact) <= tolerance))
        status = self.status.copy()
        status[settles & ~converged] = statuses.UNCONVERGED
        path_production = np.where(
            np.isposinf(v_s), math.inf, np.where(converged, end.path_production, np.nan)
        )
        end = State(v_s, u_s, np.where(converged, exact, np.nan), path_production)
        return Trajectory(end, converged & self._obeys_second_law(lowest), status)

    def _after(self, segment: Segment, end: State) -> State:
        """The state at a segment's end, without a lag that is only the integrator's error.

        The square of that error would be counted as production, and exceed all that of a very slow ramp.
        """
        v_s, u_s = self._steady_at_start_of(self.segments[self.segments.index(segment) + 1])
        lag, size = np.abs(end.v - v_s) + np.abs(end.u - u_s), np.minimum(1, np.abs(v_s) + np.abs(u_s))
        is_there = (lag < NO_LAG * size) & segment.varies
        return end._replace(v=np.where(is_there, v_s, end.v), u=np.where(is_there, u_s, end.u))

    def _steady_at_start_of(self, segment: Segment) -> tuple[np.ndarray, np.ndarray]:
        """(v_s, u_s), or NaN in the cells that have no excess heat."""
        steady = self._steady_by_factor[factor(segment, 0.0)]
        return np.where(self.has_heat, steady.v, np.nan), np.where(self.has_heat, steady.u, np.nan)

    def _integrate(self, segment: Segment, start: State, times: np.ndarray) -> State:
        return integrate(self.cells, segment, start, times, self._steady_at_start_of(segment))

    def _obeys_second_law(self, production: np.ndarray) -> np.ndarray:
        """Σ ≥ I_G beyond rounding. It can fail because the steady state is taken to be Gaussian."""
        return production >= -_PRODUCTION_NOISE * self.amplitude**2

    def _relax(self, start: State) -> tuple[State, np.ndarray, np.ndarray]:
        """Integrate over the last segment until each cell has arrived at its steady state.

        Returns the state on arrival, NaN if there is none, and the least and the most production on the way.
        """
        end, extremes = np.full((4, len(self.cells)), np.nan), np.full((2, len(self.cells)), np.nan)
        cells = self.cells.at_constant_rate(factor(self.segments[-1], 0.0))
        v_for_heat, u_for_heat = self._steady_at_start_of(self.segments[-1])
        pending = np.flatnonzero(np.isfinite(start.v + start.u))
        slow, fast = relaxation_rates(cells[pending], self.final.v[pending], self.final.u[pending])
        pending, slow, fast = pending[slow > 0], slow[slow > 0], fast[slow > 0]
        motion = velocities(cells[pending], start.v[pending], start.u[pending])
        fastest = np.fmax.reduce(np.abs(np.array([fast, motion.v_dot, motion.u_dot, motion.diffusion])))
        for time_limit in _TIME_LIMITS:
            if not pending.size:
                break
            times = _even_in_log(_FIRST_SAMPLE / fastest, time_limit / slow)
            steady = v_for_heat[pending], u_for_heat[pending]
            path = integrate(
                cells[pending], CONSTANT_RATE, start.at(pending), times, steady, _RELAXATION_RTOL
            )
            last, v_s, u_s = path.end, self.final.v[pending], self.final.u[pending]
            distance = np.abs(last.v - v_s) + np.abs(last.u - u_s)
            arrived = distance < _ARRIVED * (self.amplitude[pending] + np.abs(u_s))
            end[:, pending[arrived]] = last.at(arrived)
            extremes[:, pending] = path.production.min(axis=1), path.production.max(axis=1)
            pending, slow, fastest = pending[~arrived], slow[~arrived], fastest[~arrived]
        return State._make(end), extremes[0], extremes[1]


def _steady_states_for_heat(cells: Cells) -> SteadyState:
    """Only the heat needs a steady state, so none is sought where the heat is undefined."""
    states = SteadyState.filled(len(cells), statuses.STEADY)
    states.put(cells.has_equilibrium, steady_states(cells[cells.has_equilibrium]))
    return states


def _even_in_log(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A row of times for each cell. A row that is shorter than others repeats its last time."""
    count = 2 + int(np.log10(last / first).max() * _SAMPLES_PER_DECADE)
    return np.minimum(first[:, None] * 10 ** (np.arange(count) / _SAMPLES_PER_DECADE), last[:, None])
