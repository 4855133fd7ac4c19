"""What a run shows: its plan, its progress, why a job failed, and a summary.

It listens to Snakemake's log events. Snakemake's own account goes to its log file, and with -p to the screen.
"""

import logging
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from thermolearn.pipeline import summary
from thermolearn.pipeline.progress import Progress
from thermolearn.pipeline.run import Run
from thermolearn.pipeline.tasks import Task, tasks

_NOTHING_TO_DO = "Nothing to be done"
_NO_MESSAGE = "it left no message. Free some space if the disk is full; otherwise it was killed."
_WORTH_SHOWING = (
    "thermolearn: ",
    _NOTHING_TO_DO,
    "Creating conda",
    "Terminating",
    "Will exit",
    "Waiting at most",
)
# What Snakemake adds to a failed job, whose cause is shown instead.
_ECHOES = re.compile("CalledProcessError|Exiting because a job execution failed|At least one job did not")


class Terminal(logging.Handler):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run, self._host = run, run.host
        self._brief = self._interrupted = False
        self._progress: Progress | None = None
        self._causes: set[tuple[str, str]] = set()
        if self._host.plans:
            self._host.listen(self, screen_shows=self._leaves_to_snakemake)

    def start(self) -> None:
        if self._brief and self._tasks:
            costs = {number: task.seconds for number, task in self._tasks.items()}
            self._progress = Progress(costs, self._host.jobs_at_a_time, self._host.screen)

    def succeeded(self) -> None:
        self._end_progress()
        if not self._host.only_submits:
            self._host.say(summary.lines(self._run.layout, self._run.asked_for.values()))

    def failed(self) -> None:
        self._end_progress()
        logs = ", ".join(self._host.log_files)
        self._host.say([f"the run stopped; finished cells are kept. Snakemake's full log: {logs}"])

    def emit(self, record: logging.LogRecord) -> None:
        event, details, text = getattr(record, "event", None), vars(record), record.getMessage()
        self._interrupted |= text.startswith("Terminating")
        if event == LogEvent.JOB_INFO and self._progress:
            self._progress.started(details["jobid"])
        elif event == LogEvent.JOB_FINISHED and self._progress:
            self._progress.finished(details["job_id"])
        elif event == LogEvent.JOB_ERROR:
            self._explain(details)
        elif event == LogEvent.GROUP_ERROR:
            jobs = details["job_error_info"]
            for job in [job for job in jobs if _cause(job["log"])] or jobs[:1]:
                self._explain(job | {"log": [*job["log"], *details["aux_logs"]]})
        elif self._brief:
            is_warning = record.levelno >= logging.WARNING and not _ECHOES.search(text)
            if is_warning or text.startswith(_WORTH_SHOWING):
                self._write(text)
            if text.startswith(_NOTHING_TO_DO):  # Snakemake then calls no hook
                self.succeeded()

    def close(self) -> None:
        self._end_progress()
        super().close()

    def _leaves_to_snakemake(self, record: logging.LogRecord) -> bool:
        """All is left to it until jobs are to run, so that --summary, --dag and the like stay as they are."""
        if getattr(record, "event", None) == LogEvent.WORKFLOW_STARTED:
            self._brief = not self._host.keeps_own_output
        return not self._brief

    @cached_property
    def _tasks(self) -> dict[int, Task]:
        return tasks(self._run)

    def _explain(self, job: Mapping[str, Any]) -> None:
        """Jobs of one rule that fail alike are shown once, and those that Ctrl-C stopped not at all."""
        task = self._tasks.get(job["jobid"])
        if self._interrupted or (task is None and not self._brief):
            return
        cause = f"{job['rule_msg'] or ''}{_cause(job['log'])}" or _NO_MESSAGE
        if (job["rule_name"], cause) not in self._causes:
            self._causes.add((job["rule_name"], cause))
            owner = f" of the study {', '.join(task.studies)}" if task and task.studies else ""
            self._write(f"thermolearn: {job['rule_name']}{owner} failed: {cause}")
            self._write(f"thermolearn: its log: {', '.join(job['log'])}")

    def _write(self, text: str) -> None:
        if self._progress:
            self._progress.write(text)
        else:
            print(text, file=self._host.screen if self._brief else sys.stderr, flush=True)

    def _end_progress(self) -> None:
        if self._progress:
            self._progress.close()
            self._progress = None


def _cause(logs: list[str]) -> str:
    """The end of a job's log: its own message, or the error that follows a traceback."""
    try:
        text = Path(logs[0]).read_text(errors="replace").strip()
    except (OSError, IndexError):
        return ""
    last_frame = re.split(r'^  File ".*\n(?: .*\n)*', text, flags=re.MULTILINE)[-1]
    return " ".join(last_frame.rpartition("thermolearn: ")[2].splitlines()[:3])[:600]
