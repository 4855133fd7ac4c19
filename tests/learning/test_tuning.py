"""Tuning a rate to a required error, on curves whose crossings are known."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thermolearn.learning.roots import roots
from thermolearn.learning.tuning import most_efficient, rates_for_error

GRID = np.geomspace(1e-3, 1e3, 13)


@given(st.floats(-2, 2), st.floats(1e-2, 3))
def test_both_rates_beside_a_least_error_are_found(centre, width):
    found = rates_for_error(lambda nu: 0.1 + (math.log(nu) - centre) ** 2, 0.1 + width**2, GRID)
    assert found == pytest.approx(np.exp([centre - width, centre + width]), rel=1e-8)


def test_two_roots_within_one_step_are_found():
    assert roots(lambda x: (x - 1.3) ** 2 - 1e-4, np.arange(4.0)) == pytest.approx([1.29, 1.31])


def test_a_jump_across_the_error_is_no_rate():
    assert rates_for_error(lambda nu: 0.4 if nu < 2 else 0.1, 0.2, GRID) == []


def test_rates_without_an_error_are_passed_over():
    assert rates_for_error(lambda nu: 0.5 / (1 + nu) if nu < 50 else math.nan, 0.2, GRID) == [1.5]


@pytest.mark.parametrize(
    ("efficiencies", "status", "nu", "other_nu"),
    [
        ([], "unreachable", math.nan, math.nan),
        ([0.1], "tuned", 0, math.nan),
        ([0.1, 0.3, 0.2], "several_rates", 1, 2),
        ([math.nan, 0.1], "several_rates", 1, 0),
        ([math.nan], "unconverged", 0, math.nan),
    ],
)
def test_the_most_efficient_rate_with_a_value_wins(efficiencies, status, nu, other_nu):
    rows = [
        {"nu": i, "efficiency": value, "status": "unconverged" if math.isnan(value) else "tuned"}
        for i, value in enumerate(efficiencies)
    ]
    cell = most_efficient(rows, "efficiency", {"nu": math.nan, "efficiency": math.nan}, ["nu"])
    assert cell["status"] == status
    assert [cell["nu"], cell["other_nu"]] == pytest.approx([nu, other_nu], nan_ok=True)
