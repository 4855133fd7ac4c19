"""The bridge's figure shows its tables' values."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import thermolearn as tl
from folders import DATA
from shown import bar_heights, curve, cut_off, mesh, panels, words
from study_runner import drawn, study_of

SMALL = {"kind": "bridge", "algorithms": "adatron", "k": 2, "nu": 3, "n": 32, "runs": 2, "t": 1}


@pytest.fixture(scope="module")
def study():
    tables, figures = drawn(SMALL | {"alpha": [1, 2, 3, 4], "view": {"select": {"alpha": [2, 4]}}})
    return tables, figures["bridge"]


def test_the_planes(study):
    tables, figure = study
    for flip, title in ((0, "clean"), (0.1, "flipped")):
        plane, axes = tables["bound_plane"].sel(flip=flip), panels(figure, title=title)
        cost = tl.least_cost(plane.error, plane.alpha, flip=flip).cost
        assert_allclose(mesh(axes[0])[2], cost.where(np.isfinite(cost)))
        curve(axes, plane.alpha, plane.least_error)


@pytest.mark.parametrize("alpha", [2, 4])
def test_bounds_theory_and_runs_at_each_load(study, alpha):
    tables, figure = study
    axes = panels(figure, title=f"$ = {alpha}")
    for duration in (0.1, 1, np.inf):
        row = tables["bound"].sel(alpha=alpha, duration=duration)
        curve(axes, row.error, row.least_cost)
        assert_allclose(row.least_cost, tl.least_cost(row.error, alpha, duration, 2).cost, 1e-4)
    names = ("equilibrium", "bridge", "ramped")
    end, quench, ramp = (tables[name].sel(alpha=alpha).squeeze() for name in names)
    curve(axes, end.error, end.cost)
    curve(axes, end.error, end.sample_information)
    curve(axes, ramp.error, ramp.cost, ramp.cost_se)
    quench = quench.sel(learning="batch")
    curve(axes, np.arccos(quench.overlap) / np.pi, quench.cost, quench.cost_se)


def test_the_shares_of_the_cost(study):
    end = tl.batch_equilibrium("adatron", 2, 3, [2, 4])
    levels = np.array([end.weight_information, end.sample_information, end.cost]) / end.cost.values
    assert_allclose(np.reshape(bar_heights(panels(study[1], "share")[0]), (2, 3)).cumsum(axis=1), levels.T)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys", [{"algorithms": {"name": "mine", "formula": "z / Q < 1"}}, {"nu": 0}, {"t": 0}, {"runs": 1}]
)
def test_the_bound_is_drawn_whatever_the_learners_lack(keys):
    tables, figures = drawn(SMALL | {"alpha": 1} | keys)
    row = tables["bound"].isel(duration=-1).squeeze()
    curve(panels(figures["bridge"], title="$ = 1"), row.error, row.least_cost)
    assert ("equilibrium" in tables) == ("algorithms" not in keys) and not cut_off(figures["bridge"])


def test_a_table_of_format_1_is_drawn_and_says_what_it_lacks(tmp_path):
    shutil.unpack_archive(DATA / "format1_costs/results.zip", tmp_path)
    tables = tl.load(tmp_path / "results/bridge")
    assert "online_excess_cost_closure" in tables["bridge"] and "online_excess_cost" not in tables["bridge"]
    assert "the bound is not among these tables" in words(tl.plot.bridge(tables))


def test_a_study_that_is_too_large_is_refused():
    with pytest.raises(tl.InputError, match="GB a run"):
        study_of(SMALL | {"n": 1e6, "alpha": 5})
