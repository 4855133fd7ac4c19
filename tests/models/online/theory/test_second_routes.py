"""The theory against the paper's equations as printed, closed forms, quadrature and its own invariants."""

import math

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special

import thermolearn as tl
from closure_only import steady_state, time_course
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.information import quench_ceiling
from thermolearn.learning.schedule import Schedule, check_table
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages, compile_algorithm
from thermolearn.models.online.theory.flow import bifurcation, phase_velocity
from thermolearn.models.online.theory.motion import Bath, equations_of_motion

ALL = list(NAMED)
formula = tl.Algorithm.from_formula


def logarithmic(low, high):
    return st.floats(math.log(low), math.log(high)).map(math.exp)


def paper_rates(name, k, nu, Q, R):
    """Eq. (45) with (92)–(99), the first two corrected."""
    V = Q - R * R
    angle = math.atan2(math.sqrt(V), R) / math.pi
    a, b, c = {
        "hebbian": (math.sqrt(2 / math.pi), math.sqrt(2 / math.pi) * R, 1),
        "perceptron": (*np.array([1 - R / math.sqrt(Q), R - math.sqrt(Q)]) / math.sqrt(2 * math.pi), angle),
        "adatron": (
            math.sqrt(V) / math.pi - R * angle,
            R * math.sqrt(V) / math.pi - Q * angle,
            Q * angle - R * math.sqrt(V) / math.pi,
        ),
    }[name]
    return np.array([2 * (1 - k * Q) + 2 * nu * b + nu**2 * c, -k * R + nu * a]), c


@given(st.sampled_from(ALL), logarithmic(0.1, 10), st.floats(-0.99, 0.99), st.floats(0, 4))
def test_equation_45_has_the_papers_averages(name, Q, rho, nu):
    R = rho * math.sqrt(Q)
    ours = equations_of_motion(
        compile_algorithm(Setup(resolve(name), 0.7, nu)), Bath(0.7, 1.0, 1 / 0.7), nu, Q, R
    )
    np.testing.assert_allclose(ours, paper_rates(name, 0.7, nu, Q, R)[0], rtol=1e-10, atol=1e-11)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    "keys",
    [
        {"anneal": 0.7, "anneal_time": 2},
        {"table": [[0, 0.5], [1, 1], [1, 0.2], [2, 0.2], [3, 0]], "ramp": 0.5},
    ],
)
def test_schedules_against_a_plain_integration_of_108(name, keys):
    k, nu, t = 0.5, 1.5, [0.7, 1.0, 2.5, 4.0]
    shape = Schedule(**keys | {"table": check_table(keys.get("table"))})

    def rates(time, y):
        rate = nu * shape(time)
        Q_s, R_s = optimize.root(lambda x: paper_rates(name, k, rate, *x)[0], [5, 0.5], tol=1e-13).x
        (Q_dot, R_dot), c = paper_rates(name, k, rate, *y[:2])
        V, V_dot = y[0] - y[1] ** 2, Q_dot - 2 * y[1] * R_dot
        path = (R_dot**2 + V_dot**2 / (4 * V)) / (1 + rate**2 * c / 2)
        return Q_dot, R_dot, -(Q_dot - 2 * R_s * R_dot) / (2 * (Q_s - R_s**2)), path

    plain = integrate.solve_ivp(rates, (0, 4), [1 / k, 0, 0, 0], "LSODA", t, rtol=1e-9, atol=1e-11).y
    ours = time_course(name, k, nu, t, **keys)
    path = ours.information / ours.path_efficiency - ours.weight_information
    np.testing.assert_allclose([ours.Q, ours.R, ours.excess_heat_closure, path], plain, rtol=2e-6, atol=2e-7)


@given(logarithmic(1e-4, 1e3), logarithmic(1e-4, 1e3))
def test_hebbian_closed_form(k, nu):
    R = nu * math.sqrt(2 / math.pi) / k
    result = steady_state("hebbian", k, nu)
    np.testing.assert_allclose([result.Q, result.R], [R * R + (1 + nu * nu / 2) / k, R], rtol=1e-10)
    assert result.relaxation_rate == pytest.approx(k, rel=1e-6)
    assert result.path_efficiency == pytest.approx(float(result.efficiency_closure), rel=1e-5)


