"""Which files a run makes again, and the dates that it sets back. No Snakemake is needed for either."""

import os
import time
from pathlib import Path

import pytest

from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.rules.workload import Workload
from thermolearn.pipeline.store import manifests
from thermolearn.pipeline.store.files import write_text

STUDY = {"algorithms": "hebbian", "k": 1, "nu": 1, "exact_heat": False, "figures": ["final_error"]}


def workload():
    return Workload(config.check({"studies": {"a": STUDY, "b": STUDY | {"nu": 2}}}))


@pytest.fixture
def finished(tmp_path, monkeypatch):
    """A folder with real shards, and with a placeholder and a manifest for each table, figure and report."""
    monkeypatch.chdir(tmp_path)
    jobs.compute_here(workload().plan)
    done = workload()
    inputs = {request: done.shards_of(request.study) for request in done.requests.to_gather}
    inputs |= {request: done.tables_drawn(request) for request in done.requests.to_draw}
    inputs |= {request: done.files_of_studies((".nc", ".png")) for request in done.requests.to_report}
    for request, read in inputs.items():
        for file in (request.path, *request.files()):
            write_text(Path(file), file)
        manifests.write(Path(request.path), map(Path, read), map(Path, request.files()), {})
    return done


def outdated(forced=lambda file: False):
    """The folders of the outdated files: a stage's, a study's, its figures', or the report's."""
    folders = {Path(file).parent for file in workload().outdated(forced) if ".requests" not in file}
    return {
        folder.name if "cells" in folder.parts else str(folder.relative_to("results")) for folder in folders
    }


def test_a_change_reaches_all_that_follows_from_it_and_nothing_else(finished):
    assert outdated() == set()
    assert outdated(lambda file: file == "results/a/figures/final_error.png") == {"a/figures", "."}
    shard = Path(finished.shards_of("a")[0])
    first_stage = {"steady_state", "excess_heat", "a", "a/figures", "."}
    assert outdated(lambda file: file.endswith(f"steady_state/{shard.name}")) == first_stage

    table = Path("results/b/efficiency.csv")
    table.write_text("edited")
    assert outdated() == {"b", "b/figures", "."}
    table.write_text(str(table))
    request = Path(finished.requests.to_draw[1].path)
    request.unlink()
    assert outdated() == {"b/figures", "."}
    request.touch()
    shard.unlink()
    assert outdated() == {"a", "a/figures", "."}


def test_only_our_own_future_dates_are_set_back(finished):
    past, foreign = Path("results/a/efficiency.nc"), Path("results/a/notes.txt")
    foreign.touch()
    files, tomorrow = (
        [path for path in Path("results").rglob("*") if path.is_file()],
        int(time.time()) + 86400,
    )
    for path in files:
        os.utime(path, (0, 0) if path == past else (tomorrow, tomorrow))
    workload().reset_future_dates()
    ahead = {path for path in files if path.stat().st_mtime == tomorrow}
    assert foreign in ahead and past.stat().st_mtime == 0
    assert not [path for path in ahead if path.suffix in (".nc", ".png") or path.parent.name == "specs"]
    assert not {Path(request.path) for request in finished.requests.by_owner.values()} & ahead
