"""The integrator for a spectrum: linearly implicit Euler steps, extrapolated to the eighth order.

Eigenvalues over many decades make the equations stiff. SciPy's stiff solvers factorise a dense Jacobian, at
a cost that grows as the cube of the modes, so this one takes `Network.resolvent` instead. The method is that
of Hairer & Wanner, Solving Ordinary Differential Equations II, Sec. IV.9.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from thermolearn.models.online.structured.motion import (
    Network,
    paired,
    path_cost,
    production,
    slow_production,
    split,
)
from thermolearn.models.online.theory.crossings import BESIDE
from thermolearn.models.online.theory.legs import Leg, factor

_ORDER = 8
_PARTS = np.arange(1, _ORDER + 1)  # a step is taken in 1, 2, ... equal parts, all at once
# By round and by way of parting: whether a part is left to take, and the share of the step done after it.
_TAKEN = _PARTS[:, None] <= _PARTS
_DONE = np.minimum(_PARTS[:, None] / _PARTS, 1.0)
_SHARES, _SHARE_OF_PART = np.unique(_DONE, return_inverse=True)
_MOST_STEPS = 5000  # towards one time
# Beyond these ln q learning is free of scale. The state stays there, and the rest is kept as its `level`.
_LOWEST, _HIGHEST = -100.0, 140.0
_SLOW = 1e-5  # a lag this small beside the response is taken from the speed
_HOP = 1e-10  # in ln q: from this close, a break is passed in one straight move


def _towards_zero(parts: np.ndarray) -> np.ndarray:
    """The weights that extrapolate results from these numbers of parts to infinitely many."""
    weights = np.zeros(_ORDER)
    weights[parts - 1] = [math.prod(n / (n - other) for other in parts if other != n) for n in parts]
    return weights


_BEST = _towards_zero(_PARTS)
_ERROR = _BEST - _towards_zero(_PARTS[1:])


class Lost(Exception):
    """The equations cannot be followed: F is not finite, or the weights diverge in a finite time."""


def steady_near(network: Network, nu: Any, guess: np.ndarray) -> np.ndarray:
    """The steady states at the rates ν[..., 1], by Newton's method. They are NaN unless all converge."""
    state = guess + np.zeros((*np.shape(nu)[:-1], 1, 1))
    for _ in range(12):
        change = network.resolvent(nu, state, 0.0)(network.velocity(nu, state)[0])
        state = state + change
        if not (remaining := distance(network, state, change)) > 1e-8:  # what is left is far smaller
            return state if remaining >= 0 else state * math.nan
    return state * math.nan


def distance(network: Network, state: np.ndarray, change: np.ndarray) -> float:
    """The size of a change: in v, and in R relative to a weight's own size."""
    (V, R), (widening, shift) = network.variances(state), split(np.abs(change))
    return float(np.max(widening + shift / np.sqrt(V + R * R)))


class _Step(NamedTuple):
    state: np.ndarray
    costs: np.ndarray
    steady: np.ndarray | None
    error: float  # in units of the tolerance


