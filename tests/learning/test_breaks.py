"""The breaks of formulas against roots in closed form, and against a dense scan of random formulas."""

import math

import numpy as np
import pytest

from thermolearn import Algorithm
from thermolearn.learning.breaks import Q_IS_Z_SQUARED, find_breaks
from thermolearn.learning.compiled import constants_of


def breaks(text, Q=4.0, reach=1e30):
    first, *found, last = find_breaks(constants_of(Algorithm.from_formula(text)), Q, reach)
    assert (first, last) == (-reach, reach)
    return np.array(found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("z < 0.5", [0.5]),
        ("1.5 < z < 1.502", [1.5, 1.502]),
        ("1.5 < z <= 1.5 + 1e-12", [1.5, 1.5 + 1e-12]),
        ("abs(z + 1.5) < 0.001", [-1.501, -1.5, -1.499]),
        ("(z - 1.5)**2 < 1e-6", [1.499, 1.5, 1.501]),
        ("z*z - 3*z + 2.25 < 1e-6", [1.499, 1.501]),
        ("z*z < Q/1e6", [-0.002, 0.002]),
        ("max(0, 1 - 1000*abs(z - 2))", [1.999, 2, 2.001]),
        (
            "abs(abs(z/sqrt(Q) - 1) - 0.25) < 1e-7",
            [1.5 - 2e-7, 1.5, 1.5 + 2e-7, 2, 2.5 - 2e-7, 2.5, 2.5 + 2e-7],
        ),
        ("sign(z - 7) - sign(z - 7.00001)", [7, 7.00001]),
        ("min(z, 1, 3 - z) > 0.5", [0.5, 1, 2, 2.5]),
        ("2 < 2**z < 2.001", [-10 / math.log(2), 1, math.log2(2.001)]),
        ("sqrt(1e-8 - (z - 1)**2) > 0", [0.9999, 1, 1.0001]),
        ("1/(z - 1.01) > 1e5", [1.01, 1.01001]),
        ("log(z) < 1", [math.e]),
        ("z < tanh(z)", []),
        ("max(tanh(z), 1 * tanh(z)) + (abs(z) > z) + min(z*z, z**2)", []),
        ("exp(z) > exp(2*z - 1)", [-10, -4.5, 1]),
    ],
)
def test_breaks_are_the_roots(text, expected):
    found = breaks(text, reach=1e30 if "exp" not in text else 300.0)
    np.testing.assert_allclose(found, sorted([0, *expected]), rtol=0, atol=5e-13)


def test_a_single_weight_has_the_breaks_of_Q_too():
    np.testing.assert_allclose(breaks("4 < Q < 4.0004", Q_IS_Z_SQUARED)[-2:], [2, math.sqrt(4.0004)])
    assert list(breaks("max(0, 1 - z/sqrt(Q))", Q_IS_Z_SQUARED, 1e6)) == [0]


def random_formula(random, depth):
    if not depth:
        return (
            f"({random.normal():.3f} * {random.choice(['z', 'z', 'z/sqrt(Q)', 'Q'])} + {random.normal():.3f})"
        )
    a, b = (random_formula(random, random.integers(depth)) for _ in range(2))
    forms = ["({} + {})", "({} * {})", "({} < {})", "min({}, {})", "max({}, {})", "abs({})", "sign({})"]
    forms += ["tanh({})", "erf({})", "erfc({})", "erfcx(tanh({}))", "exp(-{}**2)", "({} / (1 + {}**2))"]
    return random.choice(forms).format(a, b)


def test_no_switch_of_a_random_formula_is_missed():
    random, z, switches = np.random.default_rng(0), np.linspace(-5, 5, 4001), 0
    for _ in range(150):
        text = f"{random_formula(random, 4)} < {random_formula(random, 2)} + {random.normal():.4f}"
        Q = 10 ** random.uniform(-2, 2)
        found, F = breaks(text, Q, 6.0), Algorithm.from_formula(text).F(z, Q)
        for i in np.flatnonzero(np.diff(F)):
            assert np.any((z[i] - 1e-12 <= found) & (found <= z[i + 1] + 1e-12)), (text, Q, z[i])
            switches += 1
    assert switches > 100
