"""Colours that colour-blind readers can tell apart. An algorithm keeps its own throughout."""

import json
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

BLUE, ORANGE, GREEN, RED, PURPLE = "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"
BROWN, PINK, GREY, YELLOW, SKY = "#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"
INK = "#262626"  # bounds, ceilings and exact results
SHADE = "#d9d9d9"  # regions where a quantity is undefined, flagged or forbidden

SOLID, DASHED, DOTTED, DASH_DOT = "-", (0, (5, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5))
DASHES: list[Any] = [SOLID, DASHED, DOTTED, DASH_DOT]
MARKERS = "osD^vP<>X*"

_NAMED = {"hebbian": GREEN, "perceptron": BLUE, "adatron": RED}
_SPARE = [PURPLE, ORANGE, SKY, BROWN, GREY, PINK, YELLOW]


def algorithm_colours(algorithms: xr.DataArray) -> dict[str, str]:
    """By name. Those without a colour of their own take the rest of the palette, in order."""
    own = _NAMED | json.loads(algorithms.attrs.get("colours", "{}"))
    names = [str(name) for name in algorithms.values.flat]
    others = [name for name in names if name not in own]
    spare = _SPARE if len(others) <= len(_SPARE) else shades(len(others))
    return {name: own.get(name) or spare[others.index(name)] for name in names}


def shades(count: int, colour: str | None = None) -> list[str]:
    """Light to dark, for the values of an ordered parameter: around one colour, or from green to violet."""
    if colour is None:
        return [to_hex(one) for one in colormaps["viridis"](np.linspace(0.75, 0.05, count))]
    steps = np.linspace(-0.5, 0.5, count) if count > 2 else np.array([0, 0.5][:count])
    base = np.array(to_rgb(colour))
    if base.max() < 0.3:  # nothing is darker than black
        steps = np.linspace(0, -0.65, count)[::-1]
    return [to_hex(tuple(base + abs(step) * ((step < 0) - base))) for step in steps]
