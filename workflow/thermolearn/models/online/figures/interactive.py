"""Efficiency maps in which a reader can point at a cell."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.models.online.figures.tables import plane
from thermolearn.plotting.view import selected
from thermolearn.plotting.words import label, plain

_LAYOUT = {"margin": {"l": 55, "r": 10, "t": 10, "b": 45}, "font": {"size": 12}, "dragmode": False}
_GREY = [[0, "#d9d9d9"], [1, "#d9d9d9"]]


def _axis(values: xr.DataArray) -> dict[str, Any]:
    logarithmic = values.min() > 0 and values.median() < 0.25 * values.max()
    kind = {"type": "log", "dtick": 1} if logarithmic and values.max() >= 100 * values.min() else {}
    return {"title": {"text": plain(label(values))}, "showgrid": False, **kind}


def efficiency_maps(
    efficiency: xr.Dataset,
    x: str | None = None,
    curves: str | None = None,
    select: Mapping[str, Any] | None = None,
) -> dict[str, str]:
    """For each algorithm, an HTML fragment. Each kind of flag is a layer."""
    import plotly.graph_objects as go

    x, curves = (name if name in efficiency.dims else None for name in (x, curves))
    part = plane(selected(efficiency, select or {}), x, curves)
    x, series = part.x, part.series
    data = part.data.transpose("algorithm", series, x)
    known = data.efficiency.values[np.isfinite(data.efficiency.values)]
    scale: dict[str, Any] = {"cmin": known.min(), "cmax": known.max()} if known.size else {}
    scale["colorscale"] = "Viridis"
    scale["colorbar"] = {"thickness": 10, "title": {"text": "η̃"}}
    fragments = {}
    for name in data.algorithm.values:
        cells, layers = data.sel(algorithm=name), []
        status, values = cells.status.values, cells.efficiency.values
        words = np.where(cells.closure_ok.values | (status != "steady"), status, "closure fails")
        for word in sorted(set(words.flat)):
            grey = word == "runaway" or np.isnan(values[words == word]).all()
            shown = "undefined" if grey and word != "runaway" else "%{z:.4g}"
            layers.append(
                go.Heatmap(
                    x=cells[x].values,
                    y=cells[series].values,
                    z=np.where(words == word, 0 if grey else values, np.nan).astype("f4"),
                    customdata=cells.error.values.astype("f4"),
                    hoverongaps=False,
                    hovertemplate=f"{x} = %{{x:.4g}}<br>{series} = %{{y:.4g}}<br>efficiency = {shown}<br>"
                    f"error = %{{customdata:.4g}}<br>{word}<extra></extra>",
                    **({"colorscale": _GREY, "showscale": False} if grey else {"coloraxis": "coloraxis"}),
                )
            )
        axes = {
            "xaxis": _axis(cells[x]),
            "yaxis": _axis(cells[series]),
            "coloraxis": scale,
            "template": "none",
        }
        fragments[str(name)] = go.Figure(layers, _LAYOUT | axes).to_html(
            full_html=False, include_plotlyjs=False, default_height="300px", config={"displayModeBar": False}
        )
    return fragments
