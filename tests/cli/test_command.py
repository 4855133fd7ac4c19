"""`thermolearn init` and `run`, up to where Snakemake takes over."""

import re
from pathlib import Path

import pytest
from snakemake.cli import parse_args

import thermolearn
from thermolearn.cli import parse, run
from thermolearn.pipeline.config import config
from thermolearn.pipeline.layout import workflow_folder

STUDY = "studies: {mine: {k: 1, nu: 1}}"


def received(*arguments):
    return parse_args(run.snakemake_arguments(parse(["run", *arguments])))[1]


def test_version_and_help(command):
    assert command("--version") == f"thermolearn {thermolearn.__version__}\n"
    assert all(name in command() for name in ("init", "run", "status", "check", "prune"))
    assert "Other flags go to Snakemake" in command("run", "--help")


def test_the_starter_is_valid_with_and_without_its_optional_lines(command):
    assert "thermolearn run config.yaml" in command("init")
    path = Path("config.yaml")
    tables = config.load([path]).studies["my_study"].tables
    assert [table.name for table in tables] == ["exact_efficiency", "efficiency"]
    path.write_text(re.sub(r"# (t|simulate):", r"\1:", path.read_text()))
    assert {"course", "simulation"} < {table.name for table in config.load([path]).studies["my_study"].tables}


def test_init_never_overwrites(command):
    Path("mine.yaml").write_text("precious")
    assert "mine.yaml exists" in command("init", "mine.yaml", status=1)
    assert Path("mine.yaml").read_text() == "precious"


def test_run_defaults_to_all_cores_and_the_default_profile(command):
    given = received()
    assert given.cores == parse_args(["--cores", "all"])[1].cores
    assert (given.scheduler, given.nolock, given.configfile) == ("greedy", True, [])
    assert Path(given.snakefile) == workflow_folder() / "Snakefile"


@pytest.mark.parametrize(
    "arguments", ["a.yaml -n -c7", "-n --cores 7 a.yaml", "--configfile a.yaml --cores=7 -n"]
)
def test_run_finds_the_config_among_the_flags(command, arguments):
    Path("a.yaml").write_text(STUDY)
    Path("config.yaml").write_text("not: meant")
    given = received(*arguments.split(), "--", "results/mine/efficiency.nc")
    assert (given.configfile, given.cores, given.dryrun) == ([Path("a.yaml").absolute()], 7, True)
    assert given.targets == ["results/mine/efficiency.nc"]


def test_studies_become_targets(command):
    Path("a.yaml").write_text("studies: {a: &a {k: 1, nu: 1}, my b: *a, c: *a}")
    given = received("--study", "my b", "a.yaml", "--study=a", "-n")
    assert (given.targets, given.dryrun) == (["study_a", "study_my b"], True)


def test_flags_reach_snakemake_in_their_order(command):
    given = received("--forcerun", "simulation", "--cores", "2", "study_fig3")
    assert (given.forcerun, given.cores, given.targets) == ({"simulation"}, 2, ["study_fig3"])


@pytest.mark.parametrize("arguments", ["rnu", "status --cores 2", "prune --config"])
def test_the_other_commands_refuse_what_they_do_not_know(command, arguments):
    assert "usage: thermolearn" in command(*arguments.split(), status=2)


def test_run_takes_the_folders_own_config(command):
    command("init")
    assert received().configfile == [Path("config.yaml").absolute()]


def test_a_shipped_profile_is_found_by_name_and_keeps_its_one_cpu(command):
    Path("config.yaml").write_text(STUDY)
    given = received("--profile=pbs")
    assert (given.executor, given.cores, given.scheduler) == ("cluster-generic", 1, "greedy")
    Path("pbs").mkdir()
    Path("pbs/config.yaml").write_text("retries: 9")
    assert received("--profile", "pbs").retries == 9


def test_a_missing_plugin_is_named(command, monkeypatch):
    monkeypatch.setattr(run, "find_spec", lambda name: None)
    assert "pip install snakemake-executor-plugin-slurm" in command("run", "--profile", "slurm", status=1)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (None, "", "cannot read the config"),
        ("studies: [", "", "Check indentation"),
        ("studies: {mine: {k: -1, nu: 1}}", "", "studies.mine.k"),
        (STUDY, "--config sede=2", "Did you mean 'seed'?"),
        (STUDY, "--config k=2", "Write KEY=VALUE"),
        (STUDY, "--profile slrum", "Did you mean 'slurm'?"),
        (STUDY, "--study mien", "Did you mean 'mine'?"),
        (STUDY, "--study", "--study has no name"),
        (STUDY, "--no-such-flag", "--no-such-flag"),
    ],
)
def test_mistakes_get_one_line_before_any_work(command, text, flags, message):
    if text:
        Path("a.yaml").write_text(text)
    output = command("run", "a.yaml", *flags.split(), status=1)
    assert message in output
    assert output.startswith("thermolearn: ") and output.count("\n") == 1
    assert {path.name for path in Path().iterdir()} <= {"a.yaml"}
