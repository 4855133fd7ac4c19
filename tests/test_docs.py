"""The manual stays true: its examples run, its links lead somewhere, and its tables follow the code."""

import re
from pathlib import Path

import jsonschema
import pytest
import yaml

import thermolearn as tl
from thermolearn.models.online.theory.outputs import VARIABLES
from thermolearn.pipeline import config, config_file, reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), namespace)
    for text in blocks(page, "yaml"):
        if re.search("^studies:", text, re.M):
            assert config.check(config_file.parse(text), [ROOT / "config/examples"]).studies


@each_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_schema_and_the_config_reference_follow_the_model():
    for path, content in reference.files().items():
        assert path.read_text(encoding="utf-8") == content, "run: python -m thermolearn.pipeline.reference"


def test_the_schema_accepts_the_shipped_configs_and_no_typo():
    validator = jsonschema.Draft202012Validator(reference.schema())
    for path in ROOT.glob("config/**/*.yaml"):
        validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    assert not validator.is_valid({"studies": {"a": {"k": 1, "nu": 1, "nuu": 1}}})


def test_the_public_names_are_those_that_the_manual_lists():
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `tl\.(\w+)", text, re.M)) == set(tl.__all__)
    duality = (ROOT / "docs/duality.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+)\(", duality, re.M)) == set(tl.duality.__all__)
    assert all(getattr(tl, name) for name in tl.__all__)


def test_every_output_of_the_theory_is_defined():
    text = (ROOT / "docs/model.md").read_text(encoding="utf-8")
    assert [name for name in VARIABLES if f"`{name}`" not in text] == []
