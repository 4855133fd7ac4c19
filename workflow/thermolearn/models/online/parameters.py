"""What defines one cell of online learning, for the theory, both simulators, the stages and the study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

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
