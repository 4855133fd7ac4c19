"""The manual stays true: its examples run, its links lead somewhere, and its tables follow the code."""

import re
import runpy
from pathlib import Path

import jsonschema
import pytest
import yaml

import thermolearn as tl
from thermolearn.models.online.theory.outputs import VARIABLES
from thermolearn.pipeline.config import config, config_file, reference

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "config/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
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
        assert path.read_text(encoding="utf-8") == content, (
            "run: python -m thermolearn.pipeline.config.reference"
        )


def test_the_schema_accepts_the_shipped_configs_and_no_typo():
    validator = jsonschema.Draft202012Validator(reference.schema())
    for path in ROOT.glob("config/**/*.yaml"):
        validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    assert not validator.is_valid({"studies": {"a": {"k": 1, "nu": 1, "nuu": 1}}})


def test_the_generated_pages_follow_the_code():
    for path, content in runpy.run_path(str(ROOT / "docs/generate.py"))["files"]().items():
        assert path.read_text(encoding="utf-8") == content, "run: python docs/generate.py"


def test_the_reference_has_every_public_name_and_every_output_of_the_theory():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^#+ `tl\.(\w+)", text, re.M)) == set(tl.__all__)
    assert set(re.findall(r"^### `tl\.duality\.(\w+)", text, re.M)) == set(tl.duality.__all__)
    assert [name for name in VARIABLES if f"| `{name}` |" not in text] == []


def test_the_gallery_has_every_figure():
    text = (ROOT / "docs/gallery.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`tl\.plot\.(\w+)`", text)) == set(dir(tl.plot))


def test_the_index_lists_every_page():
    listed = re.findall(r"^- \[.+?\]\(([\w-]+\.md)\)", (ROOT / "docs/index.md").read_text("utf-8"), re.M)
    assert sorted([*listed, "index.md"]) == sorted(page.name for page in ROOT.glob("docs/*.md"))
