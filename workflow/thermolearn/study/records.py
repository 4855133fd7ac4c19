"""What a kind of study declares: stages that compute cells, tables that gather them, and figures.

Functions are named as "module:function", so that planning imports no science and no Matplotlib.
"""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any

from thermolearn.core.cache import cache_folder, read_cached, write_cached
from thermolearn.core.fingerprint import fingerprint
from thermolearn.core.keys import digest
from thermolearn.core.parameter import Axis, Parameter, declared_names


def load(reference: str) -> Any:
    """Import what "module:name" refers to."""
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)


def output_names(reference: str) -> list[str]:
    """The names in a model's declaration of outputs. They are cached, since its module is slow to import."""
    cached = cache_folder() / "output_names" / f"{fingerprint(reference)}.json"
    if not (names := read_cached(cached)):
        write_cached(cached, names := declared_names(load(reference)))
    return names


def code_of(*references: str) -> str:
    """The fingerprint of code whose words are output too, as a figure's labels and a claim's notes are."""
    return fingerprint(*sorted(set(references)))


def chain_fingerprint(functions: Sequence[str]) -> str:
    """The fingerprint of the cells that these functions compute in turn. Wording does not enter."""
    return digest([fingerprint(function, wording=False) for function in functions], 12)


def arguments(function: Callable[..., Any]) -> list[str]:
    """The names of a function's arguments."""
    return list(inspect.signature(function).parameters)


@dataclass(frozen=True)
class Stage:
    """One computation over cells, and one Snakemake rule.

    `function` is called with a list for each parameter and with the table's settings. It returns a
    dataset with those parameters as dimensions. A variable may lack some of them, and may have inner
    dimensions. Their length depends on the settings alone; or they have no coordinate, and NaN fills up
    the cells that need less than others. No cell may depend on its neighbours.

    `seconds` and `megabytes` estimate one cell's time and working memory. Their arguments name the
    parameters and settings that matter, as in `lambda n, t: 1e-10 * n * n * max(t)`.

    A stage with an `upstream` has the same parameters and settings, and also gets that stage's
    dataset as the argument `upstream`. If a study can do without the stage, `skipped_by` is the line of its
    config that says so; a run names it if the stage will take long.
    """

    name: str
    function: str
    parameters: tuple[Parameter, ...]
    seconds: Callable[..., float]
    megabytes: Callable[..., float] = lambda: 0.0
    upstream: "Stage | None" = None
    skipped_by: str = ""

    @property
    def chain(self) -> tuple["Stage", ...]:
        """The stages that lead to this one, first to last."""
        return (*self.upstream.chain, self) if self.upstream else (self,)

    @cached_property
    def fingerprint(self) -> str:
        return chain_fingerprint([stage.function for stage in self.chain])

    @property
    def defaults(self) -> dict[str, Any]:
        return {p.name: p.default for p in self.parameters if p.default is not None}


@dataclass(frozen=True)
class Table:
    """A study's file `name`.nc: one stage's cells over a grid.

    `axes` maps a parameter's name to a value or to a tuple, which makes a dimension; a parameter left
    out takes its default. `settings` are JSON values that all cells share, such as `t` and `seed`,
    or large arrays as `Data`. `joins` names earlier tables over the same grid, whose variables are added.
    Each function in `finish` then takes the gathered dataset, and returns the one to store.
    `width` is the number of entries of the largest matrix in a cell, if there is one.
    """

    name: str
    stage: Stage
    axes: Mapping[str, Any]
    settings: Mapping[str, Any] = field(default_factory=dict)
    finish: tuple[str, ...] = ()
    joins: tuple[str, ...] = ()
    width: int = 1

    @cached_property
    def grid(self) -> dict[Parameter, Axis]:
        """The axis of each of the stage's parameters, with algorithms written as their keys."""
        if unknown := set(self.axes) - {p.name for p in self.stage.parameters}:
            raise TypeError(f"the stage {self.stage.name} has no parameter {unknown.pop()}")
        axes = {p: p.axis(self.axes.get(p.name, p.default)) for p in self.stage.parameters}
        return {
            p: replace(axis, values=tuple(getattr(value, "key", value) for value in axis.values))
            for p, axis in axes.items()
        }

    @property
    def dimensions(self) -> dict[str, tuple[Any, ...]]:
        """The labels along each dimension that the grid or the times give to the table."""
        found = {
            dim: labels
            for p, axis in self.grid.items()
            for dim, labels in axis.coords.items()
            if not (axis.scalar and dim == p.name)
        }
        return found | ({"t": tuple(self.settings["t"])} if self.settings.get("t") else {})

    @property
    def size(self) -> int:
        """The number of cells."""
        return math.prod(len(axis.values) for axis in self.grid.values())

    @property
    def length(self) -> int:
        """About how many values a variable has in one cell: the length of the longest setting."""
        return max([1, *(len(v) for v in self.settings.values() if isinstance(v, list | tuple))])


@dataclass(frozen=True)
class Derived:
    """A study's file `name`.nc that is quick to make from earlier ones: `function(*tables, **options)`."""

    name: str
    function: str
    tables: tuple[str, ...]
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Figure:
    """`function` is a `@drawing`, which is called with the `tables` and `options`. The caption is plain text.

    `title` heads it in the report. `interactive` takes the same arguments as `function`, and returns maps in
    which a reader can pick a cell: a dataset over (panel, y, x). Its first variable gives the colours, but
    where `grey` is true; the others, and the word in `status`, are read out. A figure of an approximation
    names in `true_result` the study's figure that has the true values, and the report links to it.
    """

    name: str
    function: str
    tables: tuple[str, ...]
    caption: str
    options: Mapping[str, Any] = field(default_factory=dict)
    interactive: str | None = None
    title: str = ""
    true_result: str = ""
