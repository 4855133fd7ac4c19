"""Online learning from Gaussian inputs, at a cost per step that does not depend on N.

Inputs and noise are then isotropic, so only |T| and the parts of w along and across T matter.
The chain on these three numbers is exact for every N.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from thermolearn.core.generator import chi_square, normal
from thermolearn.core.lanes import kernel
from thermolearn.models.online.simulation.step import OK, Model, force, record


def start(model: Model, stream: Any) -> tuple[Any, Callable[[np.ndarray, np.ndarray, int], None]]:
    """A run at its start, and `advance(stops, out, steps)` for it."""
    run, constants, schedule = model.start()
    along = normal(stream) / math.sqrt(model.start_precision)
    across = math.sqrt(chi_square(stream, model.n - 1) / model.start_precision)
    T = math.sqrt(chi_square(stream, model.n))
    state = np.array([along + model.R0 * T, across, T])
    return run, partial(_advance, run, constants, schedule, stream, state)


@kernel
def _advance(
    run: Any, constants: Any, schedule: Any, stream: Any, state: Any, stops: Any, out: Any, steps: int
) -> None:
    """Go on for so many steps, and record after each number of steps in `stops`.

    Axis 1 lies along T, axis 2 along the rest of w, and axis 3 along the rest of the input.
    """
    w1, w2, T = state[0], state[1], state[2]
    n, a, s, pause, unit = run.n, run.a, run.s, run.step + steps, 1 / math.sqrt(run.n)
    while run.recorded < stops.size and run.status == OK and run.step < pause:
        ww = w1 * w1 + w2 * w2
        if run.step == stops[run.recorded]:
            record(run, out, ww, w1 * T, T * T)
            continue
        e1 = unit * normal(stream)
        e2 = unit * normal(stream) if n > 1 else 0.0
        e3 = unit * math.sqrt(chi_square(stream, n - 2))
        y = e1 * w1 + e2 * w2
        g = force(run, constants, schedule, stream, e1 * T, y, ww / n)
        push = run.c * g
        w1 = a * w1 + push * e1 + s * normal(stream)
        w2 = a * w2 + push * e2 + s * normal(stream) if n > 1 else 0.0
        w3 = push * e3 + s * normal(stream) if n > 2 else 0.0
        run.work += g * (e1 * w1 + e2 * w2 + e3 * w3 - y)
        w2 = math.sqrt(w2 * w2 + w3 * w3 + s * s * chi_square(stream, n - 3))
        if run.teacher_s > 0:
            T1 = run.teacher_a * T + run.teacher_s * normal(stream)
            T2 = run.teacher_s * normal(stream) if n > 1 else 0.0
            rest = run.teacher_s * run.teacher_s * chi_square(stream, n - 2)
            T, cross = math.sqrt(T1 * T1 + T2 * T2 + rest), w1 * T2 - w2 * T1
            w1, w2 = (w1 * T1 + w2 * T2) / T, math.sqrt(cross * cross + (w1 * w1 + w2 * w2) * rest) / T
    state[0], state[1], state[2] = w1, w2, T
