"""The theory against closed forms, and the judgement of its ends."""

import math

import numpy as np
import pytest
import xarray as xr
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import thermolearn as tl
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import Flow, State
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
    course = time_course(k, nu, [0, 3e7, 1e12], K, K, activation, temperature, start="plain")
    potential = k * np.trace(course.Q.values, axis1=1, axis2=2) / 2 + nu * course.error.values
    cost = course.entropy_change - (potential - potential[0]) / temperature
    np.testing.assert_allclose(course.path_cost, cost, rtol=3e-5)
    assert cost[-1] == pytest.approx(exact, abs=1e-3)
    assert (course.entropy_change + course.excess_heat_closure)[-1] == pytest.approx(closure, abs=0.01)


@pytest.mark.parametrize("activation", ["erf", "relu", "linear"])
def test_in_a_gradient_flow_the_second_layer_pays_for_its_energy(activation):
    nu = 1e-7
    k = temperature = 0.01 * nu
    layers = {"second_layer": "trained", "v0": 0.5, "teacher_weights": 1.5}
    course = time_course(k, nu, [0, 3e7, 1e12], 3, 2, activation, temperature, **layers)
    of_layer = k * (course.v**2).sum("student") / 2
    potential = k * np.trace(course.Q.values, axis1=1, axis2=2) / 2 + of_layer + nu * course.error
    cost = course.entropy_change - (potential - potential[0]) / temperature
    np.testing.assert_allclose(course.path_cost, cost, rtol=3e-5)
    assert (of_layer[-1] - of_layer[0]) / temperature > 1e-3 * cost[-1]
    assert course.excess_heat_closure.isnull().all()


def test_an_erf_network_can_stay_silent():
    """From v = 0 one unit learns only if ν²c² > k(k + ν⟨g²⟩), where the weights have Q = θ/k = 1."""
    k, c, square = 0.1, 1 / math.pi, 1 / 3
    onset = k * (square + math.sqrt(square**2 + 4 * c**2)) / (2 * c**2)
    ends = steady_state(k, [0.99 * onset, 1.01 * onset], 1, 1, temperature=k, second_layer="trained", v0=0)
    assert ends.v[0] == ends.path_cost[0] == ends.information[0] == 0 < ends.path_efficiency[1]


def test_the_graded_start_tells_all_units_apart():
    R = time_course(1, 1, 0, students=[2, 4], teachers=[2, 3], R0=0.1).R
    np.testing.assert_allclose(
        R.sel(students=4, teachers=2)[:, :2], [[0.1005, 0], [0, 0.0995], [0.05, 0], [0, 0.1 / 3]]
    )
    np.testing.assert_allclose(R.sel(students=2, teachers=3)[:2], [[0.1005, 0, 0.05], [0, 0.0995, 0]])


@pytest.mark.parametrize(
    "keys", [{"activation": "relu", "students": 6, "nu": 0.2}, {"students": 3, "teachers": 3, "nu": 3}]
)
def test_only_the_plain_start_ends_on_a_saddle(keys):
    ends = steady_state(0.01, temperature=0.003, start=["graded", "plain"], **keys)
    assert ends.status.values.tolist() == ["steady", "saddle"] and ends.phase[0] == ends.other_phase[1]


def test_trained_relus_without_a_potential_leave_a_plateau_that_never_settles():
    assert steady_state(nu=0.4, activation="relu", second_layer="trained", **FREE).error == 0


def test_a_table_can_delay_or_scale_the_quench():
    keys, t = {"nu": 1, "R0": 0, **COLD}, np.array([1, 20, 1e3])
    quench = time_course(t=t, **keys)
    delayed = time_course(t=t + 7.3, table=[[0, 0], [7.3, 0], [7.3, 1]], **keys)
    for name in "Q", "R", "path_cost", "heat_rate":
        np.testing.assert_allclose(delayed[name], quench[name], rtol=1e-7, err_msg=name)
    assert delayed.excess_heat_closure.isnull().all()
    halved = steady_state(nu=2, table=[[0, 0.5]], **COLD)
    xr.testing.assert_allclose(halved.drop_vars("nu"), steady_state(nu=1, **COLD).drop_vars("nu"))


def test_a_slow_ramp_dissipates_in_inverse_proportion_to_its_length():
    ends = steady_state(1, 1, ramp=[1e3, 1e4])
    dissipation = ends.path_cost - ends.weight_information
    assert dissipation[0] == pytest.approx(10 * dissipation[1].item(), rel=5e-3)


def test_a_schedule_may_pass_rates_that_run_away():
    keys = {"k": 1, "nu": 1, "activation": "relu"}
    brief, long = (time_course(t=[1, 300], table=[[0, 3], [t, 3], [t, 1]], **keys) for t in (1, 200))
    assert brief.error[1] == pytest.approx(steady_state(**keys).error.item()) and brief.error[0] > 10
    assert long.error[0] == pytest.approx(brief.error[0].item()) and (long.status == "runaway").all()
    with pytest.raises(tl.InputError, match="anneal takes the rate to 0"):
        steady_state(anneal=1, **keys)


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
    ends = steady_state(
        nu=[3, 14.2, 14.3, 15], students=3, teachers=3, pair_seed=[0, 0.01], start="plain", **COLD
    )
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
    end = steady_state(0.005, nu, K, M, activation, 0.001, R0=R0, Q0=1, start="plain")
    symmetry = Symmetry.none(K, M)
    flow = Flow(Setup(activation, K, M, 0.005, nu, 0.001, 0, R0, 1, 0), symmetry)
    y = flow.pack(State(symmetry, end.Q.values - end.R.values @ end.R.values.T, end.R.values, end.v.values))
    assert y.size == K * (K + 1) / 2 + K * M and abs(flow(y)).max() < 1e-10
    jacobian = np.array([flow(y + step) - flow(y - step) for step in 1e-6 * np.eye(y.size)]) / 2e-6
    assert end.relaxation_rate == pytest.approx(-np.linalg.eigvals(jacobian).real.max(), rel=1e-5)


