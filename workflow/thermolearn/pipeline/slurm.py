"""Ask SLURM how a run's jobs have ended.

Snakemake's plugin waits for ever on `CANCELLED by 1000`, on a preempted job that is not requeued, on one that
SLURM has forgotten, and on one that can never start. So it only submits, and the asking is done here.
"""

import os
import subprocess
from collections import Counter
from collections.abc import Collection

from thermolearn.core.errors import ThermolearnError

COMPLETED = "COMPLETED"
FORGOTTEN = "FORGOTTEN"  # only the job's files can tell how it ended
_ENDS = {
    *(COMPLETED, "CANCELLED", "FAILED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL"),
    *("PREEMPTED", "REVOKED", "SPECIAL_EXIT", "REQUEUE_HOLD"),
}
# Reasons for waiting that time does not cure. A retry's doubled request can run into them.
_HOPELESS = {
    *("PartitionTimeLimit", "PartitionConfig", "MaxMemPerLimit", "BadConstraints", "InvalidAccount"),
    *("InvalidQOS", "QOSMaxWallDurationPerJobLimit", "QOSMaxMemoryPerJob", "AssocMaxWallDurationPerJobLimit"),
    *("AssocMaxMemPerJob", "DependencyNeverSatisfied", "launch failed requeued held", "JobHoldMaxRequeue"),
}
ABSENCES = 2  # polls in a row that miss a job before it counts as forgotten, since accounting lags
SILENCES = 60  # polls in a row that SLURM may leave unanswered
_ANSWER_SECONDS = 60


class Queue:
    """The jobs of one run, which all have its `name`."""

    def __init__(self, name: str) -> None:
        self._name, self._silences = name, 0
        self._absences: Counter[str] = Counter()
        self.on_other_clusters = False

    def ends(self, jobs: Collection[str]) -> dict[str, str]:
        """How those of the jobs ended that have: COMPLETED, FORGOTTEN, or the kind of failure."""
        listed = self._states("squeue", "--format=%i|%T|%r", "--states=all", "--all", "--array")
        self._silences = self._silences + 1 if listed is None else 0
        if self._silences >= SILENCES:
            raise ThermolearnError(
                f"squeue has failed {SILENCES} times in a row. Run again when SLURM is up."
            )
        states = listed or {}
        # squeue forgets a job some minutes after its end. sacct remembers it, where there is accounting.
        if absent := [job for job in jobs if job not in states]:
            numbers = ",".join(sorted({job.partition("_")[0] for job in absent}))
            recorded = self._states("sacct", "--format=JobID,State", "-X", "--parsable2", f"--jobs={numbers}")
            states = (recorded or {}) | states
        if listed is not None:
            self._absences = Counter({job: self._absences[job] + 1 for job in absent})
        forgotten = {job: FORGOTTEN for job in jobs if self._absences[job] >= ABSENCES}
        return forgotten | {job: end for job in jobs if (end := states.get(job))}

    def cancel(self, jobs: Collection[str]) -> None:
        if jobs:
            self._call("scancel", *jobs)

    def cancel_all(self) -> None:
        """Also a job whose `sbatch` was interrupted before it printed the number."""
        self._call("scancel", "--name", self._name)

    def _states(self, *command: str) -> dict[str, str] | None:
        """Each listed job's end, or "" while it has none. None if the command failed."""
        answer = self._call(*command, "--noheader", "--name", self._name)
        if answer is None:
            return None
        rows = (line.strip().split("|") for line in answer.splitlines() if "|" in line)
        return {job: _end(*rest[:2]) for job, *rest in rows}

    def _call(self, program: str, *arguments: str) -> str | None:
        # A user's SQUEUE_PARTITION and the like would hide jobs.
        personal = ("SQUEUE_", "SACCT_", "SCANCEL_")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(personal)}
        command = [program, *(["--clusters=all"] if self.on_other_clusters else []), *arguments]
        try:
            return subprocess.check_output(
                command, env=environment, stderr=subprocess.DEVNULL, text=True, timeout=_ANSWER_SECONDS
            )
        except (OSError, subprocess.SubprocessError):
            return None


def _end(state: str, reason: str = "") -> str:
    if state == "PENDING" and reason in _HOPELESS:
        return f"PENDING for ever ({reason})"
    return state if state.partition(" ")[0] in _ENDS else ""
