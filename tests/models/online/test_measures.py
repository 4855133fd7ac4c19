"""The true cost is the default, the closure's and the path's stand beside it, and each is named."""

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl
from shown import curve, mesh, panels, words
from study_runner import figures_of, study_of, tables_of
from thermolearn.learning.information import information
from thermolearn.learning.measures import MEASURES
from thermolearn.models.online.figures.interactive import efficiency_maps
from thermolearn.models.online.simulation.ensemble import summarise

TRUE_VALUES = {"efficiency", "excess_heat", "nonadiabatic_entropy", "efficiency_stochastic"}
MAP = {"algorithms": "hebbian", "k": [0.1, 1], "nu": [1, 2, 4]}


@pytest.fixture(scope="module")
def plane():
    return tl.steady_state(["hebbian"], MAP["k"], MAP["nu"], stochastic_readout=True)


@pytest.mark.parametrize(
    ("algorithm", "k", "nu", "true", "closure"),
    [
        ("hebbian", 1, 1, 0.1424, 0.1627),
        ("adatron", 1, 1, 0.1618, 0.1589),
        ("perceptron", 100, 100, 0.0335, 0.00037),
    ],
)
def test_the_plain_name_is_the_true_value(algorithm, k, nu, true, closure):
    end = tl.steady_state(algorithm, k, nu)
    assert (end.status, end.exact_status) == ("steady", "solved")
    assert end.efficiency.item() == pytest.approx(true, abs=6e-5)
    assert end.efficiency_closure.item() == pytest.approx(closure, rel=0.005)


def test_only_the_closures_efficiency_collapses_below_the_critical_rate():
    critical = tl.steady_state("adatron", 1, 1, exact_heat=False).nu_critical.item()
    near = tl.steady_state("adatron", 1, critical * np.array([0.99, 0.999]))
    np.testing.assert_allclose(near.efficiency, 0.12, atol=0.003)
    assert near.efficiency_closure[1] < 0.6 * near.efficiency_closure[0] < 0.021


def test_each_efficiency_is_the_information_over_its_own_cost(plane):
    np.testing.assert_allclose(plane.path_efficiency, plane.information / plane.path_cost)
    for suffix in "", "_closure":
        cost = plane.entropy_change + plane[f"excess_heat{suffix}"]
        np.testing.assert_allclose(cost, plane.weight_information + plane[f"nonadiabatic_entropy{suffix}"])
        np.testing.assert_allclose(plane[f"efficiency{suffix}"], plane.information / cost)
        np.testing.assert_allclose(
            plane[f"efficiency_stochastic{suffix}"], plane.information_stochastic / cost
        )


def test_skipping_the_true_heat_leaves_its_values_out_and_the_others_alone(plane):
    without = tl.steady_state(["hebbian"], MAP["k"], MAP["nu"], stochastic_readout=True, exact_heat=False)
    xr.testing.assert_identical(without, plane.drop_vars([*TRUE_VALUES, "exact_status"]))
    course = tl.time_course("hebbian", 1, 1, [1], exact_heat=False)
    ensemble = summarise(tl.simulate_gaussian("hebbian", 1, 1, [1], n=20, runs=2), course)
    assert "housekeeping_heat_closure" in ensemble.data_vars
    assert not {*TRUE_VALUES, "housekeeping_heat"} & {*course.data_vars, *ensemble.data_vars}


def test_where_no_cell_can_have_the_true_heat_there_is_no_such_variable():
    keys = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "drift": 0.1, "spectrum": [0.5, 1.5]}
    study = study_of(keys | {"exact_heat": True, "figures": "final_efficiency"})
    tables = tables_of(study)
    for table in *tables.values(), tl.time_course("hebbian", 1, 1, 1, drift=0.1, spectrum=[0.5, 1.5]):
        assert not TRUE_VALUES & set(table.data_vars) and (table.exact_status == "not_built: drift").all()
    row, figure = tables["efficiency"].squeeze(), figures_of(study, tables)["final_efficiency"]
    curve(panels(figure, "closure efficiency"), row.nu, row.efficiency_closure)
    assert "no true cost here" in words(figure) and "closure" in study.chosen_figures[0].caption
    assert not [one for one in study.fitting_figures() if one.name.startswith("exact")]