@dataclass
class Walk:
    """The learning modes on their way. The true v is the state's plus `level`, and R is scaled to match.

    `costs` are the non-adiabatic production and the path cost so far. The first is counted while `steady`
    holds the steady state of the present rate. The second needs none, and is counted if `counts_path`.
    """

    network: Network
    nu: float
    state: np.ndarray
    rtol: float = 1e-9
    level: float = 0.0
    steady: np.ndarray | None = None
    counts_path: bool = False

    def __post_init__(self) -> None:
        self.costs = np.zeros(2)
        self.least_production = 0.0
        self.size = self._size(self.state)  # the furthest from equilibrium so far, up to 1

    def enter(self, leg: Leg) -> None:
        """Begin a leg of the schedule. Its time `t` counts from its start."""
        self.leg, self.t = leg, 0.0
        self.step_size = 0.1 / max(self.fastest_rate(), 1 / min(leg.length, 1e12))

    def fastest_rate(self) -> float:
        velocity, diffusion = self.network.velocity(self.rate(self.t), self.state)
        V, _ = self.network.variances(self.state)
        return max(distance(self.network, self.state, velocity), np.max(diffusion / V), self.network.bath.k)

    def rate(self, t: Any) -> Any:
        return self.nu * factor(self.leg, t)

    def advance(self, until: float) -> None:
        """Go on to this time of the leg."""
        for _ in range(_MOST_STEPS):
            if self.t >= until:
                return
            self.step(until)
        raise Lost

    def step(self, until: float = math.inf) -> None:
        """Try one step, and choose the size of the next."""
        growth, h = self.growth() if self.level else 0.0, min(self.step_size, until - self.t)
        if growth * self.level < 0:  # on the way back, the level must not pass far beyond 0
            h = min(h, (abs(self.level) + 5) / abs(growth))
        if self.network.breaks.size and not self.level:
            h = self._short_of_a_break(h)
        if not (self.t + h > self.t and h > 1e-150):
            raise Lost
        step = self._try(replace(self.network, growth=growth) if growth else self.network, h)
        change = min(max(0.8 * (step.error + 1e-30) ** (-1 / _ORDER), 0.1), 10.0)
        if self._breaks_before(step.state).size:
            self.step_size = h / 2
            return
        if step.error > 1:
            self.step_size = h * change
            return
        self.step_size = h * change if h == self.step_size else max(h * change, self.step_size)
        self.t = until if h == until - self.t else self.t + h
        self.state, self.steady, self.costs = step.state, step.steady, self.costs + step.costs
        self.least_production = min(self.least_production, self.costs[0])
        self.size = max(self.size, self._size(self.state))
        self._rescale(self.level + growth * h)

    def _short_of_a_break(self, h: float) -> float:
        """No estimate of the error sees a switch late in a step. So steps close in on it, and hop over."""
        growth = self.growth()
        ahead = (self.network.breaks - self._log_q(self.state)) * np.sign(growth)
        gap = ahead[ahead > BESIDE / 2].min(initial=math.inf)
        if not gap < h * abs(growth) / 0.9:
            return h
        if gap > _HOP:
            return 0.9 * gap / abs(growth)
        self.state = self.state + self.velocity() * (gap + BESIDE) / abs(growth)
        if self.growth() * growth < 0:  # q is pushed onto the break from both sides
            raise Lost
        return self._short_of_a_break(h)

    def _breaks_before(self, state: np.ndarray) -> np.ndarray:
        """Those between the present state and this one."""
        if not (breaks := self.network.breaks).size:
            return breaks
        start, end = breaks - self._log_q(self.state), breaks - self._log_q(state)
        return breaks[(start * end < 0) & (np.abs(start) > BESIDE / 2)]

    def _log_q(self, state: np.ndarray) -> float:
        return float(np.log(self.network.L * self.network.field(*self.network.variances(state)).square))

    def growth(self) -> float:
        """q̇/q."""
        network = self.network
        (V, R), (v_dot, R_dot) = network.variances(self.state), split(self.velocity())
        return float((V * v_dot + 2 * R * R_dot) @ network.weights / network.field(V, R).square)

    def velocity(self) -> np.ndarray:
        return self.network.velocity(self.rate(self.t), self.state)[0]

    def _rescale(self, level: float) -> None:
        log_q = self._log_q(self.state)
        self.level = log_q + level - min(max(log_q + level, _LOWEST), _HIGHEST)
        if moved := level - self.level:
            v, R = split(self.state)
            self.state = paired(v + moved, R * math.exp(moved / 2))

    def _try(self, network: Network, h: float) -> _Step:
        part = h / _PARTS[:, None]
        nu = self.rate(self.t + h * _DONE[..., None])
        solve = network.resolvent(self.rate(self.t), self.state, 1 / part)
        changes = np.zeros((_ORDER + 1, _ORDER, *self.state.shape))  # since the step's start
        diffusion = np.ones((_ORDER, _ORDER, network.shares.size))
        velocity = np.zeros(changes.shape[1:])
        for i in range(_ORDER):
            velocity[i:], diffusion[i, i:] = network.velocity(nu[i, i:], self.state + changes[i, i:])
            changes[i + 1] = changes[i]
            changes[i + 1, i:] += solve(velocity)[i:]
        state = self.state + np.tensordot(_BEST, changes[-1], 1)
        costs, steady = self._costs(network, self.state + changes, diffusion, h)

        size = max(self.size, self._size(state))
        error = self._weighed(np.tensordot(_ERROR, changes[-1], 1), state, size)
        allowed_costs = 10 * self.rtol * (size**2 + np.abs(self.costs + costs @ _BEST))
        error = np.max([error, *np.abs(costs @ _ERROR) / allowed_costs])
        return _Step(state, costs @ _BEST, steady, error if error >= 0 else math.inf)

    def _costs(
        self, network: Network, states: np.ndarray, diffusion: np.ndarray, h: float
    ) -> tuple[np.ndarray, Any]:
        """Both costs of a step by way of parting it, and the steady state at its end."""
        steady, costs, way = self.steady, np.zeros((2, _ORDER)), np.nonzero(_TAKEN)[1]
        before, after = states[:-1][_TAKEN], states[1:][_TAKEN]
        if self.counts_path:
            costs[1] = np.bincount(way, path_cost(network, before, after, diffusion[_TAKEN], h / _PARTS[way]))
        if steady is None:
            return costs, None
        network, met = self.network, steady
        if self.leg.varies:
            on_the_way = steady_near(network, self.rate(self.t + h * _SHARES[:, None]), steady)
            met, steady = on_the_way[_SHARE_OF_PART.reshape(_DONE.shape)[_TAKEN]], on_the_way[-1]
        lag = self._slow_lag(met, (after - before) / (h / _PARTS[way])[:, None, None], h)
        produced = (
            production(network, before, after, met)
            if lag is None
            else slow_production(network, before, after, lag)
        )
        costs[0] = np.bincount(way, produced)
        return costs, steady

    def _slow_lag(self, met: np.ndarray, speed: np.ndarray, h: float) -> np.ndarray | None:
        """How far the steady states `met` in a step are ahead, if too little for a difference to keep."""
        if not self.leg.varies or self.network.bath.k * h < 1e3:
            return None
        nu = self.rate(self.t + h * _DONE[_TAKEN][:, None])
        lag = self.network.resolvent(nu, met, 0.0)(speed)
        return lag if distance(self.network, met, lag) < _SLOW * max(self.size, self._size(met[-1])) else None

    def _size(self, state: np.ndarray) -> float:
        V, R = self.network.variances(state)
        return min(max(float(np.max(np.abs(state[0]) + np.abs(R) / np.sqrt(V))), 1e-100), 1.0)

    def _weighed(self, error: np.ndarray, state: np.ndarray, size: float) -> float:
        """An error in units of the tolerance, which is relative to the response, however faint that is.

        An error in the weights' common scale is weighed apart. The forces along it nearly cancel as ρ → 1,
        and wholly in a runaway, so rounding adds up there.
        """
        network, (V, R), (v_error, R_error) = self.network, self.network.variances(state), split(error)
        field = network.field(V, R)
        in_scale = (V * v_error + 2 * R * R_error) @ network.weights / field.square
        scale_allowed = self.rtol * (size + abs(self.level) / 100) + 1e-12 * min(field.signal**2, 1e7)
        v_allowed = self.rtol * size + 1e-12 * abs(field.signal)
        R_allowed = self.rtol * (size * np.sqrt(V) + np.abs(R) / 100)
        others = paired((v_error - in_scale) / v_allowed, (R_error - in_scale * R / 2) / R_allowed)
        return np.maximum(abs(in_scale) / scale_allowed, np.abs(others).max())
