"""The theory for a spectrum, against check values, closed forms, the isotropic solver and SciPy's."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.optimize import fsolve

import thermolearn as tl
from closure_only import steady_state, time_course, variable

ALL = ["hebbian", "perceptron", "adatron"]
TWO, SPIKED = [0.2, 1.8], [0.1] * 9 + [9.1]
MARGIN = tl.Algorithm.from_formula("z < 1")
with (Path(__file__).parents[3] / "data/online/spectrum.csv").open() as file:
    ROWS = list(csv.DictReader(file))


def agree(ours, theirs, rtol=1e-6, atol=1e-9):
    for name in set(ours.data_vars) & set(theirs.data_vars):
        if ours[name].dtype.kind == "f":
            np.testing.assert_allclose(ours[name], theirs[name], rtol, atol, err_msg=name)
        else:
            np.testing.assert_array_equal(ours[name], theirs[name], err_msg=name)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: "-".join(list(row.values())[:7]))
def test_check_values(row):
    given = {name: row[name] for name in ("algorithm", "k", "nu", "temperature", "Q0")}
    given["spectrum"] = row["spectrum"].split()
    found = steady_state(**given) if row["t"] == "inf" else time_course(t=row["t"], **given)
    for name in list(row)[7:]:
        assert found[variable(name)].item() == pytest.approx(float(row[name]), abs=2e-8, nan_ok=True), name


@pytest.mark.parametrize(
    "options",
    [
        {"nu": [0, 2]},
        {"ramp": 3, "flip": 0.1, "field_noise": 0.5},
        {"table": [[0, 1], [1, 0.5], [1, 2]], "drift": 0.3},
        {"temperature": 0.4, "Q0": 3, "R0": -0.5},
        {"temperature": 0, "Q0": 1, "flip": 0.2},
    ],
    ids=str,
)
def test_equal_eigenvalues_give_the_isotropic_theory(options):
    given = {"algorithm": ALL[1:], "k": 0.5, "nu": 0.8} | options
    agree(steady_state(**given, spectrum=[1, 1]), steady_state(**given))
    agree(time_course(**given, t=[2, 0, 0.5], spectrum=1), time_course(**given, t=[2, 0, 0.5]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("adatron", {"nu": [2.95, 4], "k": 0.001}),  # the closure fails; the weights run away
        ("adatron", {"nu": 5, "table": [[0, 1], [900, 1], [900, 0.1]]}),  # and return from Q = 1e500
        ("adatron", {"temperature": 0, "Q0": 1}),  # they vanish
        ("hebbian", {"ramp": 1e4}),
        (MARGIN, {"ramp": 2}),
        (tl.Algorithm.from_formula("exp(-z**2 / (2*Q))"), {}),
    ],
    ids=str,
)
def test_so_they_do_in_hard_cases(algorithm, options):
    given = {"algorithm": algorithm, "k": 0.1, "nu": 1} | options
    agree(steady_state(**given, spectrum=[1]), steady_state(**given), atol=1e-7)
    agree(time_course(**given, t=[3, 1e4], spectrum=[1]), time_course(**given, t=[3, 1e4]), atol=1e-7)


def test_hebbian_learning_with_a_thousand_eigenvalues_has_its_closed_form():
    spectrum, k, nu, t = np.append(np.arange(1, 1000.0) ** -1.5, 0), 0.5, 30, np.array([[0.3], [1e6]])
    R = nu * spectrum * np.sqrt(2 / np.pi / spectrum.mean()) * -np.expm1(-k * t) / k
    Q = R**2 + (1 + nu**2 * spectrum / 2 * -np.expm1(-2 * k * t)) / k
    rho = R @ spectrum / np.sqrt(spectrum.sum() * (Q @ spectrum))
    found = time_course("hebbian", k, nu, t.ravel(), spectrum=spectrum)
    np.testing.assert_allclose(found.error, np.arccos(rho) / np.pi, rtol=1e-8)
    np.testing.assert_allclose(found.entropy_change, np.log(k * Q).mean(axis=1) / 2, rtol=1e-8)
    heat = (1 / k - Q + 2 * R[1] * R) / (2 * (Q[1] - R[1] ** 2))
    np.testing.assert_allclose(found.excess_heat_closure, heat.mean(axis=1), rtol=1e-7)


def test_a_ramp_from_a_chosen_start_against_scipy():
    """The Perceptron in the paper's Q and R, with a mode that never learns and a root for each heat rate."""
    spectrum, k, theta, ramp = np.array([0, 0.4, 2.0]), 0.7, 0.5, 2.0
    L = spectrum.mean()

    def motion(state, nu):
        Q, R = state.reshape(2, 3)
        q = spectrum @ Q / 3
        wrong = math.acos(spectrum @ R / 3 / math.sqrt(L * q)) / math.pi
        pull, damping = (
            nu * spectrum / math.sqrt(2 * math.pi * L),
            k + nu * spectrum / math.sqrt(2 * math.pi * q),
        )
        return np.append(2 * (theta - damping * Q + pull * R) + nu**2 * spectrum * wrong, pull - damping * R)

    def rates(t, y):
        nu = 1.5 * t / ramp
        Q_s, R_s = fsolve(motion, np.repeat([theta / k, 0], 3), nu, xtol=1e-11).reshape(2, 3)
        Q_dot, R_dot = motion(y[:6], nu).reshape(2, 3)
        return [*Q_dot, *R_dot, np.mean((2 * R_s * R_dot - Q_dot) / (2 * (Q_s - R_s**2)))]

    *state, heat = solve_ivp(rates, (0, ramp), [2] * 3 + [0.6] * 3 + [0], "DOP853", rtol=1e-9, atol=1e-11).y[
        :, -1
    ]
    Q, R = np.reshape(state, (2, 3))
    found = time_course("perceptron", k, 1.5, ramp, ramp, temperature=theta, Q0=2, R0=0.6, spectrum=spectrum)
    ours = [found[name].item() for name in ("Q", "R", "excess_heat_closure", "weight_information")]
    assert ours == pytest.approx([Q.mean(), R.mean(), heat, -np.log1p(-R * R / Q).mean() / 2], abs=1e-7)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(ALL[:2]),
    st.floats(0.1, 10),
    st.floats(0.01, 5),
    st.lists(st.sampled_from([0, 0.01, 0.3, 1, 20]), max_size=6),
)
def test_the_bounds_that_hold_for_any_spectrum(algorithm, k, nu, others):
    spectrum = np.array([1, *others])
    end, widest = steady_state(algorithm, k, nu, spectrum=spectrum), spectrum.max() / spectrum.mean()
    assert (
        end.information
        <= end.information_bound
        <= 4 / np.pi**2 * widest * end.weight_information * (1 + 1e-12)
    )
    assert 0 < end.efficiency_closure <= 2 / np.pi**2 * widest and end.nonadiabatic_entropy_closure > 0
    agree(steady_state(algorithm, k, nu / 2, spectrum=4 * spectrum), end)


