"""Values from an independent integration of the full matrices, to 1e-6."""

import numpy as np
import pandas as pd
import pytest

import thermolearn as tl
from folders import ROOT

INPUTS = ["activation", "students", "teachers", "k", "nu", "temperature", "output_noise", "R0", "Q0"]
STATUSES = {
    "bistable: the seed decides": "multistable",
    "runs away": "runaway",
    "no stiffness and no temperature": "no_potential",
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
            value = found[name].item()
        relative = 5e-6 if name == "relaxation_rate" else 1e-6  # it is listed with six digits
        assert value == pytest.approx(row[name], rel=relative, abs=1e-9, nan_ok=True), name


@each_row("steady")
def test_steady_states(row):
    end = tl.committee.steady_state(**{name: row[name] for name in INPUTS})
    compare(end, row)
    assert (end.phase, end.status) == (row["phase"], STATUSES.get(row["note"], "steady"))


@each_row("course")
def test_time_courses(row):
    course = tl.committee.time_course(t=row["t"], **{name: row[name] for name in INPUTS})
    compare(course, row)
    assert course.closure_ok == pd.isna(row["note"])
