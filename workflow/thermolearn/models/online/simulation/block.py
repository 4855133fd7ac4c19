"""The block method: the exact law of the step, with one vector of normals for every B steps.

`learning.block` has its parts: `inputs` passes over the weights, and `bridge` draws the noise in a block.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from thermolearn.core.generator import BATCH, fill_bits, fill_normals
from thermolearn.core.lanes import (
    inlined,
    kernel,
    load,
    store,
    to_double,
    total,
    zero,
    zeros,
)
from thermolearn.learning.block import bridge
from thermolearn.learning.block.bridge import factorise, free_fields, free_norms, relaxation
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
from thermolearn.models.online.simulation.step import OK, Model, force, record

_BLOCK = np.dtype(
    [
        ("dots", "f8", (6, B)),  # e_t times w, Z and T; then the teacher's Z
        ("y", "f8", (2, B)),  # the student's field before and after each step, had no force acted
        ("x", "f8", (2, B)),  # the teacher's
        ("h", "f8", B),  # what the forces so far add to each field
        ("moved", "f8", B),  # and to the coordinates of w in the span
        ("amounts", "f4", B),
        ("which", "i8", B),
    ],
    align=True,
)


def start(model: Model, stream: Any) -> tuple[Any, Callable[[np.ndarray, np.ndarray, int], None]]:
    """A run at its start, and `advance(stops, out, steps)` for it."""
    run, constants, schedule = model.start()
    n, size = model.n, -(-model.n // BATCH) * BATCH
    w, Z, T = (zeros(size, np.float32) for _ in range(3))
    teacher_Z = zeros(size if model.teacher.drift else 0, np.float32)
    for vector in w, T:
        fill_normals(stream, vector)
        vector[n:] = 0
    w /= math.sqrt(model.start_precision)
    if model.R0:
        w += np.float32(model.R0) * T
    inputs = zeros(1, INPUTS)[0]
    inputs["signs"] = SIGNS
    student = bridge.tables(*relaxation(model.k, n), run["s"])
    teacher = bridge.tables(*relaxation(model.teacher.drift, n), run["teacher_s"])
    scratch = zeros(1, _BLOCK)[0], zeros(1, bridge.SPAN)[0], inputs, zeros(size // WORD * B, np.uint32)
    vectors = w, Z, T, teacher_Z
    return run, partial(_advance, run, constants, schedule, stream, student, teacher, *scratch, *vectors)


@inlined
def _clear_padding(vector: np.ndarray, n: int) -> None:
    for i in range(n, vector.size):
        vector[i] = 0


@inlined
def _draw(block: Any, inputs: Any, stream: Any, n: int, bits: Any, w: Any, Z: Any, T: Any, ZT: Any) -> None:
    """Draw a block's inputs and noise, and take their projections and differences."""
    for row in range(6):
        store(block.dots, row, zero(np.float64, B))
    for r in range(B // 2):
        store(inputs.differences, r, zero(np.uint32, B))
    for first in range(0, w.size, CHUNK):
        last = first + CHUNK
        some_bits, noise = bits[first // WORD * B : last // WORD * B], Z[first:last]
        fill_bits(stream, some_bits)
        for word in range(n // WORD, min(last, w.size) // WORD):  # inputs agree on the padding
            store(bits, B * word, load(bits, B * word, B) & ((1 << max(0, n - WORD * word)) - 1))
        fill_normals(stream, noise)
        _clear_padding(noise, n - first)
        project(inputs, some_bits, w[first:last], noise, T[first:last], block.dots[:3])
        compare(inputs, some_bits)
        if ZT.size:  # the teacher drifts
            noise = ZT[first:last]
            fill_normals(stream, noise)
            _clear_padding(noise, n - first)
            project(inputs, some_bits, noise, noise, noise, block.dots[3:])
    for row in range(4):
        store(block.dots, row, load(block.dots, row, B) * (1 / math.sqrt(n)))


@inlined
def _learn(
    run: Any, constants: Any, schedule: Any, stream: Any, student: Any, block: Any, span: Any, length: int
) -> int:
    """Take the block's steps one by one. Returns how many exerted a force, listed in `block.which`."""
    store(block.h, 0, zero(np.float64, B))
    store(block.moved, 0, zero(np.float64, B))
    count, h, Q, unit = 0, 0.0, math.nan, 1 / math.sqrt(run.n)
    for t in range(length):
        if run.reads_Q:
            inside = load(span.inside, t, B) + load(block.moved, 0, B)
            Q = (total(inside * inside) + span.outside[t]) / run.n
        y = block.y[0, t] + h
        g = force(run, constants, schedule, stream, block.x[0, t], y, Q)
        if run.status != OK:
            return 0
        push = run.c * g
        run.work += g * (block.y[1, t] + run.a * h + push - y)
        following = (t + 1) % B  # its field comes first, so that it need not wait for the others
        h = run.a * block.h[following] + push * span.G[t, following]
        store(block.h, 0, run.a * load(block.h, 0, B) + push * to_double(load(span.G, t, B)))
        if run.reads_Q:
            store(block.moved, 0, run.a * load(block.moved, 0, B) + push * to_double(load(span.L, t, B)))
        block.which[count], block.amounts[count] = t, student.power[length - 1 - t] * push * unit
        count += g != 0
    return count


@kernel
def _advance(
    run: Any,
    constants: np.ndarray,
    schedule: np.ndarray,
    stream: Any,
    student: Any,
    teacher: Any,
    block: Any,
    span: Any,
    inputs: Any,
    bits: np.ndarray,
    w: np.ndarray,
    Z: np.ndarray,
    T: np.ndarray,
    teacher_Z: np.ndarray,
    stops: np.ndarray,
    out: np.ndarray,
    steps: int,
) -> None:
    """Go on for about so many steps, and record after each number of steps in `stops`."""
    n, dots = run.n, block.dots
    longest = max(1, min(B, n // 2))  # as many inputs as weights would make G ill-conditioned
    while run.recorded < stops.size and run.status == OK and steps > 0:
        steps -= B  # a short block costs as much as a full one
        length = min(longest, stops[run.recorded] - run.step)
        if length == 0:
            ww, wT, TT = products(w, T)
            record(run, out, ww, wT, TT)
            continue
        _draw(block, inputs, stream, n, bits, w, Z, T, teacher_Z)
        factorise(span, inputs.differences, n)
        if teacher_Z.size:
            free_fields(span, teacher, stream, length, dots[2], dots[3], block.x)
            loss, spread = teacher.loss[length], teacher.m[length, length]
            update(inputs, bits, T, loss, spread, teacher_Z, block.which, block.amounts, np.int64(0))
        else:
            store(block.x, 0, load(dots, 2, B))
        free_fields(span, student, stream, length, dots[0], dots[1], block.y)
        if run.reads_Q:
            free_norms(span, student, stream, length, n, dots[0], dots[1], products(w, Z))
        count = _learn(run, constants, schedule, stream, student, block, span, length)
        loss, spread = student.loss[length], student.m[length, length]
        update(inputs, bits, w, loss, spread, Z, block.which, block.amounts, count)
        _clear_padding(w, n)
