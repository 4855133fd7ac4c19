"""Exact volumes P_σ, eq. (14), for isotropic couplings and patterns of rank 3 at most."""

import numpy as np
from scipy.spatial import ConvexHull

from thermolearn.models.dual_perceptron.science.geometry import unit
from thermolearn.models.dual_perceptron.science.separation import interior

MAX_RANK = 3


def angle(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between unit vectors, in a form that keeps its digits near 0 and π."""
    return 2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))


def exact_volume(rows: np.ndarray) -> float:
    """The share of all directions J with AJ > 0, for unit rows A of full column rank.

    It is (2π − L)/4π, where L is the perimeter of the rows' convex hull on the sphere.
    """
    centre = interior(rows)
    if centre is None:
        return 0.0
    if rows.shape[1] == 1:
        return 0.5
    across = rows @ np.linalg.svd(centre[None])[2][1:].T
    flat = across / (rows @ centre)[:, None]  # central projection keeps great circles straight
    if rows.shape[1] == 2:
        return float(angle(rows[flat.argmin()], -rows[flat.argmax()])) / (2 * np.pi)
    corners = rows[ConvexHull(np.linalg.svd(flat - flat.mean(axis=0), full_matrices=False)[0]).vertices]
    # The domain's own corners, as a fan of triangles: 2π − L would cancel for a small domain.
    vertices = unit(np.cross(corners, np.roll(corners, 1, axis=0)))
    a = vertices * np.sign(vertices @ corners.sum(axis=0))[:, None]
    b = np.roll(a, 1, axis=0)
    triple = np.abs(np.cross(a - centre, b - centre) @ centre)
    return float(np.arctan2(triple, 1 + (a + b) @ centre + (a * b).sum(axis=1)).sum()) / (2 * np.pi)
