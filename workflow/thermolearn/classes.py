"""Online learning of many classes: the error, the information and the cost, in theory and in simulated runs.

The calls are imported on first use, so that `import thermolearn` stays quick.
"""

from importlib import import_module
from typing import Any

__all__ = ["simulate", "steady_state", "time_course"]  # noqa: F822


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("thermolearn.models.classes.science.calls"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
