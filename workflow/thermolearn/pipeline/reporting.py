"""Judge the claims and write the report, from the tables and figures of all studies in the folder."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import xarray as xr

from thermolearn.core.errors import StoreError
from thermolearn.pipeline import catalogue, netcdf, provenance
from thermolearn.pipeline.catalogue import Entry
from thermolearn.pipeline.files import replacing, write_text
from thermolearn.report import maps
from thermolearn.report.flags import Flag, Stretch, flags
from thermolearn.report.page import render
from thermolearn.study.claims import claims_in, judge
from thermolearn.study.glossary import glossaries_in
from thermolearn.study.records import load

_PIXELS_PER_CSS_PIXEL = 1.65


def run(content: Mapping[str, Any], folder: Path, inputs: Sequence[Path]) -> None:
    latest = _record_latest(content, folder)
    entries = [one | {"latest": True} for one in latest] + [
        one | {"latest": False} for one in content["earlier"]
    ]
    claims = claims_in(content["claims"])
    claimed = {place for claim in claims for place in claim.tables}

    studies, flagged = [], []
    evidence: dict[tuple[str, str], Any] = {}
    for entry in entries:
        name, tables = str(entry["name"]), _read_tables(entry, folder)
        if tables or entry["run"]:  # otherwise the folder is not one of ours
            studies.append(_shown(entry, tables, folder))
        flagged += [(f"{name}/{own}.nc", flag) for own, table in tables.items() for flag in flags(table)]
        evidence |= {(name, own): table for own, table in tables.items() if f"{name}/{own}" in claimed}

    verdicts = [judge(claim, lambda study, table: evidence.get((study, table))) for claim in claims]
    _write_csv(folder / "claims.csv", list(verdicts[0]), (row.values() for row in verdicts))
    _write_flagged(folder / "flagged.csv", flagged)
    glossaries, runs = glossaries_in(content["glossaries"]), provenance.runs(entries)
    write_text(folder / "report.html", render(studies, verdicts, glossaries, flags=flagged, runs=runs))


def _record_latest(content: Mapping[str, Any], folder: Path) -> list[Entry]:
    """Enter this run's studies in the catalogue, with the keys that the config gave them."""
    top = json.loads(content["written"])
    keys = top.pop("studies")
    this_run = provenance.of_this_run({"seed": str(content["seed"])} | top)
    entries = [
        one | {"run": this_run, "keys": json.dumps(keys[one["name"]]), "older": False}
        for one in content["latest"]
    ]
    for entry in entries:
        catalogue.save(folder, entry)
    return entries


def _read_tables(entry: Entry, folder: Path) -> dict[str, xr.Dataset]:
    """A table of an earlier run that is gone or damaged is left out: only its own config can mend it."""
    tables = {}
    for name in (table["name"] for table in entry["tables"]):
        with suppress(*([] if entry["latest"] else [StoreError])):
            tables[name] = netcdf.read(folder / entry["name"] / f"{name}.nc")
    return tables


def _shown(entry: Entry, tables: Mapping[str, xr.Dataset], folder: Path) -> dict[str, Any]:
    """An entry, with what the page needs of its files."""
    study = entry["name"]

    def files(stem: str) -> list[str]:
        return [f"{study}/{file}" for file in entry["files"] if file.rpartition(".")[0] == stem]

    figures = []
    for figure in entry["figures"]:
        own = files(f"figures/{figure['name']}")
        pictures = [file for file in (*own, *files(f".previews/{figure['name']}")) if file.endswith(".png")]
        if pictures:
            png = (folder / pictures[0]).read_bytes()
            width = round(int.from_bytes(png[16:20]) / _PIXELS_PER_CSS_PIXEL)
            planes = None if entry["older"] else _maps(figure, tables)
            picture = {"picture": pictures[0], "png": png, "width": width}
            figures.append(figure | picture | {"study": study, "files": own, "maps": planes})
    described = {
        name: {"files": files(name), "fingerprint": table.attrs.get("code_fingerprint", "")}
        for name, table in tables.items()
    }
    return entry | {"figures": figures, "tables": described}


def _maps(figure: Mapping[str, Any], tables: Mapping[str, xr.Dataset]) -> dict[str, Any] | None:
    if not (interactive := figure["interactive"]) or not set(figure["tables"]) <= set(tables):
        return None
    datasets = [tables[name] for name in figure["tables"]]
    return maps.packed(load(interactive["function"])(*datasets, **interactive["options"]))


def _write_flagged(path: Path, flagged: Iterable[tuple[str, Flag]]) -> None:
    rows = (
        (f"./{file}", flag.variable, flag.reason, *one) for file, flag in flagged for one in flag.stretches()
    )
    _write_csv(path, ["table", "variable", "flag", *Stretch._fields], rows)


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
