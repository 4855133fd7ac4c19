"""Solve the equations of motion of `motion` within one symmetry.

Paths are integrated by LSODA in the logarithm of time, since a plateau can last for many decades. The
Jacobian comes from central differences, and fixed points from Newton's method.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from thermolearn.core.jit import direct
from thermolearn.learning.diffusion import sample_diffusion
from thermolearn.learning.lsoda import unbounded_lsoda
from thermolearn.learning.statuses import SolverError
from thermolearn.models.committee.parameters import Setup, seed_pattern
from thermolearn.models.committee.science import motion
from thermolearn.models.committee.science.averages import CODES
from thermolearn.models.committee.science.noise import SPARE_FIELDS, terms_of
from thermolearn.models.committee.science.outputs import from_overlaps
from thermolearn.models.committee.science.symmetry import Symmetry

RUNAWAY_FACTOR = 1e6  # weights have run away once Q is this many times all that could hold it
LEARNT_ERROR = 1e-9  # without any noise, a smaller error is on its way to 0, and the solver cannot follow it

_LAST_TIME = 1e12  # paths are followed to this multiple of the slowest time that the parameters set
_LARGEST_TIME = 1e100  # and never beyond this, so that dt/ds times a rate cannot overflow
_LONGEST_STEP = 0.1  # in ln t; longer implicit steps would damp a faint seed that ought to grow
_MAX_STEPS = 5000  # between two times of a path; a solver that needs more has stalled
_MAX_STEPS_BACK = 300  # of a whole path; it needs a few, unless it creeps along a curved valley for ever
_ABSOLUTE_TOLERANCE = 0.01  # of the relative one, for entries that pass through 0
_SAME_JACOBIAN = 0.03  # in units of `scales`; over this distance the solver's iteration needs no new one
_SMALLEST_SCALE = 1e-6  # of the start's Q; weights that shrink further are judged on this scale

_DIFFERENCE_STEP = 3e-6  # near the cube root of the machine precision, which is best for central differences
_JACOBIAN_PRECISION = 1e-8  # the share of its norm to which those differences are safely good
_SMALLEST_VARIANCE = 1e-8  # of Q; the ReLU's averages have no derivative at V = 0

# Newton's method only polishes a point at which a path has come to rest. Lengths are in units of `scales`.
_NEWTON_STEPS = 8
_NEWTON_REACH = 1e-4  # a longer step aims at a fixed point that the path has not reached
_NEWTON_ROUNDING = 1e-13  # a shorter step is rounding error, and ends the iteration
_NEWTON_TOLERANCE = 1e-8  # of the last step and the residual; a fixed point is known no better than this
_NEUTRAL_MODE = 1e-9  # a singular value below this share of the largest belongs to a line of fixed points


class State(NamedTuple):
    """The order parameters and the second layer, or stacks of them, with the symmetry that they have."""

    symmetry: Symmetry
    V: np.ndarray
    R: np.ndarray
    v: np.ndarray

    @property
    def Q(self) -> np.ndarray:
        return self.V + self.R @ self.R.mT


class FixedPoint(NamedTuple):
    """With the rates of its fastest growing and its slowest mode, within a symmetry; 0 if unresolved."""

    y: np.ndarray
    growth: float
    slowest: float


def start(setup: Setup) -> State:
    """The state at t = 0."""
    K, M = setup.students, setup.teachers
    Q, R = setup.Q0 * np.eye(K), setup.seed * seed_pattern(K, M, setup.is_graded)
    if setup.pair_seed:
        Q[-1, -2] = Q[-2, -1] = -setup.pair_seed * setup.Q0
    symmetry = Symmetry.of_start(K, M, setup.seed > 0, setup.pair_seed > 0)
    if setup.seed and setup.is_graded:
        symmetry = Symmetry.none(K, M)
    return State(symmetry, Q - R @ R.T, R, np.full(K, float(setup.v0)))


def _layer_size(setup: Setup) -> float:
    """The order of magnitude of the second layer. A trained one heads for the teacher's."""
    return max(abs(setup.v0), setup.teacher_weights) if setup.is_trained else abs(setup.v0)


