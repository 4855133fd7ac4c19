"""Only changed cells recompute: real Snakemake runs, with the stored cells counted."""

import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import thermolearn as tl
from workflow_runner import Project

STUDY = {
    "algorithms": ["hebbian", "adatron"],
    "k": [0.1, 1],
    "nu": [1, 4],
    "exact_heat": False,
    "figures": [],
}
TIMED = STUDY | {"t": [0, 0.5, 1], "simulate": {"n": 64, "runs": 2}}


def theory(cells):
    return {"steady_state": cells, "excess_heat": cells}


def everything(cells, runs):
    return theory(cells) | {"time_course": cells, "simulation": runs}


def assert_same_numbers(stored, computed):
    xr.testing.assert_equal(stored, computed.transpose(*stored.Q.dims))


@pytest.mark.core
def test_a_first_run_meets_the_contract_and_a_second_computes_nothing(tmp_path):
    project = Project(tmp_path, results="ré s'\"$HOME")
    name = 'it\'s "é" $x'
    by_default = {key: value for key, value in TIMED.items() if key != "exact_heat"}
    computed = project.run({name: by_default | {"figures": ["final_error"]}})
    assert computed == everything(8, 16) | {"exact_heat": 8 + 8}  # in the end, and over time

    grid = STUDY["algorithms"], STUDY["k"], STUDY["nu"]
    expected = {
        "efficiency": tl.steady_state(*grid),
        "course": tl.time_course(*grid, TIMED["t"]),
        "simulation": tl.simulate(*grid, TIMED["t"], n=64, runs=2, seed=1),
    }
    for (table, computed), inner in zip(expected.items(), [(), ("t",), ("run", "t")], strict=True):
        stored = project.table(name, table)
        assert stored.Q.dims == ("algorithm", "k", "nu", *inner)
        assert_same_numbers(stored, computed)
        assert all({"long_name", "units"} <= set(variable.attrs) for variable in stored.variables.values())
        assert {"thermolearn_version", "library_versions", "settings", "code_fingerprint"} <= set(
            stored.attrs
        )
        assert stored.format_version == 2
    assert project.table(name, "efficiency").nu_critical.dims == ("algorithm", "k")
    rows = pd.read_csv(project.results / name / "efficiency.csv")
    np.testing.assert_allclose(rows.efficiency, expected["efficiency"].efficiency.values.ravel(), rtol=1e-13)
    assert (project.results / name / "figures/final_error.pdf").read_bytes().startswith(b"%PDF")

    assert project.run() == {}
    assert "Nothing to be done" in project.output
    assert "all stages: 56 cells reused" in project.output

    project.run(None, "-n", "--forcerun", "steady_state")
    for rule in ("excess_heat:", "gather_", "figures_", "claims_and_report:"):
        assert f"rule {rule}" in project.output
    assert "rule simulation:" not in project.output

    reordered = {"figures": "final_error", "simulate": {"runs": 2.0, "n": "6.4e1"}, "t": [1, 0, "5e-1"]}
    reordered |= {"nu": [4, 1.0, 1], "k": ["1e0", 0.1], "algorithms": ["AdaTron", "Hebb"]}
    project.config.write_text(json.dumps({"studies": {name: reordered}, "results": project.results.name}))
    assert project.run() == {}
    assert "Nothing to be done" in project.output


def test_only_new_cells_are_computed_and_steps_equal_one_go(tmp_path):
    steps, once = Project(tmp_path / "steps"), Project(tmp_path / "once")
    small = TIMED | {"algorithms": ["adatron"], "k": 1, "nu": 4, "simulate": {"n": 64, "runs": 1}}
    assert steps.run({"a": small}) == everything(1, 1)
    assert steps.run({"a": small | {"simulate": TIMED["simulate"]}}) == {"simulation": 1}
    assert steps.run({"a": TIMED}) == everything(7, 14)
    once.run({"a": TIMED}, cores=2)
    for table in ("efficiency", "course", "simulation"):
        xr.testing.assert_identical(steps.table("a", table), once.table("a", table))


@pytest.mark.slow
def test_each_kind_of_edit_to_a_grid(tmp_path):
    project = Project(tmp_path)
    study = STUDY | {"nu": {"from": 0.01, "to": 100, "points": 33, "scale": "log"}}
    assert project.run({"a": study}) == theory(2 * 2 * 33)
    study["nu"]["points"] = 65
    assert project.run({"a": study}) == theory(2 * 2 * 32)
    study["k"] = [0.1, 1, 7]
    assert project.run({"a": study}) == theory(2 * 65)
    study["algorithms"] = ["hebbian", "adatron", "perceptron"]
    assert project.run({"a": study}) == theory(3 * 65)
    assert project.run({"a": study | {"k": [0.1, 7]}}) == {}
    assert project.table("a", "efficiency").sizes["k"] == 2
    shutil.rmtree(tmp_path / ".snakemake")
    assert project.run({"a": study}) == {}
    assert project.table("a", "efficiency").sizes["k"] == 3
    assert project.run({"a": study, "b": STUDY | {"nu": [1, 4]}, "c": STUDY | {"nu": 4}}) == theory(4)


