"""After each fault the results equal an undisturbed run's, and no finished shard is computed again."""

import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time

import netCDF4
import pytest
import xarray as xr

from workflow_runner import Project

pytestmark = pytest.mark.slow

ONLINE = {
    "k": [0.1, 1],
    "nu": [1, 4],
    "exact_heat": False,
    "t": [0, 1],
    "simulate": {"n": 64, "runs": 2},
    "figures": ["final_error"],
}
# Each length claims more seconds than a shard may hold, so it gets a shard of its own.
SWINGS = {"a": {"kind": "pendulum", "length": [10, 11, 12, 13]}}


def toy(folder):
    project = Project(folder, snakefile="tests/pipeline/toy/Snakefile")
    project.write(SWINGS)
    return project


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = toy(tmp_path_factory.mktemp("undisturbed"))
    assert project.run(cores=2) == {"period": 4}
    return project


@pytest.fixture
def finished(undisturbed, tmp_path):
    """A copy of the finished results, with new dates and without .snakemake/."""
    project = toy(tmp_path)
    shutil.copytree(undisturbed.results, project.results, copy_function=shutil.copy)
    return project


def assert_whole(project, undisturbed):
    xr.testing.assert_identical(project.table("a", "period"), undisturbed.table("a", "period"))


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_interruptions_at_random_moments(tmp_path):
    calm, project, rng = Project(tmp_path / "calm"), Project(tmp_path / "shaken"), random.Random(7)
    calm.run({"a": ONLINE}, cores=2)
    project.write({"a": ONLINE})
    for stored, signum in enumerate(
        [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGINT, signal.SIGKILL]
    ):
        before, process = project.shards(), project.start()
        wait_for(
            lambda stored=stored: (project.results / ".lock").exists() and len(project.shards()) >= stored,
            process,
        )
        time.sleep(rng.uniform(0, 3))
        os.killpg(process.pid, signum)
        process.communicate(timeout=120)
        assert len(before.items() - project.shards().items()) <= 1
    before, process = project.shards(), project.start()
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0, output
    assert len(before.items() - project.shards().items()) <= 1
    for table in ("efficiency", "course", "simulation"):
        xr.testing.assert_identical(project.table("a", table), calm.table("a", table))
    for file in ("a/figures/final_error.png", "a/efficiency.csv", "claims.csv"):
        assert (project.results / file).read_bytes() == (calm.results / file).read_bytes()


