"""`kind: committee`: its tables, their reuse, and what its figures show."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.colors import to_hex

import thermolearn as tl
from shown import colour_of, curve, panels, words
from study_runner import build, drawn, study_of
from thermolearn.report.flags import flags
from workflow_runner import Project

COLD = {"kind": "committee", "k": 0.01, "temperature": 0.01}


@pytest.mark.slow
def test_a_table_grows_by_larger_matrices_and_equals_the_library(tmp_path):
    keys = COLD | {"nu": [0.3, 1], "t": [0, 5], "simulate": {"n": 40, "runs": 2}}
    build(study_of(keys | {"students": [2]}), tmp_path)
    before = set(tmp_path.glob("cells/*/*/*.nc"))
    tables, _ = build(study_of(keys | {"students": [1, 2, 3]}), tmp_path)
    added = [xr.load_dataset(path) for path in set(tmp_path.glob("cells/*/*/*.nc")) - before]
    assert before and added and not any(2 in shard.students for shard in added)

    given = {"k": [0.01], "nu": [0.3, 1], "temperature": 0.01, "students": [1, 2, 3]}
    for name, expected in {
        "efficiency": tl.committee.steady_state(**given),
        "course": tl.committee.time_course(t=[0, 5], **given),
        "simulation": tl.committee.simulate(t=[0, 5], n=40, runs=2, seed=1, **given),
    }.items():
        xr.testing.assert_equal(tables[name], expected)
    rows = pd.read_csv(tmp_path / "study/efficiency.csv")
    np.testing.assert_allclose(rows.R_3_2, tables["efficiency"].R.sel(student=3, teacher=2).values.ravel())
    means = tables["ensemble"]
    np.testing.assert_allclose(means.heat, tables["simulation"].heat.mean("run"))
    np.testing.assert_array_equal(means.error_theory, tables["course"].error)


def test_the_cost_of_specialising():
    """The step is checked against one path, cut where it lingers on the plateau."""
    tables, figures = drawn(COLD | {"nu": [0.3, 0.38, 0.39, 1], "R0": [0, 0.1]})
    step, ends = tables["specialising"].squeeze(), tables["efficiency"].squeeze()
    path = tl.committee.time_course(0.01, 1, [200, 1e4], temperature=0.01, R0=1e-8)
    change = (
        path[["weight_information", "path_cost", "entropy_change", "excess_heat_closure"]].diff("t").squeeze()
    )
    gain, last = change.weight_information.item(), step.sel(nu=1)
    assert last.weight_information_gain == pytest.approx(gain, abs=1e-3)
    assert last.path_dissipation == pytest.approx(change.path_cost.item() - gain, abs=1e-3)
    closure = change.entropy_change + change.excess_heat_closure
    assert last.closure_dissipation == pytest.approx(closure.item() - gain, abs=2e-3)

    near = step.sel(nu=[0.38, 0.39])
    distances = np.log(near.nu - 0.367362).diff("nu")
    powers = {name: (np.log(near[name]).diff("nu") / distances).item() for name in near}
    assert powers == pytest.approx(dict.fromkeys(near, 1) | {"path_dissipation": 2}, abs=0.1)

    figure, seeded = figures["cost_of_specialising"], ends.isel(R0=1)
    curve(panels(figure, "specialisation"), ends.nu, seeded.specialisation)
    curve(panels(figure, "gain"), ends.nu, seeded.weight_information - ends.weight_information.sel(R0=0))
    curve(panels(figure, "gain"), ends.nu, step.weight_information_gain)
    curve(panels(figure, "path dissipation"), ends.nu, step.path_dissipation)
    figure = tl.plot.cost_of_specialising(tables, measure="closure")
    curve(panels(figure, "closure dissipation"), ends.nu, step.closure_dissipation)
    figure = tl.plot.final_cost(tables, measure="closure")
    curve(panels(figure, "closure efficiency"), ends.nu, seeded.efficiency_closure)
    figure = figures["final_cost"]
    curve(panels(figure, "path cost"), ends.nu, seeded.path_cost)
    curve(panels(figure, "path efficiency"), ends.nu, seeded.path_efficiency)
    assert "saddle" in words(figure)
    assert {flag.reason: flag.count for flag in flags(tables["efficiency"])} == {"saddle": 3}


def test_the_phase_diagram_colours_each_cell_by_the_phase_that_a_network_reaches():
    keys = {"students": 3, "teachers": "matched", "k": [0.01, 0.3], "nu": [0.55, 1, 3], "start": "plain"}
    _, figures = drawn(COLD | keys | {"figures": ["phase_diagram"]})
    figure = figures["phase_diagram"]

    (ax,) = figure.panels
    cells, *layers = ax.collections
    xs, ys = (
        {
            float(tick.get_text()): at
            for tick, at in zip(axis.get_ticklabels(), axis.get_ticklocs(), strict=True)
        }
        for axis in (ax.xaxis, ax.yaxis)
    )
    assert not ax.yaxis_inverted()
    for nu, k, phase, hatched in [
        (0.55, 0.01, "symmetric", True),
        (1, 0.01, "specialised", False),
        (3, 0.01, "paired", True),
        (1, 0.3, "symmetric", False),
    ]:
        x, y = xs[nu], ys[k]
        fill = cells.to_rgba(cells.get_array()[int(y), int(x)])
        hatches = [one for one in layers if any(path.contains_point((x, y)) for path in one.get_paths())]
        assert to_hex(fill) == colour_of(figure, phase) and len(hatches) == hatched


def test_the_course_shows_runs_of_each_size_beside_the_seeds():
    simulate = {"n": [20, 80], "runs": 3, "R0": 0, "t": [0, 4]}
    keys = {"nu": 1, "R0": [0.07, 0.15], "t": [0, 2, 4], "simulate": simulate, "figures": ["cost_course"]}
    tables, figures = drawn(COLD | keys)
    figure, closure = figures["cost_course"], tl.plot.cost_course(tables, measure="closure")
    for seed, n in ((0.07, 80), (0.15, 20)):
        row, runs = tables["course"].sel(R0=seed).squeeze(), tables["ensemble"].sel(n=n).squeeze()
        line = curve(panels(figure, "path cost"), row.t, row.path_cost)
        curve(panels(closure, "closure cost"), row.t, row.entropy_change + row.excess_heat_closure)
        assert curve(panels(figure, "error"), runs.t, runs.error, runs.error_se).colour == line.colour


def test_regression_shows_its_three_costs_and_other_networks_their_path_cost():
    keys = {
        "activation": ["erf", "linear"],
        "students": 1,
        "teachers": 1,
        "second_layer": ["fixed", "trained"],
    }
    tables, figures = drawn(COLD | keys | {"nu": [0.1, 1]})
    ends = tables["efficiency"].squeeze()
    row, costs = (
        ends.sel(activation="linear", second_layer="fixed"),
        panels(figures["cost_by_measure"], "cost"),
    )
    heats = {
        "true": row.excess_heat,
        "closure": row.excess_heat_closure,
        "path": row.path_cost - row.entropy_change,
    }
    for name, heat in heats.items():
        drawn_cost = curve(costs, row.nu, row.entropy_change + heat)
        assert drawn_cost.colour == colour_of(figures["cost_by_measure"], name)
    trained = ends.sel(activation="erf", second_layer="trained")
    line = curve(panels(figures["final_cost"], "path cost"), trained.nu, trained.path_cost)
    assert line.colour == colour_of(figures["final_cost"], "erf, trained")
    assert {flag.reason: flag.count for flag in flags(ends)} == {"exact: not_built: hidden units": 6}


def test_the_cost_of_students_is_that_of_the_library():
    keys = {
        "students": [1, 2],
        "teachers": 1,
        "activation": "linear",
        "k": [0.1],
        "temperature": 0.01,
        "error": [0.03],
    }
    tables, figures = drawn(keys | {"kind": "committee_equal_error"})
    xr.testing.assert_equal(tables["tuned"], tl.committee.equal_error(**keys))
    tuned, figure = tables["tuned"].squeeze(), figures["cost_of_students"]
    assert (tuned.slowest_nu < tuned.nu).all()
    for name, label in ("path_cost", "path cost"), ("nu", "rate"):
        for prefix in "", "slowest_":
            curve(panels(figure, label), tuned.students, tuned[prefix + name])
    # The faster rate was chosen by one measure. It need not be the cheaper, or the better in another.
    assert "faster rate" in words(figure) and "efficient" not in words(figure)


def test_a_study_that_anneals_has_only_its_course():
    study = study_of(COLD | {"nu": 1, "anneal": 1, "t": [0, 1], "R0": [0, 0.1]})
    assert [one.name for one in (*study.tables, *study.chosen_figures)] == ["course", "cost_course"]


def test_without_an_equilibrium_no_panel_is_empty_and_a_runaway_is_marked():
    keys = {"k": 0, "temperature": 0, "Q0": 0.5, "activation": "relu", "nu": [0.5, 3], "t": [0, 1, 300]}
    tables, figures = drawn(COLD | keys)
    assert all(len(one.panels) == 2 and "weights run away" in words(one) for one in figures.values())
    row = tables["course"].sel(nu=0.5).squeeze()
    curve(panels(figures["cost_course"], "specialisation"), row.t, row.specialisation)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"simulate": {"n": 10}}, "simulate needs t"),
        ({"k": 0}, "Give Q0"),
        ({"anneal": 1}, "Read it at finite times"),
        ({"batch_size": [1, 10**6], "t": 1, "simulate": {"n": 10**5}}, "n, t or batch_size"),
    ],
)
def test_a_study_is_refused_before_any_work(keys, message):
    with pytest.raises(tl.InputError, match=message):
        study_of(COLD | {"nu": 1} | keys)


@pytest.mark.slow
def test_the_whole_chain_runs_and_only_new_cells_follow(tmp_path):
    project = Project(tmp_path)
    keys = COLD | {"nu": [1], "R0": 0, "t": [0, 1], "simulate": {"n": 20}, "figures": ["final_cost"]}
    stages = {f"committee_{name}" for name in ("steady_state", "heat", "time_course", "simulation")}
    assert stages <= set(project.run({"two": keys}))
    assert "A finite network would leave it" in (project.results / "report.html").read_text(encoding="utf-8")
    jobs = project.run({"two": keys | {"t": [0, 2]}})
    assert stages & set(jobs) == {"committee_time_course", "committee_simulation"}
