"""A cell's path from its start, with the excess heat and the path cost along it."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science.flow import LEARNT, Flow, State, Stuck, quietly, start
from thermolearn.models.committee.science.outputs import of_overlaps
from thermolearn.models.committee.science.steady import End

LARGEST = 1e30  # the Q up to which a runaway is followed
_TOLERANCE = 1e-10
_ARRIVED = 1e-9  # a path this near its end stays there
_ALMOST_ARRIVED = 1e-5  # what is left of the path cost is then of second order
_SAMPLING = 10 ** (1 / 24)  # between the times at which the second law is checked
_ROUNDING = 1e-9


class Path(NamedTuple):
    """Stacks over the times `t`. Where the path could not be followed they hold NaN."""

    t: np.ndarray
    V: np.ndarray
    R: np.ndarray
    dissipation: np.ndarray


def excess_heat(Q_change: np.ndarray, R_change: np.ndarray, V_s: np.ndarray, R_s: np.ndarray) -> np.ndarray:
    """Goldt & Seifert's (108) for matrices, Q̇_ex = −½·tr[V_s⁻¹(Q̇ − 2·R_s·Ṙᵀ)], between two states.

    The subscript s marks the steady state. At a constant rate the path between the two does not matter.
    """
    return np.einsum("...ij,...ji->...", np.linalg.inv(V_s), 2 * R_s @ R_change.mT - Q_change) / 2


def at_times(setup: Setup, end: End, times: np.ndarray) -> dict[str, Any]:
    """All outputs at increasing, finite times."""
    path = _follow(setup, end.state, times, _ARRIVED)
    outputs = _outputs(setup, end.state, path)
    asked = np.searchsorted(path.t, times)
    lost = np.isnan(outputs["error"][asked]) & (end.status != "runaway")
    learnt = setup.noiseless & (outputs["error"][asked] == 0)
    status = np.select([lost, learnt], ["unconverged", "learnt"], _explained(setup, end.status))
    return {name: values[asked] for name, values in outputs.items()} | {"status": status}


def in_the_end(setup: Setup, end: End) -> dict[str, Any]:
    """The costs of the whole path. The closure counts as failed if it failed anywhere on the way."""
    names = ("excess_heat", "path_cost", "efficiency", "path_efficiency")
    if end.state is None or not setup.has_equilibrium:
        return dict.fromkeys(names, np.nan) | {"closure_ok": False, "status": _explained(setup, end.status)}
    outputs = _outputs(setup, end.state, _follow(setup, end.state, np.array([np.inf]), _ALMOST_ARRIVED))
    status = "unconverged" if np.isnan(outputs["error"][-1]) else end.status
    return {name: outputs[name][-1] for name in names} | {
        "closure_ok": outputs["closure_ok"].all(),
        "status": status,
    }


def _explained(setup: Setup, status: str) -> str:
    """A cell that is otherwise in order says why its heat is undefined."""
    if status != "steady" or setup.has_equilibrium:
        return status
    return "zero_temperature" if setup.k else "no_potential"


def of_state(setup: Setup, V: np.ndarray, R: np.ndarray) -> dict[str, np.ndarray]:
    """What depends on the state alone, for stacks of matrices. A student that has learnt gets the limit."""
    outputs = of_overlaps(setup, V + R @ R.mT, R, start(setup).Q)
    learnt = setup.noiseless & (outputs["error"] < LEARNT)
    outputs["error"][learnt], outputs["information"][learnt] = 0.0, np.inf
    return outputs | {"specialisation": R[:, 0, 0] - R[:, 0, min(1, setup.teachers - 1)]}


def _follow(setup: Setup, end: State | None, times: np.ndarray, near: float) -> Path:
    """The path at t = 0, at `times`, and at samples in between until it is `near` its end."""
    symmetry, V, R = start(setup)
    flow, y = Flow(setup, symmetry, 10 * LARGEST), symmetry.pack(V, R)
    size, samples = y.size, flow.times(_SAMPLING)
    t = np.unique(np.concatenate([[0], samples[samples < times[-1]], times]))
    rows = np.full((t.size, size + 1), np.nan)
    path = flow.path(np.append(y, 0.0) if setup.has_equilibrium else y, _TOLERANCE)
    goal = symmetry.pack(end.V, end.R) if end else np.full(size, np.inf)
    reach = near * flow.scales(goal if end else y)
    followed = 0
    with quietly(), suppress(Stuck):
        for followed, time in enumerate(t[np.isfinite(t)]):
            y = path(time)
            if y[0] > LARGEST:
                break
            rows[followed, : y.size] = y
            if (np.abs(y[:size] - goal) < reach).all() or (end and flow.has_learnt(y)):
                rows[followed + 1 :] = *goal, rows[followed, -1]
                break
    kept = (np.arange(t.size) <= followed) | np.isin(t, times)
    return Path(t[kept], *symmetry.unpack(rows[kept, :size]), rows[kept, -1])


def _outputs(setup: Setup, end: State | None, path: Path) -> dict[str, np.ndarray]:
    outputs = of_state(setup, path.V, path.R)
    Q, R, I, I_G = (outputs[name] for name in ("Q", "R", "information", "weight_information"))
    heat = np.full(path.t.size, np.nan)
    if end and setup.has_equilibrium:
        heat = excess_heat(Q - Q[0], R - R[0], end.V, end.R)
    gained = I_G - I_G[0]  # a seed has information of its own
    cost, path_cost = outputs["entropy_change"] + heat, gained + path.dissipation
    spent = (path.t > 0) & (setup.nu > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return outputs | {
            "excess_heat": heat,
            "path_cost": path_cost,
            "efficiency": np.where(spent, I / cost, np.nan),
            "path_efficiency": np.where(spent, I / path_cost, np.nan),
            "closure_ok": cost >= gained - _ROUNDING,
        }
