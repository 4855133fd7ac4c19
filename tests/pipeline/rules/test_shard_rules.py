"""The rules that are written out agree with their stages, and with the layout of the store."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from folders import ROOT
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.layout import Layout, manifest_of
from thermolearn.pipeline.rules.shard_rules import ShardJobs

TEXT = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
RULES = dict(re.findall(r"^(?:rule|use rule \w+ as) (\w+)(?: with)?:\n((?:    .*\n)+)", TEXT, re.MULTILINE))


@pytest.mark.parametrize(
    "name", [name for name, stage in stages().items() if name in RULES or stage.upstream]
)
def test_a_rule_shows_the_files_and_the_function_of_its_stage(name):
    stage, layout, code = stages()[name], Layout(Path("results")), ShardJobs(None).fingerprints
    patterns = re.findall(r'f"(\{CELLS\}.*)"', RULES[name])
    shown = [re.sub(r"\{stage,(\w+)\}", r"\1", one.format(CELLS=layout.cells, CODE=code)) for one in patterns]
    shards = [layout.shard(link, "{shard}") for link in stage.chain[-2:]]
    assert shown == list(map(str, [layout.spec("{shard}"), *shards, manifest_of(shards[-1])]))
    assert re.findall('function="(.*)"', RULES[name]) == [stage.function]


def test_a_rule_that_names_another_function_stops_the_run():
    rule = SimpleNamespace(params=SimpleNamespace(function="math:sin"))
    rules = SimpleNamespace(has="simulation".__eq__, simulation=rule)
    with pytest.raises(
        SystemExit, match="the rule simulation runs math:sin, but its Stage declares thermolearn"
    ):
        ShardJobs(None).check_functions(rules)
