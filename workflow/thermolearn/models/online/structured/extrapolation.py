"""The integrator for a spectrum: linearly implicit Euler steps, extrapolated to the eighth order.

Eigenvalues over many decades make the equations stiff. SciPy's stiff solvers factorise a dense Jacobian, at
a cost that grows as the cube of the modes, so this one takes `ModeEquations.resolvent` instead. The method is
that of Hairer & Wanner, Solving Ordinary Differential Equations II, Sec. IV.9.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from thermolearn.learning import gaussian
from thermolearn.learning.segments import Segment, factor
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.structured.motion import ModeEquations, join, split
from thermolearn.models.online.theory.switches import PAST_BREAK
from thermolearn.models.online.theory.trajectory import NO_LAG, SMALLEST_AMPLITUDE

_ORDER = 8
_SUBSTEPS = np.arange(1, _ORDER + 1)  # each column of the extrapolation takes a step in this many substeps
# By substep and column: whether the column has that substep, and the share of the step done after it.
_TAKEN = _SUBSTEPS[:, None] <= _SUBSTEPS
_DONE = np.minimum(_SUBSTEPS[:, None] / _SUBSTEPS, 1.0)
_SHARES, _SHARE_OF_SUBSTEP = np.unique(_DONE, return_inverse=True)
_MAX_STEPS = 5000  # towards one time; a smooth trajectory needs under a hundred
# Beyond these ln q learning is free of scale. The state stays there, and the rest is kept as `log_scale`.
_LOWEST_LOG_Q, _HIGHEST_LOG_Q = -100.0, 140.0
_SCALE_OVERSHOOT = 5.0  # in ln q: how far one step may come back into that range
_JUMP_DISTANCE = 1e-10  # in ln q: from this close, a break is passed in one straight move
_APPROACH = 0.9  # until then each step covers this share of the distance

# A lag that is this small beside the amplitude has lost its digits, and is taken from the speed instead.
_SMALL_LAG = 1e-5
_ADIABATIC_STEP = 1e3  # that formula needs a step of this many relaxation times 1/k

_FIRST_STEP = 0.1  # of the fastest time scale
_LONGEST_TIME, _SHORTEST_STEP = (
    1e12,
    1e-150,
)  # the limit on a schedule's times; a step whose square is a float
# The usual control of a step: aim a little below the tolerance, and limit each change.
_SAFETY, _MAX_SHRINK, _MAX_GROWTH = 0.8, 0.1, 10.0
_PRODUCTION_SLACK = 10  # productions enter no equation, so their errors do not grow, and may be larger
_OF_LARGE_VALUE = 1e-2  # a large R or scale adds this share of itself to the amplitude in its tolerance
# The rounding of a step. It grows with the signal, as the forces on the weights' scale cancel, up to a limit.
_ROUNDING, _MAX_CANCELLATION = 1e-12, 1e7

_MAX_NEWTON_STEPS = 12
_NEWTON_TOLERANCE = 1e-8  # of the last change; convergence is quadratic, so what is left is far smaller


def _extrapolation_weights(substeps: np.ndarray) -> np.ndarray:
    """The weights that extrapolate results from these numbers of substeps to infinitely many."""
    weights = np.zeros(_ORDER)
    weights[substeps - 1] = [math.prod(n / (n - other) for other in substeps if other != n) for n in substeps]
    return weights


_BEST = _extrapolation_weights(_SUBSTEPS)
_ERROR = _BEST - _extrapolation_weights(_SUBSTEPS[1:])


def steady_near(equations: ModeEquations, nu: Any, guess: np.ndarray) -> np.ndarray:
    """The steady states at the rates ν[..., 1], by Newton's method. They are NaN unless all converge."""
    state = guess + np.zeros((*np.shape(nu)[:-1], 1, 1))
    for _ in range(_MAX_NEWTON_STEPS):
        change = equations.resolvent(nu, state, 0.0)(equations.velocity(nu, state)[0])
        state = state + change
        if not (remaining := distance(equations, state, change)) > _NEWTON_TOLERANCE:
            return state if remaining >= 0 else state * math.nan
    return state * math.nan


