"""The words on figures and in captions. A parameter's come from its declaration, through `attrs`."""

import json
import re
import unicodedata
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Protocol

# Outputs that several models draw.
QUANTITIES = {
    "Q": "mean square weight $Q$",
    "R": "overlap $R$",
    "rho": r"normalised overlap $\rho$",
    "error": r"generalisation error $\epsilon$",
    "efficiency": r"efficiency $\tilde\eta$",
    "tracking_efficiency": "tracking efficiency",
}
_STATUSES = {
    "coarse": "time step too long",
    "runaway": "weights run away",
    "singular": "force is singular",
    "unconfined": "weight is not confined",
    "unresolved": "value is not resolved",
}
_ALGORITHMS = {"hebbian": "Hebbian", "perceptron": "Perceptron", "adatron": "AdaTron"}
_ACCENTS = {"tilde": "\N{COMBINING TILDE}", "hat": "\N{COMBINING CIRCUMFLEX ACCENT}"}


class Named(Protocol):
    """A `Parameter`, or a table's coordinate."""

    @property
    def name(self) -> Any: ...
    @property
    def attrs(self) -> Mapping[Any, Any]: ...


def literal(words: object) -> str:
    """A user's words as they are, and not as mathtext."""
    return str(words).replace("$", r"\$")


def label(named: Named) -> str:
    """Name and symbol, as on an axis."""
    if given := named.attrs.get("label"):
        return given
    name = named.attrs.get("short_name") or literal(named.attrs.get("long_name", named.name))
    return f"{name} {named.attrs.get('symbol', '')}".strip()


def symbol(named: Named) -> str:
    """Of a label that a user gave, such as "margin $b$", the mathematics at its end."""
    if given := named.attrs.get("label"):
        return last[0] if (last := re.search(r"\$[^$]+\$$", given)) else given
    return named.attrs.get("symbol") or literal(named.name)


def algorithm_labels(algorithms: Any) -> dict[str, str]:
    """By name, for a table's coordinate `algorithm`."""
    given = _ALGORITHMS | json.loads(algorithms.attrs.get("labels", "{}"))
    return {str(name): given.get(name) or literal(name) for name in algorithms.values.flat}


def status(word: str) -> str:
    return _STATUSES.get(word, word.replace("_", " "))


def number(value: Any) -> str:
    if isinstance(value, str):
        return literal(value)
    return (f"{value:,}" if isinstance(value, Integral) else f"{value:.4g}").replace("-", "−")


def equals(coordinate: Any) -> str:
    """A scalar coordinate, as in a legend."""
    return f"{symbol(coordinate)} = {number(coordinate.item())}"


def plain(text: str) -> str:
    """Mathtext as plain text, for a caption or a web page: Greek letters and accents become Unicode."""

    def letter(command: re.Match[str]) -> str:
        name = command[1].removeprefix("var").replace("ambda", "amda")  # Unicode's spelling
        try:
            return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name}")
        except KeyError:
            return command[0]

    text = re.sub(r"\\([A-Za-z]+)", letter, text)
    text = re.sub(r"\\(tilde|hat)[ {]*(.)", lambda accent: accent[2] + _ACCENTS[accent[1]], text)
    return re.sub(r"\\math[a-z]+|(?<!\\)[${}]|\\", "", text)
