"""One step of online learning, which all simulators take: the exact solution of eq. (8) over a time 1/N.

A step draws a batch of B fresh inputs ξ, and evaluates them all at the same weights. Each has e = ξ/√N, the
fields x = e·T and y = e·w, a label σ, and the share g = ν(t)·σ·F(σy, Q)/B of the mean force. With the force
f = Σ g·e held fixed, the Langevin equation (8) has the solution

    w ← a·w + c·f + s·(N normals),   a = exp(−k/N),  s² = θ(1 − a²)/k,  c = N(1 − a)/k,

at the temperature θ; for k = 0 that is s² = 2θ/N and c = 1. A step's work per weight is f·Δw.
The weights start as R0·T + √(Q0 − R0²)·normals.
A drifting teacher takes the same step with no force, a = exp(−drift/N) and s² = 1 − a².
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from thermolearn.core.generator import normal
from thermolearn.core.simd import inlined
from thermolearn.learning import statuses
from thermolearn.learning.block.bridge import decay_factors
from thermolearn.learning.compiled import compiled, modulation, shape
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup

# A run's status in compiled code, and the word for each way in which it can stop.
RUNNING, RAN_AWAY, NOT_A_NUMBER = range(3)
STOPPED = {RAN_AWAY: statuses.RUNAWAY, NOT_A_NUMBER: statuses.UNDEFINED}
_LARGEST = 1e30  # a field or a force beyond this has run away; float32 ends at 3e38

# The constants and the counters of a run. `step` counts the finished steps, `sample` the samples taken so
# far of an unfinished one, and `recorded` the rows of output. `address` is that of the compiled F.
_FLOATS = ("nu", "share", "a", "s", "c", "teacher_a", "teacher_s", "flip_below", "work", *Teacher._fields)
_INTEGERS = ("n", "batch_size", "address", "reads_Q", "scheduled", "step", "sample", "recorded", "status")
RUN = np.dtype([(name, "f8") for name in _FLOATS] + [(name, "i8") for name in _INTEGERS], align=True)

# advance(stops, out, samples) continues a run for about so many samples. Whenever its number of steps
# reaches the next of `stops`, it records a row of `out`.
Advance = Callable[[np.ndarray, np.ndarray, int], None]


@dataclass(frozen=True)
class Model(Setup):
    """A setup with n weights."""

    n: int = field(kw_only=True)

    @property
    def start_variance(self) -> float:
        """V = Q − R² at t = 0."""
        return (self.temperature / self.k if self.Q0 is None else self.Q0) - self.R0**2

    def start(self) -> tuple[Any, np.ndarray, np.ndarray]:
        """The first arguments of `sample_force`: a RUN record at t = 0, F's constants and the schedule."""
        address, constants = compiled(self.algorithm)
        a, decay = decay_factors(self.k, self.n)
        teacher_a, teacher_decay = decay_factors(self.teacher.drift, self.n)
        values = {
            "nu": self.nu,
            "share": 1 / self.batch_size,
            "a": a,
            "s": math.sqrt(self.temperature * (decay * (1 + a) / self.k if self.k else 2 / self.n)),
            "c": self.n * decay / self.k if self.k else 1.0,
            "teacher_a": teacher_a,
            "teacher_s": math.sqrt(teacher_decay * (1 + teacher_a)),
            "flip_below": NormalDist().inv_cdf(self.teacher.flip) if self.teacher.flip else -math.inf,
            **self.teacher._asdict(),
            "n": self.n,
            "batch_size": self.batch_size,
            "address": address,
            "reads_Q": self.algorithm.reads_Q,
            "scheduled": self.schedule.settles_at > 0 or bool(self.schedule.table),
        }
        run = np.array([tuple(values.get(name, 0) for name in _FLOATS + _INTEGERS)], RUN)[0]
        return run, constants, self.schedule.packed


@inlined
def sample_force(run: Any, constants: Any, schedule: Any, stream: Any, x: float, y: float, Q: float) -> float:
    """g of one sample of the present step. A force that cannot be applied sets the run's status."""
    if run.field_noise > 0:
        x += run.field_noise * normal(stream)
    sigma = math.copysign(1.0, x)
    if run.flip_below > -math.inf and normal(stream) < run.flip_below:
        sigma = -sigma
    nu = run.nu * run.share
    if run.scheduled:
        # C libraries differ in the last bit of a power, which rounding to float32 removes.
        nu *= np.float32(shape(schedule, (run.step + 0.5) / run.n))
    g = nu * sigma * modulation(run.address, constants, sigma * y, Q)
    if not (abs(y) < _LARGEST and abs(g) < _LARGEST):
        run.status = NOT_A_NUMBER if abs(y) < _LARGEST and math.isnan(g) else RAN_AWAY
    return g


@inlined
def record(run: Any, out: np.ndarray, ww: float, wT: float, TT: float) -> None:
    """Write the next row of a run's output: |w|², w·T, |T|² and the work per weight so far."""
    i = run.recorded
    out[i, 0], out[i, 1], out[i, 2], out[i, 3] = ww, wT, TT, run.work
    run.recorded += 1
