"""Find the fixed points of eq. (45) as two nested roots, each by Anderson and Björck's false position.

At a given Q, ρ̇ = 0 fixes the overlap whatever k is. Along that curve, the nullcline, Q̇ = 0 holds for one
stiffness, k(Q) = νd + D/Q + νmρ/√Q, with the diffusion constant D. The fixed points of a given k are where
k(Q) equals it. The overlap is carried as x = artanh ρ, which resolves both ρ → 0 and ρ → 1, and Q as
q = ln(Q/unit).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.jit import entry, inner
from thermolearn.learning.diffusion import sample_diffusion
from thermolearn.models.online.theory.averages import CompiledAlgorithm, averages
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.motion import Bath, bath_rate

# Weights beyond these Q count as 0 and as infinite. The averages have long reached their limits there.
Q_VANISHING, Q_INFINITE = math.exp(-300), math.exp(120)
ALIGNED = 100.0  # the x that stands for ρ = 1
_EVALUATE, _FIND_Q, _FIND_NU = range(3)  # what `_solve` is to do
_MAX_ITERATIONS = 200  # false position converges superlinearly, so more mean that F is not finite
_ROOT_RTOL = 2e-15  # a few roundings
_MAX_STRIDE = 3.0  # in q, while a bracket is sought
_OVERSHOOT = 1.5  # the first stride is this many times a linear estimate, so that it brackets as a rule


class Points(NamedTuple):
    """Points of the nullcline, one a cell."""

    nu: np.ndarray
    q: np.ndarray
    x: np.ndarray
    growth: np.ndarray  # Q̇/(2Q) = k(Q) − k

    @property
    def u(self) -> np.ndarray:
        return np.where(np.abs(self.x) == ALIGNED, np.copysign(np.inf, self.x), np.sinh(self.x))

    @property
    def v(self) -> np.ndarray:
        return self.q - np.log1p(np.sinh(self.x) ** 2)


def at(cells: Cells, Q: Any) -> Points:
    """The points at these Q; NaN where the averages do not exist."""
    return _points(cells, _EVALUATE, np.log(Q / cells.bath.unit), math.nan)


def fixed_between(cells: Cells, low: Any, high: Any) -> Points:
    """The fixed points between two Q at which the growth has opposite signs."""
    return _points(cells, _FIND_Q, np.log(low / cells.bath.unit), np.log(high / cells.bath.unit))


def only_fixed_point(cells: Cells) -> Points:
    """If k(Q) equals k at most once. Without a fixed point the search ends past Q_VANISHING or Q_INFINITE."""
    return _points(cells, _FIND_Q, 0.0, math.nan)


def critical_between(cells: Cells, low: Any, high: Any) -> Points:
    """The rates between `low` and `high` at which infinite weights neither grow nor shrink."""
    return _points(cells, _FIND_NU, low, high)


def _points(cells: Cells, task: int, first: Any, second: Any) -> Points:
    brackets, found = np.empty((2, len(cells))), np.empty((len(Points._fields), len(cells)))
    brackets[0], brackets[1] = first, second
    _solve(cells.compiled_algorithm, cells.rows, task, brackets, found)
    return Points._make(found)


@entry
def _solve(
    algorithm: CompiledAlgorithm, rows: np.ndarray, task: int, brackets: np.ndarray, found: np.ndarray
) -> None:
    """Fill `found` with the fields of `Points`. Where a bracket's second end is NaN, one is sought."""
    for i in range(rows.size):
        row, a, b = rows[i], brackets[0, i], brackets[1, i]
        f_a, point = _growth(algorithm, row, task, a)
        if task != _EVALUATE and f_a != 0:
            if math.isnan(b):  # step from a in the direction of the growth, until that changes its sign
                b, f_b, stride = a, f_a, min(_OVERSHOOT * abs(f_a) / row.k, 1.0)
                while (
                    f_b != 0 and (f_b > 0) == (f_a > 0) and Q_VANISHING < row.unit * math.exp(b) < Q_INFINITE
                ):
                    a, f_a, b = b, f_b, b + math.copysign(stride, f_b)
                    (f_b, point), stride = _growth(algorithm, row, task, b), min(2 * stride, _MAX_STRIDE)
            else:
                f_b, point = _growth(algorithm, row, task, b)
            for _ in range(_MAX_ITERATIONS):
                x = _false_position(a, f_a, b, f_b)
                if (f_b > 0) == (f_a > 0) or not abs(x - b) > _ROOT_RTOL * abs(x):
                    break
                f_x, point = _growth(algorithm, row, task, x)
                (a, f_a), b, f_b = _other_end(a, f_a, b, f_b, f_x), x, f_x
            else:
                point = math.nan, math.nan, math.nan, math.nan
        found[0, i], found[1, i], found[2, i], found[3, i] = point


