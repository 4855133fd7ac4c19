"""Cut missing cells into rectangles, and those into shards of a useful size."""

import math
from collections.abc import Iterator

import numpy as np

from thermolearn.pipeline.store.spec import Spec
from thermolearn.study.records import Stage

MIN_SECONDS = 3.0  # short enough to keep all cores busy, and long enough to be worth a job
MAX_SHARDS = 2000  # Snakemake plans slowly with more jobs than this
# These bound the memory of a job.
MAX_VALUES = 500_000
MAX_CELLS = 25_000


def rectangles(mask: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Index sets, one for each axis, whose products cover the true entries once each."""
    if mask.ndim == 0:
        if mask:
            yield ()
        return
    alike: dict[bytes, list[int]] = {}
    for i in np.flatnonzero(mask.reshape(len(mask), -1).any(axis=1)):
        alike.setdefault(mask[i].tobytes(), []).append(int(i))
    for rows in alike.values():
        for rest in rectangles(mask[rows[0]]):
            yield (np.array(rows), *rest)


def chain_seconds(stage: Stage, spec: Spec) -> float:
    """The estimated time of these cells in this stage and in those that lead to it."""
    return sum(spec.seconds(link) for link in stage.chain)


def shard_seconds(stage: Stage, total: float) -> float:
    """The time for one shard, if all cells take `total`. A larger grid gets both more and longer shards."""
    return max(MIN_SECONDS * len(stage.chain), math.sqrt(total), total / MAX_SHARDS)


def split(stage: Stage, spec: Spec, seconds: float, length: int) -> Iterator[Spec]:
    """Halve a rectangle until each part costs about `seconds`, and is within MAX_CELLS and MAX_VALUES."""
    parts = max(
        round(chain_seconds(stage, spec) / seconds),
        math.ceil(spec.size * max(length / MAX_VALUES, 1 / MAX_CELLS)),
    )
    if parts <= 1 or spec.size == 1:
        yield spec
        return
    axes = spec.full_axes(stage.defaults)
    name = max((p.name for p in stage.parameters), key=lambda name: len(axes[name]))
    values = axes[name]
    middle = min(max(round(len(values) * (parts // 2) / parts), 1), len(values) - 1)
    for half in (values[:middle], values[middle:]):
        yield from split(stage, Spec.of(stage, axes | {name: half}, spec.settings), seconds, length)
