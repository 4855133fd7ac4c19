"""What defines one cell of learning many classes, and the limits and estimated costs of its runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Automatic, Choice, Count, rounded
from thermolearn.learning import multiclass, teacher
from thermolearn.learning.parameters import NU, RUN, K, N
from thermolearn.models.online import parameters as online

ALGORITHM = Choice("algorithm", "learning algorithm", choices=multiclass.ALGORITHMS)
CLASSES = Count("classes", "number of classes", low=2, high=1000, short_name="classes", symbol="$C$")
TEMPERATURE = replace(online.TEMPERATURE, or_zero=False, description="The temperature of the weights' bath.")
FLIP = replace(
    teacher.FLIP,
    high=1 - 1 / CLASSES.high,
    symbol="$f$",
    description="The probability that another class's label is shown; at most 1 − 1/classes.",
)
SNR = Automatic(
    "snr",
    "squared length of a cluster's mean",
    low=1e-12,
    high=1000,
    default="teacher",
    short_name="signal-to-noise ratio",
    symbol=r"$\mathrm{snr}$",
    description="Each class is a cluster of white noise about a mean of this squared length. If left out, a "
    "teacher labels white noise.",
)
PARAMETERS = (ALGORITHM, CLASSES, K, NU, TEMPERATURE, FLIP, SNR)
RUN_PARAMETERS = (*PARAMETERS, N, RUN)

TEST_INPUTS = 10_000  # a run's error is measured on so many, with a standard error of at most 0.005
BLOCK_STEPS = 32  # a run takes so many steps at a time, within the span of their inputs
MAX_WEIGHTS, MAX_DAYS = 20_000_000, 30  # of one run


@dataclass(frozen=True)
class Task:
    """What is learnt, and by which algorithm. `snr` is None for a teacher."""

    algorithm: str
    classes: int
    flip: float = 0.0
    snr: float | None = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The task of a cell, from its values by name."""
        snr = None if values["snr"] == SNR.default else values["snr"]
        return cls(values["algorithm"], values["classes"], values["flip"], snr)

    @property
    def modes(self) -> int:
        """n = C − 1. The forces sum to zero over the classes, so the students' mean stays in equilibrium."""
        return self.classes - 1


def run_seconds(classes: int, n: int, t: Sequence[float]) -> float:
    """The time of one run on one core, to about a factor of two."""
    step = 3e-5 + 5e-7 * classes + n * (2.5e-8 + 1e-9 * classes)
    measurement = classes * (TEST_INPUTS * (1e-8 + 1e-10 * classes) + 3e-10 * n * classes)
    return n * max(t) * step + (len(t) + 3) * measurement


def run_megabytes(classes: int, n: int) -> float:
    """A few copies of the weights, of one block's inputs and of the fields of the test inputs."""
    return 8e-6 * (n * (6 * classes + 4 * BLOCK_STEPS) + 5 * TEST_INPUTS * classes)


def check_grid(values: Mapping[str, Sequence[Any]]) -> None:
    """Refuse a grid with a cell that cannot be computed. `values` has n and t if the cells are runs."""
    fewest, most, flip = min(values["classes"]), max(values["classes"]), max(values["flip"])
    if flip > rounded(1 - 1 / fewest):
        raise InputError(
            f"flip = {flip:.12g} shows each wrong label more often than the right one, "
            f"with classes = {fewest}. Keep flip at or below {fewest - 1}/{fewest}."
        )
    if "n" not in values:
        return
    smallest, largest, t = min(values["n"]), max(values["n"]), values["t"]
    if smallest < most:
        raise InputError(
            f"n = {smallest} inputs have no room for classes = {most} orthogonal directions. "
            "Use an n far above the number of classes."
        )
    if largest * most > MAX_WEIGHTS:
        raise InputError(
            f"n = {largest:,} with classes = {most} makes {largest * most:,} weights; "
            f"the limit is {MAX_WEIGHTS:,}. Use a smaller n."
        )
    if (days := run_seconds(most, largest, t) / 86_400) > MAX_DAYS:
        raise InputError(
            f"n = {largest:,} up to t = {max(t):g} takes about {days:.3g} days a run; "
            f"the limit is {MAX_DAYS}. Use a smaller n or t."
        )
