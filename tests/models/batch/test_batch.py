"""Batch learning against its closed form, a plain NumPy simulation, its energy and the online theory."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import thermolearn as tl
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.schedule import Schedule
from thermolearn.models.batch.parameters import sample_count
from thermolearn.models.batch.science.dynamics import learn
from thermolearn.models.batch.science.samples import draw, fields, mean_input
from thermolearn.models.batch.science.summary import OF_MEANS, PER_RUN, hebbian, means, summarise
from thermolearn.models.dual_perceptron.parameters import patterns_at

formula = tl.Algorithm.from_formula


def unpacked(codes, n):
    """The rows σ_T·ξ."""
    return 2.0 * np.unpackbits(codes.T, axis=1, count=n, bitorder="little") - 1


def setting(n, count):
    random = np.random.default_rng(n)
    teacher = random.standard_normal(n)
    return teacher, draw(teacher, count, random), random.standard_normal(n)


@given(st.integers(1, 40), st.integers(1, 30))
def test_packed_products_equal_matrix_products(n, count):
    teacher, codes, w = setting(n, count)
    rows, F = unpacked(codes, n), np.cos(np.arange(count))
    assert (rows @ teacher > 0).all()
    assert_allclose(fields(codes, w), rows @ w / math.sqrt(n), atol=1e-13)
    assert_allclose(mean_input(codes, F, n), F @ rows / count, atol=1e-13)


@pytest.mark.parametrize("algorithm", ["perceptron", "adatron", formula("exp(-z**2 / (2 * Q))")])
def test_follows_a_plain_simulation_with_the_same_noise(algorithm):
    algorithm, n, k, nu, dt = resolve(algorithm), 21, 0.7, 1.3, 0.05
    teacher, codes, w = setting(n, 50)
    rows, plain, noise = unpacked(codes, n), w.copy(), np.random.default_rng(5)
    for i in range(20):
        F = algorithm.F(rows @ plain / math.sqrt(n), plain @ plain / n)
        force = nu * min((i + 0.5) * dt / 0.5, 1) * math.sqrt(n) * (F @ rows) / len(rows)
        a = math.exp(-k * dt)
        plain = a * plain + (1 - a) * force / k + math.sqrt((1 - a * a) / k) * noise.standard_normal(n)
    run = learn(algorithm, k, nu, Schedule(0.5), np.ones(1), dt, teacher, codes, w, np.random.default_rng(5))
    assert_allclose(w, plain, atol=1e-12)
    assert run["training_error"] == np.mean(rows @ plain <= 0)


@pytest.mark.parametrize(
    ("algorithm", "U"),
    [
        ("perceptron", lambda z: np.maximum(-z, 0)),
        ("adatron", lambda z: np.minimum(z, 0) ** 2 / 2),
        (formula("z < 0.5"), lambda z: np.maximum(0.5 - z, 0)),
        (lambda z: 1 / (1 + math.exp(z)), lambda z: np.logaddexp(0, -z)),
    ],
)
def test_heat_is_the_energy_lost_so_none_is_housekeeping(algorithm, U):
    def energy():
        return np.mean(w * w) / 2 + 2 * np.mean(U(fields(codes, w)))

    teacher, codes, w = setting(50, 100)
    before, random = energy(), np.random.default_rng(0)
    run = learn(resolve(algorithm), 1, 2, Schedule(), np.array([20.0]), 0.02, teacher, codes, w, random)
    assert_allclose(run["heat"], before - energy(), atol=1e-4)


def test_closed_form_check_values():
    exact = hebbian(1, 1, 2, math.inf)
    values = [exact[name] for name in ("Q", "R", "heat", "efficiency")]
    assert_allclose(values, [2.136620, 0.797885, 0.568310, 0.072971], atol=1e-6)


def test_hebbian_runs_match_the_closed_form():
    summary = summarise(tl.simulate_batch("hebbian", 0.5, 1.5, [0.5, 3], [0.7, 8], 800, 40, dt=1), exact=True)
    for name in PER_RUN | OF_MEANS:
        assert (abs(summary[name] - summary[f"hebbian_{name}"]) < 4 * summary[f"{name}_se"]).all(), name


def test_hebbian_ramp_has_the_exact_heat():
    summary = means(tl.simulate_batch("hebbian", 1, 3, 1, 9, 200, 20, dt=0.1, ramp=4))
    assert abs(summary.heat - 9 * (2 / math.pi + 1) * (3 + math.exp(-4)) / 16) < 4 * summary.heat_se


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [
        (
            "perceptron",
            {"Q": (0.819, 3e-3), "R": (0.247, 2e-3), "heat": (0.306, 1e-3), "efficiency": (0.0754, 9e-4)},
        ),
        (
            "adatron",
            {"Q": (0.795, 2e-3), "R": (0.167, 2e-3), "heat": (0.250, 1e-3), "efficiency": (0.0530, 11e-4)},
        ),
    ],
)
@pytest.mark.parametrize("runs", [16, pytest.param(400, marks=pytest.mark.slow)])
def test_long_time_check_values(algorithm, expected, runs):
    summary = means(tl.simulate_batch(algorithm, 1, 1, 2, 6, 400, runs))
    for name, (value, error) in expected.items():
        assert abs(summary[name] - value) < 4 * math.hypot(error, summary[f"{name}_se"]), name


def test_many_samples_give_the_online_equations_without_their_noise():
    """Equations (45) less the term ν²⟨F²⟩, with the Perceptron's averages (94) and (95)."""
    Q, R = 1.0, 0.0
    for _ in range(1000):
        a, b = (1 - R / math.sqrt(Q)) / math.sqrt(2 * math.pi), (R - math.sqrt(Q)) / math.sqrt(2 * math.pi)
        Q, R = Q + 1e-3 * (2 - 2 * Q + 4 * b), R + 1e-3 * (2 * a - R)
    summary = means(tl.simulate_batch("perceptron", 1, 2, 50, 1, 100, 30, dt=0.02))
    assert abs(summary.Q - Q) < 4 * summary.Q_se
    assert abs(summary.R - R) < 4 * summary.R_se


