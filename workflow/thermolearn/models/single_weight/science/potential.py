"""The potential (19) of any algorithm.

With one weight, σ_T·ξ = sgn T, so z = w·sgn T feels the force −z + ν·F(z, Q = z²). Its potential is
V = z²/2 + ν·U(z), with U′ = −F and U(0) = 0. U is integrated on panels that end on F's breaks.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from thermolearn.learning.algorithm import Algorithm

REACH = 2.0**20  # a potential must confine within this distance
DEPTH = 60.0  # a Boltzmann distribution has no weight this far above its minimum
_MAX_PANELS = 20_000

# Both rules are on [0, 1]. Lobatto's sees a jump near a panel's end; its ends are moved just inside,
# since F may be 0/0 at z = 0.
_x, _w = legendre.leggauss(10)
NODES, WEIGHTS = (_x + 1) / 2, _w / 2
_P = legendre.Legendre.basis(8)
_x = np.concatenate([[-1], _P.deriv().roots(), [1]])
_LOBATTO, _LOBATTO_WEIGHTS = np.clip((_x + 1) / 2, 1e-13, 1 - 1e-13), 1 / (72 * _P(_x) ** 2)


def modulation(algorithm: Algorithm, z: np.ndarray) -> np.ndarray:
    """F(z, z²), and NaN where a Python function overflows or fails."""
    try:
        with np.errstate(all="ignore"):
            return algorithm.F(z, z * z)
    except (ArithmeticError, ValueError):
        if z.size == 1:
            return np.full(z.shape, np.nan)
        parts = np.array_split(z.ravel(), min(z.size, 16))
        return np.concatenate([modulation(algorithm, part) for part in parts]).reshape(z.shape)


def points(left: np.ndarray, right: np.ndarray, nodes: np.ndarray = NODES) -> np.ndarray:
    """A rule's points in each panel, along a new last axis."""
    return left[..., None] + (right - left)[..., None] * nodes


def bisect(edges: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.union1d(edges, (edges[:-1] + edges[1:])[chosen] / 2)


@dataclass(frozen=True, eq=False)
class Potential:
    """U at `edges`, which run from 0 as far as U is finite on both sides: U(z) in row 0, U(−z) in row 1.

    `breaks` are the distances from 0 at which F may jump, kink or turn sharply. A `singular` F has no finite
    integral, or more breaks than can be told apart.
    """

    algorithm: Algorithm
    edges: np.ndarray
    values: np.ndarray
    breaks: np.ndarray
    singular: bool

    def U(self, z: np.ndarray) -> np.ndarray:
        i = np.searchsorted(self.edges, np.abs(z), side="right") - 1
        left = np.copysign(self.edges[i], z)
        with np.errstate(all="ignore"):
            rest = (z - left) * (modulation(self.algorithm, points(left, z)) @ WEIGHTS)
            return self.values[(z < 0).astype(int), i] - np.where(z == left, 0, rest)

    def confines(self, nu: float) -> bool:
        V = self.edges**2 / 2 + nu * self.values
        return bool(np.all(V[:, -1] > V.min() + DEPTH))


def potential(algorithm: Algorithm) -> Potential:
    """It is kept on the instance, like the compiled F."""
    memo = vars(algorithm)
    if "_potential" not in memo:
        with np.errstate(all="ignore"):
            memo["_potential"] = _integrate(algorithm)
    return memo["_potential"]


def _breaks(algorithm: Algorithm) -> tuple[np.ndarray, float]:
    """The distances from 0 at which panels must end, and the distance up to which they are known."""
    if algorithm.builtin:  # their only break is at 0, and Numba need not load
        return np.zeros(0), REACH
    from thermolearn.learning.breaks import Q_IS_Z_SQUARED, find_breaks
    from thermolearn.learning.compiled import compiled, constants_of
    from thermolearn.learning.knots import FINE_STOPS, find_knots

    if algorithm.function is None:
        z = find_breaks(constants_of(algorithm), Q_IS_Z_SQUARED, REACH)
        reach = min(-z[0], z[-1])
    else:  # where the fit ends early, as on a pole, the integral's own bisection judges
        z, reach = find_knots(*compiled(algorithm), Q_IS_Z_SQUARED, FINE_STOPS[FINE_STOPS < REACH]), REACH
    distances = np.unique(np.abs(z[1:-1]))
    return distances[(np.diff(distances, prepend=0) > 1e-14 * distances) & (distances < reach)], reach


def _integrate(algorithm: Algorithm) -> Potential:
    sides = np.array([1.0, -1.0])[:, None, None]
    edges = np.concatenate([np.arange(0, 16, 0.25), np.geomspace(16, REACH, 129)])
    breaks, reach = _breaks(algorithm)
    if reach < 16:
        return Potential(algorithm, edges[:1], np.zeros((2, 1)), breaks, singular=True)
    edges = np.union1d(edges[edges <= reach], breaks)
    while True:
        left, right, width = edges[:-1], edges[1:], np.diff(edges)
        F = modulation(algorithm, sides * points(left, right))
        check = modulation(algorithm, sides * points(left, right, _LOBATTO)) @ _LOBATTO_WEIGHTS
        values = -sides[..., 0] * np.cumsum(width * (F @ WEIGHTS), axis=1)
        kept = np.logical_and.accumulate(np.all(np.abs(values) < 1e200, axis=0))
        size = np.abs(F).max(axis=2)
        scale = np.median(size[:, left < 4].max(axis=0)) + size
        miss = np.where(kept, np.fmax.reduce(width * np.abs(F @ WEIGHTS - check) / scale, axis=0), 0)
        edges, values = edges[: kept.sum() + 1], values[:, kept]
        rough = ((miss > 1e-12 * np.maximum(right, 1)) & (width > 1e-12 * right))[kept]
        if not rough.any() or edges.size > _MAX_PANELS:
            break
        edges = bisect(edges, rough)
    values = np.pad(values, ((0, 0), (1, 0)))
    width = np.diff(edges)
    # Where F diverges, the narrowest panels still carry a share of its integral.
    share = np.abs(np.diff(values, axis=1))[:, width < 1e-10].sum()
    singular = edges[-1] < 16 or share > 1e-4 * np.abs(values[:, edges <= 4]).max()
    return Potential(algorithm, edges, values, breaks, bool(singular))
