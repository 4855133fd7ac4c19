"""Whole runs against the first release, side by side on two cores.

Run with `envs/run python benchmarks/release.py [ROW...]`; all rows take about 15 minutes. The release is
taken from the Git history and builds its own environment. Prints the table of docs/performance.md.
A cold run starts with an empty cache of compiled code. The memory is the peak of the largest process.
"""

import argparse
import json
import os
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
RELEASE = "5b50dd3"
CELL = """
import time, numpy as np, thermolearn as tl
algorithms, axis = ["hebbian", "perceptron", "adatron"], np.geomspace(0.01, 100, {points})
tl.steady_state(algorithms, axis[::8], axis[::8])
start = time.perf_counter()
tl.steady_state(algorithms, axis, axis)
print((time.perf_counter() - start) / (3 * axis.size**2))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass
class Side:
    """One version of the code, with a working directory and a cache of its own."""

    source: Path
    folder: Path
    small: bool

    def python(self, *arguments: str) -> Cost:
        interpreter = Path(sys.executable) if self.source == ROOT else self.source / ".venv/bin/python"
        variables = os.environ | {
            "PYTHONPATH": str(self.source / "workflow"),
            "PATH": f"{interpreter.parent}{os.pathsep}{os.environ['PATH']}",
            "NUMBA_CACHE_DIR": str(self.folder / "cache"),
            "THERMOLEARN_THREADS": "1",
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


def edit(side: Side, released: set[str]) -> dict[str, Cost]:
    k, nu, costs = axis(33), axis(8), {}
    figures = {"figures": []} if side.small else {}
    side.run({"study": {"k": k, "nu": nu, **figures}})
    for more, command in ((2.5, "snakemake"), (3.5, "thermolearn")):
        nu.append(more)
        label = f"one more ν̃ in 3 × 33 × 8, `{command}`"
        costs[label] = side.run({"study": {"k": k, "nu": nu, **figures}}, command)
    return costs


def cell(side: Side, released: set[str]) -> dict[str, Cost]:
    cost = side.python("-c", CELL.format(points=9 if side.small else 65))
    seconds = float((side.folder / "output").read_text())
    return {"1,000 theory cells over Fig. 6's ranges": cost._replace(seconds=1000 * seconds)}


def grid(side: Side, released: set[str]) -> dict[str, Cost]:
    points = 5 if side.small else 257
    return {f"3 × {points} × {points}, cold": side.run({"study": {"k": axis(points), "nu": axis(points)}})}


def default(side: Side, released: set[str]) -> dict[str, Cost]:
    studies = {name: study for name, study in side.default_studies().items() if name in released}
    return {
        "the release's default studies, cold": side.run(studies),
        "nothing to do, `snakemake`": side.run(studies),
        "nothing to do, `thermolearn`": side.run(studies, "thermolearn"),
    }


def everything(side: Side, released: set[str]) -> dict[str, Cost]:
    studies = side.default_studies()
    return {
        "each version's whole default run, cold": side.run(studies),
        "nothing to do after it, `snakemake`": side.run(studies),
    }


ROWS: dict[str, Callable[[Side, set[str]], dict[str, Cost]]] = {
    row.__name__: row for row in (edit, cell, grid, default, everything)
}


def check_out_release(folder: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    compile_all = ["envs/run", "python", "-m", "compileall", "-q", "workflow"]
    subprocess.run(compile_all, cwd=folder, env=variables, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; all if left out")
    parser.add_argument("--small", action="store_true", help="only to see that the benchmark runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no row {unknown.pop()}")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        check_out_release(release := Path(tempfile.mkdtemp(dir=scratch)))
        released = set(Side(release, release, arguments.small).default_studies())
        print(f"| work | {RELEASE} (s) | today (s) | times faster | {RELEASE} (MB) | today (MB) |")
        print("|---|---|---|---|---|---|")
        measured: dict[tuple[Path, str], dict[str, Cost]] = {}
        for row in arguments.rows or ROWS:
            for source in (release, ROOT):
                if (source, row) == (release, "everything") and (release, "default") in measured:
                    measured[source, row] = measured[release, "default"]  # for it, they are the same
                else:
                    side = Side(source, Path(tempfile.mkdtemp(dir=scratch)), arguments.small)
                    measured[source, row] = ROWS[row](side, released)
            for (label, new), old in zip(
                measured[ROOT, row].items(), measured[release, row].values(), strict=False
            ):
                times = f"{old.seconds:.3g} | {new.seconds:.3g} | {old.seconds / new.seconds:.1f}"
                print(f"| {label} | {times} | {old.megabytes:.0f} | {new.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
