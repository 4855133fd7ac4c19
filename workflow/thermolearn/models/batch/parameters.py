"""The parameters of batch learning, and the size and cost of a run."""

from collections.abc import Iterable

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Parameter
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.parameters import TEMPERATURE
from thermolearn.learning.teacher import LABEL_NOISE

ALPHA = Parameter(
    "alpha",
    "stored samples per weight",
    above=True,
    high=1e9,
    short_name="samples per weight",
    symbol=r"$\alpha$",
)
CONDITIONS = (*LABEL_NOISE, TEMPERATURE)
MAX_MEGABYTES = 4000


def check_potential(algorithms: Iterable[Algorithm]) -> None:
    """Refuse an algorithm whose force is no gradient."""
    for algorithm in algorithms:
        if algorithm.reads_Q:
            raise InputError(
                f"algorithm = {algorithm.name!r} reads Q, so its force has no potential and its weights no "
                "equilibrium. Use a formula in z alone, or simulate it."
            )


def sample_count(n: int, alpha: float) -> int:
    """P = αN, to the nearest whole number; a tie goes to the even one, as online and in the duality."""
    return round(alpha * n)


def megabytes(n: int, alpha: float) -> float:
    """A run's memory: one bit an input, and a few numbers for each sample and weight."""
    return 1e-6 * (sample_count(n, alpha) * ((n + 7) // 8 + 48) + 64 * n)


def seconds(n: int, alpha: float, steps: float) -> float:
    """A run's time, for the planner. The coefficients are nanoseconds for each byte, sample and weight."""
    return 5e-4 + steps * 1e-9 * (sample_count(n, alpha) * (n / 8 + 25) + 80 * n)


def check_run(n: Iterable[int], alpha: Iterable[float]) -> None:
    """Refuse a grid whose smallest run has no sample, or whose largest cannot be held."""
    n, alpha = sorted(n), sorted(alpha)
    if sample_count(n[0], alpha[0]) == 0:
        raise InputError(f"alpha = {alpha[0]:g} with n = {n[0]:,} stores no sample. Raise alpha or n.")
    if (needed := megabytes(n[-1], alpha[-1])) > MAX_MEGABYTES:
        raise InputError(
            f"n = {n[-1]:,} with alpha = {alpha[-1]:g} needs {needed / 1000:,.1f} GB a run; "
            f"the limit is {MAX_MEGABYTES / 1000:g} GB. Lower n or alpha."
        )
