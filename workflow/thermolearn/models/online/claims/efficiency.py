"""Claims on the efficiency (Sec. VII.3). Each test takes its thresholds from the criterion above it.

They are judged by the paper's Gaussian closure. `exact.py` passes the true measure to some of them.
"""

import numpy as np
import xarray as xr

from thermolearn.learning.information import label_information, overlap_of_error
from thermolearn.learning.measures import CLOSURE, Measure
from thermolearn.learning.named import by_algorithm
from thermolearn.models.online.claims.paper import (
    BY_CLOSURE,
    CLOSURE_MAP,
    COORDINATES,
    CURVES,
    ERRORS,
    MAP,
    PAPER,
    RATIOS,
    efficiency_of,
    spans,
    whole_map,
)
from thermolearn.study.claims import SHOWN, SOLVER, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)

_FUNCTIONS_OF_OVERLAP = (
    f"An identity: both informations are functions of ρ alone, whatever the dynamics. {SHOWN}"
)
_WEAK_LIMIT = (
    "An identity in the limit of weak learning, for any algorithm; the maps test that their best cells "
    f"lie near that limit. {SHOWN}"
)


@claim(
    "Sec. VII.3, Fig. 6",
    "The highest efficiency is about the same for all three algorithms.",
    "0.2",
    "Each map's maximum is within 0.02 of 0.2.",
    MAP,
    caveat=f"{_WEAK_LIMIT} {BY_CLOSURE}",
)
def highest_efficiency(table: xr.Dataset, measure: Measure = CLOSURE) -> Finding:
    best = efficiency_of(whole_map(table), measure).max(["k", "nu"])
    return Finding(
        by_algorithm(best, ".4f"), "maxima on the grid; the supremum is 2/π²", (abs(best - 0.2) <= 0.02).all()
    )


def _asymmetry(table: xr.Dataset, measure: Measure) -> xr.DataArray:
    """The mean of |η̃(k) − η̃(1/k)| over a map, divided by the mean efficiency, for each algorithm."""
    efficiency = efficiency_of(whole_map(table), measure)
    need(np.allclose(table.k.values * table.k.values[::-1], 1), "a grid of k that is symmetric about 1")
    mirrored = efficiency.isel(k=slice(None, None, -1)).assign_coords(k=table.k)
    return abs(efficiency - mirrored).mean(["k", "nu"], skipna=False) / efficiency.mean(["k", "nu"])


@claim(
    "Sec. VII.3",
    "The Hebbian efficiency is roughly symmetric about k = 1.",
    "roughly symmetric",
    "Over the map, the mean of |η̃(k) − η̃(1/k)| is under 15% of the mean efficiency.",
    MAP,
    caveat=BY_CLOSURE,
    figures=(CLOSURE_MAP,),
)
def hebbian_symmetry(table: xr.Dataset, measure: Measure = CLOSURE) -> Finding:
    share = float(_asymmetry(table, measure)[0])
    return Finding(f"{share:.1%}", "depends on the map's range of ν̃", share < 0.15)


@claim(
    "Sec. VII.3",
    "The Perceptron and AdaTron efficiencies are highly asymmetric about k = 1.",
    "highly asymmetric",
    "For each, the mean of |η̃(k) − η̃(1/k)| over the mean efficiency is at least twice the Hebbian one.",
    MAP,
    caveat=BY_CLOSURE,
    figures=(CLOSURE_MAP,),
)
def others_asymmetry(table: xr.Dataset, measure: Measure = CLOSURE) -> Finding:
    share = _asymmetry(table, measure)
    return Finding(
        by_algorithm(share, ".1%"), "depends on the map's range of ν̃", (share[1:] >= 2 * share[0]).all()
    )


