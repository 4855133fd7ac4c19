import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import norm

import thermolearn as tl
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.teacher import PERFECT, Teacher
from thermolearn.models.optimal.science import kinouchi_caticha
from thermolearn.models.optimal.science.roots import roots
from thermolearn.models.optimal.science.tuning import rates_for
from thermolearn.models.optimal.science.verdict import signal_for
from thermolearn.report.flags import flags

LINE = "a + b * z"
NAMED = ["hebbian", "perceptron", "adatron"]


@pytest.fixture(scope="module")
def line():
    return tl.best_algorithm(LINE, 0.1, 0.2, {"a": [0, 10], "b": [-2, 2]})


def test_a_line_reaches_the_ceiling_and_the_named_algorithms_do_not(line):
    assert line.ceiling == pytest.approx(0.130356, abs=1e-6)
    assert line.efficiency.sel(algorithm="formula") == pytest.approx(float(line.ceiling), rel=1e-9)
    assert line.efficiency.sel(algorithm=NAMED).values == pytest.approx(
        [0.129815, 0.118594, 0.101973], abs=1e-6
    )
    assert line.error_reached.values == pytest.approx([0.2] * 5, rel=1e-8)
    assert list(line.algorithm[line.needs_rho]) == ["kinouchi_caticha"]
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in line.variables.values())


def test_of_two_lines_on_the_ceiling_the_higher_path_efficiency_wins(line):
    other = tl.best_algorithm(LINE, 0.1, 0.2, {"a": [0, 1], "b": [-1, 1]})
    assert [line.a, line.b] == pytest.approx([5.127719, -0.839995], abs=1e-6)
    assert [other.a, other.b] == pytest.approx([0.638355, -0.0170208], abs=1e-6)
    assert other.efficiency[0] == pytest.approx(float(line.efficiency[0]), rel=1e-9)
    assert other.path_efficiency[0] < line.path_efficiency[0]


def test_the_result_is_what_steady_state_gives_and_beats_a_scan():
    teacher = {"flip": 0.05, "field_noise": 0.3}
    found = tl.best_algorithm("z < kappa", 1, 0.38, {"kappa": [-1, 0.5], "nu": [0.1, 30]}, **teacher)
    best = found.sel(algorithm="formula")
    margin = tl.Algorithm.from_formula("z < kappa", kappa=float(found.kappa))
    again = tl.steady_state(margin, 1, float(best.nu), **teacher)
    for name in ("Q", "R", "efficiency", "path_efficiency"):
        assert best[name] == pytest.approx(float(again[name]), rel=1e-8)
    assert again.error == pytest.approx(0.38, rel=1e-8)
    scan = [
        float(tl.steady_state(margin.at(kappa=kappa), 1, nu, **teacher).efficiency)
        for kappa in (0.2, 0.35, 0.5)
        for nu in rates_for(margin.at(kappa=kappa), Teacher(0.05, 0.3), 1.0, signal_for(0.38))
    ]
    assert max(scan) - 1e-8 <= best.efficiency <= found.ceiling + 1e-12


@pytest.mark.parametrize(
    ("search", "name", "value", "status"),
    [
        ({"kappa": [0, 4], "nu": [0.01, 30]}, "kappa", 4, "on_edge"),
        ({"kappa": [10, 12], "nu": [0.01, 30]}, "kappa", 10, "on_edge"),
        ({"kappa": [0, 12], "nu": [0.5, 30]}, "nu", 0.5, "on_edge"),
        ({"kappa": [0, 12], "nu": [0.01, 30]}, "kappa", 8.875, "best_found"),
    ],
)
def test_an_optimum_on_the_edge_of_a_range_is_flagged(search, name, value, status):
    found = tl.best_algorithm("z < kappa", 0.1, 0.3, search)
    best = found.sel(algorithm="formula")
    assert best[name] == pytest.approx(value, rel=1e-4) and best.status == status
    # Only the optimum inside its ranges reaches the ceiling.
    assert (best.efficiency < 0.99999 * found.ceiling) == (status == "on_edge")
    assert [flag.reason for flag in flags(found)] == ["on_edge"] * (status == "on_edge")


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
    assert found.kc_efficiency == pytest.approx(0.166996, abs=1e-6)


def test_a_rate_that_breaks_the_closure_is_no_answer():
    broken = tl.steady_state("adatron", 0.001, 2.95)
    assert not broken.closure_ok
    found = tl.best_algorithm("max(-z, 0)", 0.001, float(broken.error), {"nu": [2.9, 3]})
    assert found.status.sel(algorithm="formula") == "closure_fails"
    assert found.efficiency.sel(algorithm="formula").isnull()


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
    u = signal_for(float(tl.steady_state(name, k, nu).error))
    assert any(rate == pytest.approx(nu, rel=1e-5) for rate in rates_for(resolve(name), PERFECT, k, u))


def test_two_roots_within_one_step_are_found():
    assert roots(lambda x: (x - 1.3) ** 2 - 1e-4, np.arange(4.0)) == pytest.approx([1.29, 1.31])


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
        ("a", {"a": [0, 1]}, {"error": 0.5}, "error = 0.5 is out of range"),
    ],
)
def test_bad_input(formula, search, others, words):
    with pytest.raises(tl.InputError, match=words):
        tl.best_algorithm(formula, **{"k": 1, "error": 0.3, "search": search} | others)
