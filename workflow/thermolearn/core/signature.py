"""The keyword arguments and docstring entries of a public call, from its parameters' declarations."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ParamSpec, TypeAlias, TypeVar

from thermolearn.core.parameter import Automatic, Parameter

Numbers: TypeAlias = float | Iterable[float]  # one value, or several that become a dimension

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Key = TypeVar("_Key")


def takes(*parameters: Parameter) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Decorate a call that takes these parameters. Each gets an entry in the docstring.

    Those that the function does not name become keyword-only arguments with their declared defaults.
    They reach the function, all of them and no others, in its `**` argument.
    """

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        written = inspect.signature(function)
        named = [one for one in written.parameters.values() if one.kind is not one.VAR_KEYWORD]
        defaults = {
            one.name: None if isinstance(one, Automatic) else one.default
            for one in parameters
            if one.name not in written.parameters
        }
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Numbers)
            for name, default in defaults.items()
        ]
        signature = written.replace(parameters=named + added)

        @functools.wraps(function)
        def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            for name in keywords:
                if name not in signature.parameters:
                    raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
            for name, default in defaults.items():
                keywords.setdefault(name, default)
            return function(*arguments, **keywords)

        entries = "\n".join(map(_entry, parameters))
        call.__doc__ = f"{inspect.getdoc(function)}\n\nParameters\n----------\n{entries}"
        vars(call)["__signature__"] = signature
        return call

    return decorate


def rereadable(given: Mapping[_Key, Any]) -> dict[_Key, Any]:
    """The arguments with each iterator as a list, for a call that reads them more than once."""
    return {key: list(value) if isinstance(value, Iterator) else value for key, value in given.items()}


def _entry(parameter: Parameter) -> str:
    meaning = textwrap.indent(textwrap.fill(parameter.meaning, 100), "    ")
    return f"{parameter.name} : {parameter.allowed()}\n{meaning}"
