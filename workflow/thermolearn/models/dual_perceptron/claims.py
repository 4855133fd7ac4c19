"""What Nadal & Parga claim. Information is in bits."""

import numpy as np
import xarray as xr

from thermolearn.study.claims import EXACT, Claim, Finding, claims_of, need

PAPER = "Nadal & Parga"
CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS)
COUNTS, MACHINES, RESOURCES = "domains/counts", "machines/machines", "resources/resources"
ROUNDING = 1e-9


@claim(
    "Sec. 2.2, eq. (5)",
    "Patterns in general position cut the couplings into Σ C(p, k) domains, with k up to N.",
    "7 at N = 2, p = 3",
    "Every enumeration at zero threshold, the paper's model, gives that count.",
    COUNTS,
    note="Equation (5) counts the domains for a fixed threshold other than zero.",
)
def domain_count(table: xr.Dataset) -> Finding:
    data = table.sel(entries="gaussian")
    equal = (data.enumerated_min == data.equation_5) & (data.enumerated_max == data.equation_5)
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
    shattered = table.enumerated_max.sel(entries="gaussian", threshold="zero") == 2.0**table.p
    largest = (shattered * table.p).max("p")
    value = ", ".join(f"{int(d)} at N = {int(d.n)}" for d in largest)
    return Finding(value, EXACT, (shattered == (table.p <= table.n)).all())


@claim(
    "Sec. 2.3",
    "Patterns that are not in general position have no more domains.",
    "C ≤ ln Δ(N, p)",
    "No set of ±1 patterns has more than the count for general position.",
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
    "Sec. 3.2, eq. (20)",
    "The transmitted information is at most the capacity.",
    "I ≤ C",
    "The redundancy of the best couplings found is never negative.",
    "infomax/infomax",
)
def information_below_capacity(table: xr.Dataset) -> Finding:
    gap = (table.capacity - table.information).values
    return Finding(
        f"C − I from {abs(gap).min():.3f} to {gap.max():.3f} bits", "exact volumes", (gap >= -ROUNDING).all()
    )


@claim(
    "Sec. 3.1, eq. (16)",
    "The log-volume per coupling of random labels tends to a limit l(α).",
    "a finite limit below α_c",
    "At the largest N and α ≤ 1.5 its mean is within 4 standard errors of the replica value, or 3%.",
    "information/information",
)
def volume_limit(table: xr.Dataset) -> Finding:
    return _limit(table.sel(alpha=table.alpha <= 1.5), "random_label_entropy", "random_label_theory")


@claim(
    "Sec. 3.2, eq. (22)",
    "The information per input of random couplings tends to a limit i(α).",
    "a finite limit",
    "At the largest N its mean is within 4 standard errors of the replica value, or 3%.",
    "information/information",
)
def information_limit(table: xr.Dataset) -> Finding:
    return _limit(table, "information", "information_theory")


def _limit(table: xr.Dataset, measured: str, theory: str) -> Finding:
    need(table.n.max() >= 100, "N ≥ 100")
    large = table.isel(n=-1)
    gap, error = (
        abs(x / large[theory]).values for x in (large[measured] - large[theory], large[f"{measured}_se"])
    )
    need(error.max() < 0.05, "draws enough for errors under 5%")
    value = f"within {gap.max():.1%} at N = {int(large.n)}"
    return Finding(value, f"up to ± {error.max():.1%}", (gap <= np.maximum(4 * error, 0.03)).all())


@claim(
    "Sec. 3.2",
    "For inputs with correlations G, the best ensemble of couplings has the correlations G⁻¹.",
    "Γ = G⁻¹",
    "Among Gaussian couplings with Γ = G^(−β), theory peaks at β = 1, and no measured β beats it by 3 "
    "standard errors, while β = 0 loses by that much.",
    "correlated/correlated",
)
def inverse_correlations(table: xr.Dataset) -> Finding:
    need(table.correlation.max() >= 0.5 and table.exponent.max() > 1, "strong correlations, and a β above 1")
    data = table.sel(ensemble="gaussian").isel(n=-1, correlation=-1, alpha=-1)
    best, naive = data.sel(exponent=1), data.sel(exponent=0)
    score = (data.information - best.information) / np.hypot(data.information_se, best.information_se)
    peak = float(data.information_theory.idxmax())
    value = (
        f"theory peaks at β = {peak:g}; measured {float(best.information):.2f} "
        f"bits there, {float(naive.information):.2f} at 0"
    )
    holds = peak == 1 and (score < 3).all() and score.sel(exponent=0) < -3
    return Finding(value, f"± {float(data.information_se.max()):.2f}", holds)


