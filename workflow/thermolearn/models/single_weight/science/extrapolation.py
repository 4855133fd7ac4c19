"""The single weight at any time, by Richardson's extrapolation of the Fokker–Planck equation's solutions.

The grid is first lengthened until no probability reaches its ends. Then all its cells are halved, again and
again, until the extrapolated results no longer change.
"""

import itertools
from typing import NamedTuple

import numpy as np

from thermolearn.learning.schedule import Schedule
from thermolearn.models.single_weight.science.equilibrium import refine_edges
from thermolearn.models.single_weight.science.fokker_planck import MarkovChain, Solution, solve
from thermolearn.models.single_weight.science.potential import Potential, bisect

_TARGET_CHANGE = 1e-5  # refinement stops once the results change by less than this share
_ACCEPTED_CHANGE = 1e-3  # a time at which they still change by more on the finest grid is unresolved
_CONVERGING = ("margin", "weight_information", "entropy_change", "heat", "entropy_production")
_ROUNDING = 1e-12  # a smaller cost is lost in the rounding of the probabilities
# A smaller error is a probability far out in a tail. That depends exponentially on the error of the scheme,
# and not as a power of the cell width, so it is its logarithm that is extrapolated.
_TAIL_PROBABILITY = 1e-6
_TAIL_RATIO = 10  # tails that differ by more on two grids are the noise of the time steps, far below 1e-12

_WIDTH = 0.25  # of the first grid's cells, in standard deviations of the initial state
_FIRST_REACH = 9.0  # here the initial density is 1e-18
_MAX_CELLS, _MAX_REACH = 8000, 250.0  # on one side of 0; they bound the time that one solution takes
# The first grid lets V vary by at most 1 kT over a cell, wherever V is within 6 kT of its minimum.
_CELL_SPREAD, _OCCUPIED_DEPTH = 1.0, 6.0
# The breaks of a Python function come from a search, which leaves clusters of this width around each kink.
_CLUSTER_WIDTH = 1e-4


class Extrapolated(NamedTuple):
    """Each quantity by time, whether it has converged at each time, and the solution on the finest grid."""

    values: dict[str, np.ndarray]
    resolved: np.ndarray
    finest: Solution
    first_edges: np.ndarray  # of the coarsest grid that was long enough


def solve_extrapolated(
    potential: Potential, nu: float, schedule: Schedule, t: np.ndarray, keep_densities: bool = False
) -> Extrapolated:
    """Richardson's extrapolation from the last two grids; the two before them give its uncertainty."""
    reach, limit = _FIRST_REACH, min(_MAX_REACH, potential.edges[-1])
    while True:
        edges = _coarse_edges(potential, nu, schedule, t[t < np.inf][-1], reach)
        coarse = solve(MarkovChain(potential, edges), nu, schedule, t, keep_densities)
        if not coarse.leaked or reach == limit:
            break
        reach = min(np.ceil(1.5 * reach), limit)

    values, change, first_edges = coarse.values, np.full(t.size, np.inf), edges
    tail = coarse.values["error"]
    while (
        2 * edges.size <= _MAX_CELLS and np.any(change > _TARGET_CHANGE) and np.isfinite(values["heat"]).any()
    ):
        edges = bisect(edges, np.full(edges.size - 1, True))
        fine = solve(MarkovChain(potential, edges), nu, schedule, t, keep_densities)
        before = values
        # The scheme is of second order, so the fine grid's error is a third of the difference of the two.
        values = {name: value + (value - coarse.values[name]) / 3 for name, value in fine.values.items()}
        tail, rough = fine.values["error"], coarse.values["error"]
        alike = (tail < _TAIL_RATIO * rough) & (rough < _TAIL_RATIO * tail)
        tail = tail * np.cbrt(np.divide(tail, rough, out=np.ones(t.size), where=alike))
        change, coarse = _relative_change(before, values), fine
    values["error"] = np.where(values["error"] > _TAIL_PROBABILITY, values["error"], tail)
    cost = np.abs(values["weight_information"] + values["entropy_production"])
    above_rounding = (cost > _ROUNDING) | before_learning(potential, nu, schedule, t)
    return Extrapolated(values, (change <= _ACCEPTED_CHANGE) & above_rounding, coarse, first_edges)


def before_learning(potential: Potential, nu: float, schedule: Schedule, t: np.ndarray) -> np.ndarray:
    """Whether no learning force has acted up to each time."""
    if not nu or not potential.values.any():
        return np.full(t.size, True)
    times = np.union1d([0, *schedule.corners], t)
    # Between two of these times the schedule is zero throughout or nowhere, so one finite point decides.
    acts = [schedule(min((a + b) / 2, 2 * a + 1)) != 0 for a, b in itertools.pairwise(times)]
    return ~np.logical_or.accumulate([False, *acts])[np.searchsorted(times, t)]


def _relative_change(before: dict[str, np.ndarray], after: dict[str, np.ndarray]) -> np.ndarray:
    """The largest relative change. A quantity that may pass through 0 is compared with the whole cost."""
    cost = np.abs(after["weight_information"] + after["entropy_production"])
    scales = {name: np.maximum(np.abs(after[name]), cost) + np.finfo(float).tiny for name in _CONVERGING}
    change = np.max([np.abs(after[name] - before[name]) / scales[name] for name in _CONVERGING], axis=0)
    negligible = np.all([np.abs(after[name]) < _ROUNDING for name in _CONVERGING], axis=0)
    return np.where(negligible, 0, change)


def _coarse_edges(
    potential: Potential, nu: float, schedule: Schedule, end: float, reach: float
) -> np.ndarray:
    """Even cells, with a face on each break of F, and narrower where the potential gets steep."""
    edges = np.append(np.arange(0, reach, _WIDTH), reach)
    breaks = potential.breaks[potential.breaks < reach - _WIDTH / 4]
    if potential.algorithm.function is not None:
        breaks = breaks[np.diff(breaks, prepend=0) > _CLUSTER_WIDTH]
    if breaks.size:
        crowded = np.abs(edges[:, None] - breaks).min(axis=1) < _WIDTH / 4
        edges = np.union1d(edges[~crowded | (edges == 0)], breaks)
    times = [*np.linspace(0, end, 33), *(corner for corner in schedule.corners if corner < end)]
    strongest = nu * max(map(schedule, times))
    if not potential.confines(strongest):
        return edges
    return refine_edges(
        edges, lambda z: z * z / 2 + strongest * potential.U(z), _CELL_SPREAD, _OCCUPIED_DEPTH
    )
