"""Flagged cells, as ranges and exactly."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

import thermolearn as tl
from thermolearn.learning import statuses
from thermolearn.report.flags import Flag, flags


def test_flags_count_cells_and_not_times():
    course = tl.time_course(
        ["hebbian", "adatron"], [0.001], [1, 2.95, 4, 5], [30, 100, 200], exact_heat=False
    )
    found = {flag.reason: (flag.count, flag.total, flag.ranges) for flag in flags(course)}
    assert found == {
        "runaway": (2, 8, ["adatron, k = 0.001, nu from 4 to 5"]),
        "closure_fails": (1, 8, ["adatron, k = 0.001, nu = 2.95"]),
    }


def test_every_status_has_a_meaning():
    words = [word for name, word in vars(statuses).items() if name.isupper() and isinstance(word, str)]
    assert sorted(words) == sorted(statuses.MEANINGS) and set(statuses.PLAIN) < set(words)
    assert all(meaning.endswith(".") for meaning in statuses.MEANINGS.values())


@pytest.mark.parametrize("status", sorted(set(statuses.MEANINGS) - set(statuses.PLAIN)))
def test_a_flag_is_explained_also_if_only_the_exact_heat_has_it(status):
    table = xr.Dataset({"status": ("k", [status, "steady"]), "exact_status": ("k", [status, status])})
    whole, exact = flags(table)
    assert (whole.reason, whole.count, whole.meaning) == (status, 1, statuses.MEANINGS[status])
    assert (exact.reason, exact.count) == (f"exact: {status}", 1)
    assert exact.meaning.startswith(whole.meaning) and "only the true heat" in exact.meaning


def test_a_failure_of_the_true_heat_is_not_hidden_by_another_status():
    table = xr.Dataset(
        {"status": ("k", ["no_cost", "no_cost"]), "exact_status": ("k", ["solved", "unconverged"])}
    )
    assert {flag.reason: flag.count for flag in flags(table)} == {"no_cost": 2, "exact: unconverged": 1}


@given(arrays(bool, array_shapes(max_dims=3, max_side=5)))
def test_intervals_hold_each_flagged_cell_once(cells):
    mask = xr.DataArray(cells, {dim: range(size) for dim, size in zip("abc", cells.shape, strict=False)})
    covered = xr.zeros_like(mask, int)
    for where, along, first, last, count in Flag("status", "odd", mask).intervals():
        place = {dim: int(value) for dim, value in (part.split(" = ") for part in where.split("; ") if part)}
        covered.loc[place | {along: slice(first, last)}] += 1
        assert count == last - first + 1
    np.testing.assert_array_equal(covered, cells)
