"""The step of `simulation/step.py` for structured inputs: Gaussian ones with a spectrum, and rows of data.

A formula's Q is q = wᵀCw/N, the variance of the student's field, as it is for isotropic inputs.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.generator import BATCH, LANES, chi_square, fill_bits, fill_normals, normal
from thermolearn.core.lanes import kernel, zeros
from thermolearn.learning.information import error_of_signal
from thermolearn.models.online.simulation.step import OK, Model, force
from thermolearn.models.online.structured.rows import Rows
from thermolearn.models.online.structured.spectrum import Modes

Advance = Callable[[np.ndarray, np.ndarray, int], None]

# Within a mode, inputs and noise are isotropic. So, as in `simulation/gaussian.py`, only |T| and the parts of
# w along and across T matter. e1, e2 and e3 are the input's parts along T, along w's rest, and beyond.
_MODE = np.dtype(
    [("size", "i8")] + [(name, "f8") for name in ("eigenvalue", "w1", "w2", "T", "e1", "e2", "e3")]
)


class Reading(NamedTuple):
    """|w|², w·T, |T|² and the error."""

    ww: float
    wT: float
    TT: float
    error: float


def with_spectrum(modes: Modes, model: Model, stream: Any) -> tuple[Any, Advance]:
    """A run at its start, and `advance(stops, out, steps)` for it. A step's cost does not depend on N."""
    run, constants, schedule = model.start()
    spread = 1 / math.sqrt(model.start_precision)
    sizes = modes.sizes(model.n)
    state = np.zeros(np.count_nonzero(sizes), _MODE)
    state["size"], state["eigenvalue"] = sizes[sizes > 0], modes.eigenvalues[sizes > 0]
    for mode in state:
        mode["T"] = math.sqrt(chi_square(stream, mode["size"]))
        mode["w1"] = model.R0 * mode["T"] + spread * normal(stream)
        mode["w2"] = spread * math.sqrt(chi_square(stream, mode["size"] - 1))

    def read() -> Reading:
        eigenvalues, w1, w2, T = (state[name] for name in ("eigenvalue", "w1", "w2", "T"))
        teacher = np.sum(eigenvalues * T * T)
        along = np.sum(eigenvalues * w1 * T) / teacher
        across = np.sum(eigenvalues * ((w1 - along * T) ** 2 + w2 * w2)) / teacher
        with np.errstate(divide="ignore"):
            error = float(error_of_signal(along / np.sqrt(across)))
        return Reading(np.sum(w1 * w1 + w2 * w2), np.sum(w1 * T), np.sum(T * T), error)

    return run, partial(
        _advance, run, partial(_steps_of_modes, run, constants, schedule, stream, state), read
    )


