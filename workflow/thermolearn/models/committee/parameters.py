"""What defines one cell of a committee machine, and the limits on it."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import MAX_VALUES, Automatic, Axis, Choice, Count, Parameter
from thermolearn.learning import parameters as shared
from thermolearn.learning.parameters import RUN, N

MAX_UNITS = 32
MAX_DAYS = 30
MATCHED = "matched"


@dataclass(frozen=True)
class _Teachers(Count):
    """A number, or the word for as many as there are students. So an axis can run along K = M."""

    def check(self, value: Any) -> Any:
        return MATCHED if isinstance(value, str) and value == MATCHED else super().check(value)

    def allowed(self) -> str:
        return f"{super().allowed()}, or {MATCHED}"

    def axis(self, given: Any) -> Axis:
        axis = super().axis(given)
        if MATCHED in axis.values and len(set(axis.values)) > 1:
            raise InputError(
                f"{self.name} = {shown(given)} mixes {MATCHED} with numbers. Use one or the other."
            )
        return axis


ACTIVATION = Choice(
    "activation",
    "activation function of the hidden units",
    choices=("erf", "relu"),
    description="The hidden units' activation: erf(x/√2), or max(x, 0).",
)
STUDENTS = Count(
    "students",
    "number of hidden units of the student",
    low=1,
    high=MAX_UNITS,
    short_name="students",
    symbol="$K$",
)
TEACHERS = _Teachers(
    "teachers",
    "number of hidden units of the teacher",
    low=1,
    high=MAX_UNITS,
    short_name="teachers",
    symbol="$M$",
    description=f"The number of hidden units of the teacher; {MATCHED} means as many as the student has.",
)
K = replace(shared.K, or_zero=True, high=1e6)
NU = replace(shared.NU, long_name="learning rate", high=1e3, symbol=r"$\nu$")
TEMPERATURE = Parameter(
    "temperature",
    "temperature of the bath",
    low=1e-12,
    high=1e6,
    or_zero=True,
    default=1.0,
    short_name="temperature",
    symbol=r"$\theta$",
)
OUTPUT_NOISE = Parameter(
    "output_noise",
    "standard deviation of the noise on the teacher's output",
    high=1e3,
    default=0.0,
    short_name="output noise",
    symbol=r"$\sigma$",
)
R0 = Parameter(
    "R0",
    "overlap of each student with its own teacher at the start",
    high=1e3,
    default=0.01,
    short_name="seed",
    symbol="$R_0$",
    description="The overlap of student i with teacher i at the start. At 0 the theory stays on its plateau.",
)
Q0 = Automatic(
    "Q0",
    "mean square weight at the start",
    low=1e-12,
    default="equilibrium",
    short_name="start",
    symbol="$Q_0$",
    description="The mean square weight at the start; that of equilibrium, temperature/k, if left out.",
)
PAIR_SEED = Parameter(
    "pair_seed",
    "anticorrelation of the last two students at the start",
    high=0.99,
    default=0.0,
    short_name="pair seed",
    symbol="$c_0$",
    description="The last two students start with the overlap −pair_seed·Q0, so that they can pair.",
)

PARAMETERS = (ACTIVATION, STUDENTS, TEACHERS, K, NU, TEMPERATURE, OUTPUT_NOISE, R0, Q0, PAIR_SEED)
RUN_PARAMETERS = (*PARAMETERS, N, RUN)


@dataclass(frozen=True)
class Setup:
    """One value of each of the `PARAMETERS`, with the number of teachers and Q0 filled in."""

    activation: str
    students: int
    teachers: int
    k: float
    nu: float
    temperature: float
    output_noise: float
    R0: float
    Q0: float
    pair_seed: float

    @classmethod
    def of(cls, cell: Mapping[str, Any]) -> Self:
        values = {field.name: cell[field.name] for field in fields(cls)}
        values["teachers"] = count_teachers(cell["students"], cell["teachers"])
        if cell["Q0"] == Q0.default:
            values["Q0"] = cell["temperature"] / cell["k"]
        return cls(**values)

    @property
    def has_equilibrium(self) -> bool:
        """Without one, entropy and excess heat are undefined."""
        return self.k > 0 and self.temperature > 0

    @property
    def noiseless(self) -> bool:
        """Whether nothing keeps the student from learning its teacher exactly."""
        return self.k == self.temperature == self.output_noise == 0


def count_teachers(students: int, teachers: Any) -> int:
    return students if teachers == MATCHED else teachers


def largest(students: tuple[int, ...], teachers: tuple[Any, ...]) -> tuple[int, int]:
    """The most students and teachers on these axes. Matrices are padded to that size."""
    return max(students), max(count_teachers(max(students), count) for count in teachers)


def run_seconds(students: int, teachers: Any, n: int, t: Any) -> float:
    """One simulated run on one core, to about a factor of two."""
    M = count_teachers(students, teachers)
    step = (1.7e-10 * n + 9e-8) * students + (3e-11 * n + 2e-8) * M
    return 1e-3 + (n * max(t) + (8 + students + M) * len(t)) * step


def check_grid(axes: Mapping[str, tuple[Any, ...]]) -> None:
    """Refuse a grid in which some cell has no start, or which is too large. `t` and `n` may be absent."""
    _check_starts(axes)
    students, teachers = largest(axes["students"], axes["teachers"])
    values = math.prod(map(len, axes.values())) * students * max(students, teachers)
    if values > MAX_VALUES:
        raise InputError(
            f"with students = {students} and teachers = {teachers} a matrix has {values:,} values over this "
            f"grid; the limit is {MAX_VALUES:,}. Use fewer points or times."
        )
    if "n" not in axes:
        return
    if (n := min(axes["n"])) < teachers:
        raise InputError(f"n = {n} has no room for {teachers} orthogonal teachers. Use n ≥ {teachers}.")
    if (days := run_seconds(students, teachers, max(axes["n"]), axes["t"]) / 86_400) > MAX_DAYS:
        raise InputError(
            f"n = {max(axes['n']):,} up to t = {max(axes['t']):g} takes about {days:.3g} days a run; "
            f"the limit is {MAX_DAYS}. Use a smaller n or t."
        )


def _check_starts(axes: Mapping[str, tuple[Any, ...]]) -> None:
    starts = [one for one in axes["Q0"] if one != Q0.default]
    if Q0.default in axes["Q0"]:
        extremes = ((min(axes[name]), max(axes[name])) for name in ("k", "temperature"))
        for k, temperature in itertools.product(*extremes):
            if not (k and Q0.low <= temperature / k <= Q0.high):
                raise InputError(
                    f"k = {k:g} and temperature = {temperature:g} have no equilibrium to start from, with "
                    f"temperature/k from {Q0.low:g} to {Q0.high:g}. Give Q0, such as 0.5."
                )
            starts.append(temperature / k)
    seed, pair_seed = max(axes["R0"]), max(axes["pair_seed"])
    if pair_seed and min(axes["students"]) < 2:
        raise InputError(f"pair_seed = {pair_seed:g} needs two students. Use students ≥ 2, or pair_seed = 0.")
    if seed >= (most := math.sqrt(min(starts) * (1 - pair_seed))):
        raise InputError(
            f"R0 = {seed:g} is more than weights with Q0 = {min(starts):g} can overlap a teacher. "
            f"Use R0 below {most:g}, or a larger Q0."
        )
