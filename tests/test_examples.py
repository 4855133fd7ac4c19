"""Every file in config/examples/ is valid as it stands, and runs at a small size with its figures."""

import numpy as np
import pytest

from study_runner import figures_of
from thermolearn.pipeline.config import config, config_file
from thermolearn.plotting.view import evenly_spaced
from workflow_runner import ROOT, Project

FOLDER = ROOT / "config/examples"
EXAMPLES = sorted(FOLDER.glob("*.yaml"))
MOST = {"points": 5, "runs": 6, "segments": 4, "n": 300}


def shrunk(value, key=None):
    """With short ranges and lists, few runs and small networks. The shape of each axis stays."""
    if key == "n" and isinstance(value, dict):
        return [100, MOST["n"]]
    if key == "students" and isinstance(value, dict):
        return [2, 3]
    if key == "file":
        return str(FOLDER / value)
    if isinstance(value, dict):
        return {name: shrunk(item, name) for name, item in value.items()}
    if isinstance(value, list):
        items = [shrunk(item, key) for item in value]
        return evenly_spaced(items, 3) if key == "duration" else items
    return min(int(float(value)), MOST[key]) if key in MOST else value


def small_studies():
    return {
        f"{path.stem}_{name}": shrunk(study)
        for path in EXAMPLES
        for name, study in config_file.read(path)["studies"].items()
    }


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_valid_and_says_how_to_run_it(path):
    assert f"--configfile config/examples/{path.name}" in path.read_text(encoding="utf-8")
    for study in config.load([path]).studies.values():
        assert study.chosen_figures and study.description


def test_the_examples_can_share_a_results_folder():
    names = [name for path in EXAMPLES for name in config.load([path]).studies]
    assert len(names) == len(set(names)) > 0 and not set(names) & set(config.load().studies)


@pytest.mark.slow
def test_the_examples_run_with_their_figures(tmp_path):
    """The files hold what the figure functions draw from the tables; each model's tests check those."""
    project, studies = Project(tmp_path), small_studies()
    project.run(studies, cores=2)
    for name, study in config.check({"studies": studies}).studies.items():
        tables = {table.name: project.table(name, table.name) for table in study.tables}
        for figure, expected in figures_of(study, tables).items():
            for suffix, content in expected.rendered(["png", "pdf"]).items():
                stored = (project.results / name / f"figures/{figure}.{suffix}").read_bytes()
                assert stored == content, f"{name}/{figure}.{suffix}"
        if (runs := tables.get("ensemble")) is not None and "error_theory" in runs:
            # Six runs give a rough standard error, so it is pooled over the study.
            misses = runs.error - runs.error_theory
            assert np.sqrt((misses**2).mean(skipna=False) / (runs.error_se**2).mean()) < 2.5, name
        if "optimum" in tables:
            found = tables["optimum"].status.isin(["best_found", "on_edge"])
            assert found.any() and abs(tables["optimum"].error_reached - found.error).max() < 1e-6, name
