"""The loss ℓ(z) = −∫F dz of an algorithm that reads z alone, with ℓ(0) = 0, by Gauss's rule on a fixed grid.

The grid includes the knots of F, between which a polynomial fits it, so the rule is accurate on every piece.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import ndtr

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.compiled import compiled
from thermolearn.learning.knots import FINE_STOPS, find_knots
from thermolearn.learning.statuses import SolverError

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_REACH = 1e30  # far beyond the largest field, which is about ν/k
_LARGEST_F = 1e150  # the grid ends where F passes this, so that its products stay finite
# The grid's points are 1% apart up to |z| = 10⁴. They crowd towards each knot, since a strong loss confines
# the field to a thin layer there.
_DISTANCES = np.r_[0.5 * np.sinh(0.01 * np.arange(1060)), np.geomspace(1e4, _REACH, 300)]
_BESIDE_KNOT = np.geomspace(1e-14, 1e-2, 70)
_ROUNDING = 1e-12  # F has not risen if it gains less than this share of itself
_JUMP = 1e-9  # F jumps at a knot if its two sides differ by this share
_NEGLIGIBLE_END = 1e-12  # the largest share of an average that may come from the grid's outermost pieces


@dataclass(frozen=True, eq=False)
class Loss:
    """F and ℓ at the rising fields `z`. The loss is convex if F never rises."""

    algorithm: Algorithm
    knots: np.ndarray
    z: np.ndarray
    F: np.ndarray
    values: np.ndarray
    is_convex: bool

    @cached_property
    def at_knots(self) -> np.ndarray:
        """The index of a grid point beside each knot, and of one on either side where F jumps."""
        on_knot = np.searchsorted(self.z, self.knots)
        below, above = np.clip([on_knot - 1, on_knot + 1], 0, self.z.size - 1)
        return np.r_[below, above[abs(self.F[above] - self.F[below]) > _JUMP * abs(self.F[below])]]

    @cached_property
    def steepest_rise(self) -> float:
        """The largest slope of F between two grid points, or 0 if the loss is convex."""
        return 0.0 if self.is_convex else float((np.diff(self.F) / np.diff(self.z)).max())

    @property
    def ends_early(self) -> bool:
        """Whether the grid stops at a pole or an undefined value of F, with neither z nor F large."""
        return bool(np.maximum(abs(self.z[[0, -1]]), abs(self.F[[0, -1]])).min() < _REACH / 10)

    def __call__(self, z: np.ndarray) -> np.ndarray:
        """ℓ at fields within the grid, from the next grid point towards z = 0."""
        inner = np.where(z < 0, np.searchsorted(self.z, z), np.searchsorted(self.z, z, "right") - 1)
        return self.values[inner] - _integrals(self.algorithm, self.z[inner], z)

    def gaussian_mean(self, width: float) -> float:
        """⟨ℓ⟩ over a centred Gaussian field. By parts, it is −∫F·sign(z)·Φ(−|z|/width) dz."""
        near = self.z[abs(self.z) < 40 * width]  # Φ underflows from 38 standard deviations on
        half = np.diff(near)[:, None] / 2
        z = near[:-1, None] + half * (1 + _NODES)
        pieces = (half * self.algorithm.F(z, 1.0) * np.sign(z) * ndtr(-abs(z) / width)) @ _WEIGHTS
        if not abs(pieces[[0, -1]]).max() <= _NEGLIGIBLE_END * abs(pieces).sum():
            raise SolverError
        return -float(pieces.sum())


@lru_cache(maxsize=64)
def loss_of(algorithm: Algorithm) -> Loss:
    if algorithm.builtin:
        knots = np.array([-_REACH, 0, _REACH])
    else:
        knots = find_knots(*compiled(algorithm), 1.0, FINE_STOPS[FINE_STOPS < _REACH])
    beside = np.outer(np.maximum(abs(knots), 1), np.r_[-_BESIDE_KNOT, 0, _BESIDE_KNOT]) + knots[:, None]
    z = np.unique(np.r_[-_DISTANCES, _DISTANCES, beside.ravel()])
    z = z[(knots[0] <= z) & (z <= knots[-1])]
    F = algorithm.F(z, 1.0)
    too_large = z[~(abs(F) < _LARGEST_F)]
    kept = (z > too_large[too_large < 0].max(initial=-np.inf)) & (
        z < too_large[too_large > 0].min(initial=np.inf)
    )
    z, F = z[kept], F[kept]
    pieces, zero = _integrals(algorithm, z[:-1], z[1:]), np.searchsorted(z, 0)
    values = np.r_[np.cumsum(pieces[:zero][::-1])[::-1], 0, -np.cumsum(pieces[zero:])]
    is_convex = bool((np.diff(F) <= _ROUNDING * abs(F[1:])).all())
    return Loss(algorithm, knots[1:-1], z, F, values, is_convex)


def _integrals(algorithm: Algorithm, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """∫F dz over pieces that hold no knot."""
    half = (end - start) / 2
    return half * (algorithm.F(start[:, None] + half[:, None] * (1 + _NODES), 1.0) @ _WEIGHTS)
