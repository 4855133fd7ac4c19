"""The weight after it has relaxed in the potential (19), by quadrature."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thermolearn.learning.information import label_information
from thermolearn.models.single_weight.science.potential import (
    DEPTH,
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

    log_initial = np.log(dz) - z * z / 2 - math.log(2 * math.pi) / 2
    work = np.exp(log_initial) @ learning.sum(axis=0)
    heat = 0.5 + work - floor - above_floor  # eq. (20)
    production = work - floor + log_Z - math.log(2 * math.pi) / 2  # D[p_0‖p_eq]
    if production < 1e-3:  # the terms above, of order 1, have cancelled
        heat, production = _weak_costs(z, log_initial, learning, work)
        entropy_given_T = production - heat
    return Equilibrium(
        error=mass[1].sum(),
        margin=either @ evidence,
        weight_information=weight_information,
        entropy_change=entropy_given_T + weight_information,
        heat=heat,
        entropy_production=production,
    )


def _weak_costs(
    z: np.ndarray, log_initial: np.ndarray, learning: np.ndarray, work: float
) -> tuple[float, float]:
    """A quench's heat and entropy production D, as sums whose terms are as small as the result.

    With x = ⟨νU⟩_0 − νU, D = ln ⟨eˣ⟩_0 and p_eq = p_0·exp(x − D). The heat is ⟨V⟩_0 − ⟨V⟩_eq.
    """
    initial, x, bowl = np.exp(log_initial), work - learning, (z * z - 1) / 2

    def curved(y: np.ndarray) -> np.ndarray:
        """p_0·(eʸ − 1 − y)."""
        small = np.clip(y, -0.01, 0.01)
        series = sum(small**n / math.factorial(n) for n in range(2, 8))
        return np.where(y == small, initial * series, np.exp(log_initial + y) - initial * (1 + y))

    production = math.log1p(curved(x).sum())
    first_order = (initial * bowl) @ learning.sum(axis=0)
    return first_order + np.sum(initial * x * x + curved(x - production) * (x - bowl)), production
