"""How a theory cell's time grows with its distinct eigenvalues, and the memory of a study on large data.

Run with `envs/run python benchmarks/structured.py`. It prints the figures of docs/structured-inputs.md.
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

import thermolearn as tl


def seconds_of_a_cell(count: int) -> float:
    """The eigenvalues span three decades, however many they are."""
    spectrum, times = np.geomspace(1e-3, 1, count), []
    for _ in range(2):
        start = time.process_time()
        tl.steady_state("perceptron", k=1, nu=1, spectrum=spectrum / spectrum.mean())
        times.append(time.process_time() - start)
    return min(times)


def megabytes_of_a_study(rows: int, columns: int) -> float:
    """The peak of the run's largest process."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "pixels.npy"
        np.save(file, np.random.default_rng(0).integers(0, 256, (rows, columns), np.uint8))
        simulate = {"inputs": str(file), "centre": True, "scale": True, "runs": 2}
        study = {"algorithms": "perceptron", "k": 1, "nu": 1, "t": [1, 2], "simulate": simulate}
        tl.run({"results": f"{folder}/results", "studies": {"large": study | {"figures": "error_course"}}})
    return (
        max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        / 1024
    )


if __name__ == "__main__":
    print("| distinct eigenvalues | seconds a cell | against a tenth as many |\n|---|---|---|")
    before = None
    for count in (10, 100, 1000, 10_000):
        seconds = seconds_of_a_cell(count)
        print(f"| {count:,} | {seconds:.2g} | {f'{seconds / before:.1f}' if before else ''} |")
        before = seconds
    print(f"A study of 70,000 × 784 pixels peaks at {megabytes_of_a_study(70_000, 784):.0f} MB.")
