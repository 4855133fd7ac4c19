"""A store of format 2, as users have it, stays readable."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl
from folders import DATA
from thermolearn.cli import main
from thermolearn.pipeline.config import config
from thermolearn.pipeline.rules.workload import Workload


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "format2/config.yaml", tmp_path)
    shutil.unpack_archive(DATA / "format2/results.zip")


def test_its_tables_open_under_their_own_names_and_hold_what_is_computed_today():
    today = {
        "rates": tl.steady_state(["hebbian", "adatron"], [1], [1, 6]),
        "hidden": tl.committee.steady_state(0.1, [0.5, 1]),
    }
    for study, computed in today.items():
        stored = tl.load(f"results/{study}")["efficiency"]
        xr.testing.assert_identical(stored, xr.load_dataset(f"results/{study}/efficiency.nc"))
        assert list(config.check(json.loads(stored.config)).studies) == [study]
        for name, values in stored.data_vars.items():
            pair = values.squeeze(), computed[name].squeeze()
            if values.dtype.kind == "f":
                np.testing.assert_allclose(*pair, 1e-4, 1e-9, err_msg=name)  # the true heat has five digits
            else:
                np.testing.assert_array_equal(*pair, name)


def test_it_checks_and_prunes_with_nothing_lost_and_its_records_are_found(capsys):
    before = {path: path.read_bytes() for path in Path("results").rglob("*") if path.is_file()}
    assert main(["check"]) == main(["prune", "--yes"]) == 0
    assert "3 tables are intact" in capsys.readouterr().out
    workload = Workload(config.load([Path("config.yaml")]))
    workload.refuse_overwriting([])
    assert workload.keep_edited_outputs() == []
    assert {path: path.read_bytes() for path in before} == before
