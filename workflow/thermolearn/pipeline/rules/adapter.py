"""The adapter to Snakemake: every name of its that its manual does not promise is used here.

A Snakefile has no documented way to learn whether this is a dry run, which jobs are forced, or where the
screen output goes. `SnakemakeAdapter` reads that from the `workflow` object. It replaces no method. The four
methods that change a value each set what a flag of the command line would, and name that flag.
"""

import logging
import shlex
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from snakemake import cli
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from thermolearn.pipeline.config import config_file


def run_snakemake(arguments: list[str]) -> None:
    """Run Snakemake in this process, and exit with its status."""
    cli.main(arguments)


def parse_arguments(arguments: list[str]) -> Namespace:
    return cli.parse_args(arguments)[1]


def parse_overrides(entries: Sequence[str]) -> dict[str, Any]:
    """The KEY=VALUE entries of --config."""
    return cli.parse_config(entries) | _results_as_typed(entries)


def _results_as_typed(entries: Iterable[str]) -> dict[str, str]:
    """Snakemake would read the folder 2031_04_07 as a number, and `a #1` as a word and a comment.

    Like Snakemake, this drops quotes round the value. One that spaces surround is left to it.
    """
    pairs = (entry.partition("=") for entry in entries)
    typed = {key: value.strip("'\"") for key, _, value in pairs if key == "results"}
    return {key: value for key, value in typed.items() if value and value == value.strip()}


def profile_exists(name: str) -> bool:
    return bool(cli.get_profile_dir(name))


class SnakemakeAdapter:
    """Create it while the Snakefile is read. Targets, jobs and the executor are known only later, by the
    time that Snakemake calls input functions."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        # Whether another workflow is loading the Snakefile as a module.
        self.is_module: bool = not workflow.modifier.is_main_snakefile()

    # What kind of run this is

    @property
    def is_main_process(self) -> bool:
        """False on a cluster node, which reads the Snakefile again only to run its own jobs."""
        return self._workflow.is_main_process

    @property
    def executes(self) -> bool:
        """False for a dry run, a summary and the like."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @property
    def deletes_output(self) -> bool:
        """Whether --delete-all-output or --delete-temp-output is at work, and not as a dry run.

        No setting records these flags, so look for their function among the callers.
        """
        deleting = self._workflow.delete_output.__code__
        callers = (frame for frame, _ in traceback.walk_stack(None))
        return any(frame.f_code is deleting and not frame.f_locals["dryrun"] for frame in callers)

    @property
    def submits(self) -> bool:
        """Whether jobs go to a cluster."""
        return self._workflow.non_local_exec

    @property
    def only_submits(self) -> bool:
        """Whether Snakemake ends without waiting for its jobs."""
        return self._workflow.remote_execution_settings.immediate_submit

    @property
    def runs_jobs_itself(self) -> bool:
        """On this machine and in this environment: not on a cluster, in conda or in a container."""
        workflow = self._workflow
        elsewhere = self.submits or workflow.deployment_settings.deployment_method
        return self.executes and not elsewhere and not workflow.touch

    @property
    def uses_conda(self) -> bool:
        return DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method

    @property
    def jobs_at_a_time(self) -> int:
        settings = self._workflow.resource_settings
        return (settings.nodes if self.submits else settings.cores) or 1

    @property
    def executor_settings(self) -> Any:
        return self._workflow.executor_settings

    @property
    def scratch_folder(self) -> Path:
        return self._workflow.snakemake_tmp_dir

    # What the command line asks for

    @property
    def config_files(self) -> list[Path]:
        return list(self._workflow.config_settings.configfiles)

    @property
    def config_overrides(self) -> dict[str, Any]:
        """What --config gives."""
        settings = self._workflow.config_settings
        return dict(settings.config) | _results_as_typed(settings.config_args or ())

    @property
    def targets(self) -> set[str]:
        """The rules and files that the command line asks for, also through --forcerun and the like."""
        settings, scheduling = self._workflow.dag_settings, self._workflow.scheduling_settings
        prioritised = scheduling.prioritytargets if scheduling else ()
        return set(map(str, [*settings.targets, *settings.forcerun, *settings.until, *prioritised]))

    def is_forced(self, file: str) -> bool:
        """Whether --force, --forcerun or --forceall covers the job that writes this file."""
        dag = self._workflow.dag
        return file in dag.forcefiles or any(rule.is_producer(file) for rule in dag.forcerules)

    @property
    def due_jobs(self) -> dict[int, list[str]]:
        """The outputs of each job that has to run, by its number."""
        dag = self._workflow.dag
        return {
            dag.jobid(job): list(map(str, job.output)) for job in dag.needrun_jobs(exclude_finished=False)
        }

    # Values that we set

    def force(self, files: Iterable[str]) -> None:
        """Have the jobs that write these files run, as --forcerun does, but without making them targets."""
        self._workflow.dag.forcefiles.update(files)

    def lift_rate_limit(self) -> None:
        """Unset --max-jobs-per-timespan. It spares a cluster's queue, but delays a local run's end by 1 s."""
        self._workflow.scheduling_settings.max_jobs_per_timespan = None

    def set_config_of_nodes(self, key: str, value: str) -> None:
        """Give submitted jobs this --config and no --configfile, so that an edit cannot reach the queue."""
        settings = self._workflow.config_settings
        settings.configfiles, settings.config_args = [], [config_file.as_argument(key, value)]

    def quote_config(self) -> None:
        """Quote the entries of --config. Snakemake misquotes some for a node, but passes a quoted one on."""
        settings = self._workflow.config_settings
        entries = settings.config_args or ()
        settings.config_args = [entry if entry.startswith("'") else shlex.quote(entry) for entry in entries]

    # The log and the screen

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
        """Send every log record to the handler, and to the screen only those that pass `screen_shows`."""
        logger.addHandler(handler)
        if self._screen_handler:
            self._screen_handler.filters.insert(0, screen_shows)

    def log(self, lines: list[str]) -> None:
        if lines:
            logger.info("\n".join(f"thermolearn: {line}" for line in lines))
