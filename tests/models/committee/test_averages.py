"""The Gaussian averages and the equations of motion, against Monte Carlo."""

import itertools

import numpy as np
import pytest
from scipy.special import erf

from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.averages import erf_of_four, of_two, relu_of_four
from thermolearn.models.committee.science.flow import Flow
from thermolearn.models.committee.science.outputs import of_overlaps
from thermolearn.models.committee.science.symmetry import Symmetry

SAMPLES = 400_000
UNITS = {
    "erf": (lambda x: erf(x / np.sqrt(2)), lambda x: np.sqrt(2 / np.pi) * np.exp(-x * x / 2)),
    "relu": (lambda x: np.maximum(x, 0), lambda x: 1.0 * (x > 0)),
}
each_activation = pytest.mark.parametrize("activation", UNITS)


def agrees(exact, samples):
    """Within 4.5 standard errors; this file makes about 300 comparisons."""
    return abs(samples.mean() - exact) < 4.5 * samples.std() / np.sqrt(samples.size)


@each_activation
def test_averages_of_two_three_and_four_fields(activation):
    rng, relu = np.random.default_rng(1), activation == "relu"
    mixing = 0.6 * rng.standard_normal((4, 4)) + 0.4
    c, z = mixing @ mixing.T, mixing @ rng.standard_normal((4, SAMPLES))
    g, slope = (function(z) for function in UNITS[activation])
    for a, b in itertools.product(range(4), repeat=2):
        outputs, slopes, bend = of_two(relu, c, a, b)
        assert agrees(outputs, g[a] * g[b]) and agrees(slopes, slope[a] * slope[b])
        assert agrees(c[3, b] * slopes + c[3, a] * bend, slope[a] * z[3] * g[b])
    for i, j, a, b in itertools.product((0, 1), (0, 1), range(4), range(4)):
        exact = (relu_of_four if relu else erf_of_four)(c, i, j, a, b)
        assert agrees(exact, slope[i] * slope[j] * g[a] * g[b]), (i, j, a, b)


def test_the_quadrature_of_four_relu_fields_does_not_depend_on_which_is_last():
    """Each order integrates along another path, also where two fields nearly coincide."""
    mixing = np.random.default_rng(2).standard_normal((4, 4))
    mixing[3] = mixing[0] + 1e-3 * mixing[3]
    c = mixing @ mixing.T
    assert relu_of_four(c, 0, 1, 2, 3) == pytest.approx(relu_of_four(c, 1, 0, 3, 2), rel=1e-9)


@each_activation
def test_the_equations_are_the_mean_of_one_step_at_a_state_without_symmetry(activation):
    rng, K, M = np.random.default_rng(3), 3, 2
    setup = Setup(activation, K, M, k=0.3, nu=1.2, temperature=0.2, output_noise=0.5, R0=0, Q0=1, pair_seed=0)
    R, spread = 0.5 * rng.standard_normal((K, M)), 0.5 * rng.standard_normal((K, K))
    V = spread @ spread.T
    Q, y = V + R @ R.T, rng.standard_normal((M, SAMPLES))
    x = R @ y + spread @ rng.standard_normal((K, SAMPLES))
    g, slope = UNITS[activation]
    clean = g(y).sum(axis=0) - g(x).sum(axis=0)
    push = setup.nu * slope(x) * (clean + setup.output_noise * rng.standard_normal(SAMPLES))

    symmetry = Symmetry(tuple(range(K)), tuple(range(M)), partners=False)
    V_dot, R_dot = symmetry.unpack(Flow(setup, symmetry)(symmetry.pack(V, R)))
    Q_dot = V_dot + R_dot @ R.T + R @ R_dot.T
    for i, n in np.ndindex(K, M):
        assert agrees(R_dot[i, n] + setup.k * R[i, n], push[i] * y[n])
    for i, j in np.ndindex(K, K):
        bath = 2 * setup.temperature * (i == j) - 2 * setup.k * Q[i, j]
        assert agrees(Q_dot[i, j] - bath, push[i] * x[j] + push[j] * x[i] + push[i] * push[j])

    outputs = of_overlaps(setup, Q[None], R[None], Q)
    assert agrees(outputs["error"].item(), clean**2 / 2)
    student, teacher = (g(z).sum(axis=0).reshape(40, -1) for z in (x, y))
    correlations = np.array([np.corrcoef(pair)[0, 1] for pair in zip(student, teacher, strict=True)])
    assert agrees(np.sqrt(-np.expm1(-2 * outputs["information"].item())), abs(correlations))
