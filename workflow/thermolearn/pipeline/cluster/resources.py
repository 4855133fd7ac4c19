"""What a job asks of a scheduler. It follows from the job's size, and doubles on a retry."""

import math
from collections.abc import Iterable

from thermolearn.pipeline.store.cutting import chain_seconds
from thermolearn.pipeline.store.spec import Spec
from thermolearn.study.records import Stage, Table

START_MB = 500  # Python with Numba and xarray loaded, compiling
SNAKEMAKE_MB = 400  # a submitted job also holds Snakemake, under SLURM twice
START_MINUTES = 3  # to start Snakemake on the node, and to compile
SHORT_SECONDS = 60  # below this estimate, a job would spend more time in the queue than on its cells
TIME_MARGIN = 4  # times the estimate, since nodes differ
# Values of one variable that fill a megabyte, given some tens of variables and their temporary copies.
SHARD_VALUES_PER_MB = 2000
TABLE_VALUES_PER_MB = 1500


def shard_megabytes(stage: Stage, spec: Spec, attempt: int) -> int:
    stored = spec.size * max(1, len(spec.settings.get("t") or ())) / SHARD_VALUES_PER_MB
    working = spec.estimates(stage, stage.megabytes).max()
    return math.ceil(START_MB + SNAKEMAKE_MB + stored + working) * 2 ** (attempt - 1)


def shard_minutes(stage: Stage, spec: Spec, attempt: int) -> int:
    return math.ceil(START_MINUTES + TIME_MARGIN * spec.seconds(stage) / 60) * 2 ** (attempt - 1)


def shard_group(stage: Stage, spec: Spec) -> str | None:
    """Short jobs share a submission; a profile's `group-components` says how many.

    Earlier stages count too, so that a group never waits for a long job.
    """
    return "short" if chain_seconds(stage, spec) < SHORT_SECONDS else None


def table_megabytes(tables: Iterable[Table]) -> int:
    """For a job that holds these tables in memory."""
    return START_MB + sum(table.size * table.length * table.width for table in tables) // TABLE_VALUES_PER_MB
