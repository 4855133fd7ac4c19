"""`thermolearn run` without flags for Snakemake, which takes over a second to load.

Looking at the work first lets an idle run end without it, and lets the workers load beside it.
"""

import gc
import os
import re
import sys
from argparse import ArgumentError, ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from thermolearn.cli import configs
from thermolearn.pipeline import data_store, environment, summary
from thermolearn.pipeline.config import target_of
from thermolearn.pipeline.files import claim
from thermolearn.pipeline.layout import workflow_arguments
from thermolearn.pipeline.work import Work


def run(argv: list[str]) -> int:
    if (given := _plain(argv)) is None:
        return import_module("thermolearn.cli.workflow").run(argv)
    files = [file.absolute() for file in configs.files_or_own([given.file] if given.file else [])]
    config = configs.load(files, [])
    work = Work(config.only(given.study) if given.study else config)
    work.protect(config.input_files)
    if _is_done(work):
        ending = summary.lines(work.layout, work.requests.by_owner.values())
        for line in (*work.announcement(), "Nothing to be done.", *ending):
            print(f"thermolearn: {line}", file=sys.stderr)
        return 0
    environment.prepare(conda=False)
    work.start_workers(_available_cores() if given.cores == "all" else int(given.cores))
    flags = ["--cores", given.cores, *(["--configfile", str(files[0])] if files else [])]
    targets = map(target_of, work.config.studies if given.study else ())
    del work, config
    gc.collect()  # the Snakefile reads the config's data files again
    import_module("thermolearn.pipeline.host").start([*workflow_arguments(), *flags, "--", *targets])
    return 0


def _plain(argv: list[str]) -> Namespace | None:
    """The arguments, if they are no more than a config, studies and a number of cores."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--study", action="append", default=[])
    parser.add_argument("-c", "--cores", default="all")
    try:
        given, others = parser.parse_known_args(argv)
    except ArgumentError:
        return None
    may_be_a_target = given.file and given.file != Path(argv[0])
    has_more = others or "--" in argv or may_be_a_target or os.environ.get("SNAKEMAKE_PROFILE")
    return given if not has_more and re.fullmatch("all|[1-9][0-9]*", given.cores) else None


def _is_done(work: Work) -> bool:
    if not (work.layout.root.is_dir() and work.is_done):
        return False
    lock = claim(work.layout.root)
    data_store.keep(work.layout, [table.settings for table in work.config.tables_of_cells])
    lock.release()
    return True


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
