"""Claims on the error and how it evolves (Sec. VII.2, Appendices E and F)."""

import numpy as np
import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.named import by_algorithm, named
from thermolearn.models.online.claims.paper import COORDINATES, CURVES, ERRORS, PAPER, spans
from thermolearn.study.claims import SOLVER, Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS, COORDINATES)

_AT_CRITICAL = 1e-6  # a rate this close to 3 is that rate but for rounding, and its stability is marginal


@claim(
    "Sec. VII.2, Fig. 4",
    "The equations of motion describe simulations with N = 10,000.",
    "agreement by eye",
    "The mean simulated error is within 0.01 of theory at every time.",
    "fig4/ensemble",
)
def theory_matches_simulation(runs: xr.Dataset) -> Finding:
    need(runs.n.min() >= 10_000 and runs.runs >= 5, "five runs at N = 10,000")
    need(runs.sizes["t"] >= 10 and runs.k.min() * runs.t.max() >= 1, "ten times that reach 1/k")
    gap = float(abs(named(runs).error - runs.error_theory).max(skipna=False))
    return Finding(
        f"largest gap {gap:.4f}", f"standard errors up to {float(runs.error_se.max()):.4f}", gap <= 0.01
    )


@claim(
    "App. E, eqs. (92), (93)",
    "For Hebbian learning ⟨sgn(x)·x⟩ = 2/π.",
    "0.637",
    "The value implied by the simulated R at the last time is within 5 standard errors, or 1%.",
    "fig4/ensemble",
    note="It is √(2/π) = 0.798.",
)
def hebbian_average(runs: xr.Dataset) -> Finding:
    need(runs.n.min() >= 1000 and runs.runs >= 5, "five runs at N ≥ 1,000")
    need(runs.k.min() * runs.t.max() >= 1, "a time of 1/k or later")
    last = runs.sel(algorithm="hebbian", nu=1).isel(k=0, t=-1)
    gain = float(-np.expm1(-last.k * last.t) / last.k)
    value, stderr = last.R.item() / gain, last.R_se.item() / gain
    printed, corrected = (
        abs(value - x) <= max(5 * stderr, 0.01 * x) for x in (2 / np.pi, np.sqrt(2 / np.pi))
    )
    return Finding(f"{value:.3f}", f"± {stderr:.3f}", printed, corrected)


@claim(
    "Sec. VII.2",
    "Fluctuations of the error between runs scale inversely with N.",
    "exponent −1",
    "Read as the variance: its fitted exponent is within 3 standard errors of −1 for each algorithm.",
    "finite_size/ensemble",
)
def self_averaging(runs: xr.Dataset) -> Finding:
    last = named(runs).isel(k=0, nu=0, t=-1)
    power, stderr = 2 * last.error_exponent, 2 * last.error_exponent_se
    need(stderr.max() < 0.15, "enough runs and sizes to fit an exponent")
    value = f"{by_algorithm(power, '.2f')}; the standard deviation has half of that"
    return Finding(value, f"± {float(stderr.max()):.2f}", (abs(power + 1) <= 3 * stderr).all())


@claim(
    "Sec. VII.2",
    "Hebbian learning takes the longest to converge.",
    "slowest at ν̃ = 1",
    "Its relaxation rate is the lowest of the three.",
    "fig4/efficiency",
    figures=("fig4/error_course",),
)
def hebbian_is_slowest(table: xr.Dataset) -> Finding:
    rate = named(table).relaxation_rate.sel(nu=1).isel(k=0)
    return Finding(by_algorithm(rate), SOLVER, (rate[0] < rate[1:]).all())


@claim(
    "Sec. VII.2",
    "Hebbian learning gives the lowest error.",
    "lowest at ν̃ = 1",
    "Its final error is the lowest at ν̃ = 1, the rate of Fig. 4, for every k.",
    CURVES,
    figures=(ERRORS,),
)
def hebbian_error_is_lowest(table: xr.Dataset) -> Finding:
    error = named(table).error.sel(nu=table.nu > 0)
    wins = (error[0].drop_vars("algorithm") < error[1:]).all("algorithm")
    value = f"{by_algorithm(error.sel(nu=1).isel(k=0))} at k = {float(table.k[0]):g}"
    if not wins.all():
        value += f"; at other rates it loses in {int((~wins).sum())} of {wins.size} cells"
        value += f", all with ν̃ ≤ {float(error.nu.where(~wins).max()):g}"
    return Finding(value, SOLVER, wins.sel(nu=1).all())


@claim(
    "Sec. VII.2, Fig. 5",
    "The Hebbian and Perceptron errors fall as the rate grows.",
    "falling",
    "Every step in ν̃ lowers the final error, for every k.",
    CURVES,
)
def errors_fall(table: xr.Dataset) -> Finding:
    spans(table, "nu", 1, 4)
    steps = table.error.sel(algorithm=["hebbian", "perceptron"]).diff("nu")
    return Finding(f"{int((steps < 0).sum())} of {steps.size} steps fall", SOLVER, (steps < 0).all())


@claim(
    "Sec. VII.2, App. F",
    "In a weak potential AdaTron learning breaks down at a critical rate.",
    "ν̃_c = 3",
    "Within 3% of 3 at the lowest k, which is at most 0.01.",
    CURVES,
    figures=(ERRORS,),
)
def critical_rate(table: xr.Dataset) -> Finding:
    need(table.k.min() <= 0.01, "k ≤ 0.01")
    rates = table.nu_critical.sel(algorithm="adatron")
    value = "; ".join(
        f"{float(rates[i]):.4f} at k = {float(rates.k[i]):g}" for i in sorted({0, rates.size - 1})
    )
    return Finding(value, SOLVER, abs(rates[0] / 3 - 1) <= 0.03)


@claim(
    "App. F, eq. (102)",
    "For AdaTron near perfect overlap, the overlap's rate of change has the sign of ν̃²/3 − ν̃.",
    "stable above ν̃ = 3",
    "Overlap 1 is stable in the closed equation exactly where the expression is positive.",
    "fig7/bifurcation",
    note="The sign is the opposite, ν̃ − ν̃²/3, as the paper's own text assumes.",
)
def sign_of_expansion(table: xr.Dataset) -> Finding:
    need(table.algorithm == "adatron", "AdaTron")
    spans(table, "nu", 2, 4)
    stable = table.aligned_is_stable.sel(nu=abs(table.nu - 3) > _AT_CRITICAL)
    value = (
        f"stable for ν̃ from {float(stable.nu.where(stable).min()):.2f} to "
        f"{float(stable.nu.where(stable).max()):.2f}"
    )
    step = f"grid step {float(table.nu.diff('nu').max()):.2f}"
    return Finding(value, step, (stable == (stable.nu > 3)).all(), (stable == (stable.nu < 3)).all())


@claim(
    "Sec. VII.2, Fig. 7",
    "Past the critical rate AdaTron has a stable fixed point at chance level.",
    "ε → 1/2",
    "At k = 0.01 and ν̃ = 4, as in Fig. 7, there is a steady state with ε ≥ 0.45.",
    CURVES,
    note="There is no fixed point: Q grows without bound while the error settles below 1/2, "
    "which it reaches only as ν̃ → ∞.",
)
def fixed_point_at_chance(table: xr.Dataset) -> Finding:
    cell = table.sel(algorithm="adatron", k=0.01, nu=4)
    value = f"{cell.status.item()}, ε = {float(cell.error):.4f}"
    return Finding(value, SOLVER, cell.status == statuses.STEADY and cell.error >= 0.45)
