"""At large N the runs follow the theory, within their standard errors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import thermolearn as tl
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
    assert_agrees(simulate(*given, N, RUNS, **schedule), tl.time_course(*given, **schedule))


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
    theory = tl.time_course(NAMED, 1, nu, t)
    angle = np.pi * theory.error
    c = {"hebbian": 1 + 0 * angle, "perceptron": angle / np.pi}
    c["adatron"] = theory.Q * (angle - np.sin(angle) * np.cos(angle)) / np.pi
    heat = simulate(NAMED, 1, nu, t[-1], n, RUNS).heat
    for name in NAMED:
        expected, found = n * nu**2 * c[name].sel(algorithm=name).integrate("t"), heat.sel(algorithm=name)
        # The next order in N is the change in energy, below 1 here.
        assert abs(found.mean() - expected) < SCORE * found.std(ddof=1) / np.sqrt(RUNS) + 1


def test_ten_million_gaussian_weights():
    runs = tl.simulate_gaussian("adatron", 1, 2, 0.3, 10**7).isel(run=0)
    theory = tl.time_course("adatron", 1, 2, 0.3)
    for name in "Q", "R", "error":
        assert abs(runs[name] - theory[name]) < 4.5 * np.sqrt(2e-7)
