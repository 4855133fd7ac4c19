"""Both wrappers of LSODA, against a stiff equation with a known solution."""

import math
from contextlib import nullcontext

import numpy as np
import pytest

from thermolearn.learning.lsoda import Lsoda, unbounded_lsoda
from thermolearn.learning.statuses import SolverError

each_wrapper = pytest.mark.parametrize(
    "solver_of",
    [
        lambda rates, steps: nullcontext(Lsoda(rates, 0, np.ones(1), 10, steps, rtol=1e-10, atol=1e-12).at),
        lambda rates, steps: unbounded_lsoda(rates, np.ones(1), steps, rtol=1e-10, atol=1e-12),
    ],
    ids=["bounded", "unbounded"],
)


def stiff(t, y):
    return -1e6 * (y - math.cos(t)) - math.sin(t)


@each_wrapper
def test_the_solution_at_increasing_and_repeated_times(solver_of):
    times = [0, 1e-3, 1, 1, np.nextafter(1, 2), 10]
    with solver_of(stiff, 5000) as at:
        np.testing.assert_allclose([at(t)[0] for t in times], np.cos(times), atol=1e-8)


@each_wrapper
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("rates", "steps"), [(stiff, 5), (lambda t, y: y * math.nan, 5000)])
def test_a_failure_is_an_exception_and_no_warning(solver_of, rates, steps):
    with pytest.raises(SolverError), solver_of(rates, steps) as at:
        at(10)
