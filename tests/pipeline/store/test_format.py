"""A store of format 1, as users have it, stays readable."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import thermolearn as tl
from thermolearn.pipeline.config import config
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.jobs.gather import gather
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import data_store, netcdf
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.requests import gather_request
from thermolearn.pipeline.store.shards import Shard

STORE = Path(__file__).parents[2] / "data/format1"
CLOSURE_ONLY = {"studies": {"study": {"exact_heat": False}}}  # the default in format 1


@pytest.mark.core
def test_its_files_open_and_hold_what_is_computed_today():
    assert [Shard(path).intact for path in STORE.glob("cells/*/*/*.nc")] == [True] * 4
    algorithms = ["adatron", tl.Algorithm.from_formula("z < 0.5", "margin")]
    today = {
        "efficiency": tl.steady_state(algorithms, [1], [1, 6]),
        "course": tl.time_course(algorithms, [1], [1, 6], [0, 1]),
    }
    for name, computed in today.items():
        stored = netcdf.read(STORE / "study" / f"{name}.nc")
        xr.testing.assert_allclose(stored, computed[list(stored)], rtol=1e-6)


@pytest.fixture
def wider(tmp_path):
    """The results of `format1_wider/config.yaml`, as commit d92fa25 wrote them."""
    shutil.unpack_archive(STORE.with_name("format1_wider") / "results.zip", tmp_path)
    return tmp_path / "results"


def test_every_variable_of_the_wider_store_opens_and_equals_its_csv(wider):
    studies = {name: tl.load(wider / name) for name in ("exact", "hidden", "own")}
    assert [len(tables) for tables in studies.values()] == [2, 1, 5]
    for study, tables in studies.items():
        for name in tables:
            table = xr.load_dataset(wider / study / f"{name}.nc")  # under the names of format 1
            text = pd.read_csv(wider / study / f"{name}.csv", dtype=str)
            for variable, values in table.data_vars.items():
                matrix = [column for column in text if re.fullmatch(rf"{variable}(_\d+)+", column)]
                written = text[matrix or [variable]].values.ravel()
                stored = values.values[pd.notna(values.values)]
                assert {*written[pd.notna(written)]} == set(map(str, stored)), variable
    assert all(Shard(path).intact for path in wider.glob("cells/*/*/*.nc"))
    assert [data_store.is_intact(path) for path in wider.glob("cells/data/*")] == [True, True]


def test_the_wider_store_holds_what_is_computed_today(wider):
    today = {
        "exact": tl.steady_state(["hebbian", "adatron"], [1], [1, 6], exact_heat=True),
        "hidden": tl.committee.steady_state(0.1, [0.5, 1], R0=0.01, start="plain"),
    }
    for study, computed in today.items():
        stored = tl.load(wider / study)["efficiency"]
        for name, values in stored.data_vars.items():
            if values.dtype.kind == "f":
                np.testing.assert_allclose(
                    values.squeeze(), computed[name].squeeze(), 1e-6, 1e-9, err_msg=name
                )
            else:
                np.testing.assert_array_equal(values.squeeze(), computed[name].squeeze(), name)


@pytest.mark.parametrize("manifests", [True, False])
def test_its_shards_are_adopted_and_gathered(tmp_path, manifests):
    """They are moved under today's fingerprints, as if the code had not changed."""
    layout, study = Layout(tmp_path), config.load([STORE / "config.yaml"], CLOSURE_ONLY).studies["study"]
    for folder in STORE.glob("cells/*/*/"):
        ignore = None if manifests else shutil.ignore_patterns("*.json")
        shutil.copytree(folder, layout.folder(stages()[folder.name]), ignore=ignore)
    tables = study.tables_of_cells
    plan = Plan(layout, tables)
    assert {computed for _, computed in plan.counts().values()} == {0}
    requested = json.loads(gather_request(layout, "study", study).text)["content"]["tables"]
    for table, request in zip(tables, requested, strict=False):
        stored = xr.load_dataset(STORE / "study" / f"{table.name}.nc")
        xr.testing.assert_equal(gather(request, plan.shards(table))[list(stored)], stored)
