"""What the models declare is complete."""

from folders import ROOT
from thermolearn.models import MODELS
from thermolearn.pipeline.config import registry
from thermolearn.study.records import load


def test_every_model_folder_is_registered():
    folders = {path.parent.name for path in ROOT.glob("workflow/thermolearn/models/*/__init__.py")}
    assert {model.rpartition(".")[2] for model in MODELS} == folders


def test_no_two_kinds_or_stages_share_a_name():
    kinds = [kind for model in MODELS for kind in load(f"{model}.study:KINDS")]
    assert len(kinds) == len(registry.kinds())
    links = {link for kind in kinds for stage in kind.stages for link in stage.chain}
    assert len(links) == len(registry.stages())
