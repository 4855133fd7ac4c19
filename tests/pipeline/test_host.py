"""The names that we take from inside Snakemake and its plugins exist in the installed versions."""

import json
import os
import subprocess
import sys

import pytest
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from folders import ROOT
from thermolearn.pipeline import host

pytestmark = pytest.mark.core
SNAKEFILE = """
import json
from thermolearn.pipeline.host import Host

host = Host(workflow)

def answers(wildcards):
    names = [name for name, member in vars(Host).items() if isinstance(member, property)]
    found = vars(host) | {name: getattr(host, name) for name in names}
    Path("answers.json").write_text(json.dumps(found, default=str))
    return []

rule only:
    input: answers
"""


def test_every_question_to_snakemake_gets_its_answer(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "mine.yaml").write_text("seed: 1")
    flags = ["-n", "--forcerun", "only", "--configfile", "mine.yaml", "--config", "seed=2"]
    variables = os.environ | {"PYTHONPATH": str(ROOT / "workflow")}
    subprocess.run([sys.executable, "-m", "snakemake", *flags], cwd=tmp_path, env=variables, check=True)
    answers = json.loads((tmp_path / "answers.json").read_text())
    expected = {
        **dict.fromkeys(["is_module", "executes", "submits", "uses_conda", "forces_all"], False),
        "plans": True,
        "forced_rules": ["only"],
        "rule_names": ["only"],
        "config_files": [str(tmp_path / "mine.yaml")],
        "config_overrides": {"seed": 2},
    }
    assert {name: answers[name] for name in expected} == expected


@pytest.mark.parametrize(("plugin", "ours"), host.WATCHFUL.items())
def test_what_we_replace_in_an_executor_is_there(plugin, ours):
    theirs = ExecutorPluginRegistry().get_plugin(plugin).executor
    replaced = [name for kind in ours.__mro__[:2] for name in vars(kind) if not name.startswith("_")]
    assert "shutdown" in replaced
    assert [name for name in replaced if not hasattr(theirs, name)] == []
