"""The stages of online learning, with the cost of a cell. Their rules are in workflow/rules/online.smk."""

from typing import Any

from thermolearn.learning.algorithm import ALGORITHM, NAMED
from thermolearn.learning.parameters import NU, K
from thermolearn.models.online.parameters import PARAMETERS, RUN_PARAMETERS
from thermolearn.models.online.simulation import estimates
from thermolearn.study.records import Stage


def _slowness(algorithm: str) -> float:
    """A formula's averages need quadrature, and one that reads Q a search for its kinks at every step."""
    if "Q" in algorithm:
        return 1000 if "exp" in algorithm else 200  # the foot of a bump takes longest to find
    return 1 if algorithm in NAMED else 40


def _integration_seconds(algorithm: str, ramp: float, anneal: float, table: Any) -> float:
    return 6e-5 * _slowness(algorithm) * (1 + 15 * bool(ramp or anneal) + 8 * len(table or ()))


def _exact_seconds(
    algorithm: str, ramp: float, anneal: float, table: Any, t: Any, drift: float, spectrum: Any, inputs: Any
) -> float:
    """A least action for each time up to some thirty, and some tens for each change of the rate."""
    of_formula = 0.3 if "Q" in algorithm else 0.02
    one = {"hebbian": 0.002 if drift else 4e-4, "adatron": 0.002, "perceptron": 0.005}.get(
        algorithm, of_formula
    )
    count = 1 + 2 * min(len(t or ()), 30) + 80 * (bool(ramp or anneal) + len(table or ()))
    if not (spectrum or inputs):
        return one * count * (2 if drift else 1)
    modes = inputs.shape[1] if inputs else len(set(spectrum))
    mean_path = 3 * _structured_seconds(algorithm, ramp, anneal, table, t, spectrum, inputs)
    return mean_path + one * count * (1 if algorithm == "hebbian" else 2 * min(modes, 8) ** 2)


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
# It has no upstream, because it would then inherit shards that are cut for cells that are far cheaper.
EXACT_HEAT = Stage(
    "exact_heat",
    "thermolearn.models.online.exact.heat:exact_heat",
    PARAMETERS,
    _exact_seconds,
    estimates.megabytes_of_rows,
    skipped_by="exact_heat: false",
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
    estimates.megabytes_of_rows,
)
STRUCTURED_COURSE = Stage(
    "structured_course",
    "thermolearn.models.online.structured.theory:courses",
    PARAMETERS,
    _structured_seconds,
    estimates.megabytes_of_rows,
)
SIMULATION = Stage(
    "simulation",
    "thermolearn.models.online.simulation.calls:simulate_runs",
    RUN_PARAMETERS,
    estimates.seconds,
    estimates.megabytes,
)
FLOW = Stage("flow", "thermolearn.models.online.theory.flow:flow", (ALGORITHM, K, NU), lambda: 0.02)
BIFURCATION = Stage(
    "bifurcation",
    "thermolearn.models.online.theory.flow:bifurcation",
    (ALGORITHM, K, NU),
    lambda algorithm: 4e-4 if algorithm in NAMED else 0.02,
)
