"""The store's copies of users' data: jobs read them, and `check` and `prune` look after them."""

import json
import shutil

import numpy as np
import pytest

from study_runner import build, study_of
from thermolearn.cli import main
from thermolearn.core.errors import StoreError
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import data_store
from thermolearn.pipeline.store.files import write_text
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.requests import gather_request
from workflow_runner import Project

KEYS = {"kind": "patterns", "file": "a.csv", "list_domains": False}


@pytest.fixture
def layout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("0.123,5\n3,4\n")
    (tmp_path / "config.yaml").write_text(json.dumps({"studies": {"study": KEYS}}))
    return Layout(tmp_path / "results")


def copies(layout):
    return [np.load(path).tolist() for path in layout.cells.glob("data/*.npy")]


def test_a_job_needs_the_store_alone_and_checks_its_copy(layout, tmp_path):
    study = study_of(KEYS)
    [(stage, spec)] = Plan(layout, study.tables_of_cells).to_compute
    assert "0.123" not in spec.text + gather_request(layout, "study", study).text
    data_store.copy_in(layout, [spec.settings])
    write_text(layout.spec(spec.name), spec.text)
    (tmp_path / "a.csv").unlink()
    job = layout, stage, spec
    jobs.compute_shard(*job)
    assert not Plan(layout, study.tables_of_cells).to_compute

    np.save(next(layout.cells.glob("data/*")), [[0.123, 5], [3, 7]])
    with pytest.raises(StoreError, match="is missing or damaged"):
        jobs.compute_shard(*job)


@pytest.mark.parametrize("end", [0, 20, -1])
def test_check_finds_a_damaged_copy_and_a_run_mends_it(layout, capsys, end):
    study = study_of(KEYS)
    build(study, layout.root)
    path = next(layout.cells.glob("data/*"))
    path.write_bytes(path.read_bytes()[:end])
    assert main(["check"]) == 1
    assert f"{path.name} is damaged" in capsys.readouterr().out
    data_store.copy_in(layout, [study.tables[0].settings])
    assert main(["check"]) == 0


def test_prune_keeps_a_copy_for_as_long_as_a_study_reads_it(layout, tmp_path):
    build(study_of(KEYS), layout.root, "earlier")
    (tmp_path / "a.csv").write_text("0.9,5\n3,4\n")
    build(study_of(KEYS), layout.root)
    assert main(["prune", "--yes"]) == 0
    assert len(copies(layout)) == 2
    shutil.rmtree(layout.root / "earlier")
    assert main(["prune", "--yes"]) == 0
    assert copies(layout) == [[[0.9, 5], [3, 4]]]


@pytest.mark.slow
def test_the_run_and_the_report_say_how_the_file_was_read(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "a.csv").write_text("<b>\n0.4,-1,rock\n-2,0.7,mine\n")
    studies = {"a": KEYS | {"label": 3, "figures": []}}
    project.run(studies, "-n")
    assert not (project.results / "cells").exists()
    project.run(studies)
    assert project.output.count("thermolearn: a: a.csv: 2 patterns of 2 entries; no header") == 1
    assert "skipped: line 1 (&#39;&lt;b&gt;&#39;)" in (project.results / "report.html").read_text()

    (tmp_path / "b.csv").write_text("x;y;class\n0,40;-1;1\n-2;0,7;0\n")
    assert project.run({"a": studies["a"] | {"file": "b.csv"}}) == {}
    assert "b.csv: 2 patterns of 2 entries; header on line 1" in (project.results / "report.html").read_text()
