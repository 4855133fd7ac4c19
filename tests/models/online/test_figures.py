"""Every figure that a study is offered can be drawn from its tables, whatever the shape of its axes."""

import numpy as np
import pytest

from study_runner import draw_all
from thermolearn.plotting.axes import grid, key, legend
from thermolearn.plotting.style import GREY, INK

LONG = {"from": 0.05, "to": 20, "points": 100, "scale": "log"}
MARGIN = {"name": "_$m$", "formula": "z < b", "parameters": {"b": [0, 0.5, 1, 2]}}
SHAPES = {
    "one cell": {"k": 1, "nu": 0, "t": 1, "stochastic_readout": True, "simulate": {"n": 20}},
    "a hundred k": {"algorithms": "adatron", "k": LONG, "nu": 4, "drift": 0.1},
    "map": {"k": [0.001, 0.1, 1, 10], "nu": [0, 1, 2.95, 5], "flip": [0, 0.1]},
    "parameter": {"algorithms": ["perceptron", MARGIN], "k": 1, "nu": [0.5, 1, 2, 3], "t": [0, 1]},
    "annealed runs": {
        "k": 1,
        "nu": [1, 9],
        "anneal": 1,
        "t": [0, 1, 2],
        "simulate": {"n": [20, 40], "runs": 3},
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_fitting_figures_show_data(shape):
    figures = draw_all(SHAPES[shape])
    assert ("efficiency_map" in figures) == (shape in ("map", "parameter"))
    for name, figure in figures.items():
        own = [line for ax in figure.axes for line in ax.lines if line.get_color() not in (INK, GREY)]
        meshes = [mesh for mesh in figure.axes[0].collections if name == "efficiency_map"]
        assert meshes or any(np.isfinite(line.get_xydata()).all(axis=1).any() for line in own), name
        assert figure.axes[0].get_ylabel(), name


def test_a_runaway_is_continued_and_each_algorithm_keeps_its_colour():
    study = {"k": 0.1, "nu": {"from": 1, "to": 6, "points": 11}, "figures": ["final_error"]}
    lines = [
        draw_all(study | {"algorithms": names})["final_error"].axes[0].lines
        for names in ("adatron", ["hebb", "adatron"])
    ]
    steady, away = lines[0]
    assert np.isfinite(np.fmax(steady.get_ydata(), away.get_ydata())).all()
    assert steady.get_color() == away.get_color() == lines[1][1].get_color() != lines[1][0].get_color()


def test_curves_with_equal_labels_keep_their_entries():
    _, (ax,) = grid(1)
    ax.plot([0, 1], label="−0.49")
    ax.plot([1, 0], label="−0.49")
    legend(ax, [key("flag"), key("flag")])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["−0.49", "−0.49", "flag"]
