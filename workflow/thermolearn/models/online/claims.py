"""What Goldt & Seifert claim for online learning in large networks (Secs. VI and VII, Appendices E to G)."""

import numpy as np
import xarray as xr

from thermolearn.study.claims import SOLVER, Claim, Finding, by_algorithm, claims_of, named, need

PAPER = "Goldt & Seifert"
CLAIMS: list[Claim] = []
claim = claims_of(PAPER, CLAIMS)
CURVES, MAP = "fig5/efficiency", "fig6/efficiency"


def _spans(table: xr.Dataset, name: str, low: float, high: float) -> None:
    need(table[name].min() <= low and table[name].max() >= high, f"{name} from {low:g} to {high:g}")


def _whole_map(table: xr.Dataset) -> xr.Dataset:
    _spans(table, "k", 0.01, 100)
    _spans(table, "nu", 0.01, 10)
    need(min(table.sizes["k"], table.sizes["nu"]) >= 17, "17 points on each axis")
    return named(table)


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
    _spans(table, "nu", 1, 4)
    steps = table.error.sel(algorithm=["hebbian", "perceptron"]).diff("nu")
    return Finding(f"{int((steps < 0).sum())} of {steps.size} steps fall", SOLVER, (steps < 0).all())


@claim(
    "Sec. VII.2, App. F",
    "In a weak potential AdaTron learning breaks down at a critical rate.",
    "ν̃_c = 3",
    "Within 3% of 3 at the lowest k, which is at most 0.01.",
    CURVES,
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
    "Near perfect overlap its rate of change has the sign of ν̃²/3 − ν̃.",
    "stable above ν̃ = 3",
    "Overlap 1 is stable in the closed equation exactly where the expression is positive.",
    "fig7/bifurcation",
    note="The sign is the opposite, ν̃ − ν̃²/3, as the paper's own text assumes.",
)
def sign_of_expansion(table: xr.Dataset) -> Finding:
    need(table.algorithm == "adatron", "AdaTron")
    _spans(table, "nu", 2, 4)
    stable = table.aligned_is_stable.sel(nu=abs(table.nu - 3) > 1e-6)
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
    return Finding(value, SOLVER, cell.status == "steady" and cell.error >= 0.45)


@claim(
    "Sec. VII.3, Fig. 6",
    "The highest efficiency is about the same for all three algorithms.",
    "0.2",
    "Each map's maximum is within 0.02 of 0.2.",
    MAP,
)
def highest_efficiency(table: xr.Dataset) -> Finding:
    best = _whole_map(table).efficiency.max(["k", "nu"])
    return Finding(
        by_algorithm(best, ".4f"), "maxima on the grid; the supremum is 2/π²", (abs(best - 0.2) <= 0.02).all()
    )


def _asymmetry(table: xr.Dataset) -> xr.DataArray:
    efficiency = _whole_map(table).efficiency
    need(np.allclose(table.k.values * table.k.values[::-1], 1), "a grid of k that is symmetric about 1")
    mirrored = efficiency.isel(k=slice(None, None, -1)).assign_coords(k=table.k)
    return abs(efficiency - mirrored).mean(["k", "nu"], skipna=False) / efficiency.mean(["k", "nu"])


@claim(
    "Sec. VII.3",
    "The Hebbian efficiency is roughly symmetric about k = 1.",
    "roughly symmetric",
    "Over the map, the mean of |η̃(k) − η̃(1/k)| is under 15% of the mean efficiency.",
    MAP,
)
def hebbian_symmetry(table: xr.Dataset) -> Finding:
    share = float(_asymmetry(table)[0])
    return Finding(f"{share:.1%}", "depends on the map's range of ν̃", share < 0.15)


@claim(
    "Sec. VII.3",
    "The Perceptron and AdaTron efficiencies are highly asymmetric about k = 1.",
    "highly asymmetric",
    "By the same measure, each is at least twice as asymmetric as Hebbian learning.",
    MAP,
)
def others_asymmetry(table: xr.Dataset) -> Finding:
    share = _asymmetry(table)
    return Finding(
        by_algorithm(share, ".1%"), "depends on the map's range of ν̃", (share[1:] >= 2 * share[0]).all()
    )


