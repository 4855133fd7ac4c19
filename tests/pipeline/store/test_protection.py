"""No input is lost, no date matters, damage is mended, and whatever changes the folder takes the lock."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from thermolearn.core.errors import InputError
from thermolearn.pipeline.config import config
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import protection
from thermolearn.pipeline.store.files import lock_results, write_text
from thermolearn.pipeline.store.requests import Requests
from workflow_runner import Project

STUDY = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "exact_heat": False, "figures": ["final_error"]}


def start(file):
    loaded = config.load([Path(file)])
    layout = Layout(Path(loaded.results))
    requests = Requests.of(layout, loaded)
    write_text(requests.to_gather[0].requests_folder / "outputs.txt", "course.csv")
    protection.refuse_overlap(loaded.input_files, protection.touched_by_a_run(layout, requests.all))


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    "place", ["claims.csv", "a/efficiency.csv", "a/course.csv", "logs/gather_a.log", ".lock-holder"]
)
def test_a_config_in_the_way_is_refused(tmp_path, monkeypatch, place, linked):
    monkeypatch.chdir(tmp_path)
    text = "{results: ., studies: {a: {k: 1, nu: 1}}}"
    for harmless in ("a/config.yaml", "logs/config.yaml", "cells/config.yaml"):
        write_text(Path(harmless), text)
        start(harmless)
    write_text(Path(place), text)
    Path("link").symlink_to(place)
    with pytest.raises(InputError, match="is an input, and would be overwritten or removed"):
        start("link" if linked else place)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("first"))
    project.run({"a": STUDY})
    return project


@pytest.fixture
def project(first_run, tmp_path):
    shutil.copytree(first_run.folder, tmp_path, dirs_exist_ok=True)
    return Project(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix}


@pytest.mark.slow
def test_dates_do_not_matter(project):
    rng = random.Random(3)
    for path in sorted(project.results.rglob("*")):
        ahead = "cells" in path.parts or rng.random() < 0.5
        os.utime(path, (date := time.time() + 1e6 * rng.uniform(1, 9) * (1 if ahead else -1), date))
    shutil.rmtree(project.folder / ".snakemake")
    assert project.run() == {}
    assert "Nothing to be done" in project.output
    next(project.results.glob("cells/*/excess_heat/*.nc")).unlink()
    assert project.run({"a": STUDY | {"nu": [1, 2, 3], "figures": []}}) == {
        "steady_state": 1,
        "excess_heat": 3,
    }
    assert project.table("a", "efficiency").sizes["nu"] == 3
    assert "removing what is not asked for any more: results/a/figures/final_error.p" in project.output
    assert not list(project.results.rglob("*.png"))


@pytest.mark.slow
@pytest.mark.parametrize("files", [["a/efficiency.csv"], ["a/figures/final_error.png", "claims.csv"]])
def test_a_run_mends_damaged_outputs(project, files):
    whole = {path: path.read_bytes() for path in (project.results / file for file in files)}
    for path, content in whole.items():
        path.write_bytes(content[:-9])
    for copy in project.results.glob("a/.drawn/*"):
        copy.write_bytes(copy.read_bytes()[9:])
    assert project.run() == {}
    for path, content in whole.items():
        assert path.read_bytes() == content
        assert f"{path.name} is damaged" in project.output


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    ["--delete-all-output", "--delete-temp-output", "--touch", "-f results/a/figures/final_error.png"],
)
def test_whatever_changes_the_folder_takes_the_lock(project, flags):
    before = contents(project.results)
    lock = lock_results(project.results)
    project.run(None, *flags.split(), fails=True)
    lock.release()
    assert "another run" in project.output
    assert contents(project.results) == before


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--delete-all-output"]])
def test_a_data_file_in_the_way_is_refused(tmp_path, flags):
    project = Project(tmp_path, results=".")
    write_text(file := tmp_path / "iris/patterns.csv", text := "1,2\n3,-1\n-2,1\n")
    project.run({"iris": {"kind": "patterns", "file": "iris/patterns.csv"}}, *flags, fails=True)
    assert "patterns.csv is an input" in project.output
    assert file.read_text() == text


@pytest.mark.slow
def test_one_study_with_a_forced_rule_of_its_own_renews_the_report(project):
    project.write({"a": STUDY, "b": STUDY | {"nu": 7}})
    assert project.run(None, "--forcerun", "figures_a", "--", "study_a") == {}
    assert {"figures_a", "claims_and_report"} <= project.rules_run()
