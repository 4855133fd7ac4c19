"""Eqs. (45) and (108) in the paper's symbols, against the forms that the solver integrates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import motion
from thermolearn.models.online.theory.averages import compile_algorithm, paper_averages

ALGORITHMS = st.sampled_from([*map(resolve, NAMED), tl.Algorithm.from_formula("z < 0.5")])
TEACHERS = st.builds(Teacher, flip=st.floats(0, 0.4), field_noise=st.floats(0, 2), drift=st.floats(0, 2))
STATES = st.builds(lambda V, R: (V + R * R, R), st.floats(0.1, 10), st.floats(-3, 3))
RATES = st.floats(0.1, 4)


@given(ALGORITHMS, TEACHERS, st.integers(1, 5), RATES, RATES, RATES, STATES, STATES)
def test_the_solver_integrates_45_and_108(algorithm, teacher, B, k, theta, nu, state, steady):
    compiled, bath, (Q, R) = (
        compile_algorithm(Setup(algorithm, k, nu, teacher=teacher, batch_size=B)),
        motion.Bath(k, theta, theta / k),
        state,
    )
    Q_dot, R_dot = motion.equations_of_motion(compiled, bath, nu, Q, R)
    V, V_dot = Q - R * R, Q_dot - 2 * R * R_dot
    v, u = motion.to_solver(bath, Q, R)
    np.testing.assert_allclose(motion.from_solver(bath, v, u), state, atol=1e-12)

    solver = motion.velocity(compiled, bath, nu, v, u)
    u_dot = R_dot / V**0.5 - R * V_dot / (2 * V**1.5)
    assert (solver.v_dot, solver.u_dot) == pytest.approx((V_dot / V, u_dot), rel=1e-9, abs=1e-9)

    v_s, u_s = motion.to_solver(bath, *steady)
    production = motion.production_rate(solver, *motion.gaps(v - v_s, u - u_s, u_s))
    heat = motion.excess_heat_rate(Q_dot, R_dot, *steady)
    assert production - solver.v_dot / 2 == pytest.approx(heat, rel=1e-9, abs=1e-9)


@given(ALGORITHMS, RATES, RATES, STATES, STATES)
def test_108_is_the_bracket_that_the_paper_prints(algorithm, k, nu, state, steady):
    compiled, (Q, R), (Q_s, R_s) = compile_algorithm(Setup(algorithm, k, nu)), state, steady
    bath = motion.Bath(k, 1.0, 1 / k)
    xF, yF, F2 = paper_averages(compiled, Q, R)
    printed = (k * (Q - R_s * R) - nu * yF + nu * R_s * xF - nu**2 * F2 / 2 - 1) / (Q_s - R_s**2)
    heat = motion.excess_heat_rate(*motion.equations_of_motion(compiled, bath, nu, Q, R), Q_s, R_s)
    assert heat == pytest.approx(printed, rel=1e-9, abs=1e-9)
