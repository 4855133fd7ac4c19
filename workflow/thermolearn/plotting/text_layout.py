"""Fit a figure's titles, labels, ticks and legend into its width, by wrapping text and thinning ticks."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from thermolearn.plotting.labels import number

_MAX_COLOURS_PER_ENTRY = 4  # of the legend; more would make its handles too long
# The space that ticks and labels take from a panel, in units of the font size.
_Y_LABELS_WIDTH = 5.5
_X_LABELS_HEIGHT = 2.5
# A logarithmic axis of fewer decades than this also gets ticks within a decade, if it is long enough. The
# lengths are in units of the font size.
_FEW_DECADES = 2.3
_DECADE_LENGTH_FOR_1_3 = 6
_DECADE_LENGTH_FOR_1_2_5 = 9
_MIN_TICK_DISTANCE = 2.4
_PLAIN_NUMBERS = 1e-3, 1e4  # between these, a plain number is no longer than a power of ten
# The pieces of a text between which a line may break. Mathematics, an equals sign and a short symbol at the
# end all stay with their neighbours.
_UNBREAKABLE = re.compile(r"(?:\\\$|\$[^$]*\$| = | (?=\$[^$]{1,9}\$$)|\S)+")


def em() -> float:
    """The font size in inches."""
    return mpl.rcParams["font.size"] / 72


def colour_of(handle: Any) -> str:
    return to_hex(handle.get_color() if isinstance(handle, Line2D) else handle.get_facecolor())


def _text_width(figure: Any, text: str) -> float:
    return Text(text=text, figure=figure).get_window_extent().width / figure.dpi


def _wrap_pieces(figure: Any, pieces: Sequence[str], available: float) -> str:
    """Join the pieces with spaces, on as many lines of the `available` inches as they need."""
    whole = " ".join(pieces)
    if not whole or _text_width(figure, whole) <= available:
        return whole
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if _text_width(figure, f"{lines[-1]} {piece}") <= available:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return "\n".join(lines)


def _wrap(figure: Any, text: str, available: float) -> str:
    return _wrap_pieces(figure, _UNBREAKABLE.findall(text), available)


def _neighbour(ax: Axes, panels: Sequence[Axes], down: int, right: int) -> Axes | None:
    def grid_position(one: Any) -> tuple[int, int]:
        return one.get_subplotspec().rowspan.start, one.get_subplotspec().colspan.start

    row, column = grid_position(ax)
    return next((other for other in panels if grid_position(other) == (row + down, column + right)), None)


def _shares_y(ax: Axes, panels: Sequence[Axes]) -> bool:
    left = _neighbour(ax, panels, 0, -1)
    return left is not None and ax.get_shared_y_axes().joined(ax, left)


def _panel_size(ax: Any, panels: Sequence[Any]) -> tuple[float, float]:
    """Estimate a panel's width and height in inches, before Matplotlib has found the layout."""
    grid, (width, height) = ax.get_gridspec(), ax.figure.get_size_inches()
    labelled_columns = {one.get_subplotspec().colspan.start for one in panels if not _shares_y(one, panels)}
    heights = grid.get_height_ratios()
    height_share = heights[ax.get_subplotspec().rowspan.start] / sum(heights)
    return (
        (width - _Y_LABELS_WIDTH * em() * len(labelled_columns)) / grid.ncols - 0.5 * em(),
        (height - 2 * em()) * height_share - _X_LABELS_HEIGHT * em(),
    )


