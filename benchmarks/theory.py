"""Time per cell of the steady state and the closure's heat, against a Python loop over solve_ivp.

Run with `envs/run python benchmarks/theory.py`. One thread; docs/performance.md quotes it.
"""

import math
import time
from functools import partial

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import root

import thermolearn as tl

K, NU = np.geomspace(0.01, 100, 21), np.geomspace(0.01, 2.5, 21)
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


def motion(name: str, k: float, nu: float, Q: float, R: float) -> tuple[float, float, float]:
    a, b, c = averages(name, Q, R)
    return 2 * (1 - k * Q) + 2 * nu * b + nu * nu * c, -k * R + nu * a, 1 + nu * nu * c / 2


def bare_cell(name: str, k: float, nu: float, rtol: float) -> tuple[float, float, float]:
    """Less than the product gives: Q and R at a fixed late time, and the heat from its closed form."""
    solution = solve_ivp(
        lambda t, y: motion(name, k, nu, *y.tolist())[:2],
        (0, 40 / k),
        [1 / k, 0],
        "LSODA",
        rtol=rtol,
        atol=1e-6 * rtol,
    )
    Q, R = solution.y[:, -1]
    return Q, R, -(Q - 1 / k - 2 * R * R) / (2 * (Q - R * R))


def same_cell(name: str, k: float, nu: float, rtol: float) -> tuple[float, ...]:
    """The product's work: a steady state, then (108) and the path cost along the way, and the second law."""
    Q_s, R_s, _ = bare_cell(name, k, nu, 1e-6)
    Q_s, R_s = root(lambda y: motion(name, k, nu, *y.tolist())[:2], [Q_s, R_s], tol=1e-12).x.tolist()

    def rates(t: float, y: np.ndarray) -> tuple[float, ...]:
        Q, R, _, _ = y.tolist()
        Q_dot, R_dot, D = motion(name, k, nu, Q, R)
        path = (R_dot**2 + (Q_dot - 2 * R * R_dot) ** 2 / (4 * (Q - R * R))) / D
        return Q_dot, R_dot, -(Q_dot - 2 * R_s * R_dot) / (2 * (Q_s - R_s**2)), path

    Q, R, heat, path = solve_ivp(rates, (0, 40 / k), [1 / k, 0, 0, 0], "LSODA", rtol=rtol, atol=1e-6 * rtol).y
    return Q_s, R_s, heat[-1], path[-1], (heat + np.log(k * (Q - R * R)) / 2 >= -1e-12).all()


def timed(function, *arguments):
    """The least CPU time of three, in milliseconds a cell, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return 1e3 * min(times) / (K.size * NU.size), result


def plain_grid(cell, name: str, rtol: float) -> np.ndarray:
    return np.array([[cell(name, k, nu, rtol) for nu in NU] for k in K])


def accurate_time(cell, name: str, exact: np.ndarray) -> float:
    """At the loosest tolerance that gives each quantity to 1e-8, and the path cost to 1e-6."""
    for rtol in 10.0 ** -np.arange(6, 14):
        found = plain_grid(cell, name, rtol)[..., :4]
        gaps = np.abs(found / exact[..., : found.shape[-1]] - 1).max(axis=(0, 1))
        if (gaps < np.array([1e-8, 1e-8, 1e-8, 1e-6])[: gaps.size]).all():
            return timed(plain_grid, cell, name, rtol)[0]
    raise SystemExit(f"{name}: the two routes differ by {gaps}")


def main() -> None:
    print("| algorithm | thermolearn (ms) | same work (ms) | ratio | bare (ms) | ratio |")
    print("|---|---|---|---|---|---|")
    for name in ("hebbian", "perceptron", "adatron"):
        ours, result = timed(partial(tl.steady_state, exact_heat=False), name, K, NU)
        path = result.information / result.path_efficiency - result.weight_information
        exact = np.stack([result.Q, result.R, result.excess_heat_closure, path], axis=-1)
        same, bare = (accurate_time(cell, name, exact) for cell in (same_cell, bare_cell))
        print(f"| {name} | {ours:.2f} | {same:.2f} | {same / ours:.1f} | {bare:.2f} | {bare / ours:.1f} |")


if __name__ == "__main__":
    main()
