"""The numbers behind a map in which a reader can pick a cell. `maps.js` draws it."""

import base64
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr


def plotly_script() -> bytes:
    """Plotly's JavaScript, read without the slow import of its Python."""
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data/plotly.min.js").read_bytes()


def _as_base64(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def packed(planes: xr.Dataset, cmap: str) -> dict[str, Any]:
    """The JSON for `maps.js`, from a figure's `interactive` function; see `study.records.Figure`."""
    # A report without maps is written without the slow import of Matplotlib.
    from thermolearn.report import map_scales

    panel, y, x = planes.status.dims
    codes, words = pd.factorize(planes.status.values.ravel())
    numbers = [name for name in planes.data_vars if name not in ("status", "grey")]
    colours = planes[numbers[0]].where(~planes.grey).values
    known = colours[np.isfinite(colours)]
    return {
        **map_scales.axes(planes[x], planes[y]),
        **map_scales.colours(cmap),
        "panels": [str(title) for title in planes[panel].values],
        "numbers": [{"name": name, "values": _as_base64(planes[name].values, "<f4")} for name in numbers],
        "limits": [float(known.min()), float(known.max())] if known.size else [0, 1],
        "words": list(words),
        "status": _as_base64(codes, "u1"),
        "grey": _as_base64(planes.grey.values, "u1"),
    }
