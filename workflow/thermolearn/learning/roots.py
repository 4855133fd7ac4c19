"""All roots of a function of one variable: bracket them on a grid, and refine each by Brent's method."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy.optimize import brentq, minimize_scalar

_PLATEAU = 1e-6  # values that differ by less than this share are level, and have no turning point
_BESIDE = 1e-3  # this share of a step from a root, the sign of the function is plain
_ROOT_TOLERANCE = 1e-14  # close to rounding


def roots(function: Callable[[float], float], grid: np.ndarray, xtol: float = _ROOT_TOLERANCE) -> list[float]:
    """The roots in rising order. The function may be NaN in places.

    Where the values turn back short of zero, the turning point joins the grid: two roots may flank it.
    """
    known = {float(x): function(x) for x in grid}
    y = np.array(list(known.values()))
    size = np.abs(y)
    keeps_sign = (y[:-2] * y[1:-1] > 0) & (y[1:-1] * y[2:] > 0)
    turns = keeps_sign & (size[1:-1] < np.minimum(size[:-2], size[2:]) * (1 - _PLATEAU))
    for i in np.flatnonzero(turns):
        turn = minimize_scalar(
            lambda x, side=np.sign(y[i]): side * function(x),  # noqa: B008
            bounds=grid[[i, i + 2]],
            options={"xatol": math.sqrt(xtol)},  # the function is quadratic there
        ).x
        known[turn] = function(turn)
    for root in grid[y == 0]:  # it would hide another root in the step on either side
        for beside in np.clip(root + _BESIDE * np.diff(grid).min() * np.array([-1, 1]), grid[0], grid[-1]):
            known[beside] = function(beside)
    x, y = np.array(sorted(known.items())).T
    found = list(x[y == 0])
    for i in np.flatnonzero(y[:-1] * y[1:] < 0):
        with suppress(ValueError):  # the function is NaN within this bracket
            found.append(brentq(function, x[i], x[i + 1], xtol=xtol, disp=False))
    return sorted(found)