def _sampling_rate(setup: Setup) -> float:
    """The rate at which the sampling noise raises V, while the output's error is as large as the outputs."""
    v = _layer_size(setup)
    return 2 * sample_diffusion(setup.nu, (v * max(v, setup.teacher_weights)) ** 2, setup.batch_size)


def runaway_size(setup: Setup) -> float:
    """The Q above which weights count as running away: far above the start, the goal and the noise."""
    k, v = setup.k, _layer_size(setup)
    noise = setup.temperature + 2 * sample_diffusion(
        setup.nu, (v * setup.output_noise) ** 2, setup.batch_size
    )
    restoring = k + setup.nu * v * v
    sustained = noise / restoring if restoring else 0.0
    if setup.activation == "erf" and k:  # saturated units are held by the stiffness alone
        sustained = (noise + _sampling_rate(setup)) / k
    return RUNAWAY_FACTOR * max(1.0, setup.Q0, sustained, _learnt_overlap(setup) ** 2)


def large_weights_grow(setup: Setup) -> bool:
    """Whether unbounded units that have grown large and merged gain more from their noise than they lose."""
    if setup.activation == "erf" or setup.is_trained:
        return False
    rate, active = setup.students * setup.nu * setup.v0**2, 0.5 if setup.activation == "relu" else 1.0
    return sample_diffusion(rate, active, setup.batch_size) > setup.k + rate * active


def _learnt_overlap(setup: Setup) -> float:
    """The R that one linear unit would reach."""
    v = _layer_size(setup)
    return setup.nu * v * setup.teacher_weights / (setup.k + setup.nu * v * v) if setup.nu * v else 0.0


