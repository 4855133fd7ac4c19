"""The optimisers' figures show their tables' values."""

import thermolearn as tl
from shown import colour_of, curve, curves, has_level, panels, words
from study_runner import drawn

SCHEDULES = {"best": "best found", "quench": "quench", "ramp": "linear ramp", "weak": "1 + kt"}


def test_best_algorithm():
    keys = {"kind": "best_algorithm", "formula": "a", "search": {"a": [0, 5]}, "k": 1, "error": [0.3, 0.4]}
    tables, figures = drawn(keys)
    figure, table = figures["best_algorithm"], tables["optimum"].squeeze()
    for name in ("formula", "hebbian", "kinouchi_caticha"):
        row = table.sel(algorithm=name)
        curve(panels(figure, r"efficiency $\tilde"), row.error, row.efficiency)
        curve(panels(figure, r"\eta^*"), row.error, row.efficiency / row.ceiling)
        line = curve(panels(figure, "path"), row.error, row.path_efficiency)
    assert line.colour == colour_of(figure, "Kinouchi")


def test_an_optimum_on_the_edge_is_drawn_and_marked():
    found = tl.best_algorithm("z < kappa", 0.1, [0.3, 0.4], {"kappa": [0, 4], "nu": [0.01, 30]})
    figure, row = tl.plot.best_algorithm(found), found.sel(algorithm="formula")
    drawn = curves(panels(figure, "path"), row.error, row.path_efficiency)
    assert [one.colour for one in drawn] == [colour_of(figure, text) for text in ("best found", "edge")]


def test_best_schedule():
    keys = {"algorithms": "hebbian", "k": 1, "duration": [2, 4], "error": 0.4, "segments": 2}
    tables, figures = drawn({"kind": "best_schedule"} | keys)
    course, efficiency = figures["best_schedule"], figures["schedule_efficiency"]
    for schedule, label in SCHEDULES.items():
        row = tables["schedules"].sel(schedule=schedule, duration=2).squeeze()
        assert curve(panels(course, "rate"), row.t, row.nu).colour == colour_of(course, label)
        curve(panels(course, "error"), row.t, row.error_course)
        curve(panels(course, "production"), row.t, row.production_course)
        row = tables["optimum"].sel(schedule=schedule).squeeze()
        curve(panels(efficiency, r"efficiency $\tilde"), row.duration, row.efficiency)
        curve(panels(efficiency, "path"), row.duration, row.path_efficiency)
    curve(panels(efficiency), row.duration, row.weak_efficiency)
    assert has_level(panels(course, "error"), 0.4)


def test_an_error_out_of_reach_is_said_on_the_figure():
    keys = {"algorithms": "perceptron", "k": 1, "duration": 0.01, "error": 0.1, "segments": 1, "nu_max": 1}
    tables, figures = drawn({"kind": "best_schedule"} | keys)
    reason = tables["optimum"].status.sel(schedule="best").item().replace("_", " ")
    assert reason != "best found" and all(reason in words(figure) for figure in figures.values())
