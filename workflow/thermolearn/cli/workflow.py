"""`thermolearn run`: check the config, then hand over to Snakemake."""

import io
from argparse import ArgumentError, ArgumentParser, Namespace
from contextlib import chdir, redirect_stderr
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import yaml

from thermolearn.cli import configs
from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.pipeline import host
from thermolearn.pipeline.config import target_of
from thermolearn.pipeline.layout import workflow_arguments, workflow_folder

_CONFIG_SUFFIXES = (".yaml", ".yml", ".json")


def run(argv: list[str]) -> int:
    host.start(snakemake_arguments(argv))
    return 0


def snakemake_arguments(argv: list[str]) -> list[str]:
    """The user's arguments, with the workflow's own, the config and a number of cores added."""
    end = argv.index("--") if "--" in argv else len(argv)
    studies, flags = _take_studies(argv[:end])
    flags = [_with_profile(before, word) for before, word in pairwise(["", *flags])]
    named = [flags.pop(0)] if flags and not flags[0].startswith("-") else []
    ours = workflow_arguments()
    given = _parsed([*ours, *flags])

    for word in given.targets:  # a config's name after the flags looks like a target to Snakemake
        if word.lower().endswith(_CONFIG_SUFFIXES) and word in flags:
            named.append(flags.pop(flags.index(word)))
    files = [file.absolute() for file in configs.files_or_own([*map(Path, named), *given.configfile])]
    with chdir(given.directory if given.directory and Path(given.directory).is_dir() else "."):
        config = configs.load(files, given.config or [])
    targets = [*argv[end + 1 :], *map(target_of, config.only(studies).studies if studies else ())]

    if given.cores is None and given.jobs is None:
        flags += ["--cores", "all"]
    flags += ["--configfile", *map(str, files)] if files else []
    return [*ours, *flags, *(["--", *targets] if targets else [])]


def _take_studies(flags: list[str]) -> tuple[list[str], list[str]]:
    """The names after --study, and the other flags."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--study", action="append", default=[])
    try:
        own, others = parser.parse_known_args(flags)
    except ArgumentError:
        raise InputError("--study has no name. Write --study NAME, once for each study.") from None
    return own.study, others


def _parsed(arguments: list[str]) -> Namespace:
    """By Snakemake's own parser, but with one line for a mistake in place of its pages of usage."""
    try:
        with redirect_stderr(io.StringIO()) as usage:
            return host.parse_arguments(arguments)
    except SystemExit as stop:
        if not stop.code:
            raise
        reason = usage.getvalue().rpartition("error: ")[2].strip()
        raise InputError(f"{reason}. See `thermolearn run --help` and `snakemake --help`.") from None


def _with_profile(before: str, word: str) -> str:
    if word.startswith("--profile="):
        return f"--profile={_profile(word.removeprefix('--profile='))}"
    return _profile(word) if before == "--profile" else word


def _profile(name: str) -> str:
    """A profile of the user's own comes before a shipped one of the same name."""
    if name == "none" or host.finds_profile(name):
        return name
    shipped = {file.parent.name: file for file in sorted(workflow_folder().glob("profiles/*/config.yaml"))}
    if name not in shipped:
        raise InputError(f"--profile {shown(name)} was not found. {suggestion(name, shipped)}")
    executor = yaml.safe_load(shipped[name].read_text(encoding="utf-8")).get("executor")
    if executor and not find_spec(f"snakemake_executor_plugin_{executor.replace('-', '_')}"):
        raise InputError(f"--profile {name} needs a plugin: pip install snakemake-executor-plugin-{executor}")
    return str(shipped[name].parent)
