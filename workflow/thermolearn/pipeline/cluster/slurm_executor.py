"""The executor of the profile slurm. The official plugin submits the jobs, and `slurm.Queue` polls them.

This module has the three names that Snakemake expects of an executor plugin.
"""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import snakemake_executor_plugin_slurm as plugin

from thermolearn.pipeline.cluster import slurm
from thermolearn.pipeline.cluster.executor import CancelOnExitExecutor

common_settings = plugin.common_settings
ExecutorSettings = plugin.ExecutorSettings

# While no job ends, each pause between polls is longer than the last, to spare SLURM's controller.
_PAUSE_GROWTH = 1.5
_LONGEST_PAUSE = 6  # in units of the first, so that the profile's 10 s become a minute
_SBATCH_MESSAGE = re.compile(r"The error message was '(.*?)'\.\n", re.DOTALL)  # within the plugin's own


class Executor(CancelOnExitExecutor, plugin.Executor):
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
        self._explain_waits(self._queue.waits if active_jobs else {})
        # The plugin keeps its submissions off these nodes. Its threads read the set, so it is replaced whole.
        self._failed_nodes: set[str] = self._failed_nodes | self._queue.failed_nodes
        for job in active_jobs:
            if end := ends.get(job.external_jobid):
                self._report_end(job, end)
            else:
                yield job
        longer = min(_PAUSE_GROWTH * self.next_seconds_between_status_checks, _LONGEST_PAUSE * shortest)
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
            self.logger.info(f"thermolearn: SLURM job {job.external_jobid} is {end}. Its log: {log}")
            # A job that failed by itself has left its own message.
            cause = {} if end == slurm.FAILED else {"cause": f"SLURM says {end}."}
            self.report_job_error(job, aux_logs=[str(log)], **cause)

    def _refusal(self, message: str) -> str:
        quoted = _SBATCH_MESSAGE.search(message)
        return f"SLURM did not accept it: {quoted[1] if quoted else message}"

    def cancel(self) -> None:
        super().cancel()
        self._queue.cancel_all()

    def _cancel(self, jobs: list[str]) -> None:
        self._queue.on_other_clusters = bool(self._submitted_job_clusters)
        self._queue.cancel(jobs)
