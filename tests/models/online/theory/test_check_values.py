"""Against tables that were computed apart from this code."""

import numpy as np
import pandas as pd
import pytest

import thermolearn as tl
from closure_only import steady_state, time_course, variable
from folders import DATA
from thermolearn.learning.algorithm import NAMED

OUTPUTS = ["Q", "R", "error", "information", "entropy_change", "excess_heat", "efficiency", "path_efficiency"]


def rows(name):
    return pd.read_csv(DATA / f"online/{name}.csv").to_dict("records")


def assert_matches(result, row, rtol):
    for name in set(OUTPUTS) & set(row):
        atol = 1e-9 if abs(row[name]) < 1e-12 else 0
        np.testing.assert_allclose(
            result[variable(name)], row[name], rtol=rtol, atol=atol, err_msg=f"{name} in {row}"
        )


@pytest.mark.parametrize("as_formula", [False, True])
@pytest.mark.core
def test_steady_states(as_formula):
    for row in rows("steady_state"):
        name = row["algorithm"]
        result = steady_state(
            tl.Algorithm.from_formula(NAMED[name]) if as_formula else name, row["k"], row["nu"]
        )
        assert_matches(result, row, 1e-8)
        assert result.status == ("runaway" if row["Q"] == np.inf else "steady"), row


@pytest.mark.parametrize("algorithm", ["adatron", tl.Algorithm.from_formula("abs(z) * (z < 0)")])
def test_critical_rates(algorithm):
    table = pd.DataFrame(rows("adatron_critical_rate"))
    np.testing.assert_allclose(steady_state(algorithm, table.k, 1).nu_critical, table.nu_critical, rtol=1e-9)


@pytest.mark.core
def test_time_courses():
    for row in rows("time_course"):
        result = time_course(row["algorithm"], row["k"], row["nu"], row["t"], row["ramp"])
        assert_matches(result, row, 1e-6)
        assert result.closure_ok == (row["efficiency"] > 0)


def test_long_time_ramps():
    for row in rows("time_course"):
        if row["ramp"] and row["t"] >= row["ramp"] + 30:
            assert_matches(steady_state(row["algorithm"], row["k"], row["nu"], row["ramp"]), row, 1e-6)


@pytest.mark.parametrize("as_formula", [False, True])
def test_imperfect_teachers(as_formula):
    for row in rows("imperfect_teacher"):
        algorithm = tl.Algorithm.from_formula(NAMED[row["algorithm"]]) if as_formula else row["algorithm"]
        teacher = {name: row[name] for name in ("flip", "field_noise", "drift")}
        assert_matches(steady_state(algorithm, row["k"], row["nu"], **teacher), row, 1e-6)


def test_own_algorithms():
    for row in rows("own_algorithms"):
        result = steady_state(tl.Algorithm.from_formula(row["F"]), row["k"], row["nu"])
        assert_matches(result, row, 1e-6)
        assert result.status == "steady"


def test_tracking_and_stochastic_readout():
    tracking = steady_state(list(NAMED), 1, 1, drift=0.5).tracking_efficiency
    np.testing.assert_allclose(tracking, [0.609210, 0.726200, 0.736538], atol=6e-7)
    error = steady_state(list(NAMED), 1, 1, stochastic_readout=True).error_stochastic
    np.testing.assert_allclose(error, [0.344705, 0.429737, 0.449076], atol=6e-7)
