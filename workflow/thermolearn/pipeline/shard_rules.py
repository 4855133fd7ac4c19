"""What the rule of a stage fills in: the files of one shard, and the needs of the job that computes it.

Stages are given by name. Paths have the wildcard {shard}, the hash of the shard's list of cells.
"""

import shlex
from collections.abc import Callable
from functools import cached_property
from typing import Any

from snakemake.io import ancient

from thermolearn.pipeline import resources
from thermolearn.pipeline.environment import JOB
from thermolearn.pipeline.layout import receipt_of
from thermolearn.pipeline.registry import stages
from thermolearn.pipeline.run import Run
from thermolearn.pipeline.spec import Spec

# Snakemake calls these with a job's wildcards, once it knows that the job is needed.
PerJob = Callable[..., Any]
_LEAD = 10**9


class ShardFiles:
    """Inputs are `ancient`, since a shard is defined by its name, however often they are made."""

    def __init__(self, run: Run) -> None:
        self._run, self._host, self._layout, self._stages = run, run.host, run.layout, stages()
        self.cell_list = str(self._layout.spec("{shard}"))

    def cells(self, wildcards: Any) -> Any:
        self._run.prepare()
        return ancient(str(self._layout.spec(wildcards.shard)))

    def shard(self, stage: str) -> str:
        return str(self._layout.shard(self._stages[stage], "{shard}"))

    def receipt(self, stage: str) -> str:
        return str(receipt_of(self._layout.shard(self._stages[stage], "{shard}")))

    def finished(self, stage: str) -> PerJob:
        """An earlier stage's shard, as an input. Only a forced run passes a change on."""

        def path(wildcards: Any) -> Any:
            shard = str(self._layout.shard(self._stages[stage], wildcards.shard))
            return shard if self._host.forced_rules else ancient(shard)

        return path

    def log(self, rule: str) -> str:
        return str(self._layout.log("{shard}", rule))


class ShardJobs:
    def __init__(self, run: Run) -> None:
        self._run, self._stages = run, stages()

    def command(self, stage: str) -> PerJob:
        """Up to the files, which the rule names."""
        text = shlex.quote(self._stages[stage].text)
        return lambda wildcards, threads: f"{JOB} compute --stage={text} --threads={threads}"

    def needs(self, stage: str) -> dict[str, PerJob]:
        """The resources `mem_mb` and `runtime`."""
        own = self._stages[stage]
        return {
            "mem_mb": lambda wildcards, attempt: resources.shard_megabytes(
                own, self._spec(wildcards), attempt
            ),
            "runtime": lambda wildcards, attempt: resources.shard_minutes(
                own, self._spec(wildcards), attempt
            ),
        }

    def group(self, stage: str) -> PerJob:
        return lambda wildcards: resources.shard_group(self._stages[stage], self._spec(wildcards))

    def priority(self, stage: str) -> PerJob:
        """Long shards first, so that no core waits at the end; and all before tables and figures.

        One shard of each stage leads, so that different stages compile at the same time.
        """

        def rank(wildcards: Any) -> int:
            leads = self._leaders.get(stage) == wildcards.shard
            return 2 + round(10 * self._spec(wildcards).seconds(self._stages[stage])) + leads * _LEAD

        return rank

    @cached_property
    def _leaders(self) -> dict[str, str]:
        return (
            {stage.name: spec.name for stage, spec in self._run.work.plan.to_compute} if self._planned else {}
        )

    def cells_as_text(self, wildcards: Any) -> str:
        return self._spec(wildcards).text

    def stages_without_a_rule(self) -> list[str]:
        written_out = self._run.host.rule_names
        return [
            name for name, stage in self._stages.items() if name not in written_out and not stage.upstream
        ]

    @cached_property
    def _planned(self) -> dict[str, Spec]:
        return self._run.work.plan.specs if self._run.host.plans else {}

    def _spec(self, wildcards: Any) -> Spec:
        """A cluster node has no plan, and reads the list of cells."""
        name = wildcards.shard
        return self._planned.get(name) or Spec.parse(self._run.layout.spec(name).read_text())
