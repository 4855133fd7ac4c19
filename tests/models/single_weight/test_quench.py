"""The long-time values after a quench, by quadrature."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.special import entr, ndtr

import thermolearn as tl
from folders import DATA

NAMED = ["hebbian", "perceptron", "adatron"]
OUTPUTS = ["error", "information", "entropy_change", "heat", "efficiency"]
formula = tl.Algorithm.from_formula


def test_check_values():
    rows = pd.read_csv(DATA / "online/single_weight.csv")
    expected = rows.set_index(["algorithm", "nu"]).to_xarray()
    result = tl.single_weight(expected.algorithm.values, expected.nu.values)
    for name in OUTPUTS:
        assert_allclose(result[name], expected[name], rtol=1e-8)
    assert (result.status == "ok").all()


def test_closed_forms_over_eight_decades():
    nu = np.geomspace(1e-4, 1e4, 9)
    hebbian, adatron = (tl.single_weight(name, nu) for name in ("hebbian", "adatron"))
    assert_allclose(hebbian.heat, nu**2 / 2, rtol=1e-8, atol=1e-14)
    assert_allclose(hebbian.error, ndtr(-nu), rtol=1e-8)
    assert_allclose(adatron.heat, nu / 4, rtol=1e-8)
    assert_allclose(adatron.error, 1 / (1 + np.sqrt(1 + nu)), rtol=1e-8)


def test_efficiency_keeps_its_digits_at_small_rates():
    assert_allclose(tl.single_weight("hebbian", [1e-6, 1e-9, 1e-11]).efficiency, 1 / math.pi, rtol=1e-8)
    assert tl.single_weight("hebbian", 0).efficiency == 0


@pytest.mark.parametrize(
    ("algorithm", "U"),
    [
        (formula("z < 0.3"), lambda z: -min(z, 0.3)),
        (formula("max(0.7 - z, 0)"), lambda z: max(0.7 - z, 0) ** 2 / 2),
        (formula("1 / (1 + Q)"), lambda z: -math.atan(z)),
        (formula("max(-z, 0) / sqrt(Q)"), lambda z: -min(z, 0)),  # 0/0 at z = 0
        (lambda z: math.exp(-z), lambda z: math.exp(-z)),  # raises far from 0
    ],
)
def test_own_algorithms_against_their_potentials(algorithm, U):
    def integral(f):
        return quad(f, -12, 12, points=[-0.7, -0.3, 0, 0.3, 0.7], epsabs=1e-12, epsrel=1e-12, limit=200)[0]

    def V(z):
        return z * z / 2 + 2 * U(z)

    def p(z):
        return math.exp(-V(z)) / Z

    Z = integral(lambda z: math.exp(-V(z)))
    heat = integral(lambda z: V(z) * (math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - p(z)))
    entropy = integral(lambda z: entr((p(z) + p(-z)) / 2))
    result = tl.single_weight(algorithm, 2)
    assert result.status == "ok"
    assert_allclose(result.error, integral(lambda z: p(z) * (z < 0)), rtol=1e-8)
    assert_allclose(result.heat, heat, rtol=1e-8)
    assert_allclose(result.entropy_change, entropy - math.log(2 * math.pi * math.e) / 2, rtol=1e-8)
    assert_allclose(result.weight_information, entropy - integral(lambda z: entr(p(z))), rtol=1e-8)


@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(0, 2), st.floats(0.01, 30))
def test_chain_of_inequalities(level, margin, slope, nu):
    algorithm = formula("a * (z < b) + c * max(-z, 0)", a=level, b=margin, c=slope)
    result = tl.single_weight(algorithm, nu)
    cost = result.entropy_change + result.heat
    assert result.information <= result.weight_information + 1e-12
    assert result.weight_information <= min(cost, math.log(2)) + 1e-12
    assert_allclose(result.weight_information + result.entropy_production, cost, rtol=1e-8, atol=1e-11)


def test_ranking_of_the_algorithms():
    result = tl.single_weight(NAMED, [0.5, 2, 2.1, 10])
    assert (result.error.diff("algorithm") > 0).all()
    assert list(result.efficiency.idxmax("algorithm")) == ["hebbian", "hebbian", "perceptron", "perceptron"]


def test_one_bad_cell_does_not_sink_the_grid():
    result = tl.single_weight([formula("z"), formula("1 / sqrt(Q)"), formula("1e-6 * z**3")], [0.5, 1, 2])
    assert result.status.values.tolist() == [
        ["ok", "unconfined", "unconfined"],
        ["singular"] * 3,
        ["unconfined"] * 3,
    ]
    assert (np.isfinite(result.heat) == (result.status == "ok")).all()
    assert_allclose(result.entropy_change[0, 0], math.log(2) / 2)


def test_parameters_of_a_formula_are_dimensions():
    result = tl.single_weight(formula("z < margin", margin=[0, 1]), [1, 2])
    assert result.heat.dims == ("margin", "nu")
    assert_allclose(result.heat.sel(margin=0), tl.single_weight("perceptron", [1, 2]).heat, rtol=1e-12)
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in result.variables.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nu": -1}, "nu = -1"),
        ({"nu": 1, "t": math.nan}, "t = nan"),
        ({"nu": 1, "anneal": 0.5}, "never settles"),
        ({"nu": 1, "table": [[1, 1]]}, "table starts"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(tl.InputError, match=message):
        tl.single_weight("hebbian", **arguments)


@pytest.mark.parametrize("nu", 10.0 ** np.array([-140, -30, -14, -8, -5]))
def test_weak_learning_keeps_its_digits(nu):
    hebbian, adatron = (tl.single_weight(name, nu) for name in ("hebbian", "adatron"))
    assert hebbian.status == adatron.status == "ok"
    found = [hebbian.heat / nu**2, hebbian.entropy_change / nu**2, hebbian.efficiency, adatron.heat / nu]
    np.testing.assert_allclose(found, [0.5, 0.5, 1 / np.pi, 0.25], rtol=1e-8 + 2 * nu)


def test_a_cost_lost_in_rounding_is_unresolved():
    assert tl.single_weight("hebbian", 1e-200).status == "unresolved"
    assert list(tl.single_weight("hebbian", 1e-14, [0, 1]).status.values) == ["ok", "unresolved"]
    assert tl.single_weight(tl.Algorithm.from_formula("90"), 1e4).status == "unresolved"


def test_the_second_law_holds_at_any_rate():
    rates = 10 ** np.random.default_rng(0).uniform(-20, 4, 12)
    end = tl.single_weight(["hebbian", "perceptron", "adatron"], rates)
    assert (end.status == "ok").all()
    assert (end.entropy_production > 0).all()
    assert ((end.efficiency > 0) & (end.efficiency < 1)).all()
