"""Judge the claims and write the report, from the tables and figures of all studies in the folder."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any

import xarray as xr
from PIL import Image

from thermolearn.core.errors import StoreError
from thermolearn.pipeline.jobs import provenance
from thermolearn.pipeline.layout import MANUAL, PREVIEWS
from thermolearn.pipeline.store import catalogue, netcdf
from thermolearn.pipeline.store.catalogue import Entry, code_today
from thermolearn.pipeline.store.files import replacing, write_text
from thermolearn.pipeline.store.manifests import ALSO_READ
from thermolearn.pipeline.store.migration import RENAMED
from thermolearn.pipeline.store.shards import checksum
from thermolearn.plotting.style import Style
from thermolearn.report import maps, symbols
from thermolearn.report.evidence import concerns, with_evidence
from thermolearn.report.flags import Flag, Interval, flags
from thermolearn.report.page import render
from thermolearn.study.claims import COLUMNS, claims_in, judge
from thermolearn.study.glossary import glossaries_in
from thermolearn.study.records import load

_PIXELS_PER_CSS_PIXEL = 1.65  # a figure's text then appears about as large as the page's
_MAX_COPIED_BYTES = 20_000_000  # of CSV files; packed, they take a third of that in the page


def run(content: Mapping[str, Any], folder: Path, inputs: Sequence[Path]) -> dict[str, Any]:
    """Nothing is written until the page is whole. Returns the notes of the job's manifest."""
    latest = _latest_entries(content, folder)
    entries: list[Entry] = [one | {"latest": True} for one in latest] + [
        one | {"latest": False} for one in content["earlier"]
    ]
    claims = claims_in(content["claims"])
    claimed = {place for claim in claims for place in claim.tables}

    studies, flagged, origins = [], [], list[provenance.Origin]()
    evidence: dict[tuple[str, str], Any] = {}
    for entry in entries:
        name, tables = str(entry["name"]), _read_tables(entry, folder)
        studies.append(_for_page(entry, tables, folder) | {"model": content["models"].get(entry["kind"])})
        origins += provenance.origins(entry, tables)
        flagged += [(f"{name}/{own}.nc", flag) for own, table in tables.items() for flag in flags(table)]
        evidence |= {(name, own): table for own, table in tables.items() if f"{name}/{own}" in claimed}

    claims = [claim for claim in claims if concerns(claim, studies)]
    verdicts = [judge(claim, lambda study, table: evidence.get((study, table))) for claim in claims]
    page = render(
        studies,
        [with_evidence(claim, row, studies) for claim, row in zip(claims, verdicts, strict=True)],
        glossaries_in(content["glossaries"]),
        MANUAL,
        _copies(studies, folder),
        flags=flagged,
        runs=provenance.runs(origins),
    )
    _write_csv(folder / "claims.csv", COLUMNS, ([row[key] for key in COLUMNS] for row in verdicts))
    _write_flagged(folder / "flagged.csv", flagged)
    write_text(folder / "report.html", page)
    for entry in latest:
        catalogue.save(folder, entry)
    return {
        ALSO_READ: [folder / entry["name"] / file for entry in entries for file in entry["files"]],
        "old_names": [study["name"] for study in studies if study["old_names"]],
    }


def _latest_entries(content: Mapping[str, Any], folder: Path) -> list[Entry]:
    """This run's entries for the catalogue, with the keys that the config gave, and the files' checksums."""
    top = json.loads(content["written"])
    keys = top.pop("studies")
    this_run = provenance.of_this_run({"seed": str(content["seed"])} | top)
    entries = []
    for entry in content["latest"]:
        checksums = {file: checksum(folder / entry["name"] / file) for file in entry["files"]}
        added = {"run": this_run, "keys": json.dumps(keys[entry["name"]]), "checksums": checksums}
        entries.append(entry | added | {"changed": []})
    return entries


