"""The ways in which a teacher is imperfect: flipped labels, noise on its field, and drifting weights.

A parameter that is declared here and listed in `TEACHER` is a field of `Teacher`, a keyword of the online
calls, a config key and a dimension of the results. What remains is to use it in the physics.
"""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, Self, cast

from thermolearn.core.parameter import Parameter

FLIP = Parameter(
    "flip",
    "probability that a label is flipped",
    high=0.5,
    default=0.0,
    short_name="flip probability",
    symbol="$p$",
)
FIELD_NOISE = Parameter(
    "field_noise",
    "standard deviation of the noise on the teacher's field",
    default=0.0,
    short_name="field noise",
    symbol=r"$\Delta$",
    description="The standard deviation of Gaussian noise on the teacher's field.",
)
DRIFT = Parameter(
    "drift",
    "relaxation rate of the drifting teacher",
    high=1e6,
    default=0.0,
    short_name="drift rate",
    symbol=r"$\gamma$",
    description="The rate at which the teacher forgets itself.",
)
LABEL_NOISE = (FLIP, FIELD_NOISE)  # the imperfections of a teacher whose weights are constant
TEACHER = (*LABEL_NOISE, DRIFT)

_NAMES, _DEFAULTS = [one.name for one in TEACHER], [one.default for one in TEACHER]
# A type checker cannot read fields from a list, so it is told to accept any.
_Values: Any = cast(Any, namedtuple)("_Values", _NAMES, defaults=_DEFAULTS)


class Teacher(_Values):
    """One value for each parameter in `TEACHER`, under its name. Compiled code takes it as it is."""

    __slots__ = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The teacher of a cell, from its values by name. A missing parameter takes its default."""
        return cls._make([values.get(one.name, one.default) for one in TEACHER])


PERFECT = Teacher()
