"""What a shard's job asks of a scheduler. It follows from the shard's size, and doubles on a retry."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thermolearn.pipeline.cutting import chain_seconds
from thermolearn.pipeline.records import Stage
from thermolearn.pipeline.spec import Spec

START_MB = 500  # Python with Numba and xarray loaded, compiling
SNAKEMAKE_MB = 400  # a submitted job also holds Snakemake, under SLURM twice
START_MINUTES = 3
SHORT_SECONDS = 60


@dataclass(frozen=True)
class Resources:
    spec_of: Callable[[str], Spec]

    def memory(self, stage: Stage) -> Callable[..., int]:
        def megabytes(wildcards: Any, attempt: int) -> int:
            spec = self.spec_of(wildcards.shard)
            stored = spec.size * max(1, len(spec.settings.get("t") or ())) / 2000
            working = spec.estimates(stage, stage.megabytes).max()
            return math.ceil(START_MB + SNAKEMAKE_MB + stored + working) * 2 ** (attempt - 1)

        return megabytes

    def minutes(self, stage: Stage) -> Callable[..., int]:
        """Four times the estimate, since nodes differ."""
        return lambda wildcards, attempt: (
            math.ceil(START_MINUTES + 4 * self.spec_of(wildcards.shard).seconds(stage) / 60)
            * 2 ** (attempt - 1)
        )

    def group(self, stage: Stage) -> Callable[[Any], str | None]:
        """Short jobs share a submission; a profile's `group-components` says how many.

        Earlier stages count too, so that a group never waits for a long job.
        """
        return lambda wildcards: (
            "short" if chain_seconds(stage, self.spec_of(wildcards.shard)) < SHORT_SECONDS else None
        )
