"""The explicit integrator against SciPy's LSODA, and what neither may depend on."""

import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import DOP853, solve_ivp

import thermolearn as tl
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.schedule import Schedule, check_table
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import integrator, tableau
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.legs import factor, factor_slope, legs
from thermolearn.models.online.theory.motion import equations_of_motion, papers_bath

ALL = list(NAMED)


def test_the_tableau_is_dormand_and_princes():
    np.testing.assert_array_equal(tableau.COUPLING[:12, :12], DOP853.A)
    np.testing.assert_array_equal(tableau.COUPLING[12, :12], DOP853.B)
    np.testing.assert_array_equal(tableau.COUPLING[13:], DOP853.A_EXTRA)
    np.testing.assert_array_equal(tableau.ERRORS[:, :13], [DOP853.E5, DOP853.E3])
    np.testing.assert_array_equal(tableau.INTERPOLANT, DOP853.D)
    np.testing.assert_allclose(tableau.NODES, tableau.COUPLING.sum(axis=1), atol=1e-14)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    ("k", "nu", "ramp"), [(0.01, 2.5, 0), (30, 5, 0), (1, 1, 3), (1, 2, 3000), (1e-5, 1, 0)]
)
def test_courses_against_lsoda_on_the_papers_equations(name, k, nu, ramp):
    t, schedule = np.geomspace(1e-3, 10, 15) / k + ramp * np.linspace(0, 1, 15), Schedule(ramp)
    lesson = Cells.of(Setup(resolve(name), k, nu)).lesson

    def rates(time, y):
        return equations_of_motion(lesson, papers_bath(k), nu * schedule(time), *y)

    plain = solve_ivp(rates, (0, t[-1]), [1 / k, 0], "LSODA", t, rtol=1e-11, atol=1e-16).y
    ours = tl.time_course(name, k, nu, t, ramp)
    np.testing.assert_allclose([ours.Q, ours.R], plain, rtol=2e-8, atol=1e-14)


@pytest.mark.parametrize("ramp", [0, 2000])
def test_the_costs_do_not_depend_on_when_lsoda_takes_over(ramp, monkeypatch):
    ends = []
    for steps in (0, 10**9):
        monkeypatch.setattr(integrator, "_affordable_steps", lambda lesson, leg, steps=steps: steps)
        ends.append(tl.steady_state(ALL[1:], [1e-4, 1], 1.5, ramp).drop_vars("status"))
    xr.testing.assert_allclose(*ends, rtol=3e-7, atol=0)


def test_no_cell_depends_on_its_neighbours():
    k, nu = np.geomspace(1e-3, 1e3, 30), np.linspace(0, 5, 20)
    for call in (tl.steady_state, lambda *axes: tl.time_course(*axes, t=[1, 50], ramp=2)):
        whole = call("adatron", k, nu)
        for i, j in (0, 0), (0, 19), (3, 11), (29, 7):
            xr.testing.assert_identical(whole.isel(k=i, nu=j), call("adatron", k[i], nu[j]))


@given(st.floats(0, 4), st.floats(0, 2), st.floats(0.05, 0.95))
def test_legs_retrace_their_schedule(ramp, anneal, share):
    schedule = Schedule(
        round(ramp, 2), anneal, 1.5, check_table([[0, 0.5], [1, 2], [1, 0.2], [3, 0], [3.5, 1]])
    )
    for leg in legs(schedule):
        t, step = share * min(leg.length, 5), 1e-4 * min(leg.length, 1)
        assert factor(leg, t) == pytest.approx(schedule(leg.start + t))
        slope = (schedule(leg.start + t + step) - schedule(leg.start + t - step)) / (2 * step)
        assert factor_slope(leg, t) == pytest.approx(slope, rel=1e-6, abs=1e-8)


@pytest.mark.slow
def test_ordinary_cells_import_no_solver_of_scipys():
    program = (
        "import sys, thermolearn as tl; tl.steady_state('adatron', [0.01, 1], [1, 9], ramp=[0, 1]); "
        "assert not {'scipy.integrate', 'scipy.optimize', 'scipy.special'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
