"""What defines one cell of online learning, for the theory, both simulators, the stages and the study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from thermolearn.core.errors import InputError
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.parameters import NU, RUN, K, N
from thermolearn.learning.schedule import QUENCH, SCHEDULE, Rows, Schedule
from thermolearn.learning.teacher import PERFECT, TEACHER, Teacher

PARAMETERS = (ALGORITHM, K, NU, *SCHEDULE, *TEACHER)
RUN_PARAMETERS = (*PARAMETERS, N, RUN)


@dataclass(frozen=True)
class Setup:
    """One value of each of the `PARAMETERS`, checked."""

    algorithm: Algorithm
    k: float
    nu: float
    schedule: Schedule = QUENCH
    teacher: Teacher = PERFECT
    temperature: float = 1.0
    Q0: float | None = None
    R0: float = 0.0

    @classmethod
    def of(cls, values: Mapping[str, Any], table: Rows = (), **more: Any) -> Self:
        """From a cell's values by name. `more` holds the fields that a subclass adds."""
        schedule, teacher = Schedule.of(values, table), Teacher.of(values)
        return cls(values["algorithm"], values["k"], values["nu"], schedule, teacher, **more)


EXACT_OUTPUTS = ("excess_heat_exact", "efficiency_exact", "exact_status")


def check_room_for_exact_outputs(algorithms: Any) -> None:
    """A formula's parameter may have the name of one, unless it is a dimension of the same result."""
    for name in ALGORITHM.axis(algorithms).coords:
        if name in EXACT_OUTPUTS:
            raise InputError(f"parameter {name!r} has the name of an output of exact_heat. Rename it.")
