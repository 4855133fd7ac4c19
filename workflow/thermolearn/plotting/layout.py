"""Create a figure's panels, in as many columns as its width and its font size allow."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.text_layout import em
from thermolearn.plotting.theme import active_style

# The default widths of a figure, in inches.
_PAGE_WIDTH = 7.0
_SINGLE_PANEL_WIDTH = 4.5

# The least size of a panel at which its ticks and labels stay legible, in units of the font size.
_MIN_WIDTH = 18
_MIN_WIDTH_CROWDED = 14.5
_MIN_WIDTH_SHARED_Y = 9.5  # such a panel has no labels on its vertical axis
_MIN_HEIGHT = 13.5


def figure_width(default: float = _PAGE_WIDTH) -> float:
    """The width in inches of the figure that is being drawn."""
    return active_style().width or default


def _max_columns(min_width: float) -> int:
    return max(1, int(figure_width() / (min_width * em())))


def panels(
    count: int = 1, *, aspect: float = 0.85, sharex: bool = False, sharey: bool = False, crowded: bool = False
) -> tuple[StyledFigure, list[Axes]]:
    """A figure with `count` panels in at most three columns. Four panels form a square.

    `aspect` is about a panel's height over its width. `crowded` panels stay side by side in a narrow figure.
    """
    preferred = 2 if count == 4 else min(count, 3)
    columns = min(preferred, _max_columns(_MIN_WIDTH_CROWDED if crowded or count > 4 else _MIN_WIDTH))
    if (count, columns) == (3, 2):  # this would leave a hole
        columns = 1
    figure, axes = _new_figure(count, columns, aspect)
    share_axes(axes, x=sharex, y=sharey)
    return figure, axes


def panel_grid(
    rows: int, columns: int, *, aspect: float = 0.75, sharey: bool = True, heights: Sequence[float] = ()
) -> tuple[StyledFigure, np.ndarray]:
    """A figure with panels indexed by row and column. All share the x axis, and a row may share its y axis.

    If the columns do not fit, the grid is transposed. If that does not fit either, the panels wrap.
    """
    max_columns = _max_columns(_MIN_WIDTH_SHARED_Y if sharey else _MIN_WIDTH_CROWDED)
    if rows <= max_columns < columns:
        figure, axes = _new_figure(rows * columns, rows, aspect)
        figure.panels = axes = [ax for row in range(rows) for ax in axes[row::rows]]
    elif columns > max_columns:
        figure, axes = _new_figure(rows * columns, _max_columns(_MIN_WIDTH_CROWDED), aspect)
    elif columns == 1 and rows <= _max_columns(_MIN_WIDTH):  # a single column is laid out as a row
        figure, axes = _new_figure(rows, rows, aspect + 0.1)
    else:
        figure, axes = _new_figure(rows * columns, columns, aspect, heights)
    share_axes(axes, x=True)
    grid = np.array(axes).reshape(rows, columns)
    for row in grid:
        share_axes(row, y=sharey)
    return figure, grid


def share_axes(axes: Sequence[Axes], x: bool = False, y: bool = False) -> None:
    for ax in axes[1:]:
        if x:
            ax.sharex(axes[0])
        if y:
            ax.sharey(axes[0])


def _new_figure(
    count: int, columns: int, aspect: float, heights: Sequence[float] = ()
) -> tuple[StyledFigure, list[Axes]]:
    rows = math.ceil(count / columns)
    width = figure_width(_SINGLE_PANEL_WIDTH if count == 1 else _PAGE_WIDTH)
    # Wide panels are made flatter, above all when they are stacked. A single row has room to be taller.
    stretch = {1: 0.85 if rows == 1 else 0.62, 2: 0.85}.get(columns, 1.12 if rows == 1 else 1)
    panel_height = max(stretch * aspect * width / columns, _MIN_HEIGHT * em())
    figure = StyledFigure(width, panel_height * (sum(heights) or rows) + 2 * em())
    grid = figure.add_gridspec(rows, columns, height_ratios=heights or None)
    figure.panels = [figure.add_subplot(grid[i]) for i in range(count)]
    return figure, list(figure.panels)
