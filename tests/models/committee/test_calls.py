"""The public calls: their help, their limits and their refusals."""

import doctest
import inspect

import numpy as np
import pytest

import thermolearn as tl
from folders import ROOT
from thermolearn.core.parameter import Parameter
from thermolearn.models.committee.science import calls, stages

MANUAL = (ROOT / "docs/committee.md").read_text(encoding="utf-8")


def test_the_examples_in_the_help_run():
    outcome = doctest.testmod(calls)
    assert outcome.attempted >= 3 and not outcome.failed


@pytest.mark.parametrize("name", tl.committee.__all__)
def test_the_help_and_the_manual_name_every_argument_and_output(name):
    call = getattr(tl.committee, name)
    for argument in inspect.signature(call).parameters:
        assert f"\n{argument} : " in call.__doc__ and f"`{argument}`" in MANUAL, argument
    times = [0] * (name in ("time_course", "simulate"))
    for output in call(1, 0.3, *times, students=1, teachers=1, activation="linear"):
        plain = output.removeprefix("other_").removeprefix("slowest_")
        assert f"`{output}`" in call.__doc__ and f"`{plain}`" in MANUAL, output


@pytest.mark.parametrize("activation", ["erf", "relu"])
def test_sixteen_units_beside_two(activation):
    keys = {"k": 0.001, "nu": 0.03, "temperature": 1e-5, "activation": activation, "R0": 0.09}
    ends = tl.committee.steady_state(students=[2, 16], teachers="matched", **keys)
    small = tl.committee.steady_state(**keys)
    assert ends.Q.count(["student", "other_student"]).values.tolist() == [4, 256]
    assert np.array_equal(ends.R[0, :2, :2], small.R) and ends.path_cost[0] == small.path_cost
    assert ends.status.isin(["steady", "multistable"]).all() and (ends.path_cost > 0).all()

    keys |= {"students": 16, "teachers": 16, "t": 3}
    error = tl.committee.simulate(n=1000, runs=8, **keys).error
    assert abs(error.mean() - tl.committee.time_course(**keys).error) < 4 * error.std(ddof=1) / np.sqrt(8)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"students": 33}, "students = 33 .* from 1 to 32"),
        ({"teachers": ["matched", 2]}, "mixes matched with numbers"),
        ({"activation": "tanh"}, "'tanh' is unknown.* erf, relu"),
        ({"k": [0, 1]}, "k = 0 .* Give Q0"),
        ({"temperature": 0}, "temperature = 0 .* Give Q0"),
        ({"R0": 0.5, "k": [1, 10]}, "R0 = 0.5 .* below 0.314"),
        ({"R0": 0.95, "students": 3}, "R0 = 0.95 .* below 0.89.* or start = plain"),
        ({"second_layer": "learnt"}, "'learnt' is unknown.* fixed, trained"),
        ({"teacher_weights": 0}, "teacher_weights = 0 .* from 0.01"),
        ({"table": [[1, 1]]}, "Start it at time 0"),
        ({"pair_seed": 0.1, "students": 1}, "needs two students"),
        ({"n": 2, "teachers": 3}, "n = 2 has no room for 3"),
        ({"n": 10**7, "t": 1e3}, "days a run"),
        ({"n": 10**5, "batch_size": 10**6}, "batch_size = 1,000,000 takes .* days a run"),
        ({"students": 32, "t": range(50_000)}, "Use fewer points or times"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(keys, message):
    with pytest.raises(tl.InputError, match=message):
        tl.committee.simulate(**{"k": 1, "nu": 1, "t": 1} | keys)


@pytest.mark.parametrize(
    ("stage", "keys", "solver"),
    [
        (stages.steady_states, {}, "theory"),
        (stages.costs, {"upstream": None}, "theory"),
        (stages.time_courses, {"t": 1}, "theory"),
        (stages.simulations, {"t": 1, "seed": 0, "n": 10, "run": 0}, "simulator"),
    ],
)
def test_a_parameter_that_is_added_later_is_refused_and_not_ignored(stage, keys, solver, monkeypatch):
    cell = {one.name: one.default for one in stages.PARAMETERS}
    cell |= {"activation": "erf", "students": 2, "teachers": 2, "k": 1, "nu": 1}
    for name in "PARAMETERS", "FINAL_PARAMETERS", "RUN_PARAMETERS":
        monkeypatch.setattr(stages, name, (*getattr(stages, name), Parameter("bias", "bias", default=0.0)))
    with pytest.raises(tl.InputError, match=f"bias = 0.5 is not implemented in the committee's {solver}"):
        stage(**cell, **keys, bias=[0, 0.5])
