"""One run of the committee's Langevin equation, by the block method of `learning.block`.

A fresh input ξ of ±1 acts for a time 1/N. With e = ξ/√N and the force ν·δ_i held fixed, the exact step is

    w_i ← a·w_i + c·ν·δ_i·e + s·(N normals),    a = exp(−k/N),  s² = θ(1 − a²)/k,  c = N(1 − a)/k.

The students share a block's inputs, and each has its own noise. `reference` is the same step in plain NumPy.
"""

import math
import threading
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from thermolearn.core.generator import BATCH, fill_bits, fill_normals, normal, seeded
from thermolearn.core.lanes import inlined, kernel, load, store, to_double, zero, zeros
from thermolearn.core.pauses import in_stretches
from thermolearn.learning.block import bridge
from thermolearn.learning.block.bridge import factorise, free_fields, relaxation
from thermolearn.learning.block.inputs import (
    CHUNK,
    INPUTS,
    SIGNS,
    WORD,
    B,
    compare,
    products,
    project,
    update,
)
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import start
from thermolearn.models.committee.science.outputs import of_overlaps

_LIMIT = 1e30  # of the output's error and the force; float32 ends at 3e38

_RUN = np.dtype(
    [(name, "f8") for name in ("nu", "output_noise", "a", "c", "work")]
    + [(name, "i8") for name in ("n", "teachers", "relu", "step", "recorded", "ran_away")],
    align=True,
)
_STUDENT = np.dtype(
    [
        ("free", "f8", (2, B)),  # its field before and after each step of a block, had no force acted
        ("h", "f8", B),  # what the forces so far add to each field
        ("slope", "f8"),  # g′ at the present step
        ("count", "i8"),  # of the steps that exerted a force; `which` and `amounts` list them
        ("which", "i8", B),
        ("amounts", "f4", B),
    ],
    align=True,
)