def in_own_mounts(project, script):
    """Run a shell script, with `run` for the workflow, where it may mount on the results folder."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this system cannot give a process its own mounts")
    project.results.mkdir(exist_ok=True)
    script = f"run() {{ {shlex.join(project.command())} 2>&1; }}; set -e; {script}"
    done = subprocess.run(
        [*unshare, "bash", "-c", script],
        cwd=project.folder,
        env=project.environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_full_disk(tmp_path, undisturbed):
    project = toy(tmp_path)
    size = next(iter(undisturbed.shards())).stat().st_size * 3 // 1024 + 32
    output = in_own_mounts(
        project, f"mount -t tmpfs -o size={size}k none results; if run; then exit 1; fi; cp -a results kept"
    )
    assert "Free some space" in output
    assert "Traceback" not in output
    project.results.rmdir()
    (tmp_path / "kept").rename(project.results)
    stored = len(project.shards())
    assert 0 < stored < 4
    assert project.run() == {"period": 4 - stored}
    assert_whole(project, undisturbed)


def test_a_full_disk_under_snakemakes_own_files(finished, undisturbed):
    finished.write({"a": SWINGS["a"] | {"length": [10, 11]}})
    script = (
        "mkdir -p .snakemake/backups; mount -t tmpfs -o size=4k none .snakemake/backups; "
        "if run; then exit 1; fi"
    )
    output = in_own_mounts(finished, script)
    assert "Free some space" in output
    assert "Traceback" not in output
    assert_whole(finished, undisturbed)


def test_a_read_only_folder(finished, undisturbed):
    finished.write({"a": SWINGS["a"] | {"length": [1, 10]}})
    script = "mount --bind results results; mount -o remount,bind,ro results; if run; then exit 1; fi"
    output = in_own_mounts(finished, script)
    assert "cannot write to results" in output
    assert "Traceback" not in output
    assert_whole(finished, undisturbed)


def test_truncated_corrupted_and_deleted_shards(finished, undisturbed):
    truncated, corrupted, deleted, without_manifest = sorted(finished.shards())
    truncated.write_bytes(truncated.read_bytes()[:-100])
    content = bytearray(corrupted.read_bytes())
    content[content.index(xr.load_dataset(corrupted).duration.values.tobytes()[:8])] ^= 1
    corrupted.write_bytes(content)
    corrupted.with_suffix(".json").unlink()
    deleted.unlink()
    without_manifest.with_suffix(".json").write_text("{")
    assert finished.run() == {"period": 3}
    assert f"{truncated.name} is damaged" in finished.output
    assert_whole(finished, undisturbed)
    assert finished.run() == {}
    assert "Nothing to be done" in finished.output


def test_damage_along_a_chain_of_stages(tmp_path):
    project = Project(tmp_path)
    project.run({"a": {"k": 1, "nu": 1, "exact_heat": False, "figures": []}})
    expected = project.table("a", "efficiency")
    next(project.results.glob("cells/*/excess_heat/*.nc")).unlink()
    assert project.run() == {"excess_heat": 3}
    next(project.results.glob("cells/*/steady_state/*.nc")).write_text("damaged")
    assert project.run() == {}
    next(project.results.glob("cells/*/excess_heat/*.nc")).write_text("damaged")
    assert project.run() == {"steady_state": 3, "excess_heat": 3}
    xr.testing.assert_identical(project.table("a", "efficiency"), expected)


def test_a_second_run_and_a_config_edit_while_jobs_wait(tmp_path, undisturbed):
    first, elsewhere = toy(tmp_path / "first"), toy(tmp_path / "elsewhere")
    elsewhere.config.write_text(
        first.config.read_text().replace("results: results", f"results: {first.results}")
    )
    process = first.start()
    wait_for(first.shards, process)
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        for second in (toy(first.folder), elsewhere):
            second.run(fails=True)
            assert f"another run (process {process.pid}" in second.output
            assert "Traceback" not in second.output
        first.config.write_text("studies: {a: {kind: pendulum, length: [")
    finally:
        os.killpg(process.pid, signal.SIGCONT)
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    assert_whole(first, undisturbed)


def test_a_notebook_holds_results_open(finished, undisturbed):
    with (
        xr.open_dataset(finished.results / "a/period.nc") as held,
        netCDF4.Dataset(next(iter(finished.shards()))),
    ):
        assert finished.run({"a": SWINGS["a"] | {"length": [1, 10, 11, 12, 13]}}) == {"period": 1}
        xr.testing.assert_identical(held.load(), undisturbed.table("a", "period"))
    assert finished.table("a", "period").sizes["length"] == 5


def test_a_copied_or_moved_folder_computes_nothing(finished, undisturbed):
    assert finished.run() == {}
    finished.results = finished.results.rename(finished.folder / "moved away")
    assert finished.run(SWINGS) == {}
    assert_whole(finished, undisturbed)


@pytest.mark.parametrize("file", ["a/period.nc", "cells/*/period/*.nc"])
def test_a_newer_format_is_refused_by_name(finished, file):
    path = next(finished.results.glob(file))
    with netCDF4.Dataset(path, "a") as stored:
        stored.format_version = 99
    content = path.read_bytes()
    finished.run(None, "--forceall", fails=True)
    assert f"{path.name} has format version 99" in finished.output
    assert path.read_bytes() == content


@pytest.mark.parametrize(("cache", "jobs"), [("cold", 8), ("/proc/read-only", 2)])
def test_many_jobs_start_on_an_unready_numba_cache(tmp_path, cache, jobs):
    call = "tl.steady_state('adatron', 1, 1, exact_heat=False)"
    code = f"import thermolearn as tl; print({call}.efficiency_closure.item())"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
    processes = [
        subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE)
        for _ in range(jobs)
    ]
    values = [float(process.communicate(timeout=600)[0]) for process in processes]
    assert values == pytest.approx([0.158854012855] * jobs)
    assert bool(list(tmp_path.rglob("*.nbi"))) == (cache == "cold")
