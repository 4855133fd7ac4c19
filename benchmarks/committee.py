"""The committee machine on one core: its simulator against NumPy, its memory, and the time of a steady cell.

Run with `envs/run python benchmarks/committee.py`. The exit status is 1 if a target is missed.
"""

import os

os.environ |= dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "THERMOLEARN_THREADS", "TQDM_DISABLE"), "1"
)

import math
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import thermolearn as tl

ROUNDS = 4
K, NU, TEMPERATURE = 0.01, 0.05, 0.01
LEAST_RATIO, MOST_MILLISECONDS, MOST_GROWTH = 20, 20, 1.1
MOST_TWO_UNIT_CELLS = 70  # about a second: the limit for up to eight students and teachers


def seconds(call: Callable[[], Any]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def numpy_steps(activation: str, units: int, n: int, steps: int) -> None:
    """The plain step and its work, with care: in place, inputs from raw bits, and few small arrays."""
    rng, a = np.random.default_rng(0), math.exp(-K / n)
    c, s = -n * math.expm1(-K / n) / K, math.sqrt(TEMPERATURE * (1 - a * a) / K)
    both, noise, work = rng.standard_normal((2 * units, n)), np.empty((units, n)), 0.0
    w, unit = both[:units], n**-0.5
    for _ in range(steps):
        e = np.unpackbits(rng.bit_generator.random_raw(-(-n // 64)).view(np.uint8), count=n) * (2 * unit)
        e -= unit
        fields = (both @ e).tolist()
        x = fields[:units]
        if activation == "relu":
            g, slopes = [max(z, 0) for z in fields], [z > 0 for z in x]
        else:
            g = [math.erf(z / math.sqrt(2)) for z in fields]
            slopes = [math.sqrt(2 / math.pi) * math.exp(-z * z / 2) for z in x]
        force = np.multiply(slopes, NU * (sum(g[units:]) - sum(g[:units])))
        rng.standard_normal(out=noise)
        noise *= s
        w *= a
        w += noise
        w += np.multiply.outer(c * force, e, out=noise)
        work += force @ (w @ e - x)


def compiled_steps(activation: str, units: int, n: int, steps: int) -> None:
    """A whole call, with its start and its dataset."""
    tl.committee.simulate(K, NU, steps / n, n, 1, 0, units, units, activation, TEMPERATURE)


def simulator() -> bool:
    print("| activation | K = M | N | NumPy (µs a step) | thermolearn (µs) | ratio |\n" + "|---" * 6 + "|")
    met = True
    for case in ("erf", 2, 1000), ("relu", 2, 1000), ("erf", 2, 10_000), ("erf", 16, 1000):
        steps = 8_000_000 // (case[1] * case[2])
        compiled_steps(*case, 1)
        rounds = [
            (
                seconds(partial(numpy_steps, *case, steps)),
                seconds(partial(compiled_steps, *case, 100 * steps)),
            )
            for _ in range(ROUNDS)
        ]
        plain, fast = np.min(rounds, axis=0) * 1e6 / [steps, 100 * steps]
        print("| {} | {} | {:,} |".format(*case), f"{plain:.1f} | {fast:.2f} | {plain / fast:.0f} |")
        met &= case[1:] != (2, 1000) or plain / fast >= LEAST_RATIO
    return met


def memory() -> bool:
    """The kernels allocate nothing, so Python's tracing sees all that a run holds."""
    peaks = {}
    for t in (10, 1000):
        tracemalloc.start()
        compiled_steps("erf", 2, 1000, 1000 * t)
        peaks[t] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"peak memory at N = 1,000 up to t = {t:,}: {peaks[t] / 1e3:.0f} kB")
    return peaks[1000] <= MOST_GROWTH * peaks[10]


def steady_cells() -> bool:
    """Over a (k, ν) plane through all phases, with the costs and the search for a second stable state."""
    print("| activation | K = M | ms a steady cell |\n|---|---|---|")
    tl.committee.steady_state(1, 1)
    met = True
    for activation, units, points in (
        ("erf", 2, 12),
        ("relu", 2, 8),
        ("erf", 3, 8),
        ("erf", 16, 3),
        ("relu", 16, 3),
    ):
        k, nu = np.geomspace(1e-4, 1, points), np.geomspace(0.02, 20, points) / units
        plane = partial(
            tl.committee.steady_state,
            k,
            nu,
            units,
            units,
            activation,
            TEMPERATURE,
            start="graded" if units < 16 else "plain",
        )
        milliseconds = 1e3 * seconds(plane) / points**2
        print(f"| {activation} | {units} | {milliseconds:.1f} |")
        met &= (activation, units) != ("erf", 2) or milliseconds <= MOST_MILLISECONDS
    return met


def graded_cells() -> bool:
    """The slowest of some cells in which all units differ, against a plane of cells with two."""
    k, nu = np.geomspace(1e-4, 1, 8), np.geomspace(0.01, 10, 8)
    unit = seconds(partial(tl.committee.steady_state, k, nu, temperature=TEMPERATURE)) / 64
    print("| K | M | slowest cell (s) | in cells of two units |\n|---|---|---|---|")
    met = True
    for students, teachers in (4, 2), (8, 2), (8, 7), (8, 8), (16, 2):
        cell = partial(tl.committee.steady_state, K, students=students, teachers=teachers, temperature=0.003)
        slowest = max(
            seconds(partial(cell, nu=nu, activation=activation, second_layer=layer))
            for activation, nu in (("erf", 2.0), ("relu", 1.2 / students))
            for layer in ("fixed", "trained")
        )
        print(f"| {students} | {teachers} | {slowest:.2f} | {slowest / unit:.0f} |")
        met &= students > 8 or slowest <= MOST_TWO_UNIT_CELLS * unit
    return met


if __name__ == "__main__":
    sys.exit(not all([simulator(), memory(), steady_cells(), graded_cells()]))
