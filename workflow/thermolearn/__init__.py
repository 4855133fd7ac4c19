"""The thermodynamics and information theory of learning.

Each parameter of a call is a scalar or a sequence, and sequences become dimensions of the result.
Everything loads on first use, so the import itself is quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_HOMES = {
    "Algorithm": "learning.algorithm",
    "InputError": "core.errors",
    "steady_state": "models.online.calls",
    "time_course": "models.online.calls",
    "equal_error": "models.optimal.science.equal_error",
    "best_algorithm": "models.optimal.science.algorithm",
    "best_schedule": "models.optimal.science.schedule",
    "simulate": "models.online.simulation.calls",
    "simulate_gaussian": "models.online.simulation.calls",
    "batch_equilibrium": "models.batch.science.theory",
    "simulate_batch": "models.batch.science.calls",
    "least_cost": "models.bridge.science.bound",
    "train": "models.training.science.calls",
    "mean_force": "models.batch.science.force",
    "single_weight": "models.single_weight.science.calls",
    "run": "api.notebook",
    "load": "api.notebook",
    "axis": "api.notebook",
}
_MODULES = ("classes", "committee", "duality", "plot")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
