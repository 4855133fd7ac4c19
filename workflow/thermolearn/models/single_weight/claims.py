"""What Goldt & Seifert claim for a single weight (Sec. V)."""

import numpy as np
import xarray as xr

from thermolearn.learning.information import label_information
from thermolearn.learning.named import by_algorithm, named
from thermolearn.study.claims import SHOWN, SOLVER, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of("Goldt & Seifert", CLAIMS, ("algorithm", "nu", "t"))
QUENCH = "single_weight/efficiency"


def _quenches(table: xr.Dataset) -> xr.Dataset:
    """The paper's three algorithms at ν > 0, provided that the rates cover those of Fig. 3."""
    need(table.nu.min() <= 1 and table.nu.max() >= 5, "ν from 1 to 5")
    return named(table).sel(nu=table.nu > 0)


@claim(
    "Sec. V, Fig. 3",
    "With one weight, Hebbian learning has the lowest error, and the Perceptron beats AdaTron.",
    "Hebbian < Perceptron < AdaTron",
    "The final errors have this order at every rate.",
    QUENCH,
)
def single_weight_errors(table: xr.Dataset) -> Finding:
    ordered = (_quenches(table).error.diff("algorithm") > 0).all("algorithm")
    return Finding(f"at {int(ordered.sum())} of {ordered.size} rates", SOLVER, ordered.all())


@claim(
    "Sec. V",
    "The heat of a Hebbian quench grows as the square of the rate.",
    "ΔQ ∼ ν²",
    "The exponent between neighbouring rates is within 0.05 of 2.",
    QUENCH,
)
def single_weight_heat(table: xr.Dataset) -> Finding:
    line = _quenches(table).sel(algorithm="hebbian")
    power = np.diff(np.log(line.heat.values)) / np.diff(np.log(line.nu.values))
    return Finding(f"exponent {power.min():.4f} to {power.max():.4f}", SOLVER, (abs(power - 2) <= 0.05).all())


@claim(
    "Sec. V, Fig. 3",
    "With one weight, the Perceptron is the most efficient at large rates.",
    "highest for large ν",
    "Its efficiency is the highest of the three at every ν ≥ 5.",
    QUENCH,
)
def single_weight_efficiency(table: xr.Dataset) -> Finding:
    large = _quenches(table).efficiency.sel(nu=slice(5, None))
    value = f"{by_algorithm(large.isel(nu=-1))} at ν = {float(large.nu[-1]):g}"
    return Finding(value, SOLVER, (large.sel(algorithm="perceptron") >= large).all())


@claim(
    "Sec. V, eq. (21)",
    "With one weight, η ≤ 1 is sharp: a slow, strong Hebbian ramp has efficiency 1.",
    "η → 1",
    "The slowest and strongest ramp has 0.99 ≤ η ≤ 1.",
    "single_weight_ramps/efficiency",
    allows=("ramp",),
)
def bound_is_sharp(table: xr.Dataset) -> Finding:
    cell = table.sel(algorithm="hebbian").isel(nu=-1, ramp=-1)
    need(cell.nu >= 4 and cell.ramp >= 500 * cell.nu**2, "ν ≥ 4 with a ramp of 500 ν² or longer")
    value = f"{float(cell.efficiency):.4f} at ν = {float(cell.nu):g}, τ = {float(cell.ramp):g}"
    return Finding(value, SOLVER, 0.99 <= cell.efficiency <= 1)


@claim(
    "Sec. IV, eqs. (17), (70), (71)",
    "With one weight, I(σ_T:σ) ≤ I(w:T) ≤ ΔS + ΔQ at all times.",
    "both hold",
    "Both gaps are positive at every t > 0, for quenches and ramps. With the error and the heat of simulated "
    "trajectories in place of the theory's, neither is negative by more than 4 standard errors.",
    "single_weight_course/course",
    "single_weight_course/ensemble",
    caveat=f"Within the theory both inequalities are identities; the trajectories test them. {SHOWN}",
    allows=("ramp",),
    figures=("single_weight_course/chain", "single_weight_course/fluctuations"),
)
def single_weight_chain(course: xr.Dataset, trajectories: xr.Dataset) -> Finding:
    theory, measured = (named(table).sel(t=table.t > 0) for table in (course, trajectories))
    learnt = theory.weight_information
    gaps = learnt - theory.information, theory.entropy_change + theory.heat - learnt
    least = [float(gap.min(skipna=False)) for gap in gaps]

    # Each measured value is moved by four standard errors in favour of the inequality. The margin 1 − 2ε has
    # twice the standard error of ε.
    lowest_margin = np.maximum(abs(1 - 2 * measured.error) - 8 * measured.error_se, 0)
    lowest_information = xr.apply_ufunc(label_information, lowest_margin)
    highest_cost = theory.entropy_change + measured.heat + 4 * measured.heat_se
    obeyed = (lowest_information <= learnt) & (learnt <= highest_cost)
    value = (
        f"least gaps {least[0]:.2g} and {least[1]:.2g} nats; "
        f"the trajectories obey both at {int(obeyed.sum())} of {obeyed.size} points"
    )
    error = f"up to ± {float(measured.heat_se.max()):.3f} in the measured heat"
    return Finding(value, error, all(gap > 0 for gap in least) and obeyed.all())
