"""The potential Φ of the steady density exp(−N·Φ): the least action of a path from the steady state to x.

Paths from several starts descend on a coarse grid of times. Each distinct one is then refined by halving its
steps, and extrapolated to steps of length 0. The lowest counts only if at least two starts lead to it,
a late collapse has been tried or ruled out, and no unfinished descent has got below it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from thermolearn.learning.least_action.descent import Descent
from thermolearn.learning.least_action.hamiltonian import Hamiltonian, MeanMotion, evaluate
from thermolearn.learning.statuses import PATHS_DISAGREE, SOLVED, UNCONVERGED

# Relative, between two extrapolations. The value is a further one, and as a rule a hundred times closer.
TOLERANCE = 5e-6
# Where the error falls with the square of the step, to within this range of factors a halving, the later
# extrapolation is 15 times closer than the difference of the two. A single value may rely on part of that.
_SECOND_ORDER, _CREDIT = (3.7, 4.3), 8
# Of the action, before a descent's last step squares the error: for a single value, and for a precise one.
_DESCENT_RTOL, _PRECISE_DESCENT_RTOL = 2e-5, 1e-8
_DECAY_TOLERANCE = 5e-5  # the gradient of Φ converges more slowly than Φ
_NEGLIGIBLE = 1e-10  # an error in Φ, in units of the steady state's squared distance from equilibrium
_SAME_PATH = 2e-6  # two descents whose actions agree this well have found one minimum
# Within this share of the way to equilibrium Φ is quadratic, and the action mostly rounding.
_LINEAR_RANGE = 3e-4
_GAUSSIAN_RANGE = 1e-7  # at any amplitude, this distance is the relative error of the quadratic Φ

# The first grid of times. It is even in the logarithm of the time that is left.
_RELAXATION_TIMES = 30  # a path then leaves the steady state to within rounding
_FALL_TIMES = 3  # more times 1/k, for each unit by which a variable falls
_LAST_STEP = 0.3  # of the fastest time scale
_SEGMENTS_PER_E_FOLD = 2.2
_SEGMENTS_PER_FALL = 4  # further ones, for each unit by which an overlap falls
# With strong kicks there can be two least paths. An early one falls about as slowly as free weights decay.
# A late one stays near the steady state until kicks make it collapse. Either can be lower by a third.
# A start has a kind, and a speed in v and in r, from the slowest sensible, 0, to the fastest, 1.
_EARLY, _LATE = "early", "late"
_STARTS = (
    (_EARLY, 1.0, 0.0),
    (_LATE, 0.85, 0.85),
    (_EARLY, 0.0, 1.0),
    (_LATE, 0.5, 0.0),
    (_EARLY, 0.5, 0.5),
    (_LATE, 0.65, 0.65),
    (_EARLY, 0.0, 0.0),
    (_EARLY, 1.0, 1.0),
)
# A kick shrinks a variance only if its input lies along the weights. That takes the action 1/2 for each unit
# by which v falls. Late starts are slow to descend, and are left out once a path takes less than this share.
_COLLAPSE_ACTION = 0.4
_LATE_TRIES = 3  # if none of so many converges, the early ones decide
# A coarse grid underestimates the action of a steep path. So three starts are tried again with more nodes.
_FINER, _FINER_STARTS = 5, 3

_HOPELESS = 1.5  # an unfinished descent that is this many times above a solved one is not refined
_MAX_RESPACINGS, _MAX_HALVINGS = 5, 6
_UNDERESTIMATE = 3  # an action that rises by this factor on a finer grid was such an underestimate
_SHORT_SEGMENT = 0.15  # over such a change of a variable H is nearly quadratic, and any spacing will do
_WELL_SPACED = 0.02  # the relative change of the action at which respacing ends
_TRUSTED = 0.01  # after a relative change below this, three times that change bounds the error
_MAX_EXTRAPOLATION = 200  # in tolerances: two extrapolations over a larger change can agree by chance
_FIRST_ORDER = (1.5, 4)  # the factors by which an error shrinks, in one halving, that Aitken's rule is for


class Learner(NamedTuple):
    """A Hamiltonian whose variables are logarithms v of variances, and overlaps as r = arsinh(R/unit).

    Each r follows its v. All vanish in equilibrium. Without kicks a v falls at the rate 2k at most, and an r
    at the rate k.
    """

    hamiltonian: Hamiltonian
    is_overlap: np.ndarray  # by variable
    k: float


class Potential(NamedTuple):
    """Φ, and the rate at which it decays along the mean motion. Both are NaN unless it is `solved`."""

    status: str
    value: float = math.nan
    decay: float = math.nan


class _Start(NamedTuple):
    kind: str
    x: np.ndarray
    time_left: np.ndarray


class _Refined(NamedTuple):
    potential: Potential
    upper_bound: float = math.inf  # on Φ, from an unfinished descent with short steps


class _Goal(NamedTuple):
    last_step: float  # the scale of the steps of time near the end
    floor: float  # errors in Φ below this do not matter
    decay_floor: float
    velocity: np.ndarray | None  # at the end, if the rate of decay is wanted
    credit: float  # see _CREDIT


class _Path:
    """The path that descends from the nodes `x`, which run from the steady state to the end.

    `time_left` is given at each node, and the momenta `p` between them.
    """

    def __init__(self, descend: Descent, x: np.ndarray, time_left: np.ndarray, p: np.ndarray) -> None:
        self.descend, self.x, self.time_left, self.p = descend, x, time_left, p
        self.dt = time_left[:-1] - time_left[1:]
        self.converged, self.action, gradient = descend(x, self.dt, p)
        self.result = [self.action, *gradient]

    def halved(self) -> "_Path":
        """The new nodes follow the path's curvature, so that one Newton step is as a rule enough."""
        dt, n = self.dt[:, None], self.x.shape[1]
        change = dt / 4 * _slopes(np.concatenate([(self.x[1:] - self.x[:-1]) / dt, self.p], axis=1), dt)
        x, p = _with_midpoints(self.x), self.p.repeat(2, axis=0)
        x[1::2] -= dt / 2 * change[:, :n]
        p[::2] -= change[:, n:]
        p[1::2] += change[:, n:]
        return _Path(self.descend, x, _with_midpoints(self.time_left), p)

    def respaced(self, last_step: float) -> "_Path":
        """With half as many nodes again, spaced evenly in a mixture of length and the logarithm of time."""
        segments, log_time = 3 * len(self.p) // 2, np.log1p(self.time_left / last_step)
        lengths = np.sqrt(np.square(self.x[1:] - self.x[:-1]).sum(axis=1))
        measure = np.concatenate([[0], lengths.cumsum()]) / lengths.sum() + 1 - log_time / log_time[0]
        marks = np.arange(segments + 1) * (2 / segments)
        time_left = last_step * np.expm1(np.interp(marks, measure, log_time))
        time_left[0], time_left[-1] = self.time_left[0], 0
        x = np.stack([np.interp(-time_left, -self.time_left, column) for column in self.x.T], axis=1)
        p = self.p[np.searchsorted(measure, marks[1:] - 1 / segments) - 1]
        return _Path(self.descend, x, time_left, p)


