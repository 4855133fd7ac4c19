"""How a theory cell's time grows with its distinct eigenvalues, and the memory of a study on large data.

Run with `envs/run python benchmarks/structured.py`. It prints the figures of docs/performance.md.
"""

import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import thermolearn as tl


def seconds_of_a_cell(count: int) -> float:
    """The eigenvalues span three decades, however many they are."""
    spectrum, times = np.geomspace(1e-3, 1, count), []
    for _ in range(2):
        start = time.process_time()
        tl.steady_state("perceptron", k=1, nu=1, spectrum=spectrum / spectrum.mean(), exact_heat=False)
        times.append(time.process_time() - start)
    return min(times)


def megabytes_of_a_study(rows: int, columns: int, dtype: str) -> float:
    """The peak of all processes of a two-core run together. Pages that they share count once."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(
            f"{folder}/pixels.npy", (256 * np.random.default_rng(0).random((rows, columns))).astype(dtype)
        )
        simulate = {"inputs": "pixels.npy", "centre": True, "scale": True, "runs": 2}
        study = {"algorithms": "perceptron", "k": 1, "nu": 1, "t": [1, 2], "figures": "error_course"}
        Path(folder, "config.yaml").write_text(
            json.dumps({"studies": {"large": study | {"simulate": simulate}}})
        )
        run, peak = psutil.Popen(["thermolearn", "run", "--cores", "2"], cwd=folder), 0
        while run.poll() is None:
            with suppress(psutil.Error):  # a process has just ended
                peak = max(
                    peak, sum(one.memory_full_info().pss for one in (run, *run.children(recursive=True)))
                )
            time.sleep(0.1)
        assert run.returncode == 0
    return peak / 1e6


if __name__ == "__main__":
    print("| distinct eigenvalues | seconds a cell | against a tenth as many |\n|---|---|---|")
    before = None
    for count in (10, 100, 1000, 10_000):
        seconds = seconds_of_a_cell(count)
        print(f"| {count:,} | {seconds:.2g} | {f'{seconds / before:.1f}' if before else ''} |")
        before = seconds
    for dtype in ("uint8", "float64"):
        print(f"A study of 70,000 × 784 {dtype} peaks at {megabytes_of_a_study(70_000, 784, dtype):.0f} MB.")
