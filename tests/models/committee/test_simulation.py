"""The compiled simulator against the equations for N → ∞, and against the same step in plain NumPy."""

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.reference import reference_runs

simulate, time_course = tl.committee.simulate, tl.committee.time_course
each_activation = pytest.mark.parametrize("activation", ["erf", "relu"])


def misses(runs, expected):
    """In standard errors of the mean."""
    return abs(runs.mean("run") - expected) / (runs.std("run", ddof=1) / np.sqrt(runs.sizes["run"]))


def assert_same_law(setup, n, stops=(3, 41), count=1000):
    """Means and spreads, the heat's included, at sizes where terms of order 1/N are large."""
    fast = simulate(t=np.divide(stops, n), n=n, runs=count, seed=2, **vars(setup))
    for name, plain in reference_runs(setup, n, list(stops), count, np.random.default_rng(2)).items():
        both = np.array([fast[name].values, plain])
        for values in (both, abs(both - both.mean(axis=(0, 1)))):
            difference = values[0].mean(axis=0) - values[1].mean(axis=0)
            assert (abs(difference) <= 4.5 * np.sqrt(values.var(axis=1).sum(axis=0) / count)).all(), name


@each_activation
@pytest.mark.parametrize(
    "keys",
    [
        {"k": 0.05, "nu": 0.6, "temperature": 0.02, "output_noise": 0.3, "students": 3, "pair_seed": 0.3},
        {"k": 0, "nu": 0.5, "temperature": 0, "teachers": 3},
    ],
    ids=["warm", "free"],
)
def test_runs_follow_the_equations(activation, keys):
    keys = keys | {"activation": activation, "t": [0, 1, 4, 12], "R0": 0.3, "Q0": 0.6}
    runs, theory = simulate(n=1000, runs=32, seed=1, **keys), time_course(**keys)
    for name in ("Q", "R", "error"):
        assert (misses(runs[name], theory[name]) < 4.5).all(), name


@pytest.mark.parametrize(
    ("activation", "schedule"),
    [("erf", {"ramp": 2}), ("relu", {"anneal": 0.5}), ("linear", {"table": [[0, 1], [1, 0.2], [1, 0.6]]})],
)
def test_trained_runs_follow_the_equations_through_a_schedule(activation, schedule):
    keys = {"k": 0.1, "nu": 0.5, "temperature": 0.05, "output_noise": 0.2, "R0": 0.3, "students": 3}
    keys |= {
        "activation": activation,
        "second_layer": "trained",
        "v0": 0.6,
        "teacher_weights": 1.3,
    } | schedule
    n, t = 1000, np.linspace(0, 4, 401)
    runs, theory = simulate(t=[1, 4], n=n, runs=32, seed=1, **keys), time_course(t=t, **keys)
    for name in ("Q", "R", "v", "error"):
        assert (misses(runs[name], theory[name]) < 4.5).all(), name
    assert misses(runs.heat.sel(t=4), n * theory.heat_rate.integrate("t")) < 4


@pytest.mark.parametrize(("activation", "n", "B"), [("erf", 5, 1), ("linear", 14, 3), ("relu", 5, 18)])
def test_a_small_trained_network_has_the_law_of_the_plain_step(activation, n, B):
    layers = {"second_layer": "trained", "v0": 0.6, "teacher_weights": 0.8, "ramp": 1.5}
    assert_same_law(Setup(activation, 2, 1, 1.5, 0.5, 0.4, 0.5, 0.3, 0.8, 0.2, B, **layers), n, [3, 20], 500)


@each_activation
@pytest.mark.parametrize(
    ("n", "k", "B"), [(5, 1.5, 1), (14, 1.5, 3), (5, 1.5, 18), pytest.param(70, 0, 1, marks=pytest.mark.slow)]
)
def test_small_networks_have_the_law_of_the_plain_step(activation, n, k, B):
    assert_same_law(Setup(activation, 2, 3, k, 0.5, 0.4, 0.5, R0=0.3, Q0=0.8, pair_seed=0.2, batch_size=B), n)


@pytest.mark.parametrize(("activation", "B"), [("erf", 3), ("relu", 20)])
def test_batches_follow_the_equations_and_give_less_heat_than_single_samples_at_slower_rates(activation, B):
    n, t, shared = (
        1100,
        np.array([0.2, 0.6]),
        {"activation": activation, "output_noise": 2, "R0": 0.3, "Q0": 0.6},
    )
    rates = {"k": 0.5, "nu": 0.6 * np.sqrt(B), "temperature": 0.2}
    runs = simulate(t=t, n=n, runs=24, batch_size=B, **rates, **shared)
    theory = time_course(t=t, batch_size=B, **rates, **shared)
    for name in ("Q", "R", "error"):
        assert (misses(runs[name], theory[name]) < 4.5).all(), name
    slower = simulate(t=B * t, n=n, runs=24, **{name: rate / B for name, rate in rates.items()}, **shared)
    assert (misses(B * runs.heat - slower.heat.values, 0) < 4.5).all()