def _with_midpoints(values: np.ndarray) -> np.ndarray:
    finer = np.empty((2 * len(values) - 1, *values.shape[1:]))
    finer[::2], finer[1::2] = values, (values[1:] + values[:-1]) / 2
    return finer


def _slopes(values: np.ndarray, dt: np.ndarray) -> np.ndarray:
    """Time derivatives of values by segment: the harmonic mean of both sides', which cannot overshoot."""
    between = (values[1:] - values[:-1]) / (dt[1:] + dt[:-1])
    before, after = np.concatenate([between[:1], between]), np.concatenate([between, between[-1:]])
    product = before * after
    return np.divide(4 * product, before + after, out=np.zeros(product.shape), where=product > 0)


def potential(
    learner: Learner, steady: np.ndarray, end: np.ndarray, with_decay: bool = False, precise: bool = False
) -> Potential:
    """Φ at the point `end`, for the stable fixed point `steady`. It is good to about 1e-6.

    Differences of Φ need it `precise`, to about 1e-8. The rate of decay takes longer still to converge, and
    is NaN unless it is asked for.
    """
    at_steady, at_end = MeanMotion.at(learner.hamiltonian, steady), MeanMotion.at(learner.hamiltonian, end)
    if not (at_steady.slowest_rate > 0 and math.isfinite(at_steady.fastest_rate + at_end.fastest_rate)):
        return Potential(UNCONVERGED)
    amplitude = min(1.0, math.hypot(*steady))
    if math.dist(end, steady) <= max(_LINEAR_RANGE * amplitude, _GAUSSIAN_RANGE):
        return _quadratic_potential(learner.hamiltonian, steady, at_steady.jacobian, end - steady)
    slow, fast = (
        min(at_steady.slowest_rate, learner.k),
        max(at_steady.fastest_rate, at_end.fastest_rate, learner.k),
    )
    floor = _NEGLIGIBLE * amplitude**2
    rtol, credit = (_PRECISE_DESCENT_RTOL, 1) if precise or with_decay else (_DESCENT_RTOL, _CREDIT)
    goal = _Goal(_LAST_STEP / fast, floor, floor * learner.k, at_end.velocity if with_decay else None, credit)
    descend = Descent(learner.hamiltonian, learner.is_overlap, rtol)
    variance_falls = (steady - end)[:-1][learner.is_overlap[1:]]
    collapse = _COLLAPSE_ACTION * variance_falls.min() if variance_falls.size else 0.0
    return _least(descend, _starts(learner, steady, end, slow, fast), goal, collapse)


