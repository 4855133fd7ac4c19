"""How the online figures recognise their tables, and which part they show unless told otherwise."""

from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import Parameter
from thermolearn.models.online.parameters import Q0, R0
from thermolearn.plotting.drawing import Holds
from thermolearn.plotting.view import WITH_HEAT, View, view

OVER_TIME = ("algorithm", "t", "closure_ok", "path_efficiency")
ENSEMBLE = ("algorithm", "t", "error_se", "t_simulated")
RUNS = ("algorithm", "t", "run", "t_simulated")


def long_time(*more: str, without: tuple[str, ...] = ()) -> Holds:
    return Holds("algorithm", "closure_ok", "path_efficiency", "Q", *more, without=("t", *without))


def sets(table: xr.Dataset, parameter: Parameter) -> bool:
    """A formula's parameter may have the name of one of the model's, but has not its description."""
    name = parameter.name
    return name in table.coords and table[name].attrs.get("long_name") == parameter.long_name


def has_chosen_start(table: xr.Dataset) -> bool:
    """The ceilings and limits of the efficiency hold for a start in equilibrium only."""
    return sets(table, Q0) or (sets(table, R0) and bool(table.R0.any()))


def demanded_information(course: xr.Dataset) -> str:
    """In words, what the second law demands of the cost."""
    return "gain in $I_G$" if sets(course, R0) else "information $I_G$"


def bound_fails(cells: xr.Dataset) -> np.ndarray:
    """Where I > I_G, which structured inputs allow."""
    return np.atleast_1d(cells.information > cells.weight_information) & ("bound_ok" in cells.data_vars)


def online_view(table: xr.Dataset, x: str | None, curves: str | None, **options: Any) -> View:
    options.setdefault("suitable", WITH_HEAT)
    return view(table, x, curves, prefer=("nu", "k"), **options)


def plane(efficiency: xr.Dataset, x: str | None, curves: str | None) -> View:
    """The two axes of a map. Those of k and ν̃ lie as in the paper."""
    whole = max(efficiency.sizes.values())
    shown = online_view(efficiency, x, curves, most=whole)
    if (shown.x, shown.series) == ("k", "nu") and not (x or curves):
        return online_view(efficiency, "nu", "k", most=whole)
    return shown
