"""The weight after it has relaxed in the potential (19), by quadrature."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thermolearn.learning.information import label_information
from thermolearn.models.single_weight.science.potential import (
    DEPTH,
    START,
    WEIGHTS,
    Potential,
    bisect,
    points,
)

_SIDES = np.array([1.0, -1.0])[:, None, None]


class Equilibrium(NamedTuple):
    """`margin` is 1 − 2ε. The last two belong to a quench from the initial state."""

    error: float
    margin: float
    weight_information: float
    entropy_change: float
    heat: float
    entropy_production: float


def resolving(
    edges: np.ndarray, V: Callable[[np.ndarray], np.ndarray], spread: float, depth: float
) -> np.ndarray:
    """Bisect until V varies by at most `spread` in each panel that may come within `depth` of its floor."""
    for _ in range(50):
        values = V(_SIDES * points(edges[:-1], edges[1:], np.linspace(0, 1, 3)))
        low, varies = values.min(axis=2), np.ptp(values, axis=2)
        rough = np.any((varies > spread) & (low - varies < low.min() + depth), axis=0)
        if not rough.any():
            break
        edges = bisect(edges, rough)
    return edges


def _panels(potential: Potential, nu: float) -> np.ndarray:
    return resolving(potential.edges, lambda z: z * z / 2 + nu * potential.U(z), 3, DEPTH)


def _rule(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return points(edges[:-1], edges[1:]).ravel(), np.outer(np.diff(edges), WEIGHTS).ravel()


def log_tails(potential: Potential, nu: float, reach: float) -> float:
    """ln ∫exp(−V) dz over |z| > reach."""
    edges = _panels(potential, nu)
    z, dz = _rule(np.append(reach, edges[edges > reach]))
    V = z * z / 2 + nu * potential.U(np.array([z, -z]))
    return np.logaddexp.reduce((np.log(dz) - V).ravel())


def equilibrium(potential: Potential, nu: float) -> Equilibrium:
    """All integrals run over |z|, with the two signs in two rows, since p(w) is their mixture."""
    z, dz = _rule(_panels(potential, nu))
    learning = nu * potential.U(np.array([z, -z]))
    V = z * z / 2 + learning
    floor = V.min()
    mass = np.exp(floor - V) * dz
    log_Z = math.log(mass.sum())
    mass /= mass.sum()
    either = mass.sum(axis=0)
    evidence = np.tanh((learning[1] - learning[0]) / 2)  # p(T > 0 | w) − p(T < 0 | w)
    weight_information = either @ label_information(evidence)
    above_floor = np.sum(mass * (V - floor))
    entropy_given_T = above_floor + log_Z - math.log(2 * math.pi * math.e) / 2

    near = z < START
    initial = np.exp(-(z[near] ** 2) / 2) * dz[near] / math.sqrt(2 * math.pi)
    work = np.sum(initial * learning[:, near])
    return Equilibrium(
        error=mass[1].sum(),
        margin=either @ evidence,
        weight_information=weight_information,
        entropy_change=entropy_given_T + weight_information if nu else 0.0,
        heat=0.5 + work - floor - above_floor if nu else 0.0,  # eq. (20)
        entropy_production=_divergence(initial, work - learning[:, near], work - floor + log_Z),
    )


def _divergence(initial: np.ndarray, x: np.ndarray, log_sum: float) -> float:
    """D[p_0‖p_eq] = ln ⟨eˣ⟩_0 with ⟨x⟩_0 = 0, in a form that keeps its precision at small rates."""
    direct = log_sum - math.log(2 * math.pi) / 2
    if direct > 1e-4 or np.abs(x).max() > 1:
        return direct
    excess = np.where(np.abs(x) < 1e-5, x * x / 2 * (1 + x / 3), np.expm1(x) - x)
    return math.log1p(np.sum(initial * excess))
