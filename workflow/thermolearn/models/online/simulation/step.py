"""What one step of online learning is, for every way of simulating it.

A fresh input ξ acts for a time 1/N. With e = ξ/√N, the fields x = e·T and y = e·w, the label σ and
the force g = ν(t)·σ·F(σy, Q) held fixed, the Langevin equation (8) has the exact solution

    w ← a·w + c·g·e + s·(N normals),   a = exp(−k/N),  s² = θ(1 − a²)/k,  c = N(1 − a)/k,

at the temperature θ; for k = 0 that is s² = 2θ/N and c = 1. The weights start as R0·T + √(Q0 − R0²)·normals.
A drifting teacher takes the same step with no force, a = exp(−drift/N) and s² = 1 − a².
"""

import math
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from thermolearn.core.generator import normal
from thermolearn.core.lanes import inlined
from thermolearn.learning.block.bridge import relaxation
from thermolearn.learning.compiled import compiled, modulation, shape
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup

STATUSES = ("ok", "runaway", "undefined")
OK, RUNAWAY, UNDEFINED = range(3)
LIMIT = 1e30  # of the field and the force; float32 ends at 3e38

_FLOATS = ("nu", "a", "s", "c", "teacher_a", "teacher_s", "flip_below", "work", *Teacher._fields)
_INTEGERS = ("n", "address", "reads_Q", "scheduled", "step", "recorded", "status")
RUN = np.dtype([(name, "f8") for name in _FLOATS] + [(name, "i8") for name in _INTEGERS], align=True)


@dataclass(frozen=True)
class Model(Setup):
    """A setup with n weights."""

    n: int = field(kw_only=True)

    @property
    def start_precision(self) -> float:
        """1/V at t = 0."""
        if self.Q0 is None:
            return self.k / (self.temperature - self.k * self.R0**2)
        return 1 / (self.Q0 - self.R0**2)

    def start(self) -> tuple[Any, np.ndarray, np.ndarray]:
        """The first three arguments of `force`: a RUN record at t = 0, F's constants and the schedule."""
        address, constants = compiled(self.algorithm)
        (a, loss), (teacher_a, teacher_loss) = (
            relaxation(self.k, self.n),
            relaxation(self.teacher.drift, self.n),
        )
        values = {
            "nu": self.nu,
            "a": a,
            "s": math.sqrt(self.temperature * (loss * (1 + a) / self.k if self.k else 2 / self.n)),
            "c": self.n * loss / self.k if self.k else 1.0,
            "teacher_a": teacher_a,
            "teacher_s": math.sqrt(teacher_loss * (1 + teacher_a)),
            "flip_below": NormalDist().inv_cdf(self.teacher.flip) if self.teacher.flip else -math.inf,
            **self.teacher._asdict(),
            "n": self.n,
            "address": address,
            "reads_Q": self.algorithm.reads_Q,
            "scheduled": self.schedule.settles_at > 0 or bool(self.schedule.table),
        }
        run = np.array([tuple(values.get(name, 0) for name in _FLOATS + _INTEGERS)], RUN)[0]
        return run, constants, self.schedule.packed


@inlined
def force(run: Any, constants: Any, schedule: Any, stream: Any, x: float, y: float, Q: float) -> float:
    """g for the next step, which is counted. A force that cannot be applied sets the run's status."""
    if run.field_noise > 0:
        x += run.field_noise * normal(stream)
    sigma = math.copysign(1.0, x)
    if run.flip_below > -math.inf and normal(stream) < run.flip_below:
        sigma = -sigma
    nu = run.nu
    if run.scheduled:
        # Rounding to float32 hides the last bit of the C library's power function.
        nu *= np.float32(shape(schedule, (run.step + 0.5) / run.n))
    g = nu * sigma * modulation(run.address, constants, sigma * y, Q)
    run.step += 1
    if not (abs(y) < LIMIT and abs(g) < LIMIT):
        run.status = UNDEFINED if abs(y) < LIMIT and math.isnan(g) else RUNAWAY
    return g


@inlined
def record(run: Any, out: np.ndarray, ww: float, wT: float, TT: float) -> None:
    """Write the next row of a run's output: |w|², w·T, |T|² and the work per weight so far."""
    i = run.recorded
    out[i, 0], out[i, 1], out[i, 2], out[i, 3] = ww, wT, TT, run.work
    run.recorded += 1