def _least(descend: Descent, starts: Iterator[_Start], goal: _Goal, collapse: float) -> Potential:
    """The lowest potential to which the starts lead. No late path has an action below `collapse`."""
    refined: dict[float, _Refined] = {}  # by the action on the coarse grid
    found: list[Potential] = []
    least, solved_kinds, late_tries = Potential(UNCONVERGED, math.inf), set(), 0
    for kind, x, time_left in starts:
        if kind == _LATE and least.value < collapse:
            continue
        late_tries += kind == _LATE
        path = _Path(descend, x, time_left, np.zeros(x[1:].shape))
        if math.isfinite(path.action) and (path.converged or path.action < _HOPELESS * least.value):
            same = (action for action in refined if math.isclose(action, path.action, rel_tol=_SAME_PATH))
            if (action := next(same, path.action)) not in refined:
                refined[action] = _refine(path, goal)
            if (solution := refined[action].potential).status == SOLVED:
                found.append(solution)
                solved_kinds.add(kind)
                least = min(least, solution, key=lambda one: one.value)
        if descend.is_exhausted:
            return Potential(UNCONVERGED)
        if found and (least.value < collapse or len(solved_kinds) == 2 or late_tries >= _LATE_TRIES):
            slack = TOLERANCE * least.value + goal.floor
            is_undercut = any(one.upper_bound < least.value - slack for one in refined.values())
            if sum(one.value <= least.value + slack for one in found) >= 2 and not is_undercut:
                return least
    return Potential(PATHS_DISAGREE if len(found) > 1 else UNCONVERGED)


def _quadratic_potential(
    hamiltonian: Hamiltonian, steady: np.ndarray, jacobian: np.ndarray, offset: np.ndarray
) -> Potential:
    """Near the steady state ∇Φ = C⁻¹·offset, where the covariance C solves Lyapunov's equation."""
    from scipy.linalg import solve_continuous_lyapunov  # slow to import, and seldom needed

    _, _, noise = evaluate(hamiltonian, steady, 0.0)
    p = np.linalg.solve(solve_continuous_lyapunov(jacobian, -noise), offset)
    return Potential(SOLVED, p @ offset / 2, p @ noise @ p / 2)