def test_a_broken_second_law_is_flagged_and_not_clipped():
    keys = {"k": 0.01, "nu": 2.5, "temperature": 0.001}
    course = time_course(t=15, **keys)
    assert course.entropy_change + course.excess_heat_closure < 0 and course.status == "no_cost"
    assert not course.closure_ok and not steady_state(**keys).closure_ok


def test_an_approximation_never_has_the_plain_name():
    for result in steady_state(1, 1), time_course(1, 1, 1):
        assert not {"efficiency", "excess_heat"} & set(result) and result.efficiency_closure > 0


def test_the_information_of_a_seed_is_not_learnt():
    course = time_course(k=1, nu=[0.01, 1], t=[0, 0.1, 50])
    assert course.status.values.tolist() == [["no_cost"] * 3, ["no_cost", "steady", "steady"]]
    efficiencies = course[["path_efficiency", "efficiency_closure"]].to_array()
    assert (efficiencies.isnull() == (course.status != "steady")).all()
    learning = course.sel(nu=1)
    gain = learning.information - learning.information[0]
    np.testing.assert_allclose(learning.path_efficiency[1:], (gain / learning.path_cost)[1:])


@pytest.mark.parametrize(
    "keys",
    [{"k": 1, "nu": 0.01}, {"nu": 1, **COLD}, {"nu": 0.3, "activation": "relu", "students": 3, **COLD}],
)
def test_without_R0_the_long_time_values_are_the_limit_of_a_small_seed(keys):
    limit, small = steady_state(**keys), steady_state(R0=1e-8, **keys)
    for name in "error", "path_cost", "path_efficiency", "excess_heat_closure", "efficiency_closure":
        assert limit[name] == pytest.approx(small[name].item(), rel=1e-5), name
    assert (limit.phase, limit.status) == (small.phase, small.status)


@pytest.mark.parametrize("activation", ["erf", "relu"])
def test_a_very_slow_learner_keeps_the_efficiency_of_linear_response(activation):
    ends = steady_state(k=1, nu=[1e-4, 1e-8, 1e-11], activation=activation)
    for name in "path_efficiency", "efficiency_closure":
        np.testing.assert_allclose(ends[name][:2], ends.path_efficiency[0], rtol=1e-3)
    assert ends.status.values.tolist() == ["steady", "steady", "unconverged"]
    assert steady_state(k=1, nu=0.01).path_efficiency == pytest.approx(0.391, abs=5e-4)


def test_without_noise_the_student_becomes_perfect_and_says_so():
    course = time_course(nu=1, t=[100, 1e4], **FREE)
    assert course.status.values.tolist() == ["no_potential", "learnt"]
    assert course.error[1] == 0 and course.information[1] == math.inf
    assert steady_state(0.1, 1, temperature=0, Q0=1).status == "zero_temperature"


@pytest.mark.parametrize(("activation", "nu", "B"), [("erf", 4, 4), ("relu", 3, 7), ("relu", 30, 7)])
def test_a_batch_is_single_samples_at_slower_rates(activation, nu, B):
    shared, t = {"activation": activation, "output_noise": 0.3}, np.array([0, 0.1, 1])
    batch = {"k": 0.04, "nu": nu, "temperature": 0.02}
    slower = {name: rate / B for name, rate in batch.items()}
    ends = steady_state(**batch, **shared, batch_size=B), steady_state(**slower, **shared)
    ends[1]["relaxation_rate"] *= B
    courses = time_course(t=t, **batch, **shared, batch_size=B), time_course(t=B * t, **slower, **shared)
    assert (ends[0].status == "runaway") == (nu == 30)
    for ours, mapped in ends, courses:
        for name in ours:
            if ours[name].dtype == float:
                np.testing.assert_allclose(ours[name], mapped[name], rtol=1e-6, atol=1e-9, err_msg=name)
            else:
                np.testing.assert_array_equal(ours[name], mapped[name], err_msg=name)


def decades(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@settings(max_examples=15, phases=[Phase.generate])
@given(
    st.sampled_from(["erf", "relu", "linear"]),
    st.integers(1, 3),
    st.integers(1, 3),
    decades(-3, 0),
    decades(-1.5, 0.7),
    decades(-3, 0),
    st.sampled_from([0, 0.3]),
    st.sampled_from(["fixed", "trained"]),
    st.sampled_from([0, 3]),
)
def test_bounds_hold_along_any_path(activation, K, M, k, nu, temperature, noise, layer, ramp):
    course = time_course(
        k, nu, [0, 0.1, 1, 10, 1e3, 1e12], K, M, activation, temperature, noise, second_layer=layer, ramp=ramp
    )
    assert not (course.status == "unconverged").any()
    course = course.dropna("t", subset=["error"])
    assert not (course.get("nonadiabatic_entropy", 0) < -1e-9 * course.path_cost).any()
    assert (course.information <= course.weight_information + 1e-9).all()
    dissipation = course.path_cost - (course.weight_information - course.weight_information[0])
    assert dissipation[0] == 0 and (dissipation.diff("t") >= -1e-9).all()
