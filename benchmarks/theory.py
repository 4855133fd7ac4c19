"""Time per cell of the steady state and excess heat, against a Python loop over solve_ivp.

Run with `envs/run python benchmarks/theory.py`. One thread; prints the table of docs/performance.md.
"""

import math
import time

import numpy as np
from scipy.integrate import solve_ivp

import thermolearn as tl

K, NU = np.geomspace(0.01, 100, 13), np.geomspace(0.01, 2.5, 13)
ROOT = math.sqrt(2 * math.pi)


def averages(name: str, Q: float, R: float) -> tuple[float, float, float]:
    if name == "hebbian":
        return 2 / ROOT, 2 * R / ROOT, 1.0
    spread = math.sqrt(Q - R * R)
    error = math.atan2(spread, R) / math.pi
    if name == "perceptron":
        return (1 - R / math.sqrt(Q)) / ROOT, (R - math.sqrt(Q)) / ROOT, error
    b = R * spread / math.pi - Q * error
    return spread / math.pi - R * error, b, -b


def plain_cell(name: str, k: float, nu: float, rtol: float) -> tuple[float, float, float]:
    """Q, R and the excess heat. One integration serves: the heat comes from its closed form."""

    def rates(t: float, y: np.ndarray) -> tuple[float, float]:
        Q, R = y.tolist()
        a, b, c = averages(name, Q, R)
        return 2 * (1 - k * Q) + 2 * nu * b + nu * nu * c, -k * R + nu * a

    Q, R = solve_ivp(rates, (0, 40 / k), [1 / k, 0], "LSODA", rtol=rtol, atol=1e-6 * rtol).y[:, -1]
    return Q, R, -(Q - 1 / k - 2 * R * R) / (2 * (Q - R * R))


def timed(function, *arguments):
    """The least CPU time of three, in milliseconds a cell, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return 1e3 * min(times) / (K.size * NU.size), result


def plain_grid(name: str, rtol: float) -> np.ndarray:
    return np.array([[plain_cell(name, k, nu, rtol) for nu in NU] for k in K])


def main() -> None:
    print("| algorithm | thermolearn (ms) | solve_ivp (ms) | ratio | rtol | largest difference |")
    print("|---|---|---|---|---|---|")
    for name in ("hebbian", "perceptron", "adatron"):
        ours, result = timed(tl.steady_state, name, K, NU)
        exact = np.stack([result.Q, result.R, result.excess_heat], axis=-1)
        for rtol in 10.0 ** -np.arange(6, 14):  # the loosest that is as accurate as the check values demand
            gap = np.abs(plain_grid(name, rtol) / exact - 1).max()
            if gap < 1e-8:
                break
        plain, _ = timed(plain_grid, name, rtol)
        print(f"| {name} | {ours:.2f} | {plain:.2f} | {plain / ours:.1f} | {rtol:.0e} | {gap:.0e} |")


if __name__ == "__main__":
    main()
