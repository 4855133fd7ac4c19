"""Which measure of the cost a figure of optima shows, and which one their search used."""

import xarray as xr

from thermolearn.learning.measures import MEASURE, MEASURES, Measure


def choose_measure(table: xr.Dataset, wanted: str | None) -> tuple[xr.Dataset, Measure, Measure]:
    """The table without its coordinate `measure`, the measure to show, and the one that ranked the results.

    The two are the same unless another is wanted. A table of format 1 can show only its own, the closure.
    """
    ranked = MEASURES[table[MEASURE.name].item() if MEASURE.name in table.coords else MEASURE.default]
    has_all = "heat_rate" in table or "production_course" in table
    shown = MEASURES[wanted] if wanted and has_all else ranked
    return table.drop_vars(MEASURE.name, errors="ignore"), shown, ranked
