"""Quadrature rules for means over the largest of several independent standard normal numbers."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

_STEP = 0.3  # in widths of the maximum; the trapezoidal rule is then exact to rounding
# The grid reaches so far up that the error of the best separated clusters, about 10⁻¹¹⁰, keeps its digits.
_LOWEST, _HIGHEST = -9.0, 21.0
_NEGLIGIBLE = 1e-17  # the weight below which the grid's lower end is left out
_GAUSS_NODES = 16


class Quadrature(NamedTuple):
    """The mean of f is weights @ f(nodes)."""

    nodes: np.ndarray
    weights: np.ndarray


def normal_density(x: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)


def width(count: int) -> float:
    """About the scale on which the maximum's density varies."""
    return 1 / math.sqrt(1 + 2 * math.log(count))


@lru_cache(maxsize=64)
def trapezoidal(count: int) -> Quadrature:
    """For any smooth function of the maximum, whose density is count·φ·Φ^(count − 1)."""
    step = _STEP * width(count)
    x = np.arange(_LOWEST, _HIGHEST, step)
    weights = step * count * normal_density(x) * np.exp((count - 1) * log_ndtr(x))
    first = np.argmax(weights > _NEGLIGIBLE)
    return Quadrature(x[first:], weights[first:])


@lru_cache(maxsize=64)
def mean(count: int) -> float:
    nodes, weights = trapezoidal(count)
    return float(weights @ nodes)


@lru_cache(maxsize=64)
def gaussian(count: int) -> Quadrature:
    """Few nodes, for a function that varies slowly. They come from the recurrence of the orthonormal
    polynomials (Stieltjes) as the eigenvalues of its matrix (Golub and Welsch)."""
    x, weights = trapezoidal(count)
    centres, norms = np.zeros((2, _GAUSS_NODES))
    previous, polynomial = np.zeros_like(x), np.ones_like(x)
    for degree in range(_GAUSS_NODES):
        centres[degree] = weights @ (x * polynomial**2)
        following = (x - centres[degree]) * polynomial - norms[degree - 1] * previous
        norms[degree] = math.sqrt(weights @ following**2)
        previous, polynomial = polynomial, following / norms[degree]
    nodes, vectors = np.linalg.eigh(np.diag(centres) + np.diag(norms[:-1], -1))
    return Quadrature(nodes, vectors[0] ** 2)
