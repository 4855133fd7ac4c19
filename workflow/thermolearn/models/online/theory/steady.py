"""The steady state that each cell reaches from its start."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.breaks import breaks_in_Q
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline
from thermolearn.models.online.theory.averages import ADATRON, QUADRATURE
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.integrator import at_last_corner, integrate
from thermolearn.models.online.theory.legs import FOREVER
from thermolearn.models.online.theory.linear import relaxation_rates
from thermolearn.models.online.theory.nullcline import Q_INFINITE, Q_VANISHING

# Where a formula's fixed points are sought. Two that lie within one step of each other are missed.
_LOG_Q = np.r_[-70, -50, -35, -25, -18, -14, np.arange(-11, 18, 0.3), 19, 21, 24, 28, 33, 40, 50, 65, 90, 120]
_Q = np.exp(_LOG_Q)


class Steady(NamedTuple):
    """Arrays over cells, or the values of one.

    In a runaway v is ∞ and u is its limit. At temperature 0 the weights can shrink to nothing: v is −∞.
    """

    status: Any
    v: Any = math.nan
    u: Any = math.nan

    @classmethod
    def alike(cls, count: int, status: str, v: float = math.nan, u: float = math.nan) -> "Steady":
        return cls(np.full(count, status, object), np.full(count, v), np.full(count, u))

    @property
    def exists(self) -> Any:
        return np.isfinite(self.v)

    def at(self, index: Any) -> "Steady":
        return Steady._make([values[index] for values in self])

    def put(self, index: Any, other: "Steady") -> None:
        for values, new in zip(self, other, strict=True):
            values[index] = new


def steady(setup: Setup) -> Steady:
    """`steady_states` of one cell."""
    return steady_states(Cells.of(setup)).at(0)


def steady_states(cells: Cells) -> Steady:
    """Where the weights end under a schedule that settles. Without a potential they need not end anywhere."""
    ends, held, bath = (
        Steady.alike(len(cells), "steady", 0.0, 0.0),
        cells.held_at(cells.final_factor),
        cells.bath,
    )
    ends.put(bath.k == 0, Steady("no_potential"))
    if (learns := (bath.k > 0) & (held.nu > 0)).any():
        named = cells.lesson.method != QUADRATURE
        ends.put(learns, _only_root(held[learns]) if named else _of_formula(cells[learns], held[learns]))
    for i in np.flatnonzero((bath.k > 0) & (held.nu == 0) & (bath.temperature == 0)):
        ends.put(i, _left_alone(cells[[i]]))
    return ends


def _only_root(cells: Cells) -> Steady:
    """For the named algorithms k(Q) equals k at most once."""
    root = nullcline.only_fixed_point(cells)
    ends = Steady(np.full(len(cells), "steady", object), root.v, root.u)
    Q = cells.bath.unit * np.exp(root.q)
    if (escaped := (Q >= Q_INFINITE) & (root.growth > 0)).any():
        ends.put(escaped, _runaway(cells[escaped]))
    vanished = (Q <= Q_VANISHING) & (root.growth < 0)  # only an F that vanishes with Q lets that happen
    ends.v[vanished] = -math.inf if cells.lesson.method == ADATRON else math.nan
    ends.put(np.isnan(ends.v), Steady("unconverged"))
    return ends


def _runaway(cells: Cells) -> Steady:
    """ρ settles at the root of (101b) without its first term."""
    return Steady("runaway", math.inf, nullcline.at(cells, Q_INFINITE).u)


def _left_alone(cell: Cells) -> Steady:
    """With neither noise nor learning the weights shrink, and keep the direction that they had by then."""
    u = 0.0 if cell.teacher.drift else at_last_corner(cell).u[0]
    return Steady("steady", -math.inf, u) if math.isfinite(u) else Steady("unconverged")


@lru_cache(maxsize=8192)
def _stiffness(algorithm: Algorithm, teacher: Teacher, nu: float, temperature: float) -> np.ndarray:
    """k(Q), which all stiffnesses share: it is the growth without a potential."""
    free = Setup(algorithm, 0.0, nu, teacher=teacher, temperature=temperature)
    return nullcline.at(Cells.of(free, Q0=np.ones(_Q.size)), _Q).growth


@lru_cache(maxsize=8192)
def _stiffness_at_breaks(
    algorithm: Algorithm, teacher: Teacher, nu: float, temperature: float
) -> tuple[np.ndarray, np.ndarray]:
    """Values of Q on both sides of each place where the formula switches with Q, and k(Q) there."""
    Q = np.outer(breaks_in_Q(algorithm, _Q[-1]), [1 - 1e-13, 1 + 1e-13]).ravel()
    free = Setup(algorithm, 0.0, nu, teacher=teacher, temperature=temperature)
    return Q, nullcline.at(Cells.of(free, Q0=np.ones(Q.size)), Q).growth if Q.size else Q


class _Survey(NamedTuple):
    """What k(Q) says of one cell's possible ends."""

    brackets: list[tuple[float, float]]  # of Q, where growth turns into decay
    escapes: bool  # the largest weights grow
    vanishes: bool  # the smallest shrink
    complete: bool  # the averages exist up to the largest Q
    trapped: bool  # a narrow window in Q holds an end that the brackets miss, and a time step might too


