"""The paper, its model's coordinates, and the tables that several claims read."""

import xarray as xr

from thermolearn.study.claims import need

PAPER = "Nadal & Parga"
COORDINATES = (
    *("n", "p", "alpha", "threshold", "entries", "machine", "decoder", "bits", "bias"),
    *("ensemble", "correlation", "exponent", "input", "output"),
)
COUNTS, MACHINES, RESOURCES = "domains/counts", "machines/machines", "resources/resources"
ROUNDING = 1e-9  # bits; by this much rounding may break an inequality whose two sides are equal


def general_position(counts: xr.Dataset) -> xr.Dataset:
    """The counts for Gaussian patterns.

    Their enumeration follows the proof of Cover's formula, and cannot disagree with it. A claim must
    therefore read `recounted`, which comes from points found inside the domains.
    """
    data = counts.sel(entries="gaussian")
    need(data.recounted.notnull().all(), "sizes small enough to count the domains a second way")
    return data
