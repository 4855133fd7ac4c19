"""At large N the runs follow the theory, within their standard errors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import thermolearn as tl
from closure_only import time_course
from folders import DATA

ONLINE = DATA / "online"
NAMED = ["hebbian", "perceptron", "adatron"]
N, RUNS = 1500, 24  # the standard error, about 1/√(N·RUNS), is well above the bias of order 1/N
SCORE = stats.t.isf(1e-5, RUNS - 1)  # some 400 comparisons, each with an estimated standard error
METHODS = pytest.mark.parametrize("simulate", [tl.simulate, tl.simulate_gaussian], ids=["binary", "gaussian"])


def assert_agrees(runs, theory):
    assert (runs.status == "ok").all()
    for name in "Q", "R", "error":
        error = runs[name].std("run", ddof=1) / np.sqrt(runs.sizes["run"])
        assert (abs(runs[name].mean("run") - theory[name]) < SCORE * error).all(), name


def rows(file):
    return pd.read_csv(ONLINE / file).to_dict("records")


@METHODS
@pytest.mark.parametrize(
    "schedule",
    [{}, {"ramp": 2}, {"anneal": 1.5, "anneal_time": 0.5}, {"table": [[0, 0], [1, 2], [1, 0.5], [2, 0]]}],
    ids=["quench", "ramp", "anneal", "table"],
)
def test_time_courses(simulate, schedule):
    given = NAMED, 0.5, 1.5, [0, 1, 3]
    assert_agrees(simulate(*given, N, RUNS, **schedule), time_course(*given, **schedule))


@pytest.mark.parametrize("row", rows("own_algorithms.csv"), ids=lambda row: f"{row['F']}, k = {row['k']}")
def test_formulas_reach_their_steady_state(row):
    algorithm = tl.Algorithm.from_formula(row["F"])
    assert_agrees(tl.simulate(algorithm, row["k"], row["nu"], 7 / row["k"], 600, RUNS), row)


@METHODS
@pytest.mark.parametrize("row", rows("imperfect_teacher.csv"))
def test_imperfect_teachers(simulate, row):
    teacher = {name: row[name] for name in ("flip", "field_noise", "drift")}
    assert_agrees(simulate(row["algorithm"], row["k"], row["nu"], 6, 1000, RUNS, **teacher), row)


@METHODS
def test_the_heat_rate_is_N_nu_squared_c(simulate):
    nu, n, t = 0.7, 4000, np.linspace(0, 2, 41)
    theory = time_course(NAMED, 1, nu, t)
    angle = np.pi * theory.error
    c = {"hebbian": 1 + 0 * angle, "perceptron": angle / np.pi}
    c["adatron"] = theory.Q * (angle - np.sin(angle) * np.cos(angle)) / np.pi
    heat = simulate(NAMED, 1, nu, t[-1], n, RUNS).heat
    for name in NAMED:
        expected, found = n * nu**2 * c[name].sel(algorithm=name).integrate("t"), heat.sel(algorithm=name)
        # The next order in N is the change in energy, below 1 here.
        assert abs(found.mean() - expected) < SCORE * found.std(ddof=1) / np.sqrt(RUNS) + 1


@pytest.mark.parametrize(
    ("simulate", "B", "n"), [(tl.simulate, 5, 1100), (tl.simulate, 20, 1100), (tl.simulate_gaussian, 7, N)]
)
def test_a_batch_is_single_samples_at_slower_rates_and_gives_less_heat(simulate, B, n):
    """The rate is so high that the sampling noise outweighs the bath's."""
    names, k, nu, t = ["hebbian", "perceptron"], 2, 3 * np.sqrt(B), np.array([0.1, 0.4])
    runs = simulate(names, k, nu, t, n, RUNS, drift=0.5, batch_size=B)
    assert_agrees(runs, time_course(names, k, nu, t, drift=0.5, batch_size=B))
    slower = {"k": k / B, "nu": nu / B, "t": B * t, "temperature": 1 / B, "drift": 0.5 / B}
    assert_agrees(runs, time_course(names, **slower).assign_coords(t=t))
    # Hebbian learning gives the heat N·ν²·t/θ for single samples, and the mean force adds a share of B/N.
    heat = n * slower["nu"] ** 2 * slower["t"] / slower["temperature"] / B
    np.testing.assert_allclose(runs.heat.sel(algorithm="hebbian").mean("run"), heat, rtol=B / n)


def test_ten_million_gaussian_weights():
    runs = tl.simulate_gaussian("adatron", 1, 2, 0.3, 10**7).isel(run=0)
    theory = time_course("adatron", 1, 2, 0.3)
    for name in "Q", "R", "error":
        assert abs(runs[name] - theory[name]) < 4.5 * np.sqrt(2e-7)
