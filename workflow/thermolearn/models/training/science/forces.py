"""The learning force on the weights of all runs at once, and their predictions, by matrix products.

The weights have the shape (C, runs, N), and the fields y = w·ξ/√N the shape (C, runs, rows). With the classes
first, NumPy's maxima and sums over them run along whole rows. At unit rate the force on w_c is √N⟨δ_c ξ⟩.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from thermolearn.learning import multiclass, statuses
from thermolearn.learning.algorithm import Algorithm
from thermolearn.models.training.science.data import Rows
from thermolearn.models.training.science.loss import formula_loss

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, or a pool's

# Rows are taken in blocks with about this many fields, which stay in the cache. BLAS needs some rows, though.
_FIELDS_AT_ONCE, _LEAST_ROWS = 40_000, 256
_PROBES = 2000  # random fields that give the force's mean slope to a few per cent


def deltas(algorithm: Algorithm, fields: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """δ for fields with the classes first, and each row's loss, whose gradient in the fields is −δ.

    The losses are the mean, the maximum and ln Σ exp of the fields, each less the label's field.
    A formula pulls the label's field up by F(z), and that of its best rival down.
    """
    is_label = labels == np.arange(len(fields))[:, None, None]
    own = np.take_along_axis(fields, np.broadcast_to(labels, (1, *fields.shape[1:])), axis=0)[0]
    if (name := algorithm.builtin) in multiclass.ALGORITHMS:
        p = np.moveaxis(multiclass.prediction_weights(name, np.moveaxis(fields, 0, -1)), -1, 0)
        level = fields.mean(axis=0) if name == "hebbian" else fields.max(axis=0)
        if name == "softmax":
            level -= np.log(p.max(axis=0))
        return np.subtract(is_label, p, order="C"), level - own
    rivals = np.where(is_label, -np.inf, fields)
    best = rivals.max(axis=0)
    loss, F = formula_loss(algorithm, own - best), algorithm.F(own - best, 1.0)
    if np.isnan(F).any() or np.isnan(loss[np.isfinite(F)]).any():
        raise statuses.SolverError(statuses.UNDEFINED)
    return F * np.subtract(is_label, rivals == best, dtype=float), loss


def on_all_rows(
    algorithm: Algorithm, w: np.ndarray, rows: Rows, each: Map = map
) -> tuple[np.ndarray, np.ndarray]:
    """The force of the whole training set, in two matrix products, and its potential N⟨loss⟩ by run."""
    n = w.shape[-1]
    scaled, force, potential = w / math.sqrt(n), np.zeros((w.size // n, n)), np.zeros(w.shape[1])

    def of_block(block: Rows) -> tuple[np.ndarray, np.ndarray]:
        delta, loss = deltas(algorithm, _fields(scaled, block), block.labels)
        return delta.reshape(-1, block.labels.size) @ block.inputs, loss.sum(axis=1)

    for pull, loss in each(of_block, _blocks(w, rows)):
        force += pull
        potential += loss
    return force.reshape(w.shape) * (math.sqrt(n) / rows.labels.size), potential * (n / rows.labels.size)


def on_batches(algorithm: Algorithm, w: np.ndarray, rows: Rows, chosen: np.ndarray) -> np.ndarray:
    """The force of a mini-batch for each run. `chosen` has the rows' numbers, in the shape (runs, B)."""
    inputs, root = rows.inputs[chosen], math.sqrt(w.shape[-1])
    fields = (w.swapaxes(0, 1) @ inputs.swapaxes(1, 2)).swapaxes(0, 1) / root
    delta, _ = deltas(algorithm, fields, rows.labels[chosen])
    return (delta.swapaxes(0, 1) @ inputs).swapaxes(0, 1) * (root / chosen.shape[1])


def confusion(w: np.ndarray, rows: Rows, each: Map = map) -> np.ndarray:
    """Counts by run, label and prediction. Classes that tie, as for an input of zeros, share the row."""

    def of_block(block: Rows) -> np.ndarray:
        fields = _fields(w, block)
        wins = fields == fields.max(axis=0)
        shares = (wins / wins.sum(axis=0)).reshape(-1, block.labels.size)
        return shares @ multiclass.one_hot(block.labels, len(w))

    return np.reshape(sum(each(of_block, _blocks(w, rows))), (len(w), -1, len(w))).transpose(1, 2, 0)


def mean_slope(algorithm: Algorithm, classes: int, variance: float) -> float:
    """The mean of −∂δ/∂y along one mode, for independent Gaussian fields, by Stein's lemma."""
    y = math.sqrt(variance) * np.random.default_rng(0).standard_normal((classes, 1, _PROBES))
    labels = np.zeros(_PROBES, int)
    odd_part = (deltas(algorithm, y, labels)[0] - deltas(algorithm, -y, labels)[0]) / 2
    return -float(np.sum(odd_part * y)) / (_PROBES * (classes - 1) * variance)


def _fields(w: np.ndarray, block: Rows) -> np.ndarray:
    return (w.reshape(-1, w.shape[-1]) @ block.inputs.T).reshape(*w.shape[:2], -1)


def _blocks(w: np.ndarray, rows: Rows) -> list[Rows]:
    """They do not depend on the number of threads, so neither does the rounding."""
    count = max(1, rows.labels.size // max(_LEAST_ROWS, _FIELDS_AT_ONCE // math.prod(w.shape[:2])))
    return list(map(Rows, np.array_split(rows.inputs, count), np.array_split(rows.labels, count)))
