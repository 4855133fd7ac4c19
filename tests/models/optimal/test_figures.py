"""The optimisers' figures show their tables' values."""

import shutil

import pytest
import xarray as xr

import thermolearn as tl
from folders import ROOT
from shown import colour_of, curve, curves, has_level, panels, words
from study_runner import drawn
from thermolearn.pipeline.store.migration import migrated
from thermolearn.report.flags import flags

SCHEDULES = {"best": "best found", "quench": "quench", "ramp": "linear ramp", "weak": "1 + kt"}


def test_best_algorithm():
    keys = {"kind": "best_algorithm", "formula": "a", "search": {"a": [0, 5]}, "k": 1, "error": [0.3, 0.4]}
    tables, figures = drawn(keys)
    figure, table = figures["best_algorithm"], tables["optimum"].squeeze()
    best = table.efficiency.drop_sel(algorithm="kinouchi_caticha").max("algorithm")
    by_closure = tl.plot.best_algorithm(table, measure="closure")
    for name in ("formula", "hebbian", "kinouchi_caticha"):
        row = table.sel(algorithm=name)
        curve(panels(figure, "true efficiency"), row.error, row.efficiency)
        curve(panels(figure, "ratio"), row.error, row.efficiency / best)
        curve(panels(figure, "total heat"), row.error, row.heat_rate)
        curve(panels(by_closure, r"\eta^*"), row.error, row.efficiency_closure / row.ceiling_closure)
        line = curve(panels(figure, "path"), row.error, row.path_efficiency)
    assert "ceiling" not in words(figure) and "optimised for the true" in words(by_closure)
    assert line.colour == colour_of(figure, "Kinouchi")


def test_an_optimum_on_the_edge_is_drawn_and_marked():
    found = tl.best_algorithm(
        "z < kappa", 0.1, [0.3, 0.4], {"kappa": [0, 4], "nu": [0.01, 30]}, measure="closure"
    )
    figure, row = tl.plot.best_algorithm(found), found.sel(algorithm="formula")
    drawn = curves(panels(figure, "path"), row.error, row.path_efficiency)
    assert [one.colour for one in drawn] == [colour_of(figure, text) for text in ("best found", "edge")]
    assert [flag.reason for flag in flags(found)] == ["on_edge"]


def test_best_schedule():
    keys = {"algorithms": "hebbian", "k": 1, "duration": [2, 4], "error": 0.4, "segments": 2}
    tables, figures = drawn({"kind": "best_schedule"} | keys)
    course, efficiency = figures["best_schedule"], figures["schedule_efficiency"]
    for schedule, label in SCHEDULES.items():
        row = tables["schedules"].sel(schedule=schedule, duration=2).squeeze()
        assert curve(panels(course, "rate"), row.t, row.nu).colour == colour_of(course, label)
        curve(panels(course, "error"), row.t, row.error_course)
        curve(panels(course, "true production"), row.t, row.production_course)
        row = tables["optimum"].sel(schedule=schedule).squeeze()
        curve(panels(efficiency, "true efficiency"), row.duration, row.efficiency)
        curve(panels(efficiency, "path"), row.duration, row.path_efficiency)
    curve(panels(efficiency), row.duration, row.weak_efficiency)
    assert has_level(panels(course, "error"), 0.4)


def test_an_error_out_of_reach_is_said_on_the_figure():
    keys = {"algorithms": "perceptron", "k": 1, "duration": 0.01, "error": 0.1, "segments": 1, "nu_max": 1}
    tables, figures = drawn({"kind": "best_schedule"} | keys)
    reason = tables["optimum"].status.sel(schedule="best").item().replace("_", " ")
    assert reason != "best found" and all(reason in words(figure) for figure in figures.values())


@pytest.fixture(scope="module")
def format1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format1")
    shutil.unpack_archive(ROOT / "tests/data/format1_costs/results.zip", folder)
    return folder / "results"


@pytest.mark.parametrize(
    ("study", "name"),
    [
        ("tuned", "equal_error"),
        ("family", "best_algorithm"),
        ("schedule", "best_schedule"),
        ("schedule", "schedule_efficiency"),
    ],
)
def test_a_table_of_format_1_is_drawn_as_the_closure_even_if_the_true_cost_is_asked_for(format1, study, name):
    tables = tl.load(format1 / study)
    assert all(table.measure == "closure" for table in tables.values())
    text = words(getattr(tl.plot, name)(tables, measure="exact"))
    assert "closure" in text and "true" not in text


def test_a_schedule_of_format_1_at_its_rate_limit_is_on_the_edge(format1):
    old = xr.load_dataset(format1 / "schedule/optimum.nc")
    assert (migrated(old).status == "best_found").all()
    limited = migrated(old.assign(rate_limited=~old.rate_limited))
    assert limited.status.values.ravel().tolist() == ["on_edge", *["best_found"] * 3]
    assert limited.status.attrs == old.status.attrs
