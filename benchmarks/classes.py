"""Time per cell of the steady state and both costs of many classes, and how it grows with their number.

Run with `envs/run python benchmarks/classes.py`. One thread; prints a table.
"""

import time
from typing import Any

import numpy as np

import thermolearn as tl

K, NU = np.geomspace(0.1, 10, 3), np.geomspace(0.3, 30, 3)
STIFF = {"k": 1e-3, "nu": [30, 100, 300]}  # the time scales lie many decades apart
CLASSES = (2, 10, 100, 1000)
TARGETS = {"hebbian": 30, "perceptron": 30, "softmax": 300}  # in milliseconds


def milliseconds(algorithm: str, classes: int, snr: float | None, k: Any = K, nu: Any = NU) -> float:
    """The mean CPU time of a cell."""
    start = time.process_time()
    ends = tl.classes.steady_state(algorithm, classes, k, nu, snr=snr)
    assert (ends.status == "steady").all()
    return 1e3 * (time.process_time() - start) / ends.Q.size


def main() -> None:
    tl.classes.steady_state("perceptron", 3, k=1e-5, nu=1, temperature=1e-5)  # loads both integrators
    sizes = " | ".join(f"C = {C:,}" for C in CLASSES)
    print(f"| ms a cell | {sizes} | slowest over C = 2 | stiff, C = 100 | target |")
    print("|---" * (len(CLASSES) + 4) + "|")
    for algorithm, target in TARGETS.items():
        for labels, snr in (("teacher", None), ("clusters", 9)):
            times = [milliseconds(algorithm, C, snr) for C in CLASSES]
            columns = " | ".join(f"{one:.0f}" for one in times)
            growth, stiff = max(times) / times[0], milliseconds(algorithm, 100, snr, **STIFF)
            print(f"| {algorithm}, {labels} | {columns} | {growth:.1f} | {stiff:.0f} | {target} |")


if __name__ == "__main__":
    main()
