"""One run of the committee's Langevin equation, by the block method of `learning.block`.

A step lasts 1/N and draws B fresh inputs ξ of ±1, which are all evaluated at the same weights. With e = ξ/√N
and the mean force f_i = ν·Σ δ_i·e/B held fixed, the exact solution is

    w_i ← a·w_i + c·f_i + s·(N normals),    a = exp(−k/N),  s² = θ(1 − a²)/k,  c = N(1 − a)/k.

The students share a block's inputs, and each has its own noise. In a trained second layer each √N·v_i is one
more such weight, with the force ν·Σ g(x_i)·Δ/(B√N). A schedule is read at the middle of each step.
`reference` is the same step in plain NumPy.
"""

import math
import threading
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from thermolearn.core.generator import normal, seeded
from thermolearn.core.pauses import in_stretches
from thermolearn.core.simd import inlined, kernel, load, store, zero, zeros
from thermolearn.learning import statuses
from thermolearn.learning.block import bridge
from thermolearn.learning.block.bridge import decay_factors, factorise, free_fields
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
    workspace,
)
from thermolearn.learning.compiled import shape
from thermolearn.learning.schedule import QUENCH
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.averages import CODES, ERF, RELU
from thermolearn.models.committee.science.flow import start
from thermolearn.models.committee.science.outputs import from_overlaps

# The parameters that this simulator implements. It refuses any other that is off its default.
IMPLEMENTED = (
    *("activation", "students", "teachers", "k", "nu", "temperature", "output_noise"),
    *("R0", "Q0", "pair_seed", "batch_size", "second_layer", "v0", "teacher_weights", "start"),
    *("ramp", "anneal", "anneal_time", "n", "run", "t"),
)

_LARGEST = 1e30  # an output error or a force beyond this has run away; float32 ends at 3e38

# The constants and the counters of a run. `share` is 1/B. `step` counts the finished steps, `sample` the
# samples taken so far of an unfinished one, and `recorded` the rows of output.
_RUN = np.dtype(
    [(name, "f8") for name in ("nu", "share", "output_noise", "u", "a", "c", "s", "work")]
    + [(name, "i8") for name in ("n", "batch_size", "teachers", "activation", "trained", "scheduled")]
    + [(name, "i8") for name in ("step", "sample", "recorded", "ran_away")],
    align=True,
)
# Of each student: its field, its weight in the second layer, and the sum of ν·g(x)·Δ/B in the present step.
_UNIT = np.dtype([(name, "f8") for name in ("x", "v", "force")])


def run(
    setup: Setup, n: int, seed: np.random.SeedSequence, t: np.ndarray, cancelled: threading.Event
) -> dict[str, np.ndarray]:
    """One run at the sorted times t. Its values are NaN from the first time that it did not reach."""
    K, M, stream = setup.students, setup.teachers, seeded(seed)
    state, table = _constants(setup, n)
    vectors = _start(setup, n, stream)
    size = vectors.shape[1]
    units = np.array([(0, setup.v0, 0)] * K, _UNIT)
    scratch = zeros(K, NEURON), units, *workspace(size), np.zeros((len(vectors), BLOCK))
    shared = state, setup.schedule.packed, table, stream, *scratch, vectors
    if longest := steps_in_block(n, setup.batch_size):
        advance = partial(_advance, *shared, zeros(1, bridge.SPAN)[0], longest)
    else:
        advance = partial(_advance_large_batch, *shared, zeros(K * size, np.float32).reshape(K, size))
    stops = np.rint(np.concatenate([[0], t]) * n).astype(np.int64)
    overlaps, work = np.full((stops.size, K, K + M + 1), np.nan), np.full(stops.size, np.nan)
    in_stretches(
        partial(advance, stops, overlaps, work),
        finished=lambda: state["recorded"] == stops.size or state["ran_away"],
        taken=lambda: state["step"],
        total=int(stops[-1]),
        cancelled=cancelled,
    )
    Q, R, v = overlaps[:, :, :K], overlaps[:, :, K:-1], overlaps[:, :, -1]
    potential = setup.k * (np.trace(Q, axis1=1, axis2=2) + setup.is_trained * (v * v).sum(axis=1)) / 2
    teachers = vectors[K : K + M]  # orthonormal to 1e-7, which a perfect student's error would show
    T = np.array([[products(one, other)[1] / n for other in teachers] for one in teachers])
    running = statuses.OK if setup.temperature else statuses.ZERO_TEMPERATURE
    return from_overlaps(setup, Q[1:], R[1:], v[1:], Q[0], T) | {
        "specialisation": np.array([_specialisation(one) for one in R[1:]]),
        "heat": (work[1:] - (potential[1:] - potential[0])) / (setup.temperature or np.nan),
        "status": np.where(np.isnan(work[1:]), statuses.RUNAWAY, running),
        "t_simulated": stops[1:] / n,
    }


