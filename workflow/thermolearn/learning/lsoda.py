"""Integrate an ODE that may be stiff by SciPy's LSODA.

`Lsoda` stops at an end that it must not pass, and can hand out each step. `unbounded_lsoda` is for equations
that hold at all times. It leaves the loop over steps to LSODA's compiled code, which is faster where the
equations are cheap, but SciPy offers no way to give that loop an end.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from thermolearn.learning.statuses import SolverError

if TYPE_CHECKING:
    from scipy.integrate import DenseOutput

# LSODA refuses to move to a time within rounding of the present one: by this share, or by this much at t = 0.
_SAME_TIME, _SAME_TIME_AT_ZERO = 1e-14, 1e-100


class Lsoda:
    """The solution of ẏ = rates(t, y) from y(t_start) = y_start. It never evaluates `rates` past `t_end`.

    `options` are those of `scipy.integrate.LSODA`. A `SolverError` is raised where a step fails, where the
    state is no longer finite, and where one call needs more than `max_steps` steps.
    """

    def __init__(
        self,
        rates: Callable[[float, np.ndarray], Any],
        t_start: float,
        y_start: np.ndarray,
        t_end: float,
        max_steps: int,
        **options: Any,
    ) -> None:
        from scipy.integrate import LSODA  # slow to import, and most cells of the online theory do without

        self._solver, self._max_steps = LSODA(rates, t_start, y_start, t_end, **options), max_steps
        self._interpolant: DenseOutput | None = None

    @property
    def y(self) -> np.ndarray:
        """The state at the end of the last step."""
        return self._solver.y

    def steps(self) -> Iterator["DenseOutput"]:
        """Each step up to `t_end`, as its interpolant: a function of time from its `t_old` to its `t`."""
        for _ in range(self._max_steps):
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._step()
            yield self._solver.dense_output()
            if self._solver.status == "finished":
                return
        raise SolverError

    def at(self, t: float) -> np.ndarray:
        """The state at the time t. Successive calls must not go back in time."""
        solver = self._solver
        if solver.t < t:
            self._interpolant = None
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                for _ in range(self._max_steps):
                    self._step()
                    if solver.t >= t:
                        break
                else:
                    raise SolverError
        if solver.t == t:
            return solver.y.copy()
        self._interpolant = self._interpolant or solver.dense_output()
        return self._interpolant(t)

    def _step(self) -> None:
        """SciPy warns when a step fails. The callers silence that, since the exception says it."""
        self._solver.step()
        if self._solver.status == "failed" or not math.isfinite(self._solver.y.sum()):
            raise SolverError


@contextmanager
def unbounded_lsoda(
    rates: Callable[[float, np.ndarray], Any],
    y_start: np.ndarray,
    max_steps: int,
    jacobian: Callable[[float, np.ndarray], Any] | None = None,
    **options: Any,
) -> Iterator[Callable[[float], np.ndarray]]:
    """The solution of ẏ = rates(t, y) from y(0) = y_start, as a function to be called at increasing times.

    It may step past a time and interpolate back. Without a `jacobian(t, y)` it takes differences. `options`
    are `rtol`, `atol` and `max_step`. It raises `SolverError` as `Lsoda` does. SciPy's warning of that
    failure is silenced for the whole `with` block, since doing so at each call takes as long as a few steps.
    """
    from scipy.integrate import ode

    solver = ode(rates, jacobian).set_integrator("lsoda", nsteps=max_steps, **options)
    solver.set_initial_value(y_start, 0.0)

    def at(t: float) -> np.ndarray:
        if t > solver.t * (1 + _SAME_TIME) + _SAME_TIME_AT_ZERO:
            solver.integrate(t)
        if not (solver.successful() and math.isfinite(solver.y.sum())):
            raise SolverError
        return solver.y.copy()

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "lsoda", UserWarning)
        yield at
