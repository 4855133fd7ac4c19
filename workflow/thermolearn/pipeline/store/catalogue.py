"""What the report says of each study in a results folder, whichever config made it.

A run leaves an entry for each of its studies, as JSON: captions, keys, and the checksums of the files that
they describe. A later run with another config reads the entries, and shows only what still matches them.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from thermolearn.core.keys import digest
from thermolearn.pipeline.config.captions import parameters
from thermolearn.pipeline.config.config import Config
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.layout import RESERVED_NAMES, Layout
from thermolearn.pipeline.store.files import write_text
from thermolearn.pipeline.store.manifests import DRAW, GATHER, Checksums, Manifest
from thermolearn.study.records import Derived, Figure, Table, code_of
from thermolearn.study.study import Study

Entry = dict[str, Any]


def made_by(table: Table | Derived) -> dict[str, Any]:
    """The code that makes a table: the stage of its cells, if any, the functions after it, and a digest."""
    stage, functions = (
        (table.stage.name, table.finish) if isinstance(table, Table) else (None, (table.function,))
    )
    return {"stage": stage, "functions": functions, "code": code_today(stage, functions)}


def code_today(stage: str | None, functions: Sequence[str]) -> str | None:
    """The digest of that stage and those functions as they are now; None if one of them is gone."""
    try:
        return digest([stage and stages()[stage].fingerprint, code_of(*functions)])
    except (ImportError, LookupError, AttributeError):
        return None


def entry_of(name: str, study: Study) -> Entry:
    return {
        "name": name,
        "kind": study.kind,
        "description": study.description,
        "parameters": parameters(study),
        "remarks": study.remarks,
        "tables": [{"name": table.name, **made_by(table)} for table in study.tables],
        "figures": [_figure_entry(figure, study) for figure in study.chosen_figures],
    }


def _figure_entry(figure: Figure, study: Study) -> dict[str, Any]:
    style = study.figure_style
    interactive = figure.interactive and {
        "function": figure.interactive,
        "code": code_today(None, [figure.interactive]),
        "options": figure.options,
        "cmap": style.rc.get("image.cmap", style.cmap),
    }
    return {
        "name": figure.name,
        "title": figure.title or figure.name.replace("_", " ").capitalize(),
        "caption": figure.caption,
        "reproduces": study.reproduces.get(figure.name, ""),
        "true_result": figure.true_result,
        "tables": figure.tables,
        "interactive": interactive,
    }


def _path(results: Path, name: str) -> Path:
    return results / ".catalogue" / f"{digest(name)}.json"


def save(results: Path, entry: Entry) -> None:
    write_text(_path(results, entry["name"]), json.dumps(entry))


def earlier_entries(config: Config) -> list[Entry]:
    """The entries of the folder's other studies, the most recent first."""
    entries = list(_other_entries(Layout(Path(config.results)), config))
    return sorted(entries, key=lambda entry: entry["run"]["date"], reverse=True)


def _other_entries(layout: Layout, config: Config) -> Iterator[Entry]:
    for folder in sorted(layout.root.glob("[!.]*/")):
        if folder.name not in (*RESERVED_NAMES, *config.studies):
            with suppress(OSError, ValueError, KeyError, TypeError):  # it has no usable entry
                entry = _as_found(layout, json.loads(_path(layout.root, folder.name).read_bytes()))
                if entry["files"] or entry["changed"]:
                    yield entry


def _as_found(layout: Layout, entry: Entry) -> Entry:
    """The entry with its `files` cut down to those that are as we wrote them. The others are `changed`.

    A run that was stopped may have written tables since the entry, so the gather job's manifest comes first.
    The present checksums and code are added, so that a change in either renews the report.
    """
    study, checksums = entry["name"], Checksums(layout.root / entry["name"])
    gathered, drawn = (Manifest.last(layout.requests_of(study, job)) for job in (GATHER, DRAW))
    expected = dict.fromkeys(entry["files"]) | entry.get("checksums", {})  # format 1 has none
    if drawn and "checksums" not in entry:
        has_new_tables = Checksums(layout.root).changed(drawn.read)
        expected |= {name: -1 if has_new_tables else crc for name, crc in _within(study, drawn).items()}
    if gathered:
        expected = {name: crc for name, crc in expected.items() if "/" in name} | _within(study, gathered)
    found = {name: crc for name in sorted(expected) if (crc := checksums.of(name)) is not None}
    files = [name for name, crc in found.items() if expected[name] in (crc, None)]
    return entry | {
        "files": files,
        "changed": [name for name in found if name not in files],
        "checksums": found,
        "code_today": [code_today(one.get("stage"), one.get("functions", ())) for one in entry["tables"]],
    }


def _within(study: str, manifest: Manifest) -> dict[str, int]:
    return {name.removeprefix(f"{study}/"): crc for name, crc in manifest.wrote.items()}
