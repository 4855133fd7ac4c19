"""SciPy's coefficients of DOP853, Dormand and Prince's explicit Runge–Kutta pair of order 8.

See Hairer, Nørsett & Wanner, Solving Ordinary Differential Equations I, Secs. II.5 and II.6. Stages 0 to 11
make a step, stage 12 is the slope at its end, and three more give an interpolant of order 7.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numba.extending import overload

STAGES, END = 16, 12


class Tableau(NamedTuple):
    """Each row has a weight for every stage's slope."""

    coupling: np.ndarray  # row i gives the state of stage i
    nodes: np.ndarray  # where in the step each stage lies
    errors: np.ndarray  # the error estimates of the orders 5 and 3
    interpolant: np.ndarray  # its four highest terms


def tableau() -> Tableau:
    """In compiled code this is a constant, so that SciPy's slow import is needed only while compiling."""
    return _from_scipy()


@overload(tableau)
def _as_constant() -> Callable[[], Tableau]:
    coupling, nodes, errors, interpolant = _from_scipy()
    return lambda: Tableau(coupling, nodes, errors, interpolant)


@cache
def _from_scipy() -> Tableau:
    from scipy.integrate import DOP853

    coupling = np.zeros((STAGES, STAGES))
    coupling[:END, :END], coupling[END, :END], coupling[END + 1 :] = DOP853.A, DOP853.B, DOP853.A_EXTRA
    nodes = np.r_[DOP853.C, 1.0, DOP853.C_EXTRA]
    return Tableau(coupling, nodes, np.array([DOP853.E5, DOP853.E3]), np.array(DOP853.D))
