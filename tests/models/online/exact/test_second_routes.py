"""The least action against closed forms, plain quadrature, counted visits and its limits."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtr

import thermolearn as tl
from folders import ROOT
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.exact.hamiltonian import hamiltonian
from thermolearn.models.online.exact.learner import learner_of
from thermolearn.models.online.parameters import Setup

formula = tl.Algorithm.from_formula


def production(result):
    return result.entropy_change + result.excess_heat_exact - result.weight_information


@pytest.mark.parametrize(
    "row", list(pd.read_csv(ROOT / "tests/data/online/exact_heat.csv").itertuples(False)), ids=str
)
def test_check_values(row):
    cell = {"algorithm": row.algorithm, "k": row.k, "nu": row.nu, "exact_heat": True}
    result = tl.steady_state(**cell) if math.isinf(row.t) else tl.time_course(**cell, t=row.t)
    assert result.exact_status == "solved"
    assert result.excess_heat_exact.item() == pytest.approx(row.excess_heat_exact, rel=1e-5)
    assert result.efficiency_exact.item() == pytest.approx(row.efficiency_exact, rel=1e-5)


def plain_hamiltonian(algorithm, k, nu, flip, noise, Q, R, p_Q, p_R):
    """In the paper's variables, summed over a grid of z and σx that is cut where F or the label jumps."""
    nodes, weights = np.polynomial.legendre.leggauss(80)

    def grid(*edges):
        halves = np.diff(edges)[:, None] / 2
        return (np.array(edges[:-1])[:, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()

    (z, dz), (x, dx) = grid(-14 * Q**0.5, 0, 0.5, 14 * Q**0.5), grid(-12, 0, 12)
    z, V = z[:, None], Q - R**2
    label = flip + (1 - 2 * flip) * (ndtr(x / noise) if noise else x > 0)
    F = algorithm.F(z, Q)
    exponent = (
        p_Q * (2 * nu * z * F + nu**2 * F**2) + p_R * nu * x * F - x**2 / 2 - (z - R * x) ** 2 / (2 * V)
    )
    kick = math.log(dz @ (label * np.exp(exponent)) @ dx / (np.pi * V**0.5))
    return kick + 2 * (1 - k * Q) * p_Q - k * R * p_R + 4 * Q * p_Q**2 + 4 * R * p_Q * p_R + p_R**2


@pytest.mark.parametrize(
    "algorithm", [*map(resolve, NAMED), formula("(z < 0.5) * tanh(2 - z)")], ids=lambda a: a.name
)
def test_the_hamiltonian_and_its_derivatives_at_random_points(algorithm):
    random = np.random.default_rng(1)
    for flip, noise in [(0, 0), (0.2, 0), (0, 0.7), (0.1, 0.4)] * 2:
        (k, nu), v, r = random.uniform(0.5, 1.5, 2), random.uniform(-1, 1), random.uniform(-0.5, 1.2)
        p = random.uniform(-0.1, 0.1, 2) * [1, 3]
        learner = learner_of(Setup(algorithm, k, nu, teacher=Teacher(flip, noise)), nu)
        V, R = math.exp(v) / k, math.sinh(r) / k**0.5
        p_Q, p_R = p[0] / V, p[1] * k**0.5 / math.cosh(r) - 2 * R * p[0] / V
        h = hamiltonian(learner, v, r, *p)
        assert (
            pytest.approx(plain_hamiltonian(algorithm, k, nu, flip, noise, V + R**2, R, p_Q, p_R), abs=1e-9)
            == h.H
        )
        for step, expected in zip(
            1e-5 * np.eye(2), [(h.v_dot, h.vv, h.vr), (h.r_dot, h.vr, h.rr)], strict=True
        ):
            difference = np.subtract(
                hamiltonian(learner, v, r, *p + step), hamiltonian(learner, v, r, *p - step)
            )
            np.testing.assert_allclose(difference[:3] / 2e-5, expected, rtol=1e-6, atol=1e-7)


def hebbian_potential(k, nu, Q, R, flip=0, noise=0):
    """Φ and ∂Φ/∂R at fixed V. R is a sum of decaying kicks, and V is that of Gaussian weights."""

    def log_kick(s):
        t = s / math.hypot(1, noise)
        return s * s / 2 + math.log(2) + (math.log(flip + (1 - 2 * flip) * ndtr(t)) if flip else log_ndtr(t))

    p = brentq(lambda p: R - p / k - log_kick(p * nu) / (k * p), -1e3, 1e3 + 1, xtol=1e-14)
    kicks = quad(lambda s: log_kick(s) / s, 0, p * nu, epsabs=1e-13, epsrel=1e-11, limit=200)[0]
    v = (Q - R**2) * k / (1 + nu**2 / 2)
    return p * R - p * p / (2 * k) - kicks / k + (v - 1 - math.log(v)) / 2, p


@pytest.mark.parametrize(("flip", "noise"), [(0, 0), (0.15, 0.6)])
def test_hebbian_quenches_follow_the_closed_form(flip, noise):
    for k, nu in 10 ** np.random.default_rng(2).uniform([-2, -1], [2, 1.5], (5, 2)):
        t = np.array([1e-4, 0.03, 1, 4, 40]) / k
        result = tl.time_course("hebbian", k, nu, t, flip=flip, field_noise=noise, exact_heat=True)
        start, _ = hebbian_potential(k, nu, 1 / k, 0, flip, noise)
        states = zip(result.Q.values[:-1], result.R.values[:-1], strict=True)
        left = [hebbian_potential(k, nu, Q, R, flip, noise)[0] for Q, R in states]
        np.testing.assert_allclose(production(result), start - np.array([*left, 0]), rtol=2e-5)


def test_any_temperature_and_start_follow_the_closed_form():
    """In units of √θ the weights are at temperature 1, with the rate ν/√θ."""
    random = np.random.default_rng(5)
    for k, nu, theta, size in 10 ** random.uniform([-1, -0.5, -2, -1], [1, 1, 2, 1], (4, 4)):
        Q0 = size * theta / k
        cell = {"temperature": theta, "Q0": Q0, "R0": random.uniform(-0.9, 0.9) * Q0**0.5, "exact_heat": True}
        course = tl.time_course("hebbian", k, nu, np.array([0, 1e-4, 1]) / k, **cell)
        end = tl.steady_state("hebbian", k, nu, **cell)
        Q, R, heat = (np.append(course[name], end[name]) for name in ("Q", "R", "excess_heat_exact"))
        phi = [
            hebbian_potential(k, nu / theta**0.5, *x)[0]
            for x in zip(Q[:-1] / theta, R[:-1] / theta**0.5, strict=True)
        ]
        log_density = np.append(phi, 0) + np.log(Q - R**2) / 2
        np.testing.assert_allclose(heat, log_density[0] - log_density, rtol=2e-5, atol=1e-12)
        cost = end.entropy_change + end.excess_heat_exact
        assert end.efficiency_exact.item() == pytest.approx((end.information / cost).item())


def test_a_temperature_rescales_a_ramp_of_a_formula():
    warm = tl.steady_state(formula("z < 1"), 1, 2, ramp=0.3, temperature=4, exact_heat=True)
    scaled = tl.steady_state(formula("z < 0.5"), 1, 1, ramp=0.3, exact_heat=True)
    assert warm.efficiency_exact.item() == pytest.approx(scaled.efficiency_exact.item(), rel=1e-5)


def test_cells_that_need_the_finer_starts():
    steep = tl.steady_state("hebbian", 0.001, 10, exact_heat=True)
    assert production(steep).item() == pytest.approx(hebbian_potential(0.001, 10, 1000, 0)[0], rel=1e-5)
    # Giant kicks carry these paths. The middle cell must lie on the curve through its neighbours.
    kicked = tl.steady_state("adatron", 0.1, [1.49, 1.5, 1.51], flip=0.02, exact_heat=True)
    below, middle, above = production(kicked).values
    assert middle == pytest.approx((below + above) / 2, rel=2e-4)


def test_a_hebbian_ramp_follows_the_closed_form():
    k, nu, ramp = 0.5, 3, 2
    nodes, weights = np.polynomial.legendre.leggauss(20)
    expected = []
    for end in (0.3, ramp):
        path, rates = tl.time_course("hebbian", k, nu, end * (1 + nodes) / 2, ramp), []
        for t, Q, R in zip(path.t.values, path.Q.values, path.R.values, strict=True):
            rate, V = nu * t / ramp, Q - R**2
            R_dot, V_dot = -k * R + rate * math.sqrt(2 / np.pi), 2 - 2 * k * V + rate**2
            rates.append(
                -hebbian_potential(k, rate, Q, R)[1] * R_dot - (k / (1 + rate**2 / 2) - 1 / V) * V_dot / 2
            )
        expected.append(end / 2 * weights @ rates)
    result = tl.time_course("hebbian", k, nu, [0.3, ramp], ramp, exact_heat=True)
    np.testing.assert_allclose(production(result), expected, rtol=1e-5)
    rest, _ = hebbian_potential(k, nu, result.Q.values[-1], result.R.values[-1])
    final = tl.steady_state("hebbian", k, nu, ramp, exact_heat=True)
    assert production(final).item() == pytest.approx(expected[-1] + rest, rel=1e-5)


def test_the_integral_of_the_gradient_is_the_fall_of_the_potential():
    """An annealing too slow to matter is integrated on panels, and a quench is not."""
    result = tl.time_course("adatron", 0.3, 2, [0.05, 1, 10], anneal=[0, 1e-12], flip=0.05, exact_heat=True)
    np.testing.assert_allclose(*production(result), rtol=1e-5)


def test_a_pause_delays_a_quench_and_a_stop_relaxes_to_a_gaussian():
    quench = tl.time_course("adatron", 1, 2, 1, exact_heat=True)
    pulse = tl.steady_state("adatron", 1, 2, table=[[0, 0], [2, 0], [2, 1], [3, 1], [3, 0]], exact_heat=True)
    V = (quench.Q - quench.R**2).item()
    forgetting = (quench.R.item() ** 2 + V - 1 - math.log(V)) / 2
    assert production(pulse).item() == pytest.approx(production(quench).item() + forgetting, rel=1e-5)


@pytest.mark.parametrize(("name", "nu"), [("hebbian", 20), ("perceptron", 20), ("adatron", 3)])
def test_a_formula_gives_what_its_name_does(name, nu):
    result = tl.steady_state([name, formula(NAMED[name])], 0.3, nu, exact_heat=True)
    np.testing.assert_allclose(*result.excess_heat_exact, rtol=1e-6, equal_nan=False)


@pytest.mark.slow
def test_a_formula_that_reads_Q():
    """Its kinks move with Q, and are sought at every point of a path."""
    both = [formula("z < 0.5"), formula("z / sqrt(Q) < 0.5 / sqrt(Q)")]
    result = tl.steady_state(both, 0.5, 2, exact_heat=True)
    np.testing.assert_allclose(*result.excess_heat_exact, rtol=1e-6, equal_nan=False)


def test_the_second_law_holds_where_the_closure_breaks_it():
    result = tl.time_course("adatron", 0.001, 2.95, np.geomspace(1, 1e4, 9), exact_heat=True)
    assert not result.closure_ok.all() and (result.exact_status == "solved").all()
    assert production(result)[0] > 0 and (production(result).diff("t") > 0).all()


def test_production_never_falls_in_random_cells():
    random = np.random.default_rng(3)
    for name in NAMED:
        k, nu = 10 ** random.uniform([-2, -1], [1, 0.3])
        teacher = {"flip": random.uniform(0, 0.1), "field_noise": random.uniform(0, 1)}
        result = tl.time_course(name, k, nu, np.geomspace(1e-5, 30, 12) / k, exact_heat=True, **teacher)
        produced = production(result).values
        assert produced[0] > 0 and (np.diff(produced) > -1e-9 * produced[-1]).all()


def test_the_closure_becomes_exact_as_the_rate_vanishes():
    result = tl.steady_state(list(NAMED), 1, [1, 1e-1, 1e-2, 1e-3, 1e-7, 0], exact_heat=True)
    gap = abs(result.efficiency_exact / result.efficiency - 1).values
    assert gap[:, 0].max() > 0.1 and (gap[:, 2:4] < gap[:, 1:3] / 5).all()
    assert (gap[:, 4:] < 1e-6).all() and (result.excess_heat_exact.sel(nu=0) == 0).all()


def log_ratio_of_visits(n, algorithm, k, nu, flip, steady, random, chains=10_000, steps=2000):
    """Networks with n weights and Gaussian inputs: visits to equal boxes at the steady state and at x₀."""
    decay = math.exp(-k / n)
    noise = math.sqrt((1 - decay**2) / (k * n))
    V, R = (np.full(chains, value) for value in steady)
    visits = np.zeros((2, chains))
    for step in range(-round(3 * n / k), steps):
        x, y, along, across = random.standard_normal((4, chains))
        x = np.where(random.random(chains) < flip, -abs(x), abs(x))
        kick = nu / n * resolve(algorithm).F(R * x + np.sqrt(V) * y, V + R**2)
        R = decay * R + kick * x + noise * along
        V = (decay * np.sqrt(V) + kick * y + noise * across) ** 2
        V += (kick**2 + noise**2) * random.chisquare(n - 2, chains)
        for count, (V_box, R_box) in zip(visits, [steady, (1 / k, 0)], strict=True):
            count += (step >= 0) & (abs(V / V_box - 1) < 3 / n) & (abs(R - R_box) * k**0.5 < 2 / n)
    totals = visits.sum(axis=1)
    spread = (visits[0] / totals[0] - visits[1] / totals[1]).std()
    return math.log(totals[0] / totals[1]), spread * chains**0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "k", "nu", "flip", "sizes"),
    [("perceptron", 1, 4, 0, (12, 24)), ("adatron", 0.1, 2, 0.05, (20, 40))],
    ids=["Perceptron", "AdaTron above the closure's ceiling"],
)
def test_visits_are_as_rare_as_the_potential_says(algorithm, k, nu, flip, sizes):
    result, random = tl.steady_state(algorithm, k, nu, flip=flip, exact_heat=True), np.random.default_rng(4)
    steady = (result.Q - result.R**2).item(), result.R.item()
    logs, errors = np.transpose(
        [log_ratio_of_visits(n, algorithm, k, nu, flip, steady, random) for n in sizes]
    )
    slope, error = np.diff(logs).item() / np.ptp(sizes), math.hypot(*errors) / np.ptp(sizes)
    print(f"slope {slope:.4f} ± {error:.4f}")
    # The logarithm also has a term of order 1/n, which adds about 1/(n₁·n₂) to the slope.
    assert abs(slope - production(result)) < 4 * error + 1 / math.prod(sizes)
    assert abs(slope - result.nonadiabatic_entropy) > 10 * error
