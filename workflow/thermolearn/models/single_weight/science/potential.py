"""The single weight's potential (19) for any algorithm, by adaptive Gauss–Legendre quadrature of F.

With one weight, σ_T·ξ = sgn T, so z = w·sgn T feels the force −z + ν·F(z, Q = z²). Its potential is
V = z²/2 + ν·U(z), with U′ = −F and U(0) = 0. U is integrated on panels that end on F's breaks. A panel is
bisected until Gauss's and Lobatto's rules agree on it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from thermolearn.learning.algorithm import Algorithm

REACH = 2.0**20  # a potential must confine the weight within this distance
DEPTH = 60.0  # this far above its minimum, a Boltzmann distribution has fallen by 1e-26 and is neglected
SIDES = np.array([1.0, -1.0])[:, None, None]  # multiplies distances from 0 to give z on both sides

# The first panels are even up to |z| = _CORE, and grow geometrically beyond. U must be finite on the core,
# where the weight may be before it has learnt anything. F's typical size is taken from |z| < _BULK.
_CORE, _BULK = 16.0, 4.0
_FIRST_EDGES = np.concatenate([np.arange(0, _CORE, 0.25), np.geomspace(_CORE, REACH, 129)])
_TOLERANCE = 1e-12  # of a panel's integral relative to F's size; it leaves 1e-8 in νU at the highest rate
_NARROWEST = 1e-12  # a panel this narrow, relative to z, has nodes that rounding can barely tell apart
_MAX_PANELS = 20_000  # ends the bisection of an F that is nowhere smooth
_LARGEST_U = 1e200  # U is kept only as far as products with it cannot overflow
_SAME_BREAK = 1e-14  # breaks at z and −z that agree to this share differ by rounding only
# Bisection ends on panels narrower than _POLE_WIDTH only at a jump, where they add nothing to U, or a pole.
# If they add more than _POLE_SHARE of its size, the integral of F diverges.
_POLE_WIDTH, _POLE_SHARE = 1e-10, 1e-4

# Both quadrature rules are on [0, 1]. Lobatto's has nodes on a panel's ends, and so notices a jump near one.
# Those nodes are moved just inside, since F may be 0/0 at z = 0.
_INSET = 1e-13
_x, _w = legendre.leggauss(10)
NODES, WEIGHTS = (_x + 1) / 2, _w / 2
_P = legendre.Legendre.basis(8)
_x = np.concatenate([[-1], _P.deriv().roots(), [1]])
_LOBATTO, _LOBATTO_WEIGHTS = np.clip((_x + 1) / 2, _INSET, 1 - _INSET), 1 / (72 * _P(_x) ** 2)


def modulation(algorithm: Algorithm, z: np.ndarray) -> np.ndarray:
    """F(z, z²), and NaN where a Python function overflows or fails."""
    try:
        with np.errstate(all="ignore"):
            return algorithm.F(z, z * z)
    except (ArithmeticError, ValueError):
        if z.size == 1:
            return np.full(z.shape, np.nan)
        # Splitting the array again and again isolates the values of z at which the function fails.
        parts = np.array_split(z.ravel(), min(z.size, 16))
        return np.concatenate([modulation(algorithm, part) for part in parts]).reshape(z.shape)


def panel_nodes(left: np.ndarray, right: np.ndarray, nodes: np.ndarray = NODES) -> np.ndarray:
    """The nodes of a quadrature rule in each panel, along a new last axis."""
    return left[..., None] + (right - left)[..., None] * nodes


def bisect(edges: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The edges, with the midpoints of the chosen panels added."""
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
        """U at the last edge before z, less the integral of F from there."""
        i = np.searchsorted(self.edges, np.abs(z), side="right") - 1
        left = np.copysign(self.edges[i], z)
        with np.errstate(all="ignore"):
            rest = (z - left) * (modulation(self.algorithm, panel_nodes(left, z)) @ WEIGHTS)
            return self.values[(z < 0).astype(int), i] - np.where(z == left, 0, rest)

    def confines(self, nu: float) -> bool:
        """Whether V has risen by DEPTH at both ends, so that the weight has an equilibrium at this rate."""
        V = self.edges**2 / 2 + nu * self.values
        return bool(np.all(V[:, -1] > V.min() + DEPTH))


def potential(algorithm: Algorithm) -> Potential:
    """An algorithm's potential. It is computed once, and kept on the instance like the compiled F."""
    attributes = vars(algorithm)
    if "_potential" not in attributes:
        with np.errstate(all="ignore"):
            attributes["_potential"] = _integrate(algorithm)
    return attributes["_potential"]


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
    else:  # where the fit ends early, as on a pole, `_integrate` decides whether F can be integrated
        z, reach = find_knots(*compiled(algorithm), Q_IS_Z_SQUARED, FINE_STOPS[FINE_STOPS < REACH]), REACH
    distances = np.unique(np.abs(z[1:-1]))
    return distances[(np.diff(distances, prepend=0) > _SAME_BREAK * distances) & (distances < reach)], reach


def _integrate(algorithm: Algorithm) -> Potential:
    breaks, reach = _breaks(algorithm)
    if reach < _CORE:
        return Potential(algorithm, np.zeros(1), np.zeros((2, 1)), breaks, singular=True)
    edges = np.union1d(_FIRST_EDGES[reach >= _FIRST_EDGES], breaks)
    while True:
        left, right, width = edges[:-1], edges[1:], np.diff(edges)
        F = modulation(algorithm, SIDES * panel_nodes(left, right))
        gauss = F @ WEIGHTS
        lobatto = modulation(algorithm, SIDES * panel_nodes(left, right, _LOBATTO)) @ _LOBATTO_WEIGHTS
        values = -SIDES[..., 0] * np.cumsum(width * gauss, axis=1)
        finite = np.logical_and.accumulate(np.all(np.abs(values) < _LARGEST_U, axis=0))
        local_size = np.abs(F).max(axis=2)
        typical_size = np.median(local_size[:, left < _BULK].max(axis=0))
        error = np.fmax.reduce(width * np.abs(gauss - lobatto) / (typical_size + local_size), axis=0)
        inaccurate = ((error > _TOLERANCE * np.maximum(right, 1)) & (width > _NARROWEST * right))[finite]
        edges, values = edges[: finite.sum() + 1], values[:, finite]
        if not inaccurate.any() or edges.size > _MAX_PANELS:
            break
        edges = bisect(edges, inaccurate)
    values = np.pad(values, ((0, 0), (1, 0)))
    from_narrowest = np.abs(np.diff(values, axis=1))[:, np.diff(edges) < _POLE_WIDTH].sum()
    has_pole = from_narrowest > _POLE_SHARE * np.abs(values[:, edges <= _BULK]).max()
    return Potential(algorithm, edges, values, breaks, singular=bool(edges[-1] < _CORE or has_pole))
