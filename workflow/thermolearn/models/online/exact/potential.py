"""The potential Φ of the steady density exp(−N·Φ): the least action of a path from the steady state to x.

Paths from several starts descend on a coarse grid of times. Each distinct one is then refined by halving its
steps, and extrapolated to steps of length 0. The lowest counts only if at least two starts lead to it,
and no unfinished descent has got below it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_continuous_lyapunov

from thermolearn.models.online.exact.descent import descend
from thermolearn.models.online.exact.hamiltonian import Linear
from thermolearn.models.online.exact.kicks import Learner

SOLVED, UNCONVERGED, PATHS_DISAGREE = "solved", "unconverged", "paths_disagree"

# Relative, between two extrapolations. The value is a further one, and as a rule much closer.
TOLERANCE = 5e-6
_DECAY_TOLERANCE = 5e-5
# Within this share of the way to equilibrium Φ is quadratic, and the action mostly rounding.
_LINEAR_RANGE = 3e-4
_RELAXATION_TIMES = 30
_SEGMENTS_PER_E_FOLD = 2.2
_SEGMENTS_PER_FALL = 4  # further ones, for each unit by which r falls
_MOST_RESPACINGS = 5
_MOST_HALVINGS = 6
_MOST_STEPS = 80
# How quickly each start moves in v and in r, from the slowest sensible rate, 0, to the fastest, 1.
_STARTS = ((0.5, 0.5), (0.0, 1.0), (1.0, 0.0), (0.0, 0.0), (1.0, 1.0), (0.25, 0.75), (0.75, 0.25))
_FEWEST_STARTS = 3
_FINER = 5  # times as many nodes for the last starts: on a steep way a coarse grid has false short cuts


class Potential(NamedTuple):
    """Φ, and the rate at which it decays along eq. (45). Both are NaN unless the status is `SOLVED`."""

    status: str
    value: float = math.nan
    decay: float = math.nan


class _Descent(NamedTuple):
    potential: Potential
    upper_bound: float = math.inf  # on Φ, from an unfinished descent with short steps


class _Goal(NamedTuple):
    shortest: float  # the scale of the steps of time near the end
    floor: float  # errors in Φ below this do not matter
    velocity: np.ndarray | None  # at the end, if the rate of decay is wanted


class _Path:
    """The path that descends from the nodes `x`, which run from the steady state to the end.

    `left` is the time that is left at each node, and `p` are the momenta between them. For `careful`, see
    `expand`.
    """

    def __init__(
        self, learner: Learner, x: np.ndarray, left: np.ndarray, p: np.ndarray, careful: bool
    ) -> None:
        self.learner, self.x, self.left, self.p, self.careful = learner, x, left, p, careful
        dt = left[:-1] - left[1:]
        self.converged, self.action, *gradient = descend(learner, x, dt, p, careful, _MOST_STEPS)
        self.result = np.array([self.action, *gradient])

    def halved(self) -> "_Path":
        x, left = _with_midpoints(self.x), _with_midpoints(self.left)
        return _Path(self.learner, x, left, self.p.repeat(2, axis=0), self.careful)

    def respaced(self, shortest: float) -> "_Path":
        """With half as many nodes again, spaced evenly in a mixture of length and the logarithm of time."""
        segments, clock = 3 * len(self.p) // 2, np.log1p(self.left / shortest)
        lengths = np.hypot(*(self.x[1:] - self.x[:-1]).T)
        measure = np.concatenate([[0], lengths.cumsum()]) / lengths.sum() + 1 - clock / clock[0]
        marks = np.arange(segments + 1) * (2 / segments)
        left = shortest * np.expm1(np.interp(marks, measure, clock))
        left[0], left[-1] = self.left[0], 0
        x = np.stack([np.interp(-left, -self.left, column) for column in self.x.T], axis=1)
        p = self.p[np.searchsorted(measure, marks[1:] - 1 / segments) - 1]
        return _Path(self.learner, x, left, p, self.careful)


def _with_midpoints(values: np.ndarray) -> np.ndarray:
    finer = np.empty((2 * len(values) - 1, *values.shape[1:]))
    finer[::2], finer[1::2] = values, (values[1:] + values[:-1]) / 2
    return finer


def potential(learner: Learner, steady: np.ndarray, end: np.ndarray, with_decay: bool = False) -> Potential:
    """Φ at `end`, for the stable fixed point `steady`. Both are points (v, r).

    The rate of decay takes longer to converge, and is NaN unless it is asked for.
    """
    at_steady, at_end = Linear.at(learner, steady), Linear.at(learner, end)
    (slow, fast), (_, fast_at_end) = at_steady.rates, at_end.rates
    if not (slow > 0 and math.isfinite(fast + fast_at_end)):
        return Potential(UNCONVERGED)
    way, size = end - steady, min(1.0, math.hypot(*steady))
    if math.hypot(*way) <= _LINEAR_RANGE * size:
        p = np.linalg.solve(solve_continuous_lyapunov(at_steady.jacobian, -at_steady.noise), way)
        return Potential(SOLVED, p @ way / 2, p @ at_steady.noise @ p / 2)
    slow, fast = min(slow, learner.k), max(fast, fast_at_end, learner.k)
    goal = _Goal(0.3 / fast, 1e-10 * size**2, at_end.velocity if with_decay else None)

    refined: dict[float, _Descent] = {}  # by the action on the coarse grid
    found = []
    for count, path in enumerate(_starts(learner, steady, end, slow, fast, goal.shortest), 1):
        if math.isfinite(path.action):
            twin = next((one for one in refined if math.isclose(one, path.action, rel_tol=1e-7)), path.action)
            if twin not in refined:
                refined[twin] = _refine(path, goal)
            if refined[twin].potential.status == SOLVED:
                found.append(refined[twin].potential)
        if count >= _FEWEST_STARTS and found:
            least = min(found, key=lambda one: one.value)
            slack = TOLERANCE * least.value + goal.floor
            is_undercut = any(one.upper_bound < least.value - slack for one in refined.values())
            if sum(one.value <= least.value + slack for one in found) >= 2 and not is_undercut:
                return least
    return Potential(PATHS_DISAGREE if len(found) > 1 else UNCONVERGED)


def _starts(
    learner: Learner, steady: np.ndarray, end: np.ndarray, slow: float, fast: float, shortest: float
) -> Iterator[_Path]:
    """Descents from curves that bend to either side: on a coarse grid of times, then on a finer one.

    Kicks can hardly shrink V or R. So where these fall far, no start outruns their free decay, which is
    dear, and the grid is finer for as long as the fall lasts.
    """
    k, way = learner.k, end - steady
    falls = np.maximum([-way[0], abs(steady[1]) - abs(end[1])], 0)
    fastest = 1 / (1 / (2 * fast) + np.minimum(falls, 1) / np.array([2 * k, k]))
    slowest = np.minimum(slow / 2, fastest / 3)

    clock = np.linspace(0, math.log1p((_RELAXATION_TIMES / slow + 3 * falls.max() / k) / shortest), 100)
    fallen = -falls[1] * np.expm1(-k * shortest * np.expm1(clock) / (1 + falls[1]))
    nodes = _SEGMENTS_PER_E_FOLD * clock + _SEGMENTS_PER_FALL * fallen

    for fineness, starts in (1, _STARTS), (_FINER, _STARTS[:_FEWEST_STARTS]):
        marks = np.linspace(nodes[-1], 0, 1 + fineness * math.ceil(nodes[-1]))
        left = shortest * np.expm1(np.interp(marks, nodes, clock))
        for speeds in starts:
            # Each variable leaves the steady state exponentially, and then keeps an even pace.
            rate = slowest * (fastest / slowest) ** np.array(speeds)
            x = steady + np.sign(way) * np.log1p(np.expm1(abs(way)) * np.exp(-left[:, None] * rate))
            x[0], x[-1] = steady, end
            yield _Path(learner, x, left, np.zeros((len(left) - 1, 2)), careful=fineness > 1)


def _refine(path: _Path, goal: _Goal) -> _Descent:
    """Space the nodes to suit the path, then halve its steps until the limit is plain."""
    for _ in range(_MOST_RESPACINGS):
        before, path = path, path.respaced(goal.shortest)
        if not (path.converged or path.action < 3 * before.action):  # it was a false short cut
            return _Descent(Potential(UNCONVERGED))
        if path.converged and math.isclose(path.action, before.action, rel_tol=0.02):
            break
    results, upper_bound = [path.result], math.inf
    for _ in range(_MOST_HALVINGS):
        before, path = path, path.halved()
        if (change := abs(path.action - before.action)) < 0.01 * path.action:
            upper_bound = path.action + 3 * change
        if not (math.isfinite(path.action) and (before.converged or path.converged)):
            break
        results = [*results, path.result] if before.converged else [path.result]
        allowed = TOLERANCE * path.action + goal.floor
        # Two extrapolations can agree by chance, so the steps must also be short enough to matter little.
        if not path.converged or change > 200 * allowed:
            continue
        for limit, error in _limits(np.array(results)):
            if abs(error[0]) >= allowed:
                continue
            if goal.velocity is None:
                return _Descent(Potential(SOLVED, limit[0]))
            decay = -limit[1:] @ goal.velocity
            if abs(error[1:] @ goal.velocity) < _DECAY_TOLERANCE * decay + goal.floor * path.learner.k:
                return _Descent(Potential(SOLVED, limit[0], decay))
    return _Descent(Potential(UNCONVERGED), upper_bound)


def _limits(results: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Estimates for steps of length 0, each with its last change, from results at ever halved steps.

    On a smooth path the midpoint rule errs by even powers of the step, and Romberg's rule takes out two.
    AdaTron's path can end in a jump, one giant kick. The error then falls about as the step itself does,
    and Aitken's rule takes it out at the measured rate.
    """
    richardson = results[1:] + (results[1:] - results[:-1]) / 3
    changes = richardson[1:] - richardson[:-1]
    if len(changes) >= 3 and changes[-2:, 0].all():
        shrinks = changes[-3:-1, :1] / changes[-2:, :1]
        if ((shrinks > 1.5) & (shrinks < 4)).all():
            earlier, later = richardson[-2:] + changes[-2:] / (shrinks - 1)
            yield later, later - earlier
    if len(changes):
        yield richardson[-1] + changes[-1] / 15, changes[-1]