@given(st.sampled_from(ALL), logarithmic(0.03, 30), logarithmic(0.01, 2.9))
def test_a_quench_integrates_to_its_exact_heat_under_the_ceiling(name, k, nu):
    end, course = steady_state(name, k, nu), time_course(name, k, nu, np.array([0.3, 3, 60]) / k)
    exact = -(course.Q - 1 / k - 2 * end.R * course.R) / (2 * (end.Q - end.R**2))
    np.testing.assert_allclose(course.excess_heat_closure, exact, rtol=1e-7, atol=1e-9)
    np.testing.assert_allclose(course.efficiency_closure[-1], end.efficiency_closure, rtol=1e-6)
    assert end.efficiency_closure <= quench_ceiling(end.R / np.sqrt(end.Q)) * (1 + 1e-9)
    assert (course.path_efficiency <= course.information / course.weight_information).all()


@pytest.mark.parametrize("name", ALL)
def test_relaxation_rate_is_the_slowest_eigenvalue(name):
    end = steady_state(name, 0.3, 2.5)
    jacobian = optimize.approx_fprime(
        [float(end.Q), float(end.R)], lambda x: paper_rates(name, 0.3, 2.5, *x)[0]
    )
    assert end.relaxation_rate == pytest.approx(-np.linalg.eigvals(jacobian).real.max(), rel=1e-5)


def test_limits_of_no_rate_and_no_time():
    still = steady_state(ALL, [1e-3, 1, 50], 0)
    limits = np.array([2, 8 / 5, 2 / (1 + np.pi**2 / 16)]) / np.pi**2
    np.testing.assert_allclose(still.efficiency_closure, np.repeat(limits[:, None], 3, axis=1), rtol=1e-9)
    start = time_course(ALL, 2, 1, 0)
    assert (start.efficiency_closure == 0).all()
    for result in (still, start):
        np.testing.assert_allclose(result.Q * result.k, 1, rtol=1e-15)
        for name in ("R", "information", "entropy_change", "excess_heat_closure"):
            assert (result[name] == 0).all()
        assert ((result.error == 0.5) & result.closure_ok).all()
    faint = time_course(ALL, 1, [0, 1e-7], [0.5, 3], ramp=2).efficiency_closure
    np.testing.assert_allclose(faint.isel(nu=0), faint.isel(nu=1), rtol=1e-5)


def test_a_slow_ramp_reaches_the_ratio_of_informations():
    slow = steady_state(ALL, 1, 1, ramp=1e6)
    np.testing.assert_allclose(slow.efficiency_closure, slow.information / slow.weight_information, rtol=1e-5)


def test_runaway_is_flagged_and_its_error_settles():
    end, course = steady_state("adatron", 0.1, 4), time_course("adatron", 0.1, 4, [0, 5, 1e5])
    assert (end.status, end.efficiency_closure, end.closure_ok) == ("runaway", 0, False)
    assert course.error[-1] == pytest.approx(float(end.error), rel=1e-8)
    assert np.isfinite(course.Q[1])
    assert (
        course.excess_heat_closure.isnull() & course.efficiency_closure.isnull() & ~course.closure_ok
    ).all()


def test_either_side_of_the_critical_rate():
    critical = float(steady_state("adatron", 0.01, 1).nu_critical)
    result = steady_state("adatron", 0.01, critical * np.array([1 - 1e-6, 1 + 1e-6]))
    assert list(result.status.values) == ["steady", "runaway"]
    assert np.isposinf(steady_state(ALL[:2], 1, 1).nu_critical).all()


def test_a_schedule_that_crosses_the_critical_rate_is_flagged():
    end = steady_state("adatron", 0.1, 1, table=[[0, 1], [1, 5], [2, 1]])
    assert (end.status, end.closure_ok) == ("crosses_critical", False)
    assert end.efficiency_closure.isnull()
    assert end.error == steady_state("adatron", 0.1, 1).error
    assert time_course("adatron", 0.1, 5, 3, anneal=1).status == "crosses_critical"


