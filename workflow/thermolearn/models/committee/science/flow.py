"""The equations of motion within one symmetry: their paths, their Jacobian and their fixed points."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy.integrate import ode

from thermolearn.core.jit import direct
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.motion import CONSTANTS, velocity
from thermolearn.models.committee.science.outputs import of_overlaps
from thermolearn.models.committee.science.symmetry import Symmetry

RUNAWAY_FACTOR = 1e6
LEARNT = 1e-9  # without any noise, an error below this is on its way to 0, and the solver cannot follow it
_LONGEST = 1e12  # of the slowest time that the parameters set
_LONGEST_STEP = 0.1  # in ln t; longer implicit steps would damp a faint seed that ought to grow
_MOST_STEPS = 5000  # between two times of a path
_LEAST_VARIANCE = 1e-8  # of Q; the ReLU's averages have no derivative at V = 0


class State(NamedTuple):
    symmetry: Symmetry
    V: np.ndarray
    R: np.ndarray

    @property
    def Q(self) -> np.ndarray:
        return self.V + self.R @ self.R.T


class Stuck(ArithmeticError):
    """The solver cannot keep its tolerance."""


def start(setup: Setup) -> State:
    K, M = setup.students, setup.teachers
    Q, R = setup.Q0 * np.eye(K), setup.R0 * np.eye(K, M)
    if setup.pair_seed:
        Q[-1, -2] = Q[-2, -1] = -setup.pair_seed * setup.Q0
    return State(Symmetry.of_start(K, M, setup.R0 > 0, setup.pair_seed > 0), Q - R @ R.T, R)


def runaway_size(setup: Setup) -> float:
    """The Q above which weights count as running away: far above the start, and all that noise sustains."""
    k, nu, noise = setup.k, setup.nu, setup.temperature + (setup.nu * setup.output_noise) ** 2
    sustained = noise / (k + nu) if k + nu else 0.0
    if setup.activation == "erf" and k:  # saturated units are held by the stiffness alone
        sustained = (noise + nu**2) / k
    return RUNAWAY_FACTOR * max(1.0, setup.Q0, sustained)


@contextmanager
def quietly() -> Iterator[None]:
    """The solver warns when it fails; a cell's status says so instead."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "lsoda", UserWarning)
        yield


