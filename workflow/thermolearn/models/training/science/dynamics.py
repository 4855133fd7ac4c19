"""Integrate the Langevin equation of C students from equilibrium, for all runs together:

    dw_c = (−k·w_c + f_c) dt + √(2θ) dW_c,    f_c = ν(t)·√N·⟨δ_c ξ⟩.

The δ_c sum to zero, so the students' mean stays in equilibrium and changes no prediction. It is left out.
A step solves the equation exactly for a constant f. On the whole training set f is extrapolated to the
step's middle from its last two values, which is the Adams–Bashforth method of second order. A mini-batch's f
is constant for 1/N by definition, so those runs have no error from the step.

The heat is Stratonovich's, ∫(f − kw)∘dw/θ, per input site. On the whole training set f is a gradient, and a
step's share is the fall of its potential. The midpoint rule would be simpler, but where f jumps it finds a
false heat that grows as t·√dt.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.parameter import Parameter
from thermolearn.core.progress import progress_bar
from thermolearn.learning import statuses
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.parameters import NU, TEMPERATURE, K
from thermolearn.learning.schedule import Schedule
from thermolearn.learning.steps import time_steps
from thermolearn.models.training.parameters import (
    ALGORITHM,
    BATCH_SIZE,
    DT,
    STEPS_PER_RELAXATION,
    check_steps,
)
from thermolearn.models.training.science import forces
from thermolearn.models.training.science.data import DataSet

_LARGEST_WEIGHT = 1e60  # far beyond ν/k for any parameters; squares of it do not overflow
_LONGEST_REACH = 1.0  # f is extrapolated by at most the last step, whose noise it would otherwise magnify
_BATCHES, _NOISE = 0, 1  # the numbers of a cell's random streams; each halving takes a further one


@dataclass(frozen=True)
class Learner:
    """One cell. `each` maps a function over blocks of rows."""

    data: DataSet
    algorithm: Algorithm
    k: float
    nu: float
    temperature: float
    schedule: Schedule
    runs: int
    seed: np.random.SeedSequence
    each: forces.Map = map

    @property
    def title(self) -> str:
        return f"{self.algorithm.name}, nu = {self.nu:g}"

    def random(self, number: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed.entropy, spawn_key=(number,)))

    def normals(self, random: np.random.Generator) -> np.ndarray:
        """Unit noise in the C − 1 modes that learn."""
        noise = random.standard_normal((self.data.classes.size, self.runs, self.data.n))
        return noise - noise.mean(axis=0)


class Record(NamedTuple):
    """By time and run, and NaN from the time at which the runs `stopped`, with that status.

    `counts` has the test set's labels and predictions as two further axes. `action` is ∫|f|²dt/(4θN).
    """

    Q: np.ndarray
    Q_at_start: np.ndarray
    heat: np.ndarray
    action: np.ndarray
    training_error: np.ndarray
    test_error: np.ndarray
    counts: np.ndarray
    stopped: str


class _Runs:
    """The weights of all runs, with the work ∫f∘dw and the action that have been spent on them."""

    def __init__(self, learner: Learner, start: np.ndarray) -> None:
        self.learner, self.w = learner, math.sqrt(learner.temperature / learner.k) * start
        self.work, self.squared_force = np.zeros((2, learner.runs))

    def step(self, length: float, f: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Advance under the constant force f, and return the change in the weights."""
        k, temperature = self.learner.k, self.learner.temperature
        spread = math.sqrt(-math.expm1(-2 * k * length) * temperature / k)
        change = -math.expm1(-k * length) * (f / k - self.w) + spread * noise
        self.w = self.w + change
        if not abs(self.w).max() < _LARGEST_WEIGHT:
            raise statuses.SolverError(statuses.RUNAWAY)
        self.squared_force += length * _dot(f, f)
        return change


def longest_step(data: DataSet, algorithm: Algorithm, k: float, nu: float, temperature: float) -> float:
    """The first step to try at the rate nu: about the time in which the stiffest direction relaxes."""
    slope = 0.0  # a formula that is not finite on the probes says nothing about the step
    with suppress(statuses.SolverError), np.errstate(all="ignore"):
        slope = forces.mean_slope(algorithm, data.classes.size, data.mean_square * temperature / k)
    stiffness = nu * abs(slope) * data.largest_variance if math.isfinite(slope) else 0.0
    return 1 / (STEPS_PER_RELAXATION * k + stiffness)


def check_automatic_steps(
    data: DataSet, values: Mapping[Parameter, Sequence[Any]], end: float, highest_factor: float
) -> None:
    """Refuse a rate that needs too many steps on these inputs. `highest_factor` is the schedule's."""
    if BATCH_SIZE.default in values[BATCH_SIZE] and DT.default in values[DT]:
        nu = max(values[NU])
        for algorithm, k, temperature in itertools.product(values[ALGORITHM], values[K], values[TEMPERATURE]):
            dt = longest_step(data, algorithm, k, nu * highest_factor, temperature) / 2
            check_steps(end, dt, f"nu = {nu:g} on these inputs", ", a lower nu, or scaled inputs")


