"""The base of every kind of study."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, PrivateAttr, model_validator

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Parameter, check_names, check_size
from thermolearn.plotting.style import Style
from thermolearn.plotting.view import check_choice, listed, position
from thermolearn.study.fields import as_tuple
from thermolearn.study.records import Derived, Figure, Stage, Table, output_names
from thermolearn.study.section import Section
from thermolearn.study.view import StyleKeys, ViewKeys

_MAP_POINTS = 4  # a map with fewer points on an axis is drawn only if `figures` names it


class Study(Section):
    """One entry of the config's `studies`.

    A kind of study is a subclass. It adds its keys as fields, and says which `tables` and which
    `fitting_figures` they make.
    """

    name_of_kind: ClassVar[str]
    stages: ClassVar[tuple[Stage, ...]] = ()

    kind: str = Field(description="What the study computes.")
    description: str = Field("", description="Shown in the report, above the study's figures.")
    figures: tuple[str, ...] | None = Field(
        None, description="The figures to draw; all that fit if left out."
    )
    reproduces: dict[str, str] = Field(
        {}, description="For each figure that redraws one from a paper: which one. Others count as additions."
    )
    style: StyleKeys | None = Field(None, description="As at the top level, whose keys these replace.")
    view: ViewKeys | None = Field(None, description="Which part of the grid the figures show.")

    _seed: int = PrivateAttr()
    _style: Style = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._seed = context["seed"]
        self._style = context.get("style", Style()).updated(self.style.given if self.style else {})

    @property
    def figure_style(self) -> Style:
        """The config's style, with the study's own keys over it."""
        return self._style

    @property
    def seed(self) -> int:
        """The config's seed."""
        return self._seed

    @model_validator(mode="before")
    @classmethod
    def _single_figure_as_list(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("figures"), str):
            return {**given, "figures": [given["figures"]]}
        return given

    def axes(self, *parameters: Parameter) -> dict[str, Any]:
        """What the study gives for these parameters, by name: a value, or a tuple that makes a dimension."""
        return {p.name: getattr(self, p.name) for p in parameters}

    def values(self, parameter: Parameter) -> tuple[Any, ...]:
        """A parameter's values, also if it has just one."""
        return as_tuple(getattr(self, parameter.name))

    @property
    def remarks(self) -> Sequence[str]:
        """What a user should check, such as how a file was read. The run and the report show it."""
        return ()

    @property
    def in_effect(self) -> Mapping[str, Any]:
        """For captions: the keys that other keys or a file have decided, nested as in the config."""
        return {}

    @property
    def input_files(self) -> Sequence[Path]:
        """The user's files that the study reads."""
        return ()

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        """The study's files. A derived table follows those that it reads."""
        return ()

    @property
    def outputs(self) -> Sequence[str]:
        """Where the names in its tables are declared, each as "module:NAME", if it takes algorithms.

        They are read only if a formula's parameter is a dimension, which must not have such a name.
        """
        return ()

    @property
    def tables_of_cells(self) -> list[Table]:
        return [table for table in self.tables if isinstance(table, Table)]

    def lengths_shown(self, name: str) -> list[int]:
        """How many values a figure can show of each of this table's axes that vary; most first."""
        (table,) = (table for table in self.tables_of_cells if table.name == name)
        numeric = {dim: values for dim, values in table.dimensions.items() if not isinstance(values[0], str)}
        lengths = [len(self.shown(dim, values)) for dim, values in numeric.items()]
        return sorted((length for length in lengths if length > 1), reverse=True)

    def shown(self, name: str, values: Sequence[Any]) -> list[Any]:
        """Those values of an axis that the view leaves to the figures."""
        wanted = listed(self.view.select.get(name, ())) if self.view and values else []
        places = {position(values, value) for value in wanted}
        return [value for place, value in enumerate(values) if place in places] or list(values)

    def suits_a_map(self, name: str, figure: str) -> bool:
        """Whether the table has two axes that are long enough for a map, and the view's axes vary."""
        (table,) = (table for table in self.tables_of_cells if table.name == name)
        of_view = {self.view.x, self.view.curves} if self.view else set()
        own = [self.shown(dim, values) for dim, values in table.dimensions.items() if dim in of_view]
        least = 2 if figure in (self.figures or ()) else _MAP_POINTS
        long_axes = sum(length >= least for length in self.lengths_shown(name))
        return long_axes > 1 and all(len(values) > 1 for values in own)

    def fitting_figures(self) -> Sequence[Figure]:
        """Every figure that suits this study's axes."""
        raise NotImplementedError

    @cached_property
    def chosen_figures(self) -> list[Figure]:
        """Those that the key `figures` names, or all that fit."""
        fitting = {figure.name: figure for figure in self.fitting_figures()}
        chosen = list(fitting if self.figures is None else dict.fromkeys(self.figures))
        _check_figures("figures", chosen, fitting)
        view = self.view.given if self.view else {}
        return [replace(fitting[name], options={**view, **fitting[name].options}) for name in chosen]

    def check_outputs(self) -> None:
        """Refuse a clash of names, a table too large to hold, and a figure that the study cannot draw."""
        for table in self.tables_of_cells:
            if any(len(axis.coords) > 1 for axis in table.grid.values()):
                check_names(table.grid, *map(output_names, self.outputs))
            check_size({p.name: len(axis.values) for p, axis in table.grid.items()}, table.length)
        if self.view:
            self._check_view(self.view)
        drawn = [figure.name for figure in self.chosen_figures]
        _check_figures("reproduces", self.reproduces, drawn)

    def _check_view(self, view: ViewKeys) -> None:
        axes: dict[str, list[Any]] = {}
        for table in self.tables_of_cells:
            for name, values in table.dimensions.items():
                axes[name] = list(dict.fromkeys([*axes.get(name, ()), *values]))
        try:
            check_choice(axes, view.x, view.curves, view.select)
        except InputError as error:
            raise InputError(f"view: {error}") from None


def _check_figures(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"{key}: with these keys and axes the study draws no {shown(name)}. "
                f"Choose from: {', '.join(known) or 'none'}."
            )