class Flow:
    """A state y holds V and R, with one number for each orbit of the symmetry."""

    def __init__(self, setup: Setup, symmetry: Symmetry, ceiling: float = math.inf) -> None:
        self.setup, self.symmetry = setup, symmetry
        values = (
            setup.k,
            setup.nu,
            setup.temperature,
            setup.output_noise,
            ceiling,
            setup.activation == "relu",
        )
        self._arguments = (np.array([values], CONSTANTS)[0], *symmetry.orbits)
        rows, columns, _ = symmetry.orbits.entries.T
        self._powers = np.where(columns < setup.students, 1.0, 0.5)  # V scales as Q, and R as √Q
        self._velocity = direct(velocity, 1.0, np.empty(rows.size), *self._arguments)
        possible = setup.k, setup.nu, setup.nu**2, setup.temperature / setup.Q0
        rates = [rate for rate in possible if rate] or [1.0]
        self.first_time = 1 / (sum(rates) + setup.nu**2 / setup.Q0)
        self.last_time = min(_LONGEST / min(rates), 1e100)

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return self._velocity(1.0, y, *self._arguments)

    def state(self, y: np.ndarray) -> State:
        return State(self.symmetry, *self.symmetry.unpack(y))

    def size(self, y: np.ndarray) -> float:
        """The mean of Q's diagonal, nearly: V's largest entry and the square of R's."""
        return float((np.abs(y) ** (1 / self._powers)).max())

    def scales(self, y: np.ndarray) -> np.ndarray:
        """The units in which to judge a change of each entry."""
        return max(self.size(y), 1e-6 * min(self.setup.Q0, 1.0)) ** self._powers

    def has_learnt(self, y: np.ndarray) -> bool:
        """Whether the student is as good as perfect. Rounding would soon halt the solver."""
        if not self.setup.noiseless:
            return False
        state = self.state(y)
        return of_overlaps(self.setup, state.Q[None], state.R[None], state.Q)["error"].item() < LEARNT

    def times(self, factor: float) -> np.ndarray:
        """A geometric series over all the time in which anything can happen."""
        steps = math.ceil(math.log(10 * self.last_time / self.first_time, factor))
        return self.first_time / 10 * factor ** np.arange(steps + 1)

    def path(self, y: np.ndarray, tolerance: float) -> Callable[[float], np.ndarray]:
        """The solution from y at t = 0, to be read at increasing times. It steps in ln(t + first_time)."""
        unit, compiled, (constants, place, entries, terms) = self.first_time, self._velocity, self._arguments
        setup, floors = self.setup, np.ones(y.size)
        learnt = (setup.nu / (setup.k + setup.nu)) ** 2 if setup.nu else 0.0
        floors[: self._powers.size] = min(1.0, max(setup.Q0, learnt)) ** self._powers
        if setup.temperature:  # a variance then stays positive, and its relative error counts from the start
            floors[np.diag(place)] = np.minimum(floors[np.diag(place)], setup.Q0)

        def rates(s: float, y: np.ndarray) -> np.ndarray:
            return compiled(unit * math.exp(s), y, constants, place, entries, terms)

        def slopes(s: float, y: np.ndarray) -> np.ndarray:
            state, full = y[: len(entries)], np.zeros((y.size, y.size))
            scales = self.scales(state)
            full[: state.size, : state.size] = self.jacobian(state)[0] * scales[:, None] / scales
            return unit * math.exp(s) * full

        # The solver's own differences shrink with V, and would drown in the rounding of the ReLU's averages.
        solver = ode(rates, slopes if setup.activation == "relu" else None)
        solver.set_integrator(
            "lsoda", rtol=tolerance, atol=tolerance / 100 * floors, max_step=_LONGEST_STEP, nsteps=_MOST_STEPS
        )
        solver.set_initial_value(y, 0.0)

        def at(t: float) -> np.ndarray:
            if (s := math.log1p(t / unit)) > solver.t * (1 + 1e-14) + 1e-100:
                solver.integrate(s)
            if not (solver.successful() and math.isfinite(solver.y.sum())):
                raise Stuck
            return solver.y.copy()

        return at

    def jacobian(self, y: np.ndarray) -> tuple[np.ndarray, float]:
        """By central differences, in units of `scales`; and the share of its norm to which it is good."""
        scales, step, precision = self.scales(y), 3e-6, 1e-8
        if self.setup.activation == "relu":
            V, R = self.symmetry.unpack(y)
            least = np.linalg.eigvalsh(np.nan_to_num(V))[0] / scales[0]
            if least < _LEAST_VARIANCE:
                y = self.symmetry.pack(V + (_LEAST_VARIANCE - least) * scales[0] * np.eye(len(V)), R)
                least, precision = _LEAST_VARIANCE, 10 * math.sqrt(_LEAST_VARIANCE)
            step *= math.sqrt(least)
        columns = [self(y + shift) - self(y - shift) for shift in np.diag(step * scales)]
        return np.transpose(columns / (2 * step * scales)), precision

    def fixed_point_near(self, y: np.ndarray) -> tuple[np.ndarray, bool] | None:
        """By Newton's method, with whether it attracts within the symmetry. None if none is close."""
        scales, (jacobian, precision) = self.scales(y), self.jacobian(y)
        if not np.isfinite(jacobian).all():
            return None
        inverse, norm = np.linalg.pinv(jacobian, 1e-9), np.abs(jacobian).max()
        for _ in range(8):
            step = inverse @ (self(y) / scales)
            length = np.abs(step).max()
            if not length < 1e-4:
                return None
            y = y - step * scales
            if length < 1e-13:
                break
        if length > 1e-8 or np.abs(self(y) / scales).max() > 1e-8 * norm:
            return None
        return y, np.linalg.eigvals(jacobian).real.max() <= precision * norm
