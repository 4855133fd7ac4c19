"""Training on 60,000 rows of 784 entries in ten classes, against its bare matrix products, on one thread.

Run with `envs/run python benchmarks/training.py`. It fails if a step takes over 1.5 times those products, or
the process over 2 GB.
"""

import os
import resource
import sys
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

import thermolearn as tl
from thermolearn.models.training.science import dynamics
from thermolearn.models.training.science.data import clusters

ROWS, TEST_ROWS, ENTRIES, CLASSES, RUNS = 60_000, 10_000, 784, 10, 8
DT, STEPS = 0.01, 4  # half as many longer steps check them
MOST_RATIO, MOST_MEGABYTES = 1.5, 2000


def bare_products(inputs: np.ndarray) -> Callable[[], float]:
    """A timer for the fields of all runs and the force from them, into arrays that exist."""
    w = np.random.default_rng(0).standard_normal((RUNS * CLASSES, ENTRIES))
    fields, force = np.ones((len(w), ROWS)), np.ones_like(w)

    def seconds() -> float:
        start = time.process_time()
        np.matmul(np.matmul(w, inputs.T, out=fields), inputs, out=force)
        return time.process_time() - start

    return seconds


def in_turns(algorithm: str, sets: tuple[np.ndarray, ...]) -> tuple[np.ndarray, np.ndarray]:
    """CPU seconds of whole steps, and of the bare products before each. Both meet the same load."""
    bare, step = bare_products(sets[0]), dynamics._Runs.step
    paused, products, resumed = [], [], []

    def timed_step(*arguments: Any) -> np.ndarray:
        paused.append(time.process_time())
        products.append(bare())
        resumed.append(time.process_time())
        return step(*arguments)

    with mock.patch.object(dynamics._Runs, "step", timed_step):
        tl.train(algorithm, 1, 10, STEPS * DT, *sets, runs=RUNS, dt=DT)
    # The last pass has STEPS steps, and its last one ends in the measurements.
    return np.subtract(paused[1:], resumed[:-1])[1 - STEPS :], np.array(products[-STEPS:-1])


def main() -> None:
    os.environ["THERMOLEARN_THREADS"] = "1"
    inputs, labels = clusters(CLASSES, ENTRIES, ROWS + TEST_ROWS, snr=16, seed=0)
    sets, ratios = (inputs[:ROWS], labels[:ROWS], inputs[ROWS:], labels[ROWS:]), []
    for algorithm in ("softmax", "perceptron", "adatron"):
        with threadpool_limits(1):
            steps, products = in_turns(algorithm, sets)
        ratios.append(np.median(steps / products))
        print(
            f"{algorithm:<12}{np.median(steps):6.2f} s a step,{np.median(products):6.2f} s for the bare "
            f"products; ratio {ratios[-1]:.2f}"
        )
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    print(f"peak memory {megabytes:,.0f} MB, of which the caller's array has {inputs.nbytes / 1e6:.0f} MB")
    sys.exit(bool(max(ratios) > MOST_RATIO or megabytes > MOST_MEGABYTES))


if __name__ == "__main__":
    main()
