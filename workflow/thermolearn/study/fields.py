"""Config fields: numbers, axes and algorithms as people write them, checked by the model's parameters."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

from pydantic import create_model
from pydantic_core import core_schema

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import MAX_POINTS, Choice, Count, Parameter
from thermolearn.learning.algorithm import ALGORITHM, LOOKS, NAMED, Algorithm, resolve
from thermolearn.plotting.style import check_colour, check_label

POINTS = Count("points", "number of points", low=1, high=MAX_POINTS)
SCALE = Choice("scale", "spacing of the points", choices=("linear", "log"))
MAX_NAME_BYTES = 120  # a file's name may have 255, and those of logs add to the study's
Keys = TypeVar("Keys", bound=type)

# Parts of the JSON schema.
_NUMBER = {"type": ["number", "string"]}
_RANGE = {
    "type": "object",
    "properties": {"from": _NUMBER, "to": _NUMBER, "points": _NUMBER, "scale": {"enum": list(SCALE.choices)}},
    "required": ["from", "to", "points"],
    "additionalProperties": False,
}
_UNION = {"type": "array", "items": {"anyOf": [_NUMBER, _RANGE]}, "minItems": 1}
_AXIS = {"anyOf": [_NUMBER, _UNION, _RANGE]}


@dataclass(frozen=True, eq=False)
class Checked:
    """An annotation that reads a field with `read`; `wording` and `schema` describe what it takes.

    `meaning` describes the key, unless its field has a description of its own. A key that is `optional`
    goes unmentioned at its default.
    """

    read: Callable[[Any], Any]
    wording: str
    schema: Mapping[str, Any]
    meaning: str = ""
    optional: bool = False

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.read)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {**self.schema, "description": self.meaning} if self.meaning else dict(self.schema)


def check_keys(given: Mapping[Any, Any], required: tuple[str, ...], optional: tuple[str, ...] = ()) -> None:
    for key in given:
        if key not in required + optional:
            raise InputError(f"unknown key {shown(key)}. {suggestion(key, required + optional)}")
    for key in required:
        if key not in given:
            raise InputError(f"the key {key!r} is missing. Give {', '.join(required)}.")


def _range(parameter: Parameter, given: Mapping[str, Any]) -> list[float]:
    """The values of {from, to, points, scale}, in rising order."""
    check_keys(given, ("from", "to", "points"), ("scale",))
    points, scale = POINTS.check(given["points"]), SCALE.check(given.get("scale", "linear"))
    first, last = parameter.check(given["from"]), parameter.check(given["to"])
    if scale == "log" and min(first, last) <= 0:
        raise InputError(
            f"a log range cannot reach {min(first, last):g}. Start above 0, or use scale: linear."
        )
    if points == 1 and first != last:
        raise InputError(f"points = 1 cannot span {first:g} to {last:g}. Use 2 or more, or give one number.")
    first, last = sorted((first, last))
    # i/(points − 1) is the same float on a refined range, so refining keeps every old value.
    fractions = [i / max(points - 1, 1) for i in range(points)]
    if scale == "log":
        values = [10 ** (math.log10(first) * (1 - s) + math.log10(last) * s) for s in fractions]
    else:
        values = [first * (1 - s) + last * s for s in fractions]
        if first < 0 < last:  # near 0, twelve significant digits would keep the rounding error
            values = [round(value, 12 - math.ceil(math.log10(last - first))) for value in values]
    return [round(value) for value in values] if isinstance(parameter, Count) else values


def _union(parameter: Parameter, given: Iterable[Any]) -> Iterator[Any]:
    for part in given:
        yield from _range(parameter, part) if isinstance(part, Mapping) else [part]


def read_axis(parameter: Parameter, given: Any) -> Any:
    """One checked value, or a sorted tuple of distinct ones for a range or a list of values and ranges."""
    if isinstance(given, Mapping | list | tuple) and not isinstance(parameter, Choice):
        given = _union(parameter, [given] if isinstance(given, Mapping) else given)
    checked = parameter.axis(given)
    if checked.scalar:
        return checked.values[0]
    order = parameter.choices.index if isinstance(parameter, Choice) else None
    return tuple(sorted(set(checked.values), key=order))


def one(parameter: Parameter) -> Checked:
    """A key that takes a single value."""
    return Checked(parameter.check, parameter.allowed(), _NUMBER, parameter.meaning)


def axis(parameter: Parameter) -> Checked:
    """A key that takes a value, which stays a scalar, or a list or range, which becomes a dimension."""
    return Checked(
        lambda given: read_axis(parameter, given), f"axis: {parameter.allowed()}", _AXIS, parameter.meaning
    )


def dimension(parameter: Parameter) -> Checked:
    """An axis that is a dimension even when it has one value."""
    return Checked(
        lambda given: as_tuple(read_axis(parameter, given)), axis(parameter).wording, _AXIS, parameter.meaning
    )


def optional_axes(*parameters: Parameter) -> Callable[[Keys], Keys]:
    """A class decorator that adds a key for each parameter: an axis, at its default if it is left out."""
    fields: dict[str, Any] = {
        p.name: (Annotated[Any, replace(axis(p), optional=True)], p.default) for p in parameters
    }

    def extended(keys: Any) -> Any:
        return create_model(
            keys.__name__, __base__=keys, __doc__=keys.__doc__, __module__=keys.__module__, **fields
        )

    return extended


def as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def check_name(what: str, name: Any) -> str:
    """A name that is safe as a folder and in a Snakemake pattern."""
    if isinstance(name, bool) or not isinstance(name, str | int | float):
        raise InputError(f"{what} {shown(name)} is not text. Put it in quotes.")
    name = str(name)
    for part in ("{", "}", "/", "\\", ".."):
        if part in name:
            raise InputError(f"{what} {shown(name)} contains {part!r}. Rename it.")
    if not name or name != name.strip() or name.startswith(".") or not name.isprintable():
        raise InputError(f"{what} {shown(name)} is empty, starts with '.' or has stray blanks. Rename it.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"{what} {shown(name)} is longer than {MAX_NAME_BYTES} bytes. Shorten it.")
    return name


def read_algorithm(given: Any, parameter: Parameter = ALGORITHM) -> Algorithm:
    if not isinstance(given, Mapping):
        if isinstance(given, str) and "=" in given:
            raise InputError(f"algorithm = {shown(given)} is no name. Write {{name: mine, formula: ...}}.")
        return parameter.check(given)
    has_formula = {"formula", "parameters"} & set(given)
    algorithm = _read_formula(given) if has_formula else _read_builtin(given, parameter)
    algorithm = algorithm.shown_as(**{key: given[key] for key in LOOKS if key in given})
    for label in (algorithm.label, *algorithm.parameter_labels.values()):
        if label is not None:
            check_label(label)
    if "colour" in given:  # an unquoted #d62728 is a comment, and leaves no value
        check_colour(algorithm.colour)
    return algorithm


def _read_builtin(given: Mapping[str, Any], parameter: Parameter) -> Algorithm:
    check_keys(given, ("name",), ("formula", "parameters", *LOOKS))
    try:
        return parameter.check(given["name"])
    except InputError:
        raise InputError("the key 'formula' is missing. Give name, formula.") from None


def _read_formula(given: Mapping[str, Any]) -> Algorithm:
    check_keys(given, ("name", "formula"), ("parameters", *LOOKS))
    name, parameters = check_name("the algorithm's name", given["name"]), given.get("parameters", {})
    if name[0] in "=+-@":
        raise InputError(f"the algorithm's name {name!r} would be a formula in a spreadsheet. Rename it.")
    if name.lower() in NAMED:
        raise InputError(f"the algorithm's name {name!r} belongs to a built-in one. Rename it.")
    if not isinstance(parameters, Mapping) or {"name", "formula"} & set(parameters):
        raise InputError(f"parameters = {shown(parameters)} cannot be used. Write, say, {{kappa: 0.5}}.")
    values = {str(key): read_axis(Parameter(key, key, low=-1e12), v) for key, v in parameters.items()}
    return Algorithm.from_formula(given["formula"], name, **values)


def _read_algorithms(parameter: Parameter, given: Any) -> tuple[Algorithm, ...]:
    """The named algorithms in the paper's order, then the others by name: order in the file is no change."""
    distinct = dict.fromkeys(read_algorithm(item, parameter) for item in parameter.listed(given))
    rank = {name: i for i, name in enumerate(NAMED)}
    algorithms = tuple(sorted(distinct, key=lambda one: (rank.get(one.name, len(rank)), one.name)))
    parameter.axis(algorithms)
    return algorithms


_FORMULA = {
    "type": "object",
    "properties": {
        "name": _NUMBER,
        "formula": _NUMBER,
        "parameters": {"type": "object", "additionalProperties": _AXIS},
        "label": {"type": "string"},
        "colour": {"type": "string"},
        "parameter_labels": {"type": "object", "additionalProperties": {"type": "string"}},
    },
    "required": ["name"],
    "additionalProperties": False,
}
_ALGORITHM = {"anyOf": [{"type": "string"}, _FORMULA]}


def algorithms_of(parameter: Parameter) -> Checked:
    """A key that takes the algorithms that this parameter accepts."""
    return Checked(
        lambda given: _read_algorithms(parameter, given),
        "names, or {name, formula, parameters, label, colour, parameter_labels}",
        {"anyOf": [_ALGORITHM, {"type": "array", "items": _ALGORITHM, "minItems": 1}]},
        "The learning algorithms.",
    )


Algorithms = Annotated[tuple[Algorithm, ...], algorithms_of(ALGORITHM)]
ALL_NAMED = tuple(map(resolve, NAMED))
