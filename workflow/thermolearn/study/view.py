"""Choose what part of a grid a figure shows, and say so in words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from thermolearn.core.parameter import Parameter
from thermolearn.plotting.words import label, number, plain

MOST_CURVES = 5


def spaced(values: Sequence[Any], most: int) -> list[Any]:
    """At most that many values, evenly spread by position, both ends included."""
    count = min(most, len(values))
    return [values[round(i * (len(values) - 1) / max(count - 1, 1))] for i in range(count)]


def setting(parameter: Parameter, values: Sequence[Any]) -> str:
    name, words = plain(label(parameter)), [number(value) for value in values]
    if len(values) > MOST_CURVES:
        return f"{name} from {words[0]} to {words[-1]} ({len(values)} values)"
    return f"{name} = {', '.join(words)}"


@dataclass(frozen=True)
class View:
    """`x` runs along the horizontal axis and `series` over the curves; `select` narrows all but x."""

    x: str | None
    series: str | None
    select: Mapping[str, Any]
    shown: Mapping[str, Sequence[Any]]

    def words(self, parameters: Iterable[Parameter]) -> str:
        """The values shown, for a caption. What is not among `parameters` is a formula's own."""
        declared = {parameter.name: parameter for parameter in parameters}
        return "; ".join(setting(declared.get(n, Parameter(n, n)), v) for n, v in self.shown.items())

    @property
    def options(self) -> dict[str, Any]:
        return {"x": self.x, "series": self.series, "select": self.select}


def view(
    axes: Mapping[str, Any],
    x: str | None = None,
    *,
    curves: int | None = MOST_CURVES,
    with_series: bool = True,
) -> View:
    """The longest axis is x unless one is named, and the next longest gives the series.

    `axes` holds a tuple for each dimension. The others are fixed at their middle value. Ties go to the
    axis that is listed first. `curves=None` keeps the whole series, as a map needs.
    """
    dimensions = {name: values for name, values in axes.items() if isinstance(values, tuple)}
    ranked = sorted((n for n in dimensions if len(dimensions[n]) > 1 and n != x), key=lambda n: -len(axes[n]))
    x = x or (ranked.pop(0) if ranked else None)
    series = ranked[0] if ranked and with_series else None
    select: dict[str, Any] = {n: v[(len(v) - 1) // 2] for n, v in dimensions.items() if n not in (x, series)}
    if series and curves:
        select[series] = spaced(dimensions[series], curves)
    shown = {name: select.get(name, values) for name, values in axes.items()}
    return View(x, series, select, {n: v if isinstance(v, list | tuple) else [v] for n, v in shown.items()})
