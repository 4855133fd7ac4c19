"""The profiles for the cluster-generic plugin, against a mock scheduler."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mock_commands import install, until
from thermolearn.core.errors import ThermolearnError
from thermolearn.pipeline.cluster import generic
from workflow_runner import ROOT, Project


def status(profile, tmp_path, **commands):
    script = ROOT / "profiles" / profile / "status.sh"
    answer = subprocess.run([script, "42"], env=install(tmp_path, commands), capture_output=True, text=True)
    assert answer.returncode == 0
    return answer.stdout.strip()


def fails(message):
    return f"echo '{message}' >&2; exit 1"


def record(state, more=""):
    return f"printf 'Job Id: 42.server\\n    job_state = {state}\\n    {more}\\n'"


NO_HISTORY = f'if [ "$1" = -x ]; then {fails("qstat: PBS is not configured to maintain job history")}; fi; '


@pytest.mark.parametrize(
    ("qstat", "expected"),
    [
        (record("Q"), "running"),
        (record("R"), "running"),
        (record("E", "Exit_status = 0"), "running"),
        (record("F", "Exit_status = 0"), "success"),
        (record("F", "Exit_status = -29"), "failed"),
        (record("F"), "failed"),  # deleted before it started
        (NO_HISTORY + record("R"), "running"),
        (NO_HISTORY + fails("qstat: Unknown Job Id 42.server"), "success"),
        (fails("qstat: cannot connect to server"), "running"),
    ],
)
def test_pbs_status(qstat, expected, tmp_path):
    assert status("pbs", tmp_path, qstat=qstat) == expected


def listing(number, state):
    return f"printf 'job-ID prior name user state\\n-----\\n  {number} 0.5 thermolear anna {state} 01/02\\n'"


def account(*ends):
    return "; ".join(f"printf '====\\nfailed  {failed}\\nexit_status  {code}\\n'" for failed, code in ends)


@pytest.mark.parametrize(
    ("qstat", "qacct", "expected"),
    [
        (listing(42, "qw"), account((0, 1)), "running"),
        (listing(42, "r"), "", "running"),
        (listing(420, "r"), account((0, 0)), "success"),
        ("", account((0, 1)), "failed"),
        ("", account(("37 : qmaster enforced h_rt limit", 0)), "failed"),
        ("", account((0, 1), (0, 0)), "success"),
        ("", fails("error: job id 42 not found"), "success"),
        (fails("error: commlib error"), "", "running"),
    ],
)
def test_sge_status(qstat, qacct, expected, tmp_path):
    assert status("sge", tmp_path, qstat=qstat, qacct=qacct) == expected


def test_an_sge_job_in_an_error_state_is_deleted(tmp_path):
    qdel = f'echo "deleted job $1" | tee {tmp_path}/deleted'
    assert status("sge", tmp_path, qstat=listing(42, "Eqw"), qdel=qdel) == "failed"
    assert (tmp_path / "deleted").read_text() == "deleted job 42\n"


@pytest.fixture
def asking(tmp_path, monkeypatch):
    def asking(profile, **commands):
        monkeypatch.setenv("PATH", install(tmp_path, commands)["PATH"])
        return generic.StatusCommand(shlex.quote(str(ROOT / "profiles" / profile / "status.sh")), {})

    return asking


@pytest.mark.parametrize(
    ("profile", "qstat", "reason"),
    [
        ("pbs", record("Q", "comment = Can Never Run: no n\\n\\tode"), "state Q, Can Never Run: no node"),
        ("pbs", record("H", "Hold_Types = u"), "state H"),
        ("pbs", record("R", "comment = Job run at noon"), ""),
        ("sge", listing(42, "hqw"), "state hqw, which qstat -j explains"),
        ("sge", listing(42, "r"), ""),
    ],
)
def test_a_waiting_job_has_a_reason(asking, profile, qstat, reason):
    assert asking(profile, qstat=qstat).ask("42") == ("running", reason)


@pytest.mark.parametrize("profile", ["pbs", "sge"])
def test_a_scheduler_that_is_down_ends_the_run_at_last(asking, profile, monkeypatch):
    command = asking(profile, qstat=fails("cannot connect"))
    assert {command.ask("42") for _ in range(2)} == {("running", "no answer from qstat: cannot connect")}
    monkeypatch.setattr(generic, "MAX_SILENT_SECONDS", 0)
    with pytest.raises(ThermolearnError, match="no answer from qstat"):
        command.ask("42")


def test_a_killed_job_is_noticed_with_no_status_command(tmp_path, monkeypatch):
    monkeypatch.setattr(generic, "_TOUCH_SECONDS", 0.02)
    heartbeat = generic.Heartbeat(file := tmp_path / "it's alive")
    assert heartbeat.ask()[1].startswith("not started")
    with subprocess.Popen(["sh", "-c", f"{heartbeat.command} && read line"], stdin=subprocess.PIPE) as job:
        until(file.exists)
        first = file.stat().st_mtime_ns
        until(lambda: file.stat().st_mtime_ns != first)
        assert heartbeat.ask() == ("running", "")
        job.kill()
    monkeypatch.setattr(generic, "MAX_UNTOUCHED_SECONDS", 0.2)
    until(lambda: heartbeat.ask()[0] == "failed", 20)


REQUESTS = {
    "pbs": r"select=1:ncpus=1:mem=(\d+)mb -l walltime=(\d+):00$",
    "sge": r"mem_free=(\d+)M -l h_rt=0:(\d+):0$",
    "generic": r"^1 (\d+) (\d+)$",
}


@pytest.mark.slow
@pytest.mark.parametrize("profile", REQUESTS)
def test_a_study_runs_through_the_profile(profile, tmp_path):
    project = Project(tmp_path / "a study", snakefile="tests/pipeline/toy/Snakefile", results="Zoé's results")
    queue = tmp_path / "queue"
    mock = shlex.join([sys.executable, str(Path(__file__).with_name("mock_queue.py")), profile, str(queue)])
    commands = {name: f'{mock} {name} "$@"' for name in ("qsub", "qstat", "qacct", "qdel")}
    project.environment |= install(queue, commands)
    flags = ["--profile", str(ROOT / "profiles" / profile), "--seconds-between-status-checks", "1"]
    if profile == "generic":
        # With no status command a job that never starts is waited for, so this queue is past its first.
        (queue / "1.json").touch()
        flags += [
            "--cluster-generic-submit-cmd",
            "qsub -terse {threads} {resources.mem_mb} {resources.runtime}",
        ]

    assert project.run({"clock": {"kind": "pendulum", "length": [6, 7]}}, *flags) == {"period": 2}
    period = 2 * np.pi * np.sqrt(np.array([6, 7]) / 9.81)
    np.testing.assert_allclose(project.table("clock", "period").duration.sel(swings=1), period)

    jobs = [json.loads(text) for path in sorted(queue.glob("*.json")) if (text := path.read_text())]
    asked = [re.search(REQUESTS[profile], " ".join(job["arguments"]).removeprefix("-terse ")) for job in jobs]
    assert len(project.shards()) == 2
    assert [job["status"] for job in jobs] == ([0] if profile == "generic" else [137, 0])
    for attempt, request in enumerate(asked):
        assert [int(n) for n in request.groups()] == [int(n) * 2**attempt for n in asked[0].groups()]


@pytest.mark.slow
def test_the_default_run_is_tens_of_small_submissions(tmp_path):
    project = Project(tmp_path)
    project.config.write_text("seed: 1")
    project.run(None, "-n", "--profile", str(ROOT / "profiles/pbs"))
    groups = project.output.count("Group job short")
    alone = len(re.findall(r"^rule \w+:\n +input: \S*cells/specs", project.output, re.MULTILINE))
    shards = int(re.findall(r"^spec +(\d+)$", project.output, re.MULTILINE)[0])
    assert 0 < groups + alone < min(100, shards / 3)
    requests = re.findall(r"^ +rule \w+:\n(?: {8}.*\n)*? +resources: .*?\bmem_mb=(\d+)", project.output, re.M)
    assert len(requests) >= shards - alone
    assert max(map(int, requests)) <= 4000


@pytest.mark.slow
def test_a_path_that_cannot_reach_a_node_is_refused_before_any_work(tmp_path):
    project = Project(tmp_path, results="Zoé's $5")
    flags = ["--profile", str(ROOT / "profiles/generic"), "--cluster-generic-submit-cmd", "false"]
    project.run({"small": {"k": 1, "nu": 1}}, *flags, fails=True)
    assert "has an apostrophe together with" in project.output
    assert "Traceback" not in project.output
    assert not project.results.exists()
