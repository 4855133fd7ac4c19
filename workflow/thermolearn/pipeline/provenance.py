"""When and from what a run was made: enough to repeat it."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar

import yaml

from thermolearn.core.keys import canonical
from thermolearn.pipeline import netcdf
from thermolearn.pipeline.layout import workflow_folder


def of_this_run(top: Mapping[str, Any]) -> dict[str, Any]:
    """`top` holds the keys of its config other than `studies`."""
    date = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    return {"date": date, "commit": _commit(), "top": top, **netcdf.provenance()}


def _commit() -> str:
    """That of the checkout, marked if its files are edited. An installed package has none."""
    if not (workflow_folder() / ".git").exists():
        return ""
    command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty= with local changes"]
    try:
        return subprocess.run(command, cwd=workflow_folder(), capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


class _AsWritten(yaml.SafeDumper):
    """A config's values are all text until their fields read them, so 0.1 needs no quotes."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [pair for pair in pairs if pair[0].endswith((":null", ":merge"))]
        for first, pairs in yaml.SafeDumper.yaml_implicit_resolvers.items()
    }


def runs(entries: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The runs that made these entries of the catalogue, each with a config for its studies."""
    found: dict[str, tuple[Any, dict[str, Any]]] = {}
    for entry in entries:
        if entry["run"]:
            _, studies = found.setdefault(canonical(entry["run"]), (entry["run"], {}))
            studies[entry["name"]] = json.loads(entry["keys"])
    return [run | {"config": _yaml(run["top"] | {"studies": studies})} for run, studies in found.values()]


def _yaml(config: Mapping[str, Any]) -> str:
    style: dict[str, Any] = {
        "sort_keys": False,
        "allow_unicode": True,
        "default_flow_style": None,
        "width": 100,
    }
    return yaml.dump(config, Dumper=_AsWritten, **style)
