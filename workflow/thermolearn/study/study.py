"""The base of every kind of study."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, model_validator

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import Parameter, check_size
from thermolearn.study.fields import as_tuple
from thermolearn.study.records import Derived, Figure, Stage, Table

_SPELLINGS = {"ν": "nu", "ν̃": "nu", "α": "alpha", "N": "n", "algorithm": "algorithms"}


class Section(BaseModel):
    """A mapping in the config. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise InputError(f"{shown(given)} is not a set of keys. Use: {', '.join(cls.model_fields)}.")
        known: dict[str, Any] = {}
        for written, value in given.items():
            key = written if written in cls.model_fields else _SPELLINGS.get(written, written)
            if key not in cls.model_fields:
                raise InputError(f"unknown key {shown(written)}. {suggestion(written, cls.model_fields)}")
            if key in known:
                raise InputError(f"the key {key!r} is given twice, in two spellings. Remove one.")
            if value is None:
                raise InputError(f"{key} has no value. Give it one, or remove the key.")
            known[key] = value
        return known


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

    _seed: int = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._seed = context["seed"]

    @property
    def seed(self) -> int:
        """The config's seed."""
        return self._seed

    @model_validator(mode="before")
    @classmethod
    def _one_figure(cls, given: Any) -> Any:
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
    def input_files(self) -> Sequence[Path]:
        """The user's files that the study reads."""
        return ()

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        """The study's files. A derived table follows those that it reads."""
        return ()

    @property
    def tables_of_cells(self) -> list[Table]:
        return [table for table in self.tables if isinstance(table, Table)]

    def fitting_figures(self) -> Sequence[Figure]:
        """Every figure that suits this study's axes."""
        raise NotImplementedError

    @cached_property
    def chosen_figures(self) -> list[Figure]:
        """Those that the key `figures` names, or all that fit."""
        fitting = {figure.name: figure for figure in self.fitting_figures()}
        chosen = list(fitting if self.figures is None else dict.fromkeys(self.figures))
        _check_figures("figures", chosen, fitting)
        return [fitting[name] for name in chosen]

    def check_outputs(self) -> None:
        """Refuse a table that is too large to hold, and a figure that the study cannot draw."""
        for table in self.tables_of_cells:
            check_size({p.name: len(axis.values) for p, axis in table.grid.items()}, table.length)
        drawn = [figure.name for figure in self.chosen_figures]
        _check_figures("reproduces", self.reproduces, drawn)


def _check_figures(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"{key}: with these keys and axes the study draws no {shown(name)}. "
                f"Choose from: {', '.join(known) or 'none'}."
            )