def distance(equations: ModeEquations, state: np.ndarray, change: np.ndarray) -> float:
    """The size of a change: in v, and in R relative to a weight's own size."""
    (V, R), (v_change, R_change) = equations.variances(state), split(np.abs(change))
    return float(np.max(v_change + R_change / np.sqrt(V + R * R)))


class _Step(NamedTuple):
    state: np.ndarray
    productions: np.ndarray
    steady: np.ndarray | None
    error: float  # in units of the tolerance


@dataclass
class ExtrapolationIntegrator:
    """The state of the learning modes over time. It raises a SolverError if F or the weights diverge.

    The true v is the state's plus `log_scale`, and R is scaled to match. `productions` are the non-adiabatic
    one and that of the path. The first is counted while `steady` holds the steady state of the present rate.
    The second needs none, and is counted if `counts_path`.
    """

    equations: ModeEquations
    nu: float
    state: np.ndarray
    rtol: float
    log_scale: float = 0.0
    steady: np.ndarray | None = None
    counts_path: bool = False

    def __post_init__(self) -> None:
        self.productions = np.zeros(2)
        self.least_production = 0.0
        self.amplitude = self._amplitude(self.state)  # the furthest from equilibrium so far, up to 1

    def start_segment(self, segment: Segment) -> None:
        """Begin a segment of the schedule. Its time `t` counts from its start."""
        self.segment, self.t = segment, 0.0
        self.step_size = _FIRST_STEP / max(self.fastest_rate(), 1 / min(segment.length, _LONGEST_TIME))

    def drop_unresolved_lag(self) -> None:
        """After a very slow ramp the lag is only an error, whose square would count as production."""
        steady = self.state if self.steady is None else self.steady
        if distance(self.equations, steady, self.state - steady) < NO_LAG * self._amplitude(steady):
            self.state = steady

    def fastest_rate(self) -> float:
        velocity, diffusion = self.equations.velocity(self.rate(self.t), self.state)
        V, _ = self.equations.variances(self.state)
        return max(
            distance(self.equations, self.state, velocity), np.max(diffusion / V), self.equations.bath.k
        )

    def rate(self, t: Any) -> Any:
        return self.nu * factor(self.segment, t)

    def advance(self, until: float) -> None:
        """Go on to this time of the segment."""
        for _ in range(_MAX_STEPS):
            if self.t >= until:
                return
            self.step(until)
        raise SolverError

    def step(self, until: float = math.inf) -> None:
        """Try one step, and choose the size of the next."""
        growth, h = self.growth() if self.log_scale else 0.0, min(self.step_size, until - self.t)
        if growth * self.log_scale < 0:  # on the way back, the log_scale must not pass far beyond 0
            h = min(h, (abs(self.log_scale) + _SCALE_OVERSHOOT) / abs(growth))
        if self.equations.breaks.size and not self.log_scale:
            h = self._short_of_a_break(h)
        if not (self.t + h > self.t and h > _SHORTEST_STEP):
            raise SolverError
        step = self._trial_step(replace(self.equations, growth=growth) if growth else self.equations, h)
        change = np.clip(_SAFETY * np.float64(step.error) ** (-1 / _ORDER), _MAX_SHRINK, _MAX_GROWTH)
        if self._breaks_before(step.state).size:
            self.step_size = h / 2
            return
        if step.error > 1:
            self.step_size = h * change
            return
        self.step_size = h * change if h == self.step_size else max(h * change, self.step_size)
        self.t = until if h == until - self.t else self.t + h
        self.state, self.steady, self.productions = (
            step.state,
            step.steady,
            self.productions + step.productions,
        )
        self.least_production = min(self.least_production, self.productions[0])
        self.amplitude = max(self.amplitude, self._amplitude(self.state))
        self._rescale(self.log_scale + growth * h)

    def _short_of_a_break(self, h: float) -> float:
        """No estimate of the error sees a switch late in a step. So steps close in on it, and jump over."""
        growth = self.growth()
        ahead = (self.equations.breaks - self._log_q(self.state)) * np.sign(growth)
        gap = ahead[ahead > PAST_BREAK / 2].min(initial=math.inf)
        if not gap < h * abs(growth) / _APPROACH:
            return h
        if gap > _JUMP_DISTANCE:
            return _APPROACH * gap / abs(growth)
        self.state = self.state + self.velocity() * (gap + PAST_BREAK) / abs(growth)
        if self.growth() * growth < 0:  # q is pushed onto the break from both sides
            raise SolverError
        return self._short_of_a_break(h)

    def _breaks_before(self, state: np.ndarray) -> np.ndarray:
        """The breaks between the present state and this one."""
        if not (breaks := self.equations.breaks).size:
            return breaks
        start, end = breaks - self._log_q(self.state), breaks - self._log_q(state)
        return breaks[(start * end < 0) & (np.abs(start) > PAST_BREAK / 2)]

    def _log_q(self, state: np.ndarray) -> float:
        return float(np.log(self.equations.L * self.equations.field(*self.equations.variances(state)).square))

    def growth(self) -> float:
        """q̇/q."""
        equations = self.equations
        (V, R), (v_dot, R_dot) = equations.variances(self.state), split(self.velocity())
        return float((V * v_dot + 2 * R * R_dot) @ equations.weights / equations.field(V, R).square)

    def velocity(self) -> np.ndarray:
        return self.equations.velocity(self.rate(self.t), self.state)[0]

    def _rescale(self, log_scale: float) -> None:
        log_q = self._log_q(self.state)
        self.log_scale = log_q + log_scale - min(max(log_q + log_scale, _LOWEST_LOG_Q), _HIGHEST_LOG_Q)
        if moved := log_scale - self.log_scale:
            v, R = split(self.state)
            self.state = join(v + moved, R * math.exp(moved / 2))

    def _trial_step(self, equations: ModeEquations, h: float) -> _Step:
        substep = h / _SUBSTEPS[:, None]
        nu = self.rate(self.t + h * _DONE[..., None])
        solve = equations.resolvent(self.rate(self.t), self.state, 1 / substep)
        changes = np.zeros((_ORDER + 1, _ORDER, *self.state.shape))  # since the step's start
        diffusion = np.ones((_ORDER, _ORDER, equations.shares.size))
        velocity = np.zeros(changes.shape[1:])
        for i in range(_ORDER):
            velocity[i:], diffusion[i, i:] = equations.velocity(nu[i, i:], self.state + changes[i, i:])
            changes[i + 1] = changes[i]
            changes[i + 1, i:] += solve(velocity)[i:]
        state = self.state + np.tensordot(_BEST, changes[-1], 1)
        productions, steady = self._productions(equations, self.state + changes, diffusion, h)

        amplitude = max(self.amplitude, self._amplitude(state))
        error = self._scaled_error(np.tensordot(_ERROR, changes[-1], 1), state, amplitude)
        allowed = (
            _PRODUCTION_SLACK * self.rtol * (amplitude**2 + np.abs(self.productions + productions @ _BEST))
        )
        error = np.max([error, *np.abs(productions @ _ERROR) / allowed])
        return _Step(state, productions @ _BEST, steady, error if error >= 0 else math.inf)

    def _productions(
        self, equations: ModeEquations, states: np.ndarray, diffusion: np.ndarray, h: float
    ) -> tuple[np.ndarray, Any]:
        """Both productions of a step in each column, and the steady state at its end."""
        steady, productions, column = self.steady, np.zeros((2, _ORDER)), np.nonzero(_TAKEN)[1]
        before, after = states[:-1][_TAKEN], states[1:][_TAKEN]
        durations = h / _SUBSTEPS[column]
        if self.counts_path:
            productions[1] = np.bincount(
                column, _path_cost(equations, before, after, diffusion[_TAKEN], durations)
            )
        if steady is None:
            return productions, None
        equations, steady_states = self.equations, steady
        if self.segment.varies:
            on_the_way = steady_near(equations, self.rate(self.t + h * _SHARES[:, None]), steady)
            steady_states, steady = on_the_way[_SHARE_OF_SUBSTEP.reshape(_DONE.shape)[_TAKEN]], on_the_way[-1]
        lag = self._slow_lag(steady_states, (after - before) / durations[:, None, None], h)
        if lag is None:
            pairs = split(before), split(after), split(steady_states)
            produced = gaussian.closure_production_of_modes(*pairs, equations.bath.unit)
        else:
            V, _ = equations.variances(after)
            produced = gaussian.slow_production_of_modes(split(after - before), split(lag), V)
        productions[0] = np.bincount(column, produced @ equations.shares)
        return productions, steady

    def _slow_lag(self, steady_states: np.ndarray, speed: np.ndarray, h: float) -> np.ndarray | None:
        """How far a step's steady states are ahead of the state, if a difference would lose that."""
        if not self.segment.varies or self.equations.bath.k * h < _ADIABATIC_STEP:
            return None
        nu = self.rate(self.t + h * _DONE[_TAKEN][:, None])
        lag = self.equations.resolvent(nu, steady_states, 0.0)(speed)
        return (
            lag
            if distance(self.equations, steady_states, lag)
            < _SMALL_LAG * max(self.amplitude, self._amplitude(steady_states[-1]))
            else None
        )

    def _amplitude(self, state: np.ndarray) -> float:
        V, R = self.equations.variances(state)
        return min(max(float(np.max(np.abs(state[0]) + np.abs(R) / np.sqrt(V))), SMALLEST_AMPLITUDE), 1.0)

    def _scaled_error(self, error: np.ndarray, state: np.ndarray, amplitude: float) -> float:
        """An error in units of the tolerance, which is relative to the amplitude, however weak that is.

        An error in the weights' common scale is weighed apart. The forces along it nearly cancel as ρ → 1,
        and wholly in a runaway, so rounding adds up there.
        """
        equations, (V, R), (v_error, R_error) = self.equations, self.equations.variances(state), split(error)
        field = equations.field(V, R)
        in_scale = (V * v_error + 2 * R * R_error) @ equations.weights / field.square
        scale_allowed = self.rtol * (amplitude + _OF_LARGE_VALUE * abs(self.log_scale))
        scale_allowed += _ROUNDING * min(field.signal**2, _MAX_CANCELLATION)
        v_allowed = self.rtol * amplitude + _ROUNDING * abs(field.signal)
        R_allowed = self.rtol * (amplitude * np.sqrt(V) + _OF_LARGE_VALUE * np.abs(R))
        others = join((v_error - in_scale) / v_allowed, (R_error - in_scale * R / 2) / R_allowed)
        return np.maximum(abs(in_scale) / scale_allowed, np.abs(others).max())


def _path_cost(
    equations: ModeEquations,
    before: np.ndarray,
    after: np.ndarray,
    diffusion: np.ndarray,
    durations: np.ndarray,
) -> np.ndarray:
    """The mean over modes for each substep, with the growth of the unit in which R and √V are measured."""
    (V, R), (v_change, R_change), time = (
        equations.variances(before),
        split(after - before),
        durations[:, None],
    )
    stretch = equations.growth * time / 2
    width_change = np.sqrt(V) * (np.expm1(v_change / 2) + stretch)
    return (
        gaussian.path_cost_of_modes(R_change + stretch * R, width_change, diffusion, time) @ equations.shares
    )