def test_the_steady_heat_is_that_of_the_kicks():
    """A step dissipates ν²·Σδ_i² per site, and a ReLU's δ is 0 or Δ. A large output noise sets Δ."""
    keys = {"k": 2, "nu": 0.01, "temperature": 0.5, "output_noise": 50, "activation": "relu", "students": 3}
    heat = simulate(t=[3, 5], n=500, runs=32, **keys).heat.diff("t")
    assert misses(heat, 2 * 500 * 0.01**2 * 3 * 50**2 / 2 / 0.5) < 4


@pytest.mark.parametrize(("activation", "B"), [("erf", 1), ("relu", 3)])
def test_the_heat_of_runs_grows_at_n_times_the_heat_rate(activation, B):
    keys = {"k": 0.3, "nu": 0.8, "temperature": 0.05, "output_noise": 0.3, "R0": 0.2, "batch_size": B}
    t, n = np.linspace(0, 3, 61), 1000
    heat = simulate(t=t[-1], n=n, runs=32, activation=activation, **keys).heat
    expected = n * time_course(t=t, activation=activation, **keys).heat_rate.integrate("t")
    assert misses(heat, expected) < 4 < misses(heat, 1.1 * expected)


@pytest.mark.slow
def test_three_erf_units_pair_by_themselves():
    keys = {"k": 0.01, "nu": 3, "temperature": 0.01, "students": 3, "teachers": 3}
    theory = tl.committee.steady_state(**keys)
    runs = simulate(t=np.linspace(1500, 2000, 11), n=400, runs=8, **keys)
    for name in ("error", "entropy_change"):
        assert misses(runs[name].mean("t"), theory[name]) < 4, name
    assert misses(runs.Q.min(["student", "other_student"]).mean("t"), theory.Q.min()) < 4


@pytest.mark.slow
@pytest.mark.parametrize("layer", ["fixed", "trained"])
def test_spare_students_end_where_the_graded_start_does(layer):
    keys = {
        "k": 0.01,
        "nu": 0.3,
        "temperature": 0.003,
        "students": 4,
        "activation": "relu",
        "second_layer": layer,
    }
    graded = tl.committee.steady_state(**keys)
    runs = simulate(t=np.linspace(800, 1200, 21), n=400, runs=8, R0=0, **keys)
    assert graded.status == "steady" and misses(runs.error.mean("t"), graded.error) < 4


@pytest.mark.slow
def test_a_larger_network_leaves_the_plateau_later_by_ln_n():
    keys = {"k": 0.01, "nu": 0.5, "temperature": 0.01, "activation": "relu", "R0": 0}
    growth = -tl.committee.steady_state(**keys).relaxation_rate.item()
    d = simulate(t=np.arange(12, 150.0), n=[40, 640], runs=32, **keys).specialisation
    delay = (d < 0.6).sum("t").diff("n")
    assert misses(delay, np.log(16) / (2 * growth)) < 3 < misses(delay, 0)


def test_a_run_depends_on_its_own_cell_and_seed_alone(monkeypatch):
    keys = {"k": 1, "t": [0, 0.5], "n": 50, "seed": 4}
    grid = simulate(nu=[1, 2], students=[2, 3], teachers="matched", runs=3, **keys)
    monkeypatch.setenv("THERMOLEARN_THREADS", "1")
    alone = simulate(nu=2, runs=2, **keys)
    part = grid.sel(nu=2, students=2, run=[0, 1], student=[1, 2], other_student=[1, 2], teacher=[1, 2])
    xr.testing.assert_equal(part.drop_vars("teachers"), alone.drop_vars("teachers"))
    assert np.unique(grid.error).size == grid.error.size
    assert (simulate(nu=2, runs=2, **keys | {"seed": 5}).error != alone.error).all()


def test_a_runaway_stops_and_a_perfect_student_keeps_a_true_error():
    away = simulate(0.1, 5, [0.1, 100], n=50, activation="relu").squeeze("run")
    assert away.status.values.tolist() == ["ok", "runaway"] and away.Q[1].isnull().all()
    perfect = simulate(0, 1, 2000, n=30, runs=4, temperature=0, Q0=0.5)
    assert ((perfect.error > 0) & (perfect.error < 1e-9) & (perfect.information > 10)).all()
    assert (perfect.status == "zero_temperature").all() and perfect.heat.isnull().all()
