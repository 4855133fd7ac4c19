"""Claims on general learning machines (the Appendix)."""

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.claims.paper import (
    COORDINATES,
    COUNTS,
    MACHINES,
    PAPER,
    ROUNDING,
    general_position,
)
from thermolearn.study.claims import EXACT, SHOWN, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)


@claim(
    "App., eq. (33)",
    "No machine has more domains than Δ(d_VC, p).",
    "Δ_m ≤ Δ(d_VC, p)",
    "A search that goes on past the bound finds no more at any p > d_VC, for any machine whose VC dimension "
    "is proved.",
    MACHINES,
    caveat="For the two perceptrons the count is an identity; "
    f"intervals and rectangles test the bound. {SHOWN}",
)
def sauer_bound(table: xr.Dataset) -> Finding:
    data = table.sel(machine=table.vc_proved.notnull())
    beyond = (data.p > data.vc_proved).transpose(*data.growth.dims).values
    need(beyond.any(), "a p above a proved VC dimension")
    share = (data.growth / data.sauer_bound).values[beyond]
    value = f"at most {share.max():.0%} of the bound, for {data.sizes['machine']} machines"
    return Finding(value, "searches give lower bounds", (share <= 1).all())


@claim(
    "App., after eq. (34)",
    "The perceptron with N = d_VC has as many domains as Sauer's bound Δ(d_VC, p) allows.",
    "equality",
    "At zero threshold, the paper's model, the enumerated count equals Δ(N, p) for every p > N.",
    COUNTS,
    note="It does so with a fixed threshold other than zero.",
)
def perceptron_saturates(table: xr.Dataset) -> Finding:
    data = general_position(table)
    share = (data.recounted / data.equation_5).where(data.p > data.n)
    zero, fixed = (share.sel(threshold=name).values for name in ("zero", "fixed"))
    zero, fixed = zero[~np.isnan(zero)], fixed[~np.isnan(fixed)]
    value = (
        f"{zero.min():.0%} to {zero.max():.0%} at zero threshold; at least {fixed.min():.0%} at a fixed one"
    )
    return Finding(value, EXACT, (zero == 1).all(), (fixed == 1).all())


@claim(
    "App., eq. (31)",
    "With a finite VC dimension, the capacity per pattern vanishes as patterns are added.",
    "C/p → 0",
    "For every machine it falls over the last three p, to under 3/4 of its value at one pattern.",
    MACHINES,
)
def capacity_per_pattern(table: xr.Dataset) -> Finding:
    need(table.p.max() >= 25, "p up to 25")
    tail = table.capacity_per_pattern.isel(p=slice(-3, None))
    last = tail.isel(p=-1)
    value = f"falling, and {float(last.min()):.2f} to {float(last.max()):.2f} bits at p = {int(last.p)}"
    error = f"± {float(table.capacity_per_pattern_se.isel(p=-1).max()):.3f}; a trend, not the limit"
    return Finding(value, error, (tail.diff("p") < 0).all() and (last < 0.75).all())


@claim(
    "App., eq. (36)",
    "Per VC dimension, every machine's typical capacity lies under the universal curve c(α).",
    "C/d_VC ≤ c(p/d_VC)",
    "In every cell, for the machines whose VC dimension is proved.",
    MACHINES,
    "machines/capacity",
)
def universal_curve(table: xr.Dataset, curve: xr.Dataset) -> Finding:
    data = table.sel(machine=table.vc_proved.notnull())
    alpha = (data.p / data.vc_dimension).transpose(*data.typical_capacity.dims).values
    ceiling = np.where(alpha <= 2, alpha, np.interp(alpha, curve.alpha, curve.capacity))
    share = (data.typical_capacity / data.vc_dimension).values / ceiling
    value = f"at most {share[alpha > 2].max():.0%} of c(α) above α = 2"
    return Finding(
        value, f"± {float(data.typical_capacity_se.max()):.2f} bits in C", (share <= 1 + ROUNDING).all()
    )
