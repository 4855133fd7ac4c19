"""The step of `step.py` in plain NumPy, for many runs at once. It defines the law of the fast methods."""

import math

import numpy as np

from thermolearn.learning.information import generalisation_error
from thermolearn.models.online.simulation.step import Model


def reference_runs(
    model: Model, stops: list[int], runs: int, rng: np.random.Generator, inputs: str = "binary"
) -> dict[str, np.ndarray]:
    """Q, R, error and heat by run, after each of the increasing numbers of steps in `stops`."""
    N, k, theta, size = model.n, model.k, model.temperature, (runs, model.n)
    batches = (model.batch_size, *size)
    a = math.exp(-k / N)
    s = math.sqrt(-theta * math.expm1(-2 * k / N) / k if k else 2 * theta / N)
    c = -N * math.expm1(-k / N) / k if k else 1.0
    a_T, s_T = math.exp(-model.teacher.drift / N), math.sqrt(-math.expm1(-2 * model.teacher.drift / N))

    Q0, R0 = theta / k if model.Q0 is None else model.Q0, model.R0
    T = rng.standard_normal(size)
    w = R0 * T + math.sqrt(Q0 - R0**2) * rng.standard_normal(size)
    Q = Q_start = np.vecdot(w, w) / N
    work, rows = np.zeros(runs), []
    for step in range(stops[-1] + 1):
        if step in stops:
            R = np.vecdot(w, T) / N
            error = generalisation_error(np.clip(R / np.sqrt(Q * np.vecdot(T, T) / N), -1, 1))
            rows.append((Q, R, error, (work - k * (Q - Q_start) / 2) / (theta or math.nan)))
        xi = rng.choice([-1.0, 1.0], batches) if inputs == "binary" else rng.standard_normal(batches)
        e = xi / math.sqrt(N)
        x, y = np.vecdot(e, T), np.vecdot(e, w)
        sigma = np.sign(x + model.teacher.field_noise * rng.standard_normal(x.shape))
        sigma[rng.random(x.shape) < model.teacher.flip] *= -1
        g = model.nu * model.schedule((step + 0.5) / N) * sigma * model.algorithm.F(sigma * y, Q)
        force = np.mean(g[..., None] * e, axis=0)
        before, w = w, a * w + c * force + s * rng.standard_normal(size)
        if model.teacher.drift:
            T = a_T * T + s_T * rng.standard_normal(size)
        work = work + np.vecdot(force, w - before)
        Q = np.vecdot(w, w) / N
    return dict(zip(("Q", "R", "error", "heat"), np.transpose(rows, (1, 2, 0)), strict=True))
