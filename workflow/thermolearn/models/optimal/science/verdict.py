"""What the searches report, always from the theory's own integration and never from the search's."""

import math
from typing import Any

import numpy as np

from thermolearn.core.sweep import Variable
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.information import error_of_signal
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory import outputs
from thermolearn.models.online.theory.cells import Cells, Course, State
from thermolearn.models.online.theory.course import Journey
from thermolearn.models.online.theory.motion import from_solver, papers_bath

FOUND, UNREACHABLE, CLOSURE_FAILS, UNCONVERGED = "best_found", "unreachable", "closure_fails", "unconverged"
ON_EDGE = "on_edge"  # found, but at an end of a searched range
_OF_THEORY = ("Q", "R", "efficiency", "path_efficiency")
MEASURES = {name: outputs.VARIABLES[name] for name in _OF_THEORY} | {
    "error_reached": Variable("generalisation error that the theory gives for the result"),
}


def signal_for(error: float) -> float:
    """u = R/√V at that error."""
    return 1 / math.tan(math.pi * error)


def arrival(algorithm: Algorithm, nu: float, teacher: Teacher, k: float, u: float) -> Course | None:
    """The end of a quench from equilibrium, if it ends at u."""
    journey = Journey(Cells.of(Setup(algorithm, k, nu, teacher=teacher)))
    if not (journey.final.exists[0] and math.isclose(journey.final.u[0], u, rel_tol=1e-6)):
        return None
    return journey.in_the_end().of_cell(0)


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
