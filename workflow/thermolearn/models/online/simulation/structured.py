"""The step of `step.py` for structured inputs: Gaussian ones with a spectrum, and the rows of a data set.

With a spectrum, inputs and noise are isotropic within each mode, so each mode follows the chain on three
numbers of `gaussian.py`. With rows, all N weights are updated at every step.
A formula's Q is q = wᵀCw/N, the variance of the student's field, as it is for isotropic inputs.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.generator import GENERATORS, chi_square, fill_bits, fill_normals, normal
from thermolearn.core.simd import kernel, zeros
from thermolearn.learning.block.inputs import padded_size
from thermolearn.learning.information import error_of_signal
from thermolearn.models.online.inputs.rows import Rows
from thermolearn.models.online.inputs.spectrum import Modes
from thermolearn.models.online.simulation.gaussian import draw_start, isotropic_step
from thermolearn.models.online.simulation.step import RUNNING, Advance, Model, sample_force

# The parameters that each simulator implements. It refuses any other that is off its default.
IMPLEMENTED_FOR_SPECTRA = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time", "flip", "field_noise", "drift"),
    *("temperature", "Q0", "R0", "batch_size", "n", "run"),
)
IMPLEMENTED_FOR_ROWS = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time", "flip", "field_noise", "drift"),
    *("temperature", "Q0", "R0", "batch_size", "n", "run"),
)

# A mode of `size` weights. In the axes of `gaussian.py`, w1 and w2 are the parts of w, e1 and e2 those of the
# present input, and f1 and f2 those of the batch's force. `unit` is the standard deviation of e1 and e2.
_MODE = np.dtype(
    [("size", "i8")]
    + [(name, "f8") for name in ("eigenvalue", "unit", "w1", "w2", "T", "e1", "e2", "f1", "f2")]
)


class Measurement(NamedTuple):
    """|w|², w·T, |T|² and the error."""

    ww: float
    wT: float
    TT: float
    error: float


def with_spectrum(modes: Modes, model: Model, stream: Any) -> tuple[Any, Advance]:
    """A run at its start, and the function that advances it. A sample's cost does not depend on N."""
    run, constants, schedule = model.start()
    sizes = modes.sizes(model.n)
    state = np.zeros(np.count_nonzero(sizes), _MODE)
    state["size"], state["eigenvalue"] = sizes[sizes > 0], modes.eigenvalues[sizes > 0]
    state["unit"] = np.sqrt(state["eigenvalue"] / model.n)
    for mode in state:
        mode["w1"], mode["w2"], mode["T"] = draw_start(model, stream, int(mode["size"]))

    def measure() -> Measurement:
        eigenvalues, w1, w2, T = (state[name] for name in ("eigenvalue", "w1", "w2", "T"))
        teacher = np.sum(eigenvalues * T * T)
        along = np.sum(eigenvalues * w1 * T) / teacher
        across = np.sum(eigenvalues * ((w1 - along * T) ** 2 + w2 * w2)) / teacher
        with np.errstate(divide="ignore"):
            error = float(error_of_signal(along / np.sqrt(across)))
        return Measurement(np.sum(w1 * w1 + w2 * w2), np.sum(w1 * T), np.sum(T * T), error)

    take = partial(_steps_of_modes, run, constants, schedule, stream, state)
    return run, partial(_advance, run, take, measure)


def with_rows(rows: Rows, model: Model, stream: Any) -> tuple[Any, Advance]:
    """The same for inputs drawn from the rows, with replacement. The error is measured on all of them."""
    run, constants, schedule = model.start()
    n, noise = model.n, zeros(padded_size(model.n), np.float32)

    def normals() -> np.ndarray:
        fill_normals(stream, noise)
        return noise[:n].astype(float)

    T = normals()
    w = model.R0 * T + math.sqrt(model.start_variance) * normals()
    labels = rows.fields(T) >= 0

    def measure() -> Measurement:
        present = rows.fields(T) >= 0 if model.teacher.drift else labels
        error = float(np.mean((rows.fields(w) >= 0) != present))
        return Measurement(np.sum(w * w), np.sum(w * T), np.sum(T * T), error)

    covariance = rows.covariance if model.algorithm.reads_Q else np.zeros((0, 0))
    inputs = rows.given, rows.origin, rows.factor / math.sqrt(n), covariance
    scratch = np.zeros(n), np.zeros(n), noise, np.zeros(2 * GENERATORS, np.uint32)
    take = partial(_steps_on_rows, run, constants, schedule, stream, *inputs, w, T, *scratch)
    return run, partial(_advance, run, take, measure)


