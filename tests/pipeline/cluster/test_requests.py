"""What a job asks for, and which paths can reach a node."""

import subprocess
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from snakemake.cli import parse_config
from snakemake_interface_executor_plugins.utils import format_cli_arg

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Parameter
from thermolearn.pipeline.cluster import submission
from thermolearn.pipeline.cluster.resources import shard_group, shard_megabytes, shard_minutes
from thermolearn.pipeline.config.config_file import as_argument
from thermolearn.pipeline.rules.adapter import SnakemakeAdapter
from thermolearn.pipeline.store.spec import Spec
from thermolearn.study.records import Stage

STAGE = Stage("s", "m:f", (Parameter("n", "size"),), seconds=lambda n: n, megabytes=lambda n: 2 * n)
SMALL, LARGE = Spec({"n": [1, 2]}, {}), Spec({"n": [1000, 2000]}, {})
SLURM = SimpleNamespace(pass_command_as_script=True)


def test_resources_follow_the_shard_and_double_on_each_retry():
    memory, minutes = partial(shard_megabytes, STAGE), partial(shard_minutes, STAGE)
    assert memory(SMALL, 1) < 1000 < 4000 < memory(LARGE, 1) < 6000  # the largest cell, not the sum
    assert minutes(SMALL, 1) < 10 < 4 * 3000 / 60 < minutes(LARGE, 1)
    for request in (memory, minutes):
        assert [request(LARGE, attempt) / request(LARGE, 1) for attempt in (2, 3)] == [2, 4]


def test_only_short_shards_share_a_submission():
    assert [shard_group(STAGE, shard) for shard in (SMALL, LARGE)] == ["short", None]
    quick = Stage("t", "m:g", STAGE.parameters, seconds=lambda: 0.1, upstream=STAGE)
    assert [shard_group(quick, shard) for shard in (SMALL, LARGE)] == ["short", None]


def received(values):
    """What a node's shell makes of Snakemake's quoting."""
    command = "printf '%s\\n' " + format_cli_arg("--flag", values)
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout.splitlines()[1:]


@settings(max_examples=150)
@example("007")
@example("[a]: b #c")
@given(st.text(" é'\"$\\-x", min_size=1, max_size=5))
def test_a_results_path_arrives_unchanged_or_is_refused(name):
    config = SimpleNamespace(config_args=[as_argument("results", name)])
    adapter = SnakemakeAdapter(Mock(config_settings=config))
    adapter.quote_config()
    adapter.quote_config()  # as when two modules load the workflow
    assert parse_config(received(config.config_args)) == {"results": name}
    try:
        submission.check_paths(Path(name), Path("/home"), SLURM)
    except InputError as error:
        assert set(name) & set("'\"\\-"), error
    else:
        assert received([f"{name}/cells"]) == [f"{name}/cells"]


@pytest.mark.parametrize(
    ("results", "start", "executor", "message"),
    [
        ("Zoé's $5", "/home", SLURM, "results = .* an apostrophe together with"),
        ("a$b", "/home", SimpleNamespace(pass_command_as_script=False), "pass-command-as-script"),
        ("results", "/home/$a", SimpleNamespace(submit_cmd="qsub"), "the working directory = "),
    ],
)
def test_refusals_name_the_path_and_the_cause(results, start, executor, message):
    with pytest.raises(InputError, match=message):
        submission.check_paths(Path(results), Path(start), executor)
