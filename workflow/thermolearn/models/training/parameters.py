"""The parameters and the limits of training on a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import Automatic, Count, Parameter
from thermolearn.learning import multiclass
from thermolearn.learning.algorithm import NAMED, Algorithm, AlgorithmParameter
from thermolearn.learning.parameters import NU, TEMPERATURE, K
from thermolearn.learning.schedule import SCHEDULE

MAX_CLASSES = 1000
MAX_STEPS = 2_000_000  # of one pass; each takes at least 50 µs
MAX_MEGABYTES = 4000  # for the runs, beside the data
STEPS_PER_RELAXATION = 5  # the longest step is this share of 1/k
# A resolved value lies this many standard errors above 0. The cost needs more, since it is divided by.
COST_SIGMAS, INFORMATION_SIGMAS = 3, 2
_ARRAYS_OF_WEIGHTS = 16  # the weights, their forces, their noise at each halving, and temporaries
_ARRAYS_OF_COUNTS = 8  # the confusion matrices of two passes, and the jackknife's temporaries
_NAMES = tuple(dict.fromkeys([*multiclass.ALGORITHMS, *NAMED]))
SOFTMAX = Algorithm("softmax", "1 / (1 + exp(z))", builtin="softmax")  # the formula holds for two classes


@dataclass(frozen=True)
class _Algorithms(AlgorithmParameter):
    """The algorithms of two classes, and softmax. A formula's z is the label's field less its rival's."""

    def check(self, value: Any) -> Algorithm:
        value = value.item() if getattr(value, "ndim", None) == 0 else value
        if isinstance(value, str) and value.strip().lower() == "softmax":
            return SOFTMAX
        try:
            algorithm = super().check(value)
        except InputError:
            if isinstance(value, str) and value.strip().isalpha() and len(value) > 1:
                raise InputError(
                    f"algorithm = {shown(value)} is unknown. {suggestion(value, _NAMES)}"
                ) from None
            raise
        if not algorithm.builtin and algorithm.at(**dict.fromkeys(algorithm.dimensions, 1.0)).reads_Q:
            raise InputError(f"algorithm = {shown(algorithm.name)} reads Q. Training takes F of z alone.")
        return algorithm

    def allowed(self) -> str:
        return f"{', '.join(_NAMES)}, an Algorithm or a function"


@dataclass(frozen=True)
class _AutomaticCount(Automatic, Count):
    """A whole number, or None."""


ALGORITHM = _Algorithms("algorithm", "learning algorithm")
BATCH_SIZE = _AutomaticCount(
    "batch_size",
    "number of samples in a step",
    low=1,
    high=1_000_000,
    default="all",
    short_name="batch size",
    symbol="$B$",
    description="Every 1/N the force is renewed from this many training rows, drawn with replacement. "
    "If left out, all rows act at all times.",
)
DT = Automatic(
    "dt",
    "longest time step",
    low=1e-9,
    high=10,
    default="auto",
    short_name="time step",
    symbol=r"$\mathrm{d}t$",
    description="The longest time step on the whole training set. If left out, it is halved until its error "
    "is below the standard errors.",
)
TEST_SHARE = Parameter(
    "test_share",
    "share of each class that is set aside for the test",
    high=0.99,
    above=True,
    description="The share of each class that is set aside at random, if there is no test set of its own.",
)
DEFAULT_TEST_SHARE = TEST_SHARE.check(1 / 3)
OPTIONAL = (TEMPERATURE, BATCH_SIZE, DT)
PARAMETERS = (ALGORITHM, K, NU, *OPTIONAL, *SCHEDULE)


def megabytes(runs: int, classes: int, n: int, times: int, batch_size: int = 0) -> float:
    """The memory of one cell's runs, without the data."""
    batch = batch_size * (n + _ARRAYS_OF_COUNTS * classes)
    return 8e-6 * runs * (classes * (_ARRAYS_OF_WEIGHTS * n + _ARRAYS_OF_COUNTS * times * classes) + batch)


def check_steps(t: float, dt: float, reason: str, remedy: str) -> None:
    if t / dt > MAX_STEPS:
        raise InputError(
            f"t = {t:g} with {reason} takes {t / dt:.3g} steps; the limit is {MAX_STEPS:,}. "
            f"Use a shorter time{remedy}."
        )


def check_cells(
    values: Mapping[Parameter, Sequence[Any]], t: Sequence[float], runs: int, classes: int, rows: int, n: int
) -> None:
    """Refuse cells that contradict the data, or are too long or too large. `rows` are the training set's."""
    batch_size = 0 if BATCH_SIZE.default in values[BATCH_SIZE] else max(values[BATCH_SIZE])
    has_dt = DT.default not in values[DT]
    if batch_size > rows:
        raise InputError(
            f"batch_size = {batch_size:,} exceeds the {rows:,} training rows. Leave it out to use them all."
        )
    if batch_size and has_dt:
        raise InputError(f"dt = {min(values[DT]):g} has no use, since a mini-batch lasts 1/N. Leave it out.")
    if batch_size:
        check_steps(max(t), 1 / n, f"mini-batches and N = {n:,}", "")
    elif has_dt:
        check_steps(max(t), min(values[DT]), f"dt = {min(values[DT]):g}", " or a longer step")
    else:
        k = max(values[K])
        check_steps(max(t), 1 / (2 * STEPS_PER_RELAXATION * k), f"k = {k:g}", " or a lower k")
    if (needed := megabytes(runs, classes, n, len(t), batch_size)) > MAX_MEGABYTES:
        raise InputError(
            f"runs = {runs:,} with {classes:,} classes, N = {n:,} and {len(t):,} times need "
            f"{needed:,.0f} MB; the limit is {MAX_MEGABYTES:,}. Use fewer runs or times, or smaller batches."
        )
