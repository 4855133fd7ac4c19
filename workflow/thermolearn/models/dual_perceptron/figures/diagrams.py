"""The dual pairs of the paper's Figs. 1, 4 and 5. Patterns are red and J is blue throughout."""

from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyBboxPatch

from thermolearn.plotting.colours import BLACK, BLUE, GREY, RED
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels

Point = tuple[float, float]
PATTERN, COUPLING = RED, BLUE


def _canvas(titles: tuple[str, str]) -> tuple[StyledFigure, list[Axes]]:
    figure, axes = panels(2)
    rows = figure.axes[0].get_gridspec().nrows  # type: ignore[union-attr]
    figure.set_figheight(0.42 * rows**2 * figure.get_figwidth())
    for ax, title in zip(axes, titles, strict=True):
        ax.set(xlim=(0, 10), ylim=(0, 7.6), aspect="equal", title=title)
        ax.set_axis_off()
    return figure, axes


def _label(ax: Axes, at: Point, text: str, colour: str = BLACK, size: str = "medium") -> None:
    ax.text(*at, text, color=colour, size=size, ha="center", va="center", zorder=4)


def _node(ax: Axes, at: Point, text: str, colour: str) -> None:
    ax.add_patch(Circle(at, 0.52, facecolor="white", edgecolor=colour, linewidth=1.3, zorder=3))
    _label(ax, at, text, colour)


def _box(ax: Axes, at: Point, size: Point, edge: str) -> None:
    corner = (at[0] - size[0] / 2, at[1] - size[1] / 2)
    ax.add_patch(FancyBboxPatch(corner, *size, "round,pad=0,rounding_size=0.2", fc="white", ec=edge, lw=1.3))


def _arrow(ax: Axes, start: Point, end: Point, colour: str = BLACK) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0})


def _layer(ax: Axes, x: float, heights: list[float], form: str, last: str, colour: str) -> list[Point]:
    """A column of units numbered 1, 2, ... and `last`."""
    for y, index in zip(heights, [*range(1, len(heights)), last], strict=True):
        _node(ax, (x, y), form.replace("#", str(index)), colour)
    _label(ax, (x, (heights[-1] + heights[-2]) / 2), r"$\vdots$", colour)
    return [(x, y) for y in heights]


@drawing()
def perceptrons() -> StyledFigure:
    """A perceptron and its dual."""
    figure, (left, right) = _canvas((r"perceptron $\mathcal{A}$", r"dual perceptron $\mathcal{A}^*$"))
    heights = [6.1, 4.2, 1.9]
    for x, y in _layer(left, 2, heights, r"$\xi^\mu_#$", "N", PATTERN):
        left.plot([x, 8], [y, 4.2], color=COUPLING, linewidth=1.1)
    _node(left, (8, 4.2), r"$\sigma^\mu$", BLACK)
    outputs = _layer(right, 8, [6.3, 5.05, 3.8, 1.7], r"$\sigma^#$", "p", BLACK)
    for x, y in _layer(right, 2, heights, "$J_#$", "N", COUPLING):
        for end in outputs:
            right.plot([x, end[0]], [y, end[1]], color=PATTERN, linewidth=0.9)
    for ax, (inputs, wires, code), colours in (
        (left, (r"pattern $\mu$", "couplings $J_j$", "its class"), (PATTERN, COUPLING)),
        (right, ("input", r"couplings $\xi^\mu_j$", "its code"), (COUPLING, PATTERN)),
    ):
        _label(ax, (2, 7.25), inputs, colours[0])
        _label(ax, (5, 7.25), wires, colours[1])
        _label(ax, (8, 7.25), code)
    _label(left, (5, 0.45), r"$\sigma^\mu = \Theta(J\cdot\xi^\mu)$, one $\mu$ at a time")
    _label(right, (5, 0.45), r"$\sigma^\mu = \Theta(\xi^\mu\cdot J)$, all $\mu$ at once")
    return figure


@drawing()
def machines() -> StyledFigure:
    """A general learning machine and its dual."""
    figure, (left, right) = _canvas((r"machine $\mathcal{A}$", r"dual machine $\mathcal{A}^*$"))
    for ax, (source, built_in), (given, drawn), text in (
        (left, (PATTERN, COUPLING), (r"$\xi$", r"$\xi\sim\rho^*$"), r"$N$ couplings $J\sim\rho$"),
        (right, (COUPLING, PATTERN), ("$J$", r"$J\sim\rho$"), r"$p$ patterns $\Xi\sim\rho^*$"),
    ):
        _node(ax, (1.1, 4.4), given, source)
        _label(ax, (1.1, 3.3), drawn, source)
        _label(ax, (5, 0.45), text, built_in)
    _label(left, (1.1, 5.5), "$M$ inputs", PATTERN)
    _label(right, (1.1, 5.5), "$N$ inputs", COUPLING)
    _box(left, (5, 4.4), (3.2, 2.2), COUPLING)
    _label(left, (5, 4.4), r"$A(J,\,\cdot\,)$", size="large")
    _arrow(left, (1.62, 4.4), (3.4, 4.4), PATTERN)
    _arrow(left, (5, 0.9), (5, 3.3), COUPLING)
    _arrow(left, (6.6, 4.4), (8.38, 4.4))
    _node(left, (8.9, 4.4), r"$\sigma$", BLACK)
    _box(right, (5, 4.4), (3.2, 5.6), GREY)
    _arrow(right, (5, 0.9), (5, 1.6), PATTERN)
    heights = [6.3, 4.8, 2.5]
    for (_, y), index in zip(_layer(right, 8.9, heights, r"$\sigma^#$", "p", BLACK), "12p", strict=True):
        _box(right, (5, y), (2.5, 1.05), PATTERN)
        _label(right, (5, y), rf"$A(\,\cdot\,,\xi^{index})$")
        _arrow(right, (1.62, 4.4), (3.75, y), COUPLING)
        _arrow(right, (6.25, y), (8.38, y))
    _label(right, (5, 3.65), r"$\vdots$", PATTERN)
    return figure
