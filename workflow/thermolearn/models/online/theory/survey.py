"""Find all fixed points of a formula, for any spectrum, and however many overlaps fit one Q.

The modes meet only in the variance Q of the student's field and in x = artanh ρ. Given these two, the
averages are known, and one stiffness k(Q, x) makes the steady modes of `structured/motion.py` add up to that
Q. The x at which they also add up to that overlap lie on one or more branches x(Q). A fixed point is where
k(Q, x) passes k along a branch, and it can be stable only where it falls. `scan.py` brackets both roots.

Isotropic inputs are one mode. They nearly always have one branch, which `nullcline.py` follows much faster.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.diffusion import diffusion
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import scan
from thermolearn.models.online.theory.averages import averages_at, compile_algorithm

# The first samples in x. A root below 0 needs m < 0, and m is even in x, so one sample there mostly does.
_X = np.r_[np.arange(-1, 11) * 0.3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12, 15, 20, 30]
_BOTH_SIGNS = np.union1d(_X, -_X)
_FINEST_X = 0.02  # two overlaps are closer only within about the square of this from where they merge
_LARGEST_X = 25.0  # a larger one counts as this, since rounding would soon exceed the modes' spread
_ROW_LENGTH = 100.0  # more than twice any x
# A second branch needs a mismatch that rises with x. If it falls faster than this wherever it is within 1 of
# zero, at every fourth sample of Q, there is none. For Hebbian learning its slope is −1.
_STEEP_FALL, _COARSE_STRIDE = -0.25, 4
_MAX_NEWTON_STEPS, _NEWTON_RTOL = 60, 1e-13
_ROOT_TOLERANCE = 1e-13  # in x and in ln Q
_ON_BRANCH = 1e-6  # of k(Q, x)/k − 1 at a root; a larger remainder marks the end of a branch
_SAME_STATE = 1e-6  # in x and in ln Q
# More modes than this are merged within steps of ln λ, which moves k(Q, x) by a few parts in 10⁴.
_MAX_MODES, _MERGED_STEP = 64, 0.1


class Table(NamedTuple):
    """The averages m, d and c, as an array [average, ln Q, x]."""

    log_Q: np.ndarray
    x: np.ndarray
    averages: np.ndarray


def _averages(algorithm: Algorithm, teacher: Teacher, log_Q: np.ndarray, x: np.ndarray) -> np.ndarray:
    model = compile_algorithm(Setup(algorithm, 1.0, 1.0, teacher=teacher))
    return averages_at(model, np.exp(log_Q), np.tanh(x), 1 / np.cosh(x))


def _table(algorithm: Algorithm, teacher: Teacher, log_Q: np.ndarray) -> Table:
    if not ((values := _averages(algorithm, teacher, log_Q[:, None], _X))[0] < 0).any():
        return Table(log_Q, _X, values)
    others = _averages(algorithm, teacher, log_Q[:, None], _BOTH_SIGNS[: -_X.size])
    return Table(log_Q, _BOTH_SIGNS, np.concatenate([others, values], axis=-1))


@lru_cache(maxsize=64)
def _first_table(algorithm: Algorithm, teacher: Teacher, stride: int) -> Table:
    """All rates, stiffnesses, temperatures and spectra share it."""
    return _table(algorithm, teacher, scan.first_samples(algorithm)[::stride])


@dataclass(frozen=True)
class Survey:
    """The branches at one constant rate, which all k share. Make one with `survey`."""

    setup: Setup
    eigenvalues: np.ndarray
    shares: np.ndarray

    @cached_property
    def has_several_branches(self) -> bool:
        table = _first_table(self.setup.algorithm, self.setup.teacher, _COARSE_STRIDE)
        mismatch = self._held(table.log_Q[:, None], table.x, table.averages)[0]
        is_near_zero = (mismatch[:, :-1] * mismatch[:, 1:] < 0) | (np.abs(mismatch[:, 1:]) < 1)
        if not (is_near_zero & (np.diff(mismatch) > _STEEP_FALL * np.diff(table.x))).any():
            return False
        return bool(np.bincount(self._first_brackets[0], minlength=1).max() > 1)

    def is_multistable(self, k: float) -> bool:
        brackets = self._falls(k)
        return len(brackets) > 1 and len(self._located(k, brackets)) > 1

    def fixed_points(self, k: float) -> list[tuple[float, float]]:
        """ln Q and x of those that can be stable."""
        return self._located(k, self._falls(k))

    def _falls(self, k: float) -> list[tuple[int, np.ndarray]]:
        """Each branch's brackets of ln Q, with its number."""
        log_Q, stiffness = scan.first_samples(self.setup.algorithm), self._first_stiffness
        return [
            (branch, bracket)
            for branch, own in enumerate(stiffness.T)
            for bracket in scan.falls(partial(self._excess, k, branch), log_Q, scan.excess(own, k))
        ]

    def _located(self, k: float, brackets: list[tuple[int, np.ndarray]]) -> list[tuple[float, float]]:
        """Branches coincide where there is only one overlap, so a fixed point may have several brackets."""
        points: list[tuple[float, float]] = []
        for branch, bracket in brackets:
            log_Q = _root(partial(self._excess, k, branch), bracket[:1], bracket[1:])
            x, stiffness = (values.item() for values in self._on_branch(branch, log_Q))
            is_new = all(abs(log_Q.item() - one) + abs(x - other) > _SAME_STATE for one, other in points)
            if is_new and (abs(stiffness / k - 1) < _ON_BRANCH or scan.is_on_break(bracket)):
                points.append((log_Q.item(), x))
        return points

    def _excess(self, k: float, branch: int, log_Q: np.ndarray) -> np.ndarray:
        return scan.excess(self._on_branch(branch, log_Q)[1], k)

    def _on_branch(self, branch: int, log_Q: np.ndarray) -> np.ndarray:
        """x and k(Q, x)."""
        table = _table(self.setup.algorithm, self.setup.teacher, log_Q)
        return self._branches(log_Q, *self._brackets_of_x(table), branch + 1)[..., branch]

    @cached_property
    def _first_brackets(self) -> tuple[np.ndarray, np.ndarray]:
        return self._brackets_of_x(_first_table(self.setup.algorithm, self.setup.teacher, 1))

    @cached_property
    def _first_stiffness(self) -> np.ndarray:
        count = np.bincount(self._first_brackets[0], minlength=1).max()
        return self._branches(scan.first_samples(self.setup.algorithm), *self._first_brackets, count)[1]

    def _brackets_of_x(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Every fall of the mismatch through zero: its row of the table, and its bracket."""
        mismatch = self._held(table.log_Q[:, None], table.x, table.averages)[0]
        # All rows are refined at once. They are laid end to end, each followed by a NaN.
        places = np.arange(table.log_Q.size)[:, None] * _ROW_LENGTH + np.append(table.x, table.x[-1] + 1)
        values = np.pad(mismatch, ((0, 0), (0, 1)), constant_values=np.nan)

        def row_and_x(place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            row = np.rint(place / _ROW_LENGTH).astype(int)
            return row, place - row * _ROW_LENGTH

        def mismatch_at(place: np.ndarray) -> np.ndarray:
            row, x = row_and_x(place)
            return self._mismatch(x, table.log_Q[row])

        rows, brackets = row_and_x(scan.falls(mismatch_at, places.ravel(), values.ravel(), _FINEST_X))
        is_in_one_row = rows[:, 0] == rows[:, 1]
        return rows[is_in_one_row, 0], brackets[is_in_one_row]

    def _branches(self, log_Q: np.ndarray, rows: np.ndarray, brackets: np.ndarray, count: int) -> np.ndarray:
        """[(x, k), ln Q, branch], by rising x. Where there are fewer than `count`, the last is repeated."""
        x = _root(self._mismatch, *brackets.T, log_Q[rows])
        found, branches = (
            np.array([x, self._held(log_Q[rows], x)[1]]),
            np.full((2, log_Q.size, count), np.nan),
        )
        for row in np.unique(rows):
            own = np.flatnonzero(rows == row)
            branches[:, row] = found[:, own[np.minimum(np.arange(count), own.size - 1)]]
        return branches

    def _mismatch(self, x: np.ndarray, log_Q: np.ndarray) -> np.ndarray:
        return self._held(log_Q, x)[0]

    @np.errstate(all="ignore")
    def _held(self, log_Q: np.ndarray, x: np.ndarray, averages: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The steady modes' own x less the given one, and the stiffness k(Q, x) that holds them at this Q."""
        setup, L, drift = self.setup, self.shares @ self.eigenvalues, self.setup.teacher.drift
        if averages is None:
            averages = _averages(setup.algorithm, setup.teacher, log_Q, x)
        (m, d, c), rates, weights = (
            averages[..., None],
            setup.nu * self.eigenvalues,
            self.shares * self.eigenvalues / L,
        )
        pull, square = rates * m / np.sqrt(L), np.exp(log_Q)[..., None] / L
        D = diffusion(setup.temperature, setup.nu, c * self.eigenvalues, setup.batch_size)
        # A mode decays at the rate k − νλd. The unknown is the least of these rates, which must be positive.
        most_growth = (rates * d).max(axis=-1, keepdims=True)
        faster = most_growth - rates * d
        alone = np.maximum(weights * D / square, np.sqrt(weights / square) * np.abs(pull) - drift) - faster
        least = alone.max(axis=-1, keepdims=True)  # here one mode alone is large enough
        for _ in range(_MAX_NEWTON_STEPS):
            decay = least + faster
            R = pull / (decay + drift)
            V = (D + drift * R * R) / decay
            total, slope = (V + R * R) @ weights, ((V + 2 * R * R) / decay) @ weights
            # The power −1/3 of the total is concave, so Newton's steps on it rise to the root.
            step = (3 * total / slope * (np.cbrt(total / square[..., 0]) - 1))[..., None]
            least = least + step
            if not (np.abs(step) > _NEWTON_RTOL * least).any():
                break
        mean = R @ weights
        own_x = np.arcsinh(mean / np.sqrt((V + (R - mean[..., None]) ** 2) @ weights))
        return np.clip(own_x, -_LARGEST_X, _LARGEST_X) - x, (least + most_growth)[..., 0]


@lru_cache(maxsize=512)
def survey(
    setup: Setup, eigenvalues: tuple[float, ...] = (1.0,), shares: tuple[float, ...] = (1.0,)
) -> Survey:
    """The setup's k and schedule are not read. Its teacher's field noise is in units of the clean field."""
    values, parts = np.array(eigenvalues), np.array(shares)
    if values.size > _MAX_MODES:
        _, group = np.unique(np.floor(np.log(values) / _MERGED_STEP), return_inverse=True)
        values, parts = (
            np.bincount(group, parts * values) / np.bincount(group, parts),
            np.bincount(group, parts),
        )
    return Survey(setup, values, parts)


def _root(function: Callable[..., np.ndarray], low: np.ndarray, high: np.ndarray, *more: np.ndarray) -> Any:
    """By Chandrupatla's method, for many brackets at once."""
    from scipy.optimize.elementwise import find_root  # slow to import, and seldom needed

    def flat(x: np.ndarray, *more: np.ndarray) -> np.ndarray:
        return function(x.ravel(), *map(np.ravel, more)).reshape(x.shape)

    return find_root(flat, (low, high), args=more, tolerances={"xatol": _ROOT_TOLERANCE}).x
