"""Whole runs of this checkout against those of another commit, side by side on two cores.

Run with `envs/run python benchmarks/release.py COMMIT [ROW...]`; all rows take about 20 minutes. The commit
is taken from the Git history and builds its own environment. docs/performance.md has today's column.
A cold run starts with an empty cache of compiled code. The memory is the peak of the largest process.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

ROOT = Path(__file__).parents[1]
CELL = """
import time, numpy as np, thermolearn as tl
algorithms, axis = ["hebbian", "perceptron", "adatron"], np.geomspace(0.01, 100, {points})
tl.steady_state(algorithms, axis[::8], axis[::8], exact_heat=False)
start = time.perf_counter()
tl.steady_state(algorithms, axis, axis, exact_heat=False)
print((time.perf_counter() - start) / (3 * axis.size**2))
"""
CALLS = """
import time, numpy as np, thermolearn as tl
formula, named = tl.Algorithm.from_formula, ["hebbian", "perceptron", "adatron"]
def centres(points): return np.geomspace(0.01, 100, 2 * points + 1)[1::2]  # of boxes over Fig. 6's ranges
def cells(algorithm, points, exact_heat=True):
    return tl.steady_state(algorithm, centres(points), centres(points), exact_heat=exact_heat).status.size
def course(times):
    return tl.time_course("perceptron", 1, 4, np.linspace(0.05, 5, times), exact_heat=True).k.size
{prepare}
seconds = []
while len(seconds) < 5 and sum(seconds) < 10:  # the quickest counts
    start = time.process_time()
    count = {work}
    seconds.append(time.process_time() - start)
print(min(seconds) / count)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass
class Checkout:
    """One version of the code, with a working directory and a cache of its own."""

    source: Path
    folder: Path
    small: bool

    def python(self, *arguments: str, threads: int = 1) -> Cost:
        interpreter = Path(sys.executable) if self.source == ROOT else self.source / ".venv/bin/python"
        variables = os.environ | {
            "PYTHONPATH": str(self.source / "workflow"),
            "PATH": f"{interpreter.parent}{os.pathsep}{os.environ['PATH']}",
            "NUMBA_CACHE_DIR": str(self.folder / "cache"),
            "THERMOLEARN_THREADS": str(threads),
        }
        with (self.folder / "output").open("w") as output, (self.folder / "errors").open("w") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                [interpreter, *arguments], cwd=self.folder, env=variables, stdout=output, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{self.source} failed:\n{(self.folder / 'errors').read_text()[-3000:]}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)

    def run(self, studies: dict[str, Any], command: str = "snakemake") -> Cost:
        (self.folder / "config.json").write_text(json.dumps({"results": "results", "studies": studies}))
        if command == "thermolearn":
            code = "import sys; from thermolearn.cli import main; sys.exit(main())"
            return self.python("-c", code, "run", "config.json", "--cores", "2")
        workflow = ["-s", self.source / "Snakefile", "--workflow-profile", self.source / "profiles/default"]
        return self.python("-m", "snakemake", *map(str, workflow), "--configfile", "config.json", "-c2")

    def default_studies(self) -> dict[str, Any]:
        studies = yaml.safe_load((self.source / "config/config.yaml").read_text(encoding="utf-8"))["studies"]
        return {"readout": studies["readout"]} if self.small else studies


def axis(points: int) -> list[float]:
    return [10 ** (4 * i / (points - 1) - 2) for i in range(points)]


def edit(checkout: Checkout) -> dict[str, Cost]:
    """The quickest of three edits, since runs this short vary most."""
    k, nu, costs = axis(33), axis(8), {}
    figures = {"figures": []} if checkout.small else {}
    checkout.run({"study": {"k": k, "nu": nu, **figures}})
    for command, rates in (("snakemake", (2.1, 2.3, 2.5)), ("thermolearn", (3.1, 3.3, 3.5))):
        runs = (checkout.run({"study": {"k": k, "nu": [*nu, more], **figures}}, command) for more in rates)
        costs[f"one more ν̃ in 3 × 33 × 8, `{command}`"] = min(runs)
    return costs


