"""Separability and maximum margin, from one non-negative least-squares problem."""

import numpy as np
from scipy.optimize import nnls

from thermolearn.models.dual_perceptron.science.geometry import unit, whitened

# The residual is about the distance of the rows' convex hull from the origin, relative to their size.
_TOUCHES_ORIGIN = 1e-12  # a smaller distance is rounding, and the rows are not separable
_CANCELS = 1e-4  # at a smaller distance, the weighted sum of the rows has lost too many digits
_ITERATIONS_PER_ROW = 50  # nearly dependent rows need more than SciPy's default of 3
_CONSTANT_INPUT = 10  # in units of the longest pattern; θ² then counts a hundredth as much in the norm
_MAX_MOVES = 10  # each move shrinks the plane's offset by about that factor of 100
_OFFSET_TOLERANCE = 1e-7  # a plane this close to the origin has a negligible θ in its norm


def max_margin(rows: np.ndarray) -> np.ndarray | None:
    """The unit vector J that maximises min AJ for well-scaled rows A, or None if no J has AJ > 0.

    The point of the rows' convex hull nearest to the origin gives its direction.
    """
    system = np.vstack([rows.T / np.abs(rows).max(), np.ones(len(rows))])
    target = np.zeros(len(system))
    target[-1] = 1
    weights, residual = nnls(system, target, maxiter=_ITERATIONS_PER_ROW * len(rows))
    if residual < _TOUCHES_ORIGIN:
        return None
    couplings = system[:-1] @ weights
    if residual < _CANCELS:  # the support vectors are still known, and all have the same stability
        support = system[:-1].T[weights > 0]
        couplings = np.linalg.lstsq(support, np.ones(len(support)))[0]
    return unit(couplings) if couplings.any() and (system[:-1].T @ couplings > 0).all() else None


def interior_point(rows: np.ndarray) -> np.ndarray | None:
    """A unit vector J with AJ > 0 for non-zero rows A at any scale, or None if there is none."""
    balanced, back, _ = whitened(rows)
    couplings = max_margin(balanced)
    return None if couplings is None else unit(back @ couplings)


def max_margin_plane(patterns: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """The unit vector (J, θ) of the plane J·ξ = θ that separates the labels at the greatest distance.

    `max_margin` counts θ in the norm, which is harmless if the plane passes through the origin. So the
    origin is moved onto each plane found. A large constant input gives θ little weight, so few moves suffice.
    """
    if (labels == labels[0]).all():  # the plane at infinity
        return np.append(np.zeros(patterns.shape[1]), -labels[0])
    origin = (patterns[labels > 0].mean(axis=0) + patterns[labels < 0].mean(axis=0)) / 2
    size = np.abs(patterns - origin).max()
    constant = _CONSTANT_INPUT * np.linalg.norm((patterns - origin) / size, axis=1).max()
    for _ in range(_MAX_MOVES):
        lifted = np.column_stack([(patterns - origin) / size, np.full(len(patterns), -constant)])
        if (found := max_margin(lifted * labels[:, None])) is None:
            return None
        found /= np.linalg.norm(found[:-1])
        origin = origin + size * constant * found[-1] * found[:-1]
        if abs(found[-1]) < _OFFSET_TOLERANCE:
            return unit(np.append(found[:-1], found[:-1] @ origin))
    return None