def test_error_is_of_first_order_in_the_time_step():
    teacher, codes, w = setting(40, 80)

    def final(dt):  # AdaTron is scale-free, so huge weights follow the dynamics without its noise
        random, t = np.random.default_rng(0), np.ones(1)
        return learn(resolve("adatron"), 1, 2, Schedule(), t, dt, teacher, codes, 1e9 * w, random)["Q"][0]

    changes = np.diff([final(dt) for dt in (0.04, 0.02, 0.01)])
    assert changes[0] / changes[1] == pytest.approx(2, rel=0.05)


def test_standard_errors_match_the_scatter_of_repeats():
    runs = tl.simulate_batch("hebbian", 1, 2, 1, 2, 64, 1200, dt=2)
    groups = [means(runs.isel(run=slice(i, i + 40))) for i in range(0, 1200, 40)]
    for name in ("information", "efficiency"):
        scatter = np.std([group[name] for group in groups], ddof=1)
        assert scatter / np.mean([group[f"{name}_se"] for group in groups]) == pytest.approx(1, abs=0.4)


def test_results_depend_on_neither_threads_nor_grid(monkeypatch):
    def run(threads, algorithms, alpha, runs, seed=2):
        monkeypatch.setenv("THERMOLEARN_THREADS", threads)
        result = tl.simulate_batch(algorithms, 1, 1, alpha, [0, 0.3], 33, runs, seed)
        return result[list(PER_RUN)].sel(algorithm="adatron", alpha=2, run=[0, 1])

    alone = run("1", ["adatron"], [2], 2)
    assert alone.identical(run("4", ["hebbian", "adatron"], [3, 2, 1], 5))
    assert (alone.Q != run("1", ["adatron"], [2], 2, seed=3).Q).all()


def test_statuses():
    result = tl.simulate_batch([formula("z"), "perceptron"], 1, 3, 1, [0, 300], 16, dt=0.2)
    assert result.status.squeeze().values.tolist() == [["ok", "runaway"], ["ok", "coarse"]]
    assert np.isnan(result.efficiency[0, 1])
    assert (result.efficiency.sel(t=0) == 0).all()
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in result.variables.values())


@pytest.mark.parametrize(
    ("algorithm", "k", "nu", "dt", "ramp", "coarse"),
    [
        ("perceptron", 100, 1.5, 0.01, 0, True),
        ("perceptron", 100, 1.5, 0.001, 0, False),
        ("hebbian", 100, 1.5, 0.01, 0, False),
        ("hebbian", 100, 1.5, 0.01, 0.05, True),
        ("hebbian", 1, 5, 0.05, 0.05, True),  # the whole ramp in one step
        ("hebbian", 1, 5, 0.005, 0.05, False),
    ],
)
def test_a_step_must_resolve_relaxation_and_schedule_unless_it_is_exact(algorithm, k, nu, dt, ramp, coarse):
    result = tl.simulate_batch(algorithm, k, nu, 4, 0.05, 200, dt=dt, ramp=ramp)
    assert (result.status == "coarse").item() == coarse


@pytest.mark.parametrize("runs", [1, 2, 10])
def test_an_efficiency_whose_cost_is_noise_is_flagged_and_kept(runs):
    for seed in range(5):
        result = tl.simulate_batch("hebbian", 1, [0, 2], 1, [0, 1], [100, 200], runs, seed, dt=1)
        for table in (result, means(result)):
            noise = (table.nu == 0) & (table.t > 0)
            assert (table.status == noise.copy(data=np.where(noise, "unresolved", "ok"))).all()
        cost = (result.entropy_change + result.heat).mean("run")
        assert_allclose(result.efficiency * cost, result.information.where(result.t > 0, 0))


def test_samples_are_counted_as_in_the_duality():
    for alpha in (0.3, 0.5, 0.7, 0.75):
        assert sample_count(5, alpha) == patterns_at(5, alpha)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"n": [10, 1_000_000]}, "n = 1,000,000 with alpha = 2 needs 250.2 GB"),
        ({"alpha": 1e-4}, "stores no sample"),
        ({"alpha": 0}, "alpha = 0"),
        ({"t": 1e9}, "steps"),
        ({"t": math.inf}, "t = inf"),
        ({"runs": 0}, "runs = 0"),
    ],
)
def test_refusals(changed, message):
    with pytest.raises(tl.InputError, match=message):
        tl.simulate_batch(**{"algorithm": "hebbian", "k": 1, "nu": 1, "alpha": 2, "t": 1} | changed)
