"""Tables of format 1 are read under today's names, so that the closure is never taken for the true value."""

import shutil

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl
from folders import ROOT
from thermolearn.pipeline.store.migration import migrated

TRUE_NAMES = {
    *("efficiency", "excess_heat", "nonadiabatic_entropy", "efficiency_stochastic", "housekeeping_heat"),
    *("cost", "other_efficiency", "other_cost", "kc_efficiency", "production_course", "online_excess_cost"),
    *("simulated_cost", "simulated_efficiency"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The tables of `format1_costs/config.yaml`, as commit d92fa25 wrote them."""
    folder = tmp_path_factory.mktemp("format1")
    shutil.unpack_archive(ROOT / "tests/data/format1_costs/results.zip", folder)
    return folder / "results"


def old_and_new(results, name):
    old = xr.load_dataset(results / f"{name}.nc")
    return old, migrated(old)


@pytest.mark.parametrize(
    ("name", "true"),
    [
        ("overlap/efficiency", {"efficiency", "excess_heat"}),
        ("overlap/exact_course", {"efficiency", "excess_heat"}),
        ("overlap/ensemble", set()),
        ("hidden/efficiency", set()),
        ("tuned/tuned", set()),
        ("tuned/runs", set()),
        ("family/optimum", set()),
        ("schedule/optimum", set()),
        ("schedule/schedules", set()),
        ("bridge/online_theory", set()),
        ("bridge/bridge", {"cost"}),  # with the total heat, as measured
        ("single/efficiency", {"efficiency"}),
    ],
)
def test_only_true_values_have_a_plain_name(results, name, true):
    old, new = old_and_new(results, name)
    assert TRUE_NAMES & set(new.data_vars) == true and len(new.data_vars) == len(old.data_vars)
    for variable, values in new.data_vars.items():
        source = f"{variable}_exact" if f"{variable}_exact" in old else variable.removesuffix("_closure")
        assert not variable.endswith("_closure") or "closure" in values.long_name
        assert values.units == "1" and (
            old[source].units == "1" or f"(in {old[source].units}" in values.long_name
        )
        if "R0" not in new.coords or not ("efficiency" in variable or "status" in variable):
            np.testing.assert_array_equal(values, old[source], variable)
    xr.testing.assert_identical(migrated(new), new)
    xr.testing.assert_identical(old, xr.load_dataset(results / f"{name}.nc"))


def test_load_migrates_and_leaves_the_file_as_it_is(results):
    content = (results / "tuned/tuned.nc").read_bytes()
    table = tl.load(results / "tuned")["tuned"]
    assert "efficiency" not in table and (table.format_version, table.migrated_from_format) == (2, 1)
    assert (results / "tuned/tuned.nc").read_bytes() == content


def test_a_part_of_a_table_is_migrated_too(results):
    old = xr.load_dataset(results / "bridge/online_theory.nc")
    assert list(migrated(old[["efficiency"]])) == ["efficiency_closure"]
    assert list(migrated(old[["efficiency"]].drop_attrs(deep=False))) == ["efficiency_closure"]
    old.efficiency.attrs = {}
    assert "efficiency" not in migrated(old)


def test_after_a_start_with_overlap_efficiencies_are_those_of_today(results):
    _, stored = old_and_new(results, "overlap/course")
    today = tl.time_course(["hebbian"], [1], [0.2, 2], [0, 1, 5], Q0=1, R0=[0, 0.3], stochastic_readout=True)
    for name in ("efficiency", "efficiency_closure", "path_efficiency", "efficiency_stochastic_closure"):
        np.testing.assert_allclose(
            stored[name], today[name].transpose(*stored[name].dims), 1e-4, err_msg=name
        )
    for name in ("status", "exact_status"):
        np.testing.assert_array_equal(stored[name], today[name].transpose(*stored[name].dims))
    assert stored.efficiency.sel(R0=0.3).notnull().any() and "no_cost" in stored.status

    old, ensemble = old_and_new(results, "overlap/ensemble")
    np.testing.assert_allclose(ensemble.efficiency_closure, stored.efficiency_closure, 1e-9)
    gain = stored.information - stored.information.sel(t=0)
    total = (gain / (stored.entropy_change + old.heat)).sel(R0=0.3, nu=2, t=5)
    np.testing.assert_allclose(ensemble.total_efficiency.sel(R0=0.3, nu=2, t=5), total, 1e-9)


def test_an_efficiency_that_cannot_be_converted_is_missing_and_says_why(results):
    old, new = old_and_new(results, "overlap/exact_efficiency")
    np.testing.assert_array_equal(new.efficiency.sel(R0=0), old.efficiency_exact.sel(R0=0))
    seeded = new.sel(R0=0.3)
    assert seeded.efficiency.isnull().all() and (seeded.exact_status == "counted_the_start").all()


def test_the_committee_names_its_seed_and_no_longer_counts_it(results):
    """The stored course gives the information at the start, which the migration finds in closed form."""
    at_start = old_and_new(results, "hidden/course")[0].information.sel(t=0, drop=True)
    old, new = old_and_new(results, "hidden/efficiency")
    gain, cost = old.information - at_start, old.path_cost
    assert new.R0 == 0.01 and new.start == "plain" and (gain < 0).any() and (gain > 0).any()
    expected = (gain / cost).where((gain > 0) & (cost > 0))
    np.testing.assert_allclose(new.path_efficiency, expected.transpose(*cost.dims), 1e-8)
    assert not (new.path_efficiency.isnull() & (new.status == "steady")).any()


def test_a_figure_of_a_table_opened_with_xarray_calls_the_closure_by_its_name():
    opened = xr.load_dataset(ROOT / "tests/data/format1/study/efficiency.nc")
    figure = tl.plot.final_efficiency(opened, measure="closure")
    drawn = np.concatenate([line.get_ydata() for ax in figure.axes for line in ax.lines])
    assert opened.efficiency.values.flat[0] in drawn
    labels = " ".join(ax.get_ylabel() for ax in figure.axes)
    assert "closure" in labels and "true" not in labels
    assert "true" not in " ".join(ax.get_ylabel() for ax in tl.plot.final_efficiency(opened).axes)