def full_batch(learner: Learner, t: np.ndarray, dt: float, halvings: int) -> Record:
    """Steps of at most dt, each halved so many times. All numbers of halvings share one Brownian path."""
    random = learner.random(_NOISE)
    runs = _Runs(learner, learner.normals(random))
    noise = (learner.normals(random) for _ in itertools.count())
    for halving in range(1, halvings + 1):
        noise = _refined(noise, learner, learner.random(_NOISE + halving))  # type: ignore[assignment]

    def force() -> tuple[np.ndarray, np.ndarray]:
        return forces.on_all_rows(learner.algorithm, runs.w, learner.data.training, learner.each)

    def advance() -> Iterator[None]:
        is_constant = learner.algorithm.builtin == "hebbian"
        now, potential = force()
        before, last_length = now, math.inf
        groups = [list(_steps(learner.schedule, *ends, dt, halvings)) for ends in itertools.pairwise([0, *t])]
        total = sum(len(shapes) for own in groups for _, shapes in own)
        with progress_bar(
            total=total, unit="step", desc=f"{learner.title}, dt = {dt / 2**halvings:.2g}"
        ) as bar:
            for own in groups:
                for length, rate in ((length, learner.nu * one) for length, shapes in own for one in shapes):
                    middle = now + min(length / (2 * last_length), _LONGEST_REACH) * (now - before)
                    change = runs.step(length, rate * middle, next(noise))
                    before, last_potential, last_length = now, potential, length
                    now, potential = (now, potential - _dot(now, change)) if is_constant else force()
                    runs.work += rate * (last_potential - potential)
                    bar.update()
                yield

    return _recorded(runs, advance(), t.size)


def mini_batches(learner: Learner, t: np.ndarray, batch_size: int) -> Record:
    """Every 1/N each run draws its own batch. A time between two draws is recorded as it is."""
    random, batches = learner.random(_NOISE), learner.random(_BATCHES)
    runs, rows, n = _Runs(learner, learner.normals(random)), learner.data.training, learner.data.n

    def advance() -> Iterator[None]:
        time, drawn, f = 0.0, 0, np.zeros_like(runs.w)
        with progress_bar(total=math.ceil(t[-1] * n), unit="step", desc=learner.title) as bar:
            for end in t:
                while time < end:
                    if time == drawn / n:
                        chosen = batches.integers(rows.labels.size, size=(learner.runs, batch_size))
                        rate = learner.nu * learner.schedule((drawn + 0.5) / n)
                        f, drawn = (
                            rate * forces.on_batches(learner.algorithm, runs.w, rows, chosen),
                            drawn + 1,
                        )
                        bar.update()
                    until = min(end, drawn / n)
                    runs.work += _dot(f, runs.step(until - time, f, learner.normals(random)))
                    time = until
                yield

    return _recorded(runs, advance(), t.size)


def _recorded(runs: _Runs, advance: Iterator[None], times: int) -> Record:
    """Measure the runs whenever `advance` pauses."""
    learner, data = runs.learner, runs.learner.data
    classes, at_start, stopped = data.classes.size, _dot(runs.w, runs.w), statuses.OK
    squares, work, squared_force, training_error = np.full((4, times, learner.runs), np.nan)
    counts = np.full((times, learner.runs, classes, classes), np.nan)
    try:
        with np.errstate(all="ignore"):
            for i, _ in enumerate(advance):
                squares[i], work[i], squared_force[i] = _dot(runs.w, runs.w), runs.work, runs.squared_force
                training_error[i] = _error(forces.confusion(runs.w, data.training, learner.each))
                counts[i] = forces.confusion(runs.w, data.test, learner.each)
    except statuses.SolverError as error:
        stopped = error.status
    modes, unit = (classes - 1) * data.n, learner.temperature * data.n
    return Record(
        Q=squares / modes,
        Q_at_start=np.broadcast_to(at_start / modes, squares.shape),
        heat=(work - learner.k * (squares - at_start) / 2) / unit,
        action=squared_force / (4 * unit),
        training_error=training_error,
        test_error=_error(counts),
        counts=counts,
        stopped=stopped,
    )


def _steps(
    schedule: Schedule, start: float, end: float, dt: float, halvings: int
) -> Iterator[tuple[float, np.ndarray]]:
    """Those of `time_steps`. Annealing may be much faster than dt at first, so it gets steps that double."""
    stops, stop = {start, end}, schedule.anneal_time / (4 * max(schedule.anneal, 1))
    while schedule.anneal and stop < min(end, 2 * dt):
        stops.add(max(stop, start))
        stop *= 2
    for left, right in itertools.pairwise(sorted(stops)):
        yield from time_steps(left, right, dt, schedule, 2**halvings)


def _refined(
    noise: Iterator[np.ndarray], learner: Learner, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """The noise of half steps on the same Brownian path, by Lévy's construction."""
    for whole in noise:
        difference = learner.normals(random)
        yield (whole + difference) / math.sqrt(2)
        yield (whole - difference) / math.sqrt(2)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The scalar product over classes and sites, by run."""
    return np.einsum("cri,cri->r", first, second)


def _error(counts: np.ndarray) -> np.ndarray:
    total = counts.sum(axis=(-2, -1))
    return (total - np.trace(counts, axis1=-2, axis2=-1)) / total