@inner
def _growth(
    algorithm: CompiledAlgorithm, row: Any, task: int, unknown: float
) -> tuple[float, tuple[float, ...]]:
    """The growth, and all the fields of `Points`, at one value of the task's unknown."""
    nu, q = (unknown, math.log(Q_INFINITE / row.unit)) if task == _FIND_NU else (row.nu, unknown)
    Q = row.unit * math.exp(q)
    x, growth_by_learning = _overlap(algorithm, row.temperature, nu, Q)
    growth = bath_rate(Bath(row.k, row.temperature, row.unit), q) + growth_by_learning
    return growth, (nu, q, x, growth)


@inner
def _overlap(algorithm: CompiledAlgorithm, temperature: float, nu: float, Q: float) -> tuple[float, float]:
    """x on the nullcline, and k(Q) − θ/Q: what learning adds to the growth rate of √Q there.

    ρ̇ = 0 means ρ/(1 − ρ²) = νm√Q/(D + γQ). The mismatch f of the two sides is nearly linear in x.
    """
    a = f_a = b = f_b = x = 0.0
    width, bracketed = math.sqrt(Q), False
    for iteration in range(_MAX_ITERATIONS):
        rho = math.tanh(x)
        m, d, c = averages(algorithm, Q, rho, 1 / math.cosh(x))
        sample_noise = sample_diffusion(nu, c, algorithm.batch_size)
        D_with_drift = temperature + sample_noise + algorithm.teacher.drift * Q
        f_x = math.asinh(2 * nu * m * width / D_with_drift) / 2 - x
        if math.isnan(f_x):
            break
        if bracketed:
            a, f_a = _other_end(a, f_a, b, f_b, f_x)
        else:
            a, f_a, bracketed = b, f_b, iteration > 0 and (f_x > 0) != (f_b > 0)
        b, f_b = x, f_x
        if bracketed:
            x = _false_position(a, f_a, b, f_b)
        else:
            x = math.copysign(min(abs(2 * b if iteration else f_b), ALIGNED), f_b)
        if abs(f_b) <= _ROOT_RTOL / 2 * abs(b) or abs(x - b) <= _ROOT_RTOL * abs(b):
            return b, nu * d + sample_noise / Q + nu * m * rho / width
    return math.nan, math.nan


@inner
def _false_position(a: float, f_a: float, b: float, f_b: float) -> float:
    """Where the chord crosses zero. Measured from the nearer end, a root close to 0 keeps its digits."""
    if abs(f_a) < abs(f_b):
        return a - f_a / (f_b - f_a) * (b - a)
    return b - f_b / (f_b - f_a) * (b - a)


@inner
def _other_end(a: float, f_a: float, b: float, f_b: float, f_x: float) -> tuple[float, float]:
    """The bracket's other end once x has replaced b.

    An end that stays has its value scaled down by Anderson and Björck's factor, or halved where x has gained
    less than a tenth and that factor would be too small.
    """
    if (f_x > 0) != (f_b > 0):
        return b, f_b
    return a, f_a * (1 - f_x / f_b if abs(f_x) < 0.9 * abs(f_b) else 0.5)
