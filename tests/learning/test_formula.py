import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy import special

import thermolearn as tl
from thermolearn.learning.algorithm import ALGORITHM, resolve
from thermolearn.learning.compiled import compiled, modulation

Z = np.array([-30.0, -2.5, -0.3, 0.2, 0.7, 4.0, 30.0])


@njit
def evaluate(address, constants, z, Q):
    return modulation(address, constants, z, Q)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1", np.ones(7)),
        ("(-1 < z <= 0.5) - (z > 1)", [0, 0, 1, 1, 0, -1, -1]),
        ("max(-z, 0, z - 3) + min(z, Q)", np.maximum(np.maximum(-Z, 0), Z - 3) + np.minimum(Z, 2)),
        ("erfcx(abs(z)) + erf(z) * erfc(z)", special.erfcx(abs(Z)) + special.erf(Z) * special.erfc(Z)),
        ("-z**2 / pi + sign(z) * tanh(z)", -(Z**2) / np.pi + abs(np.tanh(Z))),
        ("log(1 + exp(−z)) / sqrt(Q)", np.logaddexp(0, -Z) / np.sqrt(2)),
    ],
)
def test_numpy_and_compiled_code_agree_with_the_formula(text, expected):
    algorithm = tl.Algorithm.from_formula(text)
    np.testing.assert_allclose(algorithm.F(Z, 2.0), expected, rtol=1e-12, atol=1e-15)
    np.testing.assert_allclose(
        [evaluate(*compiled(algorithm), z, 2.0) for z in Z], expected, rtol=1e-12, atol=1e-15
    )


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("1 + foo", 5, "unknown name 'foo'"),
        ("2 * exq(z)", 5, "Did you mean 'exp'"),
        ("z +* 2", 4, "syntax"),
        ("z^2", 1, r"Write \*\*"),
        ("z < 0,5", 1, "decimals with a point"),
        ("1 + log(z)", 5, "not finite at z = 0"),
        ("1 + 1e999", 5, "not finite"),
        ("9**9**9**9", 4, "not finite"),
        ("z.real", 1, "not allowed"),
        ("open('x')", 1, "unknown function"),
        ("exp(x=z)", 1, "not allowed"),
        ("z # note", 3, "not allowed"),
        ("-" * 60 + "z", 52, "nested"),
        ("z+" * 300 + "z", 501, "Shorten"),
    ],
)
def test_a_bad_formula_is_pointed_at(text, column, words):
    with pytest.raises(tl.InputError, match=words) as caught:
        tl.Algorithm.from_formula(text)
    message, excerpt, caret = str(caught.value).split("\n")
    assert f"column {column}:" in message
    assert excerpt[caret.index("^")] == text[column - 1]


@pytest.mark.parametrize("name", ["k", "t", "z", "exp", "run"])
def test_a_parameter_may_not_shadow_a_name(name):
    with pytest.raises(tl.InputError, match=f"'{name}'.*Rename"):
        tl.Algorithm.from_formula(f"z < {name}", **{name: 1})


def test_fuzzed_text_is_refused_or_survives_its_key():
    rng = random.Random(1)
    pieces = [
        *"zQ()+-*/<>,.[]{}'\"\\:=@%! \n\0é",
        "**",
        "<=",
        "1",
        "0.5",
        "1e9",
        "exp(",
        "min(",
        "lambda",
        "if",
        "j",
    ]
    accepted = 0
    for _ in range(6000):
        text = "".join(rng.choices(pieces + ["z", "+", "2"] * 6, k=rng.randint(0, 7)))
        try:
            algorithm = tl.Algorithm.from_formula(text)
        except tl.InputError:
            continue
        accepted += 1
        np.testing.assert_array_equal(resolve(algorithm.key).F(Z, 2.0), algorithm.F(Z, 2.0), err_msg=text)
    assert accepted > 100


@given(st.floats(-5, 5))
def test_a_key_holds_the_parameters_value(b):
    algorithm = tl.Algorithm.from_formula("b**2 - b*z", b=b)
    np.testing.assert_allclose(resolve(algorithm.key).F(Z, 1.0), b * b - b * Z, rtol=1e-10, atol=1e-10)


def test_identity_is_the_definition():
    keys = {
        tl.Algorithm.from_formula("z<1", "a").key,
        tl.Algorithm.from_formula(" (z < 1.0)", "b").key,
        tl.Algorithm.from_formula("z < kappa", kappa=1).key,
    }
    assert keys == {"F = z < 1.0"}
    assert resolve("AdaTron") == resolve("adatron")
    assert resolve("Hebb").key == "hebbian"


def test_parameters_become_dimensions_that_other_algorithms_ignore():
    axis = ALGORITHM.axis(["perceptron", tl.Algorithm.from_formula("z < b", "margin", b=[0, 1])])
    assert axis.coords == {"algorithm": ("perceptron", "margin"), "b": (0, 1)}
    assert [one.key for one in axis.values] == ["perceptron", "perceptron", "F = z < 0.0", "F = z < 1.0"]


def test_functions_run_whether_or_not_numba_compiles_them():
    for function in (lambda z: 1 - z, lambda z, Q: Q - float(str(z))):
        assert evaluate(*compiled(resolve(function)), 0.25, 1.0) == 0.75


def test_a_compiled_algorithm_pickles_without_its_address():
    algorithm = tl.Algorithm.from_formula("1")
    compiled(algorithm)
    assert "_compiled" not in vars(pickle.loads(pickle.dumps(algorithm)))