def _advance(
    run: Any,
    take: Callable[[int], None],
    measure: Callable[[], Measurement],
    stops: np.ndarray,
    out: np.ndarray,
    samples: int,
) -> None:
    """The run's `Advance`. `take(until)` goes on up to that number of steps."""
    pause = run["step"] + max(1, samples // run["batch_size"])
    while run["recorded"] < stops.size and run["status"] == RUNNING and run["step"] < pause:
        take(min(stops[run["recorded"]], pause))
        if run["step"] == stops[run["recorded"]] and run["status"] == RUNNING:
            ww, wT, TT, error = measure()
            out[run["recorded"]] = ww, wT, TT, run["work"], error
            run["recorded"] += 1


@kernel
def _steps_of_modes(run: Any, constants: Any, schedule: Any, stream: Any, modes: Any, until: int) -> None:
    """Go on up to `until` steps. The modes are coupled only through the fields x and y."""
    while run.step < until and run.status == RUNNING:
        q = squares = 0.0
        for mode in modes:
            q += mode.eigenvalue * (mode.w1 * mode.w1 + mode.w2 * mode.w2)
            mode.f1 = mode.f2 = 0.0
        for _ in range(run.batch_size):
            x = y = 0.0
            for mode in modes:
                mode.e1 = mode.unit * normal(stream)
                mode.e2 = mode.unit * normal(stream) if mode.size > 1 else 0.0
                x += mode.e1 * mode.T
                y += mode.e1 * mode.w1 + mode.e2 * mode.w2
            g = sample_force(run, constants, schedule, stream, x, y, q / run.n)
            squares += g * g
            for mode in modes:
                mode.f1 += g * mode.e1
                mode.f2 += g * mode.e2
        for mode in modes:
            force = mode.f1, mode.f2, mode.unit * math.sqrt(squares * chi_square(stream, mode.size - 2))
            state = mode.w1, mode.w2, mode.T
            mode.w1, mode.w2, mode.T = isotropic_step(run, stream, mode.size, state, force)
        run.step += 1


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
    earlier: np.ndarray,
    noise: np.ndarray,
    bits: np.ndarray,
    until: int,
) -> None:
    """`covariance` is empty unless F reads Q. `earlier` sums Σ g·e over a batch's samples before its last."""
    n = run.n
    while run.step < until and run.status == RUNNING:
        q = g = y = 0.0
        for i in range(len(covariance)):
            for j in range(n):
                q += w[i] * covariance[i, j] * w[j]
        for _ in range(run.batch_size):
            if g != 0:
                for i in range(n):
                    earlier[i] += g * e[i]
            fill_bits(stream, bits)
            row = ((np.int64(bits[0]) << 31) ^ np.int64(bits[1])) % len(rows)
            x = y = 0.0
            for i in range(n):
                e[i] = unit * (rows[row, i] - origin[i])
                x, y = x + e[i] * T[i], y + e[i] * w[i]
            g = sample_force(run, constants, schedule, stream, x, y, q / n)
        if run.batch_size > 1:  # the batch then acts as one sample would with g = 1 and the input Σ g·e
            y = 0.0
            for i in range(n):
                e[i], earlier[i] = earlier[i] + g * e[i], 0.0
                y += e[i] * w[i]
            g = 1.0
        fill_normals(stream, noise)
        a, s, push, y_after = run.a, run.s, run.c * g, 0.0
        for i in range(n):
            w[i] = a * w[i] + push * e[i] + s * noise[i]
            y_after += e[i] * w[i]
        run.work += g * (y_after - y)
        run.step += 1
        if run.teacher_s > 0:
            fill_normals(stream, noise)
            for i in range(n):
                T[i] = run.teacher_a * T[i] + run.teacher_s * noise[i]
