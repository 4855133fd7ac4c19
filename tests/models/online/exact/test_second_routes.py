"""The least action against closed forms, plain quadrature and its limits."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import log_ndtr, logsumexp, ndtr

import thermolearn as tl
from folders import ROOT
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.least_action import descent
from thermolearn.learning.least_action.hamiltonian import (
    IS_NEARBY,
    NOISE,
    VELOCITY,
    P,
    X,
    _evaluate,
    evaluate,
)
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.exact import merging
from thermolearn.models.online.exact.potentials import learner_of
from thermolearn.models.online.parameters import Setup

formula = tl.Algorithm.from_formula


def production(result):
    return result.entropy_change + result.excess_heat - result.weight_information


@pytest.mark.parametrize(
    "row", list(pd.read_csv(ROOT / "tests/data/online/exact_heat.csv").itertuples(False)), ids=str
)
def test_check_values(row):
    cell = {"algorithm": row.algorithm, "k": row.k, "nu": row.nu}
    result = tl.steady_state(**cell) if math.isinf(row.t) else tl.time_course(**cell, t=row.t)
    assert result.exact_status == "solved"
    assert result.excess_heat.item() == pytest.approx(row.excess_heat_exact, rel=1e-5)
    assert result.efficiency.item() == pytest.approx(row.efficiency_exact, rel=1e-5)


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
        H, velocity, covariance = evaluate(learner.hamiltonian, [v, r], p)
        plain = plain_hamiltonian(algorithm, k, nu, flip, noise, V + R**2, R, p_Q, p_R)
        assert pytest.approx(plain, abs=1e-9) == H
        assert_derivatives(learner, [v, r], p, velocity, covariance)


def assert_derivatives(learner, x, p, velocity, covariance):
    for i, step in enumerate(1e-5 * np.eye(len(x))):
        up, down = (evaluate(learner.hamiltonian, x, p + side * step) for side in (1, -1))
        assert (up[0] - down[0]) / 2e-5 == pytest.approx(velocity[i], rel=1e-6, abs=1e-7)
        np.testing.assert_allclose((up[1] - down[1]) / 2e-5, covariance[i], rtol=1e-6, atol=1e-7)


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
        result = tl.time_course("hebbian", k, nu, t, flip=flip, field_noise=noise)
        start, _ = hebbian_potential(k, nu, 1 / k, 0, flip, noise)
        states = zip(result.Q.values[:-1], result.R.values[:-1], strict=True)
        left = [hebbian_potential(k, nu, Q, R, flip, noise)[0] for Q, R in states]
        np.testing.assert_allclose(production(result), start - np.array([*left, 0]), rtol=2e-5)


def test_any_temperature_and_start_follow_the_closed_form():
    """In units of √θ the weights are at temperature 1, with the rate ν/√θ."""
    random = np.random.default_rng(5)
    for k, nu, theta, size in 10 ** random.uniform([-1, -0.5, -2, -1], [1, 1, 2, 1], (4, 4)):
        Q0 = size * theta / k
        cell = {"temperature": theta, "Q0": Q0, "R0": random.uniform(-0.9, 0.9) * Q0**0.5}
        course = tl.time_course("hebbian", k, nu, np.array([0, 1e-4, 1]) / k, **cell)
        end = tl.steady_state("hebbian", k, nu, **cell)
        Q, R, heat = (np.append(course[name], end[name]) for name in ("Q", "R", "excess_heat"))
        phi = [
            hebbian_potential(k, nu / theta**0.5, *x)[0]
            for x in zip(Q[:-1] / theta, R[:-1] / theta**0.5, strict=True)
        ]
        log_density = np.append(phi, 0) + np.log(Q - R**2) / 2
        np.testing.assert_allclose(heat, log_density[0] - log_density, rtol=2e-5, atol=1e-12)
        cost = end.entropy_change + end.excess_heat
        gain = end.information - course.information[0]
        assert end.efficiency.item() == pytest.approx(
            (gain / cost).item() if gain > 0 else math.nan, nan_ok=True
        )


def test_a_temperature_rescales_a_ramp_of_a_formula():
    warm = tl.steady_state(formula("z < 1"), 1, 2, ramp=0.3, temperature=4)
    scaled = tl.steady_state(formula("z < 0.5"), 1, 1, ramp=0.3)
    assert warm.efficiency.item() == pytest.approx(scaled.efficiency.item(), rel=1e-5)


def test_cells_that_need_the_finer_starts():
    steep = tl.steady_state(formula("1"), 0.001, 10)
    assert production(steep).item() == pytest.approx(hebbian_potential(0.001, 10, 1000, 0)[0], rel=1e-5)
    # Giant kicks carry these paths. The middle cell must lie on the curve through its neighbours.
    kicked = tl.steady_state("adatron", 0.1, [1.49, 1.5, 1.51], flip=0.02)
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
    result = tl.time_course("hebbian", k, nu, [0.3, ramp], ramp)
    np.testing.assert_allclose(production(result), expected, rtol=1e-5)
    rest, _ = hebbian_potential(k, nu, result.Q.values[-1], result.R.values[-1])
    final = tl.steady_state("hebbian", k, nu, ramp)
    assert production(final).item() == pytest.approx(expected[-1] + rest, rel=1e-5)


def test_the_integral_of_the_gradient_is_the_fall_of_the_potential():
    """An annealing too slow to matter is integrated on panels, and a quench is not."""
    result = tl.time_course("adatron", 0.3, 2, [0.05, 1, 10], anneal=[0, 1e-12], flip=0.05)
    np.testing.assert_allclose(*production(result), rtol=1e-5)


def test_a_pause_delays_a_quench_and_a_stop_relaxes_to_a_gaussian():
    quench = tl.time_course("adatron", 1, 2, 1)
    pulse = tl.steady_state("adatron", 1, 2, table=[[0, 0], [2, 0], [2, 1], [3, 1], [3, 0]])
    V = (quench.Q - quench.R**2).item()
    forgetting = (quench.R.item() ** 2 + V - 1 - math.log(V)) / 2
    assert production(pulse).item() == pytest.approx(production(quench).item() + forgetting, rel=1e-5)


@pytest.mark.parametrize(("name", "nu"), [("hebbian", 20), ("perceptron", 20), ("adatron", 3)])
def test_a_formula_gives_what_its_name_does(name, nu):
    result = tl.steady_state([name, formula(NAMED[name])], 0.3, nu)
    np.testing.assert_allclose(*result.excess_heat, rtol=1e-6, equal_nan=False)


@pytest.mark.slow
def test_a_formula_that_reads_Q():
    """Its kinks move with Q, and are sought at every point of a path."""
    both = [formula("z < 0.5"), formula("z / sqrt(Q) < 0.5 / sqrt(Q)")]
    result = tl.steady_state(both, 0.5, 2)
    np.testing.assert_allclose(*result.excess_heat, rtol=1e-6, equal_nan=False)


def test_the_second_law_holds_where_the_closure_breaks_it():
    result = tl.time_course("adatron", 0.001, 2.95, np.geomspace(1, 1e4, 9))
    assert not result.closure_ok.all() and (result.exact_status == "solved").all()
    assert production(result)[0] > 0 and (production(result).diff("t") > 0).all()


def test_production_never_falls_in_random_cells():
    random = np.random.default_rng(3)
    for name in NAMED:
        k, nu = 10 ** random.uniform([-2, -1], [1, 0.3])
        teacher = {"flip": random.uniform(0, 0.1), "field_noise": random.uniform(0, 1)}
        result = tl.time_course(name, k, nu, np.geomspace(1e-5, 30, 12) / k, **teacher)
        produced = production(result).values
        assert produced[0] > 0 and (np.diff(produced) > -1e-9 * produced[-1]).all()


def test_the_closure_becomes_exact_as_the_rate_vanishes():
    result = tl.steady_state(list(NAMED), 1, [1, 1e-1, 1e-2, 1e-3, 1e-7, 0])
    gap = abs(result.efficiency / result.efficiency_closure - 1).values
    assert gap[:, 0].max() > 0.1 and (gap[:, 2:4] < gap[:, 1:3] / 5).all()
    assert (gap[:, 4:] < 1e-6).all() and (result.excess_heat.sel(nu=0) == 0).all()


@pytest.mark.parametrize(
    "row",
    list(pd.read_csv(ROOT / "tests/data/online/exact_heat_wider.csv", dtype=str).itertuples(False)),
    ids=str,
)
def test_check_values_with_drift_or_a_spectrum(row):
    spectrum = [float(value) for value in row.spectrum.split()]
    given = {"spectrum": spectrum} if len(spectrum) > 1 else {"drift": float(row.drift)}
    result = tl.steady_state(row.algorithm, float(row.k), float(row.nu), **given)
    assert result.excess_heat.item() == pytest.approx(float(row.excess_heat), rel=1e-5)
    assert result.efficiency.item() == pytest.approx(float(row.efficiency), rel=1e-5)


@pytest.mark.parametrize("spectrum", [None, [0.1] * 9 + [9.1], [0.3, 0.9, 1.8]], ids=str)
def test_the_least_action_of_a_constant_force_is_the_hebbian_closed_form(spectrum):
    result = tl.time_course(["hebbian", formula("1")], 1, 4, [0.3, 2, 40], flip=0.05, spectrum=spectrum)
    np.testing.assert_allclose(*result.excess_heat, rtol=1e-5, equal_nan=False)


def test_weights_that_see_no_input_cost_nothing():
    """A share f of the weights at λ = 1/f is the plain model at k·f and the temperature f, with η/f."""
    partial = tl.steady_state("perceptron", 1, 2, spectrum=[0, 0, 0, 4])
    plain = tl.steady_state("perceptron", 0.25, 2, temperature=0.25)
    assert partial.efficiency.item() == pytest.approx(4 * plain.efficiency.item(), rel=1e-5)


def test_merged_eigenvalues_give_the_value_of_all(monkeypatch):
    spectrum = np.geomspace(0.1, 10, 9) / np.geomspace(0.1, 10, 9).mean()
    merged = tl.steady_state("adatron", 1, 1, spectrum=spectrum)
    monkeypatch.setattr(merging, "_COUNTS", (9, 9))
    whole = tl.steady_state("adatron", 1, 1, spectrum=spectrum)
    assert merged.efficiency.item() == pytest.approx(whole.efficiency.item(), rel=1e-5)
    assert merged.efficiency != whole.efficiency


@pytest.mark.slow
def test_eleven_merged_modes_of_a_steep_spectrum_are_as_close_as_sixteen(monkeypatch):
    spectrum = np.arange(1, 785) ** -1.2
    cell = {"algorithm": "perceptron", "k": 1, "nu": 10, "spectrum": spectrum / spectrum.mean()}
    found = tl.steady_state(**cell).nonadiabatic_entropy.item()
    monkeypatch.setattr(merging, "_COUNTS", (11, 16))
    monkeypatch.setattr(descent, "_BUDGET", 1e8)
    assert found == pytest.approx(tl.steady_state(**cell).nonadiabatic_entropy.item(), rel=1e-5)


def test_a_vanishing_drift_changes_nothing():
    result = tl.time_course("perceptron", 1, 3, [0.2, 1, 30], drift=[0, 1e-6])
    np.testing.assert_allclose(*result.excess_heat.transpose("drift", "t"), rtol=2e-5, equal_nan=False)


def test_an_interpolated_course_meets_its_times_solved_alone():
    t = np.linspace(0.05, 5, 100)
    course, few = (tl.time_course("perceptron", 1, 4, times) for times in (t, t[::19]))
    np.testing.assert_allclose(production(course)[::19], production(few), rtol=1e-5, equal_nan=False)


def test_the_gradient_flow_dissipates_the_fall_of_its_energy():
    """Large batches have no housekeeping heat. The Perceptron's loss is −z on a mistake, AdaTron's z²/2."""
    for name, k, nu in ("perceptron", 1, 4), ("adatron", 0.3, 2):

        def energy(Q, R, name=name, k=k, nu=nu):
            angle = math.acos(R / math.sqrt(Q))
            perceptron = (math.sqrt(Q) - R) / math.sqrt(2 * math.pi)
            adatron = Q * (angle - math.sin(angle) * math.cos(angle)) / (2 * math.pi)
            return k * Q / 2 + nu * (perceptron if name == "perceptron" else adatron)

        result = tl.steady_state(name, k, nu, batch_size=10_000)
        fall = energy(1 / k, 0) - energy(result.Q.item(), result.R.item())
        assert result.excess_heat.item() == pytest.approx(fall, rel=1e-3)
        assert result.excess_heat_closure.item() != pytest.approx(fall, rel=0.03)


def test_a_distant_peak_of_the_tilted_density_is_reached():
    """The kick's weight peaks 32 standard deviations out. A constant force has it in closed form."""
    x, p = [0.0, 0.0], [-0.16, -0.34]
    closed, summed = (
        evaluate(learner_of(Setup(algorithm, 6.3, 40), 40).hamiltonian, x, p)
        for algorithm in (resolve("hebbian"), formula("1"))
    )
    for one, other in zip(closed, summed, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-7, atol=1e-9)
    assert tl.steady_state(formula("z < 0.5"), 6.3, 40).exact_status == "solved"


