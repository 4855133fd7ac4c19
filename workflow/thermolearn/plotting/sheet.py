"""A figure of a given width: its panels, their letters, and one legend below them."""

import io
import math
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from thermolearn.plotting import lettering
from thermolearn.plotting.colours import INK
from thermolearn.plotting.style import Style
from thermolearn.plotting.view import remarks

PAGE, SINGLE_PANEL = 7.0, 4.5  # inches
# The least width of a panel, in units of the font's size: alone, in a crowd, and without labels of its own.
_ROOMY, _CROWDED, _BARE = 18, 14.5, 9.5
_DPI = 200
_RC = {
    "axes.titlesize": "medium",
    "axes.titlepad": 4,
    "axes.labelpad": 3,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.major.size": 3,
    "ytick.major.size": 3,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "legend.frameon": False,
    "legend.columnspacing": 1.3,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.35,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.8,
    "hatch.linewidth": 0.5,
    "figure.dpi": _DPI,
    "pdf.fonttype": 42,
    "svg.hashsalt": "thermolearn",
}
# Without a date, equal data give equal files.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_SESSION = ("backend", "backend_fallback", "interactive")
_style: ContextVar[Style | None] = ContextVar("style", default=None)


@contextmanager
def styled(style: Style) -> Iterator[None]:
    """Matplotlib's defaults and this style, whatever the user has set; those settings return afterwards."""
    if _style.get() is style:
        yield
        return
    defaults = {name: mpl.rcParamsDefault[name] for name in mpl.rcParamsDefault if name not in _SESSION}
    own: dict[str, Any] = {"font.size": style.font_size, "image.cmap": style.cmap}
    if style.rc.get("font.family") in ("serif", ["serif"]):
        own["mathtext.fontset"] = "dejavuserif"
    settings: Any = {**defaults, **_RC, **own, **style.rc}
    token = _style.set(style)
    try:
        with mpl.rc_context(settings):
            yield
    finally:
        _style.reset(token)


class Sheet(Figure):
    """A Matplotlib figure that keeps its style, also when it is shown or saved later."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), layout="constrained")
        FigureCanvasAgg(self)
        self.style = _style.get() or Style()
        self.panels: list[Axes] = []
        self.keys: dict[str, list[Artist]] = {}
        self.explanations: dict[str, list[Artist]] = {}
        self.remarks: list[str] = []

    def key(self, words: str, **look: Any) -> None:
        """An entry of the legend. Given again in other colours, it shows them side by side."""
        _add(self.keys, words, Line2D([], [], **{"color": INK, **look}))

    def explain(self, words: str, **look: Any) -> None:
        """The same for a mark that belongs to no one curve. These entries come last."""
        _add(self.explanations, words, Line2D([], [], **{"color": INK, **look}))

    def area_key(self, words: str, **look: Any) -> None:
        _add(self.keys, words, Patch(**{"linewidth": 0, **look}))

    def describe(self, shown: xr.Dataset) -> None:
        """Say above the legend which values this part of a table has fixed, and what it leaves out."""
        self.remarks += remarks(shown)

    def finish(self) -> None:
        """Letter the panels, fit their labels and ticks, and add the legend."""
        for ax, letter in zip(self.panels, _letters(len(self.panels)), strict=True):
            lettering.fit_panel(ax, letter, self.panels)
        lettering.add_legend(self, self.keys | self.explanations, self.remarks)

    def draw(self, renderer: Any) -> None:
        with styled(self.style):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled(self.style):
            super().savefig(*arguments, **options)

    def save(self, stem: str | Path) -> None:
        """Write `stem`.pdf and so on, for each of the style's formats."""
        for suffix, content in self.rendered(self.style.formats).items():
            Path(f"{stem}.{suffix}").write_bytes(content)

    def rendered(self, formats: Iterable[str]) -> dict[str, bytes]:
        """The content of a file in each format. All share one layout, which is slow to find."""
        files, engine = {}, self.get_layout_engine()
        with styled(self.style):
            if engine:
                engine.execute(self)
            self.set_layout_engine(None)
            for suffix in sorted(formats, key=lambda suffix: suffix != "png"):  # it has measured the text
                self.savefig(file := io.BytesIO(), format=suffix, metadata=_METADATA.get(suffix))
                files[suffix] = file.getvalue()
            self.set_layout_engine(engine)
        return files

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """For a notebook, which shows a plain Figure only once pyplot is in use."""
        return self.rendered(["png"])["png"], {"width": round(120 * self.get_figwidth())}


