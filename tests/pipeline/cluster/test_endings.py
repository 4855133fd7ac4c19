"""However a job or a run ends, the run does not hang and leaves no job behind. The schedulers are mocks."""

import json
import os
import re
import shlex
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from mock_commands import install, until
from thermolearn.core.errors import ThermolearnError
from thermolearn.pipeline.cluster import slurm, waits
from workflow_runner import ROOT, Project

# What squeue says, what sacct says, and the end that the run reports.
FATES = [
    ("CANCELLED|None", "CANCELLED by 1000", "CANCELLED"),
    (None, "CANCELLED by 1000", "CANCELLED by 1000"),
    *((None, state, state) for state in ("TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED")),
    *(
        (f"{state}|None|main|n1", None, state)
        for state in ("TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED")
    ),
    ("PENDING|PartitionTimeLimit", "PENDING", "PENDING for ever (PartitionTimeLimit)"),
    (None, None, slurm.FORGOTTEN),
    (None, "RUNNING", slurm.FORGOTTEN),  # accounting missed the end
]
HELD = "user env retrieval failed requeued held"
DOWN = "echo 'Unable to contact slurm controller' >&2; exit 1"


@pytest.fixture
def queue(tmp_path, monkeypatch):
    def answering(**commands):
        monkeypatch.setenv("PATH", install(tmp_path, commands)["PATH"])
        return slurm.Queue("run")

    return answering


def says(state):
    """A federation's records of the job are separated by +."""
    return "; ".join(f"echo '7|{one}'" for one in state.split("+")) if state else ""


@pytest.mark.parametrize(
    ("listed", "recorded", "end"),
    [
        *FATES,
        ("COMPLETED|None", "RUNNING", slurm.COMPLETED),
        (None, "COMPLETED", slurm.COMPLETED),
        ("PENDING|Priority", None, None),
        ("PENDING|BeginTime", "PREEMPTED", None),  # SLURM has requeued it
        ("RUNNING|None", "NODE_FAIL", None),
        ("COMPLETING|None", "COMPLETED", None),
        *(
            (f"PENDING|{reason}|main|", None, f"PENDING for ever ({reason})")
            for reason in ("QOSMaxMemoryPerNode", "AssocMaxMemPerNode", "AssocMaxCpuPerJobLimit")
        ),
        (f"PENDING|{HELD}|main,short|", None, f"PENDING for ever ({HELD})"),
        ("PENDING|PartitionTimeLimit|main,short|", None, None),
        ("PENDING|QOSMaxMemoryPerUser|main|", None, None),  # the user's other jobs will end
        ("PENDING|JobHeldUser|main|", None, None),
        ("PENDING|InvalidAccount|main|", None, None),  # sbatch has accepted the account, so this can pass
        ("REVOKED|None", None, None),
        ("REVOKED|None", "COMPLETED+REVOKED", slurm.COMPLETED),
        ("RUNNING|None+REVOKED|None", None, None),
        ("FAILED|None+REVOKED|None", None, slurm.FAILED),
        ("PENDING|Priority|a|+PENDING|PartitionTimeLimit|b|", None, None),
        (None, "REVOKED", slurm.FORGOTTEN),
    ],
)
def test_how_a_slurm_job_has_ended(queue, listed, recorded, end):
    asked = queue(squeue=says(listed), sacct=says(recorded) or DOWN)
    first, second = asked.ends(["7"]), asked.ends(["7"])
    assert second.get("7") == end
    assert first == ({} if end == slurm.FORGOTTEN else second)


def test_a_long_wait_is_explained_whatever_its_reason(queue, monkeypatch):
    asked = queue(squeue="echo '7|PENDING|NewLimit|main|'; echo '8|RUNNING|None|main|n1'; echo '9|SUSPENDED'")
    assert asked.ends(["7", "8", "9"]) == {}
    told, said = waits.Waits(), {}
    for minute in range(60):
        monkeypatch.setattr(waits, "time", SimpleNamespace(monotonic=lambda minute=minute: 60.0 * minute))
        if line := told.line(asked.waits):
            said[minute] = line
    assert list(said) == [5, 10, 15, 23, 35, 53]
    assert said[10].startswith(
        "job 7 has waited for 10 min, and 1 more for over 5 min: NewLimit in main (1); SUSPENDED (1)."
    )


def test_personal_filters_hide_no_job(queue, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "gpu")
    asked = queue(squeue=f'[ -n "$SQUEUE_PARTITION" ] || {says("RUNNING|None")}', sacct=DOWN)
    assert [asked.ends(["7"]) for _ in range(slurm.MAX_MISSED_POLLS)] == [{}] * slurm.MAX_MISSED_POLLS


def test_a_controller_that_is_down_loses_no_job_and_ends_the_run_at_last(queue):
    asked = queue(squeue=DOWN, sacct=DOWN)
    assert not any(asked.ends(["7"]) for _ in range(slurm.MAX_FAILED_POLLS - 1))
    with pytest.raises(ThermolearnError, match="squeue has failed"):
        asked.ends(["7"])


def start(folder, profile, shards, environment, *flags):
    """A run that submits each shard by itself."""
    project = Project(folder / "study", snakefile="tests/pipeline/toy/Snakefile")
    project.write({"clock": {"kind": "pendulum", "length": list(range(100, 100 + shards))}})
    project.environment |= environment
    return project.start("--profile", str(ROOT / "profiles" / profile), *flags)


