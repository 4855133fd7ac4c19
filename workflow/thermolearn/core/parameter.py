"""A parameter's allowed values, and the axis that one or several of them make.

The library and the config check their input through the same declarations.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion

# A result is held in memory whole, at about 100 bytes for each cell and time.
MAX_POINTS = 100_000  # on one axis
MAX_CELLS = 5_000_000
MAX_VALUES = 50_000_000  # cells × times
# The coordinate that marks cells which repeat others, because an algorithm lacks another's parameter.
COPY = "is_copy"


def rounded(value: float) -> float:
    """The value at which a cell is computed: 12 significant digits, and no negative zero.

    Values that differ only by rounding errors, such as 0.1 + 0.2 and 0.3, thus name the same cell.
    """
    return float(f"{value:.12g}") + 0.0


def is_sequence(value: object) -> bool:
    if hasattr(value, "ndim"):
        return bool(value.ndim)
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def number(name: str, value: Any) -> float:
    """Read a number, also one that arrives as text such as '1e-3' or '10_000'."""
    if value is None:
        raise InputError(f"{name} has no value. Write a number such as 0.5 or 1e-3.")
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[\d.]*\d,\d[\d,.eE+-]*\s*", value):
        raise InputError(
            f"{name} = {shown(value)} has a comma. Write decimals with a point (0.5), "
            "thousands without a separator (10000), and several values as a list ([1, 2])."
        )
    if isinstance(value, str | Real) and not isinstance(value, bool):
        try:
            return float(value.replace("−", "-") if isinstance(value, str) else value)
        except OverflowError:
            return math.inf
        except ValueError:
            pass
    raise InputError(f"{name} = {shown(value)} is not a number. Write one such as 0.5 or 1e-3.")


@dataclass(frozen=True)
class Axis:
    """The values of one parameter, and the dimensions over which they lie.

    `values` runs over the product of `coords` in C order. There is one dimension as a rule, and
    more for algorithms whose own parameters vary. A `scalar` axis drops its first dimension, and a
    scalar at its default has none, which leaves the name free for a formula's parameter.
    `attrs` add to those of each dimension's coordinate. `own` names, for each label of the first
    dimension, the further ones on which its values depend.
    """

    values: tuple[Any, ...]
    coords: Mapping[str, tuple[Any, ...]]
    scalar: bool = False
    attrs: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    own: Mapping[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Parameter:
    """A real parameter within [low, high], or (low, high] if `above`; with `or_zero` it may also be 0.

    This is its one declaration: its check, its config key, its rows in the schema and the reference, its
    entry in a docstring and its label on an axis all follow. At its `default` it stays out of cells' names
    and seeds. Figures call it `short_name` and `symbol` (mathtext). `description` is a sentence for the
    reference and `help()`, where the long name does not say enough.
    """

    name: str
    long_name: str
    units: str = "1"
    low: float = 0.0
    high: float = 1e12
    above: bool = False
    default: Any = None
    _: KW_ONLY
    or_zero: bool = False
    short_name: str = ""
    symbol: str = ""
    description: str = ""

    @property
    def meaning(self) -> str:
        return self.description or f"The {self.long_name}."

    def check(self, value: Any) -> Any:
        """One value in its canonical form, or an InputError."""
        x = number(self.name, value)
        inside = self.low <= x <= self.high and not (self.above and x == self.low)
        if not (inside or (self.or_zero and x == 0)):
            raise InputError(f"{self.name} = {shown(value)} is out of range. Use {self.allowed()}.")
        return rounded(x)

    def allowed(self) -> str:
        if self.above:
            return f"a number above {self.low:g} and up to {self.high:g}"
        return f"{'0, or ' * self.or_zero}a number from {self.low:g} to {self.high:g}"

    def label(self, given: Any) -> Any:
        """The coordinate of a value: the caller's own number, so that `.sel` finds it."""
        return number(self.name, given)

    def listed(self, given: Any) -> list[Any]:
        """A scalar or a sequence as a list that is neither empty nor too long."""
        if not is_sequence(given):
            return [given]
        items = [item for item, _ in zip(given, range(MAX_POINTS + 1), strict=False)]
        if not items:
            raise InputError(f"{self.name} = [] is empty. Give at least one value.")
        if len(items) > MAX_POINTS:
            raise InputError(f"{self.name} has more than {MAX_POINTS:,} values. Use fewer.")
        return items

    def axis(self, given: Any) -> Axis:
        items = self.listed(given)
        values = tuple(self.check(item) for item in items)
        scalar = not is_sequence(given)
        unused = scalar and values[0] == self.default
        return Axis(values, {} if unused else {self.name: tuple(map(self.label, items))}, scalar)

    def is_set_in(self, dataset: Any) -> bool:
        """Whether a result has it as a coordinate, and not a formula's parameter of the same name."""
        return self.name in dataset.coords and dataset[self.name].attrs.get("long_name") == self.long_name

    @property
    def attrs(self) -> dict[str, str]:
        """What a coordinate records of its parameter. Figures take their labels from it."""
        names = {"short_name": self.short_name, "symbol": self.symbol}
        return {"long_name": self.long_name, "units": self.units} | {k: v for k, v in names.items() if v}