def _read_tables(entry: Entry, folder: Path) -> dict[str, xr.Dataset]:
    """A table of an earlier run that is damaged is left out: only its own config can remake it."""
    tables = {}
    for file in (file for file in entry["files"] if file.endswith(".nc")):
        with suppress(*([] if entry["latest"] else [StoreError])):
            tables[file.removesuffix(".nc")] = netcdf.read(folder / entry["name"] / file)
    return tables


def _for_page(entry: Entry, tables: Mapping[str, xr.Dataset], folder: Path) -> dict[str, Any]:
    """An entry, with what the page needs of its files. It is `unfinished` if its tables are newer than it."""
    study, older = entry["name"], not entry["latest"] and any(map(provenance.is_older, tables.values()))
    unfinished = not provenance.describes(entry, tables)
    if unfinished:
        entry = entry | {"kind": "", "figures": [], "remarks": [], "changed": []}

    def files(stem: str) -> list[str]:
        return [f"{study}/{file}" for file in entry["files"] if file.rpartition(".")[0] == stem]

    figures = []
    for figure in entry["figures"]:
        own = files(f"figures/{figure['name']}")
        pictures = [file for file in (*own, *files(f"{PREVIEWS}/{figure['name']}")) if file.endswith(".png")]
        if pictures:
            planes = None if older else _maps(figure, tables)
            labels = symbols.labels_in(tables[name] for name in figure["tables"] if name in tables)
            added = {"study": study, "files": own, "maps": planes, "labels": labels}
            figures.append(figure | _picture(folder, pictures[0]) | added)
    described = {
        name: {"files": files(name), "fingerprint": table.attrs.get("code_fingerprint", "")}
        | provenance.versions(table)
        for name, table in tables.items()
    }
    renamed = (json.loads(table.attrs.get(RENAMED, "{}")) for table in tables.values())
    old_names = {old: new for names in renamed for old, new in names.items() if new.endswith("_closure")}
    state = {"older": older, "unfinished": unfinished, "old_names": old_names}
    parameters = symbols.parameters_in(tables.values())
    return entry | state | {"figures": figures, "tables": described, "symbols": parameters}


def _picture(folder: Path, file: str) -> dict[str, Any]:
    """A PNG file, with its width on the page and the `words` that it shows, if it records them."""
    png = (folder / file).read_bytes()
    with Image.open(BytesIO(png)) as image:
        width = round(image.width / _PIXELS_PER_CSS_PIXEL)
        return {"picture": file, "png": png, "width": width, "words": image.info.get("Description", "")}


def _copies(studies: Sequence[Mapping[str, Any]], folder: Path) -> dict[str, bytes]:
    """The CSV files that the page holds: the smallest, as far as they fit."""
    files = [file for study in studies for table in study["tables"].values() for file in table["files"]]
    sizes = sorted(((folder / file).stat().st_size, file) for file in files if file.endswith(".csv"))
    totals = accumulate(size for size, _ in sizes)
    fitting = (file for (_, file), total in zip(sizes, totals, strict=True) if total <= _MAX_COPIED_BYTES)
    return {file: (folder / file).read_bytes() for file in fitting}


def _maps(figure: Mapping[str, Any], tables: Mapping[str, xr.Dataset]) -> dict[str, Any] | None:
    if not (interactive := figure["interactive"]) or not set(figure["tables"]) <= set(tables):
        return None
    if code_today(None, [interactive["function"]]) != interactive["code"]:  # it has changed since the figure
        return None
    datasets = [tables[name] for name in figure["tables"]]
    planes = load(interactive["function"])(*datasets, **interactive["options"])
    return maps.packed(planes, interactive.get("cmap", Style.cmap))


def _write_flagged(path: Path, flagged: Iterable[tuple[str, Flag]]) -> None:
    rows = (
        (f"./{file}", flag.variable, flag.reason, *one) for file, flag in flagged for one in flag.intervals()
    )
    _write_csv(path, ["table", "variable", "flag", *Interval._fields], rows)


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
