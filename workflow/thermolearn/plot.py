"""Every figure by its name, such as `tl.plot.efficiency_map(data)`. `dir(tl.plot)` lists them."""

import typing as _typing

from thermolearn.api import gallery as _gallery


def __getattr__(name: str) -> _typing.Callable[..., _typing.Any]:
    return _gallery.public(name)


def __dir__() -> list[str]:
    return sorted(_gallery.drawings())
