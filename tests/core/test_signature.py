import inspect

import pytest

import thermolearn as tl
from thermolearn.core.parameter import Parameter
from thermolearn.core.signature import takes
from thermolearn.learning.teacher import TEACHER

ONLINE = ["steady_state", "time_course", "simulate", "simulate_gaussian"]


@takes(Parameter("length", "length of the string"), Parameter("friction", "rate of damping", default=0.5))
def swing(length, **others):
    """A pendulum."""
    return length, others


def test_a_declaration_becomes_a_keyword_and_an_entry():
    assert swing(2) == (2, {"friction": 0.5})
    assert swing(friction=1, length=2) == (2, {"friction": 1})
    assert swing.__doc__.startswith("A pendulum.\n")
    assert "friction : a number from 0 to 1e+12\n    The rate of damping." in swing.__doc__
    with pytest.raises(TypeError, match="positional"):
        swing(2, 1)
    with pytest.raises(TypeError, match=r"swing\(\) got an unexpected keyword argument 'others'"):
        swing(2, others=1)


@pytest.mark.parametrize("name", ONLINE)
def test_the_online_calls_take_the_whole_teacher_and_nothing_unknown(name):
    call = getattr(tl, name)
    for one in TEACHER:
        argument = inspect.signature(call).parameters[one.name]
        assert (argument.kind, argument.default) == (argument.KEYWORD_ONLY, 0)
        assert one.meaning in call.__doc__
    with pytest.raises(TypeError, match="flips"):
        call("hebbian", 1, 1, 1, flips=0.1)


def test_no_public_argument_lacks_a_real_type():
    public = [getattr(tl, name) for name in tl.__all__ if name != "InputError"]
    modules = [one for one in public if inspect.ismodule(one)]
    calls = [one for one in public if one not in modules]
    calls += [
        getattr(module, name)
        for module in modules
        for name in getattr(module, "__all__", None) or dir(module)
    ]
    calls += [tl.Algorithm.from_formula, tl.Algorithm.from_function]
    for call in calls:
        for argument in inspect.signature(call).parameters.values():
            assert argument.annotation is not argument.empty, (call, argument)
            assert str(argument.annotation) not in ("Any", "typing.Any"), (call, argument)


def test_an_unknown_keyword_gets_a_remedy():
    with pytest.raises(tl.InputError, match=r"'temprature'\. Did you mean 'temperature'\?"):
        tl.steady_state("hebbian", 1, 1, temprature=2)
    with pytest.raises(
        tl.InputError, match=r"'kappa'\. Choose from: algorithm, k, nu.*Algorithm\.from_formula"
    ):
        tl.steady_state("hebbian", 1, 1, kappa=2)


def test_a_formula_in_the_place_of_a_name_says_where_it_belongs():
    with pytest.raises(tl.InputError, match=r"Write Algorithm\.from_formula\('1 - z'\)"):
        tl.Algorithm("1 - z")
    with pytest.raises(tl.InputError, match=r"Algorithm\.from_formula"):
        tl.steady_state("1 - z", 1, 1)


def test_an_unknown_keyword_points_to_formulas_only_where_a_call_takes_one():
    classes = tl.classes.steady_state, tl.classes.time_course, tl.classes.simulate
    for call in tl.steady_state, tl.simulate, tl.train, tl.simulate_batch, tl.least_cost, *classes:
        with pytest.raises(TypeError, match="'kappa'") as caught:
            call(kappa=1)
        assert ("from_formula" in str(caught.value)) == (call not in (*classes, tl.least_cost))
