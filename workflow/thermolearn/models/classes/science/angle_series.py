"""A smooth function of an angle from 0 to π/2 as a Chebyshev series, which is quick to evaluate."""

import math
from collections.abc import Callable

from numpy.polynomial import chebyshev


def interpolated(function: Callable[[float], float], degree: int) -> Callable[[float], float]:
    """The series through degree + 1 values of the function. None is taken at either end of the range."""
    places = chebyshev.chebpts1(degree + 1)
    values = [function(math.pi / 4 * (1 + place)) for place in places]
    first, *others = chebyshev.chebfit(places, values, degree).tolist()

    def series(angle: float) -> float:
        place, last, before = 4 * angle / math.pi - 1, 0.0, 0.0
        for term in reversed(others):  # Clenshaw's recurrence; NumPy's is five times slower for one number
            last, before = term + 2 * place * last - before, last
        return first + place * last - before

    return series
