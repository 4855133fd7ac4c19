"""Both simulators against the theory, at other temperatures and starts and without a potential."""

import numpy as np
import pytest

import thermolearn as tl
from closure_only import time_course

SIMULATORS = [tl.simulate, tl.simulate_gaussian]


@pytest.mark.parametrize("simulate", SIMULATORS)
@pytest.mark.parametrize(
    "keys",
    [
        {"k": 0, "temperature": 0, "Q0": 1},
        {"k": 0, "temperature": 0.5, "Q0": 2, "R0": -0.7},
        {"k": 0.5, "temperature": 0, "Q0": 0.3, "R0": 0.4},
        {"k": 2, "temperature": 3, "R0": 1},
    ],
)
def test_runs_follow_the_theory(simulate, keys):
    given = {"algorithm": ["hebbian", "perceptron", "adatron"], "nu": 1.2, "t": [0, 0.5, 3], **keys}
    n, count = 400, 64
    runs, theory = simulate(n=n, runs=count, seed=2, **given), time_course(**given)
    assert (runs.status == ("ok" if keys["temperature"] else "zero_temperature")).all()
    assert (runs.heat.isnull() == (keys["temperature"] == 0)).all()
    for name in ("Q", "R", "error"):
        allowed = 4.5 * runs[name].std("run", ddof=1) / np.sqrt(count) + 2 * abs(theory[name]) / n
        assert (abs(runs[name].mean("run") - theory[name]) < allowed).all(), name


@pytest.mark.parametrize("simulate", SIMULATORS)
def test_heat_is_in_units_of_the_temperature(simulate):
    """Weights that start too wide give up (k/2)·(Q0 − θ/k) each."""
    heat = simulate("hebbian", 2, 0, 8, n=200, runs=50, temperature=0.5, Q0=3).heat
    assert abs(heat.mean() - (3 - 0.25) / 0.5) < 4 * heat.std() / np.sqrt(heat.size)


@pytest.mark.parametrize("simulate", SIMULATORS)
def test_weights_that_shrink_out_of_range_are_flagged(simulate):
    run = simulate("adatron", 1, 1, [5, 200], n=20, temperature=0, Q0=1).isel(run=0)
    assert run.status.values.tolist() == ["zero_temperature", "vanished"]
    assert run.error.isnull().values.tolist() == [False, True]