@pytest.mark.slow
def test_editing_a_formula_recomputes_that_algorithm_alone(tmp_path):
    def study(name, formula):
        own = {"name": name, "formula": formula, "parameters": {"b": [0, 0.5]}}
        return {"a": STUDY | {"algorithms": ["perceptron", own], "figures": ["final_error"]}}

    project = Project(tmp_path)
    assert project.run(study("mine", "z < b")) == theory(4 + 8)
    assert project.run(study('my "$é$", 1', "(z<b)")) == {}
    assert project.run(study('my "$é$", 1', "z < b + 2")) == theory(8)
    own = tl.Algorithm.from_formula("z < b + 2", 'my "$é$", 1', b=[0, 0.5])
    computed = tl.steady_state(["perceptron", own], [0.1, 1], [1, 4], exact_heat=False)
    assert_same_numbers(project.table("a", "efficiency"), computed)
    assert set(pd.read_csv(project.results / "a/efficiency.csv").algorithm) == {"perceptron", own.name}


@pytest.mark.slow
def test_edits_to_the_code(tmp_path):
    project = Project(tmp_path, own_code=True)
    project.run({"a": TIMED | {"figures": ["final_error"]}})

    project.edit("models/online/theory/motion.py", "import math\n", "import math  # A comment.\n")
    project.edit("learning/algorithm.py", "The name is only a label.", "Other words.")
    rules = project.source / "workflow/rules/online.smk"
    rules.write_text(rules.read_text().replace("2>&1", "2>&1; true"))
    for path in (*project.source.rglob("*"), project.config):
        os.utime(path)
    assert project.run() == {}
    assert "Nothing to be done" in project.output

    project.edit("plotting/theme.py", '"lines.markersize": 3.5', '"lines.markersize": 7')
    picture = (project.results / "a/figures/final_error.png").read_bytes()
    assert project.run() == {}
    assert project.rules_run() == {"request", "figures_a", "claims_and_report", "all"}
    assert (project.results / "a/figures/final_error.png").read_bytes() != picture

    heat = project.table("a", "efficiency").excess_heat_closure
    project.edit(
        "models/online/theory/outputs.py", "by_cell(cells.start.v, v)) / 2", "by_cell(cells.start.v, v))"
    )
    assert project.run() == {"excess_heat": 8, "time_course": 8}
    assert not project.table("a", "efficiency").excess_heat_closure.equals(heat)

    # Compiled code in another file than its caller: Numba's own cache would miss this edit.
    shutil.rmtree(tmp_path / ".snakemake")
    project.edit("models/online/theory/averages.py", "return m_hebbian, 0.0, 1.0", "return 0.0, 0.0, 1.0")
    project.edit("learning/algorithm.py", '"hebbian": "1"', '"hebbian": "0"')
    assert project.run() == everything(8, 16)
    assert (project.table("a", "efficiency").R.sel(algorithm="hebbian") == 0).all()
    assert abs(project.table("a", "simulation").heat.sel(algorithm="hebbian")).max() < 2


@pytest.mark.slow
def test_a_stage_with_other_axes_gets_the_same_reuse(tmp_path):
    project = Project(tmp_path, snakefile="tests/pipeline/toy/Snakefile")
    project.environment |= {"OPENBLAS_NUM_THREADS": "8", "THERMOLEARN_THREADS": "8"}
    study = {"kind": "pendulum", "length": [1, 2]}
    assert project.run({"a": study}) == {"period": 2}
    assert project.run({"a": study | {"planet": ["mars", "earth"], "length": [2, 1, 3]}, "b": study}) == {
        "period": 4
    }
    table = project.table("a", "period")
    assert table.threads == "1 1"  # a job keeps to its declared thread, and so does BLAS
    gravity = xr.DataArray([9.81, 3.71], {"planet": ["earth", "mars"]})
    expected = table.swings * 2 * np.pi * np.sqrt(table.length / gravity)
    xr.testing.assert_allclose(table.duration, expected.transpose("planet", "length", "swings"))


@pytest.mark.slow
def test_a_file_as_the_only_target_is_mended_and_follows_the_config(tmp_path):
    project, table = Project(tmp_path), "results/a/efficiency.csv"
    project.run({"a": STUDY})
    whole = (tmp_path / table).read_text()
    (tmp_path / table).write_text(whole[:-9])
    project.run(None, table)
    assert (tmp_path / table).read_text() == whole
    shutil.rmtree(tmp_path / ".snakemake")
    assert project.run({"a": STUDY | {"k": 1}}, table) == {}
    assert set(pd.read_csv(tmp_path / table).k) == {1}


@pytest.mark.slow
def test_forcing_and_dropping(tmp_path):
    project = Project(tmp_path)
    project.run({"a": TIMED | {"figures": ["final_error"]}})
    assert project.run(None, "--forcerun", "steady_state") == theory(8)
    assert {"gather_a", "figures_a", "claims_and_report"} <= project.rules_run()
    assert project.run(None, "--forceall") == everything(8, 16)
    assert project.run({"a": STUDY}) == {}
    assert {path.name for path in (project.results / "a").rglob("*.*")} == {"efficiency.nc", "efficiency.csv"}
