"""The field of one stored sample in equilibrium, by Gauss–Legendre quadrature.

Without that sample its field would be z = m + √Δ·u, with u standard normal. Storing it multiplies the density
by exp(−β·ℓ(z)), where β = ν/α. Square brackets are means over the product, exp(−h(z)), with

    h(z) = β·ℓ(z) + (z − m)²/(2Δ),    Δ·h′(z) = z − βΔ·F(z) − m.

A strong loss moves this density far from m and makes it narrow. So each m has its own panels. They end at the
extrema of h, at the knots of F, and where the density has become negligible.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy.optimize import isotonic_regression

from thermolearn.learning import statuses
from thermolearn.learning.statuses import SolverError
from thermolearn.models.batch.science.loss import Loss


class Resolution(NamedTuple):
    """The nodes in a panel of t and of u. A Gaussian is followed for `reach` standard deviations."""

    outer_nodes: int
    inner_nodes: int
    reach: float


@cache
def gauss_rule(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Nodes and weights on [0, 1], and the matrix that takes values there to integrals up to each node."""
    nodes, weights = legendre.leggauss(count)
    coefficients = np.linalg.inv(legendre.legvander(nodes, count - 1))
    running = legendre.legval(nodes, legendre.legint(coefficients, lbnd=-1))
    return (1 + nodes) / 2, weights / 2, running / 2


class StoredField:
    """The density of z for each of the cavity means `m`. Arrays are by m, or by m and node."""

    def __init__(self, loss: Loss, beta: float, Delta: float, m: np.ndarray, resolution: Resolution) -> None:
        self.loss, self.beta, self.Delta = loss, beta, Delta
        edges, self.peak = _panel_edges(loss, beta, Delta, m, resolution.reach)
        nodes, weights, running = gauss_rule(resolution.inner_nodes)
        widths = np.diff(edges)[..., None]
        # Fields and losses are counted from the peak, which keeps the digits of their differences.
        offset = (edges[:, :-1] - self.peak[:, None])[..., None] + widths * nodes
        F = loss.algorithm.F(self.peak[:, None, None] + offset, 1.0)
        F_dz = (F * widths).reshape(-1, nodes.size)
        drop = (F_dz @ weights).reshape(m.size, -1)
        before_peak = np.sum(drop * (edges[:, 1:] <= self.peak[:, None]), axis=1, keepdims=True)
        at_left_edge = before_peak - np.cumsum(drop, axis=1) + drop
        self.rise = (at_left_edge[..., None] - (F_dz @ running).reshape(F.shape)).reshape(m.size, -1)
        self.offset, self.F = offset.reshape(m.size, -1), F.reshape(m.size, -1)
        self.shift = self.peak - m
        h = beta * self.rise + self.offset * (self.offset / 2 + self.shift[:, None]) / Delta
        lowest = h.min(axis=1)
        density = np.exp(lowest[:, None] - h) * (widths * weights).reshape(m.size, -1)
        total = density.sum(axis=1)
        self.probability = density / total[:, None]
        self._log_norm = np.log(total / math.sqrt(2 * math.pi * Delta)) - lowest

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", self.probability, values)

    def response(self) -> tuple[np.ndarray, np.ndarray]:
        """g = ∂ ln Z/∂m and ∂g/∂m. They are written with F, which keeps their digits as β → 0."""
        F = self.mean(self.F)
        covariance = self.mean((self.F - F[:, None]) * self.offset)
        return self.beta * F, self.beta * covariance / self.Delta

    def mean_loss(self) -> np.ndarray:
        return self.loss(self.peak) + self.mean(self.rise)

    def misclassified(self) -> np.ndarray:
        return self.mean(self.offset < -self.peak[:, None])

    def divergence(self) -> np.ndarray:
        """The relative entropy of this density from the Gaussian of variance Δ that has the same mean."""
        centre, rise = self.mean(self.offset), self.mean(self.rise)
        direct = -self._log_norm - self.beta * rise - centre * (centre / 2 + self.shift) / self.Delta
        # Those terms cancel if the two are close. It is also ln[e^y], with y the centred log of their ratio.
        slope = self.mean(self.F)[:, None]
        y = self.beta * (self.rise - rise[:, None] + slope * (self.offset - centre[:, None]))
        return np.where(abs(y).max(axis=1) < 1, np.log1p(self.mean(np.expm1(y) - y)), direct)


def peak_switches(loss: Loss, beta: float, Delta: float) -> np.ndarray:
    """Rows of an m at which two separate peaks are equally high, and the range of m in which one takes over.

    This is Maxwell's construction: the rising fit to z − βΔ·F is flat, at the level m, from peak to peak.
    """
    if beta * Delta * loss.steepest_rise < 1:
        return np.zeros((0, 2))
    fit = isotonic_regression(loss.z - beta * Delta * loss.F, weights=np.gradient(loss.z))
    is_separate = (np.diff(fit.blocks) > 1) & (fit.weights > math.sqrt(Delta))
    return np.column_stack([fit.x[fit.blocks[:-1]], Delta / fit.weights])[is_separate]


def _panel_edges(
    loss: Loss, beta: float, Delta: float, m: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rising edges for each m, of which the spare ones coincide, and the first minimum of h."""
    # h is stationary where this equals m. If it does not rise throughout, h can have several minima.
    balance = loss.z - beta * Delta * loss.F
    rises = beta * Delta * loss.steepest_rise < 1
    from_left = balance if rises else np.maximum.accumulate(balance)
    from_right = balance if rises else np.minimum.accumulate(balance[::-1])[::-1]
    first, last = np.interp(m, from_left, loss.z), np.interp(m, from_right, loss.z)
    # The density is no wider than the Gaussian, unless a concave loss flattens it.
    width = reach * math.sqrt(Delta)
    low = np.minimum(first - width, np.interp(m - width, from_left, loss.z))
    high = np.maximum(last + width, np.interp(m + width, from_right, loss.z))
    if not (loss.z[0] < low.min() and high.max() < loss.z[-1]):
        raise SolverError(statuses.UNCONVERGED if loss.is_convex or loss.ends_early else statuses.RUNAWAY)
    below, above = _negligible_from(
        loss, beta, Delta, m, np.array([first, last]), np.array([low, high]), reach
    )
    low, high = np.maximum(low, below), np.minimum(high, above)
    start, end = np.searchsorted(loss.knots, [low, high])
    knots = loss.knots.take(start[:, None] + np.arange((end - start).max()), mode="clip")
    extrema = [first] if (first == last).all() else [first, (first + last) / 2, last]
    edges = np.column_stack([low, *extrema, np.clip(knots, low[:, None], high[:, None]), high])
    return np.sort(edges), first


def _negligible_from(
    loss: Loss, beta: float, Delta: float, m: np.ndarray, minima: np.ndarray, limits: np.ndarray, reach: float
) -> np.ndarray:
    """The nearest grid points on either side at which h has risen by reach²/2, by bisection."""

    def h(index: np.ndarray) -> np.ndarray:
        return beta * loss.values[index] + (loss.z[index] - m) ** 2 / (2 * Delta)

    outwards = np.array([[-1], [0]])
    inner, outer = (np.searchsorted(loss.z, z) + outwards for z in (minima, limits))
    level = h(inner) + reach**2 / 2
    for _ in range(int(abs(outer - inner).max()).bit_length()):
        middle = (inner + outer) // 2
        is_beyond = h(middle) > level
        inner, outer = np.where(is_beyond, inner, middle), np.where(is_beyond, middle, outer)
    return loss.z[outer]
