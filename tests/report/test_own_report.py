"""The report on a user's own studies is about those studies."""

import base64
import gzip
import json
from contextlib import chdir

import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.colors import to_hex

import job_runner
import thermolearn as tl
from report.studies import OWN
from thermolearn.pipeline.jobs import reporting


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("own")):
        job_runner.run({"mine": OWN})
    return folder / "results"


@pytest.fixture(scope="module")
def page(results):
    return BeautifulSoup((results / "report.html").read_text(encoding="utf-8"), "html.parser")


def test_it_has_no_claims_and_cites_only_its_own_paper(page, results):
    text = page.body.get_text(" ")
    assert not [word for word in ("Claims", "not tested", "Nadal", "committee", "Additions") if word in text]
    assert ["Goldt" in cited.text for cited in page.select("cite")] == [True]
    assert [heading.text for heading in page.select("#studies h2, #studies h3")] == ["Studies", "Study mine"]
    (header,) = (results / "claims.csv").read_text().splitlines()
    assert header.startswith("id,paper,")
    assert all(page.find(id=link["href"][1:]) for link in page.select("a[href^='#']"))


def test_it_lists_the_symbols_that_it_uses(page):
    listed = {symbol for term in page.select("#symbols dt") for symbol in term.text.split(", ")}
    # The formula has z; only the picture has ν̃, and p for `flip`; only the map's readout has the closure.
    assert {"z", "F", "k", "ν̃", "p", "closure"} <= listed
    assert not listed & {"λ", "Φ", "τ", "α", "K", "M"}


def test_a_figure_in_the_closure_links_to_the_true_result(tmp_path):
    plane = {"algorithms": "hebbian", "k": [1, 2], "nu": [1, 2], "figures": ["efficiency_map", "exact_map"]}
    with chdir(tmp_path):
        job_runner.run({"a": plane | {"reproduces": {"efficiency_map": "Fig. 6"}}})
    page = BeautifulSoup((tmp_path / "results/report.html").read_text(encoding="utf-8"), "html.parser")
    assert len(page.select('#figure-a-efficiency_map a[href="#figure-a-exact_map"]')) == 1


def test_a_label_is_connected_with_its_algorithm(page):
    assert "“κ = 0.5” is the algorithm margin" in page.figcaption.text
    assert [title.text for title in page.select(".maps h5")] == ["AdaTron", "κ = 0.5 (margin)"]


def test_the_map_has_the_axes_and_colours_of_its_figure(page, results):
    data = json.loads(page.select_one(".picker script").string)
    ax = tl.plot.efficiency_map(tl.load(results / "mine")["efficiency"], cmap="magma").axes[0]
    mesh = ax.collections[0]
    assert (ax.get_xscale(), ax.get_yscale()) == ("symlog", "log")
    assert data["y"]["values"] == sorted(OWN["k"])
    in_axes = (ax.transData - ax.transAxes).transform
    corners = mesh.get_coordinates()
    np.testing.assert_allclose(data["x"]["edge_positions"], in_axes(corners[0])[:, 0], atol=1e-12)
    np.testing.assert_allclose(data["y"]["edge_positions"], in_axes(corners[:, 0])[:, 1], atol=1e-12)
    ticks = [(1, float(tick)) for tick in data["y"]["ticks"]]
    np.testing.assert_allclose(data["y"]["tick_positions"], in_axes(ticks)[:, 1])
    assert data["limits"] == pytest.approx(mesh.get_clim())
    assert data["colours"] == [to_hex(mesh.cmap(i)) for i in range(mesh.cmap.N)]


def test_a_download_is_named_after_its_study(page, results):
    assert {link["download"] for link in page.select("figcaption a[download]")} == {
        "mine-efficiency.csv",
        "mine-efficiency.nc",
    }
    copy = json.loads(page.find(id="copies").string)["mine/efficiency.csv"]
    assert gzip.decompress(base64.b64decode(copy)) == (results / "mine/efficiency.csv").read_bytes()


def test_large_csv_files_stay_out_of_the_page(tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "_MAX_COPIED_BYTES", 10)
    sizes = {"large.csv": 8, "small.csv": 2, "medium.csv": 5, "small.nc": 1}
    for name, size in sizes.items():
        (tmp_path / name).write_bytes(b"x" * size)
    studies = [{"tables": {"table": {"files": list(sizes)}}}]
    assert set(reporting._copies(studies, tmp_path)) == {"small.csv", "medium.csv"}
