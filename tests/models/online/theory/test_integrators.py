"""The explicit integrator against SciPy's LSODA, and what neither may depend on."""

import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from closure_only import steady_state, time_course
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.schedule import Schedule, check_table
from thermolearn.learning.segments import factor, factor_slope, segments
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import integrator, tableau
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.motion import Bath, equations_of_motion

ALL = list(NAMED)


def test_the_tableau_meets_the_conditions_of_order_8():
    coupling, nodes, errors, _ = tableau.tableau()
    np.testing.assert_allclose(nodes, coupling.sum(axis=1), atol=1e-14)
    for power in range(8):
        assert coupling[tableau.END] @ nodes**power == pytest.approx(1 / (power + 1), abs=1e-13)
    np.testing.assert_allclose(errors.sum(axis=1), 0, atol=1e-13)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    ("k", "nu", "ramp"), [(0.01, 2.5, 0), (30, 5, 0), (1, 1, 3), (1, 2, 3000), (1e-5, 1, 0)]
)
def test_courses_against_lsoda_on_the_papers_equations(name, k, nu, ramp):
    t, schedule = np.geomspace(1e-3, 10, 15) / k + ramp * np.linspace(0, 1, 15), Schedule(ramp)
    algorithm = Cells.of(Setup(resolve(name), k, nu)).compiled_algorithm

    def rates(time, y):
        return equations_of_motion(algorithm, Bath(k, 1.0, 1 / k), nu * schedule(time), *y)

    plain = solve_ivp(rates, (0, t[-1]), [1 / k, 0], "LSODA", t, rtol=1e-11, atol=1e-16).y
    ours = time_course(name, k, nu, t, ramp)
    np.testing.assert_allclose([ours.Q, ours.R], plain, rtol=2e-8, atol=1e-14)


@pytest.mark.parametrize("ramp", [0, 2000])
def test_the_costs_do_not_depend_on_when_lsoda_takes_over(ramp, monkeypatch):
    ends = []
    for steps in (0, 10**9):
        monkeypatch.setattr(integrator, "_max_stiff_steps", lambda algorithm, segment, steps=steps: steps)
        ends.append(steady_state(ALL[1:], [1e-4, 1], 1.5, ramp).drop_vars("status"))
    xr.testing.assert_allclose(*ends, rtol=3e-7, atol=0)


def test_no_cell_depends_on_its_neighbours():
    k, nu = np.geomspace(1e-3, 1e3, 30), np.linspace(0, 5, 20)
    for call in (steady_state, lambda *axes: time_course(*axes, t=[1, 50], ramp=2)):
        whole = call("adatron", k, nu)
        for i, j in (0, 0), (0, 19), (3, 11), (29, 7):
            xr.testing.assert_identical(whole.isel(k=i, nu=j), call("adatron", k[i], nu[j]))


@given(st.floats(0, 4), st.floats(0, 2), st.floats(0.05, 0.95))
def test_segments_retrace_their_schedule(ramp, anneal, share):
    schedule = Schedule(
        round(ramp, 2), anneal, 1.5, check_table([[0, 0.5], [1, 2], [1, 0.2], [3, 0], [3.5, 1]])
    )
    for segment in segments(schedule):
        t, step = share * min(segment.length, 5), 1e-4 * min(segment.length, 1)
        assert factor(segment, t) == pytest.approx(schedule(segment.start + t))
        slope = (schedule(segment.start + t + step) - schedule(segment.start + t - step)) / (2 * step)
        assert factor_slope(segment, t) == pytest.approx(slope, rel=1e-6, abs=1e-8)


@pytest.mark.slow
def test_ordinary_cells_import_no_solver_of_scipys_once_compiled():
    steady_state("adatron", [0.01, 1], [1, 9], ramp=[0, 1])
    program = (
        "import sys, thermolearn as tl; tl.steady_state('adatron', [0.01, 1], [1, 9], ramp=[0, 1]); "
        "assert not {'scipy.integrate', 'scipy.optimize', 'scipy.special'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