def _information_ratio(table: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The overlap ρ and the ratio I/I_G of all cells in which something was learnt."""
    rho, share = overlap_of_error(table.error.values), (table.information / table.weight_information).values
    learnt = table.weight_information.values != 0
    return rho[learnt], share[learnt]


@claim(
    "Sec. VII.3, eq. (48)",
    "At small overlap the label information is a fixed share of the weight information.",
    "4/π² = 0.4053",
    "Within 0.1% in every cell with ρ < 0.05.",
    MAP,
    caveat=_FUNCTIONS_OF_OVERLAP,
    figures=(RATIOS,),
)
def information_ratio(table: xr.Dataset) -> Finding:
    rho, share = _information_ratio(table)
    small = share[rho < 0.05]
    need(small.size, "cells with ρ < 0.05")
    return Finding(
        f"{small.min():.4f} to {small.max():.4f}", SOLVER, (abs(small * np.pi**2 / 4 - 1) <= 1e-3).all()
    )


@claim(
    "Sec. VII.3, eq. (48)",
    "The label information stays near 4/π² of the weight information up to ρ ≈ 0.9.",
    "about 0.4",
    "Within 20% of 4/π² in every cell with ρ ≤ 0.9.",
    MAP,
    caveat=_FUNCTIONS_OF_OVERLAP,
    figures=(RATIOS,),
)
def information_ratio_range(table: xr.Dataset) -> Finding:
    rho, share = _information_ratio(whole_map(table))
    within = share[rho <= 0.9]
    return Finding(f"falls to {within.min():.3f}", SOLVER, (abs(within * np.pi**2 / 4 - 1) <= 0.2).all())


@claim(
    "Sec. VII.3, eq. (49)",
    "At the highest efficiency the weight information is half the cost.",
    "1/2",
    "Within 0.05 of 1/2 in each map's best cell.",
    MAP,
    caveat=f"{_WEAK_LIMIT} {BY_CLOSURE}",
    figures=(CLOSURE_MAP,),
)
def half_the_cost(table: xr.Dataset, measure: Measure = CLOSURE) -> Finding:
    table = whole_map(table)
    best = table.isel(efficiency_of(table, measure).argmax(["k", "nu"]))
    share = best.weight_information / (best.entropy_change + best[measure.heat])
    return Finding(by_algorithm(share, ".3f"), "best cells on the grid", (abs(share - 0.5) <= 0.05).all())


@claim(
    "Sec. VII.3",
    "At the bifurcation AdaTron's efficiency falls to 0 because its information does.",
    "η̃ → 0 and I → 0",
    "In simulations past ν̃_c at the lowest k, I at the first rate and I/ΔS at the last are under 5% of the "
    "highest I and η̃ below ν̃_c. ΔS stands for the cost, since excess heat needs a steady state.",
    CURVES,
    "fig5/ensemble",
    note="The efficiency does vanish, but because the cost diverges; the information stays finite.",
    caveat=BY_CLOSURE,
    figures=(CLOSURE_MAP, ERRORS),
)
def efficiency_collapses(table: xr.Dataset, runs: xr.Dataset) -> Finding:
    """The theory only assigns η̃ = 0 to weights that run away, so past ν̃_c everything is measured."""
    measured = runs.sel(algorithm="adatron").isel(k=0, t=-1)
    theory = table.sel(algorithm="adatron", k=measured.k)
    critical = float(theory.nu_critical)
    below, past = theory.sel(nu=theory.nu < critical), measured.sel(nu=measured.nu > critical)
    need(past.nu.size and past.nu[0] < 1.1 * critical, "a simulated rate just above the critical one")
    need(past.nu[-1] >= 1.2 * critical and past.t >= 40, "a simulation at 1.2 ν̃_c or more, up to t = 40")
    need(not past.runs_stopped.any(), "runs that last to the end")

    information = label_information(1 - 2 * past.error.values)
    entropy_change = np.log(past.k * past.Q).values / 2
    information_vanishes = information[0] < 0.05 * float(below.information.max())
    efficiency_vanishes = information[-1] < 0.05 * float(below.efficiency_closure.max()) * entropy_change[-1]
    value = "; ".join(
        f"I = {information[i]:.3f} and ΔS = {entropy_change[i]:.1f} at ν̃ = {float(past.nu[i]):g}"
        for i in (0, -1)
    )
    error = f"up to ± {float(past.error_se.max()):.3f} in ε"
    value += f" (k = {float(past.k):g}, t = {float(past.t):g})"
    return Finding(value, error, efficiency_vanishes and information_vanishes, efficiency_vanishes)


@claim(
    "Sec. VII.3, Fig. 6",
    "A stiffer potential smooths AdaTron's collapse.",
    "smoother for larger k",
    "The distance in ν̃ from the last maximum of the efficiency to ν̃_c grows with k.",
    CURVES,
    caveat=f"{BY_CLOSURE} The true efficiency does not fall to 0 below ν̃_c, but levels off.",
)
def stiffness_smooths(table: xr.Dataset) -> Finding:
    data = table.sel(algorithm="adatron")
    need(
        data.sizes["k"] > 1 and data.nu.diff("nu").max() <= 0.05, "several k, and steps in ν̃ of 0.05 or less"
    )
    spans(data, "nu", 1, float(data.nu_critical.max()))
    width = data.nu_critical - data.nu.where(data.efficiency_closure.diff("nu") > 0).max("nu")
    value = ", ".join(f"{float(one):.2f} at k = {float(one.k):g}" for one in width)
    return Finding(value, f"grid step {float(data.nu.diff('nu').max()):.2f}", (width.diff("k") > 0).all())
