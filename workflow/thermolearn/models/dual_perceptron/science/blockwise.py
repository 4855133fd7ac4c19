"""The rank and the Hebbian couplings of a large set of patterns, in blocks of rows to avoid a second copy."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from thermolearn.models.dual_perceptron.science.counting import sauer
from thermolearn.models.dual_perceptron.science.geometry import (
    TOLERANCE,
    ArrangementSize,
    angle_tolerance,
    distinct,
    homogeneous,
    unit,
)

BLOCK = 4_000_000  # numbers in a block, which is 32 MB
PROJECTIONS = 8  # rows are compared along this many random directions, which suffices to tell planes apart


def _blocks(patterns: np.ndarray, threshold: str) -> Iterator[tuple[slice, np.ndarray]]:
    step = BLOCK // patterns.shape[1]
    for start in range(0, len(patterns), step):
        yield slice(start, start + step), homogeneous(patterns[start : start + step], threshold)


def arrangement_size_in_blocks(patterns: np.ndarray, threshold: str) -> ArrangementSize:
    """`arrangement_size` of the homogeneous patterns. Their rank is that of R in their QR decomposition."""
    scale = np.max([np.abs(block).max(axis=0) for _, block in _blocks(patterns, threshold)], axis=0)
    if not scale.any():
        return ArrangementSize(0, 0, 1)
    scale[scale == 0] = 1

    def balanced() -> Iterator[np.ndarray]:
        return (unit(block[block.any(axis=1)] / scale) for _, block in _blocks(patterns, threshold))

    triangle: Any = np.empty((0, len(scale)))
    for rows in balanced():
        triangle = np.linalg.qr(np.vstack([triangle, rows]), mode="r")
    _, s, vt = np.linalg.svd(triangle, full_matrices=False)
    rank = int((s > TOLERANCE * s[0]).sum())
    projector = vt[:rank].T / s[:rank] @ np.random.default_rng(0).normal(size=(rank, PROJECTIONS))
    projected = unit(np.vstack([rows @ projector for rows in balanced()]))
    planes = len(distinct(projected, angle_tolerance(s[0] / s[rank - 1]))[0])
    return ArrangementSize(rank, planes, 2 * sauer(rank - 1, planes - 1))


def hebbian(patterns: np.ndarray, labels: np.ndarray, threshold: str) -> dict[str, Any]:
    """The couplings J ∝ Σ σ·ξ, their stabilities and their training error, as the only decoder."""
    largest = max(patterns.max(), -patterns.min(), threshold == "learnable") or 1
    total = np.sum([labels[rows] @ (block / largest) for rows, block in _blocks(patterns, threshold)], axis=0)
    couplings = unit(total) if total.any() else np.full(len(total), math.nan)
    fields = np.concatenate([block @ couplings for _, block in _blocks(patterns, threshold)])
    with np.errstate(divide="ignore"):  # J = 0 puts the plane at infinity
        stability = labels * fields / np.hypot.reduce(np.abs(couplings[: patterns.shape[1]]))
    return {
        "couplings": couplings[None],
        "stability": stability[None],
        "training_error": [np.abs(np.heaviside(fields, 0) - (labels > 0)).mean()],
    }
