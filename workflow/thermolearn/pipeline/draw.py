"""Draw a study's figures from its tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from thermolearn.pipeline import netcdf
from thermolearn.pipeline.files import writing
from thermolearn.plotting.style import save
from thermolearn.study.records import load


def run(content: Mapping[str, Any], folder: Path, tables: Sequence[Path]) -> None:
    datasets = {path.stem: netcdf.read(path) for path in tables}
    for figure in content["figures"]:
        drawn = load(figure["function"])(*(datasets[name] for name in figure["tables"]), **figure["options"])
        stem = folder / "figures" / figure["name"]
        with writing(stem):
            save(drawn, stem)
