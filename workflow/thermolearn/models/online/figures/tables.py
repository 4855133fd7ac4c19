"""How the online figures recognise their tables, and which part and which measure of cost they show."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import Parameter
from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT, MEASURES, PATH, Measure, first_available
from thermolearn.learning.teacher import DRIFT
from thermolearn.models.online.parameters import Q0, R0
from thermolearn.plotting.drawing import TableWith
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.view import WITH_HEAT, View, view

# The variables by which the tables `course`, `ensemble` and `simulation` are recognised.
OVER_TIME = ("algorithm", "t", "closure_ok", "path_efficiency")
ENSEMBLE = ("algorithm", "t", "error_se", "t_simulated")
RUNS = ("algorithm", "t", "run", "t_simulated")
_NOT_BUILT = (statuses.NOT_BUILT_FOR_DRIFT, statuses.NOT_BUILT_FOR_JUMP, statuses.NOT_BUILT_FOR_WINDOW)


def long_time_table(*more: str, without: tuple[str, ...] = ()) -> TableWith:
    """Recognises a table of long-time values that also has the variables in `more`."""
    return TableWith("algorithm", "closure_ok", "path_efficiency", "Q", *more, without=("t", *without))


def has_parameter(table: xr.Dataset, parameter: Parameter) -> bool:
    """Whether the table sets this parameter of the model, and not a formula's of the same name."""
    name = parameter.name
    return name in table.coords and table[name].attrs.get("long_name") == parameter.long_name


def has_chosen_start(table: xr.Dataset) -> bool:
    """Whether the weights start out of equilibrium, so that the efficiency's ceilings do not apply."""
    return has_parameter(table, Q0) or (has_parameter(table, R0) and bool(table.R0.any()))


def measure_in(table: xr.Dataset, wanted: str | None) -> Measure:
    """The wanted measure, by default the true one, or else the best that this table has."""
    variables = set(map(str, table.data_vars))
    if "exact_status" in variables and table.exact_status.isin(_NOT_BUILT).all():
        variables.discard(EXACT.efficiency)
    if "path_cost" not in variables or (has_parameter(table, DRIFT) and table.drift.any()):
        variables.discard(PATH.efficiency)
    return first_available(variables, wanted)


def note_substitute(figure: StyledFigure, wanted: str | None, drawn: Measure) -> None:
    """Say so above the legend if the figure has another measure than the wanted one."""
    if (missing := MEASURES[wanted or EXACT.name]) != drawn:
        figure.remarks.append(f"no {missing.adjective} cost here, so the {drawn.adjective} cost is used")


def cost_of(cells: xr.Dataset, measure: Measure) -> xr.DataArray:
    """The denominator of the measure's efficiency."""
    return cells.entropy_change + cells[measure.heat] if measure.heat else cells.path_cost


def least_cost(cells: xr.Dataset) -> xr.DataArray:
    """The gain in I_G, which the second law demands. Any cost less its entropy production gives it."""
    if has_chosen_start(cells):
        return cost_of(cells, CLOSURE) - cells.nonadiabatic_entropy_closure
    return cells.weight_information


def status_of(cells: xr.Dataset, variable: str) -> np.ndarray:
    """The status that says why this variable is NaN. The true efficiency has its own."""
    if variable != EXACT.efficiency or "exact_status" not in cells.data_vars:
        return np.atleast_1d(cells.status)
    return np.atleast_1d(cells.exact_status.where(cells.exact_status != statuses.SOLVED, statuses.STEADY))


def closure_fails(cells: xr.Dataset, variable: str) -> np.ndarray:
    """A mask of the cells in which this variable is the closure's efficiency, and breaks the second law."""
    has_value = cells[variable].notnull() & (cells.status != statuses.RUNAWAY)
    return np.atleast_1d(has_value & ~cells.closure_ok) & (variable == CLOSURE.efficiency)


def lower_bound_label(course: xr.Dataset) -> str:
    """The legend's text for the least cost that the second law allows."""
    return "gain in $I_G$" if has_parameter(course, R0) else "information $I_G$"


def bound_fails(cells: xr.Dataset) -> np.ndarray:
    """A mask of the cells with I > I_G, which structured inputs allow."""
    return np.atleast_1d(cells.information > cells.weight_information) & ("bound_ok" in cells.data_vars)


def online_view(table: xr.Dataset, x: str | None, curves: str | None, **options: Any) -> View:
    """A view that prefers ν̃ and k as axes, and fixes the others at values where heat is defined."""
    options.setdefault("suitable", WITH_HEAT)
    return view(table, x, curves, prefer=("nu", "k"), **options)


def map_view(efficiency: xr.Dataset, x: str | None, curves: str | None) -> View:
    """A view with the two axes of a map. As in the paper, ν̃ runs horizontally and k vertically."""
    longest = max(efficiency.sizes.values())
    shown = online_view(efficiency, x, curves, max_curves=longest)
    if (shown.x, shown.series) == ("k", "nu") and not (x or curves):
        return online_view(efficiency, "nu", "k", max_curves=longest)
    return shown
