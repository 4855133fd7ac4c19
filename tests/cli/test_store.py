"""`thermolearn status`, `check` and `prune` on a store that the pipeline's own jobs wrote."""

import io
import json
import shutil
from pathlib import Path

import netCDF4
import pytest

from folders import DATA
from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.layout import Layout, manifest_of
from thermolearn.pipeline.store.files import lock_results, write_text
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.requests import figure_request, gather_request, report_request

LAYOUT = Layout(Path("results"))


def write(file, **rates):
    studies = {
        name: {"algorithms": "hebbian", "k": 1, "nu": nu, "exact_heat": False} for name, nu in rates.items()
    }
    Path(file).write_text(json.dumps({"studies": studies}))


def build(file, gather=True, **rates):
    """Do what the rules do, without Snakemake's start-up. Returns the new shards."""
    before = shards()
    write(file, **rates)
    for name, study in config.load([Path(file)]).studies.items():
        plan, request = Plan(LAYOUT, study.tables), gather_request(LAYOUT, name, study)
        shutil.rmtree(Path(request.path).parent, ignore_errors=True)
        write_text(Path(request.path), request.text)
        jobs.compute_here(plan)
        if gather:
            jobs.fulfil(Path(request.path), [path for table in study.tables for path in plan.shards(table)])
    return shards() - before


def shards():
    return set(LAYOUT.cells.glob("*/*/*.nc"))


def files():
    return {path for path in LAYOUT.root.rglob("*") if path.is_file() and ".lock" not in path.name}


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def make_newer(path):
    with netCDF4.Dataset(path, "a") as file:
        file.format_version = 99


def rows(output):
    return {line.split()[0]: line[24:].split() for line in output.splitlines() if line.strip()}


def test_status_counts_cells_by_study_and_shared_ones_once(command):
    write("a.yaml", one=[1, 2])
    assert rows(command("status", "a.yaml"))["one"][:2] == ["0", "2"]
    assert not LAYOUT.root.exists()
    build("a.yaml", one=[1, 2])
    write("a.yaml", one=[1, 2], two=[2, 3, 4], three=[4])
    table = rows(command("status", "a.yaml"))
    assert table["one"] == ["2", "0", "-"]
    assert [table[name][:2] for name in ("two", "three", "all")] == [["1", "2"], ["0", "1"], ["2", "2"]]
    assert table["all"][3] == "s"


def test_status_estimates_a_large_study_in_large_units(command):
    Path("a.yaml").write_text("studies: {big: {k: 1, nu: 1, simulate: {n: 100000, runs: 100, t: 100}}}")
    assert rows(command("status", "a.yaml"))["big"][-1] in ("h", "d")


def test_check_names_each_bad_file(command):
    shard, newer = min(build("a.yaml", one=1)), min(build("b.yaml", two=2))
    netCDF4.Dataset("results/one/my_own.nc", "w").close()
    assert "2 tables are intact; 0 problems" in command("check", "a.yaml")
    flip(shard)
    make_newer(newer)
    table = Path("results/two/efficiency.nc")
    table.write_bytes(table.read_bytes()[:1000])
    output = command("check", "a.yaml", status=1)
    for line in (f"{shard} is damaged", f"{table} is damaged", f"{newer} has a newer format", "3 problems"):
        assert line in output


@pytest.mark.parametrize("name", ["check", "prune"])
def test_a_missing_folder_is_reported_and_not_made(command, name):
    write("a.yaml", one=1)
    assert "no folder typo" in command(name, "a.yaml", "--config", "results=typo", status=1)
    assert not Path("typo").exists()


def test_prune_lists_first_and_removes_only_when_told(command, monkeypatch):
    old, new = build("a.yaml", one=1), build("a.yaml", one=2)
    before = files()
    for answer, flags in (("", []), ("n\n", []), ("y\n", ["-n", "--yes"])):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        output = command("prune", "a.yaml", *flags)
        assert {path for path in old | new if str(path) in output} == old
        assert files() == before
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    command("prune", "a.yaml")
    assert before - files() == {*old, *map(manifest_of, old), LAYOUT.spec(min(old).stem)}
    assert "Nothing to remove" in command("prune", "a.yaml")
    assert build("a.yaml", one=2) == set()


def test_prune_keeps_the_studies_of_other_configs_until_their_folder_goes(command):
    own, other = build("a.yaml", one=1), build("b.yaml", two=2)
    assert "for: one, two" in command("prune", "a.yaml", "--yes")
    shutil.rmtree("results/two")
    command("prune", "a.yaml", "b.yaml", "--yes")
    assert shards() == own | other
    command("prune", "a.yaml", "--yes")
    assert shards() == own


def test_prune_keeps_an_unfinished_run_unless_told_otherwise(command):
    own, unfinished = build("a.yaml", one=1), build("b.yaml", gather=False, two=2)
    command("prune", "a.yaml", "--yes")
    assert shards() == own | unfinished
    command("prune", "a.yaml", "--yes", "--only-configs")
    assert shards() == own


def test_prune_keeps_the_cells_of_a_table_whose_request_is_lost(command):
    both = build("a.yaml", one=1) | build("b.yaml", two=2)
    shutil.rmtree("results/.requests")
    command("prune", "a.yaml", "--yes")
    assert shards() == both


