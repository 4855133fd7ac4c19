"""Get paths to a cluster's nodes unchanged.

Snakemake quotes a submitted job's arguments with Python's `repr`, which a shell reads differently for a
few characters. What can be quoted beforehand is; a path that would still be misread is refused.
"""

import re
from pathlib import Path
from typing import Any

from thermolearn.core.errors import InputError, shown

_MISREAD = {
    r"\\": "has a backslash",
    r"""^(?=.*')(?=.*["$`])""": 'has an apostrophe together with one of " $ `',
    r"""^['"-]""": "starts with a quote or a dash",
}


def check_paths(results: Path, start: Path, executor_settings: Any) -> None:
    """`start` is the working directory, where the job scripts lie."""
    in_results, in_start = dict(_MISREAD), dict(_MISREAD)
    if not getattr(executor_settings, "pass_command_as_script", True):
        in_results["[$`]"] = in_start["[$`]"] = "has $ or ` and --slurm-pass-command-as-script is not set"
    if hasattr(executor_settings, "submit_cmd"):
        in_start['["$`]'] = 'has one of " $ `'
    for name, path, faults in (("results", results, in_results), ("the working directory", start, in_start)):
        for pattern, fault in faults.items():
            if re.search(pattern, str(path)):
                raise InputError(
                    f"{name} = {shown(str(path))} {fault}, which Snakemake cannot pass to a cluster. "
                    "Choose another folder, or run without the cluster."
                )
