"""Online learning from Gaussian inputs, as a Markov chain on three numbers that is exact for every N.

Inputs and noise are then isotropic, so only |T| and the parts of w along and across T matter, and the cost
of a sample does not depend on N. Axis 1 lies along T, axis 2 along the rest of w, and axis 3 along the rest
of the force. The fields see an input only along the first two axes. Given the forces g of a batch, the rest
of Σ g·e is therefore Gaussian, with the variance Σ g²/N in each of the other N − 2 directions.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from thermolearn.core.generator import chi_square, normal
from thermolearn.core.simd import inlined, kernel
from thermolearn.models.online.simulation.step import RUNNING, Advance, Model, record, sample_force

# The parameters that this simulator implements. It refuses any other that is off its default.
IMPLEMENTED = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time", "flip", "field_noise", "drift"),
    *("temperature", "Q0", "R0", "batch_size", "n", "run"),
)

Triple = tuple[float, float, float]


def start(model: Model, stream: Any) -> tuple[Any, Advance]:
    """A run at its start, and the function that advances it."""
    run, constants, schedule = model.start()
    state = np.array(draw_start(model, stream, model.n))
    return run, partial(_advance, run, constants, schedule, stream, state)


def draw_start(model: Model, stream: Any, size: int) -> Triple:
    """(w1, w2, |T|) at t = 0, for `size` weights."""
    spread = math.sqrt(model.start_variance)
    along, across = spread * normal(stream), spread * math.sqrt(chi_square(stream, size - 1))
    T = math.sqrt(chi_square(stream, size))
    return along + model.R0 * T, across, T


@inlined
def isotropic_step(run: Any, stream: Any, size: int, state: Triple, force: Triple) -> Triple:
    """(w1, w2, |T|) of `size` weights after a step under the force Σ g·e. Its work is added to the run's."""
    (w1_before, w2_before, T), (f1, f2, f3), a, c, s = state, force, run.a, run.c, run.s
    w1 = a * w1_before + c * f1 + s * normal(stream)
    w2 = a * w2_before + c * f2 + s * normal(stream) if size > 1 else 0.0
    w3 = c * f3 + s * normal(stream) if size > 2 else 0.0
    run.work += f1 * (w1 - w1_before) + f2 * (w2 - w2_before) + f3 * w3
    w2 = math.sqrt(w2 * w2 + w3 * w3 + s * s * chi_square(stream, size - 3))
    if run.teacher_s > 0:  # the teacher drifts, and axis 1 turns with it
        T1 = run.teacher_a * T + run.teacher_s * normal(stream)
        T2 = run.teacher_s * normal(stream) if size > 1 else 0.0
        rest = run.teacher_s * run.teacher_s * chi_square(stream, size - 2)
        T, cross = math.sqrt(T1 * T1 + T2 * T2 + rest), w1 * T2 - w2 * T1
        w1, w2 = (w1 * T1 + w2 * T2) / T, math.sqrt(cross * cross + (w1 * w1 + w2 * w2) * rest) / T
    return w1, w2, T


@kernel
def _advance(
    run: Any, constants: Any, schedule: Any, stream: Any, state: Any, stops: Any, out: Any, samples: int
) -> None:
    """The run's `Advance`."""
    w1, w2, T = state[0], state[1], state[2]
    n, unit = run.n, 1 / math.sqrt(run.n)
    while run.recorded < stops.size and run.status == RUNNING and samples > 0:
        ww = w1 * w1 + w2 * w2
        if run.step == stops[run.recorded]:
            record(run, out, ww, w1 * T, T * T)
            continue
        f1 = f2 = squares = 0.0
        rest = chi_square(stream, n - 2)
        for _ in range(run.batch_size):
            e1 = unit * normal(stream)
            e2 = unit * normal(stream) if n > 1 else 0.0
            g = sample_force(run, constants, schedule, stream, e1 * T, e1 * w1 + e2 * w2, ww / n)
            f1, f2, squares = f1 + g * e1, f2 + g * e2, squares + g * g
        w1, w2, T = isotropic_step(run, stream, n, (w1, w2, T), (f1, f2, unit * math.sqrt(squares * rest)))
        run.step += 1
        samples -= run.batch_size
    state[0], state[1], state[2] = w1, w2, T
