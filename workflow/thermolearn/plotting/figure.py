"""The Matplotlib figure that every drawing returns. It has lettered panels and one legend below them."""

import io
import re
import string
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from thermolearn.plotting import text_layout
from thermolearn.plotting.colours import BLACK
from thermolearn.plotting.labels import plain
from thermolearn.plotting.theme import active_style, styled
from thermolearn.plotting.view import remarks

# A file carries no date, so that equal data give equal files.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_NOTEBOOK_PIXELS_PER_INCH = 120


class StyledFigure(Figure):
    """A Matplotlib figure that keeps its style, also when it is shown or saved later.

    `remarks` are short phrases that are printed above the legend. `words` are all its labels as plain text;
    a PNG file records them, so that the report can tell which symbols to explain.
    """

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), layout="constrained")
        FigureCanvasAgg(self)
        self.style = active_style()
        self.panels: list[Axes] = []
        self.legend_entries: dict[str, list[Artist]] = {}
        self.legend_notes: dict[str, list[Artist]] = {}
        self.remarks: list[str] = []
        self.words = ""

    def legend_line(self, text: str, **props: Any) -> None:
        """Add a line or a symbol to the legend. A text given again in other colours shows them all."""
        _add_entry(self.legend_entries, text, Line2D([], [], **{"color": BLACK, **props}))

    def legend_note(self, text: str, **props: Any) -> None:
        """Add an entry for a mark that belongs to no single curve. Such entries come last."""
        _add_entry(self.legend_notes, text, Line2D([], [], **{"color": BLACK, **props}))

    def legend_patch(self, text: str, **props: Any) -> None:
        """Add a filled or hatched area to the legend."""
        _add_entry(self.legend_entries, text, Patch(**{"linewidth": 0, **props}))

    def describe(self, shown: xr.Dataset) -> None:
        """Say above the legend which values this part of a table has fixed, and what it leaves out."""
        self.remarks += remarks(shown)

    def finish(self) -> None:
        """Letter the panels, fit their labels and ticks, and add the legend."""
        for ax, letter in zip(self.panels, _letters(len(self.panels)), strict=True):
            text_layout.fit_panel(ax, letter, self.panels)
        entries = self.legend_entries | self.legend_notes
        texts = [text.get_text() for text in self.findobj(Text)]
        if missing := _missing_letters([*texts, *entries, *self.remarks]):
            self.remarks.append(f"the font lacks {', '.join(missing)}: choose another with rc: font.family")
        self.words = _as_plain_lines([*texts, *entries, *self.remarks])
        text_layout.add_legend(self, entries, self.remarks)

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
            # PNG comes first, since the layout has just measured the text for that renderer.
            for suffix in sorted(formats, key=lambda suffix: suffix != "png"):
                metadata = {"Description": self.words} if suffix == "png" else _METADATA.get(suffix)
                self.savefig(file := io.BytesIO(), format=suffix, metadata=metadata)
                files[suffix] = file.getvalue()
            self.set_layout_engine(engine)
        return files

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Show the figure in a notebook, which does so for a plain Figure only once pyplot is in use."""
        pixels = round(_NOTEBOOK_PIXELS_PER_INCH * self.get_figwidth())
        return self.rendered(["png"])["png"], {"width": pixels}


def _add_entry(entries: dict[str, list[Artist]], text: str, handle: Line2D | Patch) -> None:
    handles = entries.setdefault(text, [])
    if text_layout.colour_of(handle) not in map(text_layout.colour_of, handles):
        handles.append(handle)


def _as_plain_lines(texts: Iterable[str]) -> str:
    """Each distinct text on a line. The space in "\\Delta S" only ends the command, so it is dropped."""
    lines = (plain(re.sub(r"\\Delta (?=\w)", "Δ", text)) for text in texts if text)
    return "\n".join(sorted(set(lines)))


def _missing_letters(texts: Iterable[str]) -> list[str]:
    """The code points that the style's fonts lack, for which Matplotlib draws a box or a dummy symbol.

    Plain text may use every font of the family's list. Text with mathematics has the first, and then STIX.
    """
    missing = set()
    for text in set(texts):
        if text.isascii():
            continue
        families = FontProperties().get_family()
        lists = (
            [families, ["STIXGeneral"]] if is_math_text(text) else [families, *([one] for one in families)]
        )
        fonts = []
        for one in lists:
            with suppress(ValueError):  # a list may name fonts that this machine lacks
                fonts.append(get_font(findfont(FontProperties(family=one), fallback_to_default=False)))
        codes = {ord(letter) for letter in text if letter.isprintable()}
        missing |= {code for code in codes if not any(font.get_char_index(code) for font in fonts)}
    return [f"U+{code:04X}" for code in sorted(missing)]


def _letters(count: int) -> list[str]:
    letters = [a + b for a in ("", *string.ascii_lowercase) for b in string.ascii_lowercase]
    return [f"({letter})" for letter in letters[:count]] if count > 1 else [""] * count


def figure_of(ax: Axes) -> StyledFigure:
    assert isinstance(ax.figure, StyledFigure)
    return ax.figure