def with_rows(rows: Rows, model: Model, stream: Any) -> tuple[Any, Advance]:
    """The same for inputs drawn from the rows, with replacement. The error is measured on all of them."""
    run, constants, schedule = model.start()
    spread = 1 / math.sqrt(model.start_precision)
    n, noise = model.n, zeros(-(-model.n // BATCH) * BATCH, np.float32)

    def normals() -> np.ndarray:
        fill_normals(stream, noise)
        return noise[:n].astype(float)

    T = normals()
    w = model.R0 * T + spread * normals()
    labels = rows.fields(T) >= 0

    def read() -> Reading:
        present = rows.fields(T) >= 0 if model.teacher.drift else labels
        error = float(np.mean((rows.fields(w) >= 0) != present))
        return Reading(np.sum(w * w), np.sum(w * T), np.sum(T * T), error)

    covariance = rows.covariance if model.algorithm.reads_Q else np.zeros((0, 0))
    inputs = rows.given, rows.origin, rows.factor / math.sqrt(n), covariance
    scratch = np.zeros(n), noise, np.zeros(2 * LANES, np.uint32)
    take = partial(_steps_on_rows, run, constants, schedule, stream, *inputs, w, T, *scratch)
    return run, partial(_advance, run, take, read)


def _advance(
    run: Any,
    take: Callable[[int], None],
    read: Callable[[], Reading],
    stops: np.ndarray,
    out: np.ndarray,
    steps: int,
) -> None:
    """Go on for so many steps, and record after each number of steps in `stops`."""
    pause = run["step"] + steps
    while run["recorded"] < stops.size and run["status"] == OK and run["step"] < pause:
        take(min(stops[run["recorded"]], pause))
        if run["step"] == stops[run["recorded"]] and run["status"] == OK:
            ww, wT, TT, error = read()
            out[run["recorded"]] = ww, wT, TT, run["work"], error
            run["recorded"] += 1


@kernel
def _steps_of_modes(run: Any, constants: Any, schedule: Any, stream: Any, modes: Any, until: int) -> None:
    a, s = run.a, run.s
    while run.step < until and run.status == OK:
        x = y = q = 0.0
        for mode in modes:
            unit = math.sqrt(mode.eigenvalue / run.n)
            mode.e1 = unit * normal(stream)
            mode.e2 = unit * normal(stream) if mode.size > 1 else 0.0
            mode.e3 = unit * math.sqrt(chi_square(stream, mode.size - 2))
            x += mode.e1 * mode.T
            y += mode.e1 * mode.w1 + mode.e2 * mode.w2
            q += mode.eigenvalue * (mode.w1 * mode.w1 + mode.w2 * mode.w2)
        g = force(run, constants, schedule, stream, x, y, q / run.n)
        push, y_after = run.c * g, 0.0
        for mode in modes:
            w1 = a * mode.w1 + push * mode.e1 + s * normal(stream)
            w2 = a * mode.w2 + push * mode.e2 + s * normal(stream) if mode.size > 1 else 0.0
            w3 = push * mode.e3 + s * normal(stream) if mode.size > 2 else 0.0
            y_after += mode.e1 * w1 + mode.e2 * w2 + mode.e3 * w3
            w2 = math.sqrt(w2 * w2 + w3 * w3 + s * s * chi_square(stream, mode.size - 3))
            if run.teacher_s > 0:
                T1 = run.teacher_a * mode.T + run.teacher_s * normal(stream)
                T2 = run.teacher_s * normal(stream) if mode.size > 1 else 0.0
                rest = run.teacher_s * run.teacher_s * chi_square(stream, mode.size - 2)
                T, cross = math.sqrt(T1 * T1 + T2 * T2 + rest), w1 * T2 - w2 * T1
                w1, w2 = (w1 * T1 + w2 * T2) / T, math.sqrt(cross * cross + (w1 * w1 + w2 * w2) * rest) / T
                mode.T = T
            mode.w1, mode.w2 = w1, w2
        run.work += g * (y_after - y)


@kernel
def _steps_on_rows(
    run: Any,
    constants: np.ndarray,
    schedule: np.ndarray,
    stream: Any,
    rows: np.ndarray,
    origin: np.ndarray,
    unit: float,
    covariance: np.ndarray,
    w: np.ndarray,
    T: np.ndarray,
    e: np.ndarray,
    noise: np.ndarray,
    bits: np.ndarray,
    until: int,
) -> None:
    """`covariance` is empty unless F reads Q."""
    n = run.n
    while run.step < until and run.status == OK:
        fill_bits(stream, bits)
        row = ((np.int64(bits[0]) << 31) ^ np.int64(bits[1])) % len(rows)
        x = y = q = 0.0
        for i in range(n):
            e[i] = unit * (rows[row, i] - origin[i])
            x, y = x + e[i] * T[i], y + e[i] * w[i]
        for i in range(len(covariance)):
            for j in range(n):
                q += w[i] * covariance[i, j] * w[j]
        g = force(run, constants, schedule, stream, x, y, q / n)
        fill_normals(stream, noise)
        a, s, push, y_after = run.a, run.s, run.c * g, 0.0
        for i in range(n):
            w[i] = a * w[i] + push * e[i] + s * noise[i]
            y_after += e[i] * w[i]
        run.work += g * (y_after - y)
        if run.teacher_s > 0:
            fill_normals(stream, noise)
            for i in range(n):
                T[i] = run.teacher_a * T[i] + run.teacher_s * noise[i]
