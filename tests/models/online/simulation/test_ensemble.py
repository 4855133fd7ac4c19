import numpy as np
import pytest

import thermolearn as tl
from thermolearn.models.online.simulation.ensemble import summarise


def test_spread_falls_as_the_root_of_n_and_heat_grows_with_n():
    sizes, t = [200, 800, 3200], [0, 1]
    summary = summarise(
        tl.simulate("hebbian", 1, 1, t, n=sizes, runs=60, seed=2), tl.time_course("hebbian", 1, 1, t)
    )
    last = summary.sel(t=1)
    for name in ("Q", "R", "error"):
        assert abs(last[f"{name}_exponent"] + 0.5) < 4 * last[f"{name}_exponent_se"] < 0.2
    theory = tl.time_course("hebbian", 1, 1, 1)
    assert theory.excess_heat != pytest.approx(theory.excess_heat_closure.item(), rel=0.01)
    for suffix in "", "_closure":
        np.testing.assert_allclose(
            last[f"housekeeping_heat{suffix}"], last.heat - theory[f"excess_heat{suffix}"]
        )
        np.testing.assert_allclose(last[f"efficiency{suffix}"], theory[f"efficiency{suffix}"])
    assert (last.total_efficiency * last.n / theory.information).values == pytest.approx(1, abs=0.02)
    assert (summary.total_efficiency.sel(t=0) == 0).all()


def test_a_stopped_run_leaves_no_mean_of_survivors():
    runs = tl.simulate("hebbian", 1, 1, [1], n=50, runs=3)
    for name in ("Q", "R", "error", "heat"):
        runs[name][0] = np.nan
    runs["status"][0] = "runaway"
    summary = summarise(runs, tl.time_course("hebbian", 1, 1, [1]))
    assert summary.error.isnull().all()
    assert summary.runs_stopped.item() == 1


def test_heat_is_not_set_against_another_time_or_an_undefined_theory():
    t = [0.004, 1, 2]
    theory = tl.time_course("hebbian", 1, 1, t)
    theory["information"][2] = np.nan
    summary = summarise(tl.simulate("hebbian", 1, 1, t, n=100, runs=2), theory)
    assert summary.t_simulated.values.tolist() == [0, 1, 2]
    assert summary.housekeeping_heat.isnull().values.tolist() == [True, False, False]
    assert summary.total_efficiency.isnull().values.tolist() == [True, False, True]
