"""The three measures of what learning costs, with the names of their variables and the words for them.

Each cost is the gain in I_G plus an entropy production, and each efficiency the information gained over it.
"""

from collections.abc import Container
from typing import NamedTuple

from thermolearn.core.parameter import Choice


class Measure(NamedTuple):
    """`name` is the value of the key `measure`, and `suffix` that of the quantities derived from the cost.

    `adjective` stands before "efficiency" or "cost" in a label, and `phrase` follows "with" in a caption.
    The path has a variable for its whole cost, and none for a heat or a production.
    """

    name: str
    efficiency: str
    heat: str | None
    production: str | None
    suffix: str
    adjective: str
    phrase: str


EXACT = Measure(
    "exact", "efficiency", "excess_heat", "nonadiabatic_entropy", "", "true", "the true excess heat (36)"
)
CLOSURE = Measure(
    "closure",
    "efficiency_closure",
    "excess_heat_closure",
    "nonadiabatic_entropy_closure",
    "_closure",
    "closure",
    "the excess heat in the paper's Gaussian closure (108), an approximation",
)
PATH = Measure(
    "path",
    "path_efficiency",
    None,
    None,
    "_path",
    "path",
    "the path cost, the least with which a Gaussian weight can take the same path",
)
MEASURES = {measure.name: measure for measure in (EXACT, CLOSURE, PATH)}

MEASURE = Choice(
    "measure",
    "measure of the cost",
    default=EXACT.name,
    choices=tuple(MEASURES),
    description="The cost in the efficiency: the true one, the Gaussian closure's, or the path cost.",
)


def first_available(variables: Container[object], wanted: str | None = None) -> Measure:
    """The wanted measure, or by default the true one. If its efficiency is not among the variables, the
    path's, and failing that the closure's."""
    choices = (MEASURES[MEASURE.check(wanted or EXACT.name)], PATH)
    return next((one for one in choices if one.efficiency in variables), CLOSURE)
