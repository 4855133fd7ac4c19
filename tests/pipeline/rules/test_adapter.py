"""The names that the adapter takes from inside Snakemake exist, and a run leaves Snakemake as it was."""

import json
import os
import subprocess
import sys

import pytest

from folders import ROOT

pytestmark = pytest.mark.core

ASKING = """
import json
from thermolearn.pipeline.rules.adapter import SnakemakeAdapter

adapter = SnakemakeAdapter(workflow)

def answers(wildcards):
    names = [name for name, member in vars(SnakemakeAdapter).items() if isinstance(member, property)]
    names = ["deletes_output"] if config["deleting"] else [*names, "is_module"]
    found = {name: getattr(adapter, name) for name in names}
    found["forced"] = [file for file in ("old", "older", "oldest") if adapter.is_forced(file)]
    if not config["deleting"]:
        # An assignment would create a name that has gone, so look for those that the adapter sets.
        assert workflow.scheduling_settings.max_jobs_per_timespan and workflow.config_settings.config_args
        adapter.force(["older"])
    Path("answers.json").write_text(json.dumps(found, default=str))
    return ["old", "older", "oldest"]

rule everything:
    input: answers

for file in ("old", "older", "oldest"):
    rule:
        name: f"make_{file}"
        output: file
        shell: "touch {output}"
"""

# The other workflow records every attribute of Snakemake's classes, and the executors, before it loads ours.
LOADING = """
import inspect, json, sys
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

def state_of_snakemake():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("snakemake")]
    classes = {one for module in modules for one in list(vars(module).values()) if inspect.isclass(one)}
    owners = [*modules, *(one for one in classes if one.__module__.startswith("snakemake"))]
    state = {
        (owner, name): member
        for owner in owners
        for name, member in list(vars(owner).items())
        if inspect.isroutine(member) or inspect.isclass(member) or isinstance(member, property)
    }
    plugins = ExecutorPluginRegistry().plugins
    return state | {("executor", name): plugin.executor for name, plugin in plugins.items()}

before = state_of_snakemake()

module thermolearn:
    snakefile: config["snakefile"]
    config: {"results": "learning", "studies": {"a": {"kind": "single_weight", "nu": 1, "figures": []}}}

use rule * from thermolearn as thermolearn_*

rule mine:
    default_target: True
    input: "learning/a/efficiency.nc"

onsuccess:
    after = state_of_snakemake()
    changed = [str(key) for key in before if after.get(key) is not before[key]]
    for instance in (workflow, workflow.dag, workflow.scheduler, *workflow.rules):
        changed += [name for name in vars(instance) if inspect.isroutine(getattr(type(instance), name, None))]
    Path("state.json").write_text(json.dumps({"changed": changed, "watched": [name for _, name in before]}))
"""


def snakemake(folder, *flags):
    variables = os.environ | {"PYTHONPATH": str(ROOT / "workflow")}
    command = [sys.executable, "-m", "snakemake", *flags]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def ask(folder, *flags):
    (folder / "Snakefile").write_text(ASKING)
    for file in ("old", "older", "oldest"):
        (folder / file).touch()
    printed = snakemake(folder, *flags)
    return json.loads((folder / "answers.json").read_text()), printed


def test_every_question_to_snakemake_gets_its_answer(tmp_path):
    (tmp_path / "mine.yaml").write_text("seed: 1")
    flags = ["-n", "--forcerun", "make_old", "--configfile", "mine.yaml", "--config", "deleting=0"]
    answers, printed = ask(tmp_path, *flags)
    expected = {
        **dict.fromkeys(["is_module", "executes", "submits", "uses_conda", "deletes_output"], False),
        "is_main_process": True,
        "keeps_own_output": True,
        "forced": ["old"],
        "config_files": [str(tmp_path / "mine.yaml")],
        "config_overrides": {"deleting": 0},
    }
    assert {name: answers[name] for name in expected} == expected
    assert "rule make_older:" in printed and "rule make_oldest:" not in printed


@pytest.mark.parametrize(
    ("flags", "deletes"), [([], True), pytest.param(["-n"], False, marks=pytest.mark.slow)]
)
def test_deletion_is_noticed_before_it_happens(tmp_path, flags, deletes):
    answers, _ = ask(tmp_path, "--delete-all-output", *flags, "--config", "deleting=1")
    assert answers["deletes_output"] == deletes
    assert (tmp_path / "old").exists() != deletes


def test_a_run_as_a_module_leaves_snakemake_as_it_was(tmp_path):
    (tmp_path / "Snakefile").write_text(LOADING)
    snakemake(tmp_path, "--cores", "1", "--config", f"snakefile={ROOT / 'Snakefile'}")
    state = json.loads((tmp_path / "state.json").read_text())
    assert {"output_mintime", "check_output_mtime", "delete_output", "local"} <= set(state["watched"])
    assert state["changed"] == []
    assert list(tmp_path.glob("learning/cells/*/single_weight/*.nc"))
