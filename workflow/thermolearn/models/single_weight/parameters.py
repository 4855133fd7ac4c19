"""The single weight's parameters. Units: k = β = D = 1."""

import math
from collections.abc import Iterable

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Count, Parameter

RATE = Parameter("nu", "learning rate", high=1e4, symbol=r"$\nu$")
TIME = Parameter("t", "time", high=math.inf, default=math.inf, symbol="$t$")
TRAJECTORIES = Count("trajectories", "number of trajectories", low=2, high=10_000_000)


def check_settles(t: Iterable[float], anneal: Iterable[float]) -> None:
    if math.inf in t and (exponent := max(anneal)):
        raise InputError(
            f"anneal = {exponent:g} never settles, so t = inf has no value. Give finite times t."
        )