@dataclass(frozen=True)
class Count(Parameter):
    """A whole number; 1e4 counts as one."""

    def check(self, value: Any) -> int:
        x = number(self.name, value)
        if not (self.low <= x <= self.high and x.is_integer()):
            raise InputError(f"{self.name} = {shown(value)} cannot be used. Use {self.allowed()}.")
        return int(value) if isinstance(value, Integral) else int(x)

    def allowed(self) -> str:
        return f"a whole number from {self.low:,.0f} to {self.high:,.0f}"

    def label(self, given: Any) -> int:
        return self.check(given)


@dataclass(frozen=True)
class Automatic(Parameter):
    """A number that follows from other parameters if it is None. Its `default` is a word for that."""

    def check(self, value: Any) -> Any:
        is_unset = value is None or (isinstance(value, str) and value == self.default)
        return self.default if is_unset else super().check(value)

    def label(self, given: Any) -> Any:
        return self.default if self.check(given) == self.default else super().label(given)

    def axis(self, given: Any) -> Axis:
        axis = super().axis(given)
        if self.default in axis.values and len(set(axis.values)) > 1:
            raise InputError(f"{self.name} lists {self.default} among numbers. Write each value as a number.")
        return axis


@dataclass(frozen=True)
class Choice(Parameter):
    """One of a few words, in any case."""

    choices: tuple[str, ...] = ()

    def check(self, value: Any) -> str:
        word = value.strip().lower() if isinstance(value, str) else None
        if word is None or word not in self.choices:
            raise InputError(f"{self.name} = {shown(value)} is unknown. {suggestion(value, self.choices)}")
        return word

    def allowed(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def label(self, given: Any) -> str:
        return self.check(given)


def declared_names(declared: Iterable[str]) -> list[str]:
    """The names in a declaration of outputs: a list, or variables by name with their inner dimensions."""
    variables = declared.values() if isinstance(declared, Mapping) else ()
    return [*declared, *(dim for variable in variables for dim in variable.dims)]


def check_names(axes: Mapping[Parameter, Axis], *outputs: Iterable[str]) -> None:
    """Refuse a formula's parameter whose dimension would share its name with another part of the result.

    Only a parameter with a list of values becomes a dimension. `outputs` declare the result's other names.
    """
    names = [COPY, *(name for declared in outputs for name in declared_names(declared))]
    taken = dict.fromkeys(names, "an output or a dimension")
    taken |= {parameter.name: "a parameter that is set" for parameter, axis in axes.items() if axis.coords}
    for axis in axes.values():
        for name in list(axis.coords)[1:]:
            if name in taken:
                raise InputError(
                    f"the formula's parameter {name!r} has the name of {taken[name]}. Rename the formula's."
                )


def check_size(lengths: Mapping[str, int], values_per_cell: int = 1) -> None:
    """Refuse a grid too large to hold, before anything is allocated."""
    cells = math.prod(lengths.values())
    grid = " × ".join(f"{length:,} {name}" for name, length in lengths.items() if length > 1)
    if cells > MAX_CELLS:
        raise InputError(f"{grid} make {cells:,} cells; the limit is {MAX_CELLS:,}. Use fewer points.")
    if cells * values_per_cell > MAX_VALUES:
        raise InputError(
            f"{grid} with {values_per_cell:,} times each make {cells * values_per_cell:,} values; "
            f"the limit is {MAX_VALUES:,}. Use fewer points or times."
        )


def flag(name: str, value: Any) -> bool:
    """Read an argument that must be True or False."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} = {shown(value)} is not a switch. Use True or False.")
    return bool(value)
