"""Finite times and schedules, by the Fokker–Planck equation and by Langevin trajectories."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import simpson, solve_ivp
from scipy.special import ndtr

import thermolearn as tl
from folders import DATA
from thermolearn.learning.schedule import Schedule
from thermolearn.models.single_weight.science import fokker_planck
from thermolearn.models.single_weight.science.calls import simulate_single_weight
from thermolearn.models.single_weight.science.fokker_planck import MarkovChain, solve
from thermolearn.models.single_weight.science.potential import potential

NAMED = ["hebbian", "perceptron", "adatron"]
OUTPUTS = ["error", "information", "entropy_change", "heat", "efficiency"]
formula = tl.Algorithm.from_formula


@pytest.mark.parametrize("algorithm", NAMED)
@pytest.mark.core
def test_check_values(algorithm):
    rows = pd.read_csv(DATA / "online/single_weight_course.csv")
    for (nu, ramp), expected in rows[rows.algorithm == algorithm].groupby(["nu", "ramp"]):
        result = tl.single_weight(algorithm, nu, expected.t.values, ramp)
        assert_allclose(result[OUTPUTS].to_dataarray().T, expected[OUTPUTS], rtol=1e-3)


@pytest.mark.parametrize("algorithm", ["perceptron", formula("z < 0.3"), formula("exp(-Q)")])
def test_relaxes_to_the_quadrature(algorithm):
    result = tl.single_weight(algorithm, 3, [1e6, math.inf])
    assert (result.status == "ok").all()
    for name in [*OUTPUTS, "weight_information", "entropy_production"]:
        assert_allclose(*result[name].values, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("nu", "schedule"),
    [(1e-3, {"ramp": 10}), (2, {"ramp": 0.5}), (1e-2, {"table": ((0, 1), (1, 1), (1, 0.3))})],
)
def test_the_end_of_a_schedule_is_the_limit_of_long_times(nu, schedule):
    late, end = (tl.single_weight(formula("z < 0.3"), nu, t, **schedule) for t in (50, math.inf))
    assert late.status == end.status == "ok"
    for name in [*OUTPUTS, "entropy_production"]:
        assert_allclose(end[name], late[name], rtol=1e-4)


def test_a_ramp_may_end_in_an_equilibrium_beyond_the_grid():
    tau = 0.01
    result = tl.single_weight("hebbian", [8, 300], ramp=tau)
    assert (result.status == "ok").all()
    assert_allclose(result.heat, result.nu**2 * (tau + math.expm1(-tau)) / tau**2, rtol=1e-5)


def test_hebbian_ramp_has_the_exact_heat_and_approaches_efficiency_one():
    tau = np.array([0.1, 10, 1e6])
    result = tl.single_weight("hebbian", 4, ramp=tau)
    assert_allclose(result.heat, 16 * (tau + np.expm1(-tau)) / tau**2, rtol=1e-4)
    assert 0.999 < result.efficiency[-1] < 1


@pytest.mark.parametrize(
    "schedule", [{"anneal": 0.7, "anneal_time": 0.5}, {"table": ((0, 0.5), (1, 1), (1, 0.2), (2, 0))}]
)
def test_hebbian_schedules_against_the_equation_of_the_mean(schedule):
    def motion(s, state):
        speed = 2 * Schedule(**schedule)(s) - state[0]
        return speed, speed**2

    t = [0.5, 1, 3]
    mean, heat = solve_ivp(motion, (0, 3), [0, 0], t_eval=t, rtol=1e-10, atol=1e-12).y
    result = tl.single_weight("hebbian", 2, t, **schedule)
    assert_allclose(result.error, ndtr(-mean), rtol=1e-5)
    assert_allclose(result.heat, heat, rtol=1e-5)
    assert_allclose(result.entropy_production, heat, rtol=1e-5)


def test_an_error_far_out_in_the_tail_keeps_its_digits():
    assert_allclose(tl.single_weight("hebbian", 10, 1).error, ndtr(10 * math.expm1(-1)), rtol=1e-3)


def test_second_order_in_the_cell_width():
    well, errors = potential(formula("1")), []
    for cells in (40, 80):
        solution = solve(
            MarkovChain(well, np.linspace(0, 10, cells + 1)), 2, Schedule(), np.array([0.5]), False
        )
        errors.append(solution.values["heat"][0] + 2 * math.expm1(-1))
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize("algorithm", [*NAMED, formula("1 - 2 * (abs(z) < 1)")])
def test_chain_and_second_law_at_all_times(algorithm):
    t = np.linspace(0, 2, 81)
    course = tl.single_weight(algorithm, 2, t, ramp=2)
    assert (course.status == "ok").all()
    later = course.isel(t=slice(1, None))
    assert (later.information < later.weight_information).all()
    assert (later.weight_information < later.entropy_change + later.heat).all()
    assert (later.information_flow < later.entropy_rate + later.heat_rate).all()
    # The rates come from the currents, and the totals from the distribution.
    for rate, total in [
        ("information_flow", "weight_information"),
        ("entropy_rate", "entropy_change"),
        ("heat_rate", "heat"),
        ("entropy_production_rate", "entropy_production"),
    ]:
        assert_allclose(simpson(course[rate], x=t), course[total][-1], rtol=1e-3)


def test_nothing_happens_without_a_force():
    result = tl.single_weight("perceptron", 0, [0, 1, math.inf])
    assert (result.status == "ok").all()
    assert (result.efficiency == 0).all()
    assert_allclose(result.error, 0.5)


def test_times_keep_their_order():
    forward, backward = (tl.single_weight("adatron", 1, t, 1) for t in ([0.5, math.inf], [math.inf, 0.5]))
    assert forward.identical(backward.sortby("t"))


def test_an_unconfined_weight_spreads_as_it_must():
    result = tl.single_weight(formula("z"), 2, [0.3, math.inf])
    assert (result.status == "unconfined").all()
    assert_allclose(result.heat, [math.expm1(0.6), math.nan], rtol=1e-4)


def test_a_result_lost_in_rounding_is_flagged():
    assert tl.single_weight("hebbian", 1e-8, 1).status == "unresolved"
    assert tl.single_weight("hebbian", 1e-8, ramp=1).status == "unresolved"


@pytest.mark.parametrize(("algorithm", "ramp"), [("hebbian", 0), ("perceptron", 0), ("adatron", 0.5)])
def test_trajectories_agree_and_obey_the_fluctuation_theorem(algorithm, ramp):
    t = [0.3, 0.8]
    exact = tl.single_weight(algorithm, 1.5, t, ramp).assign(fluctuation_average=1.0)
    ensemble = simulate_single_weight(algorithm, 1.5, t, ramp, trajectories=20_000, seed=1)
    assert (ensemble.status == "ok").all()
    for name in ("error", "heat", "entropy_production", "fluctuation_average"):
        assert (abs(ensemble[name] - exact[name]) < 4 * ensemble[f"{name}_se"]).all()
    # The average is 1 only because of rare trajectories: its exponent's mean is far from 0.
    assert (ensemble.entropy_production > 10 * ensemble.fluctuation_average_se).all()
    assert (ensemble.negative_share > 0.1).all()


def test_the_error_of_the_fluctuation_average_is_that_of_a_log_normal_number():
    """A Hebbian Δs is Gaussian, and so has twice its mean as its variance."""
    t, count = np.array([0.1, 0.5]), 500
    ensemble = simulate_single_weight("hebbian", [2.5, 5], t, trajectories=count)
    expected = np.sqrt(np.expm1(-(2.5**2) * np.expm1(-2 * t)) / count)
    assert_allclose(ensemble.fluctuation_average_se[0], expected, rtol=0.2)
    strong = ensemble.isel(nu=1, t=1)
    assert strong.fluctuation_status == "undersampled"
    assert abs(strong.fluctuation_average - 1) < strong.fluctuation_average_se


@pytest.mark.slow
@pytest.mark.parametrize(("algorithm", "nu", "ramp"), [("hebbian", 3, 0), ("adatron", 3, 0.3)])
def test_the_fluctuation_average_is_covered_over_many_seeds(algorithm, nu, ramp):
    runs = [
        simulate_single_weight(algorithm, nu, 0.4, ramp, trajectories=2000, dt=0.002, seed=seed)
        for seed in range(16)
    ]
    scores = np.array([(run.fluctuation_average - 1) / run.fluctuation_average_se for run in runs])
    assert abs(scores).max() < 4 and 0.3 < scores.std() < 1.6


def test_an_error_that_no_trajectory_makes_is_covered():
    ensemble = simulate_single_weight("hebbian", 8, 1, trajectories=200, dt=0.01)
    assert ensemble.error == 0 < tl.single_weight("hebbian", 8, 1).error < ensemble.error_se


@pytest.mark.slow
def test_the_lag_of_long_steps_in_a_strong_quench_is_flagged():
    ensemble = simulate_single_weight("hebbian", 30, 0.3, trajectories=20_000, dt=0.01)
    added = ensemble.heat - 30**2 * -math.expm1(-0.6) / 2
    assert ensemble.status == "coarse"
    assert 2 * ensemble.heat_se < added < ensemble.heat_bias + 4 * ensemble.heat_se


def test_the_hebbian_heat_has_only_the_bias_of_eulers_steps():
    """The force is linear, so the heat is the fall of the potential, whose mean after such steps is exact."""
    dt, steps = 0.2, 10
    shrink = (1 - dt) ** (2 * steps)
    variance = shrink + (1 - shrink) / (1 - dt / 2)
    of_steps, exact = (2 - shrink - variance) / 2, tl.single_weight("hebbian", 1, dt * steps).heat
    ensemble = simulate_single_weight("hebbian", 1, dt * steps, trajectories=200_000, dt=dt, seed=1)
    assert abs(ensemble.heat - of_steps) < 4 * ensemble.heat_se < (exact - of_steps) / 2
    assert exact - of_steps == pytest.approx(dt / 4, 0.1)


def test_heat_that_a_long_step_adds_is_estimated_and_flagged():
    ensemble = simulate_single_weight("perceptron", 2, 5, trajectories=20_000, dt=0.01)
    added = ensemble.heat - tl.single_weight("perceptron", 2, 5).heat
    assert ensemble.status == "coarse"
    assert 4 * ensemble.heat_se < added < ensemble.heat_bias


def test_a_cell_of_trajectories_depends_on_its_seed_and_not_on_the_grid():
    def heat(nu, seed):
        return simulate_single_weight("hebbian", nu, 0.1, trajectories=50, seed=seed).heat.sel(nu=1)

    assert heat([0.5, 1], 3) == heat([1], 3) != heat([1], 4)


def test_times_after_a_failure_of_the_solver_are_unresolved(monkeypatch):
    monkeypatch.setattr(fokker_planck, "_MAX_STEPS", 3)
    stopped = tl.single_weight("hebbian", nu=1, t=[0, 2])
    assert stopped.status.values.tolist() == ["ok", "unresolved"]
    assert stopped.heat.isnull().values.tolist() == [False, True]
