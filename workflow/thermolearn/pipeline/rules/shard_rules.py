"""The functions that a stage's rule calls for each of its jobs: arguments, memory, time, group and priority.

They take the job's wildcards: `stage` is the stage's name, and `shard` the hash of its list of cells.
"""

import shlex
from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from thermolearn.core.errors import InputError
from thermolearn.core.keys import canonical
from thermolearn.models import MODELS
from thermolearn.pipeline.cluster import resources
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.rules.workers import model_of
from thermolearn.pipeline.rules.workflow_run import WorkflowRun, without_traceback
from thermolearn.pipeline.store.spec import Spec
from thermolearn.study.records import Stage

# Priorities are whole numbers, and the highest runs first.
_LOWEST_PRIORITY = 2  # above those of tables (1) and figures (0)
_PRIORITY_PER_SECOND = 10  # tells shards apart whose estimates differ by 0.1 s
_LONG_SECONDS = 30  # from here on, a shard's length matters more than the second that a new worker takes
_COMPILE_FIRST = 10**9  # more than any estimate gives


class ShardJobs:
    def __init__(self, run: WorkflowRun) -> None:
        self._run, self._stages = run, stages()
        # The name of each stage's folder: a digest of the code that its function reaches.
        self.fingerprints = SimpleNamespace(**{name: one.fingerprint for name, one in self._stages.items()})

    def stages_without_a_rule(self, rules: Any) -> list[Stage]:
        """`rules` is the Snakefile's variable of that name. A stage that reads another is written out."""
        return [stage for name, stage in self._stages.items() if not rules.has(name) and not stage.upstream]

    def check_functions(self, rules: Any) -> None:
        """Stop unless each rule runs the function that its `Stage` declares, and takes its fingerprint of."""
        with without_traceback():
            for name, stage in self._stages.items():
                if rules.has(name) and (runs := getattr(rules, name).params.function) != stage.function:
                    raise InputError(
                        f"the rule {name} runs {runs}, but its Stage declares {stage.function}. "
                        "Name the same function in workflow/rules and in the model."
                    )

    def upstream(self, pattern: str) -> Callable[[Any], str]:
        """The shard of the stage before, as an input. It is ancient, but a forced run passes on from it."""
        return lambda wildcards: self._run.ancient_unless_outdated(pattern.format(shard=wildcards.shard))

    def options(self, wildcards: Any) -> str:
        """The defaults of the stage's parameters, and the functions of the stages before it."""
        stage = self._stages[wildcards.stage]
        earlier = [f"--after={link.function}" for link in stage.chain[:-1]]
        return shlex.join([f"--defaults={canonical(stage.defaults)}", *earlier])

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        return resources.shard_megabytes(self._stages[wildcards.stage], self._spec(wildcards), attempt)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return resources.shard_minutes(self._stages[wildcards.stage], self._spec(wildcards), attempt)

    def group(self, wildcards: Any) -> str | None:
        return resources.shard_group(self._stages[wildcards.stage], self._spec(wildcards))

    def priority(self, wildcards: Any) -> int:
        """Long shards come first, so that no core waits at the end.

        Short ones go model by model, since a worker serves only one. One shard of each stage comes before all
        others, so that different stages compile at the same time.
        """
        stage = self._stages[wildcards.stage]
        seconds = self._spec(wildcards).seconds(stage)
        turns = [None, *MODELS]
        turn = turns.index(model_of([stage.function])) if seconds < _LONG_SECONDS else len(turns)
        is_first = self._first_shards.get(wildcards.stage) == wildcards.shard
        by_length = round(_PRIORITY_PER_SECOND * (seconds + turn * _LONG_SECONDS))
        return _LOWEST_PRIORITY + by_length + is_first * _COMPILE_FIRST

    def cells_as_text(self, wildcards: Any) -> str:
        return self._spec(wildcards).text

    @cached_property
    def _first_shards(self) -> dict[str, str]:
        to_compute = self._run.workload.plan.to_compute if self._planned else []
        return {stage.name: spec.name for stage, spec in to_compute}

    @cached_property
    def _planned(self) -> dict[str, Spec]:
        return self._run.workload.plan.specs if self._run.snakemake.is_main_process else {}

    def _spec(self, wildcards: Any) -> Spec:
        """A cluster node has no plan, and reads the list of cells."""
        name = wildcards.shard
        return self._planned.get(name) or Spec.parse(self._run.layout.spec(name).read_text())
