"""The single weight in equilibrium in the potential (19), and the costs of a quench to it, by quadrature."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from thermolearn.learning.information import label_information
from thermolearn.models.single_weight.science.potential import (
    DEPTH,
    SIDES,
    WEIGHTS,
    Potential,
    bisect,
    panel_nodes,
)

_PANEL_SPREAD = 3.0  # if V varies by no more on a panel, Gauss's ten nodes integrate exp(−V) to rounding
_MAX_BISECTIONS = 50  # narrower panels would be lost in the rounding of z
# An entropy production below this is a difference of terms of order 1, and is summed in another form.
_WEAK_QUENCH = 1e-3
_SERIES_BELOW = 0.01  # for a smaller |y|, the series of eʸ − 1 − y to y⁷ is exact to rounding


class Equilibrium(NamedTuple):
    """`margin` is 1 − 2ε. The heat and entropy production are those of a quench from the initial state."""

    error: float
    margin: float
    weight_information: float
    entropy_change: float
    heat: float
    entropy_production: float


def refine_edges(
    edges: np.ndarray, V: Callable[[np.ndarray], np.ndarray], spread: float, depth: float
) -> np.ndarray:
    """Bisect until V varies by at most `spread` on each panel that may lie within `depth` of its minimum."""
    for _ in range(_MAX_BISECTIONS):
        values = V(SIDES * panel_nodes(edges[:-1], edges[1:], np.linspace(0, 1, 3)))
        low, varies = values.min(axis=2), np.ptp(values, axis=2)
        rough = np.any((varies > spread) & (low - varies < low.min() + depth), axis=0)
        if not rough.any():
            break
        edges = bisect(edges, rough)
    return edges


def _boltzmann_edges(potential: Potential, nu: float) -> np.ndarray:
    return refine_edges(potential.edges, lambda z: z * z / 2 + nu * potential.U(z), _PANEL_SPREAD, DEPTH)


def _nodes_and_weights(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return panel_nodes(edges[:-1], edges[1:]).ravel(), np.outer(np.diff(edges), WEIGHTS).ravel()


def log_tails(potential: Potential, nu: float, reach: float) -> float:
    """ln ∫exp(−V) dz over |z| > reach."""
    edges = _boltzmann_edges(potential, nu)
    z, dz = _nodes_and_weights(np.append(reach, edges[edges > reach]))
    V = z * z / 2 + nu * potential.U(np.array([z, -z]))
    return np.logaddexp.reduce((np.log(dz) - V).ravel())


def equilibrium(potential: Potential, nu: float) -> Equilibrium:
    """All integrals run over |z|, with the two signs in two rows, since p(w) is their mixture."""
    z, dz = _nodes_and_weights(_boltzmann_edges(potential, nu))
    nu_U = nu * potential.U(np.array([z, -z]))
    V = z * z / 2 + nu_U
    minimum = V.min()
    mass = np.exp(minimum - V) * dz
    log_Z = math.log(mass.sum())
    mass /= mass.sum()
    mixture = mass.sum(axis=0)
    evidence = np.tanh((nu_U[1] - nu_U[0]) / 2)  # p(T > 0 | w) − p(T < 0 | w)
    weight_information = mixture @ label_information(evidence)
    above_minimum = np.sum(mass * (V - minimum))
    entropy_given_T = above_minimum + log_Z - math.log(2 * math.pi * math.e) / 2

    log_initial = np.log(dz) - z * z / 2 - math.log(2 * math.pi) / 2
    work = np.exp(log_initial) @ nu_U.sum(axis=0)  # ⟨νU⟩_0, done when the rate is switched on
    heat = 0.5 + work - minimum - above_minimum  # eq. (20)
    production = work - minimum + log_Z - math.log(2 * math.pi) / 2  # D[p_0‖p_eq]
    if production < _WEAK_QUENCH:
        heat, production = _weak_costs(z, log_initial, nu_U, work)
        entropy_given_T = production - heat
    return Equilibrium(
        error=mass[1].sum(),
        margin=mixture @ evidence,
        weight_information=weight_information,
        entropy_change=entropy_given_T + weight_information,
        heat=heat,
        entropy_production=production,
    )


def _weak_costs(z: np.ndarray, log_initial: np.ndarray, nu_U: np.ndarray, work: float) -> tuple[float, float]:
    """A quench's heat and entropy production D, as sums whose terms are as small as the result.

    With x = ⟨νU⟩_0 − νU, D = ln ⟨eˣ⟩_0 and p_eq = p_0·exp(x − D). The heat is ⟨V⟩_0 − ⟨V⟩_eq.
    """
    initial, x, spring = np.exp(log_initial), work - nu_U, (z * z - 1) / 2

    def second_order(y: np.ndarray) -> np.ndarray:
        """p_0·(eʸ − 1 − y)."""
        small = np.clip(y, -_SERIES_BELOW, _SERIES_BELOW)
        series = sum(small**n / math.factorial(n) for n in range(2, 8))
        return np.where(y == small, initial * series, np.exp(log_initial + y) - initial * (1 + y))

    production = math.log1p(second_order(x).sum())
    first_order = (initial * spring) @ nu_U.sum(axis=0)
    return first_order + np.sum(initial * x * x + second_order(x - production) * (x - spring)), production
