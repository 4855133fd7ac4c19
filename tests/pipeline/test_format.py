"""A store of format 1, as users have it, stays readable."""

import json
import shutil
from pathlib import Path

import pytest
import xarray as xr

import thermolearn as tl
from thermolearn.pipeline import config, netcdf
from thermolearn.pipeline.gather import gather
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.registry import stages
from thermolearn.pipeline.requests import gather_request
from thermolearn.pipeline.store import Shard

STORE = Path(__file__).parents[1] / "data/format1"


@pytest.mark.core
def test_its_files_open_and_hold_what_is_computed_today():
    assert [Shard(path).intact for path in STORE.glob("cells/*/*/*.nc")] == [True] * 4
    algorithms = ["adatron", tl.Algorithm.from_formula("z < 0.5", "margin")]
    today = {
        "efficiency": tl.steady_state(algorithms, [1], [1, 6]),
        "course": tl.time_course(algorithms, [1], [1, 6], [0, 1]),
        "simulation": tl.simulate(algorithms, [1], [1, 6], [0, 1], n=40, runs=2, seed=1),
    }
    for name, computed in today.items():
        stored = netcdf.read(STORE / "study" / f"{name}.nc")
        xr.testing.assert_allclose(stored, computed[list(stored)], rtol=1e-6)


@pytest.mark.parametrize("receipts", [True, False])
def test_its_shards_are_adopted_and_gathered(tmp_path, receipts):
    """They are moved under today's fingerprints, as if the code had not changed."""
    layout, study = Layout(tmp_path), config.load([STORE / "config.yaml"]).studies["study"]
    for folder in STORE.glob("cells/*/*/"):
        ignore = None if receipts else shutil.ignore_patterns("*.json")
        shutil.copytree(folder, layout.folder(stages()[folder.name]), ignore=ignore)
    tables = study.tables_of_cells
    plan = Plan(layout, tables)
    assert {computed for _, computed in plan.counts().values()} == {0}
    requested = json.loads(gather_request(layout, "study", study).text)["content"]["tables"]
    for table, request in zip(tables, requested, strict=False):
        stored = netcdf.read(STORE / "study" / f"{table.name}.nc")
        xr.testing.assert_equal(gather(request, plan.shards(table))[list(stored)], stored)