def test_a_closure_failure_is_reported_unclipped():
    course = time_course("adatron", 0.001, 2.95, [30, 200, 2000])
    assert list(course.closure_ok.values) == [True, False, True]
    assert (course.entropy_change + course.excess_heat_closure)[1] == pytest.approx(-17.56, abs=0.005)
    assert list(steady_state("adatron", 0.001, [2, 2.95]).closure_ok.values) == [True, False]


@pytest.mark.parametrize(
    ("text", "breaks"),
    [
        ("abs(z - 0.3) < 0.01", [0.29, 0.31]),
        ("max(0.7 - z, 0) + (z > -1.1)", [-1.1, 0.7]),
        ("(z < 0.37 * sqrt(Q)) * abs(z + 1 / Q)", [0.37 * math.sqrt(3), -1 / 3]),
        ("sqrt(abs(z)) - tanh(40 * z)", [-0.1, 0.1]),
    ],
)
@pytest.mark.parametrize("sine", [0.9, 1e-3])
def test_quadrature_finds_jumps_and_kinks(text, breaks, sine):
    algorithm, Q, rho = formula(text), 3.0, math.sqrt(1 - sine**2)
    width = math.sqrt(Q)

    def mean(function):
        points = [0, *np.array(breaks) / width, *sine * np.array([-8, -2, 2, 8])]
        return integrate.quad(function, -10, 10, points=points, limit=400, epsabs=1e-13, epsrel=1e-11)[0]

    def F(u):
        return float(algorithm.F(width * u, Q))

    def P(u):
        return math.sqrt(2 / math.pi) * math.exp(-u * u / 2) * special.ndtr(rho * u / sine)

    moment = mean(lambda u: P(u) * u * F(u))
    a = rho * moment + mean(lambda u: sine / math.pi * math.exp(-((u / sine) ** 2) / 2) * F(u))
    m, d, c = averages(compile_algorithm(Setup(algorithm, 1, 1)), Q, rho, sine)
    ours = rho * width * d + m
    expected = [a, width * moment, mean(lambda u: P(u) * F(u) ** 2)]
    np.testing.assert_allclose(
        [ours, Q * sine**2 * d + rho * width * ours, c], expected, rtol=1e-8, atol=1e-11
    )


def test_a_python_function_equals_its_formula():
    ours, theirs = (steady_state(one, 1, 1) for one in (lambda z: z < 0.5, formula("z < 0.5")))
    xr.testing.assert_allclose(ours.drop_vars("algorithm"), theirs.drop_vars("algorithm"), rtol=1e-10)


def test_of_several_stable_states_the_one_reached_is_reported():
    bistable = formula("0.1 + 5 / (1 + exp(12 - 4 * Q))")
    ends = steady_state(bistable, 1, 1), steady_state(bistable, 1, 1, table=[[0, 40], [3, 40], [3, 1]])
    assert [end.status for end in ends] == ["multistable"] * 2
    assert pytest.approx(float(time_course(bistable, 1, 1, 100).Q), rel=1e-7) == ends[0].Q
    assert ends[0].Q < 2 < 20 < ends[1].Q


def test_one_bad_cell_never_sinks_a_grid():
    algorithms = [formula("z**2 * (z < 0)", "steep"), formula("sqrt(4 - Q)", "ends"), "hebbian"]
    result = steady_state(algorithms, [0.1, 1], [0.1, 20])
    assert result.status.sel(algorithm="steep", k=1).values.tolist() == ["steady", "runaway"]
    assert result.status.sel(algorithm="ends", nu=0.1).values.tolist() == ["unconverged", "steady"]
    course = time_course(algorithms, [0.1, 1], [0.1, 20], [0, 50])
    for one in (result, course):
        assert np.isfinite(one.efficiency_closure.where(one.status == "steady", 0)).all()
    assert course.error.sel(algorithm="steep", k=1, nu=20, t=50).isnull()


