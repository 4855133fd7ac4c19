"""Judge the claims and write the report, from the studies' tables and figures."""

import csv
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import xarray as xr

from thermolearn.pipeline import netcdf
from thermolearn.pipeline.files import replacing, write_text
from thermolearn.pipeline.layout import REPORT_TEMPLATE
from thermolearn.report.flags import flags
from thermolearn.report.page import render
from thermolearn.study.claims import claims_in, judge
from thermolearn.study.records import load

_PIXELS_PER_CSS_PIXEL = 1.65


def run(content: Mapping[str, Any], folder: Path, inputs: Sequence[Path]) -> None:
    """Only this run's studies count, whatever else lies in the folder."""
    present = {(study["name"], table) for study in content["studies"] for table in study["tables"]}

    @lru_cache(maxsize=4)
    def table(study: str, name: str) -> xr.Dataset | None:
        return netcdf.read(folder / study / f"{name}.nc") if (study, name) in present else None

    claims = [judge(claim, table) for claim in claims_in(content["claims"]["modules"])]
    with replacing(folder / "claims.csv") as path, path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(claims[0]))
        writer.writeheader()
        writer.writerows(claims)

    studies, flagged = [], []
    for study in content["studies"]:
        name, fingerprints, figures = study["name"], {}, []
        for own in study["tables"]:
            dataset: Any = table(name, own)
            fingerprints[f"{own}.nc"] = dataset.code_fingerprint
            flagged += [(name, f"{own}.nc", flag) for flag in flags(dataset)]
        for figure in study["figures"]:
            png = (folder / name / figure["picture"]).read_bytes()
            width = round(int.from_bytes(png[16:20]) / _PIXELS_PER_CSS_PIXEL)
            maps = {}
            if interactive := figure["interactive"]:
                datasets = [table(name, own) for own in interactive["tables"]]
                maps = load(interactive["function"])(*datasets, **interactive["options"])
            shared = {"study": name} | {key: study[key] for key in ("description", "parameters", "remarks")}
            figures.append(figure | shared | {"png": png, "width": width, "maps": maps})
        studies.append(study | {"figures": figures, "fingerprints": fingerprints})
    template = REPORT_TEMPLATE.read_text(encoding="utf-8")
    page = render(
        template, studies, claims, flags=flagged, provenance=netcdf.provenance(), seed=content["seed"]
    )
    write_text(folder / "report.html", page)
