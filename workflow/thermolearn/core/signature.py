"""The keyword arguments and docstring entries of a public call, from its parameters' declarations."""

import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

from thermolearn.core.errors import InputError, suggestion
from thermolearn.core.parameter import Automatic, Choice, Parameter

if TYPE_CHECKING:
    from thermolearn.core.sweep import Variable

Numbers: TypeAlias = float | Iterable[float]  # one value, or several that become a dimension

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Key = TypeVar("_Key")


class Argument(NamedTuple):
    """The docstring entry of an argument that several calls share, and that is never a dimension."""

    name: str
    values: str
    meaning: str


class KeywordError(InputError, TypeError):
    """An unknown keyword. It is bad input, and a TypeError as in any Python call."""


def check_keywords(
    call: str, given: Iterable[str], known: Collection[str], takes_formula: bool = False
) -> None:
    for name in given:
        if name not in known:
            of_formula = " A formula's parameters go into Algorithm.from_formula." * takes_formula
            remedy = suggestion(name, known) + of_formula
            if name == "labels" and "inputs" in known:
                remedy = "Here a random teacher labels the inputs. To learn their own labels, use tl.train."
            raise KeywordError(f"{call}() got an unexpected keyword argument {name!r}. {remedy}")


def takes(
    *parameters: Parameter | Argument, gives: Mapping[str, "Variable"] | None = None
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Decorate a call that takes these parameters. Each gets an entry in the docstring, as do its outputs.

    The docstring's own sections are in NumPy's style. Its own entry for an argument replaces a declared one.

    Those that the function does not name become keyword-only arguments with their declared defaults.
    They reach the function, all of them and no others, in its `**` argument.
    """
    takes_formula = any(one.name == "algorithm" and not isinstance(one, Choice) for one in parameters)

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        written = inspect.signature(function)
        named = [one for one in written.parameters.values() if one.kind is not one.VAR_KEYWORD]
        defaults = {
            one.name: None if isinstance(one, Automatic) else one.default
            for one in parameters
            if isinstance(one, Parameter) and one.name not in written.parameters
        }
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Numbers)
            for name, default in defaults.items()
        ]
        signature = written.replace(parameters=named + added)

        @functools.wraps(function)
        def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            check_keywords(function.__name__, keywords, signature.parameters, takes_formula)
            for name, default in defaults.items():
                keywords.setdefault(name, default)
            return function(*arguments, **keywords)

        text = inspect.getdoc(function) or ""
        call.__doc__ = _full_docstring(text, list(signature.parameters), parameters, gives or {})
        vars(call)["__signature__"] = signature
        return call

    return decorate


def rereadable(given: Mapping[_Key, Any]) -> dict[_Key, Any]:
    """The arguments with each iterator as a list, for a call that reads them more than once."""
    return {key: list(value) if isinstance(value, Iterator) else value for key, value in given.items()}


def _full_docstring(
    text: str, order: list[str], declared: Iterable[Parameter | Argument], gives: Mapping[str, "Variable"]
) -> str:
    """The docstring with an entry for each argument, in this order, and for each output."""
    opening, *rest = re.split(r"\n\n(\w+)\n-+\n", text)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    entries = {one.name: _argument_entry(one) for one in declared}
    for entry in filter(None, re.split(r"\n(?=\S)", sections.pop("Parameters", ""))):
        entries[entry.partition(" : ")[0]] = entry
    returns = sections.pop("Returns", "xarray.Dataset" if gives else "")
    outputs = [_output_entry(name, variable) for name, variable in gives.items()]
    arguments = [entries[name] for name in sorted(entries, key=order.index)]
    sections = {"Parameters": "\n".join(arguments), "Returns": "\n".join([returns, *outputs]), **sections}
    return "\n\n".join(
        [opening, *(f"{name}\n{'-' * len(name)}\n{body}" for name, body in sections.items() if body)]
    )


def _argument_entry(one: Parameter | Argument) -> str:
    allowed = one.values if isinstance(one, Argument) else one.allowed()
    return f"{one.name} : {allowed}\n{textwrap.indent(textwrap.fill(one.meaning, 100), '    ')}"


def _output_entry(name: str, variable: "Variable") -> str:
    units = f" [{variable.units}]" * (variable.units != "1")
    line = f"`{name}`: {variable.long_name}{units}"
    return textwrap.fill(line, 104, initial_indent="    ", subsequent_indent="        ")
