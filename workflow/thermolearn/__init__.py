"""The thermodynamics and information theory of learning.

Each parameter of a call is a scalar or a sequence, and sequences become dimensions of the result.
Everything loads on first use, so the import itself is quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Algorithm": "model.algorithm",
    "InputError": "model.errors",
    "steady_state": "theory.calls",
    "time_course": "theory.calls",
    "best_algorithm": "optimise.algorithm",
    "best_schedule": "optimise.schedule",
    "simulate": "simulation.online",
    "simulate_gaussian": "simulation.online",
    "simulate_batch": "batch.calls",
    "mean_force": "simulation.force",
    "single_weight": "one_weight.calls",
}
__all__ = [*_HOMES, "duality"]


def __getattr__(name: str) -> Any:
    if name == "duality":
        return import_module(f"{__name__}.duality")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
