"""What both optimisers report, always from the theory's own integration and never from the search's."""

import math
from typing import Any

import numpy as np

from thermolearn.core.sweep import Variable
from thermolearn.learning.information import error_of_signal
from thermolearn.models.online.theory import outputs
from thermolearn.models.online.theory.cells import State
from thermolearn.models.online.theory.motion import from_solver, papers_bath

FOUND, UNREACHABLE, CLOSURE_FAILS, UNCONVERGED = "best_found", "unreachable", "closure_fails", "unconverged"
_OF_THEORY = ("Q", "R", "efficiency", "path_efficiency")
MEASURES = {name: outputs.VARIABLES[name] for name in _OF_THEORY} | {
    "error_reached": Variable("generalisation error that the theory gives for the result"),
}


def signal_for(error: float) -> float:
    """u = R/√V at that error."""
    return 1 / math.tan(math.pi * error)


def measures(k: float, state: State) -> dict[str, Any]:
    """At one time, or along a path."""
    Q, R = from_solver(papers_bath(k), state.v, state.u)
    efficiency, path_efficiency = outputs.efficiencies(state)
    return {
        "Q": Q,
        "R": R,
        "efficiency": efficiency,
        "path_efficiency": path_efficiency,
        "error_reached": error_of_signal(state.u),
    }


def stacked(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
