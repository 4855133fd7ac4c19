"""What a run shows: its plan, its progress, why a job failed, and a summary.

It listens to Snakemake's log events. Snakemake's own account goes to its log file, and with -p to the screen.
"""

import errno
import logging
import re
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TextIO

from snakemake_interface_logger_plugins.common import LogEvent

from thermolearn.pipeline.screen.progress import Progress
from thermolearn.pipeline.screen.tasks import Task

_NOTHING_TO_DO = "Nothing to be done"
_NO_MESSAGE = "it left no message. Free some space if the disk is full; otherwise it was killed."
# The beginnings of the messages that stay on the screen when Snakemake's own account is hidden.
_WORTH_SHOWING = (
    "thermolearn: ",
    _NOTHING_TO_DO,
    "Creating conda",
    "Terminating",
    "Will exit",
    "Waiting at most",
)
# What Snakemake adds to a failed job, whose cause is shown instead.
_FOLLOW_UP_ERRORS = re.compile(
    "CalledProcessError|Exiting because a job execution failed|At least one job did not|Cannot restore"
    "|Restored previous version"
)
# The end of Snakemake's traceback when it cannot write a file of its own, such as an output's backup.
_DISK_FULL = re.compile(rf"^OSError: \[Errno (?:{errno.ENOSPC}|{errno.EDQUOT})\] (.*)", re.MULTILINE)
_SEE_THE_LOGS = "For further error details"  # and what it adds to a submitted job's message
# Of a failed job's message, as much is shown as fits a few lines; its log has the rest.
_CAUSE_LINES, _CAUSE_CHARACTERS = 3, 600


class SnakemakeLog(Protocol):
    """What the terminal needs of the running Snakemake. `rules/adapter.py` provides and explains it."""

    @property
    def screen(self) -> TextIO: ...
    @property
    def log_files(self) -> list[str]: ...
    @property
    def keeps_own_output(self) -> bool: ...
    @property
    def only_submits(self) -> bool: ...
    @property
    def jobs_at_a_time(self) -> int: ...
    def listen(self, handler: logging.Handler, screen_shows: Callable[[logging.LogRecord], bool]) -> None: ...
    def log(self, lines: list[str]) -> None: ...


class Terminal(logging.Handler):
    """`tasks` is called once the jobs are known, and `summary` once they have succeeded."""

    def __init__(
        self, snakemake: SnakemakeLog, tasks: Callable[[], dict[int, Task]], summary: Callable[[], list[str]]
    ) -> None:
        super().__init__()
        self._snakemake, self._find_tasks, self._summary = snakemake, tasks, summary
        self._brief = False  # whether our lines replace Snakemake's on the screen
        self._interrupted = False
        self._progress: Progress | None = None
        self._causes: set[tuple[str, str]] = set()  # those already shown, each with its rule

    def listen(self) -> None:
        self._snakemake.listen(self, screen_shows=self._leaves_to_snakemake)

    def start(self) -> None:
        if self._brief and self._tasks:
            costs = {number: task.seconds for number, task in self._tasks.items()}
            self._progress = Progress(costs, self._snakemake.jobs_at_a_time, self._snakemake.screen)

    def succeeded(self) -> None:
        self._end_progress()
        if not self._snakemake.only_submits:
            self._snakemake.log(self._summary())

    def failed(self) -> None:
        self._end_progress()
        logs = ", ".join(self._snakemake.log_files)
        self._snakemake.log([f"the run stopped; finished cells are kept. Snakemake's full log: {logs}"])

    def emit(self, record: logging.LogRecord) -> None:
        event, details, text = getattr(record, "event", None), vars(record), record.getMessage()
        self._interrupted |= text.startswith("Terminating")
        if event == LogEvent.JOB_INFO and self._progress:
            self._progress.started(details["jobid"])
        elif event == LogEvent.JOB_FINISHED and self._progress:
            self._progress.finished(details["job_id"])
        elif event == LogEvent.JOB_ERROR:
            if not details["indent"]:  # a group's error is followed by one for each member, with no cause
                self._show_failure(details)
        elif event == LogEvent.GROUP_ERROR:
            jobs = details["job_error_info"]
            for job in [job for job in jobs if _cause(job["log"])] or jobs[:1]:
                self._show_failure(job | {"log": [*job["log"], *details["aux_logs"]]})
        elif self._brief and (full := _DISK_FULL.search(text)):
            self._write(f"thermolearn: {full[1]}. Free some space, then run again; finished cells are kept.")
        elif self._brief:
            is_warning = record.levelno >= logging.WARNING and not _FOLLOW_UP_ERRORS.search(text)
            if is_warning or text.startswith(_WORTH_SHOWING):
                self._write(text)
            if text.startswith(_NOTHING_TO_DO):  # Snakemake then calls no hook
                self.succeeded()

    def close(self) -> None:
        self._end_progress()
        super().close()

    def _leaves_to_snakemake(self, record: logging.LogRecord) -> bool:
        """Snakemake keeps the screen until jobs are to run, so that --summary and --dag stay as they are."""
        if getattr(record, "event", None) == LogEvent.WORKFLOW_STARTED:
            self._brief = not self._snakemake.keeps_own_output
            if self._brief:  # or a full disk would print a traceback for each line of Snakemake's log
                logging.raiseExceptions = False
        return not self._brief

    @cached_property
    def _tasks(self) -> dict[int, Task]:
        return self._find_tasks()

    def _show_failure(self, job: Mapping[str, Any]) -> None:
        """Jobs of one rule that fail alike are shown once, and those that Ctrl-C stopped not at all."""
        task = self._tasks.get(job["jobid"])
        if self._interrupted or (task is None and not self._brief):
            return
        # A cluster's executor gives the cause if the job was refused or killed.
        from_scheduler = job["aux"].get("cause")
        message = (job["rule_msg"] or "").partition(_SEE_THE_LOGS)[0]
        cause = from_scheduler or f"{message}{_cause(job['log'])}" or _NO_MESSAGE
        if (job["rule_name"], cause) not in self._causes:
            self._causes.add((job["rule_name"], cause))
            owner = f" of the study {', '.join(task.studies)}" if task and task.studies else ""
            self._write(f"thermolearn: {job['rule_name']}{owner} failed: {cause}")
            if logs := [log for log in job["log"] if not from_scheduler or Path(log).exists()]:
                self._write(f"thermolearn: its log: {', '.join(logs)}")

    def _write(self, text: str) -> None:
        if self._progress:
            self._progress.write(text)
        else:
            print(text, file=self._snakemake.screen if self._brief else sys.stderr, flush=True)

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
    return " ".join(last_frame.rpartition("thermolearn: ")[2].splitlines()[:_CAUSE_LINES])[:_CAUSE_CHARACTERS]
