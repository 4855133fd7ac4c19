"""The Snakemake that runs the workflow. Its internal names are used here and nowhere else."""

import asyncio
import logging
import math
import shlex
import time
from argparse import Namespace
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TextIO

from snakemake import cli
from snakemake.dag import DAG
from snakemake.jobs import Job
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from thermolearn.pipeline import config_file, slurm, submission
from thermolearn.pipeline.layout import workflow_folder


def start(arguments: list[str]) -> None:
    """Run Snakemake in this process, and exit with its status."""
    cli.main(arguments)


def parse_arguments(arguments: list[str]) -> Namespace:
    return cli.parse_args(arguments)[1]


def parse_overrides(entries: Iterable[str]) -> dict[str, Any]:
    """The KEY=VALUE entries of --config."""
    return cli.parse_config(entries)


def finds_profile(name: str) -> bool:
    return bool(cli.get_profile_dir(name))


@cache
def _is_ours(snakefile: str) -> bool:
    return Path(snakefile).resolve().parent == (workflow_folder() / "workflow/rules").resolve()


@cache
def _disregard_dates() -> None:
    """Keep Snakemake from comparing the dates of this workflow's files: names and receipts decide.

    It has no switch for that. Even an `ancient` input fails a job if its date lies in the future.
    """
    oldest_output, check_dates = Job.output_mintime.fget, DAG.check_output_mtime

    async def output_mintime(job: Any) -> float | None:
        return math.inf if _is_ours(job.rule.snakefile) else await oldest_output(job)

    async def check_output_mtime(dag: Any, job: Any, outputs: Any) -> None:
        if not _is_ours(job.rule.snakefile):
            await check_dates(dag, job, outputs)

    Job.output_mintime = property(output_mintime)
    DAG.check_output_mtime = check_output_mtime


