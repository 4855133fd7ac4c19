"""Where a cell ends, whether that state is stable, and which other state competes with it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import Flow, State, Stuck, quietly, runaway_size, start

_TOLERANCE = 1e-8  # of the path from the cell's own start; Newton's method then polishes its end
_ROUGH = 1e-6  # of the paths from other starts
_RESTING = 1e-5  # a path that moves less than this while its time grows by half may have arrived
_EQUAL = 1e-6  # of Q: entries that differ by less count as equal
_CANCELLING = -0.5  # the correlation of two students that form a pair


class End(NamedTuple):
    """`state` is None if the weights run away or do not settle."""

    state: State | None
    phase: str
    status: str
    relaxation_rate: float = math.nan
    other_phase: str = "none"


def steady(setup: Setup) -> End:
    """The end of the cell's own path. A saddle gets the phase it leads to, and a stable state any rival's."""
    end = settle(setup, start(setup), _TOLERANCE)
    if end.status == "saddle" and end.state:
        return end._replace(other_phase=_follow(setup, _nudged(end.state), _ROUGH).phase)
    if end.status == "steady" and setup.nu:
        for other in _other_starts(setup, end.phase):
            rival = _follow(other, start(other), _ROUGH)
            if rival.phase != end.phase and _judged(other, rival).status in ("steady", "runaway"):
                return end._replace(status="multistable", other_phase=rival.phase)
    return end


def settle(setup: Setup, state: State, tolerance: float) -> End:
    return _judged(setup, _follow(setup, state, tolerance))


def _follow(setup: Setup, state: State, tolerance: float) -> End:
    """Integrate until the path rests at a fixed point that attracts it, and not at a passing plateau."""
    too_large = runaway_size(setup)
    flow = Flow(setup, state.symmetry, 10 * too_large)
    y = state.symmetry.pack(state.V, state.R)
    path, found = flow.path(y, tolerance), None
    with quietly(), suppress(Stuck):
        for t in flow.times(1.5):
            before, y = y, path(t)
            if flow.size(y) > too_large:
                return End(None, "runaway", "runaway")
            if flow.has_learnt(y):  # surplus units arrive as a power of time, too slowly for Newton's method
                found = flow.fixed_point_near(y) or (y, True)
                break
            resting = (np.abs(y - before) < _RESTING * flow.scales(y)).all()
            found = flow.fixed_point_near(y) if resting else None
            if found and found[1]:
                break
    if found is None:
        return End(None, "unknown", "unconverged")
    end = flow.state(found[0])
    return End(end, phase(end), "at rest")


def _judged(setup: Setup, end: End) -> End:
    """With the status that the Jacobian of the full equations gives, symmetry-breaking modes included."""
    if end.state is None:
        return end
    symmetry = end.state.symmetry.loosened()
    jacobian, precision = Flow(setup, symmetry).jacobian(symmetry.pack(end.state.V, end.state.R))
    rate = -np.linalg.eigvals(jacobian).real.max() + 0.0
    resolved = abs(rate) > precision * np.abs(jacobian).max()
    return end._replace(
        status="marginal" if not resolved else "steady" if rate > 0 else "saddle", relaxation_rate=rate
    )


def phase(state: State) -> str:
    Q, R = state.Q, state.R
    norms = np.diag(Q)
    overlaps, equal = Q[np.triu_indices_from(Q, 1)], _EQUAL * max(norms.max(), 1e-12)
    alike = np.ptp(norms) <= equal and (overlaps.size == 0 or np.ptp(overlaps) <= equal)
    if not alike and (_CANCELLING * np.sqrt(np.abs(np.outer(norms, norms))) > Q + equal).any():
        return "paired"
    if np.ptp(R, axis=1).max() > math.sqrt(_EQUAL * equal):
        return "specialised"
    return "symmetric" if alike else "uneven"


def _nudged(state: State) -> State:
    """Pushed off a saddle in no special direction, as a finite network's fluctuations would push it."""
    symmetry = state.symmetry.loosened()
    push = np.random.default_rng(0).standard_normal(len(symmetry.orbits.entries))
    _, direction = symmetry.unpack(push)
    return State(symmetry, state.V, state.R + 1e-3 * math.sqrt(state.Q.max()) * direction)


def _other_starts(setup: Setup, own_phase: str) -> Iterator[Setup]:
    """One start inside each other phase that these units can have."""
    plain = replace(setup, R0=0.0, Q0=1.0, pair_seed=0.0)
    if own_phase != "symmetric":
        yield plain
    if own_phase != "specialised" and min(setup.students, setup.teachers) > 1:
        yield replace(plain, R0=0.95)
    if own_phase != "paired" and setup.activation == "erf" and setup.students > 2:
        yield replace(plain, Q0=20.0, pair_seed=0.95)
    if setup.activation == "relu":
        yield replace(plain, Q0=runaway_size(setup))
