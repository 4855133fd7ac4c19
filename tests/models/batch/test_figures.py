"""The figures of batch learning and of the mean force show their tables' values."""

import numpy as np
import pytest

import thermolearn as tl
from shown import colour_of, curve, mesh, panels, words
from study_runner import drawn, study_of
from thermolearn import InputError

SMALL = {"kind": "batch", "k": 1, "nu": 1, "n": 16, "runs": 2}
MARGIN = {"name": "_my $margin", "formula": "z < kappa", "parameters": {"kappa": [0, 0.5]}}
READS_Q = {"name": "mine", "formula": "z < b * Q", "parameters": {"b": [1, 2]}}
THEORY = {"kind": "batch", "k": 1, "nu": 1, "alpha": 1}
PANELS = {"error": "generalisation", "training_error": "training", "heat": "heat", "efficiency": "efficiency"}


@pytest.fixture(scope="module")
def study():
    keys = {"algorithms": ["hebbian", "adatron"], "alpha": [1, 2, 4], "t": [0.25, 0.5]}
    return drawn(SMALL | keys | {"convergence": {"dt": [0.05, 0.1], "n": 16, "runs": 3}})


@pytest.mark.parametrize(("name", "x", "cut"), [("load", "alpha", {"t": 0.5}), ("course", "t", {"alpha": 2})])
def test_means_with_their_errors_and_the_closed_form(study, name, x, cut):
    tables, figures = study
    for algorithm, title in (("adatron", "AdaTron"), ("hebbian", "Hebbian")):
        row = tables["summary"].sel(algorithm=algorithm, **cut).squeeze()
        for y, label in PANELS.items():
            points = curve(panels(figures[name], label), row[x], row[y], row[f"{y}_se"])
            assert points.colour == colour_of(figures[name], title)
    for y, label in PANELS.items():
        fine = tables[f"closed_form_by_{x}"][f"hebbian_{y}"].sel(cut).squeeze()
        assert curve(panels(figures[name], label), fine[x], fine).x.size >= 60
        np.testing.assert_allclose(fine.sel({x: row[x]}), row[f"hebbian_{y}"], 1e-14)


def test_the_equilibrium_lies_under_the_runs(study):
    tables, figures = study
    fine, end = (
        tables[name].sel(algorithm="adatron").squeeze() for name in ("equilibrium_by_alpha", "equilibrium")
    )
    for y, label in PANELS.items():
        assert curve(panels(figures["load"], label), fine.alpha, fine[y]).x.size >= 20
        curve(panels(figures["course"], label), [0.25, 0.5], end[y].sel(alpha=2))


@pytest.mark.parametrize(
    ("keys", "first", "last"),
    [
        ({}, "error", "efficiency"),
        pytest.param(
            {"runs": 0, "t": 1, "flip": 0.5},
            "stored_information",
            "storage_efficiency",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_study_without_runs(keys, first, last):
    grid = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "alpha": [1, 2, 4], "temperature": 2}
    tables, figures = drawn({"kind": "batch", "figures": ["equilibrium", "equilibrium_map"]} | grid | keys)
    end = tl.batch_equilibrium("hebbian", 1, [1, 2], [1, 2, 4], keys.get("flip", 0), temperature=2)
    assert list(tables) == ["equilibrium"]
    for name in (first, "training_error", "cost", "sample_information", last):
        curve(panels(figures["equilibrium"]), end.alpha, end[name].sel(nu=2))
    np.testing.assert_allclose(mesh(figures["equilibrium_map"].panels[0])[2], end[last])


def test_a_formula_that_reads_Q_keeps_its_runs_and_has_no_equilibrium():
    study = study_of(SMALL | {"algorithms": ["hebbian", READS_Q], "alpha": 1, "t": 1})
    algorithms = {table.name: table.dimensions["algorithm"] for table in study.tables_of_cells}
    assert algorithms == {"simulation": ("hebbian", "mine"), "equilibrium": ("hebbian",)}


def test_time_steps_are_relative_to_the_shortest(study):
    tables, figures = study
    row = tables["convergence"].sel(algorithm="adatron").squeeze()
    for y, label in (PANELS | {"Q": "square weight"}).items():
        if y != "error":
            unit = abs(row[y].sel(dt=0.05))
            curve(panels(figures["time_step"], label), row.dt, row[y] / unit, row[f"{y}_se"] / unit)


def test_one_run_of_one_cell():
    tables, figures = drawn(SMALL | {"algorithms": "adatron", "runs": 1, "alpha": 1, "t": 0.5})
    assert list(figures) == ["load"]
    curve(panels(figures["load"], "heat"), 1, tables["summary"].heat.squeeze())


def test_many_axes():
    axes = {"k": [1, 2], "alpha": 1, "dt": [0.05, 0.1], "t": {"from": 0, "to": 1, "points": 30}}
    tables, figures = drawn(SMALL | {"algorithms": ["hebbian", MARGIN]} | axes)
    assert list(figures) == ["course", "time_step"]
    row = tables["summary"].sel(algorithm="hebbian", k=1, dt=0.05, kappa=0).squeeze()
    curve(panels(figures["course"], "heat"), row.t, row.heat)
    assert "$k$ = 1 (1 of 2 values)" in words(figures["course"])
    figures["time_step"].draw_without_rendering()


@pytest.mark.parametrize("n", [[3], [3, 9]])
def test_mean_force(n):
    tables, figures = drawn({"kind": "mean_force", "n": n, "teachers": 20, "samples": 50})
    table, axes = tables["force"], panels(figures["force"])
    curve(axes, n, table.force, table.force_se)
    curve(axes, n, table.force_exact)
    for size in n:
        row, scale = table.sel(n=size), np.sqrt(size)
        curve(axes, row.teacher_weight, scale * row.profile, scale * row.profile_se)
        curve(axes, row.teacher_weight, scale * row.profile_exact)


def test_the_force_on_a_single_weight_is_a_step():
    tables, figures = drawn({"kind": "mean_force", "n": 1, "teachers": 20, "samples": 5})
    weights = tables["force"].teacher_weight
    curve(panels(figures["force"]), [weights.min(), 0, 0, weights.max()], [-1, -1, 1, 1])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (SMALL | {"n": 1e6, "alpha": 5, "t": 1}, "GB a run"),
        (SMALL | {"alpha": 1, "t": 1, "convergence": {"dt": 0.1, "n": 1e6}}, "GB a run"),
        (SMALL | {"alpha": 0.01, "t": 1}, "stores no sample"),
        (THEORY | {"algorithms": READS_Q}, "reads Q"),
        (THEORY | {"ramp": 1}, "are for runs"),
        (THEORY | {"runs": 3}, "'t' is missing"),
        (THEORY | {"convergence": {"dt": 0.1}}, "compares runs"),
        ({"kind": "mean_force", "n": 1e6, "samples": 1e6}, "fewer samples"),
    ],
)
def test_a_study_that_cannot_be_run_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        study_of(keys)