class Host:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        # Whether another workflow is loading the Snakefile as a module.
        self.is_module: bool = not workflow.modifier.is_main_snakefile()
        self._deletes = False
        self._notice_deletion()
        _disregard_dates()

    def _notice_deletion(self) -> None:
        """No setting tells a Snakefile of --delete-all-output or --delete-temp-output."""
        delete_output = self._workflow.delete_output

        def noticed(only_temp: bool = False, dryrun: bool = False) -> None:
            self._deletes = not dryrun
            delete_output(only_temp=only_temp, dryrun=dryrun)

        self._workflow.delete_output = noticed

    @property
    def plans(self) -> bool:
        """False on a cluster node, which parses the Snakefile again only to run its own jobs."""
        return self._workflow.is_main_process

    @property
    def executes(self) -> bool:
        """False for a dry run, a summary and the like."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @property
    def changes_files(self) -> bool:
        return self.executes or self._deletes

    @property
    def runs_jobs_itself(self) -> bool:
        """On this machine and in this environment: not on a cluster, in conda or in a container."""
        workflow = self._workflow
        elsewhere = self.submits or workflow.deployment_settings.deployment_method
        return self.executes and not elsewhere and not workflow.touch

    @property
    def only_submits(self) -> bool:
        """Whether Snakemake ends without waiting for its jobs."""
        return self._workflow.remote_execution_settings.immediate_submit

    @property
    def jobs_at_a_time(self) -> int:
        settings = self._workflow.resource_settings
        return (settings.nodes if self.submits else settings.cores) or 1

    def lift_rate_limit(self) -> None:
        """It is meant to spare a cluster's queue, and its timer keeps every run alive for a last second."""
        self._workflow.scheduling_settings.max_jobs_per_timespan = None

    @property
    def due_jobs(self) -> dict[int, list[str]]:
        """The outputs of each job that has to run, by its number."""
        dag = self._workflow.dag
        return {
            dag.jobid(job): list(map(str, job.output)) for job in dag.needrun_jobs(exclude_finished=False)
        }

    @property
    def submits(self) -> bool:
        """Whether jobs go to a cluster."""
        return self._workflow.non_local_exec

    @property
    def uses_conda(self) -> bool:
        return DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method

    @property
    def executor_settings(self) -> Any:
        return self._workflow.executor_settings

    @property
    def forces_all(self) -> bool:
        return self._workflow.dag_settings.forceall

    @property
    def forced_rules(self) -> list[str]:
        return [str(rule) for rule in self._workflow.dag_settings.forcerun]

    @property
    def targets(self) -> set[str]:
        """The rules and files that the command line asks for, also through --forcerun and the like."""
        settings, scheduling = self._workflow.dag_settings, self._workflow.scheduling_settings
        first = scheduling.prioritytargets if scheduling else ()
        return set(map(str, [*settings.targets, *settings.forcerun, *settings.until, *first]))

    def force(self, files: list[str]) -> None:
        """Have the jobs that make these files run. For input functions, which come before that decision."""
        self._workflow.dag.forcefiles.update(files)

    @property
    def rule_names(self) -> list[str]:
        """Those declared so far, without the prefix that a module may give them."""
        return list(self._workflow.modifier.rule_proxies._rules)

    @property
    def scratch_folder(self) -> Path:
        return self._workflow.snakemake_tmp_dir

    @property
    def config_files(self) -> list[Path]:
        return list(self._workflow.config_settings.configfiles)

    @property
    def config_overrides(self) -> dict[str, Any]:
        """What --config gives."""
        return dict(self._workflow.config_settings.config)

    def pass_on_only(self, key: str, value: str) -> None:
        """Make this the whole config of submitted jobs, so that editing a file cannot reach the queue."""
        settings = self._workflow.config_settings
        settings.configfiles, settings.config_args = [], [config_file.as_argument(key, value)]

    def quote_config(self) -> None:
        """Snakemake misquotes some arguments for a node, but passes on one that is already in quotes."""
        settings = self._workflow.config_settings
        entries = settings.config_args or ()
        settings.config_args = [entry if entry.startswith("'") else shlex.quote(entry) for entry in entries]

    def watch_queue(self) -> None:
        """Make the executors of the shipped profiles notice every end of a job, and leave none behind."""
        plugin = self._workflow.executor_plugin
        watchful = WATCHFUL.get(plugin.name)
        if watchful and not issubclass(plugin.executor, watchful):
            plugin.executor = type(watchful.__name__, (watchful, plugin.executor), {})

    @cached_property
    def _screen_handler(self) -> Any:
        """None if a logger plugin has taken over the screen."""
        return next((one for one in logger.handlers if one.name == "DefaultStreamHandler"), None)

    @property
    def screen(self) -> TextIO:
        return self._screen_handler.stream

    @property
    def keeps_own_output(self) -> bool:
        """Whether the flags ask for Snakemake's account of the run, or the run is another workflow's."""
        output = self._workflow.output_settings
        asked = output.dryrun or output.printshellcmds or output.verbose or output.debug_dag or output.quiet
        return bool(
            asked or self.is_module or self.only_submits or self._workflow.execution_settings.no_hooks
        )

    @property
    def log_files(self) -> list[str]:
        return self._workflow.logger_manager.get_logfile()

    def listen(self, handler: logging.Handler, screen_shows: Callable[[logging.LogRecord], bool]) -> None:
        logger.addHandler(handler)
        if self._screen_handler:
            self._screen_handler.filters.insert(0, screen_shows)

    def say(self, lines: list[str]) -> None:
        if lines:
            logger.info("\n".join(f"thermolearn: {line}" for line in lines))


