"""`kind: classes`: its tables, their reuse, and what its figures show."""

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl
from shown import curve, cut_off, panels, words
from study_runner import build, drawn, study_of
from thermolearn.report.flags import flags

KEYS = {"kind": "classes", "algorithms": ["perceptron", "hebbian"], "k": 1, "nu": [1, 4]}


@pytest.mark.slow
def test_only_new_cells_are_computed_and_the_tables_equal_the_library(tmp_path):
    keys = KEYS | {"t": [0, 1], "flip": [0, 0.2], "simulate": {"n": 20, "runs": 2}}
    build(study_of(keys | {"classes": 3}), tmp_path)
    before = set(tmp_path.glob("cells/*/*/*.nc"))
    tables, _ = build(study_of(keys | {"classes": [2, 3, 10]}), tmp_path)
    added = [xr.load_dataset(path) for path in set(tmp_path.glob("cells/*/*/*.nc")) - before]
    assert before and added and not any(3 in shard.classes for shard in added)

    given = {"algorithm": ["hebbian", "perceptron"], "classes": [2, 3, 10], "k": [1], "nu": [1, 4]}
    for name, expected in {
        "efficiency": tl.classes.steady_state(flip=[0, 0.2], **given),
        "course": tl.classes.time_course(t=[0, 1], flip=[0, 0.2], **given),
        "simulation": tl.classes.simulate(t=[0, 1], flip=[0, 0.2], n=20, runs=2, seed=1, **given),
    }.items():
        xr.testing.assert_equal(tables[name], expected)
    np.testing.assert_allclose(tables["ensemble"].heat, tables["simulation"].heat.mean("run"))
    np.testing.assert_array_equal(tables["ensemble"].error_theory, tables["course"].error)


def test_the_efficiency_is_drawn_against_the_error_under_its_ceiling():
    ends = tl.classes.steady_state("hebbian", [2, 10], k=1, nu=[1, 4, 16])
    path, closure = tl.plot.class_efficiency(ends), tl.plot.class_efficiency(ends, measure="closure")
    assert "no true cost here" in words(path) and "no true cost" not in words(closure)
    for C in (2, 10):
        row = ends.sel(classes=C)
        curve(panels(path, "path efficiency"), row.error, row.path_efficiency)
        curve(panels(closure, "closure efficiency"), row.error, row.efficiency_closure)
        row = row.sortby("error")
        curve(panels(path), row.error, row.information / row.weight_information)
        ceiling = row.information / (row.weight_information + (C - 1) * row.R**2 / (row.Q - row.R**2) / 2)
        curve(panels(closure), row.error, ceiling)
        assert (row.efficiency_closure < ceiling).all()


@pytest.mark.slow
def test_the_course_is_drawn_with_its_runs():
    simulate = {"n": [30, 60], "runs": 3, "nu": 4, "t": [0.5, 1]}
    tables, figures = drawn(
        KEYS | {"classes": [2, 5], "nu": 4, "snr": 16, "t": [0, 1, 2], "simulate": simulate}
    )
    figure = figures["class_course"]
    for algorithm, classes in [("hebbian", 2), ("perceptron", 5)]:
        row, runs = (
            tables[one].sel(algorithm=algorithm, classes=classes).squeeze() for one in ("course", "ensemble")
        )
        curve(panels(figure, "error"), row.t, row.error)
        curve(panels(figure, "path cost"), row.t, row.path_cost)
        for n in (30, 60):
            part = runs.sel(n=n)
            curve(panels(figure, "error"), part.t_simulated, part.error, part.error_se)
    closure = tl.plot.class_course(tables["course"], tables["simulation"], measure="closure")
    curve(panels(closure, "closure cost"), row.t, row.entropy_change + row.excess_heat_closure)
    curve(panels(closure, "error"), part.t_simulated, part.error, part.error_se)
    assert not cut_off(figure) and not cut_off(figures["class_efficiency"])
    assert [flag.status for flag in flags(tables["efficiency"])] == ["bound_fails"]


@pytest.mark.slow
def test_a_cell_with_a_status_is_left_out_of_its_curve():
    ends = tl.classes.steady_state("hebbian", 3, k=1, nu=[1, 2, 4])
    ends.status[1] = "unconverged"
    figure = tl.plot.class_efficiency(ends)
    curve(panels(figure), ends.error[::2], ends.path_efficiency[::2])
    assert "unconverged" in words(figure)


@pytest.mark.slow
def test_the_bound_of_clusters_is_drawn_without_the_formula_of_a_spectrum():
    ends = tl.classes.steady_state("hebbian", 2, k=1, nu=[1, 2], snr=9)
    figure = tl.plot.information_bound(ends)
    curve(panels(figure), ends.nu, ends.information_bound / ends.weight_information)
    assert "the bound that holds" in words(figure) and "lambda" not in words(figure)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"simulate": {}}, "simulate needs t"),
        ({"flip": 0.8}, "flip = 0.8 shows each wrong label"),
        ({"t": 1, "simulate": {"n": 2}}, "n = 2 inputs have no room"),
        ({"algorithms": "adatron"}, "hebbian, perceptron, softmax"),
    ],
)
def test_a_study_that_cannot_be_computed_is_refused(keys, message):
    with pytest.raises(tl.InputError, match=message):
        study_of(KEYS | {"classes": 3} | keys)
