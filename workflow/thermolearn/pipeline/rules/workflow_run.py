"""One run of the Snakefile: read and check its config, lock its results folder, and settle which jobs run.

Dates decide nothing. Inputs are `ancient`, so Snakemake by itself runs only the jobs whose outputs are
missing. The others that must run are found by checksums (`Workload.outdated`), and are forced.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from thermolearn.core.errors import InputError, ThermolearnError
from thermolearn.pipeline.cluster import submission
from thermolearn.pipeline.cluster.executor import register_executors
from thermolearn.pipeline.config import config as configs
from thermolearn.pipeline.config import config_file
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.jobs import environment
from thermolearn.pipeline.rules.adapter import SnakemakeAdapter
from thermolearn.pipeline.rules.workload import Workload
from thermolearn.pipeline.screen import summary
from thermolearn.pipeline.screen.tasks import Task, tasks
from thermolearn.pipeline.screen.terminal import Terminal
from thermolearn.pipeline.store.files import lock_results, write_text
from thermolearn.pipeline.store.requests import Request


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except ThermolearnError as error:
        sys.exit(f"thermolearn: {error}")


def _read_config(snakemake: SnakemakeAdapter, config: dict[str, Any]) -> configs.Config:
    """`config` is Snakemake's. On a cluster node it has only `results`, and there are no studies."""
    if not snakemake.is_main_process:
        return configs.Config(configs.check_results(config.get("results", "results")), seed=0, studies={})
    if snakemake.is_module:
        given = config_file.overlay({}, config)
        return configs.check(given if "studies" in given else configs.merged([], given))
    # Snakemake's own reading turns `no` into False and drops a repeated key, so read the files again.
    written = configs.merged(snakemake.config_files, snakemake.config_overrides)
    checked = configs.check(written, [file.parent for file in snakemake.config_files])
    config.clear()
    config.update(written)
    snakemake.set_config_of_nodes("results", checked.results)
    return checked


class WorkflowRun:
    """`workflow` and `config` are the Snakefile's variables of those names."""

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.snakemake = SnakemakeAdapter(workflow)
        if not self.snakemake.is_module:  # another workflow's process and flags are left as they are
            gc.freeze()  # what Snakemake has loaded stays, and need not be searched for garbage again
        with without_traceback(), environment.plain_matplotlib():
            self.config = _read_config(self.snakemake, config)
        self.all_studies = Workload(self.config)  # each of its requests has a rule
        self.layout = self.all_studies.layout
        self.asked_for: dict[str, Request] = {}  # the requests that the targets lead to, by owner
        self._outdated: set[str] = set()
        self.terminal = Terminal(self.snakemake, self._tasks, self._summary)
        if not self.snakemake.is_module:
            self.snakemake.quote_config()
        environment.prepare(self.snakemake.uses_conda)
        if self.snakemake.is_main_process:
            self.terminal.listen()
            if not self.snakemake.is_module:  # the executor would also run the other workflow's jobs
                register_executors()

    @cached_property
    def workload(self) -> Workload:
        """Made when the first job asks for it, so that `--lint` and the like touch no results."""
        workload, snakemake = self._targeted_studies(), self.snakemake
        with without_traceback():
            self._check_and_lock_folder(workload)
            self._outdated = workload.outdated(snakemake.is_forced)
            snakemake.force(self._outdated)
            lines = workload.announcement(workload.forced_stages(snakemake.is_forced))
            if snakemake.executes or snakemake.deletes_output:
                lines += workload.keep_edited_outputs()
            if snakemake.runs_jobs_itself:
                self._prepare_local_jobs(workload)
            if snakemake.executes:
                workload.copy_data_in()
                if self._outdated:
                    workload.reset_future_dates()
        snakemake.log(lines)
        return workload

    def lock_and_plan(self, wildcards: Any) -> list[str]:
        """An input function that adds no file. The rules on which all others depend have it, so that no
        target gets past the lock and the checks."""
        if self.snakemake.is_main_process:
            _ = self.workload
        return []

    def ancient_unless_outdated(self, file: str) -> str:
        """An input whose date never counts, but which makes its reader run if it is itself made again.

        Below a job that runs, Snakemake overlooks that another is forced, unless an input that is not
        `ancient` links the two. So each job that reads other jobs' results has one input of this kind.
        """
        self.lock_and_plan(None)
        return file if file in self._outdated else ancient(file)

    def _targeted_studies(self) -> Workload:
        """If the targets are study_<name>, and rules that those studies need anyway, then they alone."""
        targets = self.snakemake.targets
        names = [name for name in self.config.studies if configs.target_of(name) in targets]
        their_rules = {configs.rule_of(verb, name) for verb in ("gather", "figures") for name in names}
        their_rules |= {*map(configs.target_of, names), *stages(), "claims_and_report"}
        return Workload(self.config.only(names)) if names and targets <= their_rules else self.all_studies

    def _check_and_lock_folder(self, workload: Workload) -> None:
        """Lock the results folder, and refuse one that the run could not use or would harm."""
        if self.snakemake.executes and self.snakemake.only_submits:
            raise InputError(
                "--immediate-submit cannot be used: the run itself must gather the tables once the cluster's "
                "jobs have ended. Leave the flag out, and keep the run alive with tmux or nohup."
            )
        if self.snakemake.submits:
            submission.refuse_job_arrays(self.snakemake.executor_settings)
            submission.check_paths(self.layout.root, Path.cwd(), self.snakemake.executor_settings)
        workload.refuse_overwriting([*self.snakemake.config_files, *self.config.input_files])
        if self.snakemake.executes or self.snakemake.deletes_output:
            self._lock = lock_results(self.layout.root)
        workload.refuse_newer_tables()

    def _prepare_local_jobs(self, workload: Workload) -> None:
        """Start the workers. Writing the lists of cells here spares the jobs of the rule `spec`."""
        if not self.snakemake.is_module:
            self.snakemake.lift_rate_limit()
        workload.start_workers(self.snakemake.jobs_at_a_time)
        for name, spec in {spec.name: spec for _, spec in workload.plan.to_compute}.items():
            write_text(self.layout.spec(name), spec.text)

    def _tasks(self) -> dict[int, Task]:
        workload = self.workload
        return tasks(self.snakemake.due_jobs, workload.config, workload.plan, workload.requests)

    def _summary(self) -> list[str]:
        return summary.lines(self.layout, self.asked_for.values())
