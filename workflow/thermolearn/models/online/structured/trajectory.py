"""Integrate the equations of one cell with a spectrum over its schedule: to given times, or to its end.

The modes with λ > 0 go through `ExtrapolationIntegrator`. Those with λ = 0 never learn, and relax in closed
form. A steady state is found by integrating until Newton's method can finish. For a formula,
`theory/survey.py` then says whether there are others.
"""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.diffusion import sample_diffusion
from thermolearn.learning.gaussian import closure_production_of_modes, divergence, mutual_information
from thermolearn.learning.schedule import QUENCH
from thermolearn.learning.segments import CONSTANT_RATE, Segment, factor, highest_factor, segments
from thermolearn.learning.statuses import SolverError
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.structured.extrapolation import ExtrapolationIntegrator, distance, steady_near
from thermolearn.models.online.structured.motion import ModeEquations, join, split
from thermolearn.models.online.theory.averages import compile_algorithm
from thermolearn.models.online.theory.cells import Cells
from thermolearn.models.online.theory.motion import Bath
from thermolearn.models.online.theory.survey import survey
from thermolearn.models.online.theory.switches import log_breaks

_RTOL = 1e-9  # of a step; results are then good to about 1e-8
_SEARCH_RTOL = 1e-4  # on the way to a steady state that Newton's method will refine
_MAX_STEPS = 3000  # towards an end; a smooth trajectory needs under a hundred
_ARRIVED = 10  # in tolerances of a step: from this close, Newton's method finishes
_SAME_STATE = 1e-6  # two steady states that are further apart are different ones
_SAME_DIRECTION = 1e-6  # the turn while t doubles, below which a runaway has found its direction
_PERFECT_SIGNAL = 1e6  # a signal that passes this while the weights vanish grows for ever
_SETTLES = (statuses.STEADY, statuses.MULTISTABLE)
_FORGOTTEN = 1e3  # after this many relaxation times 1/k, a mode with λ = 0 is in equilibrium
# In units of the amplitude squared: the least cost of a schedule that keeps its digits, and the
# integrator's error in a production.
_SMALLEST_COST, _PRODUCTION_NOISE = 1e-14, 1e-7


class ModeMeans(NamedTuple):
    """A cell at one time: the means over its modes, and the two productions so far."""

    Q: float = math.nan
    R: float = math.nan
    signal: float = math.nan
    v: float = math.nan  # ⟨ln(V/unit)⟩
    weight_information: float = math.nan  # ⟨I_m⟩
    weighted_information: float = math.nan  # ⟨λ·I_m⟩/L
    production: float = math.nan
    path_production: float = math.nan
    heat_rate: float = math.nan
    closure_ok: bool = False


