"""The style that a user chooses for figures, checked alike for the config and for `tl.plot`.

Matplotlib and seaborn are slow to import, so a check imports them only if it has a value to look up there.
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
_RESERVED_RC = {
    "backend": "Use formats.",
    "savefig.format": "Use formats.",
    "figure.figsize": "Use width.",
    "figure.autolayout": "Remove it: figures lay themselves out.",
    "figure.constrained_layout.use": "Remove it: figures lay themselves out.",
    "text.usetex": "For TeX's letters use mathtext.fontset: cm.",
}
# The settings that name fonts.
_FONT_RC = {
    f"font.{kind}" for kind in ("family", "serif", "sans-serif", "monospace", "cursive", "fantasy")
} | {f"mathtext.{kind}" for kind in ("rm", "it", "bf", "bfit", "sf", "tt", "cal")}


@dataclass(frozen=True)
class Style:
    width: float | None = None
    font_size: float = 8.0
    formats: tuple[str, ...] = ("pdf", "png")
    cmap: str = "viridis"
    rc: Mapping[str, Any] = field(default_factory=dict)

    def updated(self, given: Mapping[str, Any]) -> "Style":
        """Return this style with the given keys, already checked, replaced. The settings in `rc` add up."""
        return Style(**{**vars(self), **given, "rc": {**self.rc, **given.get("rc", {})}})


def check_formats(given: Any) -> tuple[str, ...]:
    return tuple(sorted(set(FORMAT.axis(given).values)))


def check_cmap(given: Any) -> str:
    from matplotlib import colormaps

    if isinstance(given, str) and given not in colormaps:
        import seaborn  # noqa: F401  # This registers seaborn's own colour maps, such as rocket.
    if not isinstance(given, str) or given not in colormaps:
        names = [name for name in colormaps if not name.endswith("_r")]
        raise InputError(f"cmap = {shown(given)} is unknown. {_nearest(given, names, 'viridis')}")
    return given


def check_rc(given: Any) -> dict[str, Any]:
    from matplotlib import RcParams

    if not isinstance(given, Mapping):
        raise InputError(f"rc = {shown(given)} cannot be used. Write, say, {{font.family: serif}}.")
    for name, value in given.items():
        if name in _RESERVED_RC:
            raise InputError(f"rc: {name} cannot be set. {_RESERVED_RC[name]}")
        if name not in RcParams.validate:
            remedy = _nearest(name, list(RcParams.validate), "font.family")
            raise InputError(f"rc: {shown(name)} is no Matplotlib setting. {remedy}")
        try:
            RcParams.validate[name](value)
        except (ValueError, TypeError) as error:
            raise InputError(f"rc: {name} = {shown(value)} cannot be used ({error}). Change it.") from None
    for name in _FONT_RC.intersection(given):
        _check_font(name, given)
    return dict(given)


def _check_font(name: str, rc: Mapping[str, Any]) -> None:
    """Matplotlib would replace a missing font by its own. Of a list of fonts, one must be installed."""
    from matplotlib import RcParams, rc_context, rcParamsDefault
    from matplotlib.font_manager import FontProperties, findfont, get_font_names

    wanted = RcParams.validate[name](rc[name])
    font = FontProperties(wanted) if name.startswith("mathtext.") else FontProperties(family=wanted)
    defaults: Any = rcParamsDefault
    lists: Any = {key: rc.get(key, defaults[key]) for key in _FONT_RC}  # they say what "serif" stands for
    try:
        with rc_context(lists):
            findfont(font, fallback_to_default=False, rebuild_if_missing=False)
    except ValueError:
        remedy = _nearest(", ".join(font.get_family()), get_font_names(), "DejaVu Serif")
        raise InputError(
            f"rc: {name} = {shown(rc[name])} is no font that Matplotlib has found on this machine. {remedy}"
        ) from None


def _nearest(given: Any, names: list[str], example: str) -> str:
    """Suggest one name, since there are too many to list."""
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
    """A label must be one line of text, with any mathematics between dollar signs."""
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
