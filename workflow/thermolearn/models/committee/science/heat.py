"""The costs along a cell's path, and the efficiencies that follow from them.

The path cost is the gain in I_G plus the dissipation that was integrated with the path. At a constant rate
the closure's production is the fall of the divergence from the path's end, and so needs no integral. One
linear unit also has the true production; see `regression.py`.
"""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from thermolearn.learning import statuses
from thermolearn.learning.efficiency import Knowledge, balance, efficiency_status, heat_status
from thermolearn.learning.gaussian import divergence_of_matrices
from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import LEARNT_ERROR, Flow, State, start
from thermolearn.models.committee.science.outputs import from_overlaps
from thermolearn.models.committee.science.path import Path
from thermolearn.models.committee.science.steady import course, whole_path

_SECOND_LAW_TOLERANCE = 1e-9  # in nats; a smaller violation is the solver's error
_LEAST_DISSIPATION = 1e-17  # in nats; on a shorter way V hardly moves by more than the solver's tolerance
_PRODUCTION_RTOL = 1e-3  # a cost that is a smaller share of the true production has under three good digits
_IN_THE_END = np.array([np.inf])


def at_times(setup: Setup, times: np.ndarray) -> dict[str, Any]:
    """All outputs at increasing, finite times."""
    path, end = course(setup, times)
    asked = np.searchsorted(path.t, times)
    outputs = _outputs(setup, path, asked, [setup.nu * setup.schedule(t) for t in times.tolist()])
    failed = (np.isnan(outputs["error"]) & (end.status != statuses.RUNAWAY)) | _is_unresolved(setup, path)
    learnt = setup.noiseless & (outputs["error"] == 0)
    # Without an equilibrium the weights may never settle, and no output needs their end.
    is_endless = end.status == statuses.UNCONVERGED and not setup.has_equilibrium
    status = _heat_status(setup, statuses.STEADY if is_endless else end.status)
    outputs["status"] = np.select([failed, learnt], [statuses.UNCONVERGED, statuses.LEARNT], status)
    outputs["closure_ok"] = outputs["closure_ok"][asked]
    return outputs | efficiencies(setup, outputs, times) | {"phase": end.phase}


def in_the_end(setup: Setup) -> dict[str, Any]:
    """The long-time outputs, without `efficiencies`. The closure has failed if it did anywhere on the way."""
    path, end = whole_path(setup)
    is_lost = path.end and setup.has_equilibrium and np.isnan(path.dissipation[-1])
    for stack, at_end in zip(path.states[1:], path.end[1:], strict=True) if path.end else ():
        stack[-1] = at_end
    outputs = _outputs(setup, path, np.array([-1]), [setup.at_final_rate().nu])
    status = statuses.UNCONVERGED if is_lost or _is_unresolved(setup, path) else end.status
    judged = end._replace(status=_heat_status(setup, status))._asdict()
    return (
        {name: values[0] for name, values in outputs.items()}
        | judged
        | {"closure_ok": outputs["closure_ok"].all()}
    )


def efficiencies(setup: Setup, outputs: Mapping[str, Any], times: np.ndarray = _IN_THE_END) -> dict[str, Any]:
    """The true heat, the efficiencies, which count only what was gained, and the status that they leave."""
    before, now = _known_at_start(setup), Knowledge(*(outputs[name] for name in Knowledge._fields))
    gain = now.weight_information - before.weight_information
    production, exact_status = (
        values.reshape(np.shape(gain)) for values in _true_production(setup, outputs["status"], times)
    )
    true = balance(now, before, production, _PRODUCTION_RTOL)
    closure = balance(now, before, outputs["nonadiabatic_entropy_closure"])
    path = balance(now, before, outputs["path_cost"] - gain)
    return {
        "excess_heat": true.cost - outputs["entropy_change"],
        "nonadiabatic_entropy": production,
        "efficiency": true.efficiency,
        "exact_status": efficiency_status(exact_status, true).tolist(),
        "efficiency_closure": closure.efficiency,
        "path_efficiency": path.efficiency,
        "status": efficiency_status(outputs["status"], closure, path).tolist(),
    }


def _known_at_start(setup: Setup) -> Knowledge:
    """With v0 = 0 the output knows nothing of a seed. It still counts, since the weights may lose it."""
    if not setup.seed:
        return Knowledge(0.0, 0.0)
    first = start(setup)
    outputs = from_overlaps(setup, first.Q[None], first.R[None], first.v[None], first.Q)
    return Knowledge(
        max(outputs["information"].item(), sys.float_info.min), outputs["weight_information"].item()
    )


def _true_production(setup: Setup, status: Any, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true production and its status by time. `status` is that of the states."""
    if not setup.is_regression:
        status = statuses.NOT_BUILT_FOR_HIDDEN_UNITS
    elif np.all(np.asarray(status) == statuses.STEADY):
        from thermolearn.models.committee.science.regression import true_production  # slow to import

        return true_production(setup, times)
    return np.full(times.size, np.nan), np.full(times.size, status, object)


def _is_unresolved(setup: Setup, path: Path) -> bool:
    """Whether the student learns so little that the cost of the whole path has no digits."""
    return bool(
        setup.nu and path.end and path.states.R.any() and 0 < abs(path.dissipation[-1]) < _LEAST_DISSIPATION
    )


def _heat_status(setup: Setup, status: str) -> str:
    """A steady cell without an equilibrium says why its heat is undefined. A multistable one stays so."""
    return heat_status(status, setup.k, setup.temperature).item() if status == statuses.STEADY else status


def _outputs(setup: Setup, path: Path, rows: np.ndarray, rates: list[float]) -> dict[str, np.ndarray]:
    """The outputs at some rows of the path, where ν has these `rates`. `closure_ok` is given at all rows."""
    symmetry, V, R, v = path.states
    production = np.full(path.t.size, np.nan)
    if path.end and setup.has_closure:
        divergence = divergence_of_matrices(V, R, path.end.V, path.end.R)
        production = divergence[0] - divergence
    outputs = _state_outputs(setup, State(symmetry, V[rows], R[rows], v[rows]), rates)
    gain = outputs["weight_information"] - _known_at_start(setup).weight_information
    return outputs | {
        "path_cost": gain + (np.nan if _is_unresolved(setup, path) else path.dissipation[rows]),
        "nonadiabatic_entropy_closure": production[rows],
        "excess_heat_closure": gain + production[rows] - outputs["entropy_change"],
        "closure_ok": production >= -_SECOND_LAW_TOLERANCE,
    }


def _state_outputs(setup: Setup, states: State, rates: list[float]) -> dict[str, np.ndarray]:
    """The outputs that depend on a state alone. A student that has learnt gets their limits."""
    R = states.R
    outputs = from_overlaps(setup, states.Q, R, states.v, start(setup).Q)
    learnt = setup.noiseless & (outputs["error"] < LEARNT_ERROR)
    outputs["error"][learnt], outputs["information"][learnt] = 0.0, np.inf
    flow = Flow(setup, states.symmetry)
    return outputs | {
        "specialisation": R[:, 0, 0] - R[:, 0, min(1, setup.teachers - 1)],
        "heat_rate": np.array(
            [flow.heat_rate(y, nu) for y, nu in zip(flow.pack(states), rates, strict=True)]
        ),
    }
