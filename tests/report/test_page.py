"""The report of a user's own config, in a folder that another config has used, in a real browser."""

import csv
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from browser import opened
from folders import DATA
from thermolearn.cli import main
from thermolearn.pipeline.config import config, config_file
from workflow_runner import Project

pytestmark = pytest.mark.slow
NAME, ALGORITHM = '<B>é "$x" #1 & 5%', "<img src=x onerror=f()>"
GRID = {"from": 0.1, "to": 10, "points": 5, "scale": "log"}
EARLIER = {"k": [0.01, 1], "nu": [0.5, 1, 4], "exact_heat": False, "figures": ["final_error"]}
STUDY = {
    "algorithms": ["adatron", {"name": ALGORITHM, "formula": "z < 1"}],
    "k": GRID,
    "nu": GRID,
    "description": "<script>f()</script> {{ 6 * 7 }}",
    "figures": ["efficiency_map", "final_error"],
    "reproduces": {"final_error": "Fig. 5"},
}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def linked_files(page):
    return {
        Path(unquote(urlparse(link).path)) for link in page.evaluate("[...document.links].map(a => a.href)")
    }


def test_the_report(tmp_path, monkeypatch):
    """One test in several parts, since they share two runs."""
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path)
    project.run({"fig5": EARLIER}, cores=2)
    verdicts = rows(project.results / "claims.csv")
    assert "reproduced" in {row["verdict"] for row in verdicts}
    with zipfile.ZipFile(DATA / "format1_wider/results.zip") as older:
        older.extractall(
            members=[name for name in older.namelist() if re.search("/hidden/|/.catalogue/", name)]
        )
    project.run({NAME: STUDY}, cores=2)
    assert rows(project.results / "claims.csv") == verdicts
    assert project.run() == {} and "Nothing to be done" in project.output

    report = project.results / "report.html"
    for width in (1280, 375):
        with opened(report, width) as page:
            check_contents(page, project)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            check_maps(page, project.table(NAME, "efficiency").sel(algorithm="adatron"))
            check_enlarging(page)
    with opened(report, 1280, color_scheme="dark") as page:
        check_dark(page)
        check_filter_and_print(page, verdicts, tmp_path / "printed.pdf")
    with opened(report, 1280, java_script_enabled=False) as page:
        assert page.locator("#additions img").is_visible() and not page.locator(".picker").is_visible()
    with opened(Path(shutil.copy(report, tmp_path)), 1280) as page:
        page.locator("#alone").wait_for()

    assert main(["archive"]) == main(["archive"]) == 0
    with zipfile.ZipFile("results.zip") as archive:
        archive.extractall("sent")
    with opened(tmp_path / "sent/results/report.html", 1280) as page:
        assert all(path.is_file() for path in linked_files(page)) and not page.locator("#alone").is_visible()
    assert main(["archive", "--output", "config.yaml"]) == 1 and config.load([project.config]).studies

    process = project.start("--report", "snakemake.html")
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    text = (tmp_path / "snakemake.html").read_text()
    assert all(words in text for words in ("The papers", "Additions", "Claims", "one colour scale"))


def check_contents(page, project):
    text = page.inner_text("body")
    assert all(words in text for words in (NAME, ALGORITHM, STUDY["description"], "runaway"))
    assert [page.locator(f"#{part} figure").count() for part in ("papers", "additions", "earlier")] == [
        1,
        1,
        1,
    ]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("#study-hidden .older").count() == page.locator("#provenance .older").count() == 1

    outputs = {path for suffix in ("nc", "csv", "pdf") for path in project.results.rglob(f"*.{suffix}")}
    outputs = {path for path in outputs if "cells" not in path.parts}
    assert outputs <= linked_files(page) and all(path.is_file() for path in linked_files(page))
    assert page.evaluate(
        "[...document.links].every(a => !a.hash || document.getElementById(a.hash.slice(1)))"
    )
    evidence = page.locator("#claim-critical_rate a")
    assert {"#figure-fig5-final_error", "./fig5/efficiency.csv"} <= {
        a.get_attribute("href") for a in evidence.all()
    }

    latest, earlier, older = (
        config.check(config_file.parse(text)) for text in page.locator("pre").all_text_contents()
    )
    assert latest.studies[NAME].tables == config.load([project.config]).studies[NAME].tables
    assert list(earlier.studies) == ["fig5"] and list(older.studies) == ["hidden"]
    runaways = [row for row in rows(project.results / "flagged.csv") if row["flag"] == "runaway"]
    stored = int((project.table(NAME, "efficiency").status == "runaway").sum())
    assert sum(int(row["cells"]) for row in runaways if NAME in row["table"]) == stored > 0


def check_maps(page, cells):
    def shown():
        text = page.locator(".maps output").first.text_content()
        text = text.replace("true efficiency", "efficiency").replace(
            "closure efficiency", "efficiency_closure"
        )
        return {name: float(value) for name, value in re.findall(r"(\w+) = ([\d.e-]+)", text)}

    def is_at(k, nu):
        cell = cells.sel(k=k, nu=nu, method="nearest")
        return shown() == pytest.approx({name: float(cell[name]) for name in shown()}, rel=1e-3)

    page.locator(".picker").wait_for()
    rate, stiffness = page.locator(".picker input").all()
    rate.fill("0,3")
    stiffness.fill("9")
    assert is_at(k=10, nu=0.316) and len(shown()) == 5
    page.locator(".cells").first.press("ArrowDown")
    assert is_at(k=3.16, nu=0.316)
    area = page.locator(".cells").first
    area.hover(position={"x": area.bounding_box()["width"] - 5, "y": 150})
    page.locator(".maps output", has_text="runaway").wait_for()


def check_enlarging(page):
    picture = page.locator("#additions img")
    before = picture.bounding_box()["width"]
    picture.click()
    assert picture.bounding_box()["width"] > 1.3 * before
    assert page.locator("nav").bounding_box()["y"] == 0


def check_dark(page):
    def style(selector, name):
        return page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{name}")

    assert max(map(int, re.findall(r"\d+", style("body", "backgroundColor")))) < 60
    for selector in ("img", ".plot"):
        assert (style(selector, "filter"), style(selector, "backgroundColor")) == (
            "none",
            "rgb(255, 255, 255)",
        )


def check_filter_and_print(page, verdicts, pdf):
    visible = page.locator(".claims tbody tr:visible")
    assert visible.count() == len(verdicts)
    page.get_by_label("not tested").uncheck()
    tested = sum(row["verdict"] != "not tested" for row in verdicts)
    assert visible.count() == tested < len(verdicts)

    page.pdf(path=pdf, format="A4")
    page.emulate_media(media="print")
    assert visible.count() == tested
    if shutil.which("pdftotext"):
        sheets = subprocess.check_output(["pdftotext", pdf, "-"], text=True).split("\f")
        assert "".join(sheets).count("Paper:") == tested
        assert any(
            "Fig. 5:" in sheet and "figures/final_error.pdf" in "".join(sheet.split()) for sheet in sheets
        )
