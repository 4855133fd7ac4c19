"""`thermolearn run`: check the config, then hand over to Snakemake.

Snakemake takes over a second to import. So where it gets no flag but a number of cores, the results folder is
inspected first: a run with nothing to do then ends without Snakemake, and otherwise the workers load their
libraries while it starts.
"""

import gc
import io
import os
import re
import sys
from argparse import Namespace
from contextlib import chdir, redirect_stderr
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import yaml

from thermolearn.cli import configs
from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.pipeline.config.config import target_of
from thermolearn.pipeline.jobs import environment
from thermolearn.pipeline.layout import workflow_arguments, workflow_folder
from thermolearn.pipeline.rules.workload import Workload
from thermolearn.pipeline.screen import summary
from thermolearn.pipeline.store.files import lock_results

_CONFIG_SUFFIXES = (".yaml", ".yml", ".json")
_ONLY_CORES = re.compile(r"(?:(?:-c ?|--cores[ =])(all|[1-9][0-9]*))?")


def run(arguments: Namespace) -> int:
    named, flags = _split_off_config(arguments.others)
    only_cores = _ONLY_CORES.fullmatch(" ".join(flags))
    if only_cores and not arguments.targets and not os.environ.get("SNAKEMAKE_PROFILE"):
        words = _prepare_plain_run(named, arguments.study, cores=only_cores[1] or "all")
        if words is None:
            return 0
        gc.collect()  # frees the config's data files, which the Snakefile reads again
    else:
        words = snakemake_arguments(arguments)
    _adapter().run_snakemake(words)
    return 0


def _adapter() -> ModuleType:
    """Importing it imports Snakemake."""
    return import_module("thermolearn.pipeline.rules.adapter")


def _split_off_config(words: list[str]) -> tuple[list[str], list[str]]:
    """The first word if it is no flag, and the others."""
    count = 1 if words and not words[0].startswith("-") else 0
    return words[:count], words[count:]


def _prepare_plain_run(named: list[str], studies: list[str], cores: str) -> list[str] | None:
    """Start the workers and return Snakemake's arguments; or, with nothing to do, say so and return None."""
    files = [file.absolute() for file in configs.files_or_own([*map(Path, named)])]
    config = configs.load(files, [])
    workload = Workload(config.only(studies) if studies else config)
    workload.refuse_overwriting(config.input_files)
    if workload.layout.root.is_dir() and workload.is_done:
        lock = lock_results(workload.layout.root)
        workload.copy_data_in()
        lock.release()
        ending = summary.lines(workload.layout, workload.requests.by_owner.values())
        for line in (*workload.announcement(), "Nothing to be done.", *ending):
            print(f"thermolearn: {line}", file=sys.stderr)
        return None
    environment.prepare(conda=False)
    workload.start_workers(_available_cores() if cores == "all" else int(cores))
    flags = ["--cores", cores, *(["--configfile", str(files[0])] if files else [])]
    return [*workflow_arguments(), *flags, "--", *map(target_of, workload.config.studies if studies else ())]


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def snakemake_arguments(arguments: Namespace) -> list[str]:
    """The user's arguments, with the workflow's own, the config and a number of cores added."""
    named, flags = _split_off_config(arguments.others)
    flags = [_with_profile(before, word) for before, word in pairwise(["", *flags])]
    ours = workflow_arguments()
    given = _parse_by_snakemake([*ours, *flags])

    for word in given.targets:  # a config's name after the flags looks like a target to Snakemake
        if word.lower().endswith(_CONFIG_SUFFIXES) and word in flags:
            named.append(flags.pop(flags.index(word)))
    files = [file.absolute() for file in configs.files_or_own([*map(Path, named), *given.configfile])]
    with chdir(given.directory if given.directory and Path(given.directory).is_dir() else "."):
        config = configs.load(files, given.config or [])
    studies = config.only(arguments.study).studies if arguments.study else ()
    targets = [*arguments.targets, *map(target_of, studies)]

    if given.cores is None and given.jobs is None:
        flags += ["--cores", "all"]
    flags += ["--configfile", *map(str, files)] if files else []
    return [*ours, *flags, *(["--", *targets] if targets else [])]


def _parse_by_snakemake(arguments: list[str]) -> Namespace:
    """A mistake gets one line, in place of Snakemake's pages of usage."""
    try:
        with redirect_stderr(io.StringIO()) as usage:
            return _adapter().parse_arguments(arguments)
    except SystemExit as stop:
        if not stop.code:
            raise
        reason = usage.getvalue().rpartition("error: ")[2].strip()
        raise InputError(f"{reason}. See `thermolearn run --help` and `snakemake --help`.") from None


def _with_profile(before: str, word: str) -> str:
    """The word, with the name of a shipped profile replaced by its path. `before` is the word before it."""
    if word.startswith("--profile="):
        return f"--profile={_profile(word.removeprefix('--profile='))}"
    return _profile(word) if before == "--profile" else word


def _profile(name: str) -> str:
    """A profile of the user's own comes before a shipped one of the same name."""
    if name == "none" or _adapter().profile_exists(name):
        return name
    shipped = {file.parent.name: file for file in sorted(workflow_folder().glob("profiles/*/config.yaml"))}
    if name not in shipped:
        raise InputError(f"--profile {shown(name)} was not found. {suggestion(name, shipped)}")
    executor = yaml.safe_load(shipped[name].read_text(encoding="utf-8")).get("executor")
    if executor and not find_spec(f"snakemake_executor_plugin_{executor.replace('-', '_')}"):
        raise InputError(f"--profile {name} needs a plugin: pip install snakemake-executor-plugin-{executor}")
    return str(shipped[name].parent)
