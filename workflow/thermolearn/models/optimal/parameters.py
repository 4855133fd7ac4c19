"""What the optimisers take, checked alike for the library and the config. Quick to import."""

from collections.abc import Iterable, Mapping
from typing import Any

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Count, Parameter, is_sequence
from thermolearn.learning import formula as formulas
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.parameters import NU, K
from thermolearn.learning.teacher import LABEL_NOISE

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
TUNED_BY = (ALGORITHM, K, ERROR, *LABEL_NOISE)  # all that a tuned rate depends on

DEFAULT_SEGMENTS, DEFAULT_NU_MAX = 20, 100.0
MAX_SEARCHED = 8
MAX_RELAXATIONS = 1000
_OUTPUTS = ("ceiling", "error_reached", "needs_rho", "kc_error", "kc_efficiency")

OF_SCHEDULES = frozenset(
    "duration schedule share column ceiling error_reached error_course production_course weak_efficiency "  # noqa: SIM905
    "least_error rate_limited rejected".split()
)
OF_EQUAL_ERROR = frozenset(
    "cost ceiling error_reached other_nu other_efficiency other_cost error_course "  # noqa: SIM905
    "simulated_Q simulated_R simulated_error simulated_heat simulated_efficiency simulated_cost "
    "simulated_status".split()
)

Ranges = dict[str, tuple[float, float]]


def check_search(search: Any) -> Ranges:
    """The ranges by name, sorted, since their order is no part of the problem."""
    if not isinstance(search, Mapping) or not 0 < len(search) <= MAX_SEARCHED:
        raise InputError(
            f"search = {shown(search)} cannot be used. Give [low, high] for 1 to {MAX_SEARCHED} of the "
            "formula's parameters and nu, such as {'kappa': [-1, 1]}."
        )
    ranges = {}
    for name, given in search.items():
        if name in _OUTPUTS:
            raise InputError(f"search: {name!r} is the name of an output. Rename that parameter.")
        parameter = FIXED_NU if name == "nu" else Parameter(str(name), "parameter", low=-1e12)
        ends = [parameter.check(end) for end in parameter.listed(given)] if is_sequence(given) else []
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise InputError(f"search: {name} = {shown(given)} is no range. Write [low, high], low first.")
        ranges[str(name)] = (ends[0], ends[1])
    return dict(sorted(ranges.items()))


def check_family(formula: Any, ranges: Ranges, nu: Any) -> Algorithm:
    """The formula, at a point inside the ranges of its parameters."""
    if nu is not None and "nu" in ranges:
        raise InputError(f"nu = {shown(nu)} is fixed, and also in search. Remove one of the two.")
    inside = {name: 0.382 * low + 0.618 * high for name, (low, high) in ranges.items() if name != "nu"}
    if clash := {"name", "formula"} & set(inside):
        raise InputError(f"search: {clash.pop()!r} cannot name a parameter. Rename it.")
    return Algorithm.from_formula(formulas.tidy(formula), "formula", **inside)


def check_duration(k: float, duration: float) -> None:
    if k * duration > MAX_RELAXATIONS:
        raise InputError(
            f"k = {k:g} and duration = {duration:g} span {k * duration:g} relaxation times; the limit is "
            f"{MAX_RELAXATIONS}, where the efficiency is already near I/I_G. Use a shorter duration."
        )


def check_own_names(dimensions: Iterable[str], taken: frozenset[str] = OF_SCHEDULES) -> None:
    """An algorithm's parameter that is a dimension may not share a name with those of the result."""
    if clash := sorted(set(dimensions) & taken):
        raise InputError(f"parameter {clash[0]!r} has the name of a dimension or output. Rename it.")