class Flow:
    """The vector field ẏ of one cell, at its rate `nu`. A state y holds V, R and any trained second layer,
    with one number for each orbit of a symmetry.

    Above the `ceiling` of Q the field is slowed, so that a runaway cannot overflow. `first_time` and
    `last_time` bracket the times at which anything can happen.
    """

    def __init__(self, setup: Setup, symmetry: Symmetry, ceiling: float = math.inf) -> None:
        self.setup, self.symmetry, orbits = setup, symmetry, symmetry.orbits
        self._orbits, self._nu = orbits, float(setup.nu)
        self._of_V, self._of_V_and_R = (
            int(orbits.orbit_of[:, : setup.students].max()) + 1,
            len(orbits.entries),
        )
        self.entries = int(orbits.layer.max()) + 1 if setup.is_trained else self._of_V_and_R
        self._kinds = np.searchsorted([self._of_V, self._of_V_and_R], np.arange(self.entries), side="right")
        numbers = setup.k, setup.temperature, setup.output_noise, setup.batch_size, setup.v0
        codes = CODES[setup.activation], setup.is_trained, self.entries
        constants = np.array([(*numbers, setup.teacher_weights, ceiling, *codes)], motion.CONSTANTS)[0]
        self._model = constants, orbits, terms_of(symmetry, setup.activation == "relu")
        self._D = np.empty(self._of_V)
        self._derivatives = direct(motion.derivatives, 1.0, 1.0, self._D, *self._model, self._D, self._D)
        learning = setup.nu * max(1.0, _layer_size(setup) ** 2)
        possible = setup.k, learning, _sampling_rate(setup), setup.temperature / setup.Q0
        rates = [rate for rate in possible if rate] or [1.0]
        self.first_time = 1 / (sum(rates) + _sampling_rate(setup) / setup.Q0)
        self.last_time = min(_LAST_TIME / min(rates), _LARGEST_TIME)

    def __call__(self, y: np.ndarray) -> np.ndarray:
        self._derivatives(1.0, self._nu, y, *self._model, self._D, rates := np.empty(y.size))
        return rates

    def heat_rate(self, y: np.ndarray, nu: float) -> float:
        """ν²·Σ⟨δ_i²⟩/(Bθ), which is twice the sampling noise's diffusion over the bath's."""
        if not (self.setup.temperature and np.isfinite(y).all()):
            return math.nan
        self._derivatives(1.0, nu, np.ascontiguousarray(y), *self._model, self._D, np.empty(y.size))
        return 2 * self._D[self._orbits.orbit_of.diagonal()].sum() / self.setup.temperature

    def pack(self, state: State) -> np.ndarray:
        """The y of a state, or of a stack of states."""
        rows, columns, _ = self._orbits.entries.T
        y = np.empty((*state.v.shape[:-1], self.entries))
        y[..., : rows.size] = np.concatenate([state.V, state.R], axis=-1)[..., rows, columns]
        if self.setup.is_trained:
            y[..., self._orbits.layer] = state.v
        return y

    def state(self, y: np.ndarray) -> State:
        """The reverse of `pack`."""
        both, K = y[..., self._orbits.orbit_of], self.setup.students
        v = (
            y[..., self._orbits.layer]
            if self.setup.is_trained
            else np.full(both.shape[:-1], self.setup.v0, float)
        )
        return State(self.symmetry, both[..., :K], both[..., K:], v)

    def size(self, y: np.ndarray) -> float:
        """The order of magnitude of Q: the largest entry of V, or the square of the largest of R."""
        entries = y.tolist()  # several times quicker than NumPy for the few entries of most states
        return max(max(entries[: self._of_V]), max(map(abs, entries[self._of_V : self._of_V_and_R])) ** 2)

    def scales(self, y: np.ndarray) -> np.ndarray:
        """The units in which to judge a change of each entry."""
        Q = max(self.size(y), _SMALLEST_SCALE * min(self.setup.Q0, 1.0))
        return self._by_entry(Q, math.sqrt(Q), _layer_size(self.setup))

    def _by_entry(self, of_V: float, of_R: float, of_v: float) -> np.ndarray:
        return np.array((of_V, of_R, of_v), float)[self._kinds]

    def has_learnt(self, y: np.ndarray) -> bool:
        """Whether the student's error is so small that rounding would soon halt the solver."""
        if not self.setup.noiseless:
            return False
        states = self.state(y[None])
        outputs = from_overlaps(self.setup, states.Q, states.R, states.v, states.Q[0])
        return outputs["error"].item() < LEARNT_ERROR

    def times(self, factor: float) -> np.ndarray:
        """Times that grow by this factor, from a tenth of `first_time` to `last_time`."""
        steps = math.ceil(math.log(10 * self.last_time / self.first_time, factor))
        return self.first_time / 10 * factor ** np.arange(steps + 1)

    @contextmanager
    def solution(
        self,
        y: np.ndarray,
        tolerance: float,
        rate_at: Callable[[float], float] | None = None,
    ) -> Iterator[Callable[[float], np.ndarray]]:
        """The path from y at t = 0, as a function to be called at increasing times.

        The solver's variable is s = ln(1 + t/first_time). One more entry in y is the path's dissipation.
        If ν varies, `rate_at` gives it.
        """
        unit, compiled, (constants, orbits, terms) = self.first_time, self._derivatives, self._model
        D, found = self._D, np.empty(y.size)  # the solver copies what it is given

        def rates(s: float, y: np.ndarray) -> np.ndarray:
            nu = rate_at(unit * math.expm1(s)) if rate_at else self._nu
            compiled(unit * math.exp(s), nu, y, constants, orbits, terms, D, found)
            return found

        full, found_at = np.zeros((y.size, y.size)), np.full(self.entries, np.nan)
        last_s, steps_back = 0.0, 0

        def jacobian(s: float, y: np.ndarray) -> np.ndarray:
            """The last one is good enough for a nearby state, unless the solver has had to step back."""
            nonlocal found_at, last_s, steps_back
            y = y[: self.entries]
            if rate_at or s <= last_s or not (np.abs(y - found_at) < _SAME_JACOBIAN * self.scales(y)).all():
                nu, found_at = rate_at(unit * math.expm1(s)) if rate_at else self._nu, y.copy()
                full[: y.size, : y.size] = self._jacobian(y, nu)[0]
            last_s, steps_back = s, steps_back + (s <= last_s)
            return unit * math.exp(s) * full

        atol = tolerance * _ABSOLUTE_TOLERANCE * np.append(self._typical_sizes(), 1.0)[: y.size]
        options = {"rtol": tolerance, "atol": atol, "max_step": _LONGEST_STEP}
        with unbounded_lsoda(rates, y, _MAX_STEPS, jacobian, **options) as at:

            def state_at(t: float) -> np.ndarray:
                if steps_back > _MAX_STEPS_BACK:
                    raise SolverError
                return at(math.log1p(t / unit))

            yield state_at

    def _typical_sizes(self) -> np.ndarray:
        """The size, at most 1, that each entry has at the start or reaches by learning."""
        setup, R = self.setup, _learnt_overlap(self.setup)
        Q = min(1.0, max(setup.Q0, R * R))
        # A slow learner's overlaps stay small, and their relative error sets that of the cost.
        sizes = self._by_entry(Q, min(math.sqrt(Q), max(setup.seed, R) if R else 1.0), 1.0)
        if setup.temperature:  # a variance then stays positive, and its relative error counts from the start
            sizes[self._orbits.orbit_of.diagonal()] = min(Q, setup.Q0)
        return sizes

    def jacobian(self, y: np.ndarray) -> tuple[np.ndarray, float]:
        """The Jacobian at y in units of `scales`, and the share of its norm to which it is good."""
        (jacobian, precision), scales = self._jacobian(y, self._nu), self.scales(y)
        return jacobian * scales / scales[:, None], precision

    def _jacobian(self, y: np.ndarray, nu: float) -> tuple[np.ndarray, float]:
        y, scales, step, precision = y.copy(), self.scales(y), _DIFFERENCE_STEP, _JACOBIAN_PRECISION
        orbit_of, K, Q = self._orbits.orbit_of, self.setup.students, scales[0]
        if self.setup.activation == "relu" and math.isfinite(y.sum()):
            smallest = np.linalg.eigvalsh(y[orbit_of[:, :K]])[0] / Q
            if smallest < _SMALLEST_VARIANCE:
                y[orbit_of.diagonal()] += (_SMALLEST_VARIANCE - smallest) * Q
                smallest, precision = _SMALLEST_VARIANCE, 10 * math.sqrt(_SMALLEST_VARIANCE)
            step *= math.sqrt(smallest)
        field_steps = np.full(orbit_of.shape[1] + SPARE_FIELDS, math.sqrt(step))
        field_steps[:K] *= math.sqrt(Q)
        arguments = nu, y, *self._model, self._of_V, step * scales, field_steps
        return direct(motion.jacobian, *arguments)(*arguments), precision

    def fixed_point_near(self, y: np.ndarray) -> FixedPoint | None:
        """The fixed point close to y, if there is one."""
        scales, (jacobian, precision) = self.scales(y), self.jacobian(y)
        if not np.isfinite(jacobian).all():
            return None
        inverse, norm = np.linalg.pinv(jacobian, _NEUTRAL_MODE), np.abs(jacobian).max()
        for _ in range(_NEWTON_STEPS):
            step = inverse @ (self(y) / scales)
            length = np.abs(step).max()
            if not length < _NEWTON_REACH:
                return None
            y = y - step * scales
            if length < _NEWTON_ROUNDING:
                break
        if length > _NEWTON_TOLERANCE or np.abs(self(y) / scales).max() > _NEWTON_TOLERANCE * norm:
            return None
        rates = np.linalg.eigvals(jacobian).real
        rates[np.abs(rates) <= precision * norm] = 0
        return FixedPoint(y, max(rates.max(), 0.0), np.abs(rates).min())
