"""The labels of axes, legends and captions. A parameter's label comes from its declaration's `attrs`."""

import json
import re
import unicodedata
from collections.abc import Mapping
from numbers import Integral
from typing import Any, Protocol

from thermolearn.learning import statuses
from thermolearn.learning.measures import Measure

# The labels of outputs that several models draw.
QUANTITIES = {
    "Q": "mean square weight $Q$",
    "R": "overlap $R$",
    "rho": r"normalised overlap $\rho$",
    "error": r"generalisation error $\epsilon$",
    "efficiency": r"true efficiency $\tilde\eta$",
    "efficiency_closure": r"closure efficiency $\tilde\eta$",
    "path_efficiency": "path efficiency",
    "excess_heat": r"true excess heat $Q_\mathrm{ex}$ ($k_BT$)",
    "excess_heat_closure": r"closure excess heat $Q_\mathrm{ex}$ ($k_BT$)",
    "path_cost": "path cost (nats)",
    "heat_rate": "total heat rate over $N$ ($k_BT$)",
    "tracking_efficiency": "tracking efficiency",
}
# How a legend puts the statuses whose own name is too terse.
_STATUSES = {
    statuses.COARSE: "time step too long",
    statuses.RUNAWAY: "weights run away",
    statuses.SINGULAR: "force is singular",
    statuses.UNCONFINED: "weight is not confined",
    statuses.UNRESOLVED: "value is not resolved",
}
_ALGORITHMS = {"hebbian": "Hebbian", "perceptron": "Perceptron", "adatron": "AdaTron"}
_ACCENTS = {"tilde": "\N{COMBINING TILDE}", "hat": "\N{COMBINING CIRCUMFLEX ACCENT}"}


class Named(Protocol):
    """A `Parameter`, or a table's coordinate."""

    @property
    def name(self) -> Any: ...
    @property
    def attrs(self) -> Mapping[Any, Any]: ...


def literal(text: object) -> str:
    """Escape a user's text, so that it is not read as mathtext."""
    return str(text).replace("$", r"\$")


def label(named: Named) -> str:
    """The name and the symbol of a parameter, for an axis."""
    if given := named.attrs.get("label"):
        return given
    name = named.attrs.get("short_name") or literal(named.attrs.get("long_name", named.name))
    return f"{name} {named.attrs.get('symbol', '')}".strip()


def symbol(named: Named) -> str:
    """The symbol of a parameter. If the user gave a label, such as "margin $b$", it is that label's end."""
    if given := named.attrs.get("label"):
        return last[0] if (last := re.search(r"\$[^$]+\$$", given)) else given
    return named.attrs.get("symbol") or literal(named.name)


def efficiency(measure: Measure) -> str:
    return QUANTITIES[measure.efficiency]


def cost(measure: Measure) -> str:
    """The label of the efficiency's denominator, the entropy change plus the heat."""
    return f"{measure.adjective} cost (nats)"


def algorithm_labels(algorithms: Any) -> dict[str, str]:
    """The label of each algorithm in a table's coordinate `algorithm`, by name."""
    given = _ALGORITHMS | json.loads(algorithms.attrs.get("labels", "{}"))
    return {str(name): given.get(name) or literal(name) for name in algorithms.values.flat}


def status(word: str) -> str:
    """A status as a legend prints it."""
    return _STATUSES.get(word, word.replace("_", " "))


def number(value: Any, digits: int = 4) -> str:
    if isinstance(value, str):
        return literal(value)
    return (f"{value:,}" if isinstance(value, Integral) else f"{value:.{digits}g}").replace("-", "−")


def equals(coordinate: Any) -> str:
    """A scalar coordinate as "symbol = value"."""
    return f"{symbol(coordinate)} = {number(coordinate.item())}"


def plain(text: str) -> str:
    """Convert mathtext to plain text for a caption or a web page, with Unicode's Greek and accents."""

    def letter(command: re.Match[str]) -> str:
        name = command[1].removeprefix("var").replace("ambda", "amda")  # Unicode's spelling
        try:
            return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name}")
        except KeyError:
            return command[0]

    text = re.sub(r"\\([A-Za-z]+)", letter, text)
    text = re.sub(r"\\(tilde|hat)[ {]*(.)", lambda accent: accent[2] + _ACCENTS[accent[1]], text)
    return re.sub(r"\\math[a-z]+|(?<!\\)[${}]|\\", "", text)