def test_the_papers_bound_fails_unclipped_and_flagged():
    end = steady_state("hebbian", [1, 1e-5], [0, 0.1], spectrum=SPIKED)
    d = np.mean(SPIKED) ** 2 / np.mean(np.square(SPIKED))
    assert end.participation.item() == pytest.approx(d)
    assert end.efficiency_closure.values[0] == pytest.approx([2 / np.pi**2 / d, 1.45214377])
    assert end.bound_ok.values.tolist() == [[False, False], [False, True]] and end.closure_ok.all()


def test_adatrons_critical_rate_falls_with_the_mean_eigenvalue():
    status = steady_state("adatron", 1e-4, [1.45, 1.55], spectrum=[1, 3]).status
    assert list(status.values) == ["steady", "runaway"]


def test_computed_eigenvalues_may_be_negative_by_rounding():
    agree(*(steady_state("hebbian", 1, 1, spectrum=[least, 2]) for least in (-1e-16, 0)), 0, 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"spectrum": []}, "is empty"),
        ({"spectrum": [1, -0.1]}, "eigenvalue -0.1"),
        ({"spectrum": [0, 0]}, "no eigenvalue above 0"),
        ({"spectrum": [1, math.nan]}, "spectrum = nan"),
        ({"spectrum": np.eye(2)}, "no list of eigenvalues"),
        ({"spectrum": TWO, "stochastic_readout": True}, "stochastic_readout is for isotropic inputs"),
    ],
    ids=str,
)
def test_what_cannot_be_computed_is_refused(options, words):
    for call in steady_state, lambda *given, **more: time_course(*given, t=1, **more):
        with pytest.raises(tl.InputError, match=words):
            call("hebbian", 1, 1, **options)


@pytest.mark.parametrize(("k", "ramp"), [(1e10, 1e5), (1e12, 1e12), (1e8, 1e-2)])
def test_a_slow_ramp_in_a_stiff_potential_keeps_its_digits(k, ramp):
    plain, one_mode = (steady_state("hebbian", k, 1, ramp, spectrum=one) for one in (None, [1]))
    assert one_mode.status == "steady"
    assert one_mode.efficiency_closure.item() == pytest.approx(plain.efficiency_closure.item(), rel=1e-5)


def test_a_cost_lost_in_rounding_is_flagged():
    assert steady_state("hebbian", 1e12, 1, 1e12, spectrum=[1], field_noise=1e6).status == "unconverged"


@pytest.mark.parametrize("name", ["spectrum", "label", "information_bound", "bound_ok", "participation"])
def test_a_formulas_parameter_is_refused_only_beside_an_output_of_its_name(name):
    named = tl.Algorithm.from_formula(f"z < {name}", "margin", **{name: [0, 1]})
    plain = steady_state(named, 1, 1)
    assert plain.error[0] == pytest.approx(steady_state("perceptron", 1, 1).error.item())
    assert name in plain[name].long_name
    if name in ("spectrum", "label"):
        agree(time_course(named, 1, 1, 0.1, spectrum=[1]), time_course(named, 1, 1, 0.1))
    else:
        with pytest.raises(tl.InputError, match=f"'{name}' has the name of an output"):
            time_course(named, 1, 1, 0.1, spectrum=TWO)