def test_a_second_peak_of_the_tilted_density_is_not_missed():
    """The density dies out at 12 standard deviations, where the force still grows, and peaks at 130."""
    k, nu, V, p_v = 56.0, 17.8, 1.0, -0.502
    H, _, _ = evaluate(learner_of(Setup(formula("1/(1 + exp(z))"), k, nu), nu).hamiltonian, [0, 0], [p_v, 0])
    w = np.linspace(-400, 400, 400_001)
    f = nu * k**0.5 / (1 + np.exp(w * (V / k) ** 0.5))
    kick = logsumexp(p_v * f * (f + 2 * w) - w**2 / 2, b=(w[1] - w[0]) / math.sqrt(2 * math.pi))
    assert kick > 10 and pytest.approx(kick + 4 * k * p_v**2, rel=1e-9) == H


@pytest.mark.parametrize(
    "cell",
    [
        {"algorithm": "perceptron", "k": 1, "nu": 2},
        {"algorithm": "hebbian", "k": 1, "nu": 2, "spectrum": [0.4, 1.6]},
    ],
    ids=["least action", "closed form"],
)
def test_the_production_falls_as_one_over_the_length_of_a_very_slow_ramp(cell):
    """At the first length the lag comes from the mean path, and at the second from linear response."""
    result = tl.steady_state(**cell, ramp=[1e4, 1e12])
    np.testing.assert_allclose(*(result.nonadiabatic_entropy * result.ramp), rtol=1e-3, equal_nan=False)


