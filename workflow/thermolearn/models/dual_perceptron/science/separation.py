"""Separability and maximum margin, from one non-negative least-squares problem."""

import numpy as np
from scipy.optimize import nnls

from thermolearn.models.dual_perceptron.science.geometry import unit, whitened


def widest(rows: np.ndarray) -> np.ndarray | None:
    """The unit vector J that maximises min AJ for well-scaled rows A, or None if no J has AJ > 0.

    The point of the rows' convex hull nearest to the origin gives its direction.
    """
    system = np.vstack([rows.T / np.abs(rows).max(), np.ones(len(rows))])
    target = np.zeros(len(system))
    target[-1] = 1
    weights, residual = nnls(system, target, maxiter=50 * len(rows))
    if residual < 1e-12:
        return None
    couplings = system[:-1] @ weights
    if residual < 1e-4:  # the sum above has cancelled, but the supporting rows are known
        support = system[:-1].T[weights > 0]
        couplings = np.linalg.lstsq(support, np.ones(len(support)))[0]
    return unit(couplings) if couplings.any() and (system[:-1].T @ couplings > 0).all() else None


def interior(rows: np.ndarray) -> np.ndarray | None:
    """A unit vector J with AJ > 0 for non-zero rows A at any scale, or None if there is none."""
    balanced, back, _ = whitened(rows)
    couplings = widest(balanced)
    return None if couplings is None else unit(back @ couplings)


def widest_plane(patterns: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """The unit vector (J, θ) of the plane J·ξ = θ that separates the labels at the greatest distance.

    `widest` counts θ in the norm, which is harmless if the plane passes through the origin. So the origin
    moves onto each plane found; a large constant input makes θ cheap, and a few moves enough.
    """
    if (labels == labels[0]).all():  # the plane at infinity
        return np.append(np.zeros(patterns.shape[1]), -labels[0])
    origin = (patterns[labels > 0].mean(axis=0) + patterns[labels < 0].mean(axis=0)) / 2
    size = np.abs(patterns - origin).max()
    constant = 10 * np.linalg.norm((patterns - origin) / size, axis=1).max()
    for _ in range(10):
        lifted = np.column_stack([(patterns - origin) / size, np.full(len(patterns), -constant)])
        if (found := widest(lifted * labels[:, None])) is None:
            return None
        found /= np.linalg.norm(found[:-1])
        origin = origin + size * constant * found[-1] * found[:-1]
        if abs(found[-1]) < 1e-7:
            return unit(np.append(found[:-1], found[:-1] @ origin))
    return None