def _starts(
    learner: Learner, steady: np.ndarray, end: np.ndarray, slow: float, fast: float
) -> Iterator[_Start]:
    """The curves of `_STARTS`: on a coarse grid of times, then on a finer one.

    Where a variance or an overlap falls far, no early start outruns its free decay, and the grid is finer for
    as long as that fall lasts.
    """
    is_overlap, k, offset, last_step = learner.is_overlap, learner.k, end - steady, _LAST_STEP / fast
    falls = np.maximum(np.where(is_overlap, np.abs(steady) - np.abs(end), -offset), 0)
    fastest = 1 / (1 / (2 * fast) + np.minimum(falls, 1) / np.where(is_overlap, k, 2 * k))
    slowest = np.minimum(slow / 2, fastest / 3)

    duration, overlap_fall = _RELAXATION_TIMES / slow + _FALL_TIMES * falls.max() / k, falls[is_overlap].max()
    log_time = np.linspace(0, math.log1p(duration / last_step), 100)
    fallen = -overlap_fall * np.expm1(-k * last_step * np.expm1(log_time) / (1 + overlap_fall))
    nodes = _SEGMENTS_PER_E_FOLD * log_time + _SEGMENTS_PER_FALL * fallen

    for fineness, starts in (1, _STARTS), (_FINER, _STARTS[:_FINER_STARTS]):
        marks = np.linspace(nodes[-1], 0, 1 + fineness * math.ceil(nodes[-1]))
        time_left = last_step * np.expm1(np.interp(marks, nodes, log_time))
        for kind, v_speed, r_speed in starts:
            speed, t = np.where(is_overlap, r_speed, v_speed), time_left[:, None]
            if kind == _LATE:  # each variable leaves the steady state exponentially
                x = steady + offset * np.exp(-t * slow * (fast / slow) ** speed)
            else:  # and then moves at a constant speed
                rate = slowest * (fastest / slowest) ** speed
                x = steady + np.sign(offset) * np.log1p(np.expm1(abs(offset)) * np.exp(-t * rate))
            x[0], x[-1] = steady, end
            yield _Start(kind, x, time_left)


def _refine(path: _Path, goal: _Goal) -> _Refined:
    """Space the nodes to suit the path, then halve its steps until the limit is plain."""
    is_fine = path.converged and np.abs(path.x[1:] - path.x[:-1]).max() < _SHORT_SEGMENT
    for _ in range(0 if is_fine else _MAX_RESPACINGS):
        before, path = path, path.respaced(goal.last_step)
        if not (path.converged or path.action < _UNDERESTIMATE * before.action) or path.descend.is_exhausted:
            return _Refined(Potential(UNCONVERGED))
        if path.converged and math.isclose(path.action, before.action, rel_tol=_WELL_SPACED):
            break
    results, upper_bound = [path.result], math.inf
    for _ in range(_MAX_HALVINGS):
        before, path = path, path.halved()
        if (change := abs(path.action - before.action)) < _TRUSTED * path.action:
            upper_bound = path.action + 3 * change
        if not (math.isfinite(path.action) and (before.converged or path.converged)):
            break
        results = [*results, path.result] if before.converged else [path.result]
        allowed = TOLERANCE * path.action + goal.floor
        if not path.converged or len(results) < 3 or change > _MAX_EXTRAPOLATION * allowed:
            continue
        for limit, error in _limits(np.array(results), goal.credit):
            if abs(error[0]) >= allowed:
                continue
            if goal.velocity is None:
                return _Refined(Potential(SOLVED, limit[0]))
            decay = -limit[1:] @ goal.velocity
            if abs(error[1:] @ goal.velocity) < _DECAY_TOLERANCE * decay + goal.decay_floor:
                return _Refined(Potential(SOLVED, limit[0], decay))
    return _Refined(Potential(UNCONVERGED), upper_bound)


def _limits(results: np.ndarray, credit: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Estimates for steps of length 0, each with its last change, from results at ever halved steps.

    On a smooth path the midpoint rule errs by even powers of the step, and Romberg's rule takes out two.
    AdaTron's path can end in a jump, one giant kick. The error then falls about as the step itself does,
    and Aitken's rule takes it out at the measured rate.
    """
    richardson = results[1:] + (results[1:] - results[:-1]) / 3
    changes = richardson[1:] - richardson[:-1]
    if len(changes) >= 3 and changes[-2:, 0].all():
        shrinks = changes[-3:-1, :1] / changes[-2:, :1]
        if ((shrinks > _FIRST_ORDER[0]) & (shrinks < _FIRST_ORDER[1])).all():
            earlier, later = richardson[-2:] + changes[-2:] / (shrinks - 1)
            yield later, later - earlier
    first, second, third = results[-3:, 0]
    is_second_order = (
        second != third and _SECOND_ORDER[0] < (first - second) / (second - third) < _SECOND_ORDER[1]
    )
    yield richardson[-1] + changes[-1] / 15, changes[-1] / (credit if is_second_order else 1)
