"""Claims on the transmitted information (Sec. 3)."""

import numpy as np
import xarray as xr

from thermolearn.models.dual_perceptron.claims.paper import COORDINATES, PAPER, RESOURCES, ROUNDING
from thermolearn.study.claims import EXACT, SHOWN, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)


def _rounded(gap: float) -> float:
    """A gap without its rounding error, for printing. Adding 0 turns −0 into 0."""
    return round(gap, 9) + 0


@claim(
    "Sec. 3.2, eq. (20)",
    "The transmitted information is at most the capacity.",
    "I ≤ C",
    "Estimated from the volumes of sampled codes, which involves no count, I never exceeds C by 4 standard "
    "errors. Nor does the exact I of the best couplings found exceed it.",
    "information/information",
    "infomax/infomax",
    caveat=f"With exact volumes it is an identity; the sampled codes test it. {SHOWN}",
)
def information_below_capacity(random: xr.Dataset, best: xr.Dataset) -> Finding:
    need(random.n.max() >= 10 and random.alpha.max() > 2, "N ≥ 10, and a load above 2")
    sampled = random.sel(n=random.n >= 10)
    gap, error = (sampled.capacity - sampled.information).values, sampled.information_se.values
    exact_gap = (best.capacity - best.information).values
    value = (
        f"(C − I)/N from {gap.min():.3f} to {gap.max():.3f} bits for random couplings; "
        f"C − I from {_rounded(exact_gap.min()):.3f} to {exact_gap.max():.3f} bits for the best"
    )
    holds = (gap >= -4 * error - ROUNDING).all() and (exact_gap >= -ROUNDING).all()
    return Finding(value, f"up to ± {error.max():.3f} for random couplings", holds)


@claim(
    "Sec. 3.1, eq. (16)",
    "The log-volume per coupling of random labels tends to a limit l(α).",
    "a finite limit below α_c",
    "At the largest N and α ≤ 1.5 its mean is within 4 standard errors of the replica value, or 3%.",
    "information/information",
)
def volume_limit(table: xr.Dataset) -> Finding:
    return _compare_with_theory(
        table.sel(alpha=table.alpha <= 1.5), "random_label_entropy", "random_label_theory"
    )


@claim(
    "Sec. 3.2, eq. (22)",
    "The information per input of random couplings tends to a limit i(α).",
    "a finite limit",
    "At the largest N its mean is within 4 standard errors of the replica value, or 3%.",
    "information/information",
)
def information_limit(table: xr.Dataset) -> Finding:
    return _compare_with_theory(table, "information", "information_theory")


def _compare_with_theory(table: xr.Dataset, measured: str, theory: str) -> Finding:
    """Whether a mean at the largest N is within 4 standard errors, or 3%, of the replica value."""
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
    "The enumerated I is at most I₀ of eq. (24) in every draw, and meets it for binary couplings at the "
    "highest load, where each has a code of its own.",
    RESOURCES,
    caveat=f"The inequality is an identity; that the two sides meet tests them against each other. {SHOWN}",
)
def source_bound(table: xr.Dataset) -> Finding:
    need(1 in table.bits and table.alpha.max() >= 32, "binary couplings at a load of 32 or more")
    least = float(table.least_source_gap.min(skipna=False))
    left = float(abs(table.least_source_gap.sel(bits=1).isel(alpha=-1)).max(skipna=False))
    value = f"least I₀ − I: {_rounded(least):.3g} bits; at the highest load {_rounded(left):.3g} bits"
    return Finding(value, EXACT, least >= -ROUNDING and left <= ROUNDING)


@claim(
    "Sec. 3.4, eq. (26)",
    "Couplings of K bits have a capacity of at most C, and at most NK.",
    "C_K ≤ min(C, NK)",
    "The codes of all K-bit couplings, counted in every draw, are no more than either formula allows.",
    RESOURCES,
    caveat=f"C_K ≤ NK is an identity; the count tests C_K ≤ C. {SHOWN}",
)
def resource_bound(table: xr.Dataset) -> Finding:
    gap = table.least_capacity_gap.values
    return Finding(f"least gap: {_rounded(gap.min()):.3g} bits", EXACT, (gap >= -ROUNDING).all())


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