def cell(checkout: Checkout) -> dict[str, Cost]:
    cost = checkout.python("-c", CELL.format(points=9 if checkout.small else 65))
    seconds = float((checkout.folder / "output").read_text())
    return {"1,000 closure cells over Fig. 6's ranges": cost._replace(seconds=1000 * seconds)}


def true_heat(checkout: Checkout) -> dict[str, Cost]:
    """The first row is the quickest of three cold processes. The others are processor time."""
    many, few, times = (2, 1, 2) if checkout.small else (16, 8, 100)
    work = {
        "a true cell of the three algorithms": ("cells(named, 1)", f"cells(named, {many})"),
        "a true Perceptron course of 100 times": ("course(1)", f"course({times})"),
    }
    for text in "z < 0.5", "1/(1 + exp(z))":
        work[f"a true cell of `{text}`"] = f"F = formula('{text}'); cells(F, 1)", f"cells(F, {few})"
    bump = (
        "F = formula('exp(-z**2/(2*Q))'); cells(F, 1, False)",
        f"cells(F, {2 if checkout.small else 65}, False)",
    )
    work["a closure cell of `exp(-z**2/(2*Q))`, in a 65 × 65 map"] = bump
    first = "import thermolearn as tl; tl.steady_state('perceptron', 1, 1, exact_heat=True)"
    cold = []
    for _ in range(1 if checkout.small else 3):
        shutil.rmtree(checkout.folder / "cache", ignore_errors=True)
        cold.append(checkout.python("-c", first, threads=2))
    costs = {"the first call, which compiles": min(cold)}
    for label, (prepare, timed) in work.items():
        cost = checkout.python("-c", CALLS.format(prepare=prepare, work=timed))
        costs[label] = cost._replace(seconds=float((checkout.folder / "output").read_text()))
    return costs


def grid(checkout: Checkout) -> dict[str, Cost]:
    points = 5 if checkout.small else 257
    study = {"k": axis(points), "nu": axis(points), "exact_heat": False}
    return {f"3 × {points} × {points} closure cells, cold": checkout.run({"study": study})}


def default(checkout: Checkout) -> dict[str, Cost]:
    studies = checkout.default_studies()
    return {
        "each version's default run, cold": checkout.run(studies),
        "nothing to do after it, `snakemake`": checkout.run(studies),
        "nothing to do after it, `thermolearn`": checkout.run(studies, "thermolearn"),
    }


ROWS: dict[str, Callable[[Checkout], dict[str, Cost]]] = {
    row.__name__: row for row in (edit, cell, true_heat, grid, default)
}


def check_out(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    compile_all = ["envs/run", "python", "-m", "compileall", "-q", "workflow"]
    subprocess.run(compile_all, cwd=folder, env=variables, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", metavar="COMMIT", help="the commit, tag or branch to compare with")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; all if left out")
    parser.add_argument("--small", action="store_true", help="only to see that the benchmark runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no row {unknown.pop()}")
    resolve = ["git", "rev-parse", "--short", "--verify", "--quiet", f"{arguments.commit}^{{commit}}"]
    if not (commit := subprocess.run(resolve, cwd=ROOT, capture_output=True, text=True).stdout.strip()):
        parser.error(f"{arguments.commit!r} is no commit of this repository")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        check_out(commit, release := Path(tempfile.mkdtemp(dir=scratch)))
        print(f"| work | {commit} (s) | today (s) | times faster | {commit} (MB) | today (MB) |")
        print("|---|---|---|---|---|---|")
        for row in arguments.rows or ROWS:
            before, today = (
                ROWS[row](Checkout(source, Path(tempfile.mkdtemp(dir=scratch)), arguments.small))
                for source in (release, ROOT)
            )
            for (label, new), old in zip(today.items(), before.values(), strict=True):
                times = f"{old.seconds:.3g} | {new.seconds:.3g} | {old.seconds / new.seconds:.1f}"
                print(f"| {label} | {times} | {old.megabytes:.0f} | {new.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