def test_prune_removes_debris_but_no_newer_or_foreign_file(command):
    damaged = min(own := build("a.yaml", one=1))
    stale, newer = (LAYOUT.cells / (digit * 12) / damaged.parent.name for digit in "01")
    for folder in (stale, newer):
        shutil.copytree(damaged.parent, folder)
    make_newer(newer / damaged.name)
    write_text(manifest := newer / f"{'a' * 16}.json", '{"format_version": 99}')
    write_text(foreign := damaged.with_name("notes.nc"), "mine")
    write_text(partial := damaged.with_name(f".{'b' * 32}.partial"), "half")
    flip(damaged)
    output = command("prune", "a.yaml", "--yes")
    assert f"{damaged}  (damaged)" in output and "(from other code)" in output
    assert shards() == own - {damaged} | {newer / damaged.name, foreign}
    assert manifest.exists() and manifest_of(newer / damaged.name).exists()
    assert not partial.exists() and not stale.parent.exists()


def test_prune_stays_out_of_a_folder_in_use(command):
    both = build("a.yaml", one=1) | build("a.yaml", one=2)
    with lock_results(LAYOUT.root) as lock:
        assert "another run" in command("prune", "a.yaml", "--yes", status=1)
        lock.release()
    assert shards() == both


def test_a_store_of_format_1_checks_and_prunes_with_nothing_lost(command):
    shutil.copytree(DATA / "format1", "results")
    before = files()
    assert "4 shards and 4 tables are intact; 0 problems" in command("check", "results/config.yaml")
    assert "Keeping 4 shards" in command("prune", "results/config.yaml", "--yes")
    assert files() == before


def test_a_table_without_a_manifest_is_checked_by_its_own_checksums(command):
    shutil.copytree(DATA / "format1", "results")
    table = Path("results/study/course.nc")
    table.write_bytes(table.read_bytes()[:-100])
    assert f"{table} is damaged" in command("check", "results/config.yaml", status=1)


def test_a_store_with_an_exact_heat_a_committee_and_a_data_file_loses_nothing(command):
    shutil.copytree(DATA / "format1_wider", ".", dirs_exist_ok=True)
    shutil.unpack_archive("results.zip")
    before = {path: path.read_bytes() for path in files()}
    assert "11 other outputs, 7 shards and 8 tables are intact; 0 problems" in command("check")
    Path("other.yaml").write_text("studies: {other: {k: 1, nu: 1}}")
    for config_file in ("config.yaml", "other.yaml"):
        assert "Keeping 7 shards for: exact, hidden, own" in command("prune", config_file, "--yes")
        assert {path: path.read_bytes() for path in files()} == before
    command("archive", "--output", "shared.zip")
    flip(text := Path("results/hidden/efficiency.csv"))
    assert f"{text} is damaged" in command("check", status=1)


def test_the_report_of_another_config_shows_the_studies_of_format_1(command):
    shutil.unpack_archive(DATA / "format1_wider/results.zip")
    build("a.yaml", one=1)
    loaded = config.load([Path("a.yaml")])
    loaded.studies["one"].chosen_figures.clear()
    request = report_request(LAYOUT, loaded)
    write_text(Path(request.path), request.text)
    jobs.fulfil(Path(request.path), [])
    page = Path("results/report.html").read_text(encoding="utf-8")
    assert all(f'href="./{table.parent.name}/{table.name}"' in page for table in LAYOUT.root.glob("*/*.nc"))
    assert page.count("made by older code") >= 2 and "no steady state" in page


def cut(path):
    """At the end of a line, where a text file still looks whole."""
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex(b"\n", 0, len(data) - 10) + 1])


def test_check_covers_every_kind_of_output(command):
    build("a.yaml", one=[1, 2])
    loaded = config.load([Path("a.yaml")])
    loaded.studies["one"].chosen_figures[1:] = []
    tables = [Path("results/one/efficiency.nc")]
    for request in (figure_request(LAYOUT, "one", loaded.studies["one"]), report_request(LAYOUT, loaded)):
        write_text(Path(request.path), request.text)
        jobs.fulfil(Path(request.path), tables)
    assert "0 problems" in command("check", "a.yaml")
    texts = [
        Path("results/one/efficiency.csv"),
        Path("results/report.html"),
        *LAYOUT.root.rglob("figures/*.pdf"),
    ]
    for path in texts:
        cut(path)
    flip(picture := next(LAYOUT.root.rglob("figures/*.png")))
    flip(claims := Path("results/claims.csv"))
    Path("results/flagged.csv").unlink()
    output = command("check", "a.yaml", status=1)
    assert all(f"{path} is damaged" in output for path in [*texts, picture, claims])
    assert "flagged.csv is missing" in output


def test_prune_removes_no_input(command):
    build("a.yaml", one=1)
    hidden = LAYOUT.spec("c" * 16)
    Path("a.yaml").rename(hidden)
    Path("a.yaml").symlink_to(hidden)
    assert "a.yaml is an input" in command("prune", "a.yaml", "--yes", status=1)
    assert hidden.exists()
