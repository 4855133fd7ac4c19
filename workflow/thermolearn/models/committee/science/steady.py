"""Where a cell ends, whether that state is stable, and which other state competes with it.

The eigenvalues of the Jacobian of the full equations decide the stability of a path's end. Other starts then
look for a second stable state. A vanishing seed leaves the path as it is without one, up to its plateau. If
that is a saddle, the path goes on from there with a faint seed. A graded seed can decay into rounding, so it
is renewed at any saddle on the way to the long-time values.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from thermolearn.learning import statuses
from thermolearn.models.committee.parameters import Setup, seed_pattern
from thermolearn.models.committee.science.flow import Flow, State, runaway_size, start
from thermolearn.models.committee.science.path import (
    PRECISE,
    ROUGH,
    Path,
    Precision,
    follow,
    joined,
    other_end,
)
from thermolearn.models.committee.science.symmetry import Symmetry

_FAINT_SEED = 1e-6  # of √Q; far above the solver's error, while the cost that it saves is of its square
_RENEWALS = 3  # of a graded seed; a path that is still on a saddle then says so
_PERTURBATION = 1e-3  # of √Q; it leaves a saddle along its unstable modes, far above a rough path's error

_EQUAL = 1e-6  # of Q; entries that differ by less count as equal, as a fixed point is good to about 1e-8
_SMALLEST_Q = 1e-12  # weights that have vanished are compared on this scale
_PAIRED_CORRELATION = -0.5  # two students whose correlation is lower form a pair


class End(NamedTuple):
    """The judgement of a path's end. `other_phase` is where a saddle leads, or a second stable state's."""

    phase: str
    status: str
    relaxation_rate: float = math.nan
    other_phase: str = "none"


def course(setup: Setup, times: np.ndarray) -> tuple[Path, End]:
    """The cell's path, with the states at these times."""
    path, final = follow(setup, start(setup), times), setup.at_final_rate()
    return path, _with_rival(final, path, _judged(final, path))


def whole_path(setup: Setup, precision: Precision = PRECISE) -> tuple[Path, End]:
    """The cell's path for its long-time values. Without costs only its end counts, and no rival is sought."""
    path, final = follow(setup, start(setup), precision=precision), setup.at_final_rate()
    if setup.has_vanishing_seed and path.status == statuses.UNCONVERGED and not setup.has_equilibrium:
        # Without a potential the weights can grow for ever on the plateau, but any seed still leaves it.
        return whole_path(replace(setup, R0=_FAINT_SEED * math.sqrt(setup.Q0)), precision)
    end = _judged(final, path)
    for graded in _later_seeds(setup):
        if end.status != statuses.SADDLE or not path.end:
            break
        path = joined(path, follow(final, _seeded(path.end, setup, graded), precision=precision))
        end = _judged(final, path)
    return path, _with_rival(final, path, end) if precision.with_costs else end


def _later_seeds(setup: Setup) -> list[bool]:
    """For each saddle that a path may leave, whether its faint seed is graded."""
    renewals = _RENEWALS if setup.start == "graded" and setup.R0 != 0 else 0
    return [setup.is_graded] * setup.has_vanishing_seed + [True] * renewals


def _judged(setup: Setup, path: Path) -> End:
    """The phase, and the status by the Jacobian of the full equations, symmetry-breaking modes too."""
    if path.end is None:
        return End("runaway" if path.status == statuses.RUNAWAY else "unknown", path.status)
    flow = Flow(setup, path.end.symmetry.broken())
    jacobian, precision = flow.jacobian(y := flow.pack(path.end))
    rate = -np.linalg.eigvals(jacobian).real.max() + 0.0  # adding 0 turns −0 into 0
    resolved = abs(rate) > precision * np.abs(jacobian).max()
    if rate < 0 and flow.has_learnt(y):  # it stopped short of a valley of perfect students
        resolved = False
    status = statuses.STEADY if rate > 0 else statuses.SADDLE
    return End(phase(path.end), status if resolved else statuses.MARGINAL, rate)


def _with_rival(setup: Setup, path: Path, end: End) -> End:
    """The end with its `other_phase`. A second stable state, also of the same phase, makes it multistable."""
    if end.status == statuses.SADDLE and path.end:
        beyond = follow(setup, _perturbed(path.end, setup), precision=ROUGH)
        return end._replace(other_phase=phase(beyond.end) if beyond.end else _judged(setup, beyond).phase)
    is_linear = setup.activation == "linear" and not setup.is_trained  # then the flow has one fixed point
    if end.status == statuses.STEADY and path.end and setup.nu and not is_linear:
        for other in _other_starts(setup, end.phase):
            if not (rival := other_end(other, start(other), path.end)):
                continue
            if (judged := _judged(other, rival)).status in (statuses.STEADY, statuses.RUNAWAY):
                return end._replace(status=statuses.MULTISTABLE, other_phase=judged.phase)
    return end


def phase(state: State) -> str:
    """The word for a state: paired, specialised, symmetric or uneven."""
    Q, R = state.Q, state.R
    norms = np.diag(Q)
    overlaps, equal = Q[np.triu_indices_from(Q, 1)], _EQUAL * max(norms.max(), _SMALLEST_Q)
    alike = np.ptp(norms) <= equal and (overlaps.size == 0 or np.ptp(overlaps) <= equal)
    if not alike and (_PAIRED_CORRELATION * np.sqrt(np.abs(np.outer(norms, norms))) > Q + equal).any():
        return "paired"
    if np.ptp(R, axis=1).max() > math.sqrt(_EQUAL * equal):
        return "specialised"
    return "symmetric" if alike else "uneven"


def _seeded(state: State, setup: Setup, graded: bool) -> State:
    """The state with a faint seed added to R."""
    K, M = state.R.shape
    symmetry = Symmetry.none(K, M) if graded else Symmetry.of_start(K, M, True, setup.pair_seed > 0)
    seed = _FAINT_SEED * math.sqrt(state.Q.max()) * seed_pattern(K, M, graded)
    return state._replace(symmetry=symmetry, R=state.R + seed)


def _perturbed(state: State, setup: Setup) -> State:
    """The state with a small random change of R, such as a finite network's fluctuations would make."""
    flow = Flow(setup, state.symmetry.broken())
    push = flow.state(np.random.default_rng(0).standard_normal(flow.entries))
    return state._replace(
        symmetry=flow.symmetry, R=state.R + _PERTURBATION * math.sqrt(state.Q.max()) * push.R
    )


def _other_starts(setup: Setup, own_phase: str) -> Iterator[Setup]:
    """One start inside each other phase that these units can have. It may end in any phase."""
    v0 = setup.teacher_weights if setup.is_trained else setup.v0
    plain = replace(setup, R0=0.0, Q0=1.0, pair_seed=0.0, v0=v0, start="plain")
    can_specialise = min(setup.students, setup.teachers) > 1 and setup.activation != "linear"
    if own_phase != "symmetric" or not can_specialise:
        yield plain
    if own_phase != "specialised" and can_specialise:
        yield replace(plain, R0=0.95)
    if own_phase != "paired" and setup.activation == "erf" and setup.students > 2:
        yield replace(plain, Q0=20.0, pair_seed=0.95)
    if setup.activation == "relu" and not setup.is_trained:  # a trained layer shrinks instead
        yield replace(plain, Q0=runaway_size(setup))
