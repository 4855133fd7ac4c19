"""Get paths to a cluster's nodes unchanged, and take submitted jobs back.

Snakemake quotes a submitted job's arguments with Python's `repr`, which a shell reads differently for a
few characters. What can be quoted beforehand is; a path that would still be misread is refused.
"""

import re
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from thermolearn.core.errors import InputError, shown

# Patterns of the paths that a node's shell would misread, and the fault in words.
_MISREAD = {
    r"\\": "has a backslash",
    r"""^(?=.*')(?=.*["$`])""": 'has an apostrophe together with one of " $ `',
    r"""^['"-]""": "starts with a quote or a dash",
}
_CANCEL_SECONDS = 60  # a cancel command that hangs must not keep the run from ending


def check_paths(results: Path, start: Path, executor_settings: Any) -> None:
    """`start` is the working directory, where the job scripts lie."""
    in_results, in_start = dict(_MISREAD), dict(_MISREAD)
    if not getattr(executor_settings, "pass_command_as_script", True):
        in_results["[$`]"] = in_start["[$`]"] = "has $ or ` and --slurm-pass-command-as-script is not set"
    if hasattr(executor_settings, "submit_cmd"):
        in_start['["$`]'] = 'has one of " $ `'
    for name, path, faults in (("results", results, in_results), ("the working directory", start, in_start)):
        for pattern, fault in faults.items():
            if re.search(pattern, str(path)):
                raise InputError(
                    f"{name} = {shown(str(path))} {fault}, which Snakemake cannot pass to a cluster. "
                    "Choose another folder, or run without the cluster."
                )


def refuse_job_arrays(executor_settings: Any) -> None:
    """The plugin leaves an array's tasks out of its script, and waits for jobs that belong to groups."""
    if getattr(executor_settings, "array_jobs", None):
        raise InputError(
            "--slurm-array-jobs does not work with this workflow. Remove it. "
            "For fewer submissions, pass --group-components short=20."
        )


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Ctrl-C takes effect when the block has ended, and a second one at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupted = False

    def defer(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, defer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if interrupted:
            signal.raise_signal(signal.SIGINT)


def cancel(jobs: list[str], program: str | None, at_once: int) -> str:
    """Call a program like `qdel` on the jobs' ids, and return what to tell the user."""
    if not program:
        return f"no --cluster-generic-cancel-cmd was given, so these jobs stay queued: {' '.join(jobs)}"
    at_once = at_once or len(jobs)
    for start in range(0, len(jobs), at_once):
        # Its status says nothing: it fails for a job that has just ended, and still cancels the others.
        with suppress(subprocess.TimeoutExpired):
            subprocess.run([program, *jobs[start : start + at_once]], timeout=_CANCEL_SECONDS, check=False)
    return f"called {program} on the jobs that were still queued ({len(jobs)})."
