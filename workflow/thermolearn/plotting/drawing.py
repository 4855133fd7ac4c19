"""Declare a function as a figure: the pipeline can then draw it, and `tl.plot` offers it under its name."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import xarray as xr

from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.style import Style
from thermolearn.plotting.theme import styled
from thermolearn.plotting.view import missing_selections, selected


class TableWith:
    """Recognises a table that has these variables and coordinates, and lacks those in `without`."""

    def __init__(self, *names: str, without: tuple[str, ...] = ()) -> None:
        self.names, self.without = names, without

    def __str__(self) -> str:
        present = ", ".join(self.names)
        return f"{present} and without {', '.join(self.without)}" if self.without else present

    def fits(self, table: xr.Dataset) -> bool:
        return all(name in table.variables for name in self.names) and not any(
            name in table.variables for name in self.without
        )

    def normalised(self, table: xr.Dataset) -> xr.Dataset:
        """Bring a table into a study's form: the named coordinates are dimensions, and all are sorted."""
        for name in self.names:
            if name in table.coords and not table[name].ndim:
                table = table.expand_dims(name)
        for dim, index in table.indexes.items():
            if not index.is_unique:
                table = table.drop_duplicates(dim)
            if index.dtype.kind in "if" and not index.is_monotonic_increasing:
                table = table.sortby(dim)
        return table


@dataclass(frozen=True)
class Drawing:
    """A figure's function and the `tables` that it takes, in order. All but the first may be optional."""

    function: Callable[..., StyledFigure]
    tables: Mapping[str, TableWith]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def arguments(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    def __call__(
        self,
        *tables: xr.Dataset | None,
        style: Style | None = None,
        select: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> StyledFigure:
        """Draw the figure. It ignores any part of the view that does not apply to it."""
        given = [
            None if table is None else pattern.normalised(table)
            for table, pattern in zip(tables, self.tables.values(), strict=False)
        ]
        axes = set(given[0].dims) if given and given[0] is not None else set()
        missing = missing_selections(given[0], select) if select and given and given[0] is not None else []
        if select:  # the other tables are matched to the first one later, and may keep a finer grid
            rest = {dim: values for dim, values in select.items() if dim not in axes}
            given = [
                one if one is None else selected(one, rest if i else select) for i, one in enumerate(given)
            ]
        for choice in ("x", "curves"):
            if choice not in self.arguments or options.get(choice) not in axes:
                options.pop(choice, None)
        if "measure" not in self.arguments:
            options.pop("measure", None)
        with styled(style or Style()):
            figure = self.function(*given, **options)
            figure.remarks += missing
            figure.finish()
        return figure


def drawing(**tables: TableWith) -> Callable[[Callable[..., StyledFigure]], Drawing]:
    """Declare a figure. Each keyword names an argument of the function, as a study names that table."""
    return lambda function: Drawing(function, tables)
