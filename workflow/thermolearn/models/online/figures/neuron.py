"""Schematic drawings of the neuron, and of a student that learns from a teacher. They use no data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle

from thermolearn.plotting.colours import BLACK, DASHED, LIGHT_GREY, ORANGE, PURPLE, SKY
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import figure_width, panels

Point = tuple[float, float]
_INPUT, _STUDENT, _TEACHER = SKY, ORANGE, PURPLE


def _canvas(across: float, up: float, inches: float) -> tuple[StyledFigure, Axes]:
    """A blank panel of `across` by `up` units. It is `inches` wide unless the style sets a width."""
    figure, (ax,) = panels()
    figure.set_size_inches(figure_width(inches), figure_width(inches) * up / across)
    ax.set(xlim=(0, across), ylim=(0, up), aspect="equal")
    ax.set_axis_off()
    return figure, ax


def _text(ax: Axes, x: float, y: float, text: str, **options: Any) -> None:
    ax.text(x, y, text, **{"ha": "center", "va": "center", "color": BLACK, **options})


def _arrow(ax: Axes, start: Point, end: Point, **options: Any) -> None:
    props: Any = {"arrowstyle": "-|>", "mutation_scale": 10, "color": BLACK, "shrinkA": 0, "shrinkB": 0}
    ax.add_patch(FancyArrowPatch(start, end, **props | {"linewidth": 1} | options))


def _circle(ax: Axes, centre: Point, radius: float, colour: str) -> None:
    ax.add_patch(Circle(centre, radius, facecolor=colour, edgecolor=BLACK, linewidth=0.8, zorder=3))


def _trace(ax: Axes, x: float, y: float, fires: bool) -> None:
    """A membrane potential, one unit long, with or without an action potential."""
    s = np.linspace(0, 1, 200)
    spike = 0.6 * np.exp(-(((s - 0.42) / 0.045) ** 2)) - 0.13 * np.exp(-(((s - 0.56) / 0.09) ** 2))
    ax.plot(x + s, y + fires * spike, color=BLACK, linewidth=1)


@drawing()
def neuron() -> StyledFigure:
    """A neuron with three inputs."""
    figure, ax = _canvas(10, 4.8, 5.5)
    body = (6.0, 2.1)
    for n, (y, fires, strength) in enumerate([(3.5, True, 2.6), (2.1, False, 1.0), (0.7, True, 1.7)], 1):
        _trace(ax, 0.05, y - 0.1, fires)
        _text(ax, 1.9, y, rf"$\xi_{n} = {1 if fires else -1:+d}$")
        _circle(ax, (3, y), 0.33, _INPUT if fires else "white")
        towards = np.subtract(body, (3, y)) / np.hypot(body[0] - 3, body[1] - y)
        _arrow(ax, tuple((3, y) + 0.33 * towards), tuple(body - 0.7 * towards), linewidth=strength)
        _text(ax, 4.3, (y + body[1]) / 2 + (0.42, 0.25, -0.42)[n - 1], f"$w_{n}$")
    _circle(ax, body, 0.65, _STUDENT)
    _text(ax, *body, r"$\mathcal{A}$", fontsize="x-large")
    _text(ax, 6.3, 0.85, r"$\mathcal{A} = \mathbf{w}\cdot\boldsymbol{\xi}\,/\sqrt{N}$")
    _arrow(ax, (6.65, 2.1), (7.3, 2.1))
    _text(ax, 8.05, 2.1, r"$\sigma = +1$")
    _trace(ax, 8.9, 2.0, True)
    for x, heading in [(1.7, "inputs"), (4.1, "weights"), (6.2, "activation"), (8.7, "response")]:
        _text(ax, x, 4.5, heading)
    return figure


def _network(ax: Axes, centre: Point, colour: str, name: str, symbol: str, weights: list[float]) -> None:
    """A small neuron in a frame 2.4 wide and 2 high."""
    x, y = centre
    frame: Any = {"boxstyle": "round,pad=0,rounding_size=0.15", "facecolor": "none", "edgecolor": colour}
    ax.add_patch(FancyBboxPatch((x - 1.2, y - 1), 2.4, 2, linewidth=1.3, **frame))
    for height, weight in zip(np.linspace(0.35, -0.75, len(weights)), weights, strict=True):
        ax.plot([x - 0.8, x + 0.55], [y + height, y - 0.2], color=BLACK, linewidth=weight)
        _circle(ax, (x - 0.8, y + height), 0.09, _INPUT)
    _circle(ax, (x + 0.55, y - 0.2), 0.36, colour)
    _text(ax, x + 0.55, y - 0.2, symbol)
    _text(ax, x, y + 0.72, name, fontweight="bold")


def _pattern(ax: Axes, x: float, y: float, signs: str, colour: str) -> None:
    """A column of squares from `y` down: filled for +1, empty for −1."""
    for i, sign in enumerate(signs):
        fill = colour if sign == "+" else "white"
        corner = (x - 0.14, y - 0.28 * (i + 1))
        ax.add_patch(Rectangle(corner, 0.28, 0.28, facecolor=fill, edgecolor=BLACK, linewidth=0.6))


@drawing()
def learning() -> StyledFigure:
    """A student that learns from a teacher's samples. In a narrow figure it stands below them."""
    narrow = figure_width() < 5.5
    figure, ax = _canvas(7, 9.4, 7) if narrow else _canvas(12, 5.5, 7)
    teacher, y = [1.9, 0.5, 1.2, 0.7, 1.6], 7.8 if narrow else 3.0
    _network(ax, (1.3, y), _TEACHER, "teacher", r"$\mathbf{T}$", teacher)
    _text(ax, 1.3, y - 1.4, r"$\sigma_T = \mathrm{sgn}(\mathbf{T}\cdot\boldsymbol{\xi})$")
    _arrow(ax, (2.5, y - 0.8), (3.35, y - 0.8))

    _text(ax, 4.9, y + 1.25, "samples", fontweight="bold")
    for mu, signs in enumerate(["+-++-", "--+-+", "++--+", "-+-+-"]):
        field = sum(weight if sign == "+" else -weight for weight, sign in zip(teacher, signs, strict=True))
        _pattern(ax, 4.2 + 0.5 * mu, y + 0.95, signs, _INPUT)
        _pattern(ax, 4.2 + 0.5 * mu, y - 0.66, "+" if field > 0 else "-", _TEACHER)
        _text(ax, 4.2 + 0.5 * mu, y - 1.4, str(mu + 1))
    for height, symbol in [(0.25, r"\boldsymbol{\xi}^\mu"), (-0.8, r"\sigma_T^\mu"), (-1.4, r"\mu")]:
        _text(ax, 3.68, y + height, f"${symbol}$")
    _text(ax, 6.2, y - 1.4, r"$\dots$")
    if narrow:
        _arrow(ax, (4.2, y - 1.8), (4.2, 4.0))
        _text(ax, 4.35, 5.0, r"force $\mathbf{f}$", ha="left")
        _student(ax, 3.3, 3.0, input_at=2.6)
    else:
        _arrow(ax, (6.1, y), (7.4, y))
        _text(ax, 6.75, y + 0.28, r"force $\mathbf{f}$")
        _student(ax, 8.6, 3.0, input_at=8.6)
    return figure


def _student(ax: Axes, x: float, y: float, input_at: float) -> None:
    _network(ax, (x, y), _STUDENT, "student", r"$\mathbf{w}$", [1.5, 0.9, 1.3, 0.4, 1.8])
    ax.add_patch(Rectangle((x - 1.2, 0.2), 2.4, 0.7, facecolor=LIGHT_GREY, linewidth=0))
    _text(ax, x, 0.55, "heat bath")
    _arrow(ax, (x - 0.2, 0.9), (x - 0.2, y - 1))
    _text(ax, x - 0.32, 1.45, r"noise $\zeta$", ha="right")
    _arrow(ax, (x + 0.2, y - 1), (x + 0.2, 0.9))
    _text(ax, x + 0.32, 1.45, r"heat $\Delta Q$", ha="left")

    _text(ax, input_at, y + 2.05, r"new input $\boldsymbol{\xi}$")
    _arrow(ax, (input_at, y + 1.8), (input_at, y + 1), linestyle=DASHED)
    _arrow(ax, (x + 1.2, y), (x + 1.9, y), linestyle=DASHED)
    _text(ax, x + 2.6, y, r"$\sigma = \sigma_T\,?$")
