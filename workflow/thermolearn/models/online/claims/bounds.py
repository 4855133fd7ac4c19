"""Claims on the two thermodynamic bounds and the heat (Secs. IV and VI, Appendix G)."""

import numpy as np
import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.measures import CLOSURE, Measure
from thermolearn.learning.named import named
from thermolearn.models.online.claims.paper import (
    BY_CLOSURE,
    CLOSURE_MAP,
    COORDINATES,
    MAP,
    OVERSHOOT,
    PAPER,
    spans,
    whole_map,
)
from thermolearn.study.claims import SHOWN, SOLVER, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)


@claim(
    "Sec. VI, eqs. (37), (38)",
    "The information is at most the entropy change plus the excess heat, after a quench.",
    "η̃ ≤ 1",
    "0 ≤ η̃ ≤ 1 in every cell of the maps in which the weights do not run away.",
    MAP,
    caveat="An identity: with eq. (108), a completed quench has η̃ ≤ 2/π² wherever it ends. "
    f"The excess heat is not measured in simulations. {SHOWN} {BY_CLOSURE}",
    figures=(CLOSURE_MAP,),
)
def second_bound(table: xr.Dataset, measure: Measure = CLOSURE) -> Finding:
    table = whole_map(table)
    values = table[measure.efficiency].values[table.status.values != statuses.RUNAWAY]
    value = f"from {values.min():.3g} to {values.max():.4f} in {values.size:,} cells"
    return Finding(value, SOLVER, ((values >= 0) & (values <= 1)).all())


@claim(
    "Sec. VI, App. G",
    "At all times the information is at most the entropy change plus the excess heat of eq. (108).",
    "ΔS + Q_ex ≥ I",
    "It holds at every time for AdaTron at k = 0.001, ν̃ = 2.95, chosen because Q overshoots there.",
    OVERSHOOT,
    note="Eq. (108) takes the steady state to be Gaussian, which is exact for none of the three algorithms. "
    "This is a failure of that approximation; the true excess heat keeps the bound.",
    caveat=BY_CLOSURE,
)
def second_bound_at_all_times(table: xr.Dataset) -> Finding:
    spans(table, "t", 10, 1000)
    line = table.sel(algorithm="adatron", k=0.001, nu=2.95)
    cost = line.entropy_change + line.excess_heat_closure
    value = f"the cost falls to {float(cost.min()):.2f} nats at t = {float(cost.idxmin()):.0f}"
    return Finding(value, SOLVER, (cost >= line.information).all())


@claim(
    "Sec. IV, eqs. (17), (18)",
    "In a large network the information is at most the entropy change plus the total heat.",
    "η ≤ 1",
    "0 ≤ η ≤ 1 at every time, with the measured heat.",
    "both_bounds/ensemble",
)
def first_bound(runs: xr.Dataset) -> Finding:
    need(runs.t.max() >= 1 and runs.nu.max() > 0, "learning up to t = 1")
    values = named(runs).total_efficiency.values
    share = float((runs.heat_se / runs.heat).max())
    return Finding(f"at most {values.max():.2g}", f"up to {share:.0%}", ((values >= 0) & (values <= 1)).all())


@claim(
    "Secs. VI, VII.3",
    "The total heat per weight grows in proportion to time, at a rate that diverges with N.",
    "ΔQ ∼ t, and ∼ N for a force ∼ √N",
    "Its exponents in t (from t = 10) and in N are within 0.05 of 1.",
    "both_bounds/ensemble",
)
def heat_diverges(runs: xr.Dataset) -> Finding:
    need(runs.sizes["n"] > 1 and runs.t.max() >= 30, "two sizes, and times up to 30")
    late = named(runs).isel(k=0, nu=0).sel(t=runs.t >= 10).isel(t=[0, -1], n=[0, -1])
    heat, noise = np.log(late.heat), float((late.heat_se / late.heat).max())
    ranges = {dim: float(np.log(late[dim][1] / late[dim][0])) for dim in ("t", "n")}
    powers = {dim: heat.diff(dim) / span for dim, span in ranges.items()}
    value = "; ".join(f"in {dim}: {float(p.min()):.3f} to {float(p.max()):.3f}" for dim, p in powers.items())
    holds = all((abs(power - 1) <= 0.05).all() for power in powers.values())
    return Finding(value, f"± {noise * np.sqrt(2) / min(ranges.values()):.3f}", holds)
