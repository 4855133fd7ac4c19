import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import norm

import thermolearn as tl
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.measures import CLOSURE, EXACT, MEASURES, PATH
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.optimal.parameters import check_family
from thermolearn.models.optimal.science import evaluation, formula_search, kinouchi_caticha
from thermolearn.models.optimal.science.evaluation import signal_for
from thermolearn.models.optimal.science.fixed_points import rates_for

LINE = "a + b * z"
NAMED = ["hebbian", "perceptron", "adatron"]


@pytest.fixture(scope="module")
def line():
    return tl.best_algorithm(LINE, 0.1, 0.2, {"a": [0, 10], "b": [-2, 2]}, measure="closure")


def searched(formula, k, error, ranges, measure, **conditions):
    """The search alone, without the rivals."""
    family = check_family(formula, ranges, None, ())
    setup = evaluation.setup_of({"algorithm": family, "k": k, **conditions})
    return formula_search.FormulaSearch(setup, ranges, signal_for(error), measure).run([])


def test_a_line_reaches_the_closures_ceiling_and_the_named_algorithms_do_not(line):
    assert line.ceiling_closure == pytest.approx(0.130356, abs=1e-6) and line.measure == "closure"
    assert line.efficiency_closure[0] == pytest.approx(float(line.ceiling_closure), rel=1e-9)
    named = line.efficiency_closure.sel(algorithm=NAMED).values
    assert named == pytest.approx([0.129815, 0.118594, 0.101973], abs=1e-6)
    assert line.ceiling_closure < line.efficiency.sel(algorithm="kinouchi_caticha") < line.ceiling
    assert line.error_reached.values == pytest.approx([0.2] * 5, rel=1e-8)
    assert list(line.algorithm[line.needs_rho]) == ["kinouchi_caticha"]
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in line.variables.values())


def test_of_two_lines_on_the_closures_ceiling_the_higher_path_efficiency_wins(line):
    other = searched(LINE, 0.1, 0.2, {"a": (0, 1), "b": (-1, 1)}, CLOSURE).best
    assert [line.a, line.b] == pytest.approx([5.127719, -0.839995], abs=1e-6)
    assert dict(other.setup.algorithm.parameters) == pytest.approx({"a": 0.638355, "b": -0.0170208}, abs=1e-6)
    assert other.results()["efficiency_closure"] == pytest.approx(float(line.efficiency_closure[0]), rel=1e-9)
    assert other.results()["path_efficiency"] < line.path_efficiency[0]


@pytest.mark.slow
def test_by_default_the_best_line_has_a_true_value_and_beats_hebbian_learning_and_the_closures_line(line):
    """Hebbian learning is the line with b = 0, in a corner of these ranges that no spread of starts meets."""
    found = tl.best_algorithm(LINE, 0.1, 0.2, {"a": [0, 20], "b": [-2, 2]})
    best = found.sel(algorithm="formula")
    assert best.status == "best_found" and best.exact_status == "solved" and "measure" not in found.coords
    assert best.efficiency > found.efficiency.sel(algorithm="hebbian")
    assert not line.efficiency[0] > best.efficiency
    again = tl.steady_state(tl.Algorithm.from_formula(LINE, a=float(found.a), b=float(found.b)), 0.1, 1)
    for name in ("Q", "R", "efficiency", "efficiency_closure", "path_efficiency", "path_cost", "heat_rate"):
        assert best[name] == pytest.approx(float(again[name]), rel=1e-7), name


