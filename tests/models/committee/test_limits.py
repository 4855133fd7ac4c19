"""The theory against closed forms, and the judgement of its ends."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import thermolearn as tl
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import Flow
from thermolearn.models.committee.science.symmetry import Symmetry

steady_state, time_course = tl.committee.steady_state, tl.committee.time_course
COLD = {"k": 0.01, "temperature": 0.01}
FREE = {"k": 0, "temperature": 0, "Q0": 0.5}


@pytest.mark.parametrize("K", [2, 3, 16])
def test_saad_and_sollas_plateau_is_found_and_is_a_saddle(K):
    end = steady_state(nu=5e-4 / K**2, students=K, teachers=K, R0=0, **FREE)
    np.testing.assert_allclose(end.Q, 1 / (2 * K - 1), rtol=1e-3)
    np.testing.assert_allclose(end.R, 1 / math.sqrt(K * (2 * K - 1)), rtol=1e-3)
    assert end.error == pytest.approx(K / 6 - K**2 / math.pi * math.asin(1 / (2 * K)), rel=1e-3)
    assert (end.phase, end.status, end.other_phase) == ("symmetric", "saddle", "specialised")
    assert end.relaxation_rate < 0


@pytest.mark.parametrize(("activation", "critical"), [("erf", math.pi * math.sqrt(5 / 3)), ("relu", 2)])
def test_a_single_unit_learns_exactly_up_to_its_critical_rate(activation, critical):
    rates = [0.995 * critical, 1.005 * critical]
    below, above = steady_state(0, rates, 1, 1, activation, 0, R0=0.999, Q0=1).error.values
    assert below == 0 and not above < 1e-4


def test_weak_noise_leaves_the_known_errors():
    relu = steady_state(nu=1.5, students=1, teachers=1, activation="relu", output_noise=1e-3, **FREE)
    assert relu.error == pytest.approx(1.5e-6 / (8 - 4 * 1.5), rel=5e-3)
    surplus = steady_state(nu=0.002, students=3, output_noise=0.01, **FREE)
    assert surplus.error == pytest.approx(0.002 * 1e-4 * (1 + 2 / math.sqrt(3)) / (2 * math.pi), rel=5e-3)


@pytest.mark.parametrize(
    ("activation", "K", "ratio", "exact", "closure"),
    [("erf", 2, 0.002, 329.136, 364.07), ("relu", 3, 0.004, 252.225, 356.33)],
)
def test_in_a_gradient_flow_the_path_cost_is_the_true_cost(activation, K, ratio, exact, closure):
    """The heat is then the fall of the potential k·tr Q/2 + ν·ε, in units of θ."""
    nu = 1e-7
    k = temperature = ratio * nu
    course = time_course(k, nu, [0, 3e7, 1e12], K, K, activation, temperature)
    potential = k * np.trace(course.Q.values, axis1=1, axis2=2) / 2 + nu * course.error.values
    cost = course.entropy_change - (potential - potential[0]) / temperature
    np.testing.assert_allclose(course.path_cost, cost, rtol=3e-5)
    assert cost[-1] == pytest.approx(exact, abs=1e-3)
    assert (course.entropy_change + course.excess_heat)[-1] == pytest.approx(closure, abs=0.01)


@pytest.mark.parametrize(
    ("activation", "K", "onset"),
    [("erf", 2, 0.367362), ("erf", 3, 0.57834), ("relu", 2, 0.0754825), ("relu", 3, 0.0757303)],
)
def test_the_plateau_loses_its_stability_at_the_onset(activation, K, onset):
    ends = steady_state(0.01, [onset * 0.9999, onset * 1.0001], K, K, activation, 0.01, R0=0)
    assert ends.relaxation_rate[0] > 0 > ends.relaxation_rate[1]
    assert ends.status.values.tolist() == ["steady" if K == 2 else "multistable", "saddle"]


def test_a_faint_seed_is_followed_off_the_plateau():
    ends = steady_state(nu=0.38, R0=[1e-12, 0.01], **COLD)
    assert (ends.phase == "specialised").all() and (ends.status == "steady").all()
    assert ends.specialisation[0] == pytest.approx(ends.specialisation[1].item(), rel=1e-8)


def test_pairing_is_seen_from_a_start_that_cannot_reach_it():
    ends = steady_state(nu=[3, 14.2, 14.3, 15], students=3, teachers=3, pair_seed=[0, 0.01], **COLD)
    plain, seeded = ends.sel(pair_seed=0), ends.sel(pair_seed=0.01, nu=3)
    assert plain.status.values.tolist() == ["saddle", "saddle", "multistable", "steady"]
    assert plain.other_phase.values.tolist() == ["paired", "paired", "paired", "none"]
    assert (seeded.phase, seeded.status) == ("paired", "steady")
    np.testing.assert_allclose([*np.diag(seeded.Q), seeded.Q[1, 2]], [8.80, 19.64, 19.64, -17.91], atol=0.01)


@pytest.mark.parametrize("K", [2, 3])
def test_large_relu_units_run_away_above_their_critical_rate(K):
    critical = (1 + math.sqrt(1 + 4 * 0.01)) / K
    ends = steady_state(0.01, [0.99 * critical, 1.01 * critical], K, K, "relu", 0.001, Q0=[0.1, 1e5])
    assert ends.status.values.tolist() == [["steady", "steady"], ["multistable", "runaway"]]
    assert ends.other_phase[:, 0].values.tolist() == ["none", "runaway"]


@pytest.mark.parametrize(
    ("activation", "K", "M", "nu", "R0"),
    [("erf", 5, 5, 1, 0), ("erf", 5, 5, 0.5, 0.9), ("erf", 4, 3, 3, 0.01), ("relu", 4, 4, 0.2, 0.01)],
)
def test_the_relaxation_rate_is_that_of_the_jacobian_of_all_entries(activation, K, M, nu, R0):
    end = steady_state(0.005, nu, K, M, activation, 0.001, R0=R0, Q0=1)
    symmetry = Symmetry(tuple(range(K)), tuple(range(M)), partners=False)
    flow = Flow(Setup(activation, K, M, 0.005, nu, 0.001, 0, R0, 1, 0), symmetry)
    y = symmetry.pack(end.Q.values - end.R.values @ end.R.values.T, end.R.values)
    assert y.size == K * (K + 1) / 2 + K * M and abs(flow(y)).max() < 1e-10
    jacobian = np.array([flow(y + step) - flow(y - step) for step in 1e-6 * np.eye(y.size)]) / 2e-6
    assert end.relaxation_rate == pytest.approx(-np.linalg.eigvals(jacobian).real.max(), rel=1e-5)


def test_a_broken_second_law_is_flagged_and_not_clipped():
    keys = {"k": 0.01, "nu": 2.5, "temperature": 0.001}
    course = time_course(t=15, **keys)
    assert course.efficiency < 0 and not course.closure_ok and not steady_state(**keys).closure_ok


def test_without_noise_the_student_becomes_perfect_and_says_so():
    course = time_course(nu=1, t=[100, 1e4], **FREE)
    assert course.status.values.tolist() == ["no_potential", "learnt"]
    assert course.error[1] == 0 and course.information[1] == math.inf
    assert steady_state(0.1, 1, temperature=0, Q0=1).status == "zero_temperature"


def decades(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@settings(max_examples=15)
@given(
    st.sampled_from(["erf", "relu"]),
    st.integers(1, 3),
    st.integers(1, 3),
    decades(-3, 0),
    decades(-1.5, 0.7),
    decades(-3, 0),
    st.sampled_from([0, 0.3]),
)
def test_bounds_hold_along_any_path(activation, K, M, k, nu, temperature, noise):
    course = time_course(k, nu, [0, 0.1, 1, 10, 1e3, 1e12], K, M, activation, temperature, noise)
    assert not (course.status == "unconverged").any()
    course = course.dropna("t", subset=["error"])
    assert (course.information <= course.weight_information + 1e-9).all()
    dissipation = course.path_cost - (course.weight_information - course.weight_information[0])
    assert dissipation[0] == 0 and (dissipation.diff("t") >= -1e-9).all()