class _Watchful(RemoteExecutor):
    """Goes in front of a plugin's executor, and cancels what is still queued when the run ends.

    Snakemake cancels its list of active jobs, but that list is empty while it asks for their status.
    """

    next_seconds_between_status_checks: float

    def __init__(self, *arguments: Any) -> None:
        self._queued: set[str] = set()
        self._stopping = False
        super().__init__(*arguments)

    def _cancel(self, jobs: list[str]) -> None:
        raise NotImplementedError

    def report_job_submission(self, job_info: Any, *more: Any, **named: Any) -> None:
        if job_info.external_jobid and not self.workflow.remote_execution_settings.immediate_submit:
            self._queued.add(job_info.external_jobid)
        super().report_job_submission(job_info, *more, **named)

    def report_job_success(self, job_info: Any) -> None:
        self._queued.discard(job_info.external_jobid)
        super().report_job_success(job_info)

    def report_job_error(self, job_info: Any, *more: Any, **named: Any) -> None:
        self._queued.discard(job_info.external_jobid)
        super().report_job_error(job_info, *more, **named)

    async def sleep(self) -> None:
        """Between two polls, but no longer than the run lasts."""
        end = time.monotonic() + self.next_seconds_between_status_checks
        while self.wait and time.monotonic() < end:
            await asyncio.sleep(0.2)

    def cancel(self) -> None:
        self._stopping = True
        self.shutdown()

    def shutdown(self) -> None:
        self._cancel_queued()
        super().shutdown()  # waits for the submissions that are under way
        self._cancel_queued()

    def _cancel_queued(self) -> None:
        jobs, self._queued = self._queued, set()
        if jobs:
            self._cancel(sorted(jobs))


class _WatchfulGeneric(_Watchful):
    def run_job(self, job: Any) -> None:
        with submission.interrupt_deferred():  # until the job's id is recorded
            super().run_job(job)

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        for job in active_jobs:
            if self._stopping:
                return
            try:
                async for still_active in super().check_active_jobs([job]):
                    yield still_active
            except UnboundLocalError:  # the plugin's answer when Ctrl-C ends the status command
                yield job

    def _cancel(self, jobs: list[str]) -> None:
        settings = self.executor_settings
        logger.info(f"thermolearn: {submission.cancel(jobs, settings.cancel_cmd, settings.cancel_nargs)}")


class _WatchfulSlurm(_Watchful):
    @cached_property
    def _queue(self) -> slurm.Queue:
        return slurm.Queue(self.run_uuid)

    def run_job(self, job: Any) -> None:
        if not self._stopping:  # the plugin submits from a backlog, in threads
            super().run_job(job)

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        shortest = self.executor_settings.init_seconds_before_status_checks
        ends = {}
        if active_jobs:
            self._queue.on_other_clusters = bool(self._submitted_job_clusters)
            ends = self._queue.ends([job.external_jobid for job in active_jobs])
        for job in active_jobs:
            if end := ends.get(job.external_jobid):
                self._report_end(job, end)
            else:
                yield job
        longer = min(1.5 * self.next_seconds_between_status_checks, 6 * shortest)
        self.next_seconds_between_status_checks = longer if active_jobs and not ends else shortest

    def _report_end(self, job: Any, end: str) -> None:
        log = job.aux["slurm_logfile"]
        if end == slurm.COMPLETED and not self.executor_settings.keep_successful_logs:
            with suppress(OSError):
                log.unlink()
        if end in (slurm.COMPLETED, slurm.FORGOTTEN):
            self.report_job_success(job)  # Snakemake looks for the files, and retries without them
        else:
            self._queue.cancel([job.external_jobid])  # or SLURM might start it again beside our retry
            # Not as the error's message, which Snakemake drops for a group of jobs.
            logger.info(f"thermolearn: SLURM job {job.external_jobid} is {end}. Its log: {log}")
            self.report_job_error(job, aux_logs=[str(log)])

    def cancel(self) -> None:
        super().cancel()
        self._queue.cancel_all()

    def _cancel(self, jobs: list[str]) -> None:
        self._queue.on_other_clusters = bool(self._submitted_job_clusters)
        self._queue.cancel(jobs)


WATCHFUL = {"cluster-generic": _WatchfulGeneric, "slurm": _WatchfulSlurm}