@pytest.mark.parametrize(
    ("algorithm", "k", "nu", "others"),
    [
        ("adatron", 0.01, 2.42, {}),
        ("adatron", 0.003, 2.14, {}),
        ("adatron", 0.003, 3.02, {}),
        ("hebbian", 10**-0.75, 10**1.75, {"drift": 0.1}),
        ("perceptron", 10**0.2, 10**1.8, {"flip": 0.1}),
        pytest.param(formula("1/(1 + exp(z))"), 10**1.75, 10**1.75, {}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_a_cell_with_giant_kicks_lies_on_the_curve_through_its_neighbours(algorithm, k, nu, others):
    shifts = 3e-4 * np.array([-2, -1, 0, 1, 2])
    values = production(tl.steady_state(algorithm, k, nu * (1 + shifts), **others)).values
    assert values[2] == pytest.approx(values @ [-1, 4, 0, 4, -1] / 6, rel=1e-5)


@pytest.mark.parametrize("algorithm", [resolve("perceptron"), formula("(z < 0.5) * tanh(2 - z)")], ids=str)
@pytest.mark.parametrize("p", [[0.05, 0.2], [-0.2, -1.0]])
def test_the_kept_panels_give_what_new_ones_do(algorithm, p):
    hamiltonian = learner_of(Setup(algorithm, 2, 6, teacher=Teacher(0.1)), 6).hamiltonian
    x, step = np.array([0.4, 0.3]), np.array([1e-4, -1e-4])
    H, velocity, _ = evaluate(hamiltonian, x + step, p)
    point = np.zeros((NOISE + 2, 2))
    point[X], point[P] = x, p
    _evaluate(hamiltonian, point)
    point[X], point[IS_NEARBY, 0] = x + step, True
    assert _evaluate(hamiltonian, point) == pytest.approx(H, abs=1e-11)
    np.testing.assert_allclose(point[VELOCITY], velocity, rtol=1e-9)
