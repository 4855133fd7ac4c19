"""The paper, its model's coordinates, and the tables that several claims read."""

import xarray as xr

from thermolearn.learning.named import named
from thermolearn.study.claims import need

PAPER = "Goldt & Seifert"
COORDINATES = ("algorithm", "k", "nu", "t", "n")
CURVES, MAP = "fig5/efficiency", "fig6/efficiency"


def spans(table: xr.Dataset, name: str, low: float, high: float) -> None:
    need(table[name].min() <= low and table[name].max() >= high, f"{name} from {low:g} to {high:g}")


def whole_map(table: xr.Dataset) -> xr.Dataset:
    spans(table, "k", 0.01, 100)
    spans(table, "nu", 0.01, 10)
    need(min(table.sizes["k"], table.sizes["nu"]) >= 17, "17 points on each axis")
    return named(table)