class SpectrumSolver:
    """The one cell in `cell`, with these modes."""

    def __init__(self, cell: Cells, modes: Modes) -> None:
        row, learns = cell.rows[0], modes.eigenvalues > 0
        teacher = cell.teacher._replace(field_noise=cell.teacher.field_noise / math.sqrt(modes.moment(1)))
        self.setup = replace(
            cell.setup, teacher=teacher, temperature=float(row["temperature"]), schedule=QUENCH
        )
        self.equations = ModeEquations(
            compile_algorithm(self.setup),
            Bath._make(float(row[name]) for name in Bath._fields),
            modes.eigenvalues[learns],
            modes.shares[learns],
            log_breaks(cell.algorithm),
        )
        self.null_share = float(modes.shares[~learns].sum())  # of the weights with λ = 0
        self.nu, self.v0, self.u0 = float(row["nu"]), float(row["v0"]), float(row["u0"])
        self.schedule, self.segments = cell.schedule, list(segments(cell.schedule))
        ones, R0 = np.ones(self.equations.shares.size), self.u0 * math.sqrt(row["unit"] * math.exp(self.v0))
        self.start = join(self.v0 * ones, R0 * ones)
        self._ends: dict[float, tuple[str, np.ndarray]] = {}

    def at(self, times: np.ndarray) -> tuple[list[ModeMeans], str]:
        """The means at rising times, and the cell's status."""
        integrator, means = (
            ExtrapolationIntegrator(self.equations, self.nu, self.start, _RTOL),
            list[ModeMeans](),
        )
        status = statuses.UNCONVERGED
        with suppress(SolverError):
            status = self._status(settles=self.schedule.anneal == 0)
            for segment in self.segments:
                self._start_segment(integrator, segment, status)
                for t in times[(segment.start <= times) & (times < segment.end)]:
                    integrator.advance(t - segment.start)
                    means.append(self._means(integrator, t, integrator.productions[0]))
                if len(means) == times.size:
                    return means, status
                integrator.advance(segment.length)
        missing = [ModeMeans()] * (times.size - len(means))
        return means + missing, status if status == statuses.RUNAWAY else statuses.UNCONVERGED

    def in_the_end(self) -> tuple[ModeMeans, str]:
        """The means for t → ∞, and the status. The closure is judged after every step of the way."""
        if self.equations.bath.k == 0:
            return ModeMeans(), statuses.NO_POTENTIAL
        try:
            return self._in_the_end()
        except SolverError:
            return ModeMeans(), statuses.UNCONVERGED

    def _in_the_end(self) -> tuple[ModeMeans, str]:
        status, last, equations = self._status(settles=True), self.segments[-1], self.equations
        if status == statuses.UNCONVERGED:
            raise SolverError
        integrator = ExtrapolationIntegrator(self.equations, self.nu, self.start, _RTOL)
        for segment in self.segments[:-1]:
            self._start_segment(integrator, segment, status)
            integrator.advance(segment.length)
        self._start_segment(integrator, last, status)
        integrator.counts_path &= status != statuses.RUNAWAY  # which has no finite cost
        before, production_before = integrator.state, integrator.productions[0]
        outcome = _integrate_to_the_end(integrator)
        if (steady := integrator.steady) is not None:
            end = integrator.state
            if outcome != statuses.STEADY or distance(equations, end, end - steady) > _SAME_STATE:
                raise SolverError  # the schedule has led to another end than a quench does
            produced = closure_production_of_modes(
                split(before), split(end), split(steady), equations.bath.unit
            )
            integrator.productions[0] = production_before + produced @ equations.shares
        means = self._means(
            integrator, last.start + _FORGOTTEN / equations.bath.k, integrator.least_production
        )
        return means, status if outcome == statuses.STEADY else outcome

    def steady_means(self) -> tuple[ModeMeans, str]:
        """Like `in_the_end`, but quick: only a `steady` cell has means, and they hold no production."""
        try:
            if (status := self._status(settles=True)) != statuses.STEADY:
                return ModeMeans(), status
            last = self.segments[-1]
            _, state = self.end_of_quench(factor(last, 0.0))
            integrator = ExtrapolationIntegrator(self.equations, self.nu, state, _RTOL)
            integrator.start_segment(last)
            return self._means(integrator, last.start + _FORGOTTEN / self.equations.bath.k, 0.0), status
        except SolverError:
            return ModeMeans(), statuses.UNCONVERGED

    def states_at(self, times: np.ndarray) -> list[np.ndarray]:
        """The state of the modes with λ > 0, at rising times. No production is counted."""
        integrator, states = ExtrapolationIntegrator(self.equations, self.nu, self.start, _RTOL), []
        for segment in self.segments:
            integrator.start_segment(segment)
            for t in times[(segment.start <= times) & (times < segment.end)]:
                integrator.advance(t - segment.start)
                states.append(integrator.state)
            if len(states) == times.size:
                break
            integrator.advance(segment.length)
        return states

    def end_of_quench(self, rate_factor: float) -> tuple[str, np.ndarray]:
        """The status and the state to which the start leads at this multiple of the rate."""
        if rate_factor not in self._ends:
            self._ends[rate_factor] = self._end_from(self.start, self.nu * rate_factor)
        return self._ends[rate_factor]

    def _end_from(self, state: np.ndarray, nu: float) -> tuple[str, np.ndarray]:
        integrator = ExtrapolationIntegrator(self.equations, nu, state, _SEARCH_RTOL)
        integrator.start_segment(CONSTANT_RATE)
        try:
            outcome = _integrate_to_the_end(integrator)
            if outcome == statuses.STEADY and self._is_multistable(nu):
                outcome = statuses.MULTISTABLE
        except SolverError:
            outcome = statuses.UNCONVERGED
        return outcome, integrator.state

    def _is_multistable(self, nu: float) -> bool:
        """A named algorithm has one fixed point at most, as for isotropic inputs."""
        if self.setup.algorithm.builtin or not nu:
            return False
        modes = tuple(self.equations.eigenvalues.tolist()), tuple(self.equations.shares.tolist())
        return survey(replace(self.setup, nu=nu), *modes).is_multistable(self.equations.bath.k)

    def _status(self, settles: bool) -> str:
        """Heat, where it is defined, needs a steady state at every rate up to the schedule's highest."""
        if not self.equations.has_equilibrium:
            return statuses.STEADY
        final = self.end_of_quench(factor(self.segments[-1], 0.0))[0] if settles else statuses.STEADY
        if final not in _SETTLES:
            return final
        highest, _ = self.end_of_quench(max(map(highest_factor, self.segments)))
        if highest not in _SETTLES:
            return statuses.CROSSES_CRITICAL if highest == statuses.RUNAWAY else highest
        at_corners = (self._is_multistable(self.nu * factor(one, 0.0)) for one in self.segments[:-1])
        is_multistable = statuses.MULTISTABLE in (final, highest) or any(at_corners)
        return statuses.MULTISTABLE if is_multistable else statuses.STEADY

    def _start_segment(self, integrator: ExtrapolationIntegrator, segment: Segment, status: str) -> None:
        """After a jump of the rate, the steady state is found anew. Of several, it is the one now reached."""
        if status in _SETTLES and self.equations.has_equilibrium:
            rate_factor = factor(segment, 0.0)
            if integrator.steady is None or not math.isclose(
                rate_factor, factor(integrator.segment, integrator.t)
            ):
                outcome, integrator.steady = self.end_of_quench(rate_factor)
                if outcome == statuses.MULTISTABLE and segment.start:
                    outcome, integrator.steady = self._end_from(integrator.state, self.nu * rate_factor)
                if outcome not in _SETTLES:
                    raise SolverError
            if segment.start and integrator.segment.varies:
                integrator.drop_unresolved_lag()
        integrator.counts_path = self.equations.has_equilibrium
        integrator.start_segment(segment)

    def _means(self, integrator: ExtrapolationIntegrator, t: float, least_production: float) -> ModeMeans:
        equations, null_share, shares = self.equations, self.null_share, self.equations.shares
        (V, R), (v_null, u_null) = equations.variances(integrator.state), self._null_mode(t)
        information, scale = mutual_information(R / np.sqrt(V)), np.exp(integrator.log_scale / 2)
        V_null, signal = equations.bath.unit * np.exp(v_null), float(equations.field(V, R).signal)
        if integrator.log_scale == -math.inf and abs(signal) >= _PERFECT_SIGNAL:
            signal, information = signal * math.inf, information * math.inf
        of_null = self.null_production(t)
        has_heat, amplitude_squared = integrator.steady is not None, integrator.amplitude**2
        productions = np.where([has_heat, integrator.counts_path], integrator.productions + of_null, math.nan)
        has_varied = any(one.varies and equations.bath.k * (t - one.start) > 1 for one in self.segments)
        if has_varied and 0 < abs(information @ shares + productions[0]) < _SMALLEST_COST * amplitude_squared:
            raise SolverError
        overlap = R @ shares
        return ModeMeans(
            Q=scale**2 * ((V + R * R) @ shares) + null_share * V_null * (1 + u_null**2),
            R=(scale * overlap if overlap else 0.0) + null_share * u_null * np.sqrt(V_null),
            signal=signal,
            v=(split(integrator.state)[0] + integrator.log_scale) @ shares + null_share * v_null,
            weight_information=information @ shares + null_share * float(mutual_information(u_null)),
            weighted_information=information @ equations.weights,
            production=productions[0],
            path_production=productions[1],
            heat_rate=self._heat_rate(integrator),
            closure_ok=has_heat and least_production + of_null >= -_PRODUCTION_NOISE * amplitude_squared,
        )

    def _heat_rate(self, integrator: ExtrapolationIntegrator) -> float:
        """ν²⟨λ⟩⟨F²⟩/(Bθ). Weights leave the state's range only if ⟨F²⟩ grows in proportion to Q."""
        equations, theta = self.equations, self.equations.bath.temperature
        field = equations.field(*equations.variances(integrator.state))
        c = equations.averages(equations.L * field.square, field.signal)[2].item()
        noise = sample_diffusion(
            integrator.rate(integrator.t), equations.L * c, equations.algorithm.batch_size
        )
        return 2 * noise * np.exp(integrator.log_scale) / theta if theta else math.nan

    def null_production(self, t: float) -> float:
        """A mode with λ = 0 relaxes freely, so each of its productions is the divergence that it has lost."""
        if not self.null_share:
            return 0.0
        v, u = self._null_mode(t) if t < math.inf else (0.0, 0.0)
        return self.null_share * float(divergence(self.v0, self.u0, 0, 0) - divergence(v, u, 0, 0))

    def _null_mode(self, t: float) -> tuple[float, float]:
        """v and u of a mode with λ = 0."""
        (k, theta, unit), drift = self.equations.bath, self.equations.algorithm.teacher.drift
        if self.equations.has_equilibrium and self.v0 == self.u0 == 0:
            return 0.0, 0.0
        log_of_start = self.v0 - 2 * k * t + math.log1p(-(self.u0**2) * math.expm1(-2 * drift * t))
        of_bath = theta / unit * (-math.expm1(-2 * k * t) / k if k else 2 * t)
        v = float(np.logaddexp(log_of_start, np.log(of_bath)))
        return v, self.u0 * math.exp((self.v0 - v) / 2 - (k + drift) * t)


