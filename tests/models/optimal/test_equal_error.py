"""Algorithms at equal error: the tuned rates, the runs at those rates, the study and its figure."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

import thermolearn as tl
from shown import colour_of, curve, curves, cut_off, keys, panels, words
from study_runner import build, figures_of, study_of
from thermolearn.core.statistics import estimate_mean
from thermolearn.learning.statuses import MEANINGS
from thermolearn.models.optimal.science import equal_error
from thermolearn.report.flags import flags

MARGIN = tl.Algorithm.from_formula("z < kappa", "margin", kappa=[1, 3], colour="tab:red")
RUNS = {"t": [1, 60], "n": 300, "runs": 16, "seed": 1}


@pytest.fixture(scope="module")
def compared():
    return tl.equal_error(["perceptron", MARGIN], 0.1, [0.16, 0.25, 0.35], **RUNS)


def test_the_rates_are_those_that_a_search_over_steady_states_finds():
    teacher = {"flip": 0.05, "field_noise": 0.3}
    for algorithm in ("hebbian", "adatron", MARGIN.at(kappa=1)):
        tuned = tl.equal_error(algorithm, 0.1, 0.35, **teacher)
        nu = brentq(
            lambda nu, F=algorithm: tl.steady_state(F, 0.1, nu, exact_heat=False, **teacher).error - 0.35,
            0.05,
            1,
        )
        end = tl.steady_state(algorithm, 0.1, nu, **teacher)
        assert tuned.nu == pytest.approx(nu, rel=1e-8)
        assert tuned.cost == pytest.approx(float(end.entropy_change + end.excess_heat), rel=1e-7)
        for name in (
            "Q",
            "R",
            "information",
            "efficiency",
            "efficiency_closure",
            "path_efficiency",
            "heat_rate",
        ):
            assert tuned[name] == pytest.approx(float(end[name]), rel=1e-7)


def test_the_true_cost_reverses_the_closures_ranking_of_a_margin():
    tuned = tl.equal_error(["perceptron", MARGIN.at(kappa=1)], 0.1, 0.26, flip=0.1)
    assert tuned.efficiency_closure.values == pytest.approx([0.143, 0.125], abs=5e-4)
    assert tuned.efficiency.values == pytest.approx([0.1364, 0.1375], abs=5e-5)
    assert 20 < tuned.heat_rate[0] / tuned.heat_rate[1] < 21


@settings(max_examples=10)
@given(st.sampled_from(["hebbian", "perceptron"]), st.floats(-10, 6), st.floats(0.3, 0.45))
def test_the_temperature_only_scales_the_weights_and_the_rate_of_a_step_function(name, exponent, error):
    theta = float(f"{10**exponent:.6g}")
    plain, scaled = (tl.equal_error(name, 0.1, error, temperature=one) for one in (1, theta))
    for variable, power in (("nu", 0.5), ("Q", 1), ("efficiency", 0), ("heat_rate", 0)):
        assert scaled[variable] / theta**power == pytest.approx(float(plain[variable]), rel=1e-6), variable


def test_the_status_counts_the_crossings_of_a_scan():
    margin, errors = MARGIN.at(kappa=3), [0.14, 0.16, 0.3]
    tuned = tl.equal_error(margin, 0.1, errors)
    scan = tl.steady_state(margin, 0.1, np.geomspace(0.01, 1e4, 25), exact_heat=False).error.values
    assert [np.count_nonzero(np.diff(scan < error)) for error in errors] == [0, 2, 1]
    assert tuned.status.values.tolist() == ["unreachable", "several_rates", "tuned"]
    assert tuned.nu.isnull().values.tolist() == [True, False, False]
    assert tuned.other_nu.isnull().values.tolist() == [True, False, True]
    two = tuned.sel(error=0.16)
    ends = tl.steady_state(margin, 0.1, [two.nu, two.other_nu])
    assert ends.error.values == pytest.approx([0.16, 0.16], rel=1e-8)
    assert ends.efficiency.values == pytest.approx(
        [two.efficiency.item(), two.other_efficiency.item()], rel=1e-8
    )
    assert two.efficiency > two.other_efficiency


def test_a_rate_that_breaks_the_closure_lacks_only_that_cost():
    error = float(tl.steady_state("adatron", 0.001, 2.95, exact_heat=False).error)
    tuned = tl.equal_error("adatron", 0.001, error, measure="closure")
    assert (
        tuned.status == "closure_fails" and tuned.cost_closure.isnull() and tuned.efficiency_closure.isnull()
    )
    assert tuned.nu == pytest.approx(2.95, rel=1e-6) and tuned.efficiency == pytest.approx(0.051, abs=5e-4)
    by_default = tl.equal_error("adatron", 0.001, error)
    assert by_default.status == "tuned" and not by_default.closure_ok


def test_a_formula_without_a_true_heat_says_why_and_can_be_ranked_by_the_path():
    jumping = tl.Algorithm.from_formula("1 + 0.1 * (Q > 50)")
    tuned, by_path = (tl.equal_error(jumping, 1, 0.35, measure=one) for one in ("exact", "path"))
    assert tuned.status == by_path.exact_status == "not_built: jump in Q" and by_path.status == "tuned"
    assert tuned.efficiency.isnull() and tuned.nu == by_path.nu > 0


def test_the_measure_chooses_among_rates_and_the_figure_keeps_their_branches_apart():
    errors = [0.15, 0.152, 0.16, 0.2]
    true, path = (tl.equal_error(MARGIN.at(kappa=3), 0.1, errors, measure=one) for one in ("exact", "path"))
    assert (true.efficiency > true.other_efficiency)[:3].all() and not (true.nu > true.other_nu).any()
    assert (path.path_efficiency > path.other_path_efficiency)[:3].all()
    assert (path.nu > path.other_nu).values.tolist() == [True, True, False, False]
    for figure, table, gaps in (
        (tl.plot.equal_error(true), true, []),
        (tl.plot.equal_error(true, measure="path"), path, [2]),
    ):
        line = curve(panels(figure, "rate"), errors, table.nu).artist
        assert np.flatnonzero(np.isnan(line.get_ydata())).tolist() == gaps


def test_the_runs_end_at_the_required_error_and_cost(compared):
    last = compared.sel(t=60, error=[0.25, 0.35])
    assert (last.simulated_status == "ok").all()
    for name in ("error", "cost_closure", "efficiency_closure", "Q"):
        mean, _, standard_error = estimate_mean(last[f"simulated_{name}"], "run")
        assert (abs(mean - last[name]) < 4 * standard_error).all() and (standard_error < 0.1 * mean).all()


def test_the_runs_are_those_of_simulate_at_each_own_rate(compared):
    cell = compared.sel(algorithm="margin", kappa=3, error=0.25)
    again = tl.simulate(MARGIN.at(kappa=3), 0.1, float(cell.nu), **RUNS | {"runs": 2})
    for name in ("Q", "R", "error", "heat"):
        np.testing.assert_array_equal(cell[f"simulated_{name}"].isel(run=[0, 1]), again[name])
    gaussian = tl.equal_error("hebbian", 1, 0.4, t=1, n=50, inputs="gaussian")
    assert gaussian.simulated_Q == tl.simulate_gaussian("hebbian", 1, float(gaussian.nu), 1, 50).Q


def test_cells_without_a_rate_or_too_early_say_so(compared):
    absent = compared.sel(algorithm="perceptron", error=0.16)
    assert (absent.simulated_status == "unreachable").all() and absent.simulated_error.isnull().all()
    early = compared.sel(t=1, error=0.25)
    assert (early.simulated_status == "unsettled").all() and early.simulated_cost_closure.isnull().all()
    assert (early.error_course > 0.3).all() and early.simulated_error.notnull().all()
    reasons = {flag.reason.removeprefix("simulated: ") for flag in flags(compared)}
    assert reasons == {"unreachable", "several_rates", "unsettled"} and reasons <= set(MEANINGS)


def test_an_algorithm_without_the_parameter_is_simulated_once(monkeypatch):
    simulated, simulate = [], equal_error.simulate_runs

    def counted(*arguments, **keywords):
        simulated.append(keywords["algorithm"].key)
        return simulate(*arguments, **keywords)

    monkeypatch.setattr(equal_error, "simulate_runs", counted)
    result = tl.equal_error(iter(["hebbian", MARGIN]), 0.1, iter([0.3]), t=1, n=10)
    assert simulated == ["hebbian", "F = z < 1.0", "F = z < 3.0"]
    assert result.is_copy.values.tolist() == [[False, True], [False, False]]


def test_the_figure_at_one_column(compared):
    figure = tl.plot.equal_error(compared, width=3.4)
    assert [text for text, _ in keys(figure)][:3] == ["Perceptron", "margin, kappa = 1", "margin, kappa = 3"]
    for algorithm, label in (("perceptron", "Perceptron"), ("margin", "kappa = 3")):
        row = compared.sel(algorithm=algorithm, kappa=3, t=60)
        measured = row.simulated_error.mean("run")
        for name in ("efficiency", "cost"):
            assert curve(panels(figure, f"true {name}"), row.error, row[name]).colour == colour_of(
                figure, label
            )
        assert curve(panels(figure, "rate"), row.error, row.nu).colour == colour_of(figure, label)
        curve(panels(figure, "rate"), measured, row.nu)
    curve(panels(figure, "rate"), row.error, row.other_nu)
    assert "out of reach" in words(figure) and cut_off(figure) == []
    assert not any(ax.containers for ax in panels(figure, "true")) and "limit" not in words(figure)


def test_only_the_closure_is_drawn_with_its_ceiling(compared):
    figure, row = tl.plot.equal_error(compared, measure="closure"), compared.sel(algorithm="margin", kappa=1)
    curve(panels(figure, "closure efficiency"), row.error, row.efficiency_closure)
    assert "the closure's quench limit" in words(figure) and "true" not in words(figure)


def test_the_figure_against_a_parameter_and_of_one_cell(compared):
    row = compared.sel(algorithm="margin", error=0.25)
    curve(tl.plot.equal_error(compared.sel(error=0.25)).axes, row.kappa, row.cost)
    early = tl.plot.equal_error(row.sel(kappa=1, t=1))
    curve(early.axes, 0.25, row.efficiency.sel(kappa=1))
    assert "have not settled" in words(early)


def test_a_study_equals_the_call_and_reuses_its_cells(tmp_path):
    algorithms = ["hebbian", {"name": "margin", "formula": "z < kappa", "parameters": {"kappa": [1, 3]}}]
    simulate = {"t": 60, "n": 20, "runs": 2, "error": [0.13, 0.3]}
    keys = {"kind": "equal_error", "algorithms": algorithms, "k": 0.1, "error": [0.13, 0.3]}
    tables, plan = build(study_of(keys | {"simulate": simulate}), tmp_path)
    assert plan.counts() == {"equal_error": (0, 6), "equal_error_runs": (0, 12)}
    call = tl.equal_error(["hebbian", MARGIN], [0.1], [0.13, 0.3], t=[60], n=20, runs=2, seed=1)
    for table in tables.values():
        for name in table:
            xr.testing.assert_equal(table[name].variable, call[name].transpose(*table[name].dims).variable)

    by_path, plan = build(study_of(keys | {"measure": "path"}), tmp_path)
    assert plan.counts() == {"equal_error": (0, 6)} and by_path["tuned"].measure == "path"

    more = study_of(keys | {"error": [0.13, 0.2, 0.3], "simulate": simulate | {"runs": 3}})
    tables, plan = build(more, tmp_path)
    assert plan.counts() == {"equal_error": (6, 3), "equal_error_runs": (12, 6)}
    runs = tables["runs"].sel(algorithm="hebbian", kappa=1).squeeze()
    figure = figures_of(more, tables)["equal_error"]
    assert len(curves(panels(figure, "rate"), runs.simulated_error.mean("run"), runs.nu)) == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"error": 0.5}, "error = 0.5 is out of range"),
        ({"runs": 4}, "need t"),
        ({"t": 1e9}, "days a run"),
        ({"algorithm": tl.Algorithm.from_formula("z < cost", cost=[1, 2])}, "'cost' has the name"),
    ],
)
def test_bad_input(given, message):
    with pytest.raises(tl.InputError, match=message):
        tl.equal_error(**{"algorithm": "hebbian", "k": 1, "error": 0.3} | given)
