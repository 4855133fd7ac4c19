"""A formula that scales with the weights is integrated at Q = 1 only."""

import math

import numpy as np
import pytest

import thermolearn as tl
from thermolearn.learning.formula import degree
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages, compile_algorithm
from thermolearn.models.online.theory.quadrature import NO_SERIES

formula = tl.Algorithm.from_formula


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(-z**2 / (2*Q))", 0),
        ("max(0, sqrt(Q) - z)", 1),
        ("Q**-0.5 * (z < 0) * pi", -1),
        ("abs(z) * sign(Q - z*z) * sqrt(Q) / erfcx(z / sqrt(Q))", 2),
        ("0 - Q * (0 < z < sqrt(Q))", 2),
        ("z < Q", None),
        ("exp(z) / Q", None),
        ("max(1, Q)", None),
        ("Q**(z / sqrt(Q))", None),
        ("(z < 0) + Q", None),
    ],
)
def test_the_degree_is_that_of_the_values(text, expected):
    algorithm, z = formula(text), np.linspace(-3, 3, 50)
    assert degree(algorithm.tree) == expected
    if expected is not None:
        np.testing.assert_allclose(
            algorithm.F(7 * z, 49 * 1.3), 7.0**expected * algorithm.F(z, 1.3), rtol=1e-12
        )


@pytest.mark.parametrize("text", ["max(0, sqrt(Q) - z)", "exp(-z**2 / (2*Q))", "z < -2 * sqrt(Q)"])
def test_interpolated_averages_are_those_integrated_at_each_Q(text):
    random = np.random.default_rng(0)
    for teacher in Teacher(), Teacher(flip=0.1, field_noise=0.3):
        scaled = compile_algorithm(Setup(formula(text), 1, 1, teacher=teacher))
        plain = scaled._replace(knots=np.zeros(0), degree=math.nan, series=NO_SERIES)
        assert np.isfinite(scaled.series).any()
        for Q, x in zip(10 ** random.uniform(-20, 20, 60), random.uniform(-3, 12, 60), strict=True):
            point = Q, math.tanh(x), 1 / math.cosh(x)
            np.testing.assert_allclose(
                averages(scaled, *point), averages(plain, *point), rtol=1e-9, atol=1e-30
            )


def test_a_narrow_bump_whose_argument_never_reaches_zero_is_found():
    bumps = (formula(f"erfc(0.1 + 1e6 * {square})") for square in ("(z*z - 3*z + 2.25)", "(z - 1.5)**2"))
    ours, theirs = (
        averages(compile_algorithm(Setup(one, 1, 1), reuse_knots=False), 1.0, 0.0, 1.0) for one in bumps
    )
    assert theirs[0] > 0
    np.testing.assert_allclose(ours, theirs, rtol=1e-7)
