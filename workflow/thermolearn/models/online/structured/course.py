"""One cell with a spectrum, followed through its schedule: to given times, or to its end."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from thermolearn.learning.gaussian import divergence
from thermolearn.learning.schedule import Schedule
from thermolearn.models.online.structured.motion import Network, paired, production, split
from thermolearn.models.online.structured.spectrum import Modes
from thermolearn.models.online.structured.walk import Lost, Walk, distance, steady_near
from thermolearn.models.online.theory.averages import lesson_of
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.crossings import log_breaks
from thermolearn.models.online.theory.legs import FOREVER, Leg, factor, legs, peak
from thermolearn.models.online.theory.motion import Bath

_MOST_STEPS = 3000  # towards an end
_RESOLVED = 1e-14  # the least cost of a schedule, beside the square of the response, that keeps its digits
_PERFECT = 1e6  # a signal that passes this while the weights vanish grows for ever


class Point(NamedTuple):
    """A cell at one time: its modes in a few sums, and the two costs so far."""

    Q: float = math.nan
    R: float = math.nan
    signal: float = math.nan
    v: float = math.nan  # ⟨ln(V/unit)⟩
    weight_information: float = math.nan  # ⟨I_m⟩
    read_information: float = math.nan  # ⟨λ·I_m⟩/L
    production: float = math.nan
    path_cost: float = math.nan
    closure_ok: bool = False


class Journey:
    """The one cell in `cell`, with these modes. Those with λ = 0 never learn, and are solved exactly."""

    def __init__(self, cell: Cells, modes: Modes) -> None:
        row, learns = cell.rows[0], modes.eigenvalues > 0
        teacher = cell.teacher._replace(field_noise=cell.teacher.field_noise / math.sqrt(modes.moment(1)))
        bath = Bath._make(float(row[name]) for name in Bath._fields)
        lesson, breaks = lesson_of(cell.algorithm, teacher), log_breaks(cell.algorithm)
        self.network = Network(lesson, bath, modes.eigenvalues[learns], modes.shares[learns], breaks)
        self.idle_share = float(modes.shares[~learns].sum())
        self.nu, self.v0, self.u0 = float(row["nu"]), float(row["v0"]), float(row["u0"])
        self.schedule: Schedule = cell.schedule
        self.legs = list(legs(self.schedule))
        self._ends: dict[float, tuple[str, Walk]] = {}

    def at(self, times: np.ndarray) -> tuple[list[Point], str]:
        """At rising times, and the cell's status."""
        walk, points = self._start(), list[Point]()
        status = self._status(self.schedule.anneal == 0)
        with suppress(Lost):
            for leg in self.legs:
                self._enter(walk, leg, status)
                for t in times[(leg.start <= times) & (times < leg.end)]:
                    walk.advance(t - leg.start)
                    points.append(self._point(walk, t, walk.costs[0]))
                if len(points) == times.size:
                    return points, status
                walk.advance(leg.length)
        return points + [Point()] * (
            times.size - len(points)
        ), status if status == "runaway" else "unconverged"

    def in_the_end(self) -> tuple[Point, str]:
        """For t → ∞. The closure is judged after every step of the way."""
        if self.network.bath.k == 0:
            return Point(), "no_potential"
        status, last = self._status(settles=True), self.legs[-1]
        if status == "unconverged":
            return Point(), status
        walk = self._start()
        try:
            for leg in self.legs[:-1]:
                self._enter(walk, leg, status)
                walk.advance(leg.length)
            self._enter(walk, last, status)
            walk.counts_path &= status != "runaway"  # which has no finite cost
            before, cost_before = walk.state, walk.costs[0]
            fate = _settle(walk)
        except Lost:
            return Point(), "unconverged"
        if walk.steady is not None:
            if fate != "steady" or distance(self.network, walk.state, walk.state - walk.steady) > 1e-6:
                return Point(), "unconverged"  # the schedule has led to another end than a quench does
            walk.costs[0] = cost_before + production(self.network, before, walk.state, walk.steady)
        forgotten = last.start + 1e3 / self.network.bath.k
        with suppress(Lost):
            return self._point(walk, forgotten, walk.least_production), status if fate == "steady" else fate
        return Point(), "unconverged"

    def _start(self, nu: float | None = None, rtol: float = 1e-9) -> Walk:
        alike = np.ones(self.network.shares.size)
        R0 = self.u0 * math.sqrt(self.network.bath.unit * math.exp(self.v0))
        return Walk(self.network, self.nu if nu is None else nu, paired(self.v0 * alike, R0 * alike), rtol)

    def _end_of_quench(self, share: float) -> tuple[str, Walk]:
        """Where the start leads at this multiple of the rate."""
        if share not in self._ends:
            walk = self._start(self.nu * share, rtol=1e-4)
            walk.enter(FOREVER)
            try:
                self._ends[share] = _settle(walk), walk
            except Lost:
                self._ends[share] = "unconverged", walk
        return self._ends[share]

    def _status(self, settles: bool) -> str:
        """Heat, where it is defined, needs a steady state at every rate up to the schedule's highest."""
        if not self.network.has_equilibrium:
            return "steady"
        final = self._end_of_quench(factor(self.legs[-1], 0.0))[0] if settles else "steady"
        if final != "steady":
            return final
        highest, _ = self._end_of_quench(max(map(peak, self.legs)))
        return "crosses_critical" if highest == "runaway" else highest

    def _enter(self, walk: Walk, leg: Leg, status: str) -> None:
        if status == "steady" and self.network.has_equilibrium:
            share = factor(leg, 0.0)
            if walk.steady is None or not math.isclose(share, factor(walk.leg, walk.t)):
                fate, end = self._end_of_quench(share)
                if fate != "steady":
                    raise Lost
                walk.steady = end.state
        walk.counts_path = self.network.has_equilibrium
        walk.enter(leg)

    def _point(self, walk: Walk, t: float, least_production: float) -> Point:
        network, idle = self.network, self.idle_share
        (V, R), (v_idle, u_idle) = network.variances(walk.state), self._idle(t)
        information, information_idle = np.log1p(R * R / V) / 2, math.log1p(u_idle**2) / 2
        V_idle, scale = network.bath.unit * np.exp(v_idle), np.exp(walk.level / 2)
        signal = float(network.field(V, R).signal)
        if walk.level == -math.inf and abs(signal) >= _PERFECT:
            signal, information = signal * math.inf, information * math.inf
        # An idle mode relaxes freely, so each of its costs is the divergence that it has lost.
        relaxed = idle and idle * float(divergence(self.v0, self.u0, 0, 0) - divergence(v_idle, u_idle, 0, 0))
        costs = np.where([walk.steady is not None, walk.counts_path], walk.costs + relaxed, math.nan)
        has_varied = any(leg.varies and network.bath.k * (t - leg.start) > 1 for leg in self.legs)
        if has_varied and 0 < abs(information @ network.shares + costs[0]) < _RESOLVED * walk.size**2:
            raise Lost
        overlap = R @ network.shares
        return Point(
            Q=scale**2 * ((V + R * R) @ network.shares) + idle * V_idle * (1 + u_idle**2),
            R=(overlap and scale * overlap) + idle * u_idle * np.sqrt(V_idle),
            signal=signal,
            v=(split(walk.state)[0] + walk.level) @ network.shares + idle * v_idle,
            weight_information=information @ network.shares + idle * information_idle,
            read_information=information @ network.weights,
            production=costs[0],
            path_cost=costs[1],
            closure_ok=walk.steady is not None and least_production + relaxed >= -1e-7 * walk.size**2,
        )

    def _idle(self, t: float) -> tuple[float, float]:
        """v and u of a mode with λ = 0."""
        (k, theta, unit), drift = self.network.bath, self.network.lesson.teacher.drift
        if self.network.has_equilibrium and self.v0 == self.u0 == 0:
            return 0.0, 0.0
        remembered = self.v0 - 2 * k * t + math.log1p(-(self.u0**2) * math.expm1(-2 * drift * t))
        thermal = theta / unit * (-math.expm1(-2 * k * t) / k if k else 2 * t)
        v = float(np.logaddexp(remembered, np.log(thermal)))
        return v, self.u0 * math.exp((self.v0 - v) / 2 - (k + drift) * t)


