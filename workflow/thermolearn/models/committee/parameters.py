"""What defines one cell of a committee machine, and the limits on it."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import MAX_VALUES, Automatic, Axis, Choice, Count, Parameter
from thermolearn.learning import measures
from thermolearn.learning import parameters as shared
from thermolearn.learning.measures import CLOSURE, EXACT, PATH
from thermolearn.learning.parameters import BATCH_SIZE, RUN, N
from thermolearn.learning.schedule import ANNEAL, RAMP, SCHEDULE, Rows, Schedule

MAX_UNITS = 32
MAX_DAYS = 30
MATCHED = "matched"
GRADING = 0.01  # of R0, between the seeds of neighbouring students
# More students than this, each with a teacher of its own, start alike: none is spare, and the equations of
# units that all differ take a time that grows as the fourth power of their number.
MOST_GRADED = 8


@dataclass(frozen=True)
class _Teachers(Count):
    """A number, or the word for as many as there are students, which lets an axis run along K = M."""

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
    choices=("erf", "relu", "linear"),
    description="The hidden units' activation: erf(x/√2), max(x, 0), or x.",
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
TEMPERATURE = replace(shared.TEMPERATURE, or_zero=True, high=1e6)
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
# Long-time values have a limit as the seed vanishes. A course has none, since it would wait for ever.
FINAL_R0 = replace(
    Automatic(**vars(R0)),
    default="vanishing",
    description=f"{R0.description} If it is left out, long-time values are those of a vanishing seed, "
    f"and courses and runs start from {R0.default}.",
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
SECOND_LAYER = Choice(
    "second_layer",
    "whether the student's second layer learns",
    default="fixed",
    choices=("fixed", "trained"),
    short_name="second layer",
    description="The student's second layer stays at v0, or is trained like the first.",
)
V0 = Parameter(
    "v0",
    "start of each weight of the student's second layer",
    low=-100,
    high=100,
    default=1.0,
    short_name="second layer's start",
    symbol="$v_0$",
)
TEACHER_WEIGHTS = Parameter(
    "teacher_weights",
    "size of each weight of the teacher's second layer",
    low=0.01,
    high=100,
    default=1.0,
    short_name="teacher's weights",
    symbol="$u$",
)
START = Choice(
    "start",
    "how the seed is shared among the units",
    default="graded",
    choices=("graded", "plain"),
    description="A graded seed tells all units apart. A plain one does not, and can end on a saddle.",
)
ERROR = Parameter(
    "error", "required final error", low=1e-8, high=1e6, short_name="final error", symbol=r"$\epsilon$"
)
MEASURE = replace(measures.MEASURE, default=PATH.name)

PARAMETERS = (
    *(ACTIVATION, STUDENTS, TEACHERS, K, NU, TEMPERATURE, OUTPUT_NOISE, R0, Q0, PAIR_SEED, BATCH_SIZE),
    *(SECOND_LAYER, V0, TEACHER_WEIGHTS, START, *SCHEDULE),
)
FINAL_PARAMETERS = tuple(FINAL_R0 if one is R0 else one for one in PARAMETERS)
TUNED_BY = tuple(ERROR if one is NU else one for one in FINAL_PARAMETERS)  # all that a tuned rate depends on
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
    R0: Any  # a number, or the word for a vanishing seed
    Q0: float
    pair_seed: float
    batch_size: int = 1
    second_layer: str = "fixed"
    v0: float = 1.0
    teacher_weights: float = 1.0
    start: str = "graded"
    ramp: float = 0.0
    anneal: float = 0.0
    anneal_time: float = 1.0
    table: Rows = ()

    @classmethod
    def of(cls, cell: Mapping[str, Any], table: Rows = ()) -> Self:
        """From a cell's values by name."""
        values = {field.name: cell[field.name] for field in fields(cls) if field.name != "table"}
        values["teachers"] = count_teachers(cell["students"], cell["teachers"])
        if cell["Q0"] == Q0.default:
            values["Q0"] = cell["temperature"] / cell["k"]
        return cls(**values, table=table)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.ramp, self.anneal, self.anneal_time, self.table)

    def at_constant_rate(self, factor: float) -> Self:
        """The quench to this multiple of the rate."""
        return replace(self, nu=self.nu * factor, ramp=0.0, anneal=0.0, table=())

    def at_final_rate(self) -> Self:
        """The quench to the rate at which the schedule ends, unless it anneals."""
        return self.at_constant_rate(self.table[-1][1] if self.table else 1.0)

    @property
    def is_trained(self) -> bool:
        return self.second_layer == "trained"

    @property
    def is_graded(self) -> bool:
        return is_graded(self.start, self.students, self.teachers)

    @property
    def is_regression(self) -> bool:
        return is_regression(self.activation, self.students, self.teachers, self.second_layer)

    @property
    def has_closure(self) -> bool:
        """The closure refers to the path's end, so it needs one rate, and it knows only the first layer."""
        return self.has_equilibrium and not self.is_trained and is_quench(self.ramp, self.anneal, self.table)

    @property
    def has_vanishing_seed(self) -> bool:
        return FINAL_R0.default == self.R0

    @property
    def seed(self) -> float:
        """R0 as a number."""
        return 0.0 if self.has_vanishing_seed else self.R0

    @property
    def has_equilibrium(self) -> bool:
        """Whether the weights have an equilibrium. Without one, entropy and excess heat are undefined."""
        return self.k > 0 and self.temperature > 0

    @property
    def noiseless(self) -> bool:
        """Whether nothing keeps the student from learning its teacher exactly."""
        return self.k == self.temperature == self.output_noise == 0


