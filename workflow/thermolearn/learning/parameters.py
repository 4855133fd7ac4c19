"""The parameters of the teacher–student model. Units: β = D = 1, so time and energy are pure numbers."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Count, Parameter

K = Parameter("k", "stiffness of the potential", low=1e-12, short_name="stiffness", symbol="$k$")
NU = Parameter("nu", "normalised learning rate", high=1e6, short_name="learning rate", symbol=r"$\tilde\nu$")
T = Parameter("t", "time", symbol="$t$")
TEMPERATURE = Parameter(
    "temperature",
    "temperature of the bath",
    low=1e-12,
    default=1.0,
    short_name="temperature",
    symbol=r"$\theta$",
)
BATCH_SIZE = Count(
    "batch_size",
    "number of samples in a step",
    low=1,
    high=1_000_000,
    default=1,
    short_name="batch size",
    symbol="$B$",
    description="Each step of 1/N averages the force over this many fresh samples.",
)

N = Count("n", "number of weights", low=1, high=10_000_000, symbol="$N$")
RUN = Count("run", "number of the run", high=99_999)
RUNS = Count("runs", "number of independent runs", low=1, high=100_000)


def refuse_unimplemented(
    solver: str, implemented: Collection[str], values: Mapping[Parameter, Iterable[Any]]
) -> None:
    """Refuse a parameter that is off its default, unless the solver lists its name as implemented.

    Each solver spells out its own list, so that it refuses a new parameter until someone has added it there.
    """
    for parameter, given in values.items():
        if parameter.name in implemented:
            continue
        for value in given:
            if value != parameter.default:
                raise InputError(
                    f"{parameter.name} = {shown(value)} is not implemented in {solver}. Leave it out."
                )