def run(
    setup: Setup, n: int, seed: np.random.SeedSequence, t: np.ndarray, cancelled: threading.Event
) -> dict[str, np.ndarray]:
    """One run at the sorted times t. Its values are NaN from the first time that it did not reach."""
    K, M, stream = setup.students, setup.teachers, seeded(seed)
    state, table = _constants(setup, n)
    vectors = _start(setup, n, stream)
    inputs = zeros(1, INPUTS)[0]
    inputs["signs"] = SIGNS
    bits, dots = zeros(vectors.shape[1] // WORD * B, np.uint32), np.zeros((len(vectors), B))
    scratch = zeros(K, _STUDENT), zeros(1, bridge.SPAN)[0], inputs, bits, dots
    stops = np.rint(np.concatenate([[0], t]) * n).astype(np.int64)
    overlaps, work = np.full((stops.size, K, K + M), np.nan), np.full(stops.size, np.nan)
    in_stretches(
        partial(_advance, state, table, stream, *scratch, vectors, stops, overlaps, work),
        finished=lambda: state["recorded"] == stops.size or state["ran_away"],
        taken=lambda: state["step"],
        total=int(stops[-1]),
        cancelled=cancelled,
    )
    Q, R = overlaps[:, :, :K], overlaps[:, :, K:]
    potential = setup.k * np.trace(Q, axis1=1, axis2=2) / 2
    teachers = vectors[K : K + M]  # orthonormal to 1e-7, which a perfect student's error would show
    T = np.array([[products(one, other)[1] / n for other in teachers] for one in teachers])
    return of_overlaps(setup, Q[1:], R[1:], Q[0], T) | {
        "specialisation": np.array([_specialisation(one) for one in R[1:]]),
        "heat": (work[1:] - (potential[1:] - potential[0])) / (setup.temperature or np.nan),
        "status": np.where(np.isnan(work[1:]), "runaway", "ok" if setup.temperature else "zero_temperature"),
        "t_simulated": stops[1:] / n,
    }


def _specialisation(R: np.ndarray) -> float:
    """The mean of R_11 − R_12 and its like, with students and teachers matched for the largest overlaps."""
    if not np.isfinite(R).all():
        return math.nan
    students, teachers = linear_sum_assignment(R, maximize=True)
    rivals = R[np.ix_(students, teachers)] if len(students) > 1 else R[students]
    own, others = R[students, teachers], rivals.size - len(students)
    return own.mean() - (rivals.sum() - own.sum()) / others if others else 0.0


def _constants(setup: Setup, n: int) -> tuple[Any, Any]:
    """A _RUN record at t = 0, and the tables of the noise within a block."""
    a, loss = relaxation(setup.k, n)
    c = n * loss / setup.k if loss > 1e-30 else 1.0
    state = np.zeros(1, _RUN)[0]
    state["nu"], state["output_noise"], state["a"], state["c"] = setup.nu, setup.output_noise, a, c
    state["n"], state["teachers"], state["relu"] = n, setup.teachers, setup.activation == "relu"
    return state, bridge.tables(a, loss, math.sqrt(setup.temperature * c * (1 + a) / n))


def _start(setup: Setup, n: int, stream: Any) -> np.ndarray:
    """The rows w, T and Z: students, orthonormal teachers, and a block's noise. Zeros fill up to triples."""
    K, M = setup.students, setup.teachers
    rows, columns = -(-(2 * K + M) // 3) * 3, -(-n // BATCH) * BATCH
    vectors = zeros(rows * columns, np.float32).reshape(rows, columns)
    w, T, Z = vectors[:K], vectors[K : K + M], vectors[K + M : 2 * K + M]
    for vector in *T, *Z:
        fill_normals(stream, vector)
        vector[n:] = 0
    for m, teacher in enumerate(T):
        for earlier in T[:m]:
            teacher -= products(teacher, earlier)[1] / n * earlier
        teacher *= math.sqrt(n / products(teacher, teacher)[0])
    _, V, R = start(setup)
    mixing = np.concatenate([R, np.linalg.cholesky(V)], axis=1)
    for i, source in np.argwhere(mixing):
        w[i] += float(mixing[i, source]) * vectors[K + source]
    return vectors


@inlined
def _clear_padding(vector: np.ndarray, first: int) -> None:
    for i in range(first, vector.size):
        vector[i] = 0


@inlined
def _draw(run: Any, K: int, stream: Any, inputs: Any, bits: Any, dots: Any, vectors: Any) -> None:
    """Draw a block's inputs and noise. dots[row, t] becomes e_t times that row of `vectors`."""
    n, (rows, size) = run.n, vectors.shape
    for row in range(rows):
        store(dots, row, zero(np.float64, B))
    for r in range(B // 2):
        store(inputs.differences, r, zero(np.uint32, B))
    for first in range(0, size, CHUNK):
        last = first + CHUNK
        some_bits = bits[first // WORD * B : last // WORD * B]
        fill_bits(stream, some_bits)
        for word in range(n // WORD, min(last, size) // WORD):  # inputs agree on the padding
            store(bits, B * word, load(bits, B * word, B) & ((1 << max(0, n - WORD * word)) - 1))
        compare(inputs, some_bits)
        for i in range(K):
            noise = vectors[K + run.teachers + i][first:last]
            fill_normals(stream, noise)
            _clear_padding(noise, n - first)
        for row in range(0, rows, 3):
            u, v, w = vectors[row][first:last], vectors[row + 1][first:last], vectors[row + 2][first:last]
            project(inputs, some_bits, u, v, w, dots[row : row + 3])
    for row in range(rows):
        store(dots, row, load(dots, row, B) * (1 / math.sqrt(n)))


@inlined
def _activation(relu: int, x: float) -> float:
    return max(x, 0.0) if relu else math.erf(x * math.sqrt(0.5))


@inlined
def _slope(relu: int, x: float) -> float:
    return (1.0 if x > 0 else 0.0) if relu else math.sqrt(2 / math.pi) * math.exp(-x * x / 2)


@inlined
def _learn(run: Any, table: Any, stream: Any, students: Any, span: Any, dots: Any, length: int) -> None:
    """Take the block's steps one by one, on the fields alone."""
    K, unit = len(students), 1 / math.sqrt(run.n)
    for i in range(K):
        store(students[i].h, 0, zero(np.float64, B))
        students[i].count = 0
    for t in range(length):
        Delta = run.output_noise * normal(stream) if run.output_noise else 0.0
        for m in range(run.teachers):
            Delta += _activation(run.relu, dots[K + m, t])
        for i in range(K):
            x = students[i].free[0, t] + students[i].h[t]
            Delta -= _activation(run.relu, x)
            students[i].slope = _slope(run.relu, x)
        if not abs(Delta) * (1 + run.nu) < _LIMIT:
            run.ran_away = 1
            return
        for i in range(K):
            student = students[i]
            force = run.nu * student.slope * Delta
            push, h = run.c * force, student.h[t]
            run.work += force * (student.free[1, t] + run.a * h + push - (student.free[0, t] + h))
            store(student.h, 0, run.a * load(student.h, 0, B) + push * to_double(load(span.G, t, B)))
            student.which[student.count] = t
            student.amounts[student.count] = table.power[length - 1 - t] * push * unit
            student.count += force != 0
        run.step += 1


@kernel
def _advance(
    run: Any,
    table: Any,
    stream: Any,
    students: np.ndarray,
    span: Any,
    inputs: Any,
    bits: np.ndarray,
    dots: np.ndarray,
    vectors: np.ndarray,
    stops: np.ndarray,
    overlaps: np.ndarray,
    work: np.ndarray,
    steps: int,
) -> None:
    """Go on for about so many steps, and record [Q | R] and the work at each count of steps in `stops`."""
    n, K = run.n, len(students)
    noise = K + run.teachers  # the first row of Z
    longest = max(1, min(B, n // 2))  # as many inputs as weights would make their overlaps ill-conditioned
    while run.recorded < stops.size and not run.ran_away and steps > 0:
        steps -= B
        length = min(longest, stops[run.recorded] - run.step)
        if length == 0:
            for i in range(K):
                for a in range(noise):
                    overlaps[run.recorded, i, a] = products(vectors[i], vectors[a])[1] / n
            work[run.recorded] = run.work
            run.recorded += 1
            continue
        _draw(run, K, stream, inputs, bits, dots, vectors)
        factorise(span, inputs.differences, n)
        for i in range(K):
            free_fields(span, table, stream, length, dots[i], dots[noise + i], students[i].free)
        _learn(run, table, stream, students, span, dots, length)
        loss, spread = table.loss[length], table.m[length, length]
        for i in range(K):
            student, w, Z = students[i], vectors[i], vectors[noise + i]
            update(inputs, bits, w, loss, spread, Z, student.which, student.amounts, student.count)
            _clear_padding(w, n)
