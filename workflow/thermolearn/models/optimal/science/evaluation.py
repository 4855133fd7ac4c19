"""The values that the optimisers report. They come from the online theory's own solvers, never a search's."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable, with_fact
from thermolearn.learning import statuses
from thermolearn.learning.efficiency import efficiency
from thermolearn.learning.gaussian import mutual_information
from thermolearn.learning.information import (
    error_of_signal,
    information_of_signal,
    overlap_of_error,
    quench_ceiling,
    slow_ceiling,
)
from thermolearn.learning.measures import CLOSURE, EXACT, MEASURE, MEASURES, PATH, Measure
from thermolearn.learning.schedule import SCHEDULE
from thermolearn.models.online.exact.heat import exact_costs
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import outputs
from thermolearn.models.online.theory.cells import Cells, Trajectory
from thermolearn.models.online.theory.motion import Bath, from_solver
from thermolearn.models.online.theory.trajectory import TrajectorySolver
from thermolearn.models.optimal.parameters import cost_name

# A result has the required error if its u is this close. Tuning is ten times more precise, or better.
SIGNAL_TOLERANCE = 1e-6

_OF_THEORY = ("Q", "R", "efficiency", "efficiency_closure", "path_efficiency", "path_cost", "heat_rate")
RESULTS = {name: outputs.VARIABLES[name] for name in _OF_THEORY} | {
    "cost": Variable("entropy change plus excess heat (36), per weight", "nat"),
    "cost_closure": Variable("entropy change plus excess heat in the Gaussian closure (108)", "nat"),
    "error_reached": Variable("generalisation error that the theory gives for the result"),
    "exact_status": Variable("solved, or why cost and efficiency are missing"),
    "closure_ok": outputs.VARIABLES["closure_ok"],
}
CEILING = {"ceiling": Variable("efficiency I/I_G of an infinitely slow ramp to this error; none is higher")}
QUENCH_CEILINGS = CEILING | {
    "ceiling_closure": Variable("highest efficiency_closure of a completed quench; no bound on the others"),
}


def setup_of(values: Mapping[str, Any]) -> Setup:
    """The learner of a cell, from its values by name. It has a quench to ν = 1 until its rate is tuned."""
    return Setup.of({"nu": 1.0, **{one.name: one.default for one in SCHEDULE}, **values})


def bath_of(setup: Setup) -> Bath:
    """The bath as numbers. The optimisers start from equilibrium, whose variance θ/k is the unit of V."""
    return Bath(float(setup.k), float(setup.temperature), setup.temperature / setup.k)


def signal_for(error: float) -> float:
    """u = R/√V at that error, by the inverse of eq. (44)."""
    return 1 / math.tan(math.pi * error)


def quench_ceilings(error: float) -> dict[str, Any]:
    rho = overlap_of_error(error)
    return {"ceiling": slow_ceiling(rho), "ceiling_closure": quench_ceiling(rho)}


class Learning:
    """One learner's way from equilibrium, at rising `times` or in the long run, and its three costs.

    Each part is computed when it is first needed, since the true cost takes much longer than the others.
    """

    def __init__(self, setup: Setup, times: np.ndarray | None = None) -> None:
        self.setup, self.times, self.cell = setup, times, Cells.of(setup)
        self.solver = TrajectorySolver(self.cell)

    @cached_property
    def trajectory(self) -> Trajectory:
        return (self.solver.in_the_end() if self.times is None else self.solver.at(self.times)).of_cell(0)

    @cached_property
    def _exact(self) -> dict[str, Any]:
        return {name: values[0] for name, values in exact_costs(self.cell, self.times).items()}

    @property
    def final_signal(self) -> float:
        """u in the end. It is NaN if the weights have no steady state."""
        if self.times is None:
            return self.solver.final.u[0] if self.solver.final.exists[0] else math.nan
        return self.trajectory.state.u[-1]

    def ends_at(self, u: float) -> bool:
        return math.isclose(self.final_signal, u, rel_tol=SIGNAL_TOLERANCE)

    def production(self, measure: Measure) -> Any:
        """The cost less I_G: in the long run, or by time."""
        if measure is EXACT:
            return self._exact["nonadiabatic_entropy"]
        return (
            self.trajectory.state.production if measure is CLOSURE else self.trajectory.state.path_production
        )

    def failure(self, measure: Measure) -> str | None:
        """The status that says why the final cost has no value that counts, if it has none."""
        if measure is EXACT:
            status = _last(self._exact["exact_status"])
            return None if status == statuses.SOLVED else status
        if not np.isfinite(self.production(measure)).all():
            return statuses.UNCONVERGED
        return (
            statuses.CLOSURE_FAILS if measure is CLOSURE and not np.all(self.trajectory.closure_ok) else None
        )

    def cost(self, measure: Measure) -> float:
        """The final cost, for ranking. It is infinite if it has no value."""
        if self.failure(measure):
            return math.inf
        return float(mutual_information(self.final_signal) + _last(self.production(measure)))

    def results(self) -> dict[str, Any]:
        """The `RESULTS` in the end."""
        v, u = (np.atleast_1d(values)[-1:] for values in self.trajectory.state[:2])
        Q, R = from_solver(bath_of(self.setup), v, u)
        factor = self.cell.final_factor if self.times is None else self.setup.schedule(self.times[-1])
        found = {"Q": Q, "R": R, "error_reached": error_of_signal(u)}
        found["heat_rate"] = outputs.heat_rate(self.cell, factor, v, u)
        for measure in (EXACT, CLOSURE, PATH):
            found[cost_name(measure)] = cost = mutual_information(u) + _last(self.production(measure))
            found[measure.efficiency] = efficiency(information_of_signal(u), cost)
        return {name: values.item() for name, values in found.items()} | {
            "exact_status": _last(self._exact["exact_status"]),
            "closure_ok": bool(np.all(self.trajectory.closure_ok)),
        }


def _last(values: Any) -> Any:
    return np.atleast_1d(np.array(values, object))[-1]


def no_results(status: str) -> dict[str, Any]:
    """The `RESULTS` and the status, where there is no learner to report."""
    return dict.fromkeys(RESULTS, math.nan) | {"exact_status": status, "closure_ok": False, "status": status}


def checked_measure(name: Any) -> Measure:
    return MEASURES[MEASURE.check(name)]


def with_measure(result: xr.Dataset, measure: Measure) -> xr.Dataset:
    """Like any parameter, the measure that ranked the results is a coordinate unless it is the default."""
    return result if measure is EXACT else with_fact(result, MEASURE, measure.name)


def stacked(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    """Rows with the same names, as one array for each name."""
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
