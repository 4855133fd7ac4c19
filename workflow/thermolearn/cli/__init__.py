"""The `thermolearn` command. Each subcommand imports what it needs, so that help comes at once."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from thermolearn import __version__
from thermolearn.core.errors import InputError, ThermolearnError
from thermolearn.pipeline.jobs import environment

OWN_CONFIG = Path("config.yaml")
_CONFIG_HELP = f"a YAML or JSON file; if left out, ./{OWN_CONFIG} or else the papers' studies"


# Allocations between garbage collections. Imports make many objects and no garbage.
_GC_THRESHOLD = 50_000


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="thermolearn",
        description="The thermodynamics and information theory of learning.",
        exit_on_error=False,
    )
    parser.add_argument("--version", action="version", version=f"thermolearn {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, module: str, text: str, **options: Any) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.", **options)
        own.set_defaults(module=module, name=name)
        return own

    init = command("init", "starter", "write a commented starter config")
    init.add_argument("file", nargs="?", type=Path, default=OWN_CONFIG, help="default: %(default)s")

    # CONFIG is not declared, since only Snakemake's parser can tell it from the value of one of its flags.
    text = "compute the studies of a config and draw their figures"
    run = command("run", "run", text, allow_abbrev=False, exit_on_error=False)
    run.usage = "thermolearn run [CONFIG] [--study NAME] [Snakemake's flags]"
    run.add_argument(
        "--study", action="append", default=[], metavar="NAME", help="build this study alone; may be repeated"
    )
    run.epilog = (
        f"CONFIG is {_CONFIG_HELP}. "
        "Other flags go to Snakemake: -n for a dry run, --cores N (default: all), --config KEY=VALUE, "
        "--profile slurm|pbs|sge|generic. See `snakemake --help`."
    )

    status = command("status", "store", "show each study's cells done and to do, and the CPU time left")
    check = command("check", "store", "verify every shard, table and figure, and the report")
    prune = command("prune", "store", "list the shards that nothing uses, and remove them if you agree")
    archive = command("archive", "archive", "pack the report, its tables and its figures into one zip file")
    archive.add_argument(
        "-o", "--output", type=Path, default=Path("results.zip"), help="default: %(default)s"
    )
    for own in (status, check, archive):
        own.add_argument("file", nargs="?", type=Path, metavar="CONFIG", help=_CONFIG_HELP)
    prune.add_argument("files", nargs="*", type=Path, metavar="CONFIG", help=_CONFIG_HELP)
    prune.add_argument("-y", "--yes", action="store_true", help="remove without asking")
    prune.add_argument("-n", "--dry-run", action="store_true", help="only list")
    prune.add_argument(
        "--only-configs", action="store_true", help="keep no cells for the other studies in the folder"
    )
    for own in (status, check, prune, archive):
        own.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE", help="as for `run`")
    return parser


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """For `run`, `others` holds CONFIG and the words meant for Snakemake, and `targets` those after --."""
    parser, words = _parser(), list(argv) or ["--help"]
    end = words.index("--") if words[0] == "run" and "--" in words else len(words)
    try:
        arguments, others = parser.parse_known_args(words[:end])
    except argparse.ArgumentError as error:
        if error.argument_name == "--study":
            raise InputError("--study has no name. Write --study NAME, once for each study.") from None
        parser.error(str(error))
    if arguments.name == "run":
        arguments.others, arguments.targets = others, words[end + 1 :]
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    environment.keep_to_one_thread()
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        if arguments.name == "run":
            gc.set_threshold(_GC_THRESHOLD)
            environment.use_spare_cache_if_needed()
        return getattr(import_module(f"{__name__}.{arguments.module}"), arguments.name)(arguments)
    except ThermolearnError as error:
        print(f"thermolearn: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
