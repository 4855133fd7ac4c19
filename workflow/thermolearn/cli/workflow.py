"""`thermolearn run`: check the config, then hand over to Snakemake."""

import io
import re
from contextlib import chdir, redirect_stderr
from importlib.util import find_spec
from pathlib import Path

import yaml
from snakemake import cli as snakemake

from thermolearn.cli import configs
from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.pipeline.layout import workflow_folder

_CONFIG_SUFFIXES = (".yaml", ".yml", ".json")


def run(argv: list[str]) -> int:
    snakemake.main(snakemake_arguments(argv))  # exits with Snakemake's status
    return 0


def snakemake_arguments(argv: list[str]) -> list[str]:
    end = argv.index("--") if "--" in argv else len(argv)
    flags, targets = _with_profiles(argv[:end]), argv[end:]
    named = [flags.pop(0)] if flags and not flags[0].startswith("-") else []
    folder = workflow_folder()
    ours = ["--snakefile", str(folder / "Snakefile"), "--workflow-profile", str(folder / "profiles/default")]

    notes = io.StringIO()
    try:
        with redirect_stderr(notes):
            _, given = snakemake.parse_args([*ours, *flags])
    except SystemExit as stop:
        if not stop.code:
            raise
        reason = notes.getvalue().rpartition("error: ")[2].strip()
        raise InputError(f"{reason}. See `thermolearn run --help` and `snakemake --help`.") from None

    for word in given.targets:
        if word.lower().endswith(_CONFIG_SUFFIXES) and word in flags:
            named.append(flags.pop(flags.index(word)))
    files = [file.absolute() for file in configs.files_or_own([*map(Path, named), *given.configfile])]
    with chdir(given.directory if given.directory and Path(given.directory).is_dir() else "."):
        configs.load(files, given.config or [])

    if given.cores is None and given.jobs is None:
        flags += ["--cores", "all"]
    return [*ours, *flags, *(["--configfile", *map(str, files)] if files else []), *targets]


def _with_profiles(flags: list[str]) -> list[str]:
    words = [
        part for flag in flags for part in (flag.split("=", 1) if re.match("--profile=", flag) else [flag])
    ]
    return [
        _profile(w) if before == "--profile" else w for before, w in zip(["", *words], words, strict=False)
    ]


def _profile(name: str) -> str:
    """A profile of the user's own comes before a shipped one of the same name."""
    if name == "none" or snakemake.get_profile_dir(name):
        return name
    shipped = {file.parent.name: file for file in sorted(workflow_folder().glob("profiles/*/config.yaml"))}
    if name not in shipped:
        raise InputError(f"--profile {shown(name)} was not found. {suggestion(name, shipped)}")
    executor = yaml.safe_load(shipped[name].read_text(encoding="utf-8")).get("executor")
    if executor and not find_spec(f"snakemake_executor_plugin_{executor.replace('-', '_')}"):
        raise InputError(f"--profile {name} needs a plugin: pip install snakemake-executor-plugin-{executor}")
    return str(shipped[name].parent)
