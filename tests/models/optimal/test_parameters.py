"""The optimisers refuse a parameter of online learning that their own equations do not allow for."""

import pytest

import thermolearn as tl
from study_runner import study_of
from thermolearn.models.optimal import parameters

CELL = {"k": 1, "error": 0.4, "flip": [0, 0.1]}


@pytest.mark.parametrize(
    "ask",
    [
        lambda: tl.equal_error("hebbian", **CELL),
        lambda: tl.equal_error("hebbian", t=1, n=10, **CELL),
        lambda: tl.best_algorithm("a", search={"a": [0, 1]}, **CELL),
        lambda: tl.best_schedule("hebbian", duration=1, **CELL),
        lambda: study_of({"kind": "equal_error", **CELL}),
    ],
    ids=["equal_error", "runs", "best_algorithm", "best_schedule", "study"],
)
def test_a_parameter_that_is_not_listed_is_refused(ask, monkeypatch):
    monkeypatch.setattr(parameters, "IMPLEMENTED", set(parameters.IMPLEMENTED) - {"flip"})
    with pytest.raises(tl.InputError, match=r"flip = 0\.1 is not implemented in the optimisers"):
        ask()
