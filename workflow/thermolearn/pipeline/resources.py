"""What a job asks of a scheduler. It follows from the job's size, and doubles on a retry."""

import math
from collections.abc import Iterable

from thermolearn.pipeline.cutting import chain_seconds
from thermolearn.pipeline.spec import Spec
from thermolearn.study.records import Stage, Table

START_MB = 500  # Python with Numba and xarray loaded, compiling
SNAKEMAKE_MB = 400  # a submitted job also holds Snakemake, under SLURM twice
START_MINUTES = 3
SHORT_SECONDS = 60


def shard_megabytes(stage: Stage, spec: Spec, attempt: int) -> int:
    stored = spec.size * max(1, len(spec.settings.get("t") or ())) / 2000
    working = spec.estimates(stage, stage.megabytes).max()
    return math.ceil(START_MB + SNAKEMAKE_MB + stored + working) * 2 ** (attempt - 1)


def shard_minutes(stage: Stage, spec: Spec, attempt: int) -> int:
    """Four times the estimate, since nodes differ."""
    return math.ceil(START_MINUTES + 4 * spec.seconds(stage) / 60) * 2 ** (attempt - 1)


def shard_group(stage: Stage, spec: Spec) -> str | None:
    """Short jobs share a submission; a profile's `group-components` says how many.

    Earlier stages count too, so that a group never waits for a long job.
    """
    return "short" if chain_seconds(stage, spec) < SHORT_SECONDS else None


def table_megabytes(tables: Iterable[Table]) -> int:
    """For a job that holds these tables in memory."""
    return START_MB + sum(table.size * table.length * table.width for table in tables) // 1500
