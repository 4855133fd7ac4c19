"""Ask SLURM how a run's jobs have ended.

Snakemake's plugin waits for ever on `CANCELLED by 1000`, on a preempted job that is not requeued, on one that
SLURM has forgotten, and on one that can never start. So it only submits, and the asking is done here.
"""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from thermolearn.core.errors import ThermolearnError

COMPLETED, FAILED = "COMPLETED", "FAILED"
FORGOTTEN = "FORGOTTEN"  # only the job's files can tell how it ended
_REVOKED = "REVOKED"  # in a federation: the job has started on another cluster
_FINAL_STATES = {
    *(COMPLETED, FAILED, "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL"),
    *("PREEMPTED", "SPECIAL_EXIT", "REQUEUE_HOLD"),
}
# Reasons for waiting that time does not cure. SLURM itself holds a job that has failed to start.
_HELD_FOR_GOOD = re.compile(r".*failed.requeued.held|JobHoldMaxRequeue|DependencyNeverSatisfied")
# These hold in one partition, and another may still take the job. A retry's doubled request can meet them.
# InvalidAccount and InvalidQOS are not among them, since an outage of accounting shows those for a while.
_BEYOND_A_LIMIT = re.compile(
    r"Partition(TimeLimit|Config)|MaxMemPerLimit|BadConstraints|(Account|QOS)NotAllowed"
    r"|(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?|QOSMin\w+"
)
_NODE_NAME = re.compile(r"[\w.-]+")  # the plugin puts it into a shell command; sacct may say "None assigned"
MAX_MISSED_POLLS = 2  # polls in a row that miss a job before it counts as forgotten, since accounting lags
MAX_FAILED_POLLS = 60  # polls in a row that SLURM may leave unanswered
_ANSWER_SECONDS = 60  # a busy controller is slow, but a command that hangs must not stop the run


class Record(NamedTuple):
    """What one cluster says of a job."""

    state: str
    reason: str = ""
    partitions: str = ""
    nodes: str = ""

    @property
    def end(self) -> str:
        """How the job has ended, or "" if it runs or can still start."""
        beyond_a_limit = _BEYOND_A_LIMIT.fullmatch(self.reason) and "," not in self.partitions
        if self.state == "PENDING" and (beyond_a_limit or _HELD_FOR_GOOD.fullmatch(self.reason)):
            return f"PENDING for ever ({self.reason})"
        return self.state if self.state.partition(" ")[0] in _FINAL_STATES else ""

    @property
    def wait(self) -> str:
        if self.state != "PENDING":
            return self.state
        return f"{self.reason} in {self.partitions}" if self.partitions else self.reason or self.state


class Queue:
    """The jobs of one run, which all have its `name`.

    After a poll, `waits` has the reason of each job that has not ended and is not running.
    """

    def __init__(self, name: str) -> None:
        self._name, self._failed_polls = name, 0
        self._missed_polls: Counter[str] = Counter()
        self.on_other_clusters = False
        self.waits: dict[str, str] = {}
        self.failed_nodes: set[str] = set()

    def ends(self, jobs: Collection[str]) -> dict[str, str]:
        """For each of the jobs that has ended: COMPLETED, FORGOTTEN, or the kind of failure."""
        listed = self._records("squeue", "--format=%i|%T|%r|%P|%N", "--states=all", "--all", "--sibling")
        self._failed_polls = self._failed_polls + 1 if listed is None else 0
        if self._failed_polls >= MAX_FAILED_POLLS:
            raise ThermolearnError(
                f"squeue has failed {MAX_FAILED_POLLS} times in a row. Run again when SLURM is up."
            )
        records = dict(listed or {})
        absent = [job for job in jobs if job not in records]
        # squeue forgets a job some minutes after its end. sacct remembers it, where there is accounting.
        if unknown := [job for job in jobs if job not in records or records[job].state == _REVOKED]:
            fields = "--format=JobID,State,Reason,Partition,NodeList"
            flags = ["-X", "--parsable2", "--federation", f"--jobs={','.join(unknown)}"]
            recorded = self._records("sacct", fields, *flags) or {}
            # Accounting may keep a reason for waiting that is long past.
            records |= {
                job: one for job, one in recorded.items() if job in unknown and one.state != "PENDING"
            }
        if listed is not None:
            self._missed_polls = Counter({job: self._missed_polls[job] + 1 for job in absent})
        known = {job: records.get(job, Record("no answer from squeue")) for job in jobs}
        ends = {job: FORGOTTEN for job in jobs if self._missed_polls[job] >= MAX_MISSED_POLLS}
        ends |= {job: one.end for job, one in known.items() if one.end}
        self.waits = {
            job: one.wait for job, one in known.items() if job not in ends and one.state != "RUNNING"
        }
        lost = {one.nodes for one in known.values() if one.state == "NODE_FAIL"}
        self.failed_nodes |= set(filter(_NODE_NAME.fullmatch, lost))
        return ends

    def cancel(self, jobs: Collection[str]) -> None:
        if jobs:
            self._call("scancel", *jobs)

    def cancel_all(self) -> None:
        """Cancel by name, which also finds a job whose `sbatch` was interrupted before it printed the id."""
        self._call("scancel", "--name", self._name)

    def _records(self, *command: str) -> dict[str, Record] | None:
        """A record of each listed job. None if the command failed.

        In a federation each cluster has one. The job then lives on for as long as it does on any of them.
        """
        answer = self._call(*command, "--noheader", "--name", self._name)
        if answer is None:
            return None
        rows = (line.strip().split("|") for line in answer.splitlines() if "|" in line)
        records = [(job, Record(*fields[: len(Record._fields)])) for job, *fields in rows]
        records.sort(key=lambda pair: _weight(pair[1]))
        return dict(records)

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


def _weight(record: Record) -> tuple[bool, ...]:
    """Of a job's records, the one with the greatest weight counts."""
    says_something = record.state != _REVOKED and not (record.state == "PENDING" and record.end)
    return says_something, not record.end, record.state in ("RUNNING", COMPLETED)