def _specialisation(R: np.ndarray) -> float:
    """The mean of R_11 − R_12 and its like, with students and teachers matched for the largest overlaps."""
    if not np.isfinite(R).all():
        return math.nan
    students, teachers = linear_sum_assignment(R, maximize=True)
    matched = R[np.ix_(students, teachers)] if len(students) > 1 else R[students]
    own, others = R[students, teachers], matched.size - len(students)
    return own.mean() - (matched.sum() - own.sum()) / others if others else 0.0


def _constants(setup: Setup, n: int) -> tuple[Any, Any]:
    """A _RUN record at t = 0, and the tables of the noise within a block."""
    a, decay = decay_factors(setup.k, n)
    c = n * decay / setup.k if setup.k else 1.0
    s, state = math.sqrt(setup.temperature * c * (1 + a) / n), np.zeros(1, _RUN)[0]
    state["nu"], state["output_noise"], state["u"] = setup.nu, setup.output_noise, setup.teacher_weights
    state["a"], state["c"], state["s"] = a, c, s
    state["n"], state["teachers"], state["activation"] = n, setup.teachers, CODES[setup.activation]
    state["batch_size"], state["share"] = setup.batch_size, 1 / setup.batch_size
    state["trained"], state["scheduled"] = setup.is_trained, setup.schedule != QUENCH
    return state, bridge.tables(a, decay, s)


