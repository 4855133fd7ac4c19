"""B samples a step against single ones, with k, θ, ν and the drift divided by B and time multiplied by it."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import thermolearn as tl
from closure_only import steady_state, time_course
from study_runner import build, study_of
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.models.online import power_laws
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.structured import theory as structured
from thermolearn.models.online.theory import grids

ALGORITHMS = st.sampled_from([*NAMED, tl.Algorithm.from_formula("z < 0.5")])
MODERATE = st.floats(-1, 0.5).map(np.exp)
RATES = ("relaxation_rate", "nu_critical", "nu_best")


def both(call, algorithm, B, k, nu, t=None, ramp=0, drift=0, **others):
    batched = {"k": k, "nu": nu, "ramp": ramp, "drift": drift, "batch_size": B}
    single = {"k": k / B, "nu": nu / B, "ramp": ramp * B, "drift": drift / B, "temperature": 1 / B}
    if t is not None:
        batched["t"], single["t"] = t, np.multiply(t, B)
    return call(algorithm, **batched, **others), call(algorithm, **single, **others)


def assert_same(batched, single, B, rtol):
    assert list(batched.data_vars) == list(single.data_vars)
    for name, values in batched.data_vars.items():
        if values.dtype.kind == "f":
            expected = single[name] * (B if name in RATES else 1)
            np.testing.assert_allclose(
                values, expected, rtol=1e-4 if name == "nu_best" else rtol, err_msg=name
            )
        else:
            np.testing.assert_array_equal(values, single[name], err_msg=name)


@settings(max_examples=12)
@given(ALGORITHMS, st.integers(2, 50), MODERATE, MODERATE, st.sampled_from([0, 2]), st.sampled_from([0, 0.3]))
def test_the_theory(algorithm, B, k, nu, ramp, drift):
    cell = {"ramp": ramp, "drift": drift, "flip": 0.1}
    assert_same(*both(steady_state, algorithm, B, k, nu, **cell), B, 1e-6)
    assert_same(*both(time_course, algorithm, B, k, nu, [0.5, 3], **cell), B, 1e-7)


@pytest.mark.parametrize("drift", [0, 0.3])
def test_a_spectrum(drift):
    cell = {"spectrum": [0, 0.5, 2.5], "drift": drift}
    assert_same(*both(steady_state, "perceptron", 4, 0.5, 3, **cell), 4, 1e-6)
    assert_same(*both(time_course, "adatron", 4, 0.5, 3, [0.5, 3], ramp=1, **cell), 4, 1e-6)


@pytest.mark.parametrize("name", list(NAMED))
def test_the_exact_heat(name):
    batched, single = both(steady_state, name, 5, 0.5, 4, exact_heat=True)
    assert batched.exact_status == "solved"
    assert_same(batched, single, 5, 1e-5)


def test_hebbian_noise_falls_as_one_over_the_batch_size():
    B = np.array([1, 2, 100])
    end = steady_state("hebbian", k=2, nu=3, batch_size=B)
    np.testing.assert_allclose(end.Q - end.R**2, (1 + 3**2 / (2 * B)) / 2, rtol=1e-10)


@pytest.mark.parametrize(
    ("name", "theta"), [("hebbian", 1), ("perceptron", 0), ("perceptron", 1), ("adatron", 0)]
)
def test_the_late_power_laws(name, theta):
    cell, t = {"temperature": theta, "Q0": 1, "batch_size": 3}, 1e10
    law = power_laws.late_power_law(Setup(resolve(name), 0, 4, **cell), last_Q=np.nan)
    assert time_course(name, 0, 4, t, **cell).error.item() == pytest.approx(law.error(t), rel=0.01)


def test_it_is_an_axis_of_a_study(tmp_path):
    tables, _ = build(
        study_of({"k": 1, "nu": [1, 2], "batch_size": [1, 4], "exact_heat": False, "figures": []}), tmp_path
    )
    xr.testing.assert_equal(tables["efficiency"], steady_state(list(NAMED), [1], [1, 2], batch_size=[1, 4]))


@pytest.mark.parametrize(("solver", "more"), [(grids, {}), (structured, {"spectrum": [1, 2]})])
def test_a_solver_refuses_a_parameter_that_it_does_not_list(solver, more, monkeypatch):
    monkeypatch.setattr(solver, "IMPLEMENTED", set(solver.IMPLEMENTED) - {"batch_size"})
    assert steady_state("hebbian", 1, 1, batch_size=[1], **more).status == "steady"
    with pytest.raises(tl.InputError, match="batch_size = 2 is not implemented"):
        steady_state("hebbian", 1, 1, batch_size=[1, 2], **more)


def test_no_power_law_is_claimed_for_a_parameter_that_it_does_not_list(monkeypatch):
    setup = Setup(resolve("hebbian"), 0, 1, Q0=1, batch_size=2)
    assert power_laws.late_power_law(setup, 1)
    monkeypatch.setattr(power_laws, "_IMPLEMENTED", set(power_laws._IMPLEMENTED) - {"batch_size"})
    assert power_laws.late_power_law(setup, 1) is None
