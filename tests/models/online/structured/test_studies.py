"""Studies with a spectrum or a file of inputs: their tables, remarks, figures and claim."""

import json
import os
import runpy
from itertools import product

import numpy as np
import pytest

import thermolearn as tl
from claim_checks import row, verdict
from closure_only import steady_state, time_course
from shown import curve, cut_off, panels, words
from study_runner import build, drawn, figures_of, study_of, tables_of
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import data_store
from thermolearn.pipeline.store.files import write_text
from thermolearn.pipeline.store.planner import Plan
from thermolearn.report.flags import flags
from workflow_runner import ROOT

SPIKED = [0.1] * 9 + [9.1]
ROWS = np.random.default_rng(0).integers(0, [3, 9, 17, 5], (30, 4))
CELL = {"algorithms": "perceptron", "k": 1, "nu": 0.5, "t": [0, 1, 3], "exact_heat": False}


def with_file(folder, name="rows.csv", rows=ROWS, **keys):
    labelled = np.column_stack([np.arange(len(rows)) ** 2 % 7, rows])
    np.savetxt(folder / name, labelled, "%d", ",", header="digit,a,b,c,d", comments="")
    return study_of(CELL | {"simulate": {"inputs": name, "label": "digit", "runs": 3} | keys}, [folder])


def test_the_figure_and_the_report_show_where_the_papers_bound_fails():
    keys = {"algorithms": "hebbian", "k": 0.01, "nu": [0.001, 0.01, 10], "spectrum": SPIKED}
    tables, figures = drawn(keys)
    assert set(figures) == {"final_error", "final_efficiency", "information_bound"}
    cells, figure = tables["efficiency"].squeeze(), figures["information_bound"]
    curve(panels(figure, "I_G"), cells.nu, cells.information / cells.weight_information)
    curve(panels(figure, "I_G"), cells.nu, cells.information_bound / cells.weight_information)
    curve(panels(figure, "efficiency"), cells.nu, cells.efficiency)
    assert cells.efficiency.max() > 1 and "I > I_G" in words(figures["final_efficiency"])
    [flag] = flags(tables["efficiency"])
    assert (flag.count, flag.total) == ((cells.information > cells.weight_information).sum(), 3) == (2, 3)


def test_a_study_with_a_spectrum_equals_the_library():
    study = study_of(CELL | {"spectrum": [3, 0.5], "simulate": {"n": 20, "runs": 2}})
    tables, given = tables_of(study), {"algorithm": "perceptron", "k": 1, "nu": 0.5, "t": CELL["t"]}
    runs = tl.simulate(**given, n=20, runs=2, seed=1, spectrum=[0.5, 3])
    np.testing.assert_array_equal(tables["simulation"].error.squeeze(), runs.error)
    theory = time_course(**given, spectrum=[0.5, 3])
    np.testing.assert_array_equal(tables["ensemble"].error_theory.squeeze(), theory.error)
    assert "N·d ≫ 1" in study.remarks[0]


def test_a_file_gives_the_runs_and_the_theory_for_its_own_spectrum(tmp_path):
    study = with_file(tmp_path, centre=True, scale=True)
    tables, given = tables_of(study), {"algorithm": "perceptron", "k": 1, "nu": 0.5, "t": CELL["t"]}
    runs = tl.simulate(**given, runs=3, seed=1, inputs=ROWS, centre=True, scale=True)
    np.testing.assert_array_equal(tables["simulation"].Q.squeeze(), runs.Q)
    spectrum = np.linalg.svd(ROWS - ROWS.mean(axis=0), compute_uv=False) ** 2
    theory = time_course(**given, spectrum=spectrum / spectrum.mean())
    np.testing.assert_allclose(tables["ensemble"].error_theory.squeeze(), theory.error, rtol=1e-8)

    reading, warning = study.remarks
    assert "30 patterns of 4 entries" in reading and "labels are not used" in reading
    assert "only a guide" in warning and "7.5 rows a weight" in warning
    assert study.input_files == (tmp_path / "rows.csv",)
    figures = figures_of(study, tables)
    figure = figures["error_course"]
    curve(figure.axes, theory.t, theory.error)
    assert "only a guide" in words(figure)
    assert "random teacher" in figure.panels[0].get_ylabel().replace("\n", " ")
    assert "generalisation" not in words(figure) and not cut_off(figure)
    assert all(table.labelled_by == "random teacher" for table in tables.values())
    assert all("random teacher" in words(one) for one in figures.values())


