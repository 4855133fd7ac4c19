"""Local searches over the rates at the nodes of a piecewise linear schedule."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.optimal.science.shooting import PRODUCTION, Spline, U, shoot


class _Outcome(NamedTuple):
    """A schedule's final u and whole production, and their gradients."""

    u: float
    production: float
    u_gradient: np.ndarray
    production_gradient: np.ndarray


@dataclass(frozen=True)
class Search:
    """The unknowns are arsinh(ν/small): a good schedule can span decades, and can touch 0."""

    lesson: Lesson
    k: float
    spline: Spline
    duration: float
    top: float

    def _outcome(self, nu: np.ndarray, small: float = 0.0) -> _Outcome:
        """The gradients are by the rates, and are left out unless `small` is given."""
        ends, slopes = shoot(self.lesson, self.k, self.spline, self.duration, nu, small)
        return _Outcome(
            ends[-1, U], ends[:, PRODUCTION].sum(), slopes[-1, U], slopes[:, PRODUCTION].sum(axis=0)
        )

    def sharpest(self, start: np.ndarray) -> tuple[float, np.ndarray]:
        """The highest final u, whatever it costs, and its rates."""
        small = start.max() / 30

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            found = self._outcome(small * np.sinh(x), small)
            if not (found.u > 0 and np.isfinite(found.u_gradient).all()):
                return 1e3, np.zeros(x.size)
            return -math.log(found.u), -found.u_gradient * small * np.cosh(x) / found.u

        bounds = [(0, math.asinh(self.top / small))] * start.size
        options = {"maxiter": 60, "gtol": 1e-7}
        best = minimize(loss, np.arcsinh(start / small), jac=True, bounds=bounds, options=options)
        return math.exp(-best.fun), np.minimum(small * np.sinh(best.x), self.top)

    def cheapest(self, start: np.ndarray, u: float) -> tuple[float, np.ndarray] | None:
        """A local minimum of the non-adiabatic entropy production at the final u, and its rates."""
        start = np.minimum(start, self.top)
        small = start.max() / 30
        size = abs(self._outcome(start).production) / start.size
        if not size > 0:
            return None

        @lru_cache(maxsize=4)
        def scaled(point: bytes, with_gradients: bool) -> _Outcome:
            """Of order 1, by the unknowns, and finite: a failure learns nothing at a vast cost."""
            x = np.frombuffer(point)
            found = self._outcome(small * np.sinh(x), small * with_gradients)
            reached, production = found.u / u, found.production / size
            return _Outcome(
                reached if math.isfinite(reached) else 0.0,
                production if math.isfinite(production) else 1e9,
                np.nan_to_num(found.u_gradient * small * np.cosh(x) / u, posinf=0, neginf=0),
                np.nan_to_num(found.production_gradient * small * np.cosh(x) / size, posinf=0, neginf=0),
            )

        best = minimize(
            lambda x: scaled(x.tobytes(), False).production,
            np.arcsinh(start / small),
            jac=lambda x: scaled(x.tobytes(), True).production_gradient.copy(),
            method="SLSQP",
            bounds=[(0, math.asinh(self.top / small))] * start.size,
            constraints={
                "type": "eq",
                "fun": lambda x: scaled(x.tobytes(), False).u - 1,
                "jac": lambda x: scaled(x.tobytes(), True).u_gradient.copy(),
            },
            options={"maxiter": 100 + 2 * start.size, "ftol": 1e-7},
        )
        nu = np.clip(small * np.sinh(best.x), 0, self.top)
        found = self._outcome(nu)
        arrives = abs(found.u / u - 1) < 1e-3
        return (found.production, nu) if arrives and math.isfinite(found.production) else None
