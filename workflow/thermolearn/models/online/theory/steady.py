"""Find the steady state that each cell reaches from its start.

A named algorithm has at most one fixed point, which `nullcline.py` finds. For a formula, k(Q) is scanned for
all of them, `survey.py` adds those at other overlaps, and their stability is tested. If several ends are
possible, eq. (45) is integrated to see which.
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.segments import CONSTANT_RATE
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import nullcline, scan
from thermolearn.models.online.theory.averages import ADATRON, QUADRATURE
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.integrator import at_last_corner, integrate
from thermolearn.models.online.theory.linearisation import relaxation_rates
from thermolearn.models.online.theory.nullcline import Q_INFINITE, Q_VANISHING
from thermolearn.models.online.theory.survey import survey

_DOUBLINGS = 20  # a trajectory is followed for up to 2²⁰/k to see where it ends
_V_RUNAWAY, _V_VANISHED = 100, -300  # beyond these v it has passed every fixed point that is sought
_CAPTURED = 1e-4  # this close to a stable fixed point, it will end there
_SMALLEST_Q = np.exp([-50, -70])
_ON_NULLCLINE = 1e-6  # of k: more growth is left where false position ends on a jump between two overlaps
_SAME_OVERLAP = 1e-9  # between the two smallest Q, if ρ has a limit as the weights vanish


class SteadyState(NamedTuple):
    """Arrays over cells, or the values of one.

    In a runaway v is ∞ and u is its limit. At temperature 0 the weights can shrink to nothing: v is −∞.
    """

    status: Any
    v: Any = math.nan
    u: Any = math.nan

    @classmethod
    def filled(cls, count: int, status: str, v: float = math.nan, u: float = math.nan) -> "SteadyState":
        return cls(np.full(count, status, object), np.full(count, v), np.full(count, u))

    @property
    def exists(self) -> Any:
        return np.isfinite(self.v)

    def at(self, index: Any) -> "SteadyState":
        return SteadyState._make([values[index] for values in self])

    def put(self, index: Any, other: "SteadyState") -> None:
        for values, new in zip(self, other, strict=True):
            values[index] = new


_UNCONVERGED = SteadyState(statuses.UNCONVERGED)


def steady(setup: Setup) -> SteadyState:
    """`steady_states` of one cell."""
    return steady_states(Cells.of(setup)).at(0)


def steady_states(cells: Cells) -> SteadyState:
    """Where the weights end under a schedule that settles. Without a potential they need not end anywhere."""
    ends, bath = SteadyState.filled(len(cells), statuses.STEADY, 0.0, 0.0), cells.bath
    settled = cells.at_constant_rate(cells.final_factor)
    ends.put(bath.k == 0, SteadyState(statuses.NO_POTENTIAL))
    if (learns := (bath.k > 0) & (settled.nu > 0)).any():
        if cells.compiled_algorithm.method == QUADRATURE:
            ends.put(learns, _of_formula(cells[learns], settled[learns]))
        else:
            ends.put(learns, _of_named_algorithm(settled[learns]))
    for i in np.flatnonzero((bath.k > 0) & (settled.nu == 0) & (bath.temperature == 0)):
        ends.put(i, _after_free_decay(cells[[i]]))
    return ends


def _of_named_algorithm(cells: Cells) -> SteadyState:
    root = nullcline.only_fixed_point(cells)
    ends = SteadyState(np.full(len(cells), statuses.STEADY, object), root.v, root.u)
    Q = cells.bath.unit * np.exp(root.q)
    if (escaped := (Q >= Q_INFINITE) & (root.growth > 0)).any():
        ends.put(escaped, _runaway(cells[escaped]))
    vanished = (Q <= Q_VANISHING) & (root.growth < 0)  # only an F that vanishes with Q lets that happen
    ends.v[vanished] = -math.inf if cells.compiled_algorithm.method == ADATRON else math.nan
    ends.put(np.isnan(ends.v), _UNCONVERGED)
    return ends


def _runaway(cells: Cells) -> SteadyState:
    """ρ settles at the root of (101b) without its first term."""
    return SteadyState(statuses.RUNAWAY, math.inf, nullcline.at(cells, Q_INFINITE).u)


def _after_free_decay(cell: Cells) -> SteadyState:
    """With neither noise nor learning the weights shrink, and keep the direction that they had by then."""
    u = 0.0 if cell.teacher.drift else at_last_corner(cell).u[0]
    return SteadyState(statuses.STEADY, -math.inf, u) if math.isfinite(u) else _UNCONVERGED


def _stiffness_at(setup: Setup, log_Q: np.ndarray) -> np.ndarray:
    """k(Q) is the growth without a potential, so all stiffnesses share it. The setup's k is 0."""
    return nullcline.at(Cells.of(setup, Q0=np.ones(log_Q.size)), np.exp(log_Q)).growth


@lru_cache(maxsize=8192)
def _stiffness_at_first_samples(setup: Setup) -> np.ndarray:
    return _stiffness_at(setup, scan.first_samples(setup.algorithm))


class _Attractors(NamedTuple):
    """What the scan of k(Q) says of one cell."""

    brackets: np.ndarray  # rows of two ln Q, between which growth turns into decay
    others: list[tuple[float, float]]  # (v, u) of the fixed points of all branches, if there are several
    has_several_branches: bool
    on_breaks: int  # the number of breaks onto which Q is pushed from both sides
    escapes: bool  # the largest weights grow
    vanishes: bool  # the smallest shrink
    complete: bool  # the averages exist up to the largest Q