def output_of(run):
    try:
        output = run.communicate(timeout=120)[0]
    finally:
        run.kill()
    assert run.returncode != 0, output
    return output


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def mock_slurm(folder, fates, accounting):
    mock = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("mock_slurm.py")), str(folder)])
    names = ("sbatch", "squeue", "sacct", "scancel", "scontrol", "sinfo", "sacctmgr", "sshare")
    environment = install(folder, {name: f'{mock} {name} "$@"' for name in names})
    fates = [{"squeue": listed, "sacct": recorded} for listed, recorded, _ in fates]
    (folder / "fates.json").write_text(json.dumps({"fates": fates, "accounting": accounting}))
    return environment | {"USER": "anna"}  # as in a login shell; older plugins read it


@pytest.mark.slow
@pytest.mark.parametrize("accounting", [True, False])
def test_the_slurm_profile_retries_after_every_end_and_then_stops(accounting, tmp_path):
    shards = 5
    fates = (FATES * 3)[: 3 * shards]
    environment = mock_slurm(tmp_path / "queue", fates, accounting)
    haste = ["--slurm-init-seconds-before-status-checks", "1", "--latency-wait", "0"]
    output = output_of(start(tmp_path, "slurm", shards, environment, *haste))

    assert len(lines(tmp_path / "queue/submitted")) == len(fates), output
    failures = {
        str(number): end
        for number, (listed, _, end) in enumerate(fates, 1)
        if end != slurm.FORGOTTEN and (listed or accounting)
    }
    assert dict(re.findall(r"SLURM job (\d+) is (.*?)\. ", output)) == failures
    assert sorted(lines(tmp_path / "queue/cancelled")) == sorted(failures)
    assert "failed: SLURM says TIMEOUT." in output
    excluding = ["--exclude=n1" in line for line in lines(tmp_path / "queue/submitted")]
    assert (any(excluding[:9]), excluding[-1]) == (False, True)  # the ninth job's node fails


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--default-resources", "slurm_partition=mian"], "invalid partition specified: mian"),
        (["--slurm-array-jobs", "all"], "--slurm-array-jobs does not work"),
    ],
)
def test_what_slurm_cannot_take_is_named(flags, words, tmp_path):
    output = output_of(start(tmp_path, "slurm", 1, mock_slurm(tmp_path / "queue", [], False), *flags))
    assert output.count(words) == 1, output
    assert "no message" not in output
    assert "Traceback" not in output


@pytest.mark.slow
def test_a_job_that_pbs_holds_is_explained_deleted_and_retried(tmp_path):
    record = "job_state = H\\n comment = job held, too many failed attempts to run\\n"
    commands = {"qsub": "echo $$", "qstat": f"printf '{record}'", "qdel": f"echo $1 >>{tmp_path}/deleted"}
    environment = install(tmp_path / "queue", commands)
    output = output_of(start(tmp_path, "pbs", 1, environment, "--seconds-between-status-checks", "1"))
    assert "failed: PBS says: job held, too many failed attempts to run" in output
    assert len(lines(tmp_path / "deleted")) == 3


@pytest.mark.slow
def test_ctrl_c_under_slurm_cancels_every_job(tmp_path):
    environment = mock_slurm(tmp_path / "queue", [("PENDING|Priority", None, None)] * 12, accounting=False)
    run = start(tmp_path, "slurm", 12, environment)
    until(lambda: lines(tmp_path / "queue/submitted") or run.poll() is not None)
    run.send_signal(signal.SIGINT)  # with a backlog of submissions
    output = output_of(run)
    *by_number, by_name = lines(tmp_path / "queue/cancelled")
    submitted = range(1, len(lines(tmp_path / "queue/submitted")) + 1)
    assert sorted(map(int, " ".join(by_number).split())) == list(submitted), output
    assert by_name.startswith("--name thermolearn_")


@pytest.mark.slow
@pytest.mark.parametrize(("profile", "slow"), [("pbs", "qstat"), ("sge", "qstat"), ("pbs", "qsub")])
def test_ctrl_c_cancels_every_job_whatever_command_it_meets(profile, slow, tmp_path):
    jobs, deleted, waiting = (tmp_path / name for name in ("jobs", "deleted", "waiting"))
    pause = {"qsub": ":", "qstat": ":"}
    pause[slow] = f"if [ $(wc -l <{jobs}) -eq 12 ]; then touch {waiting}; sleep 2; fi"
    commands = {
        "qsub": f"echo $$ >>{jobs}; {pause['qsub']}; echo $$",
        "qstat": f"{pause['qstat']}; exit 1",
        "qdel": f'printf "%s\\n" "$@" >>{deleted}',
    }
    environment = install(tmp_path / "queue", commands)
    run = start(tmp_path, profile, 12, environment, "--seconds-between-status-checks", "1")
    until(lambda: waiting.exists() or run.poll() is not None)
    os.killpg(run.pid, signal.SIGINT)  # as a terminal does
    output = output_of(run)
    assert len(lines(jobs)) == 12
    assert sorted(lines(deleted)) == sorted(lines(jobs)), output
    assert "Traceback" not in output


@pytest.mark.slow
def test_a_run_that_stops_on_an_error_cancels_its_jobs(tmp_path):
    jobs, deleted = tmp_path / "jobs", tmp_path / "deleted"
    commands = {"qsub": f"echo $$ | tee -a {jobs}", "qdel": f'printf "%s\\n" "$@" >>{deleted}'}
    flags = ["--cluster-generic-status-cmd", "false", "--seconds-between-status-checks", "1"]
    output = output_of(start(tmp_path, "pbs", 3, install(tmp_path / "queue", commands), *flags))
    assert sorted(lines(deleted)) == sorted(lines(jobs)) != [], output