def _settle(walk: Walk) -> str:
    """Take a walk at a constant rate to its end, which is "steady" or a "runaway".

    Weights that grow or shrink without bound end with an infinite level, and with their last direction.
    """
    network, nu = walk.network, walk.rate(0.0)
    for _ in range(_MOST_STEPS):
        if walk.level == 0:
            to_go = network.resolvent(nu, walk.state, 0.0)(walk.velocity())
            if distance(network, walk.state, to_go) <= 10 * walk.rtol * walk.size:
                walk.state = steady_near(network, nu, walk.state)
                if np.isfinite(walk.state).all():
                    return "steady"
                raise Lost
        elif (growth := walk.growth()) * walk.level > 0 and _keeps_its_direction(walk, growth):
            walk.level *= math.inf
            return "runaway" if growth > 0 else "steady"
        walk.step()
    raise Lost


def _keeps_its_direction(walk: Walk, growth: float) -> bool:
    """Whether the state would only change in scale in as long a time again, or has all but reached ρ = 1."""
    network, (V, R) = walk.network, walk.network.variances(walk.state)
    turning = walk.velocity() - growth * paired(np.ones(R.size), R / 2)
    signal = float(network.field(V, R).signal)
    return distance(network, walk.state, turning) * walk.t < 1e-6 or abs(signal) >= _PERFECT
