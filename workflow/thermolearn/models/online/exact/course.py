"""The entropy production −∫∇Φ·ẋ dt of one cell, with Φ the potential of the rate at each instant.

While the rate is constant that is the fall of Φ. While it changes, the integral is taken on panels.
The path x(t) and the steady states come from the paper's theory, which needs no closure for them.
"""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.polynomial import Legendre, legendre

from thermolearn.learning.gaussian import entropy_change, mutual_information
from thermolearn.learning.parameters import NU
from thermolearn.learning.schedule import SCHEDULE, Rows
from thermolearn.models.online.exact.hamiltonian import Linear
from thermolearn.models.online.exact.learner import learner_of
from thermolearn.models.online.exact.potential import SOLVED, UNCONVERGED, potential
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.fixed_points import fixed_points
from thermolearn.models.online.theory.heat import time_courses

NO_COST = "no_cost"

_NODES = legendre.leggauss(8)[0]
_PANEL_TOLERANCE = 1e-4  # of a panel's two highest coefficients; the integral is some fifty times closer
_MOST_PANELS = 100  # between two corners of the schedule
_BRIEF = 3e-3  # for this share of the fastest relaxation time, the fall of Φ is taken from its slope


class Unsolved(Exception):
    """Its one argument is the status that says why."""


def point(v: Any, u: Any) -> np.ndarray:
    """The theory's states (v, u) as points (v, r), along a new last axis."""
    return np.stack([v, np.arcsinh(u * np.exp(v / 2))], axis=-1)


def signal(x: np.ndarray) -> np.ndarray:
    """u = R/√V at the points x."""
    return np.sinh(x[..., 1]) * np.exp(-x[..., 0] / 2)


class Course:
    """The cell with these `values` of the parameters."""

    def __init__(self, values: Mapping[str, Any], table: Rows) -> None:
        self.values, self.table, self.setup = values, table, Setup.of(values, table)
        start = Cells.of(self.setup).start.at(0)
        self.start, self._entropy_at_start = point(start.v, start.u), entropy_change(start.v, start.u)

    def points(self, theory: Mapping[Any, Any]) -> np.ndarray:
        """x from the theory's outputs. Their entropy counts from the start, and v from equilibrium."""
        information = np.asarray(theory["weight_information"])
        v = 2 * (np.asarray(theory["entropy_change"]) - information + self._entropy_at_start)
        return point(v, np.copysign(np.sqrt(np.expm1(2 * information)), np.asarray(theory["R"])))

    def path(self, times: np.ndarray) -> np.ndarray:
        """x at finite times."""
        theory = time_courses(times, self.table or None, **self.values)
        for status in theory.status.values.flat:
            if status not in ("steady", NO_COST):  # the closure's cost has no bearing on x
                raise Unsolved(status)
        return self.points(theory)

    def steady_states(self, rates: np.ndarray) -> np.ndarray:
        if rates.max() > NU.high:
            raise Unsolved(UNCONVERGED)
        quench = {parameter.name: parameter.default for parameter in SCHEDULE}
        theory = fixed_points(**{**self.values, **quench, "nu": rates})
        for status in theory.status.values.flat:
            if status != "steady":
                raise Unsolved("crosses_critical" if status == "runaway" else status)
        return self.points(theory)

    def rate(self, t: float) -> float:
        return self.setup.nu * self.setup.schedule(t)

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """x, the production and the status at rising times, of which the last may be infinite."""
        schedule = self.setup.schedule
        corners = [corner for corner in schedule.corners if corner < times[-1]]
        stops = np.union1d(times, corners)
        x = self.path(stops[np.isfinite(stops)])
        if math.isinf(times[-1]):
            x = np.vstack([x, self.steady_states(np.array([self.rate(schedule.settles_at)]))])
        production, status = np.zeros(stops.size), np.full(stops.size, SOLVED, object)
        for first, last in itertools.pairwise([*np.searchsorted(stops, corners), stops.size - 1]):
            start, later = stops[first], slice(first + 1, last + 1)
            end = min((corner for corner in schedule.corners if corner > start), default=math.inf)
            is_constant = math.isinf(end) or self.rate(start) == self.rate((start + end) / 2)
            if status[first] != SOLVED:
                added, status[later] = math.nan, status[first]
            elif is_constant and start >= schedule.ramp and not schedule.anneal:
                added, status[later] = self._fall(start, x[first], stops[later], x[later])
            else:
                added, status[later] = self._integral(start, end, x[first], production[first], stops[later])
            production[later] = production[first] + added
        asked = np.searchsorted(stops, times)
        return x[asked], production[asked], status[asked]

    def _fall(self, start: float, x_start: np.ndarray, times: np.ndarray, x: np.ndarray) -> tuple[Any, Any]:
        """Φ(x_start) − Φ(x) at a constant rate. Each time is solved on its own."""
        learner = learner_of(self.setup, self.rate(start))
        (steady,) = self.steady_states(np.array([learner.nu]))
        brief = (times - start) * Linear.at(learner, x_start).rates[1] < _BRIEF
        origins = {kind: potential(learner, steady, x_start, kind) for kind in set(brief.tolist())}
        falls, statuses = [], []
        for t, x_t, is_brief in zip(times, x, brief.tolist(), strict=True):
            origin = origins[is_brief]
            here = potential(learner, steady, x_t, is_brief) if origin.status == SOLVED else origin
            falls.append(
                (t - start) * (origin.decay + here.decay) / 2 if is_brief else origin.value - here.value
            )
            statuses.append(here.status)
        return np.array(falls), statuses

    def _integral(
        self, start: float, end: float, x_start: np.ndarray, earlier: float, times: np.ndarray
    ) -> tuple[Any, Any]:
        """The production since `start` under a changing rate. `earlier` is that up to then.

        Panels grow fourfold from the corner, where the weights lag most, and are halved where they are rough.
        """
        added, status = np.full(times.size, math.nan), np.full(times.size, UNCONVERGED, object)
        _, fast = Linear.at(learner_of(self.setup, self.rate(start)), x_start).rates
        left, width, so_far = start, 1 / max(self.setup.k, fast), 0.0
        for _ in range(_MOST_PANELS):
            right = min(left + width, end)
            try:
                decay, information = self._panel(left, right)
            except Unsolved as unsolved:
                status[times > left] = unsolved.args[0]
                break
            integral, inside = decay.integ(k=so_far, lbnd=left), (left < times) & (times <= right)
            least_cost = earlier + information + integral(times[inside].min(initial=right))
            if np.abs(decay.coef[-2:]).sum() * (right - left) > _PANEL_TOLERANCE * least_cost:
                width = (right - left) / 2
                continue
            added[inside], status[inside] = integral(times[inside]), SOLVED
            if right >= times[-1]:
                break
            left, width, so_far = right, 4 * width, integral(right)
        return added, status

    def _panel(self, left: float, right: float) -> tuple[Legendre, float]:
        """The rate of production as a polynomial in time, and the least I_G on the panel."""
        times = left + (right - left) * (1 + _NODES) / 2
        rates, x = np.array([self.rate(t) for t in times]), self.path(times)
        decays = []
        for rate, steady, x_t in zip(rates, self.steady_states(rates), x, strict=True):
            found = potential(learner_of(self.setup, rate), steady, x_t, with_decay=True)
            if found.status != SOLVED:
                raise Unsolved(found.status)
            decays.append(found.decay)
        polynomial = Legendre.fit(times, decays, _NODES.size - 1, domain=[left, right])
        return polynomial, float(mutual_information(signal(x)).min())
