"""The parameters of the mean force's measurement."""

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Count

TEACHERS = Count("teachers", "number of random teachers", low=2, high=1_000_000)
SAMPLES = Count("samples", "number of inputs for each teacher", low=1, high=10_000_000)
MAX_MEGABYTES = 4000


def megabytes(n: int, samples: int) -> float:
    return 1e-6 * (samples * (n / 8 + 24) + 64 * n)


def check_memory(n: int, samples: int) -> None:
    if (needed := megabytes(n, samples)) > MAX_MEGABYTES:
        raise InputError(
            f"n = {n:,} with samples = {samples:,} needs {needed / 1000:,.1f} GB; the limit is "
            f"{MAX_MEGABYTES / 1000:g} GB. Use fewer samples and more teachers."
        )