def _label_share(table: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    rho, share = np.cos(np.pi * table.error.values), (table.information / table.weight_information).values
    learnt = table.weight_information.values != 0
    return rho[learnt], share[learnt]


@claim(
    "Sec. VII.3, eq. (48)",
    "At small overlap the label information is a fixed share of the weight information.",
    "4/π² = 0.4053",
    "Within 0.1% in every cell with ρ < 0.05.",
    MAP,
)
def information_ratio(table: xr.Dataset) -> Finding:
    rho, share = _label_share(table)
    small = share[rho < 0.05]
    need(small.size, "cells with ρ < 0.05")
    return Finding(
        f"{small.min():.4f} to {small.max():.4f}", SOLVER, (abs(small * np.pi**2 / 4 - 1) <= 1e-3).all()
    )


@claim(
    "Sec. VII.3, eq. (48)",
    "That share is a good approximation up to ρ ≈ 0.9.",
    "about 0.4",
    "Within 20% of 4/π² in every cell with ρ ≤ 0.9.",
    MAP,
)
def information_ratio_range(table: xr.Dataset) -> Finding:
    rho, share = _label_share(_whole_map(table))
    within = share[rho <= 0.9]
    return Finding(f"falls to {within.min():.3f}", SOLVER, (abs(within * np.pi**2 / 4 - 1) <= 0.2).all())


@claim(
    "Sec. VII.3, eq. (49)",
    "At the highest efficiency the weight information is half the cost.",
    "1/2",
    "Within 0.05 of 1/2 in each map's best cell.",
    MAP,
)
def half_the_cost(table: xr.Dataset) -> Finding:
    table = _whole_map(table)
    best = table.isel(table.efficiency.argmax(["k", "nu"]))
    share = best.weight_information / (best.entropy_change + best.excess_heat)
    return Finding(by_algorithm(share, ".3f"), "best cells on the grid", (abs(share - 0.5) <= 0.05).all())


@claim(
    "Sec. VII.3",
    "At the bifurcation AdaTron's efficiency falls to 0 because its information does.",
    "η̃ → 0 and I → 0",
    "In the first cell past ν̃_c at the lowest k, both are under 5% of their highest values.",
    CURVES,
    note="The efficiency does vanish, but because the cost diverges; the information stays finite.",
)
def efficiency_collapses(table: xr.Dataset) -> Finding:
    line = table.sel(algorithm="adatron").isel(k=0)
    past = line.sel(nu=line.nu > line.nu_critical).isel(nu=0)
    need(past.nu < 1.1 * line.nu_critical, "a rate just above the critical one")
    vanishes, forgets = (past[name] < 0.05 * line[name].max() for name in ("efficiency", "information"))
    value = f"η̃ = {float(past.efficiency):g} and I = {float(past.information):.3f} at ν̃ = {float(past.nu):g}"
    return Finding(value, SOLVER, vanishes and forgets, vanishes and np.isposinf(past.entropy_change))


@claim(
    "Sec. VII.3, Fig. 6",
    "A stiffer potential smooths AdaTron's collapse.",
    "smoother for larger k",
    "The distance in ν̃ from the last maximum of the efficiency to ν̃_c grows with k.",
    CURVES,
)
def stiffness_smooths(table: xr.Dataset) -> Finding:
    data = table.sel(algorithm="adatron")
    need(
        data.sizes["k"] > 1 and data.nu.diff("nu").max() <= 0.05, "several k, and steps in ν̃ of 0.05 or less"
    )
    _spans(data, "nu", 1, float(data.nu_critical.max()))
    width = data.nu_critical - data.nu.where(data.efficiency.diff("nu") > 0).max("nu")
    value = ", ".join(f"{float(one):.2f} at k = {float(one.k):g}" for one in width)
    return Finding(value, f"grid step {float(data.nu.diff('nu').max()):.2f}", (width.diff("k") > 0).all())


@claim(
    "Sec. VI, eqs. (37), (38)",
    "The information is at most the entropy change plus the excess heat, after a quench.",
    "η̃ ≤ 1",
    "0 ≤ η̃ ≤ 1 in every cell of the maps.",
    MAP,
)
def second_bound(table: xr.Dataset) -> Finding:
    values = _whole_map(table).efficiency.values
    value = f"from {values.min():.3g} to {values.max():.4f} in {values.size:,} cells"
    return Finding(value, SOLVER, ((values >= 0) & (values <= 1)).all())


@claim(
    "Sec. VI, App. G",
    "That bound holds at all times, with the excess heat of eq. (108).",
    "ΔS + Q_ex ≥ I",
    "It holds at every time for AdaTron at k = 0.001, ν̃ = 2.95, chosen because Q overshoots there.",
    "closure_failure/course",
    note="Eq. (108) takes the steady state to be Gaussian, which it is only for Hebbian learning. "
    "This is a failure of that approximation; it does not refute the bound itself.",
)
def second_bound_at_all_times(table: xr.Dataset) -> Finding:
    _spans(table, "t", 10, 1000)
    line = table.sel(algorithm="adatron", k=0.001, nu=2.95)
    cost = line.entropy_change + line.excess_heat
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
    spans = {dim: float(np.log(late[dim][1] / late[dim][0])) for dim in ("t", "n")}
    powers = {dim: heat.diff(dim) / span for dim, span in spans.items()}
    value = "; ".join(f"in {dim}: {float(p.min()):.3f} to {float(p.max()):.3f}" for dim, p in powers.items())
    holds = all((abs(power - 1) <= 0.05).all() for power in powers.values())
    return Finding(value, f"± {noise * np.sqrt(2) / min(spans.values()):.3f}", holds)


CLAIMS += [
    Claim(
        name,
        PAPER,
        "Sec. VII.2",
        statement,
        "quoted from the literature",
        "none",
        note=f"outside the model: {why}",
    )
    for name, statement, why in (
        (
            "noise_free_decay",
            "Without noise the Perceptron's error decays more slowly than Hebb's.",
            "k = 0, no noise",
        ),
        ("non_uniform_inputs", "Hebbian learning fails for non-uniform inputs.", "inputs are uniform"),
        ("annealed_perceptron", "Annealing improves the noise-free Perceptron.", "k = 0, no noise"),
    )
]
