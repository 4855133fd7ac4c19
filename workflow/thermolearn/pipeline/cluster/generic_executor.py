"""The executor of the profiles pbs, sge and generic. The cluster-generic plugin submits, and we poll.

This module has the three names that Snakemake expects of an executor plugin.
"""

import uuid
from collections.abc import AsyncIterator
from functools import cached_property
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_cluster_generic as plugin

from thermolearn.pipeline.cluster import generic, submission
from thermolearn.pipeline.cluster.executor import CancelOnExitExecutor

common_settings = plugin.common_settings
ExecutorSettings = plugin.ExecutorSettings


class Executor(CancelOnExitExecutor, plugin.Executor):
    @cached_property
    def _status_command(self) -> generic.StatusCommand:
        sidecar = {"SNAKEMAKE_CLUSTER_SIDECAR_VARS": self.sidecar_vars} if self.sidecar_vars else {}
        return generic.StatusCommand(self.executor_settings.status_cmd, sidecar)

    @cached_property
    def _heartbeats(self) -> dict[Any, generic.Heartbeat]:
        """For the latest try of each of Snakemake's jobs."""
        return {}

    def run_job(self, job: Any) -> None:
        if not self.executor_settings.status_cmd:
            self._heartbeats[job] = generic.Heartbeat(Path(self.tmpdir, f"{uuid.uuid4()}.alive"))
        with submission.interrupt_deferred():  # until the job's id is recorded
            super().run_job(job)

    def get_job_exec_prefix(self, job: Any) -> str:
        heartbeat = self._heartbeats[job].command if job in self._heartbeats else ""
        return " && ".join(filter(None, [super().get_job_exec_prefix(job), heartbeat]))

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        reasons = {}
        for job in active_jobs:
            if self._stopping:
                return
            if self.executor_settings.status_cmd:
                async with self.status_rate_limiter:
                    status, reason = self._status_command.ask(str(job.external_jobid))
            elif [unmarked async for unmarked in super().check_active_jobs([job])]:
                status, reason = self._heartbeats[job.job].ask()
            else:
                continue  # the plugin has found the job's marker file, and reported its end
            if status == generic.SUCCESS:
                self.report_job_success(job)
            elif status == generic.FAILED:
                self.report_job_error(job, **({"cause": reason} if reason else {}))
            else:
                reasons[str(job.external_jobid)] = reason
                yield job
        self._explain_waits({number: reason for number, reason in reasons.items() if reason})

    def _refusal(self, message: str) -> str:
        """The command's stderr has gone to the screen already."""
        return f"the submit command refused it, for the reason printed above. {message}"

    def _cancel(self, jobs: list[str]) -> None:
        settings = self.executor_settings
        outcome = submission.cancel(jobs, settings.cancel_cmd, settings.cancel_nargs)
        self.logger.info(f"thermolearn: {outcome}")
