"""Time the reading of a CSV file of MNIST's size, beside numpy.loadtxt and beside reading it again.

    envs/run python benchmarks/data_files.py

The exit status is 1 if a figure misses its target.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from thermolearn.study import data_file

SHAPE = 70_000, 784


def seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def main() -> int:
    rng = np.random.default_rng()  # unseeded, so that no earlier reading of this file is remembered
    pixels = rng.integers(256, size=(1000, SHAPE[1])) * (rng.random((1000, SHAPE[1])) < 0.2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pixels.csv"
        np.savetxt(path, pixels, "%d", ",")
        path.write_bytes(path.read_bytes() * (SHAPE[0] // len(pixels)))
        first, again = (seconds(lambda: data_file.read(path, data_file.Hints())) for _ in range(2))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        plain = seconds(lambda: np.loadtxt(path, delimiter=","))
    figures = [
        (f"first reading, {first:.2g} s, over numpy.loadtxt", first / plain, 10),
        (f"second reading, {again:.2g} s, over the first", again / first, 0.1),
        ("peak memory over the numbers as floats", peak / (8 * SHAPE[0] * SHAPE[1]), 3),
    ]
    for name, ratio, most in figures:
        print(f"{name}: {ratio:.2g} (at most {most})")
    return int(any(ratio > most for _, ratio, most in figures))


if __name__ == "__main__":
    sys.exit(main())