@pytest.mark.parametrize(
    "name", ["exact", *(pytest.param(one, marks=pytest.mark.slow) for one in ("closure", "path"))]
)
def test_the_result_is_what_steady_state_gives_and_beats_a_scan(name):
    teacher, measure = {"flip": 0.05, "field_noise": 0.3}, MEASURES[name]
    best = searched("z < kappa", 1, 0.38, {"kappa": (-1, 1), "nu": (0.1, 30)}, measure, **teacher).best
    margin, results = best.setup.algorithm, best.results()
    again = tl.steady_state(margin, 1, best.setup.nu, **teacher)
    for one in ("Q", "R", "efficiency", "efficiency_closure", "path_efficiency"):
        assert results[one] == pytest.approx(float(again[one]), rel=1e-8)
    assert again.error == pytest.approx(0.38, rel=1e-8)
    found = dict(margin.parameters)["kappa"]
    scan = [
        float(tl.steady_state(margin.at(kappa=kappa), 1, nu, **teacher)[measure.efficiency])
        for kappa in (0.2, 0.8, found - 0.02, min(found + 0.02, 1))
        for nu in rates_for(Setup(margin.at(kappa=kappa), 1, 1, teacher=Teacher(**teacher)), signal_for(0.38))
    ]
    assert max(scan) <= results[measure.efficiency] + 1e-8


@pytest.mark.parametrize(
    ("ranges", "name", "value", "status"),
    [
        ({"kappa": (0, 4), "nu": (0.01, 30)}, "kappa", 4, "on_edge"),
        ({"kappa": (10, 12), "nu": (0.01, 30)}, "kappa", 10, "on_edge"),
        ({"kappa": (0, 12), "nu": (0.5, 30)}, "nu", 0.5, "on_edge"),
        ({"kappa": (0, 12), "nu": (0.01, 30)}, "kappa", 8.875, "best_found"),
    ],
)
def test_an_optimum_on_the_edge_of_a_range_says_so(ranges, name, value, status):
    found = searched("z < kappa", 0.1, 0.3, ranges, CLOSURE)
    values = dict(found.best.setup.algorithm.parameters, nu=found.best.setup.nu)
    assert values[name] == pytest.approx(value, rel=1e-4) and found.status == status
    # Only the optimum inside its ranges reaches the closure's ceiling.
    ceiling = evaluation.quench_ceilings(0.3)["ceiling_closure"]
    assert (found.best.results()["efficiency_closure"] < 0.99999 * ceiling) == (status == "on_edge")


def test_a_descent_that_is_cut_short_has_given_up(monkeypatch):
    monkeypatch.setattr(formula_search, "_EVALUATIONS_PER_DIMENSION", 2)
    monkeypatch.setattr(formula_search, "_MAX_RESTARTS", 1)
    found = searched("z < kappa", 0.1, 0.2, {"kappa": (0, 4), "nu": (0.1, 5)}, PATH)
    assert found.status == "gave_up" and found.best.ends_at(signal_for(0.2))


@pytest.mark.slow
def test_a_candidate_without_a_true_value_cannot_win(monkeypatch):
    """The efficiency rises up to κ = 4, but here the least action fails beyond κ = 3."""
    solve = evaluation.exact_costs

    def failing(cells, times):
        if dict(cells.algorithm.parameters)["kappa"] > 3:
            return {"nonadiabatic_entropy": np.array([np.nan]), "exact_status": np.array(["paths_disagree"])}
        return solve(cells, times)

    monkeypatch.setattr(evaluation, "exact_costs", failing)
    found = searched("z < kappa", 0.1, 0.3, {"kappa": (0, 4), "nu": (0.1, 3)}, EXACT)
    assert 2.8 < dict(found.best.setup.algorithm.parameters)["kappa"] <= 3
    assert found.status == "gave_up" and found.rejected > 0
    none = searched("z < kappa", 0.1, 0.3, {"kappa": (3.5, 4), "nu": (0.1, 3)}, EXACT)
    assert none.status == "paths_disagree" and none.best is None


def test_errors_out_of_reach_have_a_status_and_no_values():
    found = tl.best_algorithm("1", 1, [0.2, 0.3], {"nu": [0.01, 1000]})
    assert found.status.dims == ("error", "algorithm")
    assert (found.status.sel(error=0.2) == "unreachable").all()
    assert found.efficiency.sel(error=0.2).isnull().all()
    hebbian = found.nu.sel(error=0.3)
    assert hebbian.sel(algorithm="formula") == pytest.approx(
        float(hebbian.sel(algorithm="hebbian")), rel=1e-7
    )
    assert found.kc_error == pytest.approx(0.298595, abs=1e-6)
    assert found.kc_efficiency_closure == pytest.approx(0.166996, abs=1e-6)


