"""The shipped profile on a real SLURM, with two nodes and accounting."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import xarray as xr

from mock_commands import install, until
from thermolearn.pipeline.cluster import slurm
from workflow_runner import ROOT, Project

PROGRAMS = ["sbatch", "slurmctld", "slurmd", "slurmdbd", "mariadbd", "munged", "ip", "unshare", "nsenter"]
PACKAGES = "slurm-wlm slurmdbd mariadb-server munge iproute2"
UNSHARE = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
STUDIES = {
    "small": {
        "algorithms": "hebbian",
        "k": 1,
        "nu": [1, 2],
        "simulate": {"n": 100, "runs": 2, "t": 1},
        "exact_heat": False,  # so that there are three submissions
        "figures": [],
    }
}


def obstacle():
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        return f"no SLURM here: {', '.join(missing)} not found (on Debian: {PACKAGES})"
    if os.geteuid() or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        return "no SLURM can be started here: its private namespaces need root"
    return ""


OBSTACLE = obstacle()


class Cluster:
    def __init__(self, pid):
        spaces = {"net": "net", "mount": "mnt", "pid": "pid_for_children"}
        self.enter = ["nsenter", *(f"--{flag}=/proc/{pid}/ns/{name}" for flag, name in spaces.items())]
        self.environment = dict(os.environ)

    def ask(self, *command):
        done = subprocess.run([*self.enter, *command], env=self.environment, capture_output=True, text=True)
        return done.stdout

    def queued(self):
        return self.ask("squeue", "--noheader", "--format=%i").split()

    def accounts(self):
        """State, CPUs, memory and node of each job, in the order of submission."""
        fields = "--format=State,ReqCPUS,ReqMem,NodeList"
        return [row.split("|") for row in self.ask("sacct", "-X", "-n", "--parsable2", fields).splitlines()]


@pytest.fixture
def cluster():
    with tempfile.TemporaryDirectory() as state:  # short, since it holds a socket
        daemons = subprocess.Popen([*UNSHARE, "sh", Path(__file__).with_name("two_nodes.sh"), state])
        try:
            until(lambda: Path(state, "started").exists() or daemons.poll() is not None)
            assert daemons.poll() is None
            cluster = Cluster(daemons.pid)
            until(lambda: cluster.ask("sinfo", "--noheader", "--format=%D %T") == "2 idle\n", 40)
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
    flags = ["--profile", str(ROOT / "profiles/slurm"), "--group-components", "short=1"]
    flags += ["--slurm-init-seconds-before-status-checks", "1"]
    run = remote.start(*flags, prefix=[*cluster.enter, f"--wd={remote.folder}"])
    try:
        until(lambda: len(cluster.queued()) == 3 or run.poll() is not None)
        remote.config.write_text("results: elsewhere\nstudies: [broken")
        cluster.ask("scancel", "1")
        until(lambda: "4" in cluster.queued() or run.poll() is not None)
        cluster.ask("scontrol", "update", "PartitionName=main", "State=UP")
        output = run.communicate(timeout=400)[0]
    finally:
        run.kill()
    logs = "".join(path.read_text() for path in remote.folder.glob(".snakemake/slurm_logs/**/*.log"))
    assert run.returncode == 0, output + logs
    assert "SLURM job 1 is CANCELLED" in output

    # Both nodes computed shards of the study, and the cancelled one went again with twice the memory.
    until(lambda: "RUNNING" not in str(cluster.accounts()))
    states, cpus, memory, nodes = zip(*cluster.accounts(), strict=True)
    assert states == ("CANCELLED by 0", "COMPLETED", "COMPLETED", "COMPLETED")
    assert set(cpus) == {"1"}
    assert int(memory[3].rstrip("M")) == 2 * int(memory[0].rstrip("M"))
    assert set(nodes[1:]) == {"north", "south"}
    assert {path.name for path in remote.folder.iterdir()} == {
        ".snakemake",
        "config.yaml",
        remote.results.name,
    }

    local = Project(tmp_path / "local")
    local.run(STUDIES, cores=2)
    for table in ("efficiency", "simulation"):
        xr.testing.assert_identical(remote.table("small", table), local.table("small", table))


@pytest.mark.slow
@pytest.mark.skipif(bool(OBSTACLE), reason=OBSTACLE)
def test_real_ends_are_read_from_squeue_and_then_from_sacct(cluster, tmp_path, monkeypatch):
    def submit(*flags):
        common = ["--parsable", "--job-name=run", "--no-requeue", "--output=/dev/null", "--chdir=/"]
        return cluster.ask("sbatch", *common, *flags, "--wrap=sleep 300").strip()

    inside = {
        name: shlex.join([*cluster.enter, shutil.which(name)]) for name in ("squeue", "sacct", "scancel")
    }
    commands = install(tmp_path, {name: f'exec {command} "$@"' for name, command in inside.items()})
    misspelt = Project(tmp_path / "misspelt", snakefile="tests/pipeline/toy/Snakefile")
    misspelt.write({"clock": {"kind": "pendulum", "length": [6, 7]}})  # two shards, which make a group
    flags = ["--profile", str(ROOT / "profiles/slurm"), "--default-resources", "slurm_partition=mian"]
    run = misspelt.start(*flags, prefix=[*cluster.enter, f"--wd={misspelt.folder}"])
    output = run.communicate(timeout=120)[0]
    assert "invalid partition specified: mian" in output
    assert "no message" not in output

    monkeypatch.setenv("PATH", commands["PATH"])
    monkeypatch.setattr(slurm, "MAX_MISSED_POLLS", 1000)  # these polls come faster than accounting writes
    queue = slurm.Queue("run")
    cluster.ask("scontrol", "update", "PartitionName=main", "State=UP")
    lost, displaced = submit("--nodelist=north"), submit("--nodelist=south")
    until(lambda: cluster.ask("squeue", "--noheader", "--format=%T").split() == ["RUNNING"] * 2)
    assert queue.ends([lost, displaced]) == {}

    cluster.ask("scontrol", "create", "PartitionName=short", "Nodes=ALL", "MaxTime=10")
    either = submit("--partition=main,short", "--time=20")  # only main allows it, and its nodes are taken
    until(lambda: queue.ends([either]) or queue.waits[either] == "PartitionTimeLimit in main,short", 60)
    assert either in queue.waits

    cluster.ask("scontrol", "update", "NodeName=north", "State=DOWN", "Reason=test")
    urgent = submit("--partition=urgent", "--nodelist=south", "--time=5")
    too_long = submit("--partition=urgent", "--time=20")
    jobs = [lost, displaced, urgent, too_long, either]
    ends = {lost: "NODE_FAIL", displaced: "PREEMPTED", too_long: "PENDING for ever (PartitionTimeLimit)"}
    until(lambda: queue.ends(jobs) == ends, 60)
    assert queue.failed_nodes == {"north"}
    until(lambda: queue.ends(jobs) == ends and either not in queue.waits, 60)  # it starts once north is back

    queue.cancel_all()
    until(lambda: not cluster.ask("squeue", "--noheader", "--states=all"), 60)
    until(lambda: queue.ends(jobs) == ends | dict.fromkeys([urgent, too_long, either], "CANCELLED by 0"), 60)
