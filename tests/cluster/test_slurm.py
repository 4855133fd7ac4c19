"""The shipped profile on a real one-node SLURM."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import xarray as xr

from workflow_runner import ROOT, Project

PROGRAMS = ["sbatch", "slurmctld", "slurmd", "munged", "mungekey", "ip", "unshare", "nsenter"]
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
# Without accounting, sacct knows no jobs.
POLLING = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
STUDIES = {
    "small": {
        "algorithms": "hebbian",
        "k": 1,
        "nu": [1, 2],
        "simulate": {"n": 100, "runs": 2, "t": 1},
        "figures": [],
    }
}


def obstacle():
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        return f"no SLURM here: {', '.join(missing)} not found (on Debian: slurm-wlm munge iproute2)"
    if os.geteuid() or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        return "no SLURM can be started here: its private namespaces need root"
    return ""


OBSTACLE = obstacle()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the cluster did not get there in time"
        time.sleep(0.3)
    return value


class Cluster:
    def __init__(self, pid):
        spaces = {"net": "net", "mount": "mnt", "pid": "pid_for_children"}
        self.enter = ["nsenter", *(f"--{flag}=/proc/{pid}/ns/{name}" for flag, name in spaces.items())]

    def ask(self, *command):
        return subprocess.run([*self.enter, *command], capture_output=True, text=True).stdout

    def jobs(self):
        """State, CPUs and memory by job number."""
        rows = self.ask("squeue", "--noheader", "--states=all", "--format=%i %T %C %m").splitlines()
        return {int(number): rest for number, *rest in map(str.split, rows)}


@pytest.fixture
def cluster():
    with tempfile.TemporaryDirectory() as state:  # short, since it holds a socket
        daemons = subprocess.Popen([*UNSHARE, "sh", Path(__file__).with_name("one_node.sh"), state])
        try:
            until(lambda: Path(state, "started").exists() or daemons.poll() is not None)
            assert daemons.poll() is None
            cluster = Cluster(daemons.pid)
            until(lambda: "idle" in cluster.ask("sinfo", "--noheader", "--format=%T"), 40)
            yield cluster
        finally:
            daemons.kill()
            daemons.wait()


# Where it must be skipped it is in the quick selection too, so that plain `pytest` says why.
@pytest.mark.skipif(bool(OBSTACLE), reason=OBSTACLE)
@pytest.mark.parametrize("_", [pytest.param("slow", marks=pytest.mark.slow), *["quick"] * bool(OBSTACLE)])
def test_slurm_gives_the_local_results_despite_a_broken_config_and_a_lost_job(_, cluster, tmp_path):
    remote = Project(tmp_path / "remote", results='mes "résultats" $HOME')
    remote.write(STUDIES)
    flags = ["--profile", str(ROOT / "profiles/slurm"), *POLLING, "--seconds-between-status-checks", "1"]
    run = remote.start(*flags, prefix=[*cluster.enter, f"--wd={remote.folder}"])
    try:
        until(lambda: cluster.jobs() or run.poll() is not None)
        remote.config.write_text("results: elsewhere\nstudies: [broken")
        cluster.ask("scancel", "1")
        cluster.ask("scontrol", "update", "PartitionName=main", "State=UP")
        output = run.communicate(timeout=400)[0]
    finally:
        run.kill()
    logs = "".join(path.read_text() for path in remote.folder.glob(".snakemake/slurm_logs/**/*.log"))
    assert run.returncode == 0, output + logs

    # All shards went as one submission of one CPU, and again with twice the memory.
    jobs = cluster.jobs()
    assert len(remote.shards()) > 1
    assert [job[:2] for _, job in sorted(jobs.items())] == [["CANCELLED", "1"], ["COMPLETED", "1"]]
    assert int(jobs[2][2].rstrip("M")) == 2 * int(jobs[1][2].rstrip("M"))
    assert {path.name for path in remote.folder.iterdir()} == {
        ".snakemake",
        "config.yaml",
        remote.results.name,
    }

    local = Project(tmp_path / "local")
    local.run(STUDIES, cores=2)
    for table in ("efficiency", "simulation"):
        xr.testing.assert_identical(remote.table("small", table), local.table("small", table))
