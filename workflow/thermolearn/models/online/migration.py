"""Online tables of format 1: the closure had the plain names, and efficiencies counted the start."""

import xarray as xr

from thermolearn.learning.information import information_of_signal, label_information
from thermolearn.models.online.parameters import R0
from thermolearn.study.migration import Renamed, closure, counting_the_gain

RENAMED = [
    closure("efficiency", "information over entropy change plus excess heat"),
    closure("efficiency", "efficiency (38), from theory"),
    closure("excess_heat", "excess heat per weight"),
    closure("nonadiabatic_entropy", "non-adiabatic entropy production"),
    closure("efficiency_stochastic", "efficiency of the stochastic read-out"),
    closure("housekeeping_heat", "measured total less theoretical excess heat"),
    Renamed("efficiency_exact", "efficiency", "efficiency with the exact excess heat"),
    Renamed("excess_heat_exact", "excess_heat", "excess heat per weight"),
]


def converted(table: xr.Dataset) -> xr.Dataset:
    """After a start with some overlap, let each efficiency count the information gained since then."""
    if not R0.is_set_in(table):
        return table
    # These load the compiler, which few tables need.
    from thermolearn.models.online.theory.outputs import start_of
    from thermolearn.models.online.theory.readout import stochastic_margin

    Q0, u0 = xr.broadcast(*start_of(table))
    information, at_start = table.data_vars.get("information"), u0.copy(data=information_of_signal(u0))
    if "error_theory" in table.data_vars:  # the runs' summary
        information = xr.apply_ufunc(label_information, 1 - 2 * table.error_theory)
    table = counting_the_gain(table, "efficiency", information, at_start, "exact_status")
    for name in ("efficiency_closure", "path_efficiency", "total_efficiency"):
        table = counting_the_gain(table, name, information, at_start, "status")
    at_start = u0.copy(data=label_information(stochastic_margin(Q0.values, u0.values)))
    information = table.data_vars.get("information_stochastic")
    return counting_the_gain(table, "efficiency_stochastic_closure", information, at_start, "status")
