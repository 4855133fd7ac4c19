"""Flagged cells, as ranges and exactly."""

import numpy as np
import xarray as xr
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

import thermolearn as tl
from thermolearn.report.flags import Flag, flags


def test_flags_count_cells_and_not_times():
    course = tl.time_course(["hebbian", "adatron"], [0.001], [1, 2.95, 4, 5], [30, 100, 200])
    found = {flag.reason: (flag.count, flag.total, flag.ranges) for flag in flags(course)}
    assert found == {
        "runaway": (2, 8, ["adatron, k = 0.001, nu from 4 to 5"]),
        "closure fails": (1, 8, ["adatron, k = 0.001, nu = 2.95"]),
    }


@given(arrays(bool, array_shapes(max_dims=3, max_side=5)))
def test_stretches_hold_each_flagged_cell_once(cells):
    mask = xr.DataArray(cells, {dim: range(size) for dim, size in zip("abc", cells.shape, strict=False)})
    covered = xr.zeros_like(mask, int)
    for where, along, first, last, count in Flag("status", "odd", mask).stretches():
        place = {dim: int(value) for dim, value in (part.split(" = ") for part in where.split("; ") if part)}
        covered.loc[place | {along: slice(first, last)}] += 1
        assert count == last - first + 1
    np.testing.assert_array_equal(covered, cells)
