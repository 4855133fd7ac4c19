"""Local searches over the rates at the nodes of a piecewise linear schedule."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import minimize

from thermolearn.models.online.theory.averages import Lesson
from thermolearn.models.optimal.science.shooting import Spline, shoot


@dataclass(frozen=True)
class Search:
    """The unknowns are arsinh(ν/small): a good schedule can span decades, and can touch 0."""

    lesson: Lesson
    k: float
    spline: Spline
    duration: float
    top: float

    def _ends(self, nu: np.ndarray, small: float) -> tuple[np.ndarray, np.ndarray]:
        """The final u and the whole production, and their gradients."""
        ends, slopes = shoot(self.lesson, self.k, self.spline, self.duration, nu, small)
        return np.array([ends[-1, 1], ends[:, 2].sum()]), np.array([slopes[-1, 1], slopes[:, 2].sum(axis=0)])

    def sharpest(self, start: np.ndarray) -> tuple[float, np.ndarray]:
        """The highest final u, whatever it costs, and its rates."""
        small = start.max() / 30

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            values, slopes = self._ends(small * np.sinh(x), small)
            if not (values[0] > 0 and np.isfinite(slopes[0]).all()):
                return 1e3, np.zeros(x.size)
            return -math.log(values[0]), -slopes[0] * small * np.cosh(x) / values[0]

        bounds = [(0, math.asinh(self.top / small))] * start.size
        options = {"maxiter": 60, "gtol": 1e-7}
        best = minimize(loss, np.arcsinh(start / small), jac=True, bounds=bounds, options=options)
        return math.exp(-best.fun), np.minimum(small * np.sinh(best.x), self.top)

    def cheapest(self, start: np.ndarray, u: float) -> tuple[float, np.ndarray] | None:
        """A local minimum of the non-adiabatic entropy production at the final u, and its rates."""
        start = np.minimum(start, self.top)
        small = start.max() / 30
        size = abs(self._ends(start, 0.0)[0][1]) / start.size
        if not size > 0:
            return None

        @lru_cache(maxsize=4)
        def ends(point: bytes, with_slopes: bool) -> tuple[np.ndarray, np.ndarray]:
            x = np.frombuffer(point)
            values, slopes = self._ends(small * np.sinh(x), small * with_slopes)
            values, slopes = values / (u, size), slopes * small * np.cosh(x) / [[u], [size]]
            return np.where(np.isfinite(values), values, (0, 1e9)), np.nan_to_num(slopes, posinf=0, neginf=0)

        best = minimize(
            lambda x: ends(x.tobytes(), False)[0][1],
            np.arcsinh(start / small),
            jac=lambda x: ends(x.tobytes(), True)[1][1].copy(),
            method="SLSQP",
            bounds=[(0, math.asinh(self.top / small))] * start.size,
            constraints={
                "type": "eq",
                "fun": lambda x: ends(x.tobytes(), False)[0][0] - 1,
                "jac": lambda x: ends(x.tobytes(), True)[1][0].copy(),
            },
            options={"maxiter": 100 + 2 * start.size, "ftol": 1e-7},
        )
        nu = np.clip(small * np.sinh(best.x), 0, self.top)
        reached, production = self._ends(nu, 0.0)[0]
        return (production, nu) if abs(reached / u - 1) < 1e-3 and math.isfinite(production) else None