def _add(keys: dict[str, list[Artist]], words: str, mark: Line2D | Patch) -> None:
    marks = keys.setdefault(words, [])
    if lettering.colour_of(mark) not in map(lettering.colour_of, marks):
        marks.append(mark)


def _letters(count: int) -> list[str]:
    letters = [a + b for a in ("", *string.ascii_lowercase) for b in string.ascii_lowercase]
    return [f"({letter})" for letter in letters[:count]] if count > 1 else [""] * count


def sheet_of(ax: Axes) -> Sheet:
    assert isinstance(ax.figure, Sheet)
    return ax.figure


def width(default: float = PAGE) -> float:
    """The width in inches of the figure that is being drawn."""
    return (_style.get() or Style()).width or default


def _em() -> float:
    return mpl.rcParams["font.size"] / 72


def _fitting(least: float) -> int:
    return max(1, int(width() / (least * _em())))


def panels(
    count: int = 1, *, aspect: float = 0.85, sharex: bool = False, sharey: bool = False, crowded: bool = False
) -> tuple[Sheet, list[Axes]]:
    """That many panels, in as many columns as the width allows: at most three, and four as a square.

    `aspect` is about a panel's height over its width. `crowded` panels stay side by side in a narrow figure.
    """
    columns = min(2 if count == 4 else min(count, 3), _fitting(_CROWDED if crowded or count > 4 else _ROOMY))
    columns = 1 if (count, columns) == (3, 2) else columns
    figure, axes = _grid(count, columns, aspect)
    share(axes, x=sharex, y=sharey)
    return figure, axes


def matrix(
    rows: int, columns: int, *, aspect: float = 0.75, sharey: bool = True, heights: Sequence[float] = ()
) -> tuple[Sheet, np.ndarray]:
    """Panels by row and column. All share the horizontal axis, and as a rule a row shares its vertical one.

    Where the columns do not fit, they become rows, or else the panels follow each other in fewer columns.
    """
    fitting = _fitting(_BARE if sharey else _CROWDED)
    if rows <= fitting < columns:
        figure, axes = _grid(rows * columns, rows, aspect)
        figure.panels = axes = [ax for row in range(rows) for ax in axes[row::rows]]
    elif columns > fitting:
        figure, axes = _grid(rows * columns, _fitting(_CROWDED), aspect)
    elif columns == 1 and rows <= _fitting(_ROOMY):
        figure, axes = _grid(rows, rows, aspect + 0.1)
    else:
        figure, axes = _grid(rows * columns, columns, aspect, heights)
    share(axes, x=True)
    table = np.array(axes).reshape(rows, columns)
    for row in table:
        share(row, y=sharey)
    return figure, table


def share(axes: Sequence[Axes], x: bool = False, y: bool = False) -> None:
    for ax in axes[1:]:
        if x:
            ax.sharex(axes[0])
        if y:
            ax.sharey(axes[0])


def _grid(count: int, columns: int, aspect: float, heights: Sequence[float] = ()) -> tuple[Sheet, list[Axes]]:
    rows, total = math.ceil(count / columns), width(SINGLE_PANEL if count == 1 else PAGE)
    # Wide panels are flatter, above all when they are stacked, and a lone row has room to be taller.
    flatter = {1: 0.85 if rows == 1 else 0.62, 2: 0.85}.get(columns, 1.12 if rows == 1 else 1)
    height = max(flatter * aspect * total / columns, 13.5 * _em())
    figure = Sheet(total, height * (sum(heights) or rows) + 2 * _em())
    places = figure.add_gridspec(rows, columns, height_ratios=heights or None)
    figure.panels = [figure.add_subplot(places[i]) for i in range(count)]
    return figure, list(figure.panels)
