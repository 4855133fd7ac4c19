"""Configs as people write them give the clean file's result, or a message that names the cause."""

import codecs
import json

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from thermolearn import InputError
from thermolearn.core.parameter import Parameter
from thermolearn.learning.parameters import K
from thermolearn.pipeline.config import config, config_file
from thermolearn.study.fields import read_axis
from workflow_runner import Project

CLEAN = """studies:
  a:
    algorithms: [hebbian, adatron]
    k: [0.001, 1000]
    nu: [2]
    t: [0, 1]
    simulate: {n: 10000, runs: 1000}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, **overrides):
        (tmp_path / "c.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return config.load([tmp_path / "c.yaml"], overrides)

    return load


AS_JSON = {"algorithms": ["hebbian", "adatron"], "k": [1e-3, 1e3], "nu": 2, "t": [0, 1]}
AS_JSON = json.dumps({"studies": {"a": AS_JSON | {"simulate": {"n": 1e4, "runs": 1000}}}}, indent="\t")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("0.001, 1000", "1e-3, 1.0e3"),
        CLEAN.replace("0.001, 1000", "'1000', \"0.001\", 1000.0"),
        CLEAN.replace("[0.001, 1000]", "{from: 1000, to: 0.001, points: 2, scale: Log}"),
        CLEAN.replace("10000", "1E4").replace("runs: 1000", "runs: 1E3"),
        CLEAN.replace("n: 10000", "N: 10_000"),
        CLEAN.replace("hebbian, adatron", "AdaTron, Hebb"),
        CLEAN.replace("nu: [2]", "ν: 2"),
        CLEAN.replace("nu: [2]", "<<: {nu: 2, k: 5}"),
        CLEAN.replace("[0, 1]", "[0,1]"),
        CLEAN.replace("\n", "\r\n"),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-32"),
        f"# Größe\n{CLEAN}".encode("cp1252"),
        CLEAN.replace("nu: [2]", "<<: [{nu: 2}, {nu: 3}]"),
        CLEAN.replace("nu: [2]", "nu: !!float 2"),
        AS_JSON,
        codecs.BOM_UTF8 + AS_JSON.encode(),
    ],
)
def test_other_spellings_mean_the_same(load, text):
    assert load(text).studies["a"].tables == load(CLEAN).studies["a"].tables


BOMB = "a0: &a0 [1,1,1,1,1,1,1,1,1]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1},' * 9}]\n" for i in range(1, 10))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("nu:", "nuu:", r"studies\.a: unknown key 'nuu'\. Did you mean 'nu'"),
        ("runs:", "run:", r"studies\.a\.simulate: unknown key 'run'\. Did you mean 'runs'"),
        ("studies:", "sead: 1\nstudies:", "Did you mean 'seed'"),
        ("hebbian", "perceptorn", "'perceptorn' is unknown. Did you mean 'perceptron'"),
        ("    k:", "    kind: onlin\n    k:", "Did you mean 'online'"),
        ("0.001", "-1", r"studies\.a\.k: k = '-1' is out of range"),
        ("0.001", "0", r"studies\.a: k = 0 has no equilibrium to start from\. Give Q0"),
        ("[2]", "-2", "nu = '-2' is out of range"),
        ("[2]", ".nan", "nu = '.nan' is not a number"),
        ("[2]", "NaN", "nu = 'NaN' is out of range"),
        ("[2]", "[]", "nu = .. is empty"),
        ("[2]", "", "nu has no value"),
        ("[2]", "0,5", "has a comma"),
        ("[2]", "[0,5, 1,5]", "'0,5' looks like a decimal comma"),
        ("{n: 10000, runs: 1000}", "", "simulate has no value"),
        ("n: 10000", "n: [1,000]", "1000 for thousands"),
        ("n: 10000", "n: 10,000", "10000 for thousands"),
        ("[2]", "[0,05]", "looks like a decimal comma"),
        ("[2]", "{from: 0,5, to: 2, points: 3}", "decimal comma"),
        ("[2]", "{from: 0, to: 2, points: 3, scale: log}", "log range cannot reach 0"),
        ("[2]", "{from: 0, to: 2}", "'points' is missing"),
        ("[2]", "{from: 0, to: 2, points: 1e9}", "points = '1e9'.*100,000"),
        ("[2]", "{from: 0, to: 2, points: 1e4}", "cells; the limit"),
        ("[2]", "[2]\n    nu: 3", "line 6: the key 'nu' is given twice"),
        ("[2]", "[2]\n    ν: 3", "given twice"),
        ("[2]", "[" * 5000 + "]" * 5000, "nest"),
        ("[2]", "[" * 20 + "]" * 20, "nested more than"),
        ("[2]", "[2", "line 6"),
        ("[2]", "[np.float64(2.0)]", "line 5 holds a NumPy value"),
        ("[2]", "!!python/object/apply:decimal.Decimal ['2']", "line 5 holds a Python object, 'decimal"),
        ("[2]", "&itself [*itself]", "aliases"),
        ("[2]", "{{nu}}", "a key is a list or has braces"),
        ("studies:", BOMB + "studies:", "aliases"),
        ("  a:\n", "  a:\n    seed:\u00a01\n", "line 3 has a no-break space"),
        ("studies:", "```yaml\nstudies:", "line 1 starts with '```'"),
        ("    nu", "\tnu", "line 5 has a tab"),
        ("    nu: [2]\n", "", r"studies\.a\.nu is missing"),
        ("    t: [0, 1]\n", "", "simulate needs t"),
        ("n: 10000", "n: 1e8", "10,000,000"),
        ("runs: 1000", "runs: 2.5", "whole number"),
        ("  a:", "  cells:", "collides with the pipeline's own 'cells'"),
        ("  a:", "  A: {k: 1, nu: 1}\n  a:", "collides with the study 'A'"),
        ("nu: [2]", "<<: {nu: 2}\n    <<: {nu: 3}", "'<<' is given twice"),
        ("  a:", "  '{x}':", "contains '{'"),
        ("  a:", "  a<b>:", "has <b>"),
        ("studies:", "results: <out>\nstudies:", "has <out>"),
        ("  a:", "  a/b:", "contains '/'"),
        ("  a:", "  '..':", r"contains '\.\.'"),
        ("studies:", "results: 'out{x}'\nstudies:", "has a brace"),
        ("hebbian", "{name: '=1+1', formula: z}", "spreadsheet"),
        ("hebbian", "{name: m, formula: 'z < k', parameters: {k: 1}}", "'k' has the name of a dimension"),
        ("    k:", "    figures: [final_eror]\n    k:", "no 'final_eror'. Choose from: final_error"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_named(load, old, new, words):
    with pytest.raises(InputError, match=words) as caught:
        load(CLEAN.replace(old, new))
    assert len(str(caught.value)) < 330


def test_a_file_with_studies_replaces_the_defaults_and_one_without_keeps_them(load):
    assert list(load(CLEAN).studies) == ["a"]
    assert load("seed: 7").seed == 7
    assert set(load("seed: 7").studies) == set(config.load().studies)


def test_null_can_name_a_study(load):
    assert list(load(CLEAN.replace("  a:", "  null:")).studies) == ["null"]


def test_nested_overrides_merge_but_a_whole_range_inherits_nothing():
    def fig6(nu):
        return config.load((), {"studies": {"fig6": {"nu": nu}}}).studies["fig6"]

    assert fig6({"points": "3"}).nu == (0.01, 1, 100)
    assert fig6({"from": "1", "to": "3", "points": "3"}).nu == (1, 2, 3)
    assert len(fig6(["1e-3", "1"]).k) == 33


@given(st.floats(1e-6, 1), st.floats(2, 1e6), st.integers(2, 70), st.sampled_from(["linear", "log"]))
def test_refining_a_range_keeps_its_values(low, high, points, scale):
    coarse, fine = (
        read_axis(K, {"from": low, "to": high, "points": n, "scale": scale}) for n in (points, 2 * points - 1)
    )
    assert fine[::2] == coarse


def test_a_range_through_zero_holds_zero():
    signed = Parameter("kappa", "margin", low=-10)
    assert read_axis(signed, {"from": -1, "to": 2, "points": 31}) == tuple(i / 10 for i in range(-10, 21))


def test_snakemake_prints_one_line_and_touches_nothing(tmp_path):
    project = Project(tmp_path)
    project.run({"a": {"k": -1, "nu": 1}}, fails=True)
    assert project.output.splitlines()[-1].startswith("thermolearn: studies.a.k: k = '-1' is out of range.")
    assert "Traceback" not in project.output
    assert not project.results.exists()


def test_yamls_numbers_and_booleans_can_name_studies(tmp_path):
    project = Project(tmp_path)
    project.config.write_text("studies:\n  2024: {k: 1e-3, nu: 1}\n  no: {k: 1, nu: 1}\n")
    project.run(None, "-n", "--config", "studies={no: {nu: [1, 2]}}")
    assert "results/2024/efficiency.nc" in project.output
    assert "results/no/efficiency.nc" in project.output
    assert "excess_heat: 0 cells reused, 9 to compute" in project.output


@given(st.text('𝜂η\\ud835f02"/\x85 ', max_size=14))
def test_json_is_read_as_json_reads_it(text):
    written = {"description": text, "escapes": r"\ud835\udf02"}
    assert config_file.parse(json.dumps(written)) == written


@pytest.mark.parametrize("nu", [np.float64(2), np.linspace(1, 2, 3), [np.int64(2)]], ids=repr)
def test_a_config_dumped_from_numpy_values_is_named(load, nu):
    with pytest.raises(InputError, match=r"line \d+ holds a NumPy value. Convert it with .tolist"):
        load(yaml.dump({"studies": {"a": {"k": 1, "nu": nu}}}))
