"""Apply seaborn's theme and the user's style while a figure is drawn, and restore the settings afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
import seaborn as sns

from thermolearn.plotting.style import Style

_PAPER = sns.plotting_context("paper")
_THEME = {
    **sns.axes_style("ticks"),
    **_PAPER,
    # All text has the style's font_size, whereas seaborn makes ticks and legends smaller.
    **{name: "medium" for name in _PAPER if name.endswith(("labelsize", "titlesize", "fontsize"))},
    # seaborn prefers Arial. Matplotlib's own font is on every machine, and matches its mathematics.
    "font.sans-serif": mpl.rcParamsDefault["font.sans-serif"],
    # A white edge around each patch would hide thin bands, and draw lines between the cells of a map.
    "patch.force_edgecolor": False,
    "patch.edgecolor": mpl.rcParamsDefault["patch.edgecolor"],
    # Small symbols and tight spacing let three panels fit across a page.
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.8,
    "hatch.linewidth": 0.5,
    "axes.titlepad": 4,
    "axes.labelpad": 3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    **{f"{axis}tick.major.size": 3 for axis in "xy"},
    **{f"{axis}tick.minor.size": 2 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
    "legend.frameon": False,
    "legend.columnspacing": 1.3,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.35,
    "figure.dpi": 200,
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3 fonts
    "ps.fonttype": 42,
    "svg.hashsalt": "thermolearn",  # otherwise the identifiers in an SVG file are random
}
_BACKEND_SETTINGS = ("backend", "backend_fallback", "interactive")
_active_style: ContextVar[Style | None] = ContextVar("style", default=None)


def active_style() -> Style:
    """The style of the figure that is being drawn."""
    return _active_style.get() or Style()


@contextmanager
def styled(style: Style) -> Iterator[None]:
    """Within this context Matplotlib uses the theme and this style, and ignores the user's rcParams."""
    if _active_style.get() is style:
        yield
        return
    defaults = {
        name: mpl.rcParamsDefault[name] for name in mpl.rcParamsDefault if name not in _BACKEND_SETTINGS
    }
    chosen: dict[str, Any] = {"font.size": style.font_size, "image.cmap": style.cmap}
    if style.rc.get("font.family") in ("serif", ["serif"]):
        chosen["mathtext.fontset"] = "dejavuserif"
    settings: Any = {**defaults, **_THEME, **chosen, **style.rc}
    token = _active_style.set(style)
    try:
        with mpl.rc_context(settings):
            yield
    finally:
        _active_style.reset(token)
