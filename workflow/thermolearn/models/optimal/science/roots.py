"""All roots of a function on a grid."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.optimize import brentq, minimize_scalar


def roots(function: Callable[[float], float], grid: np.ndarray) -> list[float]:
    """Rising. The function may be NaN in places.

    Where the values turn back short of zero, the turning point joins the grid: two roots may flank it.
    """
    known = {float(x): function(x) for x in grid}
    y = np.array(list(known.values()))
    size, same = np.abs(y), y[:-2] * y[1:-1] > 0
    turns = (size[1:-1] < np.minimum(size[:-2], size[2:]) * (1 - 1e-6)) & same & (y[1:-1] * y[2:] > 0)
    for i in np.flatnonzero(turns):
        turn = minimize_scalar(
            lambda x, side=np.sign(y[i]): side * function(x),  # noqa: B008
            bounds=grid[[i, i + 2]],
            options={"xatol": 1e-8},
        ).x
        known[turn] = function(turn)
    x, y = np.array(sorted(known.items())).T
    found = list(x[y == 0])
    for i in np.flatnonzero(y[:-1] * y[1:] < 0):
        with suppress(ValueError):  # it met a NaN
            found.append(brentq(function, x[i], x[i + 1], xtol=1e-14, disp=False))
    return sorted(found)
