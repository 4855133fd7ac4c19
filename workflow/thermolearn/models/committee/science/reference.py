"""The step of `langevin` in plain NumPy, for many runs at once. It defines the law of the fast method."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import erf

from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import start

# g and g′.
ACTIVATIONS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], ...]] = {
    "erf": (lambda x: erf(x / math.sqrt(2)), lambda x: math.sqrt(2 / math.pi) * np.exp(-x * x / 2)),
    "relu": (lambda x: np.maximum(x, 0), lambda x: 1.0 * (x > 0)),
    "linear": (lambda x: x, np.ones_like),
}


def reference_runs(
    setup: Setup, N: int, stops: list[int], runs: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Q, R, v and the heat by run, after each of the increasing numbers of steps in `stops`."""
    K, M, B, k = setup.students, setup.teachers, setup.batch_size, setup.k
    a, c = math.exp(-k / N), -N * math.expm1(-k / N) / k if k else 1.0
    s = math.sqrt(setup.temperature * c * (1 + a) / N)

    g, slope = ACTIVATIONS[setup.activation]
    basis, triangle = np.linalg.qr(rng.standard_normal((runs, N, M)))
    T = math.sqrt(N) * (basis * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]).mT
    _, V, R, _ = start(setup)
    w, v = R @ T + np.linalg.cholesky(V) @ rng.standard_normal((runs, K, N)), np.full((runs, K, 1), setup.v0)

    def potential() -> np.ndarray:
        return k * ((w * w).sum(axis=(1, 2)) / N + (v * v).sum(axis=(1, 2))) / 2

    energy, rows = potential(), []  # at the start, and then with the work added
    for step in range(stops[-1] + 1):
        if step in stops:
            rows.append(
                (
                    w @ w.mT / N,
                    w @ T.mT / N,
                    v[..., 0],
                    (energy - potential()) / (setup.temperature or np.nan),
                )
            )
        nu, e = (
            setup.nu * setup.schedule((step + 0.5) / N),
            rng.choice([-1.0, 1.0], (runs, B, N)) / math.sqrt(N),
        )
        x, y = w @ e.mT, T @ e.mT  # by run, unit and sample
        outputs = setup.teacher_weights * g(y).sum(axis=1) - (v * g(x)).sum(axis=1)
        Delta = (outputs + setup.output_noise * rng.standard_normal((runs, B)))[:, None]
        force = nu * (v * slope(x) * Delta) @ e / B
        before, w = w, a * w + c * force + s * rng.standard_normal(w.shape)
        energy = energy + (force * (w - before)).sum(axis=(1, 2))
        if setup.is_trained:
            force = nu * (g(x) * Delta).mean(axis=2, keepdims=True)
            before, v = v, a * v + c * force / N + s * rng.standard_normal(v.shape) / math.sqrt(N)
            energy = energy + (force * (v - before)).sum(axis=(1, 2))
    return {
        name: np.stack(values, axis=1)
        for name, values in zip(("Q", "R", "v", "heat"), zip(*rows, strict=True), strict=True)
    }
