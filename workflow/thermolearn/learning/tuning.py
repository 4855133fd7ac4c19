"""Tune a learner's rate to a required error, and choose among the rates that give it.

`rates_for_error` scans a grid of rates, and refines each crossing by Brent's method. The model evaluates its
costs at those rates, and `most_efficient` then makes one cell's results and status of them.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from thermolearn.learning.roots import roots
from thermolearn.learning.statuses import SEVERAL_RATES, TUNED, UNREACHABLE

_RATE_DIGITS = 10  # a rate enters the seeds of its runs, so it keeps only digits on which processors agree
# Brent's method also converges on a jump of the error. A crossing counts only if it meets the required error
# to this share, which leaves room for a model's own error of integration.
_ERROR_RTOL = 1e-6


def rates_for_error(
    error_at: Callable[[float], float], error: float, grid: np.ndarray, rtol: float = 1e-11
) -> list[float]:
    """Every rate within the span of the positive, rising `grid` at which `error_at` gives the error.

    `error_at` is NaN where the learner has no final error. Two rates within one step of the grid are found if
    the error turns back between its neighbours. `rtol` is the relative precision of the rates; raise it where
    `error_at` is slow and has fewer digits.
    """

    @cache
    def mismatch(log_rate: float) -> float:
        return error_at(math.exp(log_rate)) / error - 1

    crossings = roots(mismatch, np.log(grid), rtol)
    return distinct_rates(math.exp(x) for x in crossings if abs(mismatch(x)) < max(_ERROR_RTOL, 10 * rtol))


def distinct_rates(rates: Iterable[float]) -> list[float]:
    """The rates rounded to ten digits, in rising order."""
    return sorted({float(f"{rate:.{_RATE_DIGITS}g}") for rate in rates})


def most_efficient(
    rows: Sequence[Mapping[str, Any]], efficiency: str, missing: Mapping[str, Any], of_other: Iterable[str]
) -> dict[str, Any]:
    """One cell's results, from a row of results for each rate that gives the error.

    A row's `status` is `tuned`, or says why it has no value of the variable `efficiency`. Such a row never
    wins over one that has. The variables `of_other` are also given for the next best row, with the prefix
    `other_`. `missing` stands in where there is no row.
    """
    ranked = sorted(rows, key=lambda row: -row[efficiency] if row["status"] == TUNED else math.inf)
    nothing = {**missing, "status": UNREACHABLE}
    best, other, *_ = *ranked, nothing, nothing
    status = SEVERAL_RATES if len(rows) > 1 and best["status"] == TUNED else best["status"]
    return {**best, "status": status} | {f"other_{name}": other[name] for name in of_other}