def _survey(cells: Cells, row: Any) -> _Survey:
    model = cells.algorithm, cells.teacher, float(row["nu"]), float(row["temperature"])
    stiffness = _stiffness(*model)
    known = np.isfinite(stiffness)
    Q, grows = _Q[known], stiffness[known] > row["k"]
    brackets = [(Q[i], Q[i + 1]) for i in np.flatnonzero(grows[:-1] & ~grows[1:])]
    # Where the averages end early, only a k(Q) that is already rising is evidence of a runaway.
    escapes = bool(grows.size > 1 and grows[-1] and (known[-1] or np.diff(stiffness[known])[-1] > 0))
    beside, there = _stiffness_at_breaks(*model)
    finer = np.append(grows, there[np.isfinite(there)] > row["k"])
    finer = finer[np.argsort(np.append(Q, beside[np.isfinite(there)]))]
    trapped = bool(np.sum(finer[:-1] & ~finer[1:]) > len(brackets))
    return _Survey(brackets, escapes, bool(known[0] and not grows[0]), bool(known[-1]), trapped)


def _of_formula(cells: Cells, held: Cells) -> Steady:
    """`held` are the same cells at their final rates."""
    surveys = [_survey(held, row) for row in held.rows]
    counts = [len(survey.brackets) for survey in surveys]
    candidates = held[np.repeat(np.arange(len(cells)), counts)]
    low, high = np.reshape([bracket for survey in surveys for bracket in survey.brackets], (-1, 2)).T
    roots = nullcline.fixed_between(candidates, low, high)
    v, u = roots.v, roots.u
    is_stable = relaxation_rates(candidates, v, u)[0] > 0
    ends = Steady.alike(len(cells), "unconverged")
    for i, (survey, last) in enumerate(zip(surveys, np.cumsum(counts), strict=True)):
        own = range(last - counts[i], last)
        stable = [(v[j], u[j]) for j in own if is_stable[j]]
        if survey.trapped or np.isnan(v[own.start : own.stop]).any():
            continue
        if len(stable) == 1 and not (survey.escapes or survey.vanishes):
            ends.put(i, Steady("steady", *stable[0]))
        elif survey.escapes and survey.complete and not (own or survey.vanishes):
            ends.put([i], _runaway(held[[i]]))
        else:
            ends.put([i], _reached(cells[[i]], held[[i]], stable, survey))
    return ends


def _reached(cell: Cells, held: Cells, stable: list[tuple[float, float]], survey: _Survey) -> Steady:
    """With more than one possible end, follow the trajectory until it is plain which."""
    state = at_last_corner(cell)
    for attempt in range(20):
        state = integrate(held, FOREVER, state, 2.0**attempt / cell.bath.k).end
        if not state.v[0] < 100:
            return _runaway(held) if survey.escapes else Steady("unconverged")
        if survey.vanishes and state.v[0] < -300:
            return _vanished(held)
        for v, u in stable:
            if abs(state.v[0] - v) + abs(state.u[0] - u) / (1 + abs(u)) < 1e-4:
                return Steady("multistable" if len(stable) > 1 else "steady", v, u)
    return Steady("unconverged")


def _vanished(cell: Cells) -> Steady:
    """ρ settles as in a runaway, provided that F is then proportional to the weights' size."""
    x, smaller = (nullcline.at(cell, Q) for Q in (_Q[1], _Q[0]))
    if np.allclose(np.tanh(x.x), np.tanh(smaller.x), rtol=0, atol=1e-9):
        return Steady("steady", -math.inf, smaller.u)
    return Steady("unconverged")
