"""What the models declare is complete, and the written-out rules agree with it."""

import re

from folders import ROOT
from thermolearn.models import MODELS
from thermolearn.pipeline import registry
from thermolearn.study.records import load


def test_every_model_folder_is_registered():
    folders = {path.parent.name for path in ROOT.glob("workflow/thermolearn/models/*/__init__.py")}
    assert {model.rpartition(".")[2] for model in MODELS} == folders


def test_no_two_kinds_or_stages_share_a_name():
    kinds = [kind for model in MODELS for kind in load(f"{model}.study:KINDS")]
    assert len(kinds) == len(registry.kinds())
    links = {link for kind in kinds for stage in kind.stages for link in stage.chain}
    assert len(links) == len(registry.stages())


def test_a_chain_is_written_out_with_its_own_files():
    text = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
    rules = dict(re.findall(r"^rule (\w+):\n((?:    .*\n)+)", text, re.M))
    for name, stage in registry.stages().items():
        earlier = [stage.upstream.name] if stage.upstream else []
        assert re.findall(r'store\.finished\("(\w+)"\)', rules.get(name, "")) == earlier, name
        assert set(re.findall(r'\("(\w+)"\)', rules.get(name, ""))) <= {name, *earlier}, name
