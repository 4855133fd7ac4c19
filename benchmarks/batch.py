"""Batch learning at N = 1,000 and α = 5, against the same steps in NumPy with BLAS, on one thread; and
the equilibrium, against one such run.

Run with `envs/run python benchmarks/batch.py`.
"""

import itertools
import math
import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import thermolearn as tl
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.models.batch.parameters import megabytes
from thermolearn.models.batch.science.theory import _cell

N, ALPHA, DT, STEPS = 1000, 5, 0.01, 1000


def compiled(algorithm: str | tl.Algorithm) -> float:
    """CPU seconds of a whole run, the drawing of its samples and its heat included."""
    tl.simulate_batch(algorithm, 1, 1, 1, DT, n=8)
    start = time.process_time()
    tl.simulate_batch(algorithm, 1, 1, ALPHA, STEPS * DT, n=N, dt=DT)
    return time.process_time() - start


def dense(steps: int = 200) -> float:
    """CPU seconds that the Perceptron's steps alone would take with a matrix of floats."""
    random = np.random.default_rng(0)
    rows, w = random.choice([-1.0, 1.0], (ALPHA * N, N)) / math.sqrt(N), random.standard_normal(N)
    start = time.process_time()
    for _ in range(steps):
        force = (rows @ w < 0).astype(float) @ rows / ALPHA
        w += (force - w) * DT + math.sqrt(2 * DT) * random.standard_normal(N)
    return (time.process_time() - start) * STEPS / steps


def equilibrium(algorithm: str | tl.Algorithm) -> np.ndarray:
    """CPU seconds of each cell, in a map over α and ν from 0.1 to 100. The target is 20 ms."""
    solve = partial(_cell, ALGORITHM.axis(algorithm).values[0], k=1, temperature=1, flip=0, field_noise=0)
    solve(nu=1, alpha=1)
    seconds = []
    for nu, alpha in itertools.product(np.geomspace(0.1, 100, 7), repeat=2):
        start = time.process_time()
        assert solve(nu=nu, alpha=alpha)["status"] != "unconverged"
        seconds.append(time.process_time() - start)
    return np.array(seconds)


def main() -> None:
    with threadpool_limits(1):
        baseline = dense()
    print(
        f"{STEPS:,} steps; {megabytes(N, ALPHA):.1f} MB against {8e-6 * ALPHA * N * N:.0f} MB for the matrix"
    )
    print(f"{'NumPy, perceptron':<24}{baseline:6.2f} s")
    logistic, not_convex = map(tl.Algorithm.from_formula, ("1 / (1 + exp(z))", "exp(-z**2 / 2)"))
    for algorithm in ("hebbian", "perceptron", "adatron", logistic, not_convex):
        seconds, cells = compiled(algorithm), equilibrium(algorithm)
        print(
            f"{getattr(algorithm, 'name', algorithm):<24}{seconds:6.2f} s{baseline / seconds:6.1f} × NumPy; "
            f"equilibrium {1000 * cells.mean():.1f} ms a cell, at most {1000 * cells.max():.0f} ms, "
            f"{seconds / cells.mean():.0f} × faster than the run"
        )


if __name__ == "__main__":
    main()