def _start(setup: Setup, n: int, stream: Any) -> np.ndarray:
    """The vectors at t = 0, as rows: K students w, M orthonormal teachers T, and K vectors of noise Z.

    Rows of zeros make their number a multiple of three, since `project` takes three at a time.
    """
    K, M = setup.students, setup.teachers
    rows, columns = -(-(2 * K + M) // 3) * 3, padded_size(n)
    vectors = zeros(rows * columns, np.float32).reshape(rows, columns)
    w, T, Z = vectors[:K], vectors[K : K + M], vectors[K + M : 2 * K + M]
    for vector in *T, *Z:
        draw_noise(stream, vector, n)
    for m, teacher in enumerate(T):  # Gram–Schmidt
        for earlier in T[:m]:
            teacher -= products(teacher, earlier)[1] / n * earlier
        teacher *= math.sqrt(n / products(teacher, teacher)[0])
    _, V, R, _ = start(setup)
    mixing = np.concatenate([R, np.linalg.cholesky(V)], axis=1)
    for i, source in np.argwhere(mixing):
        w[i] += float(mixing[i, source]) * vectors[K + source]
    return vectors


@inlined
def _project_chunk(inputs: Any, bits: Any, vectors: Any, rows: int, first: int, dots: Any) -> None:
    """Add ξ_t times one chunk of each of the first `rows` vectors to dots[row, t]. They go in threes."""
    last = first + CHUNK
    for row in range(0, rows, 3):
        u, v, w = vectors[row][first:last], vectors[row + 1][first:last], vectors[row + 2][first:last]
        project(inputs, bits, u, v, w, dots[row : row + 3])


@inlined
def _draw(
    run: Any, K: int, stream: Any, inputs: Any, bits: Any, dots: Any, vectors: Any, noisy: bool
) -> None:
    """Draw a block's inputs, and set dots[row, t] to e_t times each student and teacher.

    If `noisy`, also draw and project the block's noise, and compare the inputs with each other.
    """
    n, first_noise = run.n, K + run.teachers
    for row in range(len(dots)):
        store(dots, row, zero(np.float64, BLOCK))
    for r in range(BLOCK // 2):
        store(inputs.differences, r, zero(np.uint32, BLOCK))
    for first in range(0, vectors.shape[1], CHUNK):
        last = first + CHUNK
        some_bits = bits[first // WORD * BLOCK : last // WORD * BLOCK]
        draw_inputs(stream, some_bits, n - first)
        if noisy:
            compare(inputs, some_bits)
            for i in range(K):
                draw_noise(stream, vectors[first_noise + i][first:last], n - first)
        _project_chunk(inputs, some_bits, vectors, first_noise + K * noisy, first, dots)
    for row in range(len(dots)):
        store(dots, row, load(dots, row, BLOCK) * (1 / math.sqrt(n)))


@inlined
def _activation(activation: int, x: float) -> float:
    """g(x)."""
    if activation == ERF:
        return math.erf(x * math.sqrt(0.5))
    return max(x, 0.0) if activation == RELU else x


@inlined
def _slope(activation: int, x: float) -> float:
    """g′(x)."""
    if activation == ERF:
        return math.sqrt(2 / math.pi) * math.exp(-x * x / 2)
    return 0.0 if activation == RELU and not x > 0 else 1.0


@inlined
def _sample_rate(run: Any, schedule: np.ndarray) -> float:
    """ν/B in the present step."""
    return run.nu * run.share * (shape(schedule, (run.step + 0.5) / run.n) if run.scheduled else 1.0)


@inlined
def _take_sample(run: Any, stream: Any, units: Any, dots: np.ndarray, t: int, nu: float) -> float:
    """Δ of sample t, whose student fields are in `units`. Its force on a trained second layer is added there.

    A Δ that is too large marks the run as a runaway.
    """
    Delta = run.output_noise * normal(stream) if run.output_noise else 0.0
    for m in range(run.teachers):
        Delta += run.u * _activation(run.activation, dots[len(units) + m, t])
    for i in range(len(units)):
        Delta -= units[i].v * _activation(run.activation, units[i].x)
    for i in range(len(units) if run.trained else 0):
        units[i].force += nu * _activation(run.activation, units[i].x) * Delta
    if not abs(Delta) * (1 + run.nu) < _LARGEST:
        run.ran_away = 1
    return Delta


@inlined
def _end_step(run: Any, stream: Any, units: Any) -> None:
    """Count the step, and let a trained second layer take it."""
    for i in range(len(units) if run.trained else 0):
        v, force = units[i].v, units[i].force
        units[i].v = run.a * v + run.c * force / run.n + run.s * normal(stream) / math.sqrt(run.n)
        run.work += force * (units[i].v - v)
        units[i].force = 0.0
    run.step += 1


@inlined
def _learn(
    run: Any, schedule: Any, stream: Any, students: Any, units: Any, span: Any, dots: Any, length: int
) -> None:
    """Take the block's steps one by one, on the fields alone."""
    K, B = len(students), run.batch_size
    for step in range(length):
        nu = _sample_rate(run, schedule)
        for i in range(K):
            begin_step(students[i], step, run.a)
        for t in range(B * step, B * (step + 1)):
            for i in range(K):
                units[i].x = field(students[i], step, t)
            Delta = _take_sample(run, stream, units, dots, t, nu)
            for i in range(K):
                force = nu * units[i].v * _slope(run.activation, units[i].x) * Delta
                exert(students[i], span, step, t, force, run.c)
        _end_step(run, stream, units)


@inlined
def _record(run: Any, vectors: np.ndarray, units: Any, overlaps: np.ndarray, work: np.ndarray) -> None:
    """Write the next row of the output: the matrix [Q | R | v], and the work so far."""
    for i in range(len(units)):
        for a in range(len(units) + run.teachers):
            overlaps[run.recorded, i, a] = products(vectors[i], vectors[a])[1] / run.n
        overlaps[run.recorded, i, -1] = units[i].v
    work[run.recorded] = run.work
    run.recorded += 1


@kernel
def _advance(
    run: Any,
    schedule: np.ndarray,
    table: Any,
    stream: Any,
    students: np.ndarray,
    units: np.ndarray,
    inputs: Any,
    bits: np.ndarray,
    dots: np.ndarray,
    vectors: np.ndarray,
    span: Any,
    longest: int,
    stops: np.ndarray,
    overlaps: np.ndarray,
    work: np.ndarray,
    samples: int,
) -> None:
    """Go on for about so many samples, in blocks of at most `longest` steps. Record at each of `stops`."""
    n, B, K = run.n, run.batch_size, len(students)
    first_noise = K + run.teachers
    while run.recorded < stops.size and not run.ran_away and samples > 0:
        samples -= BLOCK
        length = min(longest, stops[run.recorded] - run.step)
        if length == 0:
            _record(run, vectors, units, overlaps, work)
            continue
        _draw(run, K, stream, inputs, bits, dots, vectors, True)
        factorise(span, inputs.differences, n)
        for i in range(K):
            free_fields(span, table, stream, length, B, dots[i], dots[first_noise + i], students[i].free)
        _learn(run, schedule, stream, students, units, span, dots, length)
        for i in range(K):
            w, Z = vectors[i], vectors[first_noise + i]
            run.work += finish_block(students[i], table, inputs, bits, w, Z, n, run.c, length, B)


@kernel
def _advance_large_batch(
    run: Any,
    schedule: np.ndarray,
    table: Any,
    stream: Any,
    students: np.ndarray,
    units: np.ndarray,
    inputs: Any,
    bits: np.ndarray,
    dots: np.ndarray,
    vectors: np.ndarray,
    forces: np.ndarray,
    stops: np.ndarray,
    overlaps: np.ndarray,
    work: np.ndarray,
    samples: int,
) -> None:
    """The same for a batch that fits into no block. The weights stay as they are until the batch is whole."""
    n, K = run.n, len(students)
    while run.recorded < stops.size and not run.ran_away and samples > 0:
        samples -= BLOCK
        if run.step == stops[run.recorded]:
            _record(run, vectors, units, overlaps, work)
            continue
        _draw(run, K, stream, inputs, bits, dots, vectors, False)
        count, nu = min(BLOCK, run.batch_size - run.sample), _sample_rate(run, schedule)
        for t in range(count):
            for i in range(K):
                units[i].x = dots[i, t]
            Delta = _take_sample(run, stream, units, dots, t, nu)
            for i in range(K):
                students[i].g[t] = nu * units[i].v * _slope(run.activation, units[i].x) * Delta
        for i in range(K):
            add_to_force(students[i], inputs, bits, forces[i], n, count)
        run.sample += count
        if run.sample == run.batch_size:
            for i in range(K):
                Z = vectors[K + run.teachers + i]
                run.work += step_with_force(table, stream, vectors[i], forces[i], Z, n, run.c)
            _end_step(run, stream, units)
            run.sample = 0
