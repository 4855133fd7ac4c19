"""The config's style and view, and the job that draws only what has changed."""

import json

import pytest

from study_runner import build, study_of
from thermolearn import InputError
from thermolearn.core.errors import StoreError
from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import draw
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.requests import figure_request
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.style import Style
from workflow_runner import Project

STUDY = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "exact_heat": False, "figures": ["final_error"]}
OWN = {"name": "m", "formula": "z < b", "parameters": {"b": 1}}


def test_a_studys_style_adds_to_the_configs():
    top = {"width": "3.4", "formats": "SVG", "rc": {"font.family": "serif", "axes.grid": True}}
    studies = {"a": STUDY, "b": STUDY | {"style": {"width": 7, "rc": {"axes.grid": False}}}}
    a, b = (one.figure_style for one in config.check({"style": top, "studies": studies}).studies.values())
    assert a == Style(3.4, formats=("svg",), rc=top["rc"])
    assert b == Style(7, formats=("svg",), rc={"font.family": "serif", "axes.grid": False})


@pytest.mark.slow
def test_only_figures_whose_tables_or_style_changed_are_drawn(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        StyledFigure, "rendered", lambda _, formats: drawn.extend(formats) or dict.fromkeys(formats, b"x")
    )

    def run(**keys):
        study = study_of(STUDY | {"style": {"formats": "png"}} | keys)
        build(study, tmp_path)
        request = figure_request(Layout(tmp_path), "study", study)
        drawn.clear()
        draw.run(json.loads(request.text)["content"], request.folder, [request.folder / "efficiency.nc"])
        assert len(list(request.folder.glob(".drawn/*"))) == len(request.outputs)
        assert all((request.folder / name).is_file() for name in request.outputs)
        return list(drawn)

    assert run() == ["png"]
    (tmp_path / "study/figures/final_error.png").unlink()
    assert run() == []
    assert run(figures=["final_error", "final_efficiency"]) == ["png"]
    assert run(style={"formats": "svg"}) == ["svg"]
    for change in (
        {"style": {"formats": "png", "width": 3}},
        {"nu": [1, 3]},
        {"view": {"select": {"nu": 1}}},
    ):
        run()
        assert run(**change) == ["png"], change


def test_two_processes_draw_the_same_files_as_one_and_pass_on_an_error(tmp_path, monkeypatch):
    study = study_of(STUDY | {"figures": ["final_error", "final_efficiency"], "style": {"formats": "png"}})
    build(study, tmp_path)
    table = tmp_path / "study/efficiency.nc"
    content = json.loads(figure_request(Layout(tmp_path), "study", study).text)["content"]

    def run(processes, folder):
        monkeypatch.setenv("THERMOLEARN_THREADS", processes)
        draw.run(content, tmp_path / folder, [table])
        return {path.name: path.read_bytes() for path in (tmp_path / folder).glob("figures/*")}

    alone = run("1", "alone")
    assert len(alone) == 2 and run("2", "shared") == alone
    table.write_bytes(b"damaged")
    with pytest.raises(StoreError, match=r"efficiency\.nc is damaged"):
        run("2", "failed")


def test_labels_colours_and_style_are_no_part_of_a_cell(tmp_path):
    build(study_of(STUDY | {"algorithms": [OWN]}), tmp_path)
    looks = {"label": "$b = 1$", "colour": "tab:red", "parameter_labels": {"b": r"$\beta$"}}
    study = study_of(STUDY | {"algorithms": [OWN | looks], "style": {"width": 3}, "view": {"x": "nu"}})
    assert not Plan(Layout(tmp_path), study.tables_of_cells).to_compute


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"style": {"width": 86}}, "style.width: width = 86 is out of range"),
        ({"style": {"formats": ["pdf", "jpg"]}}, "formats = 'jpg' is unknown"),
        ({"style": {"cmap": "magmaa"}}, "cmap = 'magmaa' is unknown. Did you mean 'magma'"),
        ({"style": {"rc": {"font.famly": "serif"}}}, "Did you mean 'font.family'"),
        ({"style": {"rc": {"lines.linewidth": "thick"}}}, "lines.linewidth = 'thick' cannot be used"),
        ({"style": {"rc": {"figure.figsize": [3, 2]}}}, "Use width"),
        ({"view": {"x": "flip"}}, "view: x = 'flip' is no axis"),
        ({"view": {"x": "nu", "curves": "nu"}}, "two different axes"),
        ({"view": {"select": {"nu": [1, 5]}}}, "nu = 5 is not on that axis"),
        ({"algorithms": [OWN | {"label": r"$\kapa$"}]}, "cannot be typeset.*kapa"),
        ({"algorithms": [OWN | {"label": "$\beta$"}]}, "single quotes"),
        ({"algorithms": [OWN | {"colour": None}]}, "colour = .* in quotes"),
        ({"algorithms": [OWN | {"parameter_labels": {"c": "x"}}]}, "formula's parameters: b"),
        ({"algorithms": [{"name": "mine", "label": "x"}]}, "'formula' is missing"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        study_of(STUDY | keys)


@pytest.mark.slow
def test_a_change_of_style_only_redraws_and_personal_settings_change_nothing(tmp_path):
    project, figures = Project(tmp_path), tmp_path / "results/a/figures"
    project.run({"a": STUDY})
    first = {path.name: path.read_bytes() for path in figures.iterdir()}
    assert set(first) == {"final_error.pdf", "final_error.png"}

    (tmp_path / "matplotlibrc").write_text("font.size: 30\naxes.grid: True\nsavefig.bbox: tight\n")
    project.environment |= {"MPLBACKEND": "not_installed"}
    assert project.run({"a": STUDY | {"style": {"formats": "svg", "cmap": "magma"}}}) == {}
    assert [path.name for path in figures.iterdir()] == ["final_error.svg"]
    page = (project.results / "report.html").read_text(encoding="utf-8")
    assert "data:image/png" in page and "final_error.svg" in page and "final_error.pdf" not in page

    assert project.run({"a": STUDY}) == {}
    assert {path.name: path.read_bytes() for path in figures.iterdir()} == first
