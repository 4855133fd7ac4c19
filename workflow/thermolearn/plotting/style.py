"""The one style of all figures: colour-blind-safe, each algorithm in one colour throughout."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thermolearn.plotting.words import literal

PALETTE: list[str] = sns.color_palette("colorblind").as_hex()
BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = PALETTE
INK = "#262626"  # bounds, ceilings and exact results
SHADE = "#d9d9d9"  # regions where a quantity is undefined or flagged
MAP = "viridis"
DASHES: list[Any] = ["-", (0, (5, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (5, 1.5, 1, 1.5, 1, 1.5))]
MARKERS = "osD^vP<>X*"

_NAMED = {"hebbian": ("Hebbian", GREEN), "perceptron": ("Perceptron", BLUE), "adatron": ("AdaTron", RED)}
OTHER_COLOURS = [PURPLE, ORANGE, SKY, BROWN, GREY, PINK, YELLOW]
_RC = {
    "figure.constrained_layout.use": True,
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "axes.labelsize": 9,
    "axes.titlesize": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "errorbar.capsize": 1.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 180,
}


def panels(columns: int = 1, rows: int = 1, *, height: float = 2.9, **options: Any) -> tuple[Figure, Any]:
    """A figure in the project's style and its flat array of axes. `height` is a row's, in inches."""
    sns.set_theme("paper", "ticks", PALETTE, rc=_RC)
    figure = Figure(figsize=(4.8 if columns == 1 else 0.4 + 3.2 * columns, height * rows + 0.3))
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def letter(axes: Iterable[Axes]) -> None:
    """Mark panels (a), (b), ..."""
    for ax, mark in zip(axes, "abcdefghijklmnopqrstuvwxyz", strict=False):
        ax.set_title(f"({mark})", loc="left", fontweight="bold")


def algorithm_label(name: str) -> str:
    return _NAMED[name][0] if name in _NAMED else literal(name)


def algorithm_colours(names: Sequence[str]) -> dict[str, str]:
    """The named algorithms' own colours; others take the rest of the palette in the study's order."""
    others = [name for name in names if name not in _NAMED]
    spare = OTHER_COLOURS if len(others) <= len(OTHER_COLOURS) else shades(len(others))
    return {name: _NAMED[name][1] if name in _NAMED else spare[others.index(name)] for name in names}


def shades(count: int, colour: str | None = None) -> list[str]:
    """Light to dark, for the values of an ordered parameter: of one colour, or of the map's scale."""
    if colour is None:
        return [mpl.colors.to_hex(c) for c in mpl.colormaps[MAP](np.linspace(0.8, 0.05, count))]
    scale = sns.blend_palette(["white", colour, "black"], as_cmap=True)
    return [mpl.colors.to_hex(c) for c in scale(np.linspace(0.27, 0.78, count) if count > 1 else [0.5])]


def save(figure: Figure, stem: Path) -> None:
    """Write `stem`.pdf and `stem`.png, without a date, so that equal data give equal files."""
    figure.savefig(f"{stem}.png")
    figure.set_layout_engine("none")
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