def test_cells_follow_a_files_content_and_not_its_name_or_date(tmp_path):
    def computed(study):
        return {stage.name for stage, _ in build(study, tmp_path / "results")[1].to_compute}

    everything = {"structured_end", "structured_course", "simulation"}
    assert computed(with_file(tmp_path)) == everything
    os.utime(tmp_path / "rows.csv", (0, 0))
    assert computed(with_file(tmp_path, "other name.txt")) == set()
    assert computed(with_file(tmp_path, rows=ROWS + np.eye(30, 4, dtype=int))) == everything


def test_a_job_on_another_node_needs_the_store_alone(tmp_path):
    layout, study = Layout(tmp_path / "results"), with_file(tmp_path)
    due = Plan(layout, study.tables_of_cells).to_compute
    data_store.copy_in(layout, [spec.settings for _, spec in due])
    (tmp_path / "rows.csv").unlink()
    assert len(due) == 3
    for stage, spec in due:
        write_text(layout.spec(spec.name), spec.text)
        jobs.compute_shard(layout, stage, spec)
    assert not Plan(layout, study.tables_of_cells).to_compute


@pytest.mark.parametrize(
    ("keys", "simulate", "message"),
    [
        ({"spectrum": {"from": 1, "to": 2, "points": 3}}, {}, "no list of eigenvalues"),
        ({"spectrum": [1, 2]}, {"inputs": "binary"}, "cannot have a spectrum"),
        ({"spectrum": SPIKED}, {"n": [15, 100]}, "multiple of their number"),
        ({"spectrum": [1, 2]}, {"inputs": "rows.npy"}, "spectrum of their own"),
        ({"stochastic_readout": True}, {"inputs": "rows.npy"}, "stochastic_readout is for isotropic"),
        ({}, {"inputs": "rows.npy", "n": 100}, "has 4 columns"),
        ({}, {"inputs": "zeros.npy"}, "only zeros"),
        ({}, {"inputs": "gausian"}, "Did you mean 'gaussian'"),
        ({}, {"inputs": "gone.csv"}, "inputs = 'gone.csv' is not there"),
        ({}, {"centre": True}, "centre acts on rows"),
        ({}, {"label": "digit"}, "label describes a file"),
    ],
    ids=str,
)
def test_what_cannot_be_built_is_refused(keys, simulate, message, tmp_path):
    np.save(tmp_path / "rows.npy", ROWS)
    np.save(tmp_path / "zeros.npy", 0 * ROWS)
    with pytest.raises(tl.InputError, match=message):
        study_of(CELL | keys | {"simulate": simulate}, [tmp_path])


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        *product(
            ["best_algorithm", "best_schedule", "equal_error", "batch", "bridge"], ["spectrum", "Q0", "R0"]
        ),
        ("bridge", "temperature"),
    ],
)
def test_the_other_kinds_of_study_take_none_of_these_keys(kind, key):
    with pytest.raises(tl.InputError, match=f"unknown.*{key}|{key}.*unknown"):
        study_of({"kind": kind, key: 0.5})


def test_a_spectrum_speaks_neither_for_nor_against_the_papers_other_claims():
    table = steady_state(["hebbian", "perceptron"], [1], [1, 4], spectrum=[0.2, 1.8])
    assert "sets participation" in row("errors_fall", table)["note"]


@pytest.mark.slow
def test_the_claim_fails_on_wrong_models():
    def tables(spectrum):
        keys = {"algorithms": ["hebbian", "perceptron"], "k": 0, "nu": 1, "temperature": 0, "Q0": 1}
        keys, simulate = keys | {"exact_heat": False}, {"n": 400, "runs": 8, "t": 100}
        found = tables_of(study_of(keys | {"spectrum": spectrum, "t": [1e4, 1e6], "simulate": simulate}))
        return found["course"], found["ensemble"]

    (course, runs), (uniform, uniform_runs) = tables([0.2, 1.8]), tables([1, 1])
    assert verdict("non_uniform_inputs", course, runs) == "reproduced"
    assert "not at hand" in row("non_uniform_inputs", course, runs)["note"]
    assert verdict("non_uniform_inputs", uniform, uniform_runs) == "not tested"
    # A theory that ignores the spectrum, a simulator that does, and the two algorithms mistaken.
    blind = uniform.assign_attrs(settings=json.dumps({"spectrum": [0.2, 1.8]}))
    swapped = course.assign_coords(algorithm=["perceptron", "hebbian"])
    for wrong in (blind, runs), (course, runs.assign(error=uniform_runs.error.variable)), (swapped, runs):
        assert verdict("non_uniform_inputs", *wrong) == "not reproduced"


@pytest.mark.slow
def test_the_digits_example(tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)
    runs = runpy.run_path(ROOT / "config/examples/digits_random_teacher.py")["runs"]
    assert (runs.n, runs.input_rows) == (64, 1797) and abs(runs.error - runs.error_theory).max() < 0.04
    assert (tmp_path / "results/random_teacher/figures/error_course.png").is_file()
