"""The exact excess heat over the ranges of Fig. 6: the share of steady cells solved, and the time a cell.

Run with `envs/run python benchmarks/exact_heat.py`. One thread; prints the table of docs/exact-heat.md.
The targets are 95% of the cells, and 100 ms a cell on average.
"""

import time

import numpy as np

import thermolearn as tl

# Cell centres, so that these are not the cells of the default run.
GRID = np.geomspace(0.01, 100, 41)[1::2]


def timed(name: str, exact_heat: bool):
    start = time.process_time()
    result = tl.steady_state(name, GRID, GRID, exact_heat=exact_heat)
    return time.process_time() - start, result


def main() -> None:
    tl.steady_state("hebbian", 1, 1, exact_heat=True)  # compiles
    rows = {}
    for name in ("hebbian", "perceptron", "adatron"):
        (closure, _), (both, result) = timed(name, False), timed(name, True)
        steady, solved = int((result.status == "steady").sum()), int((result.exact_status == "solved").sum())
        rows[name] = np.array([steady, solved, both - closure, closure])
    rows["all"] = sum(rows.values())
    print("| algorithm | steady cells | solved | ms a cell | times the closure's |")
    print("|---|---|---|---|---|")
    for name, (steady, solved, exact, closure) in rows.items():
        cost = f"{1e3 * exact / steady:.1f} | {exact / closure:.0f}"
        print(f"| {name} | {steady:.0f} | {solved / steady:.1%} | {cost} |")


if __name__ == "__main__":
    main()
