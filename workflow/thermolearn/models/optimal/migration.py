"""The optimisers' tables of format 1: the closure had the plain names, and every search ranked by it."""

import xarray as xr

from thermolearn.core.sweep import with_fact
from thermolearn.learning.measures import CLOSURE, MEASURE
from thermolearn.learning.statuses import BEST_FOUND, ON_EDGE
from thermolearn.study.migration import closure

RENAMED = [
    closure("efficiency", "information over entropy change plus excess heat"),
    closure("cost", "entropy change plus excess heat, per weight"),
    closure("other_efficiency", "efficiency at the other rate"),
    closure("other_cost", "cost at the other rate"),
    closure("simulated_cost", "Gaussian cost of a quench"),
    closure("simulated_efficiency", "the run's information over that cost"),
    closure("ceiling", "highest efficiency of any completed quench"),
    closure("kc_efficiency", "efficiency of Kinouchi and Caticha's modulation"),
    closure("production_course", "non-adiabatic entropy production"),
]


def converted(table: xr.Dataset) -> xr.Dataset:
    """Name the measure that ranked the results. A best schedule at its rate limit is now `on_edge`."""
    if "error_reached" not in table.data_vars and "error_course" not in table.data_vars:
        return table
    if {"rate_limited", "status", "schedule"} <= set(table.variables):
        is_limited = table.rate_limited & (table.schedule == "best") & (table.status == BEST_FOUND)
        table = table.assign(status=table.status.astype(object).where(~is_limited, ON_EDGE))
    return with_fact(table, MEASURE, CLOSURE.name)
