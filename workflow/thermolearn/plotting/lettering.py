"""Fit a figure's words into the room that its width leaves: titles, labels, ticks and the legend."""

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

from thermolearn.plotting.words import number

_MOST_COLOURS = 4


def colour_of(mark: Any) -> str:
    return to_hex(mark.get_color() if isinstance(mark, Line2D) else mark.get_facecolor())


def _inches(figure: Any, text: str) -> float:
    return Text(text=text, figure=figure).get_window_extent().width / figure.dpi


def _wrapped(figure: Any, pieces: Sequence[str], room: float) -> str:
    """The pieces with spaces between them, on as many lines as they need."""
    whole = " ".join(pieces)
    if not whole or _inches(figure, whole) <= room:
        return whole
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if _inches(figure, f"{lines[-1]} {piece}") <= room:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return "\n".join(lines)


def _fitted(figure: Any, text: str, room: float) -> str:
    """Lines break at spaces, but not inside mathematics, around an equals sign or before a last symbol."""
    return _wrapped(figure, re.findall(r"(?:\\\$|\$[^$]*\$| = | (?=\$[^$]{1,9}\$$)|\S)+", text), room)


def _neighbour(ax: Axes, panels: Sequence[Axes], down: int, right: int) -> Axes | None:
    def place(one: Any) -> tuple[int, int]:
        return one.get_subplotspec().rowspan.start, one.get_subplotspec().colspan.start

    row, column = place(ax)
    return next((other for other in panels if place(other) == (row + down, column + right)), None)


def _shares_y(ax: Axes, panels: Sequence[Axes]) -> bool:
    left = _neighbour(ax, panels, 0, -1)
    return left is not None and ax.get_shared_y_axes().joined(ax, left)


def _room(ax: Any, panels: Sequence[Any]) -> tuple[float, float]:
    """About the width and height in inches that a panel will have. The layout is yet to be found."""
    em, grid, (width, height) = mpl.rcParams["font.size"] / 72, ax.get_gridspec(), ax.figure.get_size_inches()
    labelled = {one.get_subplotspec().colspan.start for one in panels if not _shares_y(one, panels)}
    share = grid.get_height_ratios()[ax.get_subplotspec().rowspan.start] / sum(grid.get_height_ratios())
    return (width - 5.5 * em * len(labelled)) / grid.ncols - 0.5 * em, (height - 2 * em) * share - 2.5 * em


def fit_panel(ax: Axes, letter: str, panels: Sequence[Axes]) -> None:
    """Labels and ticks that a neighbour with the same axis has already are hidden."""
    figure: Any = ax.figure
    em, (width, height) = mpl.rcParams["font.size"] / 72, _room(ax, panels)
    title = f"{letter} {ax.get_title()}".strip()
    ax.set_title("")
    # A given height spares Matplotlib measuring every tick to find one.
    ax.set_title(_fitted(figure, title, width), loc="left", y=1)
    if not ax.axison:
        return
    below = _neighbour(ax, panels, 1, 0)
    if below and ax.get_shared_x_axes().joined(ax, below):
        ax.xaxis.label.set_visible(False)
        ax.tick_params(axis="x", which="both", labelbottom=False)
    if _shares_y(ax, panels):
        ax.yaxis.label.set_visible(False)
        ax.tick_params(axis="y", which="both", labelleft=False)
    for axis, room in ((ax.xaxis, width), (ax.yaxis, height)):
        _fit_scale(axis, room / em)
        if axis.label.get_visible():
            axis.label.set_text(_fitted(figure, axis.label.get_text(), room))
            _announce_scale(axis, room)


def _announce_scale(axis: Any, room: float) -> None:
    if axis.get_scale() == "symlog":
        limit = number(axis.get_transform().linthresh)
        linear = f"within ±{limit}" if min(axis.get_view_interval()) < -float(limit) else f"below {limit}"
        words = _fitted(axis.figure, f"(log scale, linear {linear})", room)
        axis.label.set_text(f"{axis.label.get_text()}\n{words}")


def _fit_scale(axis: Axis, ems: float) -> None:
    """Plain numbers on a short logarithmic axis, and no more ticks than can be told apart."""
    if axis.get_scale() != "log" or min(axis.get_view_interval()) <= 0:  # the latter in an empty panel
        return
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    if decades < 1:
        axis.set_major_locator(MaxNLocator(4))
        axis.set_minor_locator(NullLocator())
    elif decades < 2.3 and ems > 6 * decades:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ems > 9 * decades else (1, 3)))
    else:
        axis.set_major_locator(LogLocator(numticks=max(3, int(ems / 2.4))))
    if decades > 3:
        axis.set_minor_locator(NullLocator())
    axis.set_minor_formatter(NullFormatter())
    if decades < 1 or (low > 1e-3 and high < 1e4):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def add_legend(figure: Figure, keys: Mapping[str, Sequence[Artist]], remarks: Sequence[str]) -> None:
    """Below the panels, in as many columns as fit. The figure grows by its height."""
    if not keys and not remarks:
        return
    rc = mpl.rcParams
    em = FontProperties(size=rc["legend.fontsize"]).get_size_in_points() / 72
    room = figure.get_figwidth() - 2 * em
    handles: Any = [marks[0] if len(marks) == 1 else tuple(marks[:_MOST_COLOURS]) for marks in keys.values()]
    length = max([rc["legend.handlelength"], *(1.4 * len(one) for one in handles if isinstance(one, tuple))])
    mark, gap = em * (length + rc["legend.handletextpad"]), em * rc["legend.columnspacing"]
    labels = [_fitted(figure, words, room - mark) for words in keys]
    widths = [mark + _inches(figure, words) + gap for words in labels]
    legend = figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=_columns(widths, room + gap),
        title=_wrapped(figure, [f"{one};" for one in remarks[:-1]] + list(remarks[-1:]), room) or None,
        handlelength=length,
        handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
        borderpad=0,
    )
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _columns(widths: Sequence[float], room: float) -> int:
    """For the fewest rows that fit. Matplotlib fills column by column, the first ones fuller."""
    for rows in range(1, len(widths)):
        count = math.ceil(len(widths) / rows)
        if sum(column.max() for column in np.array_split(np.array(widths), count)) <= room:
            return count
    return 1
