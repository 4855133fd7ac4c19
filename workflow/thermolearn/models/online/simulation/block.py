"""Online learning from ±1 inputs by the block method, which has exactly the law of the step in `step.py`.

The algorithm sees the thermal noise only along a block's 16 inputs, so one vector of normals serves all the
steps of a block. `learning.block` has the parts of the method.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from thermolearn.core.simd import inlined, kernel, load, store, to_double, total, zero, zeros
from thermolearn.learning.block import bridge
from thermolearn.learning.block.bridge import decay_factors, factorise, free_fields, free_norms
from thermolearn.learning.block.forces import (
    NEURON,
    add_to_force,
    begin_step,
    exert,
    field,
    finish_block,
    step_with_force,
)
from thermolearn.learning.block.inputs import (
    BLOCK,
    CHUNK,
    WORD,
    compare,
    draw_inputs,
    draw_noise,
    padded_size,
    products,
    project,
    steps_in_block,
    update,
    workspace,
)
from thermolearn.models.online.simulation.step import RUNNING, Advance, Model, record, sample_force

# The parameters that this simulator implements. It refuses any other that is off its default.
IMPLEMENTED = (
    *("algorithm", "k", "nu", "ramp", "anneal", "anneal_time", "flip", "field_noise", "drift"),
    *("temperature", "Q0", "R0", "batch_size", "n", "run"),
)

_SCRATCH = np.dtype(
    [
        ("dots", "f8", (6, BLOCK)),  # e_t times w, Z and T; then three times e_t times the teacher's Z
        ("x", "f8", (2, BLOCK)),  # the teacher's field of each sample before and after its step
        ("moved", "f8", BLOCK),  # what the forces so far add to the coordinates of w in the inputs' span
        ("Q", "f8"),  # at the start of a step whose batch is larger than a block
    ],
    align=True,
)


def start(model: Model, stream: Any) -> tuple[Any, Advance]:
    """A run at its start, and the function that advances it."""
    run, constants, schedule = model.start()
    n, size = model.n, padded_size(model.n)
    w, Z, T = (zeros(size, np.float32) for _ in range(3))
    teacher_Z = zeros(size if model.teacher.drift else 0, np.float32)
    draw_noise(stream, w, n)
    draw_noise(stream, T, n)
    w *= math.sqrt(model.start_variance)
    if model.R0:
        w += np.float32(model.R0) * T
    student = bridge.tables(*decay_factors(model.k, n), run["s"])
    teacher = bridge.tables(*decay_factors(model.teacher.drift, n), run["teacher_s"])
    scratch = zeros(1, _SCRATCH)[0], zeros(1, NEURON)[0], *workspace(size)
    shared = run, constants, schedule, stream, student, teacher, *scratch, w, Z, T, teacher_Z
    if longest := steps_in_block(n, model.batch_size):
        return run, partial(_advance, *shared, zeros(1, bridge.SPAN)[0], longest)
    return run, partial(_advance_large_batch, *shared, zeros(size, np.float32))


@inlined
def _draw(
    block: Any, inputs: Any, stream: Any, n: int, bits: Any, w: Any, Z: Any, T: Any, teacher_Z: Any
) -> None:
    """Draw a block's inputs and noise, project the vectors on the inputs, and compare the inputs."""
    for row in range(6):
        store(block.dots, row, zero(np.float64, BLOCK))
    for r in range(BLOCK // 2):
        store(inputs.differences, r, zero(np.uint32, BLOCK))
    for first in range(0, w.size, CHUNK):
        last = first + CHUNK
        some_bits, noise = bits[first // WORD * BLOCK : last // WORD * BLOCK], Z[first:last]
        draw_inputs(stream, some_bits, n - first)
        draw_noise(stream, noise, n - first)
        project(inputs, some_bits, w[first:last], noise, T[first:last], block.dots[:3])
        compare(inputs, some_bits)
        if teacher_Z.size:  # the teacher drifts
            noise = teacher_Z[first:last]
            draw_noise(stream, noise, n - first)
            project(inputs, some_bits, noise, noise, noise, block.dots[3:])
    for row in range(4):
        store(block.dots, row, load(block.dots, row, BLOCK) * (1 / math.sqrt(n)))


@inlined
def _learn(
    run: Any, constants: Any, schedule: Any, stream: Any, block: Any, neuron: Any, span: Any, length: int
) -> None:
    """Take the block's steps one by one, on the fields alone."""
    B, Q = run.batch_size, math.nan
    store(block.moved, 0, zero(np.float64, BLOCK))
    for step in range(length):
        if run.reads_Q:
            inside = load(span.inside, step, BLOCK) + load(block.moved, 0, BLOCK)
            Q = (total(inside * inside) + span.outside[step]) / run.n
            store(block.moved, 0, run.a * load(block.moved, 0, BLOCK))
        begin_step(neuron, step, run.a)
        for t in range(B * step, B * (step + 1)):
            g = sample_force(run, constants, schedule, stream, block.x[0, t], field(neuron, step, t), Q)
            if run.status != RUNNING:
                return
            exert(neuron, span, step, t, g, run.c)
            if run.reads_Q:
                push = run.c * g * to_double(load(span.L, t, BLOCK))
                store(block.moved, 0, load(block.moved, 0, BLOCK) + push)
        run.step += 1


@inlined
def _move_teacher(teacher: Any, neuron: Any, inputs: Any, bits: Any, T: Any, Z: Any, length: int) -> None:
    """Let a drifting teacher take `length` steps, with the noise Z and no force."""
    decay, spread = teacher.decay[length], teacher.m[length, length]
    update(inputs, bits, T, decay, spread, Z, neuron.which, neuron.amounts, np.int64(0))


@kernel
def _advance(
    run: Any,
    constants: np.ndarray,
    schedule: np.ndarray,
    stream: Any,
    student: Any,
    teacher: Any,
    block: Any,
    neuron: Any,
    inputs: Any,
    bits: np.ndarray,
    w: np.ndarray,
    Z: np.ndarray,
    T: np.ndarray,
    teacher_Z: np.ndarray,
    span: Any,
    longest: int,
    stops: np.ndarray,
    out: np.ndarray,
    samples: int,
) -> None:
    """The run's `Advance`, in blocks of at most `longest` steps. A block ends at each of the `stops`."""
    n, B, dots = run.n, run.batch_size, block.dots
    while run.recorded < stops.size and run.status == RUNNING and samples > 0:
        samples -= BLOCK  # a short block costs as much as a full one
        length = min(longest, stops[run.recorded] - run.step)
        if length == 0:
            ww, wT, TT = products(w, T)
            record(run, out, ww, wT, TT)
            continue
        _draw(block, inputs, stream, n, bits, w, Z, T, teacher_Z)
        factorise(span, inputs.differences, n)
        if teacher_Z.size:
            free_fields(span, teacher, stream, length, B, dots[2], dots[3], block.x)
            _move_teacher(teacher, neuron, inputs, bits, T, teacher_Z, length)
        else:
            store(block.x, 0, load(dots, 2, BLOCK))
        free_fields(span, student, stream, length, B, dots[0], dots[1], neuron.free)
        if run.reads_Q:
            free_norms(span, student, stream, length, B, n, dots[0], dots[1], products(w, Z))
        _learn(run, constants, schedule, stream, block, neuron, span, length)
        run.work += finish_block(neuron, student, inputs, bits, w, Z, n, run.c, length, B)


@kernel
def _advance_large_batch(
    run: Any,
    constants: np.ndarray,
    schedule: np.ndarray,
    stream: Any,
    student: Any,
    teacher: Any,
    block: Any,
    neuron: Any,
    inputs: Any,
    bits: np.ndarray,
    w: np.ndarray,
    Z: np.ndarray,
    T: np.ndarray,
    teacher_Z: np.ndarray,
    force: np.ndarray,
    stops: np.ndarray,
    out: np.ndarray,
    samples: int,
) -> None:
    """The run's `Advance` for a batch that fits into no block. w stays as it is until the batch is whole."""
    n, dots, unit = run.n, block.dots[:3], 1 / math.sqrt(run.n)
    while run.recorded < stops.size and run.status == RUNNING and samples > 0:
        samples -= BLOCK
        if run.step == stops[run.recorded]:
            ww, wT, TT = products(w, T)
            record(run, out, ww, wT, TT)
            continue
        if run.sample == 0:
            block.Q = products(w, w)[0] / n if run.reads_Q else math.nan
        draw_inputs(stream, bits, n)
        for row in range(3):
            store(dots, row, zero(np.float64, BLOCK))
        for first in range(0, w.size, CHUNK):
            last = first + CHUNK
            some_bits = bits[first // WORD * BLOCK : last // WORD * BLOCK]
            project(inputs, some_bits, w[first:last], T[first:last], T[first:last], dots)
        count = min(BLOCK, run.batch_size - run.sample)
        for t in range(count):
            x, y = unit * dots[1, t], unit * dots[0, t]
            neuron.g[t] = sample_force(run, constants, schedule, stream, x, y, block.Q)
        add_to_force(neuron, inputs, bits, force, n, count)
        run.sample += count
        if run.sample == run.batch_size:
            run.work += step_with_force(student, stream, w, force, Z, n, run.c)
            if teacher_Z.size:
                draw_noise(stream, teacher_Z, n)
                _move_teacher(teacher, neuron, inputs, bits, T, teacher_Z, 1)
            run.step, run.sample = run.step + 1, 0