def fit_panel(ax: Axes, letter: str, panels: Sequence[Axes]) -> None:
    """Letter a panel and wrap its text. Hide the labels that a neighbour on the same axis already has."""
    figure: Any = ax.figure
    width, height = _panel_size(ax, panels)
    title = f"{letter} {ax.get_title()}".strip()
    ax.set_title("")
    # A given height spares Matplotlib measuring every tick to find one.
    ax.set_title(_wrap(figure, title, width), loc="left", y=1)
    if not ax.axison:
        return
    below = _neighbour(ax, panels, 1, 0)
    if below and ax.get_shared_x_axes().joined(ax, below):
        ax.xaxis.label.set_visible(False)
        ax.tick_params(axis="x", which="both", labelbottom=False)
    if _shares_y(ax, panels):
        ax.yaxis.label.set_visible(False)
        ax.tick_params(axis="y", which="both", labelleft=False)
    for axis, available in ((ax.xaxis, width), (ax.yaxis, height)):
        _set_log_ticks(axis, available / em())
        if axis.label.get_visible():
            axis.label.set_text(_wrap(figure, axis.label.get_text(), available))
            _label_symlog(axis, available)


def _label_symlog(axis: Any, available: float) -> None:
    """Say in the label of a symlog axis where its scale is linear."""
    if axis.get_scale() == "symlog":
        limit = number(axis.get_transform().linthresh)
        linear = f"within ±{limit}" if min(axis.get_view_interval()) < -float(limit) else f"below {limit}"
        text = _wrap(axis.figure, f"(log scale, linear {linear})", available)
        axis.label.set_text(f"{axis.label.get_text()}\n{text}")


def _set_log_ticks(axis: Axis, length_in_em: float) -> None:
    """Give a logarithmic axis no more ticks than fit its length, and plain numbers where these are short."""
    is_empty = min(axis.get_view_interval()) <= 0  # a panel without data has no positive range
    if axis.get_scale() != "log" or is_empty:
        return
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    if decades < 1:
        axis.set_major_locator(MaxNLocator(4))
        axis.set_minor_locator(NullLocator())
    elif decades < _FEW_DECADES and length_in_em > _DECADE_LENGTH_FOR_1_3 * decades:
        subs = (1, 2, 5) if length_in_em > _DECADE_LENGTH_FOR_1_2_5 * decades else (1, 3)
        axis.set_major_locator(LogLocator(subs=subs))
    else:
        axis.set_major_locator(LogLocator(numticks=max(3, int(length_in_em / _MIN_TICK_DISTANCE))))
    if decades > 3:
        axis.set_minor_locator(NullLocator())
    axis.set_minor_formatter(NullFormatter())
    if decades < 1 or (low > _PLAIN_NUMBERS[0] and high < _PLAIN_NUMBERS[1]):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def add_legend(figure: Figure, entries: Mapping[str, Sequence[Artist]], remarks: Sequence[str]) -> None:
    """Add the legend below the panels, in as many columns as fit. The figure grows by the legend's height."""
    if not entries and not remarks:
        return
    rc = mpl.rcParams
    legend_em = FontProperties(size=rc["legend.fontsize"]).get_size_in_points() / 72
    available = figure.get_figwidth() - 2 * legend_em
    handles: Any = [
        artists[0] if len(artists) == 1 else tuple(artists[:_MAX_COLOURS_PER_ENTRY])
        for artists in entries.values()
    ]
    length = max([rc["legend.handlelength"], *(1.4 * len(one) for one in handles if isinstance(one, tuple))])
    handle_width = legend_em * (length + rc["legend.handletextpad"])
    gap = legend_em * rc["legend.columnspacing"]
    labels = [_wrap(figure, text, available - handle_width) for text in entries]
    widths = [handle_width + _text_width(figure, text) + gap for text in labels]
    title = _wrap_pieces(figure, [f"{one};" for one in remarks[:-1]] + list(remarks[-1:]), available)
    legend = figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=_legend_columns(widths, available + gap),
        title=title or None,
        handlelength=length,
        handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
        borderpad=0,
    )
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _legend_columns(widths: Sequence[float], available: float) -> int:
    """The number of columns that gives the fewest rows. Matplotlib fills the first columns first."""
    for rows in range(1, len(widths)):
        count = math.ceil(len(widths) / rows)
        if sum(column.max() for column in np.array_split(np.array(widths), count)) <= available:
            return count
    return 1
