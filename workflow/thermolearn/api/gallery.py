"""The functions of `tl.plot`: one for each figure of the registered models, drawn from a user's data."""

import json
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import xarray as xr

from thermolearn.api.figure_help import figure_help
from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.signature import check_keywords
from thermolearn.learning.measures import MEASURE
from thermolearn.models import MODELS
from thermolearn.pipeline.store.migration import migrated
from thermolearn.plotting.drawing import Drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.style import CHECKS, check_colour, check_label, check_style
from thermolearn.plotting.view import check_choice

Tables = xr.Dataset | Mapping[str, xr.Dataset]


def _modules(name: str) -> Iterator[ModuleType]:
    module = import_module(name)
    yield module
    for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
        yield from _modules(inner.name)


@cache
def drawings() -> dict[str, list[Drawing]]:
    """Each `@drawing` in a model's `figures`, by name. Several models may use one name."""
    found: dict[str, list[Drawing]] = {}
    for model in (model for model in MODELS if find_spec(f"{model}.figures")):
        for module in _modules(f"{model}.figures"):
            for one in vars(module).values():
                if isinstance(one, Drawing) and one.function.__module__ == module.__name__:
                    found.setdefault(one.name, []).append(one)
    return found


def public(name: str) -> Callable[..., StyledFigure]:
    """The function `tl.plot.<name>`."""
    if name.startswith("_") or name not in drawings():
        hint = "" if name.startswith("_") else f" {suggestion(name, drawings())}"
        raise AttributeError(f"there is no figure {name!r}.{hint}")

    def draw(
        *data: Tables,
        x: str | None = None,
        curves: str | None = None,
        select: Mapping[str, Any] | None = None,
        measure: str | None = None,
        labels: Mapping[str, str] | None = None,
        colours: Mapping[str, str] | None = None,
        style: Mapping[str, Any] | None = None,
        **keys: float | str | Sequence[str] | Mapping[str, Any],
    ) -> StyledFigure:
        check_keywords(name, keys, [*(draw.__kwdefaults__ or ()), *CHECKS])
        checked = check_style({**(style or {}), **keys})
        drawing, tables = _fitting(name, _by_name(data))
        axes = {
            str(dim): table[dim].values.tolist()
            for table in reversed(tables)
            if table
            for dim in table.indexes
        }
        choices = {"x": x, "curves": curves, "measure": None if measure is None else MEASURE.check(measure)}
        choice = {key: value for key, value in choices.items() if value is not None}
        for key in choice.keys() - drawing.arguments.keys():
            raise InputError(f"{name} leaves no choice of {key}. Remove {key} = {shown(choice[key])}.")
        check_choice(axes, x, curves, select or {})
        _check_names(tables, labels or {}, colours or {})
        tables = [table and _relabelled(table, labels or {}, colours or {}) for table in tables]
        return drawing(*tables, style=checked, select=select, **choice)

    draw.__name__ = draw.__qualname__ = name
    draw.__doc__ = figure_help(drawings()[name])
    return draw


def _by_name(data: Sequence[Tables]) -> dict[str, xr.Dataset]:
    """All given tables by name. A lone Dataset is named by its position among the arguments."""
    tables: dict[str, xr.Dataset] = {}
    for place, given in enumerate(data):
        named = {str(place): given} if isinstance(given, xr.Dataset) else given
        if not isinstance(named, Mapping) or not all(isinstance(one, xr.Dataset) for one in named.values()):
            raise InputError(
                f"data of the type {type(given).__name__} cannot be drawn. Pass a whole Dataset, or one "
                "study's tables by name."
            )
        tables |= {name: migrated(table) for name, table in named.items()}
    return tables


def _fitting(name: str, tables: Mapping[str, xr.Dataset]) -> tuple[Drawing, list[xr.Dataset | None]]:
    """The figure of that name whose first table is among these, and a table for each of its arguments."""
    for drawing in drawings()[name]:
        spare = [table for key, table in tables.items() if key not in drawing.tables]
        found: list[xr.Dataset | None] = []
        for argument, holds in drawing.tables.items():
            candidates = [*([tables[argument]] if argument in tables else []), *spare]
            found.append(next(filter(holds.fits, candidates), None))
            spare = [table for table in spare if table is not found[-1]]
        if not found or found[0] is not None:
            return drawing, found
    needs = [next(iter(one.tables.items())) for one in drawings()[name]]
    wanted = "; or ".join(f"{table}, with {holds}" for table, holds in needs)
    raise InputError(f"{name} cannot be drawn from these data. Pass a table like {wanted}.")


def _check_names(
    tables: Sequence[xr.Dataset | None], labels: Mapping[str, str], colours: Mapping[str, str]
) -> None:
    present = [table for table in tables if table]
    algorithms = {
        str(name) for table in present if "algorithm" in table.coords for name in table.algorithm.values.flat
    }
    coordinates = {str(name) for table in present for name in table.coords}
    for key, given, known in (("labels", labels, algorithms | coordinates), ("colours", colours, algorithms)):
        for name in given.keys() - known:
            raise InputError(f"{key}: {shown(name)} is not in the data. {suggestion(name, sorted(known))}")


def _relabelled(table: xr.Dataset, labels: Mapping[str, str], colours: Mapping[str, str]) -> xr.Dataset:
    """A copy of the table, with the caller's labels and colours among its coordinates' attributes."""
    table = table.copy()
    for name, coordinate in table.coords.variables.items():
        attrs = dict(coordinate.attrs)
        if name == "algorithm":
            for key, given, check in (("labels", labels, check_label), ("colours", colours, check_colour)):
                merged = json.loads(attrs.get(key, "{}")) | given
                attrs[key] = json.dumps({algorithm: check(value) for algorithm, value in merged.items()})
        elif name in labels or "label" in attrs:
            attrs["label"] = check_label(labels.get(str(name), attrs.get("label")))
        coordinate.attrs = attrs
    return table
