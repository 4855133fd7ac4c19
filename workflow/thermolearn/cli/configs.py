"""Find and load the config that a command means."""

import sys
from collections.abc import Sequence
from pathlib import Path

from thermolearn.cli import OWN_CONFIG
from thermolearn.core.errors import InputError, shown
from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import environment


def files_or_own(files: Sequence[Path]) -> list[Path]:
    if files:
        return list(files)
    own = OWN_CONFIG.is_file()
    print(f"thermolearn: using {OWN_CONFIG if own else 'the default studies'}", file=sys.stderr)
    return [OWN_CONFIG] if own else []


def load(files: Sequence[Path], entries: Sequence[str]) -> config.Config:
    """`entries` are those of --config, read as Snakemake reads them."""
    overrides = {}
    if entries:
        from thermolearn.pipeline.rules.adapter import parse_overrides

        try:
            overrides = parse_overrides(entries)
        except ValueError:
            raise InputError(
                f"--config {shown(' '.join(entries))} cannot be read. Write KEY=VALUE with a top-level key, "
                "as in seed=2 or 'studies={my_study: {k: 2}}'."
            ) from None
    with environment.plain_matplotlib():
        return config.load(files, overrides)
