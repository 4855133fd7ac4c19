"""Studies of a single weight, batch learning, the mean force and the bridge: tables, figures, refusals."""

import io

import numpy as np
import pytest

from thermolearn import InputError
from thermolearn.pipeline import config
from thermolearn.study.records import Derived, load

MARGIN = {"name": "_my $margin", "formula": "z < kappa", "parameters": {"kappa": [0, 0.5]}}
SPREADS = {"name": "spreads", "formula": "z"}
SMALL = {"k": 1, "nu": 1, "n": 16, "runs": 2}
STUDIES = {
    "one cell": ({"kind": "single_weight", "algorithms": "hebbian", "nu": 1}, ["efficiency"]),
    "flagged cells": (
        {"kind": "single_weight", "algorithms": [MARGIN, SPREADS], "nu": {"from": 0, "to": 3, "points": 20}},
        ["efficiency"],
    ),
    "ramps": ({"kind": "single_weight", "algorithms": "hebbian", "nu": 1, "ramp": [0, 1, 2]}, ["ramps"]),
    "annealing at one time": (
        {
            "kind": "single_weight",
            "algorithms": "adatron",
            "nu": 1,
            "anneal": 1,
            "t": 0.2,
            "simulate": {"trajectories": 50},
        },
        ["chain", "second_law", "fluctuations"],
    ),
    "one run": ({"kind": "batch", **SMALL, "runs": 1, "alpha": 1, "t": 0.5}, ["load"]),
    "many axes": (
        {
            "kind": "batch",
            **SMALL,
            "algorithms": ["hebbian", MARGIN],
            "k": [1, 2],
            "alpha": 1,
            "dt": [0.05, 0.1],
            "t": {"from": 0, "to": 1, "points": 30},
        },
        ["course", "time_step"],
    ),
    "one size": ({"kind": "mean_force", "n": 3, "teachers": 3, "samples": 5}, ["force"]),
    "bridge": ({"kind": "bridge", **SMALL, "algorithms": "adatron", "nu": 6, "alpha": 1, "t": 1}, ["bridge"]),
    "schematics": ({"kind": "schematics"}, ["neuron", "learning"]),
}


def ordered(keys):
    return config.check({"studies": {"mine": keys}}).studies["mine"]


def built(study):
    tables = {}
    for table in study.tables:
        if isinstance(table, Derived):
            dataset = load(table.function)(*map(tables.get, table.tables), **table.options)
        else:
            dataset = load(table.stage.function)(**table.stage.defaults | dict(table.axes), **table.settings)
            for function in table.finish:
                dataset = load(function)(dataset)
        tables[table.name] = dataset
    return tables


@pytest.mark.parametrize(("keys", "names"), STUDIES.values(), ids=STUDIES)
def test_any_axes_get_fitting_figures(keys, names):
    study = ordered(keys)
    tables = built(study)
    assert [figure.name for figure in study.chosen_figures] == names
    for figure in study.chosen_figures:
        drawn = load(figure.function)(*map(tables.get, figure.tables), **figure.options)
        drawn.savefig(io.BytesIO(), dpi=30)
        for ax in drawn.axes:
            assert any(np.isfinite(line.get_xydata()[:, 1]).any() for line in ax.lines)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "single_weight", "nu": 1, "simulate": {}}, "simulate needs times"),
        ({"kind": "single_weight", "nu": 1, "anneal": 1}, "never settles"),
        ({"kind": "batch", **SMALL, "n": 1e6, "alpha": 5, "t": 1}, "GB a run"),
        ({"kind": "batch", **SMALL, "alpha": 1, "t": 1, "convergence": {"dt": 0.1, "n": 1e6}}, "GB a run"),
        ({"kind": "batch", **SMALL, "alpha": 0.01, "t": 1}, "stores no sample"),
        ({"kind": "bridge", **SMALL, "n": 1e6, "alpha": 5, "t": 1}, "GB a run"),
        ({"kind": "mean_force", "n": 1e6, "samples": 1e6}, "fewer samples"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        ordered(keys)
