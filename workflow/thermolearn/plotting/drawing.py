"""Declare a function as a figure: the pipeline can then draw it, and `tl.plot` offers it under its name."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import xarray as xr

from thermolearn.plotting.sheet import Sheet, styled
from thermolearn.plotting.style import Style
from thermolearn.plotting.view import absent, selected


class Holds:
    """How to recognise a table: it has these variables and coordinates, and lacks those in `without`."""

    def __init__(self, *names: str, without: tuple[str, ...] = ()) -> None:
        self.names, self.without = names, without

    def __str__(self) -> str:
        return ", ".join(self.names) + f" and without {', '.join(self.without)}" * bool(self.without)

    def fits(self, table: xr.Dataset) -> bool:
        return all(name in table.variables for name in self.names) and not any(
            name in table.variables for name in self.without
        )

    def tidied(self, table: xr.Dataset) -> xr.Dataset:
        """As a study stores it: the coordinates named here are dimensions, and numbers rise along each."""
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
    """`function` takes the `tables` in their order; all but the first may be optional."""

    function: Callable[..., Sheet]
    tables: Mapping[str, Holds]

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
    ) -> Sheet:
        """A study's `x`, `curves` and `select` are for all its figures, so each takes what applies to it."""
        given = [
            None if table is None else holds.tidied(table)
            for table, holds in zip(tables, self.tables.values(), strict=False)
        ]
        axes = set(given[0].dims) if given and given[0] is not None else set()
        lacking = absent(given[0], select) if select and given and given[0] is not None else []
        if select:  # the other tables follow the first, and may be finer
            rest = {dim: values for dim, values in select.items() if dim not in axes}
            given = [
                one if one is None else selected(one, rest if i else select) for i, one in enumerate(given)
            ]
        for choice in ("x", "curves"):
            if choice not in self.arguments or options.get(choice) not in axes:
                options.pop(choice, None)
        with styled(style or Style()):
            figure = self.function(*given, **options)
            figure.remarks += lacking
            figure.finish()
        return figure


def drawing(**tables: Holds) -> Callable[[Callable[..., Sheet]], Drawing]:
    """Each keyword is an argument of the function, named as the study's table if there is one."""
    return lambda function: Drawing(function, tables)
