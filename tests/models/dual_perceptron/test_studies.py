"""The duality kinds of study, from the config to tables."""

import itertools
import shutil
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

from folders import ROOT
from thermolearn import InputError, duality
from thermolearn.models.dual_perceptron.science import volumes
from thermolearn.models.dual_perceptron.study import information
from thermolearn.pipeline.config import config
from thermolearn.study.records import Table, arguments, load

EXAMPLES = ROOT / "config/examples"
OWN = {"kind": "patterns", "file": "own_patterns.csv", "label": "class"}
SINGLE = {"n": 4, "alpha": 1.5, "draws": 3}
STUDIES = [
    {"kind": "dual_diagrams"},
    {"kind": "domains", "n": 2, "p": 3},
    {"kind": "capacity", **SINGLE},
    {"kind": "information", **SINGLE, "audit": SINGLE},
    {"kind": "decoding", **SINGLE},
    {"kind": "storage", **SINGLE},
    {"kind": "filters", "n": 3, "alpha": 2},
    {"kind": "infomax", "n": 2, "p": 3, "starts": 2},
    {"kind": "correlated", **SINGLE, "exponent": 1},
    {"kind": "resources", **SINGLE},
    {"kind": "machines", "p": 5, "steps": 10},
    OWN,
]


def order(study, folder=EXAMPLES):
    return config.check({"studies": {"mine": study}}, [folder]).studies["mine"]


def computed(table, earlier=None):
    if not isinstance(table, Table):
        return load(table.function)(*(earlier[name] for name in table.tables), **table.options)
    dataset = load(table.stage.function)(**table.axes, **table.settings)
    for function in table.finish:
        dataset = load(function)(dataset)
    return dataset


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study["kind"])
def test_a_study_of_one_cell_has_described_tables(study):
    asked = order(study)
    tables = {}
    for table in asked.tables:
        tables[table.name] = computed(table, tables)
    for table in tables.values():
        assert all({"long_name", "units"} <= variable.attrs.keys() for variable in table.variables.values())


def test_a_cell_does_not_depend_on_its_neighbours():
    alone, among = (computed(order({"kind": "information", **SINGLE, "n": n}).tables[0]) for n in (6, [4, 6]))
    xr.testing.assert_identical(alone, among.sel(n=[6]))


def test_the_settings_follow_the_numbers_and_not_the_file(tmp_path):
    text, path = (EXAMPLES / OWN["file"]).read_text(), tmp_path / OWN["file"]
    path.write_text(text.replace(",", ";"))
    assert order(OWN, tmp_path).tables == order(OWN).tables
    path.write_text(text + "1,2,3,1\n")
    assert np.array(order(OWN, tmp_path).tables[0].settings["patterns"])[-1].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ({"kind": "domains", "n": 10, "p": 40}, "1,856,991,528 domains.*kind: information"),
        ({"kind": "resources", "n": 10, "bits": 3, "alpha": 1}, r"2\^30 coupling vectors"),
        ({"kind": "storage", "n": 10, "alpha": 3}, r"2\^30 labellings"),
        ({"kind": "filters", "n": 20, "alpha": 2}, "domains.*Lower n or alpha"),
        ({"kind": "information", "n": 1e5, "alpha": 1}, "Lower n or alpha"),
        ({"kind": "information", **SINGLE, "audit": {"n": 300, "alpha": 2}}, "audit.*limit is 400"),
        ({"kind": "patterns", "file": "absent.csv"}, "'absent.csv' is not there"),
        ({"kind": "patterns", "file": "large.npy"}, "585,500,736 domains.*list_domains: false"),
    ],
)
def test_refusals(tmp_path, rng, study, words):
    np.save(tmp_path / "large.npy", rng.normal(size=(40, 10)))
    with pytest.raises(InputError, match=words):
        order(study, tmp_path)


@pytest.mark.slow
def test_the_example_equals_the_library_and_follows_its_file(tmp_path):
    for path in EXAMPLES.glob("own_patterns.*"):
        shutil.copy(path, tmp_path)
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "--snakefile", ROOT / "Snakefile"]
    for added in ("", "0.3,0.7,-1.1,0\n"):
        with (tmp_path / OWN["file"]).open("a") as file:
            file.write(added)
        subprocess.run([*command, "--configfile", "own_patterns.yaml"], cwd=tmp_path, check=True)
        numbers = np.loadtxt(tmp_path / OWN["file"], delimiter=",", skiprows=1)
        wanted = duality.analyse(numbers[:, :3], numbers[:, 3], seed=1)
        stored = xr.load_dataset(tmp_path / "results/own_patterns/patterns.nc").drop_vars("draws")
        xr.testing.assert_equal(stored, wanted.drop_dims("domain"))
        codes = xr.load_dataset(tmp_path / "results/own_patterns/domains.nc").code.values
        assert [
            [1 if mark == "p" else -1 for mark in code] for code in codes
        ] == wanted.outputs.values.tolist()


@pytest.mark.parametrize("stage", [information.INFORMATION, information.CORRELATED])
def test_the_estimated_time_counts_monte_carlo_just_where_it_is_used(stage):
    def per_draw(n, draws):
        cell = {"n": n, "alpha": 2, "draws": draws, "flip": 0, "field_noise": 0}
        return stage.seconds(**{name: cell[name] for name in arguments(stage.seconds)}) / draws

    for n, draws in itertools.product([50, 200, 201], [100, 101]):
        has_sampler = volumes.sampler_for(draws, np.random.default_rng(0)) is not None
        is_sampled = has_sampler and volumes.default_method(n) == "monte_carlo"
        assert (per_draw(n, draws) > 4 * per_draw(n, 2)) == is_sampled
