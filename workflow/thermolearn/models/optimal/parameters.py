"""The optimisers' parameters, with the checks that the calls and the config share. It is quick to import."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Count, Parameter, is_sequence
from thermolearn.learning import formula as formulas
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.measures import PATH, Measure
from thermolearn.learning.parameters import BATCH_SIZE, NU, K, refuse_unimplemented
from thermolearn.learning.teacher import LABEL_NOISE
from thermolearn.models.online import parameters as online

ERROR = Parameter(
    "error",
    "required generalisation error",
    low=1e-3,
    high=0.4999,
    short_name="generalisation error",
    symbol=r"$\epsilon$",
)
DURATION = Parameter(
    "duration", "time allowed for learning", low=1e-6, short_name="duration", symbol=r"$\tau$"
)
SEGMENTS = Count("segments", "number of straight pieces of the schedule", low=1, high=200)
NU_MAX = Parameter("nu_max", "highest rate allowed", low=1e-6, high=NU.high)
FIXED_NU = Parameter("nu", NU.long_name, high=NU.high, above=True)
TEMPERATURE = replace(
    online.TEMPERATURE, or_zero=False, description="The temperature of the weights' bath."
)  # at 0 there is no cost to compare
# The parameters of online learning that all three optimisers take as keywords, and hand on in a `Setup`.
OPTIONAL = (*LABEL_NOISE, TEMPERATURE, BATCH_SIZE)
TUNED_BY = (ALGORITHM, K, ERROR, *OPTIONAL)  # all that a tuned rate depends on
# What the optimisers' own equations allow for. They refuse any other parameter that is off its default.
IMPLEMENTED = ("algorithm", "k", "error", "duration", "flip", "field_noise", "temperature", "batch_size")

DEFAULT_SEGMENTS, DEFAULT_NU_MAX = 20, 100.0
MAX_SEARCHED = 8  # parameters of a formula; the time of a search grows as the square of their number
MAX_RELAXATIONS = 1000  # the highest k·duration; the search's explicit steps are each shorter than 1/k

Ranges = dict[str, tuple[float, float]]


def cost_name(measure: Measure) -> str:
    """The variable that holds the denominator of the measure's efficiency."""
    return "path_cost" if measure is PATH else f"cost{measure.suffix}"


def check_implemented(given: Mapping[Parameter, Any]) -> None:
    refuse_unimplemented("the optimisers", IMPLEMENTED, {one: one.axis(given[one]).values for one in given})


def check_search(search: Any) -> Ranges:
    """The ranges by name, sorted, since their order is no part of the problem."""
    if not isinstance(search, Mapping) or not 0 < len(search) <= MAX_SEARCHED:
        raise InputError(
            f"search = {shown(search)} cannot be used. Give [low, high] for 1 to {MAX_SEARCHED} of the "
            "formula's parameters and nu, such as {'kappa': [-1, 1]}."
        )
    ranges = {}
    for name, given in search.items():
        parameter = FIXED_NU if name == "nu" else Parameter(str(name), "parameter", low=-1e12)
        ends = [parameter.check(end) for end in parameter.listed(given)] if is_sequence(given) else []
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise InputError(f"search: {name} = {shown(given)} is no range. Write [low, high], low first.")
        ranges[str(name)] = (ends[0], ends[1])
    return dict(sorted(ranges.items()))


def check_family(formula: Any, ranges: Ranges, nu: Any, outputs: Iterable[str]) -> Algorithm:
    """The formula, at a point inside the ranges of its parameters, whose best values join the `outputs`."""
    if nu is not None and "nu" in ranges:
        raise InputError(f"nu = {shown(nu)} is fixed, and also in search. Remove one of the two.")
    # At the golden section of its range, a parameter is unlikely to make the formula singular.
    inside = {name: 0.382 * low + 0.618 * high for name, (low, high) in ranges.items() if name != "nu"}
    if clash := {"name", "formula"} & set(inside):
        raise InputError(f"search: {clash.pop()!r} cannot name a parameter. Rename it.")
    text, as_lists = formulas.tidy(formula), {name: [value] for name, value in inside.items()}
    ALGORITHM.check_names(Algorithm.from_formula(text, "formula", **as_lists), outputs)
    return Algorithm.from_formula(text, "formula", **inside)


def check_duration(k: float, duration: float) -> None:
    if k * duration > MAX_RELAXATIONS:
        raise InputError(
            f"k = {k:g} and duration = {duration:g} span {k * duration:g} relaxation times; the limit is "
            f"{MAX_RELAXATIONS}, where the efficiency is already near I/I_G. Use a shorter duration."
        )
