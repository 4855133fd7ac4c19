"""What we add to Snakemake's executors: refusals and waits are explained, and no job stays queued.

`generic_executor.py` and `slurm_executor.py` each subclass an official plugin's executor, and are registered
under that plugin's name. A plugin with a name of its own would rename every --slurm-* flag.
"""

import asyncio
import time
from importlib import import_module
from typing import Any

from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from thermolearn.pipeline.cluster.waits import Waits

EXTENDED_PLUGINS = {
    "cluster-generic": "thermolearn.pipeline.cluster.generic_executor",
    "slurm": "thermolearn.pipeline.cluster.slurm_executor",
}
_WAKE_SECONDS = 0.2  # how soon a pause between two polls notices that the run has ended


def register_executors() -> None:
    """Call it while the Snakefile is read, which is before Snakemake looks its executor up."""
    registry = ExecutorPluginRegistry()
    for name, module in EXTENDED_PLUGINS.items():
        if registry.is_installed(name):
            registry.register_plugin(registry.module_prefix + name.replace("-", "_"), import_module(module))


class CancelOnExitExecutor(RemoteExecutor):
    """A mixin that keeps its own list of the queued jobs, and cancels them when the run ends.

    Snakemake cancels its list of active jobs, but that list is empty while it asks for their status.
    """

    next_seconds_between_status_checks: float

    def __init__(self, *arguments: Any) -> None:
        self._queued: set[str] = set()
        self._stopping = False
        self._waits = Waits()
        super().__init__(*arguments)

    def _cancel(self, jobs: list[str]) -> None:
        """Tell the scheduler to drop the jobs with these ids."""
        raise NotImplementedError

    def _refusal(self, message: str) -> str:
        """What to tell the user of the plugin's message on a job that could not be submitted."""
        raise NotImplementedError

    def _explain_waits(self, reasons: dict[str, str]) -> None:
        if line := self._waits.line(reasons):
            self.logger.info(f"thermolearn: {line}")

    def report_job_submission(self, job_info: Any, *more: Any, **named: Any) -> None:
        if job_info.external_jobid and not self.workflow.remote_execution_settings.immediate_submit:
            self._queued.add(job_info.external_jobid)
        super().report_job_submission(job_info, *more, **named)

    def report_job_success(self, job_info: Any) -> None:
        self._queued.discard(job_info.external_jobid)
        super().report_job_success(job_info)

    def report_job_error(self, job_info: Any, msg: str | None = None, **named: Any) -> None:
        """Snakemake drops `msg` for a group of jobs, but logs other keywords. The screen shows `cause`."""
        self._queued.discard(job_info.external_jobid)
        if msg and job_info.external_jobid is None:
            named["cause"] = " ".join(self._refusal(msg).split())
        super().report_job_error(job_info, msg, **named)

    async def sleep(self) -> None:
        """Pause between two polls, but no longer than the run lasts."""
        end = time.monotonic() + self.next_seconds_between_status_checks
        while self.wait and time.monotonic() < end:
            await asyncio.sleep(_WAKE_SECONDS)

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
