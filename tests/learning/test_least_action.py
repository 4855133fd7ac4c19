"""The general solver, on Hamiltonians whose potential is known in closed form."""

import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_continuous_lyapunov
from scipy.special import erfcx

from thermolearn.core import special
from thermolearn.learning.least_action import banded
from thermolearn.learning.least_action.expansion import Expansion, expand
from thermolearn.learning.least_action.hamiltonian import NOISE, VELOCITY, Hamiltonian, P, X
from thermolearn.learning.least_action.potential import Learner, potential


@numba.njit
def linear_with_jumps(data, point):
    """ẋ = J·(x − 1) with white noise. If data[-1] is set, each variable is instead born and dies in jumps."""
    n, H = point.shape[1], 0.0
    for i in range(n):
        x, p = point[X, i], point[P, i]
        for d in range(n):
            point[NOISE + i, d] = 0.0
        if data[-1]:
            H += math.expm1(p) + x * math.expm1(-p)
            point[VELOCITY, i] = math.exp(p) - x * math.exp(-p)
            point[NOISE + i, 0] = math.exp(p) + x * math.exp(-p)
        else:
            drift = 0.0
            for j in range(n):
                drift += data[n * i + j] * (point[X, j] - 1)
            H += p * (drift + p / 2)
            point[VELOCITY, i], point[NOISE + i, 0] = drift + p, 1.0
    return H


def solve(data, end):
    n = len(end)
    learner = Learner(Hamiltonian.of(linear_with_jumps, np.array(data, float)), np.arange(n) % 2 == 0, 1.0)
    return potential(learner, np.ones(n), np.array(end), with_decay=True)


@pytest.mark.parametrize("n", [1, 2, 3, 6])
def test_linear_motion_has_a_gaussian_steady_state(n):
    random = np.random.default_rng(n)
    rotation = random.normal(size=(n, n))
    J, offset = rotation - rotation.T - np.diag(random.uniform(0.5, 5, n)), random.normal(size=n)
    gradient = np.linalg.solve(solve_continuous_lyapunov(J, -np.eye(n)), offset)
    found = solve([*J.ravel(), 0], 1 + offset)
    assert found.value == pytest.approx(gradient @ offset / 2, rel=1e-6)
    assert found.decay == pytest.approx(gradient @ gradient / 2, rel=1e-5)


def test_births_and_deaths_have_a_poisson_steady_state():
    x = np.array([0.2, 1.7, 3.0])
    assert solve([1], x).value == pytest.approx(np.sum(x * np.log(x) - x + 1), rel=1e-6)


@given(st.integers(1, 8), st.integers(1, 4), st.integers(0, 1000))
def test_the_band_solver_against_numpys(size, width, seed):
    random = np.random.default_rng(seed)
    band, b = random.uniform(-1, 1, (size, width)), random.normal(size=size)
    band[:, 0] += 2 * width
    lower = sum(np.diag(band[d:, d], -d) for d in range(min(width, size)))
    expected, x = np.linalg.solve(lower + np.tril(lower, -1).T, b), b.copy()
    assert not banded.factorise(-band) and banded.factorise(band)
    assert banded.solve(band, x) == pytest.approx(b @ expected)
    np.testing.assert_allclose(x, expected)


@given(st.floats(0, 300))
def test_the_polynomial_functions_against_the_librarys(u):
    assert special.exp(u) == pytest.approx(math.exp(u), rel=1e-14)
    assert special.exp(-u) == pytest.approx(math.exp(-u), rel=1e-14, abs=0)
    mills = 1 / (u + special.mills_remainders(u)[0])
    assert mills == pytest.approx(math.sqrt(math.pi / 2) * erfcx(u / math.sqrt(2)), rel=1e-12, abs=0)


@numba.njit
def compiled_expand(hamiltonian, point, p, result):
    return expand(hamiltonian, point, p, result)


@numba.njit
def rare_giant_jumps(data, point):
    """White noise, and jumps of size s at the rate exp(s·x), where s = data[0] is huge."""
    x, p, s = point[X, 0], point[P, 0], data[0]
    jumps = math.exp(s * (x + p))
    point[VELOCITY, 0], point[NOISE, 0] = p + jumps, 1 + s * jumps
    return p * p / 2 + (jumps - math.exp(s * x)) / s


@pytest.mark.parametrize("size", [1.0, 1e3, 1e6])
def test_the_derivatives_of_the_lagrangian_stay_right_where_H_is_steep(size):
    """At p = −x = 1 the velocity is 2, and ∂L/∂x = −∂H/∂x = exp(−s) − 1."""
    hamiltonian, point = Hamiltonian.of(rare_giant_jumps, np.array([size])), np.zeros((NOISE + 1, 1))
    point[X], found = -1, Expansion.of_size(1)
    assert compiled_expand(hamiltonian, point, np.ones(1), found)
    slope = 2 * found.shear.item() - found.G_x.item()
    curvature = found.G_xp.item() ** 2 / (1 + size) - found.G_xx.item()
    assert slope == pytest.approx(math.expm1(-size), rel=1e-6)
    assert curvature == pytest.approx(size * math.exp(-size) - size / (1 + size), abs=1e-5)
