"""What each analysis of p patterns of N entries costs, and the refusal of those that cost too much."""

import math
from collections.abc import Sequence

import numpy as np

from thermolearn.core.errors import InputError
from thermolearn.models.dual_perceptron.parameters import (
    MAX_DEFAULT_SAMPLED_RANK,
    MAX_N,
    MAX_P,
    MAX_WHOLE,
    is_large,
)
from thermolearn.models.dual_perceptron.science.counting import count_domains
from thermolearn.models.dual_perceptron.science.geometry import (
    MAX_DOMAINS,
    arrangement_size,
    check_enumeration,
    homogeneous,
)
from thermolearn.study.data import Data

MAX_SECONDS = 3600  # a longer estimate of the information is refused
SMALL = 100_000  # patterns with no more numbers than this are never refused for their time
COPIES = 12  # an analysis that takes the patterns whole holds this many copies of them at its peak
_FIRST_FEW = 200  # the rank of this many patterns is quick to find, and often shows too many domains


def seconds(analysis: str, patterns: Data, draws: int) -> float:
    """Factorisations and Monte Carlo take pN² operations. The information repeats them for each draw."""
    p, n = patterns.shape
    per_draw, separability = (3e-8, 3e-7) if min(p, n) <= MAX_DEFAULT_SAMPLED_RANK else (5e-9, 2e-8)
    width = min(p, n)
    return (
        {"information": per_draw * draws, "separability": separability, "rank": 5e-10}[analysis]
        * p
        * n
        * width
    )


def megabytes(patterns: Data) -> float:
    """A large set is held as it is stored and as floats, beside a few blocks."""
    return (2 if is_large(*patterns.shape) else COPIES) * 8e-6 * math.prod(patterns.shape)


def check(analyses: Sequence[str], list_domains: bool, patterns: Data, draws: int) -> None:
    p, n = patterns.shape
    size = f"{p:,} patterns of {n:,} entries"
    if n > MAX_N:
        raise InputError(f"these are {size}; the limit is {MAX_N:,} entries. Choose some with `columns`.")
    if is_large(p, n) and (analyses or list_domains):
        bits = min(p, 1 + (n - 1) * math.log2(math.e * p / max(n - 1, 1)))  # Cover's count is below this
        costs = [f"list_domains (up to 2^{bits:,.0f} domains)"] * list_domains + [
            f"{name} (about {_duration(seconds(name, patterns, draws))} and {COPIES * 8e-9 * p * n:.2g} GB)"
            for name in analyses
        ]
        keys = ["list_domains: false"] * list_domains
        keys += [f"{name}: false" for name in analyses]
        raise InputError(
            f"{size} are too many for {', '.join(costs)}; the limit is {MAX_P:,} patterns and {MAX_WHOLE:,} "
            f"numbers. Set {', '.join(keys)}, or use a part of the file."
        )
    cost = seconds("information", patterns, draws)
    if "information" in analyses and p * n > SMALL and cost > MAX_SECONDS:
        raise InputError(
            f"information would take about {_duration(cost)} for {size} with draws = {draws:,}; the limit is "
            f"an hour. Set draws: {int(draws * MAX_SECONDS / cost)} or fewer, or information: false."
        )


def check_listing(patterns: Data, threshold: str) -> None:
    planes = homogeneous(np.asarray(patterns), threshold)
    p, n = planes.shape
    if planes.size > SMALL and arrangement_size(planes[:_FIRST_FEW]).bound > MAX_DOMAINS:
        bound = count_domains(n, p)  # a few patterns make too many, so the rank of all is not needed
    else:
        bound = arrangement_size(planes).bound
    check_enumeration(bound, p, "Set list_domains: false to estimate the information by sampling.")


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} h" if seconds >= 3600 else f"{math.ceil(seconds / 60)} min"
