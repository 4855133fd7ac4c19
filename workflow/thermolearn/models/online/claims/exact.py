"""The claims that rest on the Gaussian closure, judged once more with the true excess heat."""

from dataclasses import replace

import numpy as np
import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, EXACT
from thermolearn.models.online.claims import bounds, efficiency
from thermolearn.models.online.claims.paper import (
    BY_CLOSURE,
    COORDINATES,
    MAP,
    OVERSHOOT,
    PAPER,
    TRUE_MAP,
    efficiency_of,
    spans,
    whole_map,
)
from thermolearn.study.claims import Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)

_EXACTLY = "With the true excess heat in place of eq. (108):"
_ERROR = "about 10⁻⁵ (least action)"
_POTENTIAL_FALLS = (
    "An identity: the potential Φ of the true steady state falls along eq. (45). The least action is found "
    "anew for each value, so this tests the solver. See “Method” in docs/exact-heat.md."
)


def _solved(table: xr.Dataset) -> xr.Dataset:
    """The table, provided that it has the true heat wherever the weights do not run away."""
    need(EXACT.efficiency in table.data_vars, "the true heat")
    has_value = (table.exact_status == statuses.SOLVED) | (table.status == statuses.RUNAWAY)
    need(has_value.all(), "a true value in every steady cell")
    return table


def _with_exact_heat(name: str, uncertainty: str = "", caveat: str = "") -> Claim:
    """Repeat a claim on the maps by its own criterion. The arguments replace texts about the closure."""
    (paper,) = (one for one in (*efficiency.CLAIMS, *bounds.CLAIMS) if one.name == name)

    def test(table: xr.Dataset) -> Finding:
        assert paper.test
        finding = paper.test(_solved(table), EXACT)
        return replace(finding, uncertainty=uncertainty or finding.uncertainty)

    return replace(
        paper,
        name=f"{name}_exact",
        statement=f"{_EXACTLY} {paper.statement}",
        test=test,
        figures=(TRUE_MAP,),
        caveat=caveat or paper.caveat.removesuffix(BY_CLOSURE).strip(),
    )


CLAIMS += [
    _with_exact_heat("highest_efficiency", "maxima on the grid"),
    _with_exact_heat("hebbian_symmetry"),
    _with_exact_heat("others_asymmetry"),
    _with_exact_heat("half_the_cost"),
    _with_exact_heat("second_bound", _ERROR, _POTENTIAL_FALLS),
]


@claim(
    "Sec. VI, App. G",
    f"{_EXACTLY} At all times the information is at most the entropy change plus the excess heat.",
    "ΔS + Q_ex ≥ I",
    "The cost is even above I_G at every time for AdaTron at k = 0.001, ν̃ = 2.95, where eq. (108) fails.",
    OVERSHOOT,
    caveat=_POTENTIAL_FALLS,
)
def second_bound_at_all_times_exact(table: xr.Dataset) -> Finding:
    spans(table, "t", 10, 1000)
    line = _solved(table.sel(algorithm="adatron", k=0.001, nu=2.95))
    surplus = line.entropy_change + line.excess_heat - line.weight_information
    value = f"the cost exceeds I_G by {float(surplus.min()):.2f} to {float(surplus.max()):.2f} nats"
    return Finding(value, _ERROR, (surplus >= 0).all())


@claim(
    "Sec. VII.3, Fig. 6",
    f"{_EXACTLY} The three algorithms rank by efficiency as the paper's maps show.",
    "the order that eq. (108) gives",
    "The order is the same in at least 95% of the cells.",
    MAP,
    note="The paper draws this ranking and does not state it. Where the order changes, its maps show the "
    "Gaussian closure's error and not the algorithms.",
    figures=(TRUE_MAP,),
)
def ranking_exact(table: xr.Dataset) -> Finding:
    table = _solved(whole_map(table))
    paper, exact = (np.argsort(-efficiency_of(table, one).values, axis=0) for one in (CLOSURE, EXACT))
    same, same_best = (paper == exact).all(axis=0), paper[0] == exact[0]
    value = f"the same order in {same.mean():.0%} of the cells, and the same best in {same_best.mean():.0%}"
    return Finding(value, "depends on the map's ranges", same.mean() >= 0.95)
