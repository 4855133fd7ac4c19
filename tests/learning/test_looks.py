"""Labels and colours change no result, and an algorithm that lacks another's parameter is simulated once."""

import numpy as np
import pytest

import thermolearn as tl
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.parameters import K

formula = tl.Algorithm.from_formula


@pytest.mark.parametrize("name", ["label", "colour", "parameter_labels"])
def test_a_formulas_parameter_may_be_named_like_a_look(name):
    algorithm = formula(f"z < {name}", **{name: [0, "0.5"]})
    assert algorithm.dimensions == {name: (0, 0.5)} and not getattr(algorithm, name)
    assert algorithm.shown_as("$m$").label == "$m$"


def test_looks_are_no_part_of_an_algorithms_identity():
    plain, shown = formula("z < 1", "m"), formula("z < 1", "m", label="$m$", colour="red")
    assert plain == shown and plain.key == shown.key and shown.name == "m"


def test_copies_are_evaluated_once_and_marked():
    algorithms = [
        "hebbian",
        formula("z < a", "one", a=[0, 1]),
        formula("b * (z < a)", "two", a=[0, 1], b=[1, 2, 3]),
    ]
    calls = []

    def cell(algorithm, k):
        calls.append((algorithm, k))
        return {"y": hash(algorithm.key) % 1000 + k}

    given = {ALGORITHM: algorithms, K: [0.25, 0.5]}
    once = sweep(cell, given, {"y": Variable("output")}, once=True)
    assert len(calls) == 2 * (1 + 2 + 6) == 2 * np.sum(~once.is_copy.values)
    assert once.identical(sweep(cell, given, {"y": Variable("output")}))
    assert once.is_copy.sel(algorithm="one").values.tolist() == [[False, True, True]] * 2
