"""What a run shows, and the workers that do its jobs."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from folders import ROOT
from thermolearn.pipeline.screen import progress
from thermolearn.pipeline.screen.progress import Progress
from workflow_runner import Project

SWINGS = {"kind": "pendulum", "length": [10, 11, 12]}  # a shard for each length


def toy(folder, first_line="pass"):
    """The pendulum, with a line of the test's own at the start of its stage."""
    shutil.copytree(ROOT / "tests/pipeline/toy/pendulum", folder / "pendulum")
    science, heading = folder / "pendulum/science.py", "def period(planet, length, swings):\n"
    science.write_text(science.read_text().replace(heading, f"{heading}    {first_line}\n"))
    snakefile = (ROOT / "tests/pipeline/toy/Snakefile").read_text().replace("../../..", str(ROOT))
    (folder / "Snakefile").write_text(snakefile)
    return Project(folder, snakefile=folder / "Snakefile")


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_progress_goes_by_cost_and_learns_the_machines_pace(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    shown = Progress({1: 10, 2: 10, 3: 20}, cores=1, stream=io.StringIO())
    assert shown.state() == (0, "0 of 3 jobs, about 40 s left")
    shown.started(1)
    now[0] = 22
    shown.finished(1)
    assert shown.state() == (0.25, "1 of 3 jobs, about 60 s left")
    shown.close()


@pytest.mark.parametrize("stream", [Screen, io.StringIO])
def test_a_bar_leaves_its_line_clean_and_a_file_gets_plain_lines(stream, monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    shown = Progress({1: 5}, cores=1, stream=(stream := stream()))
    deadline = time.monotonic() + 30
    while "left" not in stream.getvalue() and time.monotonic() < deadline:
        time.sleep(0.01)
    shown.close()
    if stream.isatty():
        assert re.fullmatch(r"[^\n]*5 s left *\r +\r", stream.getvalue())
    else:
        assert set(stream.getvalue().splitlines()) == {"thermolearn: 0% done, 0 of 1 jobs, about 5 s left"}


@pytest.mark.slow
def test_a_small_study_ends_with_a_summary_and_an_idle_run_needs_no_snakemake(tmp_path):
    project = Project(tmp_path)
    project.run(
        {"a": {"algorithms": "adatron", "k": 0.01, "nu": [1, 5, 6], "exact_heat": False, "figures": []}}
    )
    ending = ["flagged cells: 2 runaway", f"report: {project.results / 'report.html'}"]
    assert all(words in project.output for words in ["finished in", "studies: a", *ending])
    assert len(project.output.splitlines()) <= 30 and "jobid" not in project.output
    assert "claims:" not in project.output
    assert "claims_and_report" in project.rules_run()

    code = "import sys, thermolearn.cli as c; print(c.main(['run', '-c1']), 'snakemake' in sys.modules)"
    idle = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=project.environment, capture_output=True, text=True
    )
    assert idle.stdout == "0 False\n"
    assert all(
        words in idle.stderr for words in ["3 cells reused, 0 to compute", "Nothing to be done", *ending]
    )
    for flag in ("-n", "-p"):
        project.run(None, flag, "--forcerun", "claims_and_report")
        assert "rule claims_and_report:" in project.output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise ArithmeticError('the string broke')", "ArithmeticError: the string broke"),
        ("os._exit(9)", "the job's process was killed or crashed"),
    ],
)
def test_a_failed_job_shows_its_cause_its_study_and_its_log(tmp_path, fault, cause):
    project = toy(tmp_path, f"if 11 in length: {fault}")
    assert project.run({"swing": SWINGS}, "--keep-going", fails=True) == {"period": 2}
    assert f"period of the study swing failed: {cause}" in project.output
    assert cause in (tmp_path / re.search("its log: (.*)", project.output)[1]).read_text()
    assert "Traceback" not in project.output and len(project.output.splitlines()) <= 12


@pytest.mark.slow
def test_ctrl_c_ends_the_workers_and_blames_no_job(tmp_path):
    project = toy(tmp_path, "import time; os.mkdir(f'{os.getpid()}.busy'); time.sleep(60)")
    project.write({"a": SWINGS})
    run = project.start()
    while not (busy := list(tmp_path.glob("*.busy"))) and run.poll() is None:
        time.sleep(0.1)
    os.killpg(run.pid, signal.SIGINT)
    output = run.communicate(timeout=50)[0]
    assert "the run stopped" in output and "failed" not in output and "Traceback" not in output
    assert not psutil.pid_exists(int(busy[0].stem))


@pytest.mark.slow
def test_one_worker_does_many_jobs_and_ends_with_the_run(tmp_path):
    project = toy(tmp_path, "print(os.getpid())")
    project.run({"a": SWINGS})
    (process, *others) = [json.loads(log.read_text()) for log in project.results.glob("logs/period/*.log")]
    assert others == [process] * 2
    assert not psutil.pid_exists(process)


@pytest.mark.slow
def test_a_worker_computes_for_one_model(tmp_path):
    project = toy(tmp_path, "import sys; print(*sys.modules)")
    project.run({"a": SWINGS, "b": {"kind": "single_weight", "nu": 1, "figures": []}})
    loaded = [log.read_text().split() for log in project.results.glob("logs/period/*.log")]
    assert len(loaded) == 3 and all("pendulum.science" in modules for modules in loaded)
    assert not any("thermolearn.models.single_weight.science" in modules for modules in loaded)


@pytest.mark.slow
def test_a_worker_computes_nothing_once_the_code_is_edited(tmp_path):
    edit = "open(__file__, 'a').write('GRAVITY[\"earth\"] = 1\\n')"
    project = toy(tmp_path, edit)
    assert project.run({"a": SWINGS}, fails=True) == {"period": 1}
    assert "the code was edited after this run started" in project.output