def _integrate_to_the_end(integrator: ExtrapolationIntegrator) -> str:
    """At a constant rate. Returns `steady` or `runaway`.

    Weights that grow or shrink without bound end with an infinite `log_scale`, and with their last direction.
    """
    equations, nu = integrator.equations, integrator.rate(0.0)
    for _ in range(_MAX_STEPS):
        if integrator.log_scale == 0:
            newton_step = equations.resolvent(nu, integrator.state, 0.0)(integrator.velocity())
            tolerance = _ARRIVED * integrator.rtol * integrator.amplitude
            if distance(equations, integrator.state, newton_step) <= tolerance:
                integrator.state = steady_near(equations, nu, integrator.state)
                if np.isfinite(integrator.state).all():
                    return statuses.STEADY
                raise SolverError
        elif (growth := integrator.growth()) * integrator.log_scale > 0 and _keeps_direction(
            integrator, growth
        ):
            integrator.log_scale *= math.inf
            return statuses.RUNAWAY if growth > 0 else statuses.STEADY
        integrator.step()
    raise SolverError


def _keeps_direction(integrator: ExtrapolationIntegrator, growth: float) -> bool:
    """Whether the state would only change in scale while t doubles, or has all but reached ρ = 1."""
    equations, (V, R) = integrator.equations, integrator.equations.variances(integrator.state)
    turning = integrator.velocity() - growth * join(np.ones(R.size), R / 2)
    turn = distance(equations, integrator.state, turning) * integrator.t
    return turn < _SAME_DIRECTION or abs(float(equations.field(V, R).signal)) >= _PERFECT_SIGNAL
