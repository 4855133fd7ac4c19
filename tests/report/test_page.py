"""The report of a user's own config, in a real browser."""

import csv
import re
from urllib.parse import unquote, urlparse

import pytest

import thermolearn as tl
from browser import opened
from thermolearn.report.flags import flags
from workflow_runner import Project

NAME, ALGORITHM = '<B>é "$x" #1 & 5%', "<img src=x onerror=f()>"
GRID = {"from": 0.1, "to": 10, "points": 5, "scale": "log"}


def test_flags_count_cells_and_not_times():
    course = tl.time_course("adatron", [0.001], [1, 2.95, 4], [30, 100, 200])
    found = {flag.reason: (flag.count, flag.total, flag.examples) for flag in flags(course)}
    assert found["runaway"][:2] == found["closure fails"][:2] == (1, 3)
    assert "nu = 2.95" in found["closure fails"][2][0]


@pytest.mark.slow
def test_the_page_at_desktop_and_phone_widths(tmp_path):
    project = Project(tmp_path)
    study = {"algorithms": ["adatron", {"name": ALGORITHM, "formula": "z < 1"}], "k": GRID, "nu": GRID}
    study |= {"description": "<script>f()</script> {{ 6 * 7 }}", "figures": ["efficiency_map", "final_error"]}
    project.run({NAME: study | {"reproduces": {"final_error": "Fig. 5"}}}, cores=2)
    with (project.results / "claims.csv").open(encoding="utf-8") as file:
        assert {row["verdict"] for row in csv.DictReader(file)} == {"not tested"}
    cell = project.table(NAME, "efficiency").sel(algorithm="adatron", k=1, nu=1)

    for width in (1280, 375):
        with opened(project.results / "report.html", width) as page:
            text = page.inner_text("body")
            assert all(words in text for words in (NAME, ALGORITHM, study["description"], "runaway"))
            assert page.locator("#papers figure").count() == page.locator("#additions figure").count() == 1
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            links = [urlparse(link) for link in page.evaluate("[...document.links].map(link => link.href)")]
            assert len(links) > 8
            assert all((tmp_path / unquote(link.path)).is_file() for link in links)
            plot = page.locator(".maps .nsewdrag").first
            plot.hover(force=True)
            label = page.locator(".hovertext").first.text_content()
            assert float(re.search(r"efficiency = ([\d.]+)", label)[1]) == pytest.approx(
                float(cell.efficiency), rel=1e-3
            )
            plot.hover(position={"x": plot.bounding_box()["width"] - 5, "y": 60}, force=True)
            page.locator(".hovertext", has_text="runaway").wait_for(timeout=5000)

    process = project.start("--report", "snakemake.html")
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    page = (tmp_path / "snakemake.html").read_text()
    assert all(words in page for words in ("The papers", "Additions", "Claims", "on one colour scale"))
