"""The colours, line styles and markers of all figures. The colours are seaborn's colour-blind palette."""

import json
import math
from typing import Any

import seaborn as sns
import xarray as xr
from matplotlib.colors import to_hex, to_rgb

BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = sns.color_palette("colorblind").as_hex()
BLACK = sns.axes_style("ticks")["text.color"]  # for bounds, ceilings and exact results
LIGHT_GREY = "0.85"  # for regions where a quantity is undefined, flagged or forbidden
DIVERGING = sns.color_palette("vlag", as_cmap=True)  # from blue through white to red

SOLID, DASHED, DOTTED, DASH_DOT = "-", (0, (5, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5))
DASHES: list[Any] = [SOLID, DASHED, DOTTED, DASH_DOT]
MARKERS = "osD^vP<>X*"

_BUILT_IN = {"hebbian": GREEN, "perceptron": BLUE, "adatron": RED}
_SPARE = [PURPLE, ORANGE, SKY, BROWN, GREY, PINK, YELLOW]
_NEARLY_BLACK = 0.3  # a colour with no channel above this has no darker shades that can be told apart


def algorithm_colours(algorithms: xr.DataArray) -> dict[str, str]:
    """Each algorithm's colour by name. One without a colour of its own takes the palette's next spare one."""
    assigned = _BUILT_IN | json.loads(algorithms.attrs.get("colours", "{}"))
    names = [str(name) for name in algorithms.values.flat]
    others = [name for name in names if name not in assigned]
    spare = _SPARE if len(others) <= len(_SPARE) else shades(len(others))
    return {name: assigned.get(name) or spare[others.index(name)] for name in names}


def shades(count: int, colour: str | None = None) -> list[str]:
    """Colours from light to dark for the values of a parameter: around `colour`, or else from viridis."""
    if colour is None:
        return sns.color_palette("viridis_r", count).as_hex()
    # A light palette starts at nearly white, which is too pale for a line, so only its darker part is used.
    if max(to_rgb(colour)) < _NEARLY_BLACK:
        return sns.light_palette(colour, math.ceil(1.5 * count)).as_hex()[-count:]
    lighter, darker = (count - 1) // 2, count // 2
    return [
        *sns.light_palette(colour, 2 * lighter + 1).as_hex()[lighter:-1],
        to_hex(colour),
        *sns.dark_palette(colour, darker + 2, reverse=True).as_hex()[1:-1],
    ]
