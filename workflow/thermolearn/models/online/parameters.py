"""What defines one cell of online learning, for the theory, both simulators, the stages and the study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Automatic, Choice, Parameter
from thermolearn.core.signature import Argument
from thermolearn.learning import parameters as shared
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.parameters import BATCH_SIZE, NU, RUN, N
from thermolearn.learning.schedule import QUENCH, SCHEDULE, Rows, Schedule
from thermolearn.learning.teacher import PERFECT, TEACHER, Teacher

K = replace(shared.K, or_zero=True)
_LEAST_VARIANCE = 1e-12  # of Q0: a smaller V = Q0 − R0² would have under four good digits

# Every table of a study on a file's rows has this coordinate, so that none is taken for the rows' own labels.
LABELLED_BY = Choice("labelled_by", "source of the rows' labels, a new one in each run", symbol="labels")
RANDOM_TEACHER = "random teacher"

TEMPERATURE = replace(
    shared.TEMPERATURE,
    or_zero=True,
    description="The temperature of the weights' bath. At 0 there is no thermal noise.",
)
Q0 = Automatic(
    "Q0",
    "mean square weight at the start",
    low=1e-12,
    default="equilibrium",
    short_name="initial size",
    symbol="$Q_0$",
    description="Q at the start. If left out it is temperature/k, so it is needed where either is 0.",
)
R0 = Parameter(
    "R0",
    "overlap of weights and teacher at the start",
    low=-1e6,
    high=1e6,
    default=0.0,
    short_name="initial overlap",
    symbol="$R_0$",
    description="R at the start. Its square is below Q0.",
)
CONDITIONS = (TEMPERATURE, Q0, R0)
SPECTRUM = Argument(
    "spectrum",
    "numbers, or None",
    "The eigenvalues of the covariance of Gaussian inputs, each of equal weight. It is never a dimension.",
)

PARAMETERS = (ALGORITHM, K, NU, *SCHEDULE, *TEACHER, *CONDITIONS, BATCH_SIZE)
RUN_PARAMETERS = (*PARAMETERS, N, RUN)


@dataclass(frozen=True)
class Setup:
    """One value of each of the `PARAMETERS`, checked. Q0 is None for the Q of equilibrium."""

    algorithm: Algorithm
    k: float
    nu: float
    schedule: Schedule = QUENCH
    teacher: Teacher = PERFECT
    temperature: float = 1.0
    Q0: float | None = None
    R0: float = 0.0
    batch_size: int = 1

    @classmethod
    def of(cls, values: Mapping[str, Any], table: Rows = (), **more: Any) -> Self:
        """From a cell's values by name. `more` holds the fields that a subclass adds."""
        schedule, teacher = Schedule.of(values, table), Teacher.of(values)
        optional = {one.name: values.get(one.name, one.default) for one in (*CONDITIONS, BATCH_SIZE)}
        if optional[Q0.name] == Q0.default:
            optional[Q0.name] = None
        return cls(values["algorithm"], values["k"], values["nu"], schedule, teacher, **optional, **more)

    def off_default(self) -> set[str]:
        """The names of the `PARAMETERS` that are not at a default."""
        values = vars(self) | vars(self.schedule) | self.teacher._asdict()
        return {one.name for one in PARAMETERS if values[one.name] not in (None, one.default)}


def check_start(values: Mapping[str, Sequence[Any]]) -> None:
    """Refuse a grid in which some cell has no start. `values` has those of k and the `CONDITIONS`."""
    k, temperature, overlap = values[K.name], values[TEMPERATURE.name], max(values[R0.name], key=abs)
    if Q0.default not in values[Q0.name]:
        smallest, origin = min(values[Q0.name]), "Q0"
    elif min(k) > 0 and min(temperature) > 0:
        smallest, origin = min(temperature) / max(k), "Q0 = temperature/k"
    else:
        name = K.name if min(k) == 0 else TEMPERATURE.name
        raise InputError(f"{name} = 0 has no equilibrium to start from. Give Q0, such as Q0 = 1.")
    if overlap**2 >= smallest * (1 - _LEAST_VARIANCE):
        raise InputError(
            f"R0 = {overlap:g} is more than weights with {origin} = {smallest:g} can have. "
            f"Keep |R0| below {math.sqrt(smallest):g}, or give a larger Q0."
        )
