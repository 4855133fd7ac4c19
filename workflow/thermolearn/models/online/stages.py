"""The stages of online learning, with the cost of a cell. Their rules are in workflow/rules/online.smk."""

from typing import Any

from thermolearn.learning.algorithm import ALGORITHM, NAMED
from thermolearn.learning.parameters import NU, K
from thermolearn.models.online import cost
from thermolearn.models.online.parameters import PARAMETERS, RUN_PARAMETERS
from thermolearn.study.records import Stage


def _slowness(algorithm: str) -> float:
    """A formula's averages need quadrature, and one that reads Q a search for its kinks at every step."""
    if "Q" in algorithm:
        return 1000 if "exp" in algorithm else 200  # the foot of a bump takes longest to find
    return 1 if algorithm in NAMED else 40


def _integration_seconds(algorithm: str, ramp: float, anneal: float, table: Any) -> float:
    return 6e-5 * _slowness(algorithm) * (1 + 15 * bool(ramp or anneal) + 8 * len(table or ()))


def _exact_seconds(algorithm: str, ramp: float, anneal: float, table: Any, t: Any) -> float:
    """A least action for each time, and some hundred for each stretch in which the rate changes."""
    one = {"hebbian": 0.003, "adatron": 0.002, "perceptron": 0.04}.get(algorithm, 0.1)
    return one * (1 + len(t or ()) + 60 * (bool(ramp or anneal) + len(table or ())))


STEADY_STATE = Stage(
    "steady_state",
    "thermolearn.models.online.theory.fixed_points:fixed_points",
    PARAMETERS,
    lambda algorithm: 1.5e-5 * _slowness(algorithm),
)
EXCESS_HEAT = Stage(
    "excess_heat",
    "thermolearn.models.online.theory.heat:excess_heat",
    PARAMETERS,
    _integration_seconds,
    upstream=STEADY_STATE,
)
TIME_COURSE = Stage(
    "time_course",
    "thermolearn.models.online.theory.heat:time_courses",
    PARAMETERS,
    lambda algorithm, ramp, anneal, table: 2.5 * _integration_seconds(algorithm, ramp, anneal, table),
)
# It has no upstream, because it would then inherit shards that are cut for cells a hundred times cheaper.
EXACT_HEAT = Stage(
    "exact_heat", "thermolearn.models.online.exact.heat:exact_heat", PARAMETERS, _exact_seconds
)


def _structured_seconds(
    algorithm: str, ramp: float, anneal: float, table: Any, t: Any, spectrum: Any, inputs: Any
) -> float:
    modes = inputs.shape[1] if inputs else len(set(spectrum))
    steps = 50 + len(t or ()) + 5 * len(table or ())
    step = 1e-3 + 7e-6 * modes + 3e-4 * (algorithm not in NAMED) * (20 if "Q" in algorithm else 3)
    return steps * step * (2 if ramp or anneal or table else 1)


STRUCTURED_END = Stage(
    "structured_end",
    "thermolearn.models.online.structured.theory:ends",
    PARAMETERS,
    _structured_seconds,
    cost.megabytes_of_rows,
)
STRUCTURED_COURSE = Stage(
    "structured_course",
    "thermolearn.models.online.structured.theory:courses",
    PARAMETERS,
    _structured_seconds,
    cost.megabytes_of_rows,
)
SIMULATION = Stage(
    "simulation",
    "thermolearn.models.online.simulation.calls:simulate_runs",
    RUN_PARAMETERS,
    cost.seconds,
    cost.megabytes,
)
FLOW = Stage("flow", "thermolearn.models.online.theory.flow:flow", (ALGORITHM, K, NU), lambda: 0.02)
BIFURCATION = Stage(
    "bifurcation",
    "thermolearn.models.online.theory.flow:bifurcation",
    (ALGORITHM, K, NU),
    lambda algorithm: 4e-4 if algorithm in NAMED else 0.02,
)