def test_averages_that_end_early_are_no_evidence_of_a_runaway():
    assert steady_state(formula("exp(z) / (1 + exp(z))"), 0.01, 10).status == "unconverged"


def test_the_best_rate_under_drift():
    best = steady_state(ALL, 1, 1, drift=0.5).nu_best.values
    assert np.isposinf(best[:2]).all()
    errors = steady_state("adatron", 1, best[2] * np.array([0.999, 1, 1.001]), drift=0.5).error.values
    assert errors.argmin() == 1


def test_tracking_efficiency_against_the_heat_of_a_simulated_weight():
    """One Hebbian weight is an Ornstein–Uhlenbeck process with D = 1 + ν²/2, pulled by its teacher."""
    rng, dt, drift, D, pull = np.random.default_rng(3), 0.01, 0.5, 1.5, math.sqrt(2 / math.pi)
    end = steady_state("hebbian", 1, 1, drift=drift)
    Q, R = float(end.Q), float(end.R)
    T, w = rng.multivariate_normal([0, 0], [[1, R], [R, Q]], 4000).T
    heat = np.zeros(w.size)
    for _ in range(2000):
        T_new = T - drift * T * dt + math.sqrt(2 * drift * dt) * rng.standard_normal(w.size)
        step = (pull * T - w) * dt + math.sqrt(2 * D * dt) * rng.standard_normal(w.size)
        heat += (pull * (T + T_new) / 2 - w - step / 2) * step
        T, w = T_new, w + step
    production = heat / (20 * D)
    expected = drift * R * R / (Q - R * R) / float(end.tracking_efficiency)
    assert abs(production.mean() - expected) < 4 * production.std() / math.sqrt(w.size) + dt * expected


def test_stochastic_readout_against_sampled_spikes():
    rng, end = np.random.default_rng(5), steady_state("perceptron", 0.2, 2, stochastic_readout=True)
    x, y = rng.multivariate_normal([0, 0], [[1, float(end.R)], [float(end.R), float(end.Q)]], 400_000).T
    wrong = (rng.random(y.size) < special.expit(2 * y)) != (x > 0)
    assert abs(wrong.mean() - end.error_stochastic) < 4 * wrong.std() / math.sqrt(y.size)
    cost = end.entropy_change + end.excess_heat_closure
    assert end.efficiency_stochastic_closure == pytest.approx(float(end.information_stochastic / cost))


@given(logarithmic(1, 1e4), st.floats(0, 0.99), st.floats(0, 6))
def test_the_flow_is_equation_101(Q, S, nu):
    root, angle = math.sqrt(1 - S * S), math.acos(S)
    Q_dot = 2 + Q * (-0.02 + (2 * nu - nu**2) * (S * root - angle) / math.pi)
    S_dot = -S / Q + (nu**2 * S * S * root / 2 + nu * root**3 - nu**2 * S * angle / 2) / math.pi
    ours = np.ravel(phase_velocity(Setup(resolve("adatron"), 0.01, nu), np.array([Q]), np.array([S])))
    np.testing.assert_allclose(ours, [Q_dot / Q, S_dot], rtol=1e-9, atol=1e-12)


def test_the_closed_equation_bifurcates_at_three():
    branches = bifurcation("adatron", 0.01, [2.99, 3.01])
    assert branches.aligned_is_stable.values.tolist() == [True, False]
    assert branches.rho_closed[1] < 0.999 < branches.rho_closed[0]


@pytest.mark.parametrize("name", ["v", "u", "scale", "path", "self", "cls"])
def test_a_parameter_may_share_its_name_with_the_codes_own(name):
    algorithm = formula(f"z < {name}", **{name: [0, 0.5]})
    assert steady_state(algorithm, 1, 1).error.dims == time_course(algorithm, 1, 1, 1).error.dims == (name,)


def test_a_function_whose_closure_changes_gets_no_earlier_result():
    kappa = 0.0

    def F(z):
        return z < kappa

    for kappa in (0.51, 0.59):
        expected = steady_state(formula(f"z < {kappa}"), 1, 1).error.item()
        assert steady_state(F, 1, 1).error.item() == pytest.approx(expected, rel=1e-10)
