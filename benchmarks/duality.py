"""Time the duality methods on one core beside plainer ones, for docs/performance.md.

    envs/run python benchmarks/duality.py

The exit status is 1 if a ratio misses its target.
"""

import os

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import linprog

from thermolearn import duality
from thermolearn.models.dual_perceptron.science.arrangement import by_splitting
from thermolearn.models.dual_perceptron.science.geometry import unit
from thermolearn.models.dual_perceptron.science.resources import domain_weights
from thermolearn.models.dual_perceptron.science.separation import max_margin


def seconds(call: Callable[[], Any], rounds: int = 3) -> float:
    """The best of a few rounds, so that compilation does not count."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    rng = np.random.default_rng(1)

    def coded(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
        patterns = rng.standard_normal((p, n))
        return patterns, duality.encode(patterns, rng.standard_normal(n))

    few, large, medium = coded(5, 50)[0], coded(200, 400), coded(50, 100)
    rows = large[0] * large[1][:, None]
    binary = np.sign(coded(8, 20)[0]), coded(22, 22)[0]
    # Each case: its name, the call, and for some a plainer way with the least speed-up over it.
    cases: list[tuple[str, Callable[[], Any], tuple[str, Callable[[], Any], float] | None]] = [
        (
            "463,052 domains, N = 5, p = 50",
            lambda: duality.domains(few),
            ("adding one plane at a time", lambda: by_splitting(unit(few), 1e-11), 3),
        ),
        (
            f"{len(duality.domains(binary[0])):,} domains of ±1 patterns, N = 8, p = 20",
            lambda: duality.domains(binary[0]),
            None,
        ),
        (
            "volume by propagation, N = 200, p = 400",
            lambda: duality.log_volume(*large, "propagation"),
            ("Monte Carlo", lambda: duality.log_volume(*large), 20),
        ),
        ("volume by Monte Carlo, N = 50, p = 100", lambda: duality.log_volume(*medium), None),
        (
            "separability and margin, N = 200, p = 400",
            lambda: max_margin(rows),
            (
                "HiGHS, separability alone",
                lambda: linprog(
                    np.append(np.zeros(200), -1),
                    np.column_stack([-rows, np.ones(400)]),
                    np.zeros(400),
                    bounds=(-1, 1),
                ),
                3,
            ),
        ),
        ("all binary couplings, N = p = 22", lambda: domain_weights(binary[1], 1, 0), None),
    ]
    print("| task | seconds | plainer way | seconds | ratio | target |\n|---|---|---|---|---|---|")
    missed = False
    for name, call, plain in cases:
        time_taken = seconds(call)
        if plain is None:
            print(f"| {name} | {time_taken:.2g} | | | | |")
            continue
        label, other, target = plain
        slower = seconds(other, 2)
        missed |= slower < target * time_taken
        print(
            f"| {name} | {time_taken:.2g} | {label} | {slower:.2g} | {slower / time_taken:.0f} | {target} |"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
