"""The paper, its model's coordinates, and the tables that several claims read."""

import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.measures import Measure
from thermolearn.learning.named import named
from thermolearn.study.claims import need

PAPER = "Goldt & Seifert"
# A table with any other coordinate, such as flip or batch_size, leaves a claim not tested.
COORDINATES = ("algorithm", "k", "nu", "t", "n")
CURVES, MAP = "fig5/efficiency", "fig6/efficiency"
OVERSHOOT = "closure_failure/course"
# The figures that show what several claims are about.
ERRORS, RATIOS = "fig5/final_error", "fig5/information_ratios"
CLOSURE_MAP, TRUE_MAP = "fig6/efficiency_map", "fig6/exact_map"
BY_CLOSURE = "Judged by the paper's method, the Gaussian closure (108)."


def spans(table: xr.Dataset, name: str, low: float, high: float) -> None:
    """Require that a coordinate covers this range."""
    need(table[name].min() <= low and table[name].max() >= high, f"{name} from {low:g} to {high:g}")


def whole_map(table: xr.Dataset) -> xr.Dataset:
    """The paper's three algorithms, provided that the table covers the maps of Fig. 6 finely enough."""
    spans(table, "k", 0.01, 100)
    spans(table, "nu", 0.01, 10)
    need(min(table.sizes["k"], table.sizes["nu"]) >= 17, "17 points on each axis")
    return named(table)


def efficiency_of(table: xr.Dataset, measure: Measure) -> xr.DataArray:
    """As in the paper, weights that run away have the efficiency 0."""
    return table[measure.efficiency].where(table.status != statuses.RUNAWAY, 0)
