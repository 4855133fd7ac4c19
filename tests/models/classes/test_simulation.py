"""Runs with many classes against the theory, and against exact means at a finite N."""

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl


def assert_mean(runs, expected, bias=0.0):
    mean, error = runs.mean("run"), runs.std("run", ddof=1) / np.sqrt(runs.sizes["run"])
    assert (abs(mean - expected) <= 4 * error + bias).all(), (runs.name, mean.values, expected)


def test_hebbian_clusters_at_a_small_size_have_their_exact_means():
    """The forces ignore the weights, so each step's means follow from the last. Blocks exceed N."""
    C, N, k, nu, theta, flip, snr, steps = 3, 12, 0.7, 2.0, 0.5, 0.2, 4.0, 42
    a = np.exp(-k / N)
    c, n, lam = N * (1 - a) / k, C - 1, 1 - flip * C / (C - 1)
    mean_force, square_force = nu * lam * np.sqrt(snr) / C / N, nu**2 * (n / C) * (1 + snr / N) / (n * N)
    Q, R, work = theta / k, 0.0, 0.0
    for _ in range(steps):
        work += n * N * ((a - 1) * R * mean_force + c * square_force)
        Q = a * a * Q + 2 * a * c * R * mean_force + c * c * square_force + theta * (1 - a * a) / k
        R = a * R + c * mean_force
    runs = tl.classes.simulate("hebbian", C, k, nu, steps / N, N, 150, temperature=theta, flip=flip, snr=snr)
    assert_mean(runs.Q, Q)
    assert_mean(runs.R, R)
    assert_mean(runs.heat, (work - k * n * (Q - theta / k) / 2) / theta)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["hebbian", "perceptron", "softmax"])
@pytest.mark.parametrize(("classes", "snr"), [(3, None), (10, None), (5, 9)])
def test_runs_follow_the_theory(algorithm, classes, snr):
    """Beyond their standard errors they may differ by the order of 1/N, or of C/N for the error."""
    N, t = 500, np.linspace(0, 1.2, 121)
    cell = {"k": 1, "nu": 3, "temperature": 0.5, "flip": 0.1, "snr": snr}
    course = tl.classes.time_course(algorithm, classes, t=t, **cell)
    runs = tl.classes.simulate(algorithm, classes, t=t[[30, 120]], n=N, runs=16, **cell)
    for name in ("Q", "R", "weight_information", "entropy_change"):
        assert_mean(runs[name], course[name], bias=(snr or 3) / N * abs(course[name]))
    assert_mean(runs.error, course.error, bias=0.2 * classes / N)
    heat = N * course.heat_rate.cumulative_integrate("t")
    assert_mean(runs.heat, heat, bias=(5 + (snr or 0)) / N * heat)


def test_a_run_depends_on_its_own_cell_and_the_seed_alone():
    def run(classes=3, nu=2, **more):
        return tl.classes.simulate("perceptron", classes, 1, nu, [0.51, 0], n=20, **more)

    xr.testing.assert_equal(run([2, 3], [2, 5], runs=2).sel(classes=3, nu=2, run=[0]), run())
    assert (run(seed=1).Q != run().Q).all() and run().t_simulated.values.tolist() == [[0.5, 0]]


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"n": 9, "t": 1}, "n = 9 inputs have no room for classes = 10"),
        ({"n": 10**7, "t": 0}, "100,000,000 weights"),
        ({"n": 10**6, "t": 1000}, "days a run"),
    ],
)
def test_an_impossible_run_is_refused(sizes, message):
    with pytest.raises(tl.InputError, match=message):
        tl.classes.simulate("softmax", 10, 1, 1, **sizes)
