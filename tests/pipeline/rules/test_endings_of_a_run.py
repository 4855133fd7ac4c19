"""What a run leaves when it fails, is killed or is refused, and where it writes."""

import subprocess
import sys
import time

import psutil
import pytest

from folders import ROOT
from thermolearn.cli import configs
from thermolearn.pipeline.config.config import check_results
from thermolearn.pipeline.config.config_file import as_argument
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store.manifests import GATHER, MANIFEST
from workflow_runner import Project

SWINGS = {"kind": "pendulum", "length": 1}
ENDLESS = {"algorithms": "hebbian", "k": 1, "nu": 1, "exact_heat": False, "figures": []} | {
    "simulate": {"n": 100_000, "t": 100}
}
MODULE = """
module thermolearn:
    snakefile: config["snakefile"]
    config: {"studies": {"a": {"kind": "single_weight", "nu": config["nu"], "figures": []}}}

use rule * from thermolearn as thermolearn_*

rule mine:
    default_target: True
    input: "results/a/efficiency.csv"
    output: "mine.csv"
    shell: "cp {input} {output}"
"""


@pytest.mark.parametrize("name", ["2031_04_07", "0.10", "007", "1e3", "True", "run #2", "a: b", "[x]"])
def test_a_folder_on_the_command_line_keeps_its_name(tmp_path, name):
    (file := tmp_path / "a.yaml").write_text("studies: {a: {kind: single_weight, nu: 1}}")
    for entry in (f"results={name}", f"results='{name}'", as_argument("results", name)):
        assert configs.load([file], [entry]).results == name


def test_the_backup_of_the_report_cannot_leave_snakemakes_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(folder)
    assert check_results("../../results") == str(tmp_path.resolve() / "results")


@pytest.mark.slow
def test_a_failed_job_leaves_the_tables_and_figures_that_the_last_report_links_to(tmp_path):
    project = Project(tmp_path)
    study = {"kind": "single_weight", "algorithms": "hebbian", "nu": [1, 2]}
    project.run({"a": study})

    def files():
        return {path: path.read_bytes() for path in project.results.glob("a/**/[!.]*.*") if path.is_file()}

    before = files()
    assert {path.suffix for path in before} >= {".nc", ".csv", ".pdf", ".png"}

    # The figures' job cannot write its cache. Had it succeeded, it would have removed the PDF files.
    (cache := project.results / "a/.drawn").rename(tmp_path / "cache")
    cache.touch()
    project.run({"a": study | {"style": {"formats": ["svg", "png"]}}}, fails=True)
    assert "figures_a of the study a failed" in project.output and "estore" not in project.output
    assert files() == before and not (project.results / ".replaced").exists()

    # The tables' job fails at its very end, where it writes its manifest.
    (manifest := Layout(project.results).requests_of("a", GATHER) / MANIFEST).unlink()
    manifest.mkdir()
    project.run({"a": study | {"nu": [1]}}, fails=True)
    assert "gather_a of the study a failed" in project.output and files() == before


@pytest.mark.slow
def test_a_failed_run_leaves_the_last_report(tmp_path):
    project = Project(tmp_path, snakefile="tests/pipeline/toy/Snakefile")
    project.write({"a": SWINGS})
    project.results = tmp_path / "2031_04_07"
    flags = ["--config", "results=2031_04_07"]
    project.run(None, *flags)
    files = [project.results / name for name in ("report.html", "claims.csv", "flagged.csv")]
    before = [path.read_bytes() for path in files]

    # The report's job fails at its very end, where it enters the studies in the catalogue.
    (catalogue := project.results / ".catalogue").rename(tmp_path / "catalogue")
    catalogue.touch()
    project.write({"a": SWINGS | {"length": 2}})
    project.run(None, *flags, fails=True)
    assert "claims_and_report failed" in project.output
    assert [path.read_bytes() for path in files] == before
    assert not (project.results / ".replaced").exists()


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--set-threads", "simulation=2"]], ids=["worker", "alone"])
def test_a_busy_job_ends_when_its_run_is_killed(tmp_path, flags):
    def is_alive(process):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    project = Project(tmp_path)
    project.write({"a": ENDLESS})
    run, started = project.start(*flags, "--until", "simulation", cores=2), []
    try:
        while not any(project.results.glob("logs/simulation/*.log")):
            assert run.poll() is None, run.communicate()[0]
            time.sleep(0.1)
        time.sleep(3)
        started = psutil.Process(run.pid).children(recursive=True)
        assert any("compute" in process.cmdline() for process in started)
        run.kill()
        deadline = time.monotonic() + 30
        while any(map(is_alive, started)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    finally:
        for process in (run, *filter(is_alive, started)):
            process.kill()
        run.communicate()


@pytest.mark.slow
def test_immediate_submit_is_refused(tmp_path):
    project = Project(tmp_path, snakefile="tests/pipeline/toy/Snakefile")
    cluster = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", "false", "--jobs", "1"]
    project.run({"a": SWINGS}, *cluster, "--immediate-submit", "--notemp", fails=True)
    assert "--immediate-submit cannot be used" in project.output and not project.results.exists()


@pytest.mark.slow
def test_another_workflow_that_reads_one_table_follows_a_change_of_the_study(tmp_path):
    (tmp_path / "Snakefile").write_text(MODULE)
    for nu in ("1.25", "2.75"):
        command = ["--cores", "1", "--config", f"snakefile={ROOT / 'Snakefile'}", f"nu={nu}"]
        subprocess.run([sys.executable, "-m", "snakemake", *command], cwd=tmp_path, check=True)
        assert f",{nu}," in (tmp_path / "mine.csv").read_text()
