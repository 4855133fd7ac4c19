"""What the report says of a table's origin is what made that table, whatever happened in between."""

import json
import shutil
from pathlib import Path

import netCDF4
import pytest

import thermolearn as tl
from folders import DATA
from job_runner import configs_in_report, page, run
from thermolearn.cli import main
from thermolearn.pipeline.config import config
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import catalogue
from thermolearn.pipeline.store.manifests import REPORT, Manifest

LINEAR = {"from": 1, "to": 4, "points": 9, "scale": "linear"}
LOG = LINEAR | {"scale": "log"}
OTHER = {"algorithms": "hebbian", "k": 1, "nu": 1, "exact_heat": False, "figures": []}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rates_in_report():
    (study,) = (one.studies["s"] for one in configs_in_report() if "s" in one.studies)
    return list(study.nu)


def stored_rates():
    return tl.load("results/s")["efficiency"].nu.values.tolist()


def test_a_table_holds_the_config_that_repeats_it():
    run({"s": OTHER | {"nu": LOG}, "other": OTHER}, "gather", seed=7)
    table = tl.load("results/s")["efficiency"]
    repeated = config.check(json.loads(table.config))
    assert (repeated.seed, list(repeated.studies)) == (7, ["s"])
    assert list(repeated.studies["s"].nu) == stored_rates()


@pytest.mark.slow
def test_the_report_follows_a_change_of_scale():
    for rates in (LINEAR, LOG):
        run({"s": OTHER | {"nu": rates}})
        assert rates_in_report() == stored_rates() == tl.axis(1, 4, 9, rates["scale"]).tolist()


@pytest.mark.slow
def test_a_stopped_run_pairs_no_new_table_with_an_old_config_or_figure():
    study = OTHER | {"nu": LINEAR, "figures": ["final_error"]}
    Path("config.yaml").write_text(json.dumps({"studies": {"s": study}}))
    run({"s": study})
    run({"other": OTHER})
    assert "s/figures/final_error.png" in page() and 'class="caution"' not in page()
    assert main(["archive"]) == 0

    run({"s": study | {"style": {"font_size": 14}}}, "draw")
    run({"other": OTHER})
    assert "left out: figures/final_error.p" in page() and "data:image/png" not in page()

    run({"s": study | {"nu": LOG}}, "gather")
    assert main(["archive"]) == 1  # the last report is of other tables
    run({"other": OTHER})
    assert rates_in_report() == stored_rates() == tl.axis(1, 4, 9, "log").tolist()
    assert "A run that was stopped" in page() and "data:image/png" not in page()
    assert main(["archive"]) == 0


@pytest.mark.slow
def test_a_table_is_marked_if_a_function_that_finished_it_has_changed(monkeypatch):
    run({"s": OTHER | {"stochastic_readout": True}})
    run({"other": OTHER})
    assert "made by older code" not in page()
    code_of = catalogue.code_of
    monkeypatch.setattr(
        catalogue, "code_of", lambda *names: code_of(*names) + "edit" * any("readout" in one for one in names)
    )
    run({"other": OTHER})
    assert page().count("made by older code") == 1


@pytest.mark.slow
def test_an_edited_table_of_an_earlier_run_is_not_read():
    run({"s": OTHER})
    with netCDF4.Dataset("results/s/efficiency.nc", "a") as table:
        table.renameVariable("closure_ok", "mine")
    run({"other": OTHER})
    assert "left out: efficiency.nc" in page() and 'href="./s/efficiency.nc"' not in page()


@pytest.mark.slow
def test_the_report_and_the_summary_name_the_studies_whose_files_have_the_old_names():
    shutil.unpack_archive(DATA / "format1_costs/results.zip")
    run({"other": OTHER})
    notes = Manifest.last(Layout(Path("results")).requests_of("", REPORT)).notes
    assert sorted(notes["old_names"]) == ["bridge", "family", "hidden", "overlap", "schedule", "tuned"]
    assert page().count("Stored in format 1") == 6 and "could not be checked" in page()