def _attractors(setup: Setup, row: Any) -> _Attractors:
    """The setup has the row's rate and temperature, and k = 0."""
    k, unit = float(row["k"]), float(row["unit"])
    stiffness, branches = _stiffness_at_first_samples(setup), survey(setup)
    brackets = scan.falls(
        lambda log_Q: scan.excess(_stiffness_at(setup, log_Q), k),
        scan.first_samples(setup.algorithm),
        scan.excess(stiffness, k),
    )
    others = branches.fixed_points(k) if branches.has_several_branches else []
    known, is_on_break = np.isfinite(stiffness), scan.is_on_break(brackets)
    grows = stiffness[known] > k
    return _Attractors(
        brackets[~is_on_break],
        [(log_Q - math.log(unit * math.cosh(x) ** 2), math.sinh(x)) for log_Q, x in others],
        branches.has_several_branches,
        on_breaks=int(is_on_break.sum()),
        # Where the averages end early, only a k(Q) that is already rising is evidence of a runaway.
        escapes=bool(grows.size > 1 and grows[-1] and (known[-1] or np.diff(stiffness[known])[-1] > 0)),
        vanishes=bool(known[0] and not grows[0]),
        complete=bool(known[-1]),
    )


def _of_formula(cells: Cells, settled: Cells) -> SteadyState:
    """`settled` are the same cells at their final rates."""
    scans: dict[int, _Attractors] = {}
    for i, row in enumerate(settled.rows):
        setup = replace(settled.setup, nu=float(row["nu"]), temperature=float(row["temperature"]))
        with suppress(SolverError):
            scans[i] = _attractors(setup, row)
    owners, v, u = _fixed_points(settled, scans)
    is_stable = relaxation_rates(settled[owners], v, u)[0] > 0
    ends = SteadyState.filled(len(cells), statuses.UNCONVERGED)
    for i, possible in scans.items():
        own = np.flatnonzero(owners == i)
        if np.isnan(v[own]).any():
            continue
        stable = [(v[j], u[j]) for j in own if is_stable[j]]
        is_plain = not (possible.vanishes or possible.on_breaks)
        if is_plain and len(stable) == 1 and not possible.escapes:
            ends.put(i, SteadyState(statuses.STEADY, *stable[0]))
        elif is_plain and possible.escapes and possible.complete and not own.size:
            ends.put([i], _runaway(settled[[i]]))
        else:
            ends.put([i], _end_reached(cells[[i]], settled[[i]], stable, possible))
    return ends


def _fixed_points(settled: Cells, scans: dict[int, _Attractors]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct fixed points at which k(Q) falls: the index of each one's cell, and its v and u."""
    owners = np.array([i for i, possible in scans.items() for _ in possible.brackets], int)
    brackets = np.reshape([one for possible in scans.values() for one in possible.brackets], (-1, 2))
    roots = nullcline.fixed_between(settled[owners], *np.exp(brackets).T)
    is_on_jump = np.abs(roots.growth) > _ON_NULLCLINE * settled.bath.k[owners]
    points = [
        (i, v, u)
        for i, v, u, jumps in zip(owners, roots.v, roots.u, is_on_jump, strict=True)
        if not (jumps and scans[i].has_several_branches)
    ]
    for i, possible in scans.items():
        for other in possible.others:
            if not any(owner == i and _is_at(other, (v, u)) for owner, v, u in points):
                points.append((i, *other))
    owners, v, u = np.reshape(points, (-1, 3)).T
    return owners.astype(int), v, u


def _is_at(state: tuple[float, float], point: tuple[float, float]) -> bool:
    return abs(state[0] - point[0]) + abs(state[1] - point[1]) / (1 + abs(point[1])) < _CAPTURED


def _end_reached(
    cell: Cells, settled: Cells, stable: list[tuple[float, float]], possible: _Attractors
) -> SteadyState:
    """With more than one possible end, follow the trajectory until it is plain which one it reaches."""
    state = at_last_corner(cell)
    for doubling in range(_DOUBLINGS):
        state = integrate(settled, CONSTANT_RATE, state, 2.0**doubling / cell.bath.k).end
        if np.isnan(state.v[0]) and possible.on_breaks:
            break
        if not state.v[0] < _V_RUNAWAY:
            return _runaway(settled) if possible.escapes else _UNCONVERGED
        if possible.vanishes and state.v[0] < _V_VANISHED:
            return _vanished(settled)
        for point in stable:
            if _is_at((state.v[0], state.u[0]), point):
                is_alone = len(stable) + possible.on_breaks == 1
                return SteadyState(statuses.STEADY if is_alone else statuses.MULTISTABLE, *point)
    return _UNCONVERGED


def _vanished(cell: Cells) -> SteadyState:
    """ρ settles as in a runaway, provided that F is then proportional to the weights' size."""
    small, smallest = (nullcline.at(cell, Q) for Q in _SMALLEST_Q)
    if np.allclose(np.tanh(small.x), np.tanh(smallest.x), rtol=0, atol=_SAME_OVERLAP):
        return SteadyState(statuses.STEADY, -math.inf, smallest.u)
    return _UNCONVERGED
