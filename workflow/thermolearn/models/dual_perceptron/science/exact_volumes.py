"""Volumes P_σ, eq. (14), for isotropic couplings and patterns of rank up to 3, from exact geometry."""

import math
from decimal import Decimal, localcontext

import numpy as np
from scipy.spatial import ConvexHull

from thermolearn.models.dual_perceptron.science.geometry import whitened
from thermolearn.models.dual_perceptron.science.separation import max_margin

MAX_RANK = 3
# The decimal arithmetic has this many digits, and four more for each decade that the entries span, since the
# square of a side's sine is of fourth order in them.
_BASE_DIGITS = 60


def angle(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The angle between unit vectors, in a form that keeps its digits near 0 and π."""
    return 2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))


def exact_volume(rows: np.ndarray) -> float:
    """The share of all directions J with AJ > 0, for non-zero rows A of rank 3 at most.

    It is (2π − L)/4π, where L is the perimeter of the rows' convex hull on the sphere. Which rows are its
    corners does not depend on the coordinates, and is found in well-scaled ones.
    """
    white = whitened(rows)[0]
    centre = max_margin(white)
    if centre is None:
        return 0.0
    if white.shape[1] == 1:
        return 0.5
    across = white @ np.linalg.svd(centre[None])[2][1:].T
    flat = across / (white @ centre)[:, None]  # central projection keeps great circles straight
    if white.shape[1] == 2:
        corners = [flat.argmin(), flat.argmax()]
    else:
        corners = ConvexHull(np.linalg.svd(flat - flat.mean(axis=0), full_matrices=False)[0]).vertices
    return _perimeter_deficit(rows[corners]) / (4 * math.pi)


def _perimeter_deficit(corners: np.ndarray) -> float:
    """2π − L for a polygon on the sphere, from the product of e^(iθ) over its sides θ.

    That cancels for a small domain, and more so if the columns differ in size. So it is done in decimal
    arithmetic, with as many digits as the range of the entries calls for.
    """
    sizes = np.log10(np.abs(corners[corners != 0]))
    with localcontext(prec=_BASE_DIGITS + 4 * int(np.ptp(sizes))):
        exact = np.array([list(map(Decimal, row)) for row in corners.tolist()])
        squares, cosines = (exact * exact).sum(axis=1), (exact * np.roll(exact, 1, axis=0)).sum(axis=1)
        real, imaginary = Decimal(1), Decimal(0)
        for cos, square in zip(cosines, squares * np.roll(squares, 1), strict=True):
            sin = abs(square - cos * cos).sqrt()  # both times the lengths of the side's two corners
            real, imaginary = real * cos + imaginary * sin, imaginary * cos - real * sin
        size = max(abs(real), abs(imaginary))
        deficit = math.atan2(abs(imaginary) / size, real / size)
    return deficit if imaginary >= 0 else 2 * math.pi - deficit
