"""When and from what a table was made: enough to repeat it.

Each table holds its own config, and names the request and the code that made it. The catalogue's entry adds
the date and the keys of the figures. It counts only while the tables name the same request as it does.
"""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, ClassVar

import xarray as xr
import yaml

from thermolearn.core.keys import canonical
from thermolearn.pipeline.layout import workflow_folder
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.catalogue import Entry, code_today
from thermolearn.pipeline.store.migration import MIGRATED_FROM

Origin = tuple[dict[str, Any], dict[str, Any]]  # a run, and the keys that it gave to studies, by their names


def of_table(content: Mapping[str, Any], study: str, table: Mapping[str, Any]) -> dict[str, Any]:
    """The attributes that a table of this gather request gets. With no date, its bytes can be repeated."""
    return {
        netcdf.STORED_AS: f"{study}/{table['name']}.nc",
        "config": content["config"],
        "request": content["digest"],
        "made_by": canonical(table["made_by"]),
        "commit": _commit(),
    }


def of_this_run(top: Mapping[str, Any]) -> dict[str, Any]:
    """The date, commit and versions. `top` holds the keys of the config other than `studies`."""
    date = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    return {"date": date, "commit": _commit(), "top": top, **netcdf.provenance()}


@cache
def _commit() -> str:
    """The commit of the checkout, marked if its files are edited. An installed package has none."""
    if not (workflow_folder() / ".git").exists():
        return ""
    command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty= with local changes"]
    try:
        return subprocess.run(command, cwd=workflow_folder(), capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def is_older(table: xr.Dataset) -> bool:
    """Whether other code than today's computed the table's cells, or finished it."""
    if "made_by" not in table.attrs:  # format 1
        return True
    makers = json.loads(table.attrs["made_by"])
    return code_today(makers["stage"], makers["functions"]) != makers["code"]


def describes(entry: Entry, tables: Mapping[str, xr.Dataset]) -> bool:
    """Whether the entry was made for these tables. In format 1 neither names a request."""
    return all(table.attrs.get("request") == entry.get("request") for table in tables.values())


def versions(table: xr.Dataset) -> dict[str, Any]:
    """What wrote the table."""
    found = {key: table.attrs.get(key, "") for key in ("commit", "thermolearn_version", "library_versions")}
    return found | {"format_version": int(table.attrs.get(MIGRATED_FROM, table.attrs["format_version"]))}


class _AsWritten(yaml.SafeDumper):
    """A config's values are all text until their fields read them, so 0.1 needs no quotes."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [pair for pair in pairs if pair[0].endswith((":null", ":merge"))]
        for first, pairs in yaml.SafeDumper.yaml_implicit_resolvers.items()
    }


def runs(of_studies: Iterable[Origin]) -> list[dict[str, Any]]:
    """The distinct runs, each with a config for its studies."""
    found: dict[str, Origin] = {}
    for run, keys in of_studies:
        found.setdefault(canonical(run), (run, {}))[1].update(keys)
    return [run | {"config": _yaml(run["top"] | {"studies": keys})} for run, keys in found.values()]


def origins(entry: Entry, tables: Mapping[str, xr.Dataset]) -> Iterator[Origin]:
    """Each run that made some of a study's files. One that was stopped before its report has no date."""
    if describes(entry, tables):
        yield entry["run"], {entry["name"]: json.loads(entry["keys"])}
        return
    for table in tables.values():
        top = json.loads(table.attrs.get("config", "{}"))
        if keys := top.pop("studies", None):
            yield {"date": "", "top": top, **versions(table)}, keys


def _yaml(config: Mapping[str, Any]) -> str:
    style: dict[str, Any] = {
        "sort_keys": False,
        "allow_unicode": True,
        "default_flow_style": None,
        "width": 100,
    }
    return yaml.dump(config, Dumper=_AsWritten, **style)
