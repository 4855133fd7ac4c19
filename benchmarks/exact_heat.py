"""The true excess heat: the share of steady cells that are solved, and the time that a cell takes.

Run with `envs/run python benchmarks/exact_heat.py`. Its figures for docs/performance.md are in processor
time on one core and beside the closure's. `release.py COMMIT true_heat` compares with another commit.
"""

import time
from typing import Any

import numpy as np

import thermolearn as tl

formula = tl.Algorithm.from_formula


def centres(points: int) -> np.ndarray:
    """Of equal boxes over the ranges of Fig. 6, so that these are not the cells of the default run."""
    return np.geomspace(0.01, 100, 2 * points + 1)[1::2]


def row(label: str, algorithm: Any, k: Any, nu: Any, **others: Any) -> None:
    tl.steady_state(algorithm, 1, 1, **others)  # compiles
    start = time.process_time()
    closure = tl.steady_state(algorithm, k, nu, exact_heat=False, **others)
    middle = time.process_time()
    both = tl.steady_state(algorithm, k, nu, **others)
    seconds = time.process_time() - middle
    steady, solved = int((closure.status == "steady").sum()), int((both.exact_status == "solved").sum())
    print(
        f"| {label} | {steady} | {solved} | {1e3 * seconds / steady:.3g} | {seconds / (middle - start):.0f} |"
    )


def main() -> None:
    print("| cells | steady | solved | ms a cell | times the closure's |")
    print("|---|---|---|---|---|")
    for name in ("hebbian", "perceptron", "adatron"):
        row(name, name, centres(20), centres(20))
    for text in ("z < 0.5", "1/(1 + exp(z))"):
        row(f"`{text}`", formula(text), centres(10), centres(10))
    others = ["perceptron", "adatron"]
    row("`flip` = 0.1", others, centres(10), centres(10), flip=0.1)
    row("`drift` = 0.1", ["hebbian", *others], centres(8), centres(8), drift=0.1)
    row("AdaTron at k = 0.003 to 0.03, ν = 2 to 3.1", "adatron", [0.003, 0.01, 0.03], np.linspace(2, 3.1, 23))
    row("3 eigenvalues", others, centres(6), centres(6), spectrum=[0.4, 1, 1.6])
    power_law = 1 / np.arange(1, 785)
    row(
        "784 eigenvalues, falling as 1/i",
        "perceptron",
        centres(4),
        centres(4),
        spectrum=power_law / power_law.mean(),
    )
    row("the Perceptron at k = 10⁻⁴, ν = 1000", "perceptron", 1e-4, 1000)


if __name__ == "__main__":
    main()