def test_a_rate_that_breaks_the_closure_is_an_answer_only_for_the_other_measures():
    broken = tl.steady_state("adatron", 0.001, 2.95, exact_heat=False)
    assert not broken.closure_ok
    problem = "max(-z, 0)", 0.001, float(broken.error), {"nu": (2.9, 3)}
    assert searched(*problem, CLOSURE) == ("closure_fails", None, 1)
    assert searched(*problem, PATH).best.setup.nu == pytest.approx(2.95, rel=1e-6)


@pytest.mark.parametrize(("flip", "noise"), [(0.0, 0.0), (0.1, 0.5)])
def test_kinouchi_caticha_is_the_posterior_mean_of_the_teachers_field(flip, noise):
    """νF = √Q (⟨σx | z⟩/ρ − z/√Q), here by quadrature over the teacher's field."""
    rho, Q, z = 0.7, 2.0, -0.4
    sine, u = math.sqrt(1 - rho**2), z / math.sqrt(Q)

    def weight(x):
        agrees = norm.cdf(x / noise) if noise else float(x > 0)
        return math.exp(-(((x - rho * u) / sine) ** 2) / 2) * (flip + (1 - 2 * flip) * agrees)

    mean = quad(lambda x: x * weight(x), -9, 9, points=[0])[0] / quad(weight, -9, 9, points=[0])[0]
    F = kinouchi_caticha.modulation(rho / sine, Teacher(flip, noise)).F
    assert F(z, Q) == pytest.approx(math.sqrt(Q) * (mean / rho - u), rel=1e-8)


@given(st.sampled_from(NAMED), st.floats(-3, 1), st.floats(-2, 0.45))
def test_tuning_finds_the_rate_that_gave_an_error(name, log_k, log_nu):
    k, nu = 10**log_k, 10**log_nu
    u = signal_for(float(tl.steady_state(name, k, nu, exact_heat=False).error))
    assert any(rate == pytest.approx(nu, rel=1e-5) for rate in rates_for(Setup(resolve(name), k, 1), u))


@pytest.mark.parametrize(
    ("formula", "search", "others", "words"),
    [
        ("a", {}, {}, "search = {}"),
        ("a", {"a": 1}, {}, "a = 1 is no range"),
        ("a", {"a": [2, 1]}, {}, "low first"),
        ("a + b", {"a": [0, 1]}, {}, "unknown name 'b'"),
        ("a", {"a": [0, 1], "b": [0, 1]}, {}, "'b' is not in the formula"),
        ("ceiling", {"ceiling": [0, 1]}, {}, "name of an output"),
        ("1", {"nu": [0, 1]}, {}, "nu = 0 is out of range"),
        ("1", {"nu": [1, 2]}, {"nu": 1}, "also in search"),
        ("a", {"a": [0, 1]}, {"measure": "true"}, "measure = 'true' is unknown"),
        ("a", {"a": [0, 1]}, {"error": 0.5}, "error = 0.5 is out of range"),
    ],
)
def test_bad_input(formula, search, others, words):
    with pytest.raises(tl.InputError, match=words):
        tl.best_algorithm(formula, **{"k": 1, "error": 0.3, "search": search} | others)


def test_a_searched_parameter_may_be_called_temperature_unless_the_bath_has_one():
    keys = {"k": 1, "error": 0.4, "search": {"a": [0, 3], "temperature": [0.5, 5]}, "measure": "closure"}
    formula = "a/(1 + exp(z/temperature))"
    assert 0.5 < tl.best_algorithm(formula, **keys).temperature < 5
    with pytest.raises(tl.InputError, match=r"'temperature'.*Rename"):
        tl.best_algorithm(formula, **keys, temperature=2)
