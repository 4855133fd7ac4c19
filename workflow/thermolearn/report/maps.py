"""The numbers behind a map in which a reader can pick a cell. `maps.js` draws it."""

import base64
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr


def plotly_script() -> str:
    """Plotly's JavaScript, read without the slow import of its Python."""
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data/plotly.min.js").read_text(encoding="utf-8")


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def _axis(values: xr.DataArray) -> dict[str, Any]:
    numbers = values.values
    crowded = numbers.min() > 0 and np.median(numbers) < 0.25 * numbers.max()
    logarithmic = bool(crowded and numbers.max() >= 100 * numbers.min())
    return {"name": values.name, "title": values.long_name, "values": numbers.tolist(), "log": logarithmic}


def packed(planes: xr.Dataset) -> dict[str, Any]:
    """From what a figure's `interactive` function returns; see `study.records.Figure`."""
    panel, y, x = planes.status.dims
    codes, words = pd.factorize(planes.status.values.ravel())
    numbers = [name for name in planes.data_vars if name not in ("status", "grey")]
    colours = planes[numbers[0]].values
    known = colours[np.isfinite(colours)]
    return {
        "x": _axis(planes[x]),
        "y": _axis(planes[y]),
        "panels": [str(title) for title in planes[panel].values],
        "numbers": [{"name": name, "values": _packed(planes[name].values, "<f4")} for name in numbers],
        "limits": [float(known.min()), float(known.max())] if known.size else [0, 1],
        "words": list(words),
        "status": _packed(codes, "u1"),
        "grey": _packed(planes.grey.values | np.isnan(colours), "u1"),
    }
