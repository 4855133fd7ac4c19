"""Values from an independent integration of the full matrices, to 1e-6."""

import itertools

import numpy as np
import pandas as pd
import pytest

import thermolearn as tl
from folders import ROOT
from thermolearn.models.committee.figures.shared import stability

INPUTS = ["activation", "students", "teachers", "k", "nu", "temperature", "output_noise", "R0", "Q0"]
CLOSURE_NAMES = {"excess_heat": "excess_heat_closure"}
STATUSES = {
    "bistable: the seed decides": "multistable",
    "runs away": "runaway",
    "plateau at a finite rate: a saddle": "saddle",
}


def each_row(name):
    """The row with ν = 0 is the closed form of a limit, which test_limits.py takes."""
    rows = pd.read_csv(ROOT / f"tests/data/committee/{name}.csv").query("nu > 0").to_dict("records")
    return pytest.mark.parametrize("row", rows, ids=lambda row: "-".join(str(row[one]) for one in INPUTS))


def compare(found, row):
    for name in row.keys() - {*INPUTS, "t", "note", "phase"}:
        if name[:2] in ("Q_", "R_"):
            value = np.append(found[name[0]].values[0], np.nan)[int(name[-1]) - 1]
        else:
            value = found[CLOSURE_NAMES.get(name, name)].item()
        relative = 5e-6 if name == "relaxation_rate" else 1e-6  # it is listed with six digits
        assert value == pytest.approx(row[name], rel=relative, abs=1e-9, nan_ok=True), name


@each_row("steady")
def test_steady_states(row):
    end = tl.committee.steady_state(start="plain", **{name: row[name] for name in INPUTS})
    compare(end, row)
    assert (end.phase, stability(end)) == (row["phase"], STATUSES.get(row["note"], "steady"))


@each_row("course")
def test_time_courses(row):
    course = tl.committee.time_course(t=row["t"], start="plain", **{name: row[name] for name in INPUTS})
    compare(course, row)
    assert course.closure_ok == pd.isna(row["note"])


@pytest.mark.parametrize(
    "row",
    pd.read_csv(ROOT / "tests/data/committee/second_layer.csv").to_dict("records"),
    ids=lambda row: "-".join(map(str, list(row.values())[:14])),
)
def test_linear_units_second_layers_and_graded_starts(row):
    inputs = {name: row[name] for name in itertools.takewhile(lambda name: name != "t", row)}
    t = row["t"]
    found = tl.committee.time_course(t=t, **inputs) if t < np.inf else tl.committee.steady_state(**inputs)
    assert found.status == "steady" and ("excess_heat" in found) == pd.notna(row["excess_heat"])
    found["v_1"] = found.v.sel(student=1, drop=True)
    for name in row.keys() & found.data_vars.keys():
        assert found[name].item() == pytest.approx(row[name], rel=1e-6, abs=1e-9), name
    assert row.keys() - {*inputs, "t", "excess_heat"} <= found.data_vars.keys()
