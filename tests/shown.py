"""What a Matplotlib figure shows, as numbers and words. Colours, sizes and the order of panels are free."""

from dataclasses import dataclass

import numpy as np
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_hex
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.text import Text


@dataclass
class Series:
    """The finite points of one line or set of symbols, and the half lengths of their error bars."""

    x: np.ndarray
    y: np.ndarray
    bars: np.ndarray | None
    colour: str
    artist: object


def _finite(x, y):
    x, y = np.broadcast_arrays(np.atleast_1d(np.asarray(x, float)), np.atleast_1d(np.asarray(y, float)))
    known = np.isfinite(x) & np.isfinite(y)
    return x[known], y[known], known


def _same(first, second):
    return np.shape(first) == np.shape(second) and np.allclose(first, second, 1e-9, 1e-14, equal_nan=True)


def series(ax):
    bars, caps = {}, []
    for container in ax.containers:
        if isinstance(container, ErrorbarContainer) and container.has_yerr and container.lines[0]:
            line, own_caps, (*_, segments) = container.lines  # the vertical bars come last
            halves = [np.ptp(one[:, 1]) / 2 if len(one) else np.nan for one in segments.get_segments()]
            bars[line], caps = np.array(halves), [*caps, *own_caps]
    found = []
    for line in ax.lines:
        if line.get_transform() == ax.transData and line.get_visible() and line not in caps:
            x, y, known = _finite(*line.get_xydata().T)
            found.append(
                Series(x, y, bars[line][known] if line in bars else None, to_hex(line.get_color()), line)
            )
    return found


def panels(figure, ylabel="", title=""):
    """The panels and insets whose vertical label and title hold these words."""
    axes = [one for ax in figure.axes for one in (ax, *ax.child_axes) if one.get_label() != "<colorbar>"]
    found = [
        ax
        for ax in axes
        if ylabel in _one_line(ax.get_ylabel())
        and title in _one_line(f"{ax.get_title('left')} {ax.get_title()}")
    ]
    assert found, f"no panel with {ylabel!r} and {title!r} among {[ax.get_ylabel() for ax in axes]}"
    return found


def curves(axes, x, y, se=None):
    """The series in these panels that have exactly the finite points of (x, y), with these errors."""
    x, y, known = _finite(x, y)
    assert x.size, "there is nothing to look for"
    return [
        one
        for ax in axes
        for one in series(ax)
        if _same(one.x, x) and _same(one.y, y) and (se is None or _same(one.bars, np.atleast_1d(se)[known]))
    ]


def curve(axes, x, y, se=None):
    """The first such series. There must be one, and its panel must have room for it."""
    found = curves(axes, x, y, se)
    assert found, f"not drawn: {getattr(y, 'name', '')} = {np.asarray(y)} against {np.asarray(x)}"
    ax = found[0].artist.axes
    (left, right), (low, high) = sorted(ax.get_xlim()), sorted(ax.get_ylim())
    inside = (left <= found[0].x) & (found[0].x <= right) & (low <= found[0].y) & (found[0].y <= high)
    assert inside.mean() >= 0.5, f"{getattr(y, 'name', '')} lies outside its panel"
    return found[0]


def sample(axes, x, y, se, least):
    """The series that shows at least that many of the points (x, y), with their errors, and no others."""
    for one in (one for ax in axes for one in series(ax) if one.x.size >= least and one.bars is not None):
        chosen = np.isin(x, one.x)
        if _same(one.y, np.asarray(y)[chosen]) and _same(one.bars, np.asarray(se)[chosen]):
            return one
    raise AssertionError(f"no points of {y.name} are drawn")


def levels(axes):
    """The heights of the lines that span a panel."""
    lines = [line for ax in axes for line in ax.lines if line.get_transform() == ax.get_yaxis_transform()]
    return np.array([line.get_ydata()[0] for line in lines], float)


def has_level(axes, height):
    return np.isclose(levels(axes), float(height), 1e-9).any()


def bar_heights(ax):
    return [bar.get_height() for bars in ax.containers if isinstance(bars, BarContainer) for bar in bars]


def mesh(ax):
    """A map's edges along x and y, its values by row, and its colour scale."""
    quads = next(one for one in ax.collections if isinstance(one, QuadMesh))
    corners = quads.get_coordinates()
    return corners[0, :, 0], corners[:, 0, 1], quads.get_array().filled(np.nan), quads.norm


def keys(figure):
    """The entries of all legends, as pairs of words and mark."""
    legends = [*figure.legends, *(ax.get_legend() for ax in figure.axes if ax.get_legend())]
    return [
        (text.get_text(), mark)
        for legend in legends
        for text, mark in zip(legend.get_texts(), legend.legend_handles, strict=True)
    ]


def colour_of(figure, words):
    """The colour of the first legend entry that holds these words."""
    mark = next(mark for text, mark in keys(figure) if words in text)
    return to_hex(
        np.squeeze(mark.get_color()).tolist() if hasattr(mark, "get_color") else mark.get_facecolor()
    )


def words(figure):
    """All the text on a figure."""
    return " | ".join(_one_line(text.get_text()) for text in figure.findobj(Text) if text.get_visible())


def _one_line(text):
    return text.replace("\n", " ")


def cut_off(figure):
    """The titles, labels and legend entries that reach beyond the figure's edge."""
    figure.draw_without_rendering()
    axes = [ax for ax in figure.axes if ax.get_visible()]
    texts = [text for ax in axes for text in ax.get_children() if isinstance(text, Text)]
    texts += [axis.label for ax in axes if ax.axison for axis in (ax.xaxis, ax.yaxis)]
    texts += [text for legend in figure.legends for text in (*legend.get_texts(), legend.get_title())]
    page = figure.bbox.padded(1)
    return [
        text.get_text()
        for text in texts
        if text.get_visible() and text.get_text()
        if not all(page.contains(*corner) for corner in text.get_window_extent().corners())
    ]
