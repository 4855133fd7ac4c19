"""What a shard's job asks of a scheduler. It follows from the shard's size, and grows on a retry."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thermolearn.pipeline.records import Stage
from thermolearn.pipeline.spec import Spec

START_MB = 500  # Python with Numba and xarray loaded, compiling
START_MINUTES = 5
SHORT_SECONDS = 60


@dataclass(frozen=True)
class Resources:
    spec_of: Callable[[str], Spec]

    def memory(self, stage: Stage) -> Callable[..., int]:
        def megabytes(wildcards: Any, attempt: int) -> int:
            spec = self.spec_of(wildcards.shard)
            stored = spec.size * max(1, len(spec.settings.get("t") or ())) / 2000
            return math.ceil(START_MB + stored + spec.estimates(stage, stage.megabytes).max()) * attempt

        return megabytes

    def minutes(self, stage: Stage) -> Callable[..., int]:
        """Four times the estimate, since nodes differ."""
        return lambda wildcards, attempt: (
            math.ceil(START_MINUTES + 4 * self.spec_of(wildcards.shard).seconds(stage) / 60) * attempt
        )

    def group(self, stage: Stage) -> Callable[[Any], str | None]:
        """Short jobs share a submission; a profile's `group-components` says how many."""
        return lambda wildcards: "short" if self.spec_of(wildcards.shard).seconds(stage) < SHORT_SECONDS else None
