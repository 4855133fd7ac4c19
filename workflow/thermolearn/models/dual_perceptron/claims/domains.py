"""Claims on the number of domains and the capacity (Sec. 2, and eq. (23))."""

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.claims.paper import (
    COORDINATES,
    COUNTS,
    PAPER,
    ROUNDING,
    general_position,
)
from thermolearn.study.claims import EXACT, SHOWN, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)


@claim(
    "Sec. 2.2, eq. (5)",
    "Patterns in general position cut the couplings into Σ C(p, k) domains, with k up to N.",
    "7 at N = 2, p = 3",
    "At zero threshold, the paper's model, every enumeration gives that count, by both methods.",
    COUNTS,
    note="Equation (5) counts the domains for a fixed threshold other than zero.",
)
def domain_count(table: xr.Dataset) -> Finding:
    data = general_position(table)
    counts = data.enumerated_min, data.enumerated_max, data.recounted
    equal = xr.concat([count == data.equation_5 for count in counts], "count").all("count")
    zero, fixed = equal.sel(threshold="zero"), equal.sel(threshold="fixed")
    value = (
        f"{float(data.enumerated.sel(n=2, p=3, threshold='zero')):g} at N = 2, p = 3; it matches in "
        f"{int(zero.sum())} of {zero.size} cells at zero threshold, and in {int(fixed.sum())} at a fixed one"
    )
    return Finding(value, EXACT, zero.all(), fixed.all())


@claim(
    "Sec. 2.2, eqs. (6), (7)",
    "The perceptron's VC dimension is N.",
    "d_VC = N",
    "At zero threshold there are 2^p domains exactly when p ≤ N.",
    COUNTS,
)
def vc_dimension(table: xr.Dataset) -> Finding:
    need(np.isin([table.n, table.n + 1], table.p).all(), "p = N and N + 1")
    shattered = general_position(table).recounted.sel(threshold="zero") == 2.0**table.p
    largest = (shattered * table.p).max("p")
    value = ", ".join(f"{int(d)} at N = {int(d.n)}" for d in largest)
    return Finding(value, EXACT, (shattered == (table.p <= table.n)).all())


@claim(
    "Sec. 2.3",
    "Patterns that are not in general position have no more domains than those that are.",
    "C ≤ ln Δ(N, p)",
    "No set of ±1 patterns has more domains than the count for general position.",
    COUNTS,
)
def degenerate_patterns(table: xr.Dataset) -> Finding:
    data = table.sel(entries="binary")
    share = (data.enumerated_max / data.general_position).values
    return Finding(f"{share.min():.0%} to {share.max():.0%} of that count", EXACT, (share <= 1).all())


@claim(
    "Sec. 2.2, eq. (9)",
    "Random labels can be stored up to two patterns per coupling.",
    "α_c = 2",
    "At the largest N, separability crosses 1/2 within 3 standard errors of 2, or 0.05.",
    "capacity/separability",
)
def storage_capacity(table: xr.Dataset) -> Finding:
    need(table.alpha.min() < 1.8 and table.alpha.max() > 2.2, "loads on both sides of 2")
    value, error = float(table.alpha_c[-1]), float(table.alpha_c_se[-1])
    need(error < 0.05, "draws enough to place the crossing")
    return Finding(
        f"{value:.3f} at N = {int(table.n[-1])}", f"± {error:.3f}", abs(value - 2) <= max(3 * error, 0.05)
    )


@claim(
    "Sec. 2.3, eq. (11), Fig. 3",
    "The capacity per coupling tends to c(α).",
    "α up to 2, then α S(1/α)",
    "The largest gap between the exact C/N and c(α) shrinks with N, to under 5% of c(α).",
    "capacity/capacity",
)
def capacity_limit(table: xr.Dataset) -> Finding:
    need(table.sizes["n"] > 1 and table.n.max() >= 40, "two sizes, one of 40 or more")
    data = table.sel(alpha=table.alpha >= 1)
    limit = data.rounded_alpha.copy(data=np.interp(data.rounded_alpha, table.alpha, table.capacity))
    gap = abs(data.finite_capacity / limit - 1).max("alpha")
    value = ", ".join(f"{float(one):.1%} at N = {int(one.n)}" for one in gap)
    return Finding(value, EXACT, (gap.diff("n") < 0).all() and gap[-1] < 0.05)


@claim(
    "Sec. 2.4",
    "Above α_c, c(α) remains the most information that the couplings can store.",
    "quoted from the literature",
    "At every load above 2, learning with the fewest errors stores between 95% and 100% of the capacity C "
    "about the labels as a whole.",
    "storage/storage",
    caveat="I ≤ C is an identity; that learning comes near C can fail. The 95% was chosen after seeing the "
    "numbers, and sizes that can be enumerated do not show that I/C tends to 1. The cited source (Brunel, "
    f"Nadal & Toulouse 1992) was not at hand, so which measure it means is unverified. {SHOWN}",
)
def stored_information(table: xr.Dataset) -> Finding:
    above = ((table.p > 2 * table.n) & (table.n >= 3)).transpose(*table.stored.dims).values
    need(above.any(), "a load above 2 at N ≥ 3")
    stored, error, recalled = (
        (table[name] / table.capacity).values[above] for name in ("stored", "stored_se", "recalled")
    )
    value = (
        f"{stored.min():.1%} to {stored.max():.1%} of C at N ≤ {int(table.n.max())}; label by label, only "
        f"{recalled.min():.0%} to {recalled.max():.0%}"
    )
    return Finding(value, f"up to ± {error.max():.1%}", ((stored > 0.95) & (stored <= 1 + ROUNDING)).all())


@claim(
    "Sec. 3.2, eq. (23)",
    "Translation-invariant couplings have a smaller capacity.",
    "smaller, value unknown",
    "With two or more filters of any shape, every draw has fewer domains than as many unrestricted patterns.",
    "filters/filters",
    note="It is no larger, but not smaller: the shifts of generic filters are in general position, and have "
    "exactly the unrestricted count. Symmetric or local filters can lose. This corrected criterion, equality "
    "in every draw and no excess for any shape, was chosen after seeing the numbers.",
    allows=("filter",),
)
def translation_invariant_capacity(table: xr.Dataset) -> Finding:
    need(table.alpha.max() >= 2 and table.n.max() >= 3, "two or more filters at N ≥ 3")
    data = table.sel(alpha=table.alpha >= 2, n=table.n >= 3)
    fewest, most = data.fewest / data.unrestricted, data.most / data.unrestricted
    value = "; ".join(
        f"{shape}: {float(fewest.sel(filter=shape).min()):.0%} to {float(most.sel(filter=shape).max()):.0%}"
        for shape in data["filter"].values
    )
    no_smaller = (fewest.sel(filter="generic") == 1).all() and (most <= 1).all()
    return Finding(f"share of the unrestricted count, {value}", EXACT, (most < 1).all(), no_smaller)