@claim(
    "Sec. 3.3",
    "A perceptron algorithm decodes: it finds an input that gives the same code.",
    "always converges",
    "No draw fails, and no decoded input gets a bit wrong.",
    "decoding/decoding",
)
def decoding_converges(table: xr.Dataset) -> Finding:
    data = table.sel(decoder="perceptron")
    value = f"{int(data.failed.sum())} failures; {float(data.training_error.max()):.0%} of the bits wrong"
    return Finding(value, EXACT, ((data.failed == 0) & (data.training_error == 0)).all())


@claim(
    "Sec. 3.4, eq. (25)",
    "The information is at most the source's entropy.",
    "I ≤ I₀",
    "In every draw.",
    RESOURCES,
)
def source_bound(table: xr.Dataset) -> Finding:
    gap = table.least_source_gap.values
    return Finding(f"least I₀ − I: {round(gap.min(), 9) + 0:.3g} bits", EXACT, (gap >= -ROUNDING).all())


@claim(
    "Sec. 3.4, eq. (26)",
    "Couplings of K bits have a capacity of at most C, and at most NK.",
    "C_K ≤ min(C, NK)",
    "In every draw.",
    RESOURCES,
)
def resource_bound(table: xr.Dataset) -> Finding:
    gap = table.least_capacity_gap.values
    return Finding(f"least gap: {round(gap.min(), 9) + 0:.3g} bits", EXACT, (gap >= -ROUNDING).all())


@claim(
    "Sec. 3.4",
    "With binary couplings and random patterns the capacity equals α up to a critical load.",
    "α_c ≃ 0.83",
    "The solved threshold rounds to 0.83. By enumeration at the largest N, the capacity is within 2% of α "
    "below α = 0.7, and under half of the labellings can be stored from α = 1 on.",
    "binary_couplings/binary_theory",
    "binary_couplings/resources",
)
def binary_capacity(theory: xr.Dataset, table: xr.Dataset) -> Finding:
    need(table.n.max() >= 16 and table.alpha.min() < 0.7 and table.alpha.max() >= 1, "N ≥ 16 around α_c")
    data, threshold = table.sel(bits=1, bias=0).isel(n=-1), float(theory.alpha_binary_capacity)
    load = data.p / data.n
    share, stored = (data.capacity_k / load).values[load < 0.7], data.storable.values[load >= 1]
    value = (
        f"{threshold:.5f} by the replica method; at N = {int(data.n)} the capacity is at least "
        f"{share.min():.1%} of α below, and at most {stored.max():.0%} of the labellings are stored above"
    )
    holds = abs(threshold - 0.83) <= 0.005 and (share >= 0.98).all() and (stored < 0.5).all()
    return Finding(value, f"± {float(data.storable_se.max()):.0%} in the share stored", holds)


@claim(
    "App., eq. (33)",
    "No machine has more domains than Δ(d_VC, p).",
    "Δ_m ≤ Δ(d_VC, p)",
    "No search finds more, for any machine whose VC dimension is proved.",
    MACHINES,
)
def sauer_bound(table: xr.Dataset) -> Finding:
    data = table.sel(machine=table.vc_proved.notnull())
    share = (data.growth / data.sauer_bound).values
    value = f"at most {share.max():.0%} of the bound, for {data.sizes['machine']} machines"
    return Finding(value, "searches give lower bounds", (share <= 1).all())


@claim(
    "App., after eq. (34)",
    "The perceptron with N = d_VC saturates that bound.",
    "equality",
    "At zero threshold, the paper's model, the enumerated count equals Δ(N, p) for every p > N.",
    COUNTS,
    note="It does so with a fixed threshold other than zero.",
)
def perceptron_saturates(table: xr.Dataset) -> Finding:
    data = table.sel(entries="gaussian")
    share = (data.enumerated_max / data.equation_5).where(data.p > data.n)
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


CLAIMS += [
    Claim(
        "stored_information",
        PAPER,
        "Sec. 2.4",
        "Above α_c, c(α) remains the most information that the couplings can store.",
        "quoted from the literature",
        "none",
        note="outside the model: it needs a decoder of the whole set of "
        "labels, and only the bound is computed",
    ),
    Claim(
        "translation_invariant_capacity",
        PAPER,
        "Sec. 3.2, eq. (23)",
        "Translation-invariant couplings have a smaller capacity.",
        "smaller, value unknown",
        "none",
        note="the study `correlated` measures their information, not their capacity",
    ),
]
