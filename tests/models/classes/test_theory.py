"""The theory of many classes against check values, the binary model, sampled inputs and closed forms."""

import math
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import expit, log_ndtr

import thermolearn as tl
from folders import ROOT
from thermolearn.learning import multiclass
from thermolearn.models.classes.parameters import Task
from thermolearn.models.classes.science import theory
from thermolearn.models.classes.science.averages import averages, of_prediction
from thermolearn.models.classes.science.errors import error_and_information
from thermolearn.models.online.theory import nullcline

INPUTS = ["algorithm", "classes", "k", "nu", "temperature", "flip", "snr", "t"]
ROWS = pd.read_csv(ROOT / "tests/data/classes/theory.csv").to_dict("records")


def mean_maximum(C):
    return integrate.quad(lambda z: z * C * stats.norm.pdf(z) * np.exp((C - 1) * log_ndtr(z)), -9, 9)[0]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: "-".join(str(row[one]) for one in INPUTS))
def test_values_of_an_independent_integration(row):
    cell = {name: row[name] for name in INPUTS if name == "algorithm" or math.isfinite(row[name])}
    found = (tl.classes.time_course if "t" in cell else tl.classes.steady_state)(**cell)
    expected = {name: value for name, value in row.items() if name not in INPUTS}
    assert {name: found[name].item() for name in expected} == pytest.approx(expected, rel=1e-6)
    assert found.status == "steady" and "efficiency" not in found and "excess_heat" not in found
    assert found.path_efficiency == pytest.approx(row["information"] / row["path_cost"], rel=1e-6)
    closure = row["entropy_change"] + row["excess_heat_closure"]
    assert found.efficiency_closure == pytest.approx(row["information"] / closure, rel=1e-6)


@pytest.mark.parametrize(
    ("algorithm", "binary", "factor"),
    [
        ("hebbian", "hebbian", 2**-0.5),
        ("perceptron", "perceptron", 2**0.5),
        pytest.param("softmax", "1 - tanh(z/sqrt(2))", 2**-0.5, marks=pytest.mark.slow),
    ],
)
def test_two_classes_are_the_binary_model(algorithm, binary, factor):
    binary = binary if binary == algorithm else tl.Algorithm.from_formula(binary)
    nu, shared = np.array([0, 0.5, 30]), {"k": 0.2, "flip": 0.1, "temperature": 0.5}
    for name, times in (("steady_state", {}), ("time_course", {"t": [0, 0.3, 4]})):
        found = getattr(tl.classes, name)(algorithm, 2, nu=nu, **shared, **times)
        expected = getattr(tl, name)(binary, nu=factor * nu, exact_heat=False, **shared, **times)
        assert (found.status.values == expected.status.values).all()
        for output in found.keys() - {"status", "information_bound", "bound_ok"}:
            np.testing.assert_allclose(found[output], expected[output], 1e-7, 1e-14, err_msg=output)


@pytest.mark.parametrize("algorithm", multiclass.ALGORITHMS)
@pytest.mark.parametrize(
    ("C", "snr", "Q", "u"), [(3, None, 0.5, 1), (7, None, 400, 6), (5, 6, 2, 0.8), (30, 20, 90, 1.5)]
)
def test_the_averages_against_sampled_fields(algorithm, C, snr, Q, u):
    """The three averages as they stand in Ṙ and Q̇, with no use of Stein's lemma."""
    rng, count, flip, task = np.random.default_rng(C), 40_000, 0.15, Task(algorithm, C, 0.15, snr)
    V = Q / (1 + u * u)
    R, (x, z) = u * math.sqrt(V), rng.standard_normal((2, count, C))
    labels = x.argmax(axis=1) if snr is None else rng.integers(C, size=count)
    x += math.sqrt(snr or 0) * multiclass.one_hot(labels, C)
    y = R * x + math.sqrt(V) * z
    shown = np.where(rng.random(count) < flip, (labels + rng.integers(1, C, size=count)) % C, labels)
    delta = multiclass.force(algorithm, y, shown)
    samples = [np.vecdot(delta, one) / (C - 1) for one in (x, y, delta)] + [y.argmax(axis=1) != labels]
    m, d, c = averages(task, Q, u)
    expected = [m + R * d, R * m + Q * d, c, error_and_information(task, np.array([u]))[0][0]]
    for sample, value in zip(samples, expected, strict=True):
        assert abs(sample.mean() - value) < 4 * sample.std() / math.sqrt(count) + 1e-12


@pytest.mark.parametrize("C", [2, 10, 1000])
@pytest.mark.parametrize("snr", [None, 9])
def test_softmax_lies_between_hebbian_learning_and_the_perceptron(C, snr):
    def of(algorithm, Q, u):
        return of_prediction(Task(algorithm, C, 0, snr), Q, u)

    for u in (0, 1, 300):
        assert of("softmax", 1e-24, u)[::2] == pytest.approx(of("hebbian", 1e-24, u)[::2], rel=1e-9)
        assert of("softmax", 1e24, u)[:2] == pytest.approx(of("perceptron", 1e24, u)[:2], rel=1e-7, abs=0)


