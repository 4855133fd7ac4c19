"""A file that the pipeline did not write is never read, overwritten or removed."""

import json
import shutil
from pathlib import Path

import pytest
import xarray as xr

import thermolearn as tl
from folders import DATA
from job_runner import lose_hidden_files, run
from thermolearn.cli import main
from thermolearn.core.errors import InputError, StoreError
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.files import lock_results, write_text

STUDY = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "exact_heat": False, "figures": []}
DRAWN = STUDY | {"figures": ["final_error"]}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def copies():
    return sorted(path.read_bytes() for path in Path("results/.replaced").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "name", ["report.html", "claims.csv", "s/efficiency.csv", "s/efficiency.nc", "s/figures/final_error.pdf"]
)
def test_a_users_file_in_the_way_stops_the_run(name):
    write_text(Path(name), "mine")
    with pytest.raises(InputError, match=f"^{name} is not on record"):
        run({"s": DRAWN}, results=".")
    assert contents() == {Path(name): b"mine"}


@pytest.mark.parametrize("name", [".lock", ".lock-holder"])
def test_another_programs_lock_file_stays(name):
    Path(name).write_text("mine")
    with pytest.raises(StoreError, match="another program's"):
        lock_results(Path())
    assert contents() == {Path(name): b"mine"}


def test_an_output_that_a_study_newly_asks_for_does_not_replace_a_users_copy():
    run({"s": STUDY}, "gather")
    shutil.copy("results/s/efficiency.nc", "results/s/course.nc")
    with pytest.raises(InputError, match=r"course\.nc is not on record"):
        run({"s": STUDY | {"t": [0, 1]}})


def test_an_edited_output_is_kept_when_it_is_replaced_or_removed():
    assert run({"s": STUDY | {"t": [0, 1]}}, "gather") == []
    for name in ("course", "efficiency"):
        Path(f"results/s/{name}.csv").write_text(f"my {name}")
    write_text(Path("results/logs/claims_and_report.log"), "my log")
    assert len(run({"s": STUDY}, "gather")) == 3
    assert copies() == [b"my course", b"my efficiency", b"my log"]
    assert sorted(path.name for path in Path("results/s").iterdir()) == ["efficiency.csv", "efficiency.nc"]
    assert run({"s": STUDY}, "gather") == []


def test_a_users_files_are_not_read_and_not_pruned(monkeypatch, capsys):
    run({"s": STUDY}, "gather")
    Path("config.yaml").write_text(json.dumps({"studies": {"s": STUDY}}))
    stage = next(Path("results/cells").glob("*/excess_heat"))
    unreadable = ["s/notes.nc", "cells/mine/day/2031040712000000.nc", "logs/mine/2031040712000000.log"]
    for name in unreadable:
        write_text(Path("results", name), "mine")
    for folder in ("analysis", "cells/empty"):
        Path("results", folder).mkdir()
    part = xr.load_dataset("results/s/efficiency.nc").isel(nu=[0])
    for path in ("results/s/steady_only.nc", "results/analysis/efficiency.nc", stage / "copy.nc"):
        part.to_netcdf(path)
    shutil.copy(DATA / "format1/study/course.nc", "results/analysis")
    before, read, opened = contents(), netcdf.read, []
    monkeypatch.setattr(netcdf, "read", lambda path: opened.append(path) or read(path))

    assert list(tl.load("results/s")) == ["efficiency"]
    assert main(["status"]) == main(["check"]) == main(["prune", "--yes"]) == 0
    assert "and 1 table are intact" in capsys.readouterr().out
    assert opened == [Path("results/s/efficiency.nc")]
    assert before.items() <= contents().items() and Path("results/cells/empty").is_dir()

    shutil.copytree("results/s", "renamed", ignore=shutil.ignore_patterns("notes.nc"))
    assert list(tl.load("renamed")) == ["efficiency"]


@pytest.mark.slow
def test_a_folder_without_its_hidden_files_is_taken_up_again():
    run({"s": DRAWN | {"t": [0, 1]}})
    Path("results/s/efficiency.csv").write_text("edited")
    write_text(mine := Path("results/s/figures/mine.png"), "mine")
    lose_hidden_files()
    run({"s": DRAWN})
    assert b"edited" in copies() and mine.read_text() == "mine"
    assert not list(Path("results/s").glob("course.*"))


@pytest.mark.slow
@pytest.mark.parametrize("records", [True, False])
def test_no_csv_file_of_format_1_stays_beside_new_tables(records):
    shutil.unpack_archive(DATA / "format1_wider/results.zip")
    if not records:
        lose_hidden_files()
    run({"exact": STUDY})
    (text,) = Path("results/exact").glob("*.csv")
    header = text.read_text().splitlines()[0].split(",")
    assert "efficiency_closure" in header and "efficiency" not in header
    assert bool(copies()) != records
    assert main(["check"]) == 0  # no record of the old files is left behind
