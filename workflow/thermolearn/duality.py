"""The dual perceptron of Nadal & Parga (1994): its domains, capacity and information, in bits.

Patterns are the rows of a (p, N) array, labels are ±1 (0/1 is accepted), and α = p/N.
Everything loads on first use.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "count_domains": "counting",
    "log_domains": "cover",
    "capacity": "cover",
    "typical_information": "replica",
    "random_label_entropy": "replica",
    "domains": "arrangement",
    "encode": "coding",
    "decode": "coding",
    "log_volume": "volumes",
    "analyse": "analysis",
    "infomax": "best_couplings",
    "Machine": "machines",
    "growth": "vapnik",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"thermolearn.models.dual_perceptron.science.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
