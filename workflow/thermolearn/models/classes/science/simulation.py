"""Runs of the Langevin equation for C students with N Gaussian inputs, and their means.

A step of 1/N draws one input ξ and holds the forces f_c = ν·δ_c·ξ/√N fixed. The equation then has the exact
solution of `online/simulation/step.py`, w ← a·w + c·f + s·(normals), and the work per input site is Σ f·Δw.

The inputs of a block of steps span few directions. The steps are taken within that span, and the rest of the
weights, which feel only the bath, take one exact step for the whole block.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core import keys
from thermolearn.core.progress import progress_bar
from thermolearn.core.signature import Numbers
from thermolearn.core.statistics import means_beside_theory
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning import multiclass, statuses
from thermolearn.learning.information import weight_information
from thermolearn.learning.parameters import N, T
from thermolearn.models.classes.parameters import BLOCK_STEPS, RUN_PARAMETERS, TEST_INPUTS, Task, check_grid
from thermolearn.models.classes.science import theory

_AS_IN_THEORY = ("Q", "R", "error", "weight_information", "entropy_change")
_MEASURED = {name: theory.VARIABLES[name] for name in _AS_IN_THEORY} | {
    "heat": Variable("total heat per input site since t = 0", "kT")
}
VARIABLES = _MEASURED | {
    "status": Variable("state of the run: always ok, since the forces are bounded"),
    "t_simulated": Variable("time simulated: t rounded to a multiple of 1/N"),
}


class Network:
    """The students' weights by class and input site, from equilibrium on, and the work done on them."""

    def __init__(
        self, task: Task, k: float, nu: float, temperature: float, n: int, rng: np.random.Generator
    ) -> None:
        self.task, self.k, self.nu, self.temperature, self.n, self.rng = task, k, nu, temperature, n, rng
        # Orthonormal rows: the directions of the teachers, or of the clusters' means.
        self.directions = np.linalg.qr(rng.standard_normal((n, task.classes))).Q.T
        self.w = math.sqrt(temperature / k) * rng.standard_normal((task.classes, n))
        self.work, self.Q_start = 0.0, self._Q_and_R()[0]
        # A test input enters only through its parts along the directions and along the rest of the weights.
        self._test_along, self._test_labels = self._draw(np.eye(task.classes), TEST_INPUTS)
        self._test_across = rng.standard_normal((TEST_INPUTS, task.classes))

    def _draw(self, directions: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Inputs by row, and their clean labels."""
        noise = self.rng.standard_normal((count, directions.shape[1]))
        if self.task.snr is None:
            return noise, (noise @ directions.T).argmax(axis=1)
        labels = self.rng.integers(self.task.classes, size=count)
        return noise + math.sqrt(self.task.snr) * directions[labels], labels

    def _bath(self, steps: int) -> tuple[float, float]:
        """The factor by which a free weight decays over so many steps, and the spread that it gains."""
        decay = self.k * steps / self.n
        return math.exp(-decay), math.sqrt(-self.temperature / self.k * math.expm1(-2 * decay))

    def learn(self, steps: int) -> None:
        """Take one block of steps."""
        C, rng = self.task.classes, self.rng
        inputs, labels = self._draw(self.directions, steps)
        others = (labels + rng.integers(1, C, size=steps)) % C
        shown = multiclass.one_hot(np.where(rng.random(steps) < self.task.flip, others, labels), C)
        # ξ/√N of each step is basis @ e, and w holds the weights' coordinates in that basis.
        basis, coordinates = np.linalg.qr(inputs.T / math.sqrt(self.n))
        (a, s), c = self._bath(1), -self.n * math.expm1(-self.k / self.n) / self.k
        w = self.w @ basis
        for e, label, noise in zip(
            coordinates.T, shown, s * rng.standard_normal((steps, *w.shape)), strict=True
        ):
            delta = label - multiclass.prediction_weights(self.task.algorithm, w @ e)
            force = (self.nu * delta)[:, None] * e
            before, w = w, a * w + c * force + noise
            self.work += np.vdot(force, w - before)
        a, s = self._bath(steps)  # outside the span the weights are free for the whole block
        free = a * self.w + s * rng.standard_normal(self.w.shape)
        self.w = free + (w - free @ basis) @ basis.T

    def _Q_and_R(self) -> tuple[float, float]:
        """The means over the modes that learn. The students' own mean is no such mode."""
        w, modes = self.w - self.w.mean(axis=0), self.task.modes
        return np.vdot(w, w) / (modes * self.n), np.vdot(w, self.directions) / (modes * math.sqrt(self.n))

    def measure(self) -> tuple[float, ...]:
        """The values of `_MEASURED`. The error is that of these very weights, with no symmetry assumed."""
        (Q, R), modes = self._Q_and_R(), self.task.modes
        along = self.directions @ self.w.T
        across = np.linalg.qr(self.w.T - self.directions.T @ along, mode="r")
        fields = self._test_along @ along + self._test_across @ across
        error = np.mean(fields.argmax(axis=1) != self._test_labels)
        entropy_change = modes / 2 * math.log(self.k * Q / self.temperature)
        heat = (self.work - self.k * modes * (Q - self.Q_start) / 2) / self.temperature
        return Q, R, error, modes * float(weight_information(R / math.sqrt(Q))), entropy_change, heat


def _measurements(network: Network, stops: np.ndarray) -> Iterator[tuple[float, ...]]:
    """After each of these rising numbers of steps."""
    with progress_bar(total=int(stops[-1]), unit="step", unit_scale=True) as bar:
        for steps in np.diff(stops, prepend=0).tolist():
            for done in range(0, steps, BLOCK_STEPS):
                network.learn(block := min(BLOCK_STEPS, steps - done))
                bar.update(block)
            yield network.measure()


def simulations(t: Numbers, seed: int, **given: Any) -> xr.Dataset:
    """The stage `classes_simulation`. `given` has the `RUN_PARAMETERS`, and so the numbers of the runs."""
    grid, seed = {one: given[one.name] for one in RUN_PARAMETERS}, keys.SEED.check(seed)
    check_grid({one.name: one.axis(values).values for one, values in (grid | {T: t}).items()})

    def cell(t: np.ndarray, **values: Any) -> dict[str, np.ndarray]:
        rng = np.random.default_rng(keys.stream(seed, "classes", {one: values[one.name] for one in grid}))
        k, nu, temperature, n = (values[name] for name in ("k", "nu", "temperature", N.name))
        stops = np.rint(t * n).astype(np.int64)
        rows = list(_measurements(Network(Task.of(values), k, nu, temperature, n, rng), stops))
        measured = dict(zip(_MEASURED, np.transpose(rows), strict=True))
        return measured | {"status": np.full(t.size, statuses.OK), "t_simulated": stops / n}

    return sweep(cell, grid, VARIABLES, along=(T, t), once=True)


def ensemble(simulation: xr.Dataset, course: xr.Dataset) -> xr.Dataset:
    """The means over runs with their standard errors, beside the theory of the same cells."""
    summary = means_beside_theory(simulation, _MEASURED, course)
    return summary.assign(t_simulated=simulation.t_simulated.isel(run=0, drop=True))