@pytest.mark.parametrize(
    ("algorithm", "conditions"),
    [("hebbian", {}), ("perceptron", {"flip": 0.1, "temperature": 0.5}), ("adatron", {"batch_size": 3})],
)
def test_the_heat_rate_is_that_of_simulated_networks(algorithm, conditions):
    n, runs, t = 2000, 16, np.linspace(1, 2, 9)
    theory = tl.time_course(algorithm, 1, 2, t, ramp=3, exact_heat=False, **conditions)
    heat = (
        tl.simulate_gaussian(algorithm, 1, 2, [1, 2], ramp=3, n=n, runs=runs, seed=1, **conditions).heat / n
    )
    measured, expected = heat.diff("t").values, theory.heat_rate.integrate("t").item()
    standard_error, bias = measured.std(ddof=1) / np.sqrt(runs), 2e-3 * expected + 2 / n  # trapezoids; 1/N
    assert abs(measured.mean() - expected) < 4 * standard_error + bias < 0.08 * expected
    end, late = (
        tl.steady_state(algorithm, 1, 2, exact_heat=False, **conditions),
        tl.time_course(algorithm, 1, 2, 40, exact_heat=False, **conditions),
    )
    assert end.heat_rate.item() == pytest.approx(late.heat_rate.item(), rel=1e-7)


def test_what_a_seed_knew_was_not_learnt():
    end = tl.steady_state("hebbian", 1, 1, R0=[0.3, 0.8], stochastic_readout=True)
    learns, forgets = end.sel(R0=0.3), end.sel(R0=0.8)
    gain = learns.information - information(0.3)
    for cost, efficiency in (
        (learns.entropy_change + learns.excess_heat, learns.efficiency),
        (learns.entropy_change + learns.excess_heat_closure, learns.efficiency_closure),
        (learns.path_cost, learns.path_efficiency),
    ):
        assert efficiency.item() == pytest.approx(float(gain / cost))
    assert forgets.information < information(0.8)
    assert {forgets.status.item(), forgets.exact_status.item()} <= {"no_gain", "no_cost"}
    assert all(forgets[name].isnull() for name in forgets.data_vars if "efficiency" in name)


@pytest.mark.parametrize("name", [None, *MEASURES])
def test_a_figure_draws_the_measure_that_its_label_names(plane, name):
    measure, row = MEASURES[name or "exact"], plane.sel(k=1).squeeze()
    figure = tl.plot.readout(plane, select={"k": 1}, measure=name)
    axes = panels(figure, f"{measure.adjective} efficiency")
    curve(axes, row.nu, row[measure.efficiency])
    curve(axes, row.nu, row[measure.efficiency] * row.information_stochastic / row.information)
    assert "cost here" not in words(figure)


def test_without_the_true_heat_figures_draw_the_path_cost_and_say_so():
    keys = {"algorithms": "perceptron", "k": 1, "nu": [1, 2], "t": [1, 2], "exact_heat": False}
    study = study_of(keys | {"figures": ["efficiency_against_error", "second_law"]})
    tables = tables_of(study)
    end, course = tables["efficiency"].squeeze(), tables["course"].squeeze().sel(nu=1)
    figures = figures_of(study, tables)
    curve(panels(figures["efficiency_against_error"], "path efficiency"), end.error, end.path_efficiency)
    curve(panels(figures["second_law"], "nats"), course.t, course.path_cost)
    assert all("so the path cost is used" in words(figure) for figure in figures.values())
    assert all("uses the path cost" in figure.caption for figure in study.chosen_figures)


def test_a_figure_of_the_paper_uses_the_closure_and_leads_to_the_true_result(plane):
    keys = MAP | {"figures": ["efficiency_map", "exact_map"], "reproduces": {"efficiency_map": "Fig. 6"}}
    paper, _ = study_of(keys).chosen_figures
    figure = tl.plot.efficiency_map(plane, **paper.options)
    np.testing.assert_array_equal(mesh(figure.axes[0])[2], plane.efficiency_closure[0])
    assert "closure efficiency" in words(figure) and "Gaussian closure" in paper.caption
    assert paper.true_result == "exact_map"
    chosen, _ = study_of(keys | {"view": {"measure": "exact"}}).chosen_figures
    assert chosen.options == {"measure": "exact"} and "true excess heat" in chosen.caption


def test_the_reports_map_has_both_values_and_says_why_one_is_missing(plane):
    table = plane.copy(deep=True)
    table.exact_status[0, 0, 0], table.efficiency[0, 0, 0] = "paths_disagree", np.nan
    maps = efficiency_maps(table, measure="closure")
    assert list(maps.data_vars)[:2] == ["closure efficiency", "true efficiency"]
    np.testing.assert_array_equal(maps["true efficiency"], table.efficiency)
    np.testing.assert_array_equal(maps["closure efficiency"], table.efficiency_closure)
    assert maps.status.values[0, 0, :2].tolist() == ["steady, no true value: paths_disagree", "steady"]
    assert "no value: paths disagree" in words(tl.plot.efficiency_map(table))


def test_the_comparison_with_the_closure_is_drawn_only_on_request():
    def names(**keys):
        return {figure.name for figure in study_of(MAP | keys).chosen_figures}

    assert names(exact_heat=True) - names() == {"exact_efficiency"}
    assert names(figures="exact_map") == {"exact_map"}
    with pytest.raises(tl.InputError, match="draws no 'exact_map'"):
        names(figures="exact_map", exact_heat=False)
