"""The single weight at any time: choose a grid, refine it until the results stand still, and extrapolate."""

import itertools
from typing import NamedTuple

import numpy as np

from thermolearn.learning.schedule import Schedule
from thermolearn.models.single_weight.science.equilibrium import resolving
from thermolearn.models.single_weight.science.fokker_planck import Chain, Solution, solve
from thermolearn.models.single_weight.science.potential import Potential, bisect

AIM = 1e-5  # refinement stops once the results change by less than this share
ACCEPTED = 1e-3  # a time at which they still change by more is unresolved
_ROUNDING = 1e-12  # a smaller cost is lost in the rounding of the probabilities
_WIDTH = 0.25
_MAX_CELLS = 8000  # on one side of 0
_MAX_REACH = 250.0
_JUDGED = ("margin", "weight_information", "entropy_change", "heat", "entropy_production")


class Course(NamedTuple):
    values: dict[str, np.ndarray]
    resolved: np.ndarray
    finest: Solution


def follow(
    potential: Potential, nu: float, schedule: Schedule, t: np.ndarray, keep_densities: bool = False
) -> Course:
    """Richardson's extrapolation from the last two grids; the two before them give its uncertainty."""
    reach, limit = 9.0, min(_MAX_REACH, potential.edges[-1])
    while True:
        edges = _coarse_edges(potential, nu, schedule, t[t < np.inf][-1], reach)
        coarse = solve(Chain(potential, edges), nu, schedule, t, keep_densities)
        if not coarse.leaked or reach == limit:
            break
        reach = min(np.ceil(1.5 * reach), limit)

    values, change = coarse.values, np.full(t.size, np.inf)
    while 2 * edges.size <= _MAX_CELLS and np.any(change > AIM) and np.isfinite(values["heat"]).any():
        edges = bisect(edges, np.full(edges.size - 1, True))
        fine = solve(Chain(potential, edges), nu, schedule, t, keep_densities)
        before = values
        values = {name: value + (value - coarse.values[name]) / 3 for name, value in fine.values.items()}
        change, coarse = _change(before, values), fine
    # A probability far out in a tail falls exponentially with the error of the scheme: no power series.
    values["error"] = np.where(values["error"] > 1e-6, values["error"], coarse.values["error"])
    cost = np.abs(values["weight_information"] + values["entropy_production"])
    clear = (cost > _ROUNDING) | at_rest(potential, nu, schedule, t)
    return Course(values, (change <= ACCEPTED) & clear, coarse)


def at_rest(potential: Potential, nu: float, schedule: Schedule, t: np.ndarray) -> np.ndarray:
    """The times up to which no learning force has acted."""
    if not nu or not potential.values.any():
        return np.full(t.size, True)
    marks = np.union1d([0, *schedule.corners], t)
    # Between two marks the schedule is zero either throughout or nowhere.
    acts = [schedule(min((a + b) / 2, 2 * a + 1)) != 0 for a, b in itertools.pairwise(marks)]
    return ~np.logical_or.accumulate([False, *acts])[np.searchsorted(marks, t)]


def _change(before: dict[str, np.ndarray], after: dict[str, np.ndarray]) -> np.ndarray:
    """The largest relative change. A quantity that may pass through 0 is compared with the whole cost."""
    cost = np.abs(after["weight_information"] + after["entropy_production"])
    scales = {name: np.maximum(np.abs(after[name]), cost) + 1e-300 for name in _JUDGED}
    change = np.max([np.abs(after[name] - before[name]) / scales[name] for name in _JUDGED], axis=0)
    negligible = np.all([np.abs(after[name]) < _ROUNDING for name in _JUDGED], axis=0)
    return np.where(negligible, 0, change)


def _coarse_edges(
    potential: Potential, nu: float, schedule: Schedule, end: float, reach: float
) -> np.ndarray:
    """Even cells, with a face on each break of F, and narrower where the potential gets steep."""
    edges = np.append(np.arange(0, reach, _WIDTH), reach)
    breaks = potential.breaks[potential.breaks < reach - _WIDTH / 4]
    if potential.algorithm.function is not None:  # a search of values leaves clusters around each kink
        breaks = breaks[np.diff(breaks, prepend=0) > 1e-4]
    if breaks.size:
        crowded = np.abs(edges[:, None] - breaks).min(axis=1) < _WIDTH / 4
        edges = np.union1d(edges[~crowded | (edges == 0)], breaks)
    times = [*np.linspace(0, end, 33), *(corner for corner in schedule.corners if corner < end)]
    strongest = nu * max(map(schedule, times))
    if not potential.confines(strongest):
        return edges
    return resolving(edges, lambda z: z * z / 2 + strongest * potential.U(z), 1.0, 6.0)