@pytest.mark.parametrize("C", [3, 100, 1000])
def test_the_efficiency_of_weak_learning(C):
    """η₀/(1 + QG²/4h²), with η₀ = C²m⁴/2n⁴. At ν = 0 it is a limit."""
    found = tl.classes.steady_state(["hebbian", "perceptron"], C, k=2, nu=[0, 1e-8]).efficiency_closure
    eta = C**2 * mean_maximum(C) ** 4 / (2 * (C - 1) ** 4)
    np.testing.assert_allclose(found, [[eta] * 2, [eta / (1 + 1 / 4)] * 2], rtol=1e-6)


def test_clusters_break_the_papers_bound_from_an_snr_of_pi():
    found = tl.classes.steady_state("hebbian", 2, k=1, nu=1e-7, snr=[3.1, 3.2])
    np.testing.assert_allclose(found.information / found.weight_information, found.snr / np.pi, rtol=1e-6)
    np.testing.assert_allclose(found.information / found.information_bound, 2 / np.pi, rtol=1e-6)
    assert found.bound_ok.values.tolist() == [True, False]


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    algorithm=st.sampled_from(["hebbian", "perceptron"]),
    classes=st.sampled_from([2, 3, 10, 1000]),
    k=powers(-6, 6),
    nu=powers(-6, 6),
    temperature=powers(-6, 6),
    flip=st.floats(0, 0.45),
    snr=st.none() | powers(-2, 3),
)
def test_the_bounds_hold_anywhere(**cell):
    end = tl.classes.steady_state(**cell)
    assert end.status == "steady" and end.closure_ok and end.relaxation_rate > 0
    assert 0 <= end.error <= (1 - 1 / cell["classes"]) * (1 + 1e-14)
    assert 0 < end.information <= min(end.information_bound, math.log(cell["classes"]) * (1 + 1e-14))
    assert end.weight_information < min(end.path_cost, end.information / end.efficiency_closure)
    modes = cell["classes"] - 1
    least_of_quench = end.weight_information + modes / 2 * np.expm1(2 * end.weight_information / modes)
    assert end.efficiency_closure <= end.information / least_of_quench * (1 + 1e-7)  # the figure's ceiling
    assert end.bound_ok or cell["snr"]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["perceptron", "softmax"])
@pytest.mark.parametrize("snr", ["teacher", 25])
def test_there_is_one_fixed_point(algorithm, snr):
    """The root finder assumes it: the stiffness that holds the weights at Q crosses any k > 0 once."""
    Q = np.geomspace(1e-3, 1e7, 31)
    for classes, nu, temperature, flip in [(3, 1, 1, 0), (100, 30, 1e-3, 0), (10, 300, 0.1, 0.3)]:
        cell = {"classes": classes, "nu": nu, "temperature": temperature, "flip": flip}
        modes = theory.Modes.of_cell(cell | {"algorithm": algorithm, "snr": snr, "k": 1})
        stiffness = 1 + nullcline.at(modes[[0] * Q.size], Q).growth
        assert np.isfinite(stiffness).all() and (np.diff(np.maximum(stiffness, 0)) <= 0).all()


@pytest.mark.slow
def test_a_softmax_that_hardly_errs_is_right_or_has_a_status():
    """With two classes the difference of the fields is one normal number, and ⟨|δ|²⟩ = 2⟨p_wrong²⟩."""
    snr, theta = 1000, 1e-6
    found = tl.classes.steady_state("softmax", 2, k=[1e-1, 1e-4, 1e-7], nu=1, temperature=theta, snr=snr)
    assert found.status.values.tolist() == ["steady", "unconverged", "unconverged"]
    end, z = found.isel(k=0), np.linspace(-12, 12, 481)
    p_wrong = expit(-math.sqrt(snr) * end.R.item() - math.sqrt(2 * end.Q.item()) * z)
    square_force = 2 * np.trapezoid(p_wrong**2 * stats.norm.pdf(z), z)
    assert theta * end.heat_rate.item() == pytest.approx(square_force, rel=1e-6, abs=0)


def test_an_integration_that_stalls_has_a_status_and_no_cost(monkeypatch):
    monkeypatch.setattr(theory, "_MAX_AVERAGES", 100)
    found = tl.classes.steady_state("perceptron", 3, k=1, nu=1)
    assert found.status == "unconverged" and np.isnan(found.path_cost) and np.isnan(found.efficiency_closure)


def test_ctrl_c_within_the_averages_stops_the_call(monkeypatch):
    """An exception that was raised within the call back would be dropped, and leave a wrong number."""
    calls = []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 20:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return averages(*arguments)

    monkeypatch.setattr(theory, "averages", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tl.classes.time_course("hebbian", 3, 1, np.linspace(1, 2, 1000), 1)
    assert len(calls) < 20_000


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"classes": 1}, "classes = 1 cannot be used"),
        ({"classes": 2.5}, "whole number from 2 to 1,000"),
        ({"algorithm": "adatron"}, "algorithm = 'adatron' is unknown"),
        ({"classes": [3, 10], "flip": 0.6667}, "flip = 0.6667 .* at or below 2/3"),
        ({"temperature": 0}, "temperature = 0 is out of range"),
        ({"k": 0}, "k = 0 is out of range"),
        ({"snr": [None, 4]}, "snr lists teacher among numbers"),
    ],
)
def test_bad_input_is_refused(wrong, message):
    cell = {"algorithm": "hebbian", "classes": 3, "k": 1, "nu": 1} | wrong
    for call, more in [("steady_state", {}), ("time_course", {"t": 1}), ("simulate", {"t": 1})]:
        with pytest.raises(tl.InputError, match=message):
            getattr(tl.classes, call)(**cell, **more)
