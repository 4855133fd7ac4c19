"""Ask a scheduler other than SLURM how a job is doing: by a status command, or by a heartbeat file."""

import os
import shlex
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from thermolearn.core.errors import ThermolearnError, shown
from thermolearn.pipeline.screen.progress import duration

RUNNING, SUCCESS, FAILED = "running", "success", "failed"
NO_ANSWER = "no answer"  # how a status command's reason starts if the scheduler is down
MAX_SILENT_SECONDS = 3600.0  # for which the scheduler may give no answer
_ANSWER_SECONDS = 60  # a busy server is slow, but a command that hangs must not stop the run
_TOUCH_SECONDS = 10
MAX_UNTOUCHED_SECONDS = 600.0  # far longer than a network file system keeps a file's old date


class StatusCommand:
    """It prints running, success or failed for a job's id. On stderr it may say why the job does not run."""

    def __init__(self, command: str, environment: Mapping[str, str]) -> None:
        self._command = command
        # Snakemake's own plugin would print every reason at every poll, so the profiles give them on request.
        self._environment = {**os.environ, **environment, "THERMOLEARN_SAY_WHY": "1"}
        self._silent_since: float | None = None

    def ask(self, job: str) -> tuple[str, str]:
        """The job's status, and the reason for it or ""."""
        status, reason = self._call(job)
        if not reason.startswith(NO_ANSWER):
            self._silent_since = None
        elif self._silent_since is None:
            self._silent_since = time.monotonic()
        elif time.monotonic() - self._silent_since >= MAX_SILENT_SECONDS:
            raise ThermolearnError(
                f"for {duration(MAX_SILENT_SECONDS)} there was {reason}. Run again when the scheduler is up."
            )
        return status, reason

    def _call(self, job: str) -> tuple[str, str]:
        command = f"{self._command} {shlex.quote(job)}"
        try:
            done = subprocess.run(
                command,
                shell=True,
                env=self._environment,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_ANSWER_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return RUNNING, f"{NO_ANSWER} from the status command"
        if done.returncode < 0:  # Ctrl-C has ended it
            return RUNNING, ""
        status, reason = done.stdout.strip(), " ".join(done.stderr.split())
        if done.returncode or status not in (RUNNING, SUCCESS, FAILED):
            raise ThermolearnError(
                f"`{command}` printed {shown(status or reason)} and exited with {done.returncode}. "
                f"A status command must print {RUNNING}, {SUCCESS} or {FAILED}, and exit with 0."
            )
        return status, reason


class Heartbeat:
    """With no status command, a running job touches a file again and again. One that stops was killed."""

    def __init__(self, file: Path) -> None:
        self._file, self._date, self._changed = file, 0, 0.0

    @property
    def command(self) -> str:
        """For the job's script. The loop runs in the background, and ends with that script."""
        loop = f"while kill -0 $$; do touch {shlex.quote(str(self._file))}; sleep {_TOUCH_SECONDS}; done"
        return f"({loop} >/dev/null 2>&1 &)"

    def ask(self) -> tuple[str, str]:
        """As `StatusCommand.ask`. Dates are only compared with each other, as a node's clock may be off."""
        try:
            date = self._file.stat().st_mtime_ns
        except OSError:
            return RUNNING, "not started, and only a --cluster-generic-status-cmd could tell why"
        if date != self._date:
            self._date, self._changed = date, time.monotonic()
        if time.monotonic() - self._changed < MAX_UNTOUCHED_SECONDS:
            return RUNNING, ""
        return FAILED, f"it gave no sign of life for {duration(MAX_UNTOUCHED_SECONDS)}, so it was killed"
