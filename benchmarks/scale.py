"""Wall time and peak memory of whole Snakemake runs on two cores, as grids and stores grow.

Run with `envs/run python benchmarks/scale.py [grid] [large] [formula] [edits]`; all of them take about
5 minutes. Numba's cache is warmed first. The studies leave out the true heat; see exact_heat.py.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import thermolearn as tl
from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store.planner import Plan

ROOT = Path(__file__).parents[1]


def axis(points: int) -> list[float]:
    return np.geomspace(0.01, 100, points).tolist()


def run(label: str, folder: Path, study: dict, *flags: str) -> None:
    """The memory is that of the largest single process, Snakemake's own included."""
    (folder / "config.json").write_text(json.dumps({"results": str(folder), "studies": {"study": study}}))
    command = ["snakemake", "--cores", "2", "--configfile", str(folder / "config.json"), *flags]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    print(f"| {label} | {time.perf_counter() - start:.1f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


def in_another_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """This process must stay small, since a run's peak memory counts that of the process that starts it."""
    with ProcessPoolExecutor(1) as process:
        return process.submit(function, *arguments).result()


def warm_cache() -> None:
    tl.steady_state(["adatron", tl.Algorithm.from_formula("z < 0")], 1, 1)


def square(folder: Path, points: int) -> None:
    study, size = {"k": axis(points), "nu": axis(points), "exact_heat": False}, f"3 × {points} × {points}"
    run(f"{size}, no results yet", folder, study)
    run(f"{size}, nothing to do", folder, study)
    run(f"{size}, dry run", folder, study, "--dry-run")
    run(f"{size}, one more ν̃", folder, study | {"nu": [*axis(points), 2.5]})


def formula(folder: Path) -> None:
    for text in ("z < 0.5", "exp(-z**2 / (2*Q))"):
        study = {"algorithms": {"name": "own", "formula": text}, "k": axis(65), "nu": axis(65)}
        run(f"65 × 65 map of `{text}`", folder, study | {"figures": "efficiency_map", "exact_heat": False})


def edit_200_times(folder: Path) -> dict:
    """The store grows through the planner and the jobs' own functions, without Snakemake's start-up."""
    study = {"k": axis(9), "nu": axis(9), "exact_heat": False, "figures": []}
    for i in range(201):
        if i:
            study["k" if i % 20 == 0 else "nu"].append(0.0137 * i)
        jobs.compute_here(Plan(Layout(folder), config.check({"studies": {"s": study}}).studies["s"].tables))
    return study


def edits(folder: Path) -> None:
    study = in_another_process(edit_200_times, folder)
    run("after 200 edits, gather and report", folder, study)
    run("after 200 edits, nothing to do", folder, study)


PARTS = {
    "grid": lambda folder: square(folder, 257),
    "large": lambda folder: square(folder, 641),
    "formula": formula,
    "edits": edits,
}

if __name__ == "__main__":
    in_another_process(warm_cache)
    print("| run | seconds | peak MB |\n|---|---|---|")
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
