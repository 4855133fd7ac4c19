"""What the report says of each study in a results folder, whichever config made it.

A run leaves an entry for each of its studies, as JSON. A later run with another config reads them.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from thermolearn.core.keys import digest
from thermolearn.pipeline.captions import parameters
from thermolearn.pipeline.config import Config
from thermolearn.pipeline.files import write_text
from thermolearn.pipeline.layout import RESERVED_NAMES
from thermolearn.pipeline.registry import stages
from thermolearn.study.records import Figure, Table, code_of
from thermolearn.study.study import Study

Entry = dict[str, Any]


def entry_of(name: str, study: Study) -> Entry:
    """`tables` says which code makes each: a stage, or a function of other tables."""
    tables = [
        {"name": table.name, "stage": table.stage.name, "code": table.stage.fingerprint}
        if isinstance(table, Table)
        else {"name": table.name, "function": table.function, "code": code_of(table.function)}
        for table in study.tables
    ]
    return {
        "name": name,
        "kind": study.kind,
        "description": study.description,
        "parameters": parameters(study),
        "remarks": study.remarks,
        "tables": tables,
        "figures": [
            _figure(figure, study.reproduces.get(figure.name, "")) for figure in study.chosen_figures
        ],
    }


def _figure(figure: Figure, reproduces: str) -> dict[str, Any]:
    interactive = figure.interactive and {
        "function": figure.interactive,
        "code": code_of(figure.interactive),
        "options": figure.options,
    }
    return {
        "name": figure.name,
        "title": figure.title or figure.name.replace("_", " ").capitalize(),
        "caption": figure.caption,
        "reproduces": reproduces,
        "tables": figure.tables,
        "interactive": interactive,
    }


def _path(results: Path, name: str) -> Path:
    return results / ".catalogue" / f"{digest(name)}.json"


def save(results: Path, entry: Entry) -> None:
    write_text(_path(results, entry["name"]), json.dumps(entry))


def earlier_entries(config: Config) -> list[Entry]:
    """Those of the folder's other studies, the most recent first, each with the files that it still has."""
    entries = list(_others(Path(config.results), config))
    return sorted(entries, key=lambda entry: entry["run"]["date"] if entry["run"] else "", reverse=True)


def _others(results: Path, config: Config) -> Iterator[Entry]:
    for folder in sorted(results.glob("[!.]*/")):
        if folder.name in (*RESERVED_NAMES, *config.studies):
            continue
        entry = _saved(results, folder.name) or _from_names(folder)
        if entry and (files := [name for name in entry["files"] if (folder / name).is_file()]):
            yield entry | {"files": files}


def _saved(results: Path, name: str) -> Entry | None:
    try:
        entry = json.loads(_path(results, name).read_bytes())
        return entry | {"older": not all(map(_is_current, entry["tables"]))}
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _from_names(folder: Path) -> Entry | None:
    """For a study of the first release, which left no entries."""
    tables, pictures = sorted(folder.glob("*.nc")), sorted(folder.glob("figures/*.png"))
    if not tables:
        return None
    files = (*tables, *folder.glob("*.csv"), *pictures, *folder.glob("figures/*.pdf"))
    return {
        "name": folder.name,
        "kind": "",
        "description": "",
        "parameters": "",
        "remarks": [],
        "tables": [{"name": path.stem} for path in tables],
        "figures": [_figure(Figure(path.stem, "", (), ""), "") for path in pictures],
        "files": sorted(path.relative_to(folder).as_posix() for path in files),
        "older": True,
        "run": None,
    }


def _is_current(table: Mapping[str, str]) -> bool:
    if "stage" in table:
        stage = stages().get(table["stage"])
        return stage is not None and stage.fingerprint == table["code"]
    try:
        return code_of(table["function"]) == table["code"]
    except (ImportError, LookupError, AttributeError):  # the function is gone
        return False
