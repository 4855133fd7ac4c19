"""Separability and maximum margin, from one non-negative least-squares problem."""

import numpy as np
from scipy.optimize import nnls

from thermolearn.duality.geometry import unit, whitened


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
