"""Committees at equal final error."""

import numpy as np
import pytest

import thermolearn as tl

equal_error = tl.committee.equal_error
UNIT = {"activation": "linear", "students": 1, "teachers": 1, "temperature": 0.01}


def test_the_rates_of_regression_are_the_roots_of_its_closed_form():
    """With γ = k + ν, 2ε·(2γ − ν²) = 2θ + 2k²/γ. The measures disagree on which root is better."""
    k, error, nu = 0.01, 0.05, np.polynomial.Polynomial([0, 1])
    roots = (2 * error * (2 * (k + nu) - nu**2) * (k + nu) - 0.02 * (k + nu) - 2 * k**2).roots()
    by_measure = {measure: equal_error(k, error, measure=measure, **UNIT) for measure in ("path", "exact")}
    for tuned in by_measure.values():
        assert sorted([tuned.nu, tuned.other_nu]) == pytest.approx(roots[roots > 0], rel=1e-7)
        assert tuned.status == "several_rates" and tuned.slowest_nu == min(tuned.nu, tuned.other_nu)
    path, exact = by_measure.values()
    assert path.path_cost < path.other_path_cost and exact.cost < exact.other_cost
    assert (path.slowest_path_cost, path.slowest_cost) == (path.other_path_cost, path.other_cost)
    assert exact.cost == exact.entropy_change + exact.excess_heat


@pytest.mark.parametrize(
    "keys",
    [
        {"activation": "relu", "students": [1, 2], "teachers": 1, "second_layer": "trained", "ramp": 20},
        pytest.param({"students": [2, 3]}, marks=pytest.mark.slow),
    ],
)
def test_a_tuned_rate_gives_the_error_and_the_costs(keys):
    keys = keys | {"k": 0.01, "temperature": 0.003}
    tuned = equal_error(error=0.02, **keys)
    assert not {"cost", "slowest_cost", "efficiency", "other_efficiency"} & set(tuned)
    for K in keys["students"]:
        row = tuned.sel(students=K)
        end = tl.committee.steady_state(nu=row.nu.item(), **keys | {"students": K})
        assert end.error == pytest.approx(0.02, rel=1e-6) and end.path_cost == row.path_cost


def test_without_a_potential_the_scan_passes_the_slow_rates_that_run_away():
    keys = {"k": 0, "Q0": 0.5, "temperature": 0.001, "students": 1, "teachers": 1}
    assert tl.committee.steady_state(nu=1e-6, **keys).status == "runaway"
    tuned = equal_error(error=0.005, **keys)
    assert tuned.status == "no_potential"
    assert tl.committee.steady_state(nu=tuned.nu.item(), **keys).error == pytest.approx(0.005, rel=1e-6)


def test_an_error_that_no_rate_gives_is_unreachable():
    tuned = equal_error(0.01, [1e-3, 0.05], **UNIT)
    assert (
        tuned.status[0] == "unreachable" and tuned.nu[0].isnull() and tuned.R[0].isnull() and tuned.nu[1] > 0
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"measure": "exact"}, "measure = exact needs activation = linear.* Use measure = path"),
        ({"measure": "closure", "ramp": [0, 1]}, "needs a fixed second layer and a constant rate"),
        ({"anneal": 1}, "anneal takes the rate to 0"),
        ({"error": 0}, "error = 0 is out of range"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(keys, message):
    with pytest.raises(tl.InputError, match=message):
        equal_error(**{"k": 1, "error": 0.1} | keys)
