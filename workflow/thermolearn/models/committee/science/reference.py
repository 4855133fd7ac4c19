"""The step of `langevin` in plain NumPy, for many runs at once. It defines the law of the fast method."""

import math

import numpy as np
from scipy.special import erf

from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import start


def reference_runs(
    setup: Setup, N: int, stops: list[int], runs: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Q, R and the heat by run, after each of the increasing numbers of steps in `stops`."""
    K, M, k = setup.students, setup.teachers, setup.k
    a, c = math.exp(-k / N), -N * math.expm1(-k / N) / k if k else 1.0
    s = math.sqrt(setup.temperature * c * (1 + a) / N)

    def g(x: np.ndarray) -> np.ndarray:
        return np.maximum(x, 0) if setup.activation == "relu" else erf(x / math.sqrt(2))

    def slope(x: np.ndarray) -> np.ndarray:
        return x > 0 if setup.activation == "relu" else math.sqrt(2 / math.pi) * np.exp(-x * x / 2)

    basis, triangle = np.linalg.qr(rng.standard_normal((runs, N, M)))
    T = math.sqrt(N) * (basis * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]).mT
    _, V, R = start(setup)
    w = R @ T + np.linalg.cholesky(V) @ rng.standard_normal((runs, K, N))
    energy = k * (w * w).sum(axis=(1, 2)) / (2 * N)  # at the start, and then with the work added
    rows = []
    for step in range(stops[-1] + 1):
        if step in stops:
            heat = (energy - k * (w * w).sum(axis=(1, 2)) / (2 * N)) / (setup.temperature or np.nan)
            rows.append((w @ w.mT / N, w @ T.mT / N, heat))
        e = rng.choice([-1.0, 1.0], (runs, 1, N)) / math.sqrt(N)
        x, y = np.vecdot(w, e), np.vecdot(T, e)
        Delta = g(y).sum(axis=1) - g(x).sum(axis=1) + setup.output_noise * rng.standard_normal(runs)
        force = setup.nu * slope(x) * Delta[:, None]
        w = a * w + c * force[:, :, None] * e + s * rng.standard_normal(w.shape)
        energy = energy + np.vecdot(force, np.vecdot(w, e) - x)
    return {
        name: np.stack(values, axis=1)
        for name, values in zip(("Q", "R", "heat"), zip(*rows, strict=True), strict=True)
    }
