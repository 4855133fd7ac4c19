"""The style that a user chooses for figures, checked alike for the config and for `tl.plot`.

Matplotlib is slow to import, so each check imports it only once there is something to check.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import Choice, Parameter

WIDTH = Parameter(
    "width",
    "width of a figure",
    "inch",
    low=2,
    high=30,
    description="The width in inches. If left out: 7, or 4.5 for a single panel.",
)
FONT_SIZE = Parameter("font_size", "size of all text, in points", "pt", low=4, high=40)
FORMAT = Choice("formats", "format of the files", choices=("pdf", "png", "svg"))

# Matplotlib settings that would undo the layout, and what to use instead.
_TAKEN = {
    "backend": "Use formats.",
    "savefig.format": "Use formats.",
    "figure.figsize": "Use width.",
    "figure.autolayout": "Remove it: figures lay themselves out.",
    "figure.constrained_layout.use": "Remove it: figures lay themselves out.",
    "text.usetex": "For TeX's letters use mathtext.fontset: cm.",
}


@dataclass(frozen=True)
class Style:
    width: float | None = None
    font_size: float = 8.0
    formats: tuple[str, ...] = ("pdf", "png")
    cmap: str = "viridis"
    rc: Mapping[str, Any] = field(default_factory=dict)

    def updated(self, given: Mapping[str, Any]) -> "Style":
        """With these checked keys in place of its own. The settings in `rc` add up."""
        return Style(**{**vars(self), **given, "rc": {**self.rc, **given.get("rc", {})}})


def check_formats(given: Any) -> tuple[str, ...]:
    return tuple(sorted(set(FORMAT.axis(given).values)))


def check_cmap(given: Any) -> str:
    from matplotlib import colormaps

    if not isinstance(given, str) or given not in colormaps:
        names = [name for name in colormaps if not name.endswith("_r")]
        raise InputError(f"cmap = {shown(given)} is unknown. {_nearest(given, names, 'viridis')}")
    return given


def check_rc(given: Any) -> dict[str, Any]:
    from matplotlib import RcParams

    if not isinstance(given, Mapping):
        raise InputError(f"rc = {shown(given)} cannot be used. Write, say, {{font.family: serif}}.")
    for name, value in given.items():
        if name in _TAKEN:
            raise InputError(f"rc: {name} cannot be set. {_TAKEN[name]}")
        if name not in RcParams.validate:
            remedy = _nearest(name, list(RcParams.validate), "font.family")
            raise InputError(f"rc: {shown(name)} is no Matplotlib setting. {remedy}")
        try:
            RcParams.validate[name](value)
        except (ValueError, TypeError) as error:
            raise InputError(f"rc: {name} = {shown(value)} cannot be used ({error}). Change it.") from None
    return dict(given)


def _nearest(given: Any, names: list[str], example: str) -> str:
    """A suggestion that does not list hundreds of names."""
    close = get_close_matches(str(given), names, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of Matplotlib's, such as {example}."


CHECKS = {
    "width": WIDTH.check,
    "font_size": FONT_SIZE.check,
    "formats": check_formats,
    "cmap": check_cmap,
    "rc": check_rc,
}


def check_style(given: Mapping[str, Any]) -> Style:
    for name in given:
        if name not in CHECKS:
            raise InputError(f"unknown key {shown(name)}. {suggestion(name, CHECKS)}")
    return Style().updated({name: CHECKS[name](value) for name, value in given.items() if value is not None})


def check_colour(given: Any) -> str:
    from matplotlib.colors import is_color_like

    if not isinstance(given, str) or not is_color_like(given):
        raise InputError(f"colour = {shown(given)} is unknown. Write, say, tab:red or '#d62728', in quotes.")
    return given


def check_label(given: Any) -> str:
    """One line of text, with mathematics between dollar signs."""
    if not isinstance(given, str) or not given.strip() or not given.isprintable():
        raise InputError(
            f"label = {shown(given)} is not a line of text. In YAML put it in single quotes, such as "
            "'$\\kappa = 1$'; in Python use a raw string."
        )
    if "$" in given:
        from matplotlib.cbook import is_math_text
        from matplotlib.mathtext import MathTextParser

        try:
            if is_math_text(given):
                MathTextParser("path").parse(given)
        except ValueError as error:
            reason = str(error).strip().splitlines()[-1].partition(": ")[2].partition(", found")[0]
            raise InputError(
                f"label = {shown(given)} cannot be typeset ({reason}). Use Matplotlib's mathtext."
            ) from None
    return given