def is_graded(start: str, students: int, teachers: int) -> bool:
    return start == "graded" and not students == teachers > MOST_GRADED


def is_regression(activation: str, students: int, teachers: Any, second_layer: str) -> bool:
    """Whether the network is one linear unit, which alone has the true heat."""
    is_one_unit = students == count_teachers(students, teachers) == 1
    return is_one_unit and activation == "linear" and second_layer == "fixed"


def is_quench(ramp: float, anneal: float, table: Rows) -> bool:
    return not (ramp or anneal) and len({factor for _, factor in table}) <= 1


def seed_pattern(students: int, teachers: int, graded: bool) -> np.ndarray:
    """R/R0 at the start. Graded seeds have the mean 1, but for spare units, which get ½, ⅓ and so on."""
    if not graded:
        return np.eye(students, teachers)
    pattern, matched = np.zeros((students, teachers)), min(students, teachers)
    for j in range(max(students, teachers)):
        share = 1 + GRADING * ((matched - 1) / 2 - j) if j < matched else 1 / (j - matched + 2)
        pattern[j % students, j % teachers] = share
    return pattern


def networks(axes: Mapping[str, tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """The arguments of `is_regression` for each network of a grid."""
    return itertools.product(*(axes[name] for name in ("activation", "students", "teachers", "second_layer")))


def count_teachers(students: int, teachers: Any) -> int:
    """M, where `teachers` is a number or the word `matched`."""
    return students if teachers == MATCHED else teachers


def largest(students: tuple[int, ...], teachers: tuple[Any, ...]) -> tuple[int, int]:
    """The most students and teachers on these axes. Matrices are padded to that size."""
    return max(students), max(count_teachers(max(students), count) for count in teachers)


def run_seconds(students: int, teachers: Any, n: int, t: Any, batch_size: int) -> float:
    """The time of one simulated run on one core, from measured costs, to about a factor of two."""
    M = count_teachers(students, teachers)
    sample = (1.7e-10 * n + 9e-8) * students + (3e-11 * n + 2e-8) * M
    return 1e-3 + (n * max(t) * batch_size + (8 + students + M) * len(t)) * sample


def check_grid(axes: Mapping[str, tuple[Any, ...]]) -> None:
    """Refuse a grid in which some cell has no start, or which is too large. `t` and `n` may be absent."""
    if "t" not in axes and any(axes[ANNEAL.name]):
        raise InputError("anneal takes the rate to 0, where all is forgotten. Read it at finite times t.")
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
    n, batch_size = max(axes["n"]), max(axes["batch_size"])
    if (days := run_seconds(students, teachers, n, axes["t"], batch_size) / 86_400) > MAX_DAYS:
        batches, keys = (
            (f" with batch_size = {batch_size:,}", "n, t or batch_size") if batch_size > 1 else ("", "n or t")
        )
        raise InputError(
            f"n = {n:,} up to t = {max(axes['t']):g}{batches} takes about {days:.3g} days a run; "
            f"the limit is {MAX_DAYS}. Use a smaller {keys}."
        )


def check_measure(measure: str, axes: Mapping[str, tuple[Any, ...]], table: Rows) -> None:
    """Refuse to rank rates by a cost that some cell does not have."""
    if measure == EXACT.name and not all(itertools.starmap(is_regression, networks(axes))):
        needs = "activation = linear, students = teachers = 1 and a fixed second layer"
    elif measure == CLOSURE.name and (
        "trained" in axes["second_layer"] or not is_quench(max(axes[RAMP.name]), 0, table)
    ):
        needs = "a fixed second layer and a constant rate"
    else:
        return
    raise InputError(f"measure = {measure} needs {needs}. Use measure = {PATH.name}.")


def _check_starts(axes: Mapping[str, tuple[Any, ...]]) -> None:
    """Refuse a cell that has no Q0, or whose seeds would make V = Q − RRᵀ singular at the start."""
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
    seed = 0 if FINAL_R0.default in axes["R0"] else max(axes["R0"])
    pair_seed = max(axes["pair_seed"])
    if pair_seed and min(axes["students"]) < 2:
        raise InputError(f"pair_seed = {pair_seed:g} needs two students. Use students ≥ 2, or pair_seed = 0.")
    sizes = [
        (K, count_teachers(K, M)) for K, M in itertools.product(set(axes["students"]), set(axes["teachers"]))
    ]
    patterns = (
        seed_pattern(*size, is_graded(start, *size)) for size in sizes for start in set(axes["start"])
    )
    norm = max(np.linalg.norm(pattern, 2) for pattern in patterns)
    if seed >= (most := math.sqrt(min(starts) * (1 - pair_seed)) / norm):
        raise InputError(
            f"R0 = {seed:g} is more than weights with Q0 = {min(starts):g} can overlap a teacher. "
            f"Use R0 below {most:g}, or a larger Q0{', or start = plain' if norm > 1 else ''}."
        )
