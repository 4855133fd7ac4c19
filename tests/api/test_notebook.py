"""`tl.run`, `tl.load` and `tl.axis`."""

import asyncio
import base64
import io
import re

import nbformat
import numpy as np
import pytest
import xarray as xr
from matplotlib.image import imread

import thermolearn as tl
from folders import ROOT
from thermolearn.core.errors import ThermolearnError
from thermolearn.learning.parameters import NU
from thermolearn.study.fields import read_axis

NOTEBOOK = ROOT / "config/examples/equal_error.ipynb"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_one_study_runs_inside_an_event_loop_and_aligns_with_the_library(tmp_path):
    nu = {"from": 0.05, "to": 20, "points": 25, "scale": "log"}
    study = {"algorithms": "hebbian", "k": np.array([1]), "nu": nu, "exact_heat": False, "figures": []}

    async def cell():
        return tl.run({"studies": {"my-rates": study, "other": study | {"k": 2}}}, study="my-rates")

    tables = asyncio.run(cell())
    assert list(tables) == ["my-rates"]
    assert len(list(tmp_path.glob("results/cells/*/excess_heat/*.nc"))) == 1
    assert (tmp_path / "results/report.html").exists() and not (tmp_path / "results/other").exists()
    xr.Dataset().to_netcdf("results/my-rates/my_own.nc")
    (stored,) = tl.load("results/my-rates").values()
    xr.testing.assert_identical(stored, tables["my-rates"]["efficiency"])
    difference = (
        tl.steady_state("hebbian", 1, tl.axis(0.05, 20, 25, scale="log")).error - stored.error.squeeze()
    )
    assert difference.values.tolist() == [0] * 25
    with pytest.raises(tl.InputError, match="Name a study's folder: results/my-rates"):
        tl.load("results")


def test_an_unrounded_axis_loses_points_as_the_manual_warns():
    stored = read_axis(NU, {"from": 0.05, "to": 20, "points": 25, "scale": "log"})
    assert np.isin(np.geomspace(0.05, 20, 25), stored).sum() == 3


def test_the_example_notebook_is_stored_without_outputs():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
def test_the_example_notebook_runs_in_a_kernel(tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient", reason="envs/requirements-ci.txt is not installed")
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    # This interpreter's own kernel, whichever others are installed.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.NotebookClient(notebook, km=kernel, timeout=600).execute(cleanup_kc=True)

    picture = imread(io.BytesIO(base64.b64decode(notebook.cells[-1].outputs[-1].data["image/png"])))
    assert picture.shape[1] == 3.4 * 200 and picture.std() > 0.05
    page = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (tmp_path / "margin.pdf").read_bytes())
    assert float(page[1]) == pytest.approx(3.4 * 72)
    errors = tl.load("results/margin")["runs"].simulated_error
    assert (abs(errors.mean("run") - errors.error) < 4 * errors.std("run", ddof=1) / np.sqrt(8)).all()
    assert (tmp_path / "results/report.html").exists()


@pytest.mark.slow
def test_a_failed_run_raises_with_its_cause(tmp_path):
    (tmp_path / "taken").write_text("")
    margin = tl.Algorithm.from_formula("z < b", "margin", b=[0, 1])
    with pytest.raises(ThermolearnError, match="cannot write to results"):
        tl.run({"results": tmp_path / "taken", "studies": {"a": {"algorithms": margin, "k": 1, "nu": 1}}})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (3, "Give a file's path"),
        ({"studies": {"a": {"k": -1, "nu": 1}}}, "studies.a.k"),
        ({"studies": {"a": {"algorithms": lambda z: 1, "k": 1, "nu": 1}}}, "a config cannot hold"),
    ],
)
def test_a_bad_config_is_refused_before_any_work(tmp_path, config, message):
    with pytest.raises(tl.InputError, match=message):
        tl.run(config)
    assert not list(tmp_path.iterdir())


def test_an_axis_is_the_union_of_its_values_and_ranges():
    assert read_axis(NU, [7, {"from": 1, "to": 2, "points": 3}, "1.5", 0]) == (0, 1, 1.5, 2, 7)
    assert tl.axis(1, 4, 7, whole=True).tolist() == [1, 2, 3, 4]
    with pytest.raises(tl.InputError, match="more than 100,000 values"):
        read_axis(NU, [{"from": 1, "to": 2, "points": 60_000}] * 1000)
