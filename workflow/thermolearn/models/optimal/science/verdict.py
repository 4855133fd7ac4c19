"""What both optimisers report, always from the theory's own integration and never from the search's."""

import math
from typing import Any

import numpy as np

from thermolearn.core.sweep import Variable
from thermolearn.models.online.theory import outputs

FOUND, UNREACHABLE, CLOSURE_FAILS, UNCONVERGED = "best_found", "unreachable", "closure_fails", "unconverged"
_OF_THEORY = ("Q", "R", "efficiency", "path_efficiency")
MEASURES = {name: outputs.VARIABLES[name] for name in _OF_THEORY} | {
    "error_reached": Variable("generalisation error that the theory gives for the result"),
}


def signal_for(error: float) -> float:
    """u = R/√V at that error."""
    return 1 / math.tan(math.pi * error)


def measures(k: float, y: np.ndarray) -> dict[str, Any]:
    """From a row, or rows, of v, u, the non-adiabatic entropy production and the path cost less I_G."""
    v, u, produced, path = y.T
    state = outputs.of_state(k, v, u)
    I, I_G = state["information"], state["weight_information"]
    return {
        "Q": state["Q"],
        "R": state["R"],
        "efficiency": outputs.ratio(I, I_G + produced),
        "path_efficiency": outputs.ratio(I, I_G + path),
        "error_reached": state["error"],
    }


def stacked(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
