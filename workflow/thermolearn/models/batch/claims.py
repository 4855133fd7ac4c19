"""What Goldt & Seifert claim for the mean force (Sec. VII.1) and for batch learning (Appendix D)."""

import numpy as np
import xarray as xr

from thermolearn.learning.named import named
from thermolearn.study.claims import Claim, Finding, claims_of, need

CLAIMS: list[Claim] = []
claim = claims_of("Goldt & Seifert", CLAIMS, ("algorithm", "k", "nu", "alpha", "t", "n", "dt", "bin"))


@claim(
    "Sec. VII.1, eq. (42)",
    "The mean learning force falls as one over the root of N.",
    "exponent −1/2",
    "The fitted exponent is within 0.02 of −1/2.",
    "mean_force/force",
)
def force_scaling(table: xr.Dataset) -> Finding:
    need(table.n.max() >= 100 and table.exponent_se < 0.007, "sizes and samples enough to fit an exponent")
    return Finding(
        f"{float(table.exponent):.3f}", f"± {float(table.exponent_se):.3f}", abs(table.exponent + 0.5) <= 0.02
    )


@claim(
    "Sec. VII.1, eq. (42)",
    "The mean force on a weight depends on the sign of the teacher's weight alone.",
    "∝ sgn(T_n)",
    "At the largest N, a fit to sgn(T_n) explains 95% of the force's variation over T_n.",
    "mean_force/force",
    note="The force is proportional to T_n itself; the printed form is its average over the size of T_n.",
)
def force_follows_sign(table: xr.Dataset) -> Finding:
    need(table.n.max() >= 100, "N ≥ 100")
    large = table.isel(n=-1).dropna("bin", subset=["profile"])
    x, y = large.teacher_weight.values, large.profile.values
    # The share of the variation that a least-squares fit of y = a·f explains, for f = sgn(T_n) and f = T_n.
    sign, size = ((f @ y) ** 2 / (f @ f) / (y @ y) for f in (np.sign(x), x))
    noise = float((large.profile_se**2).sum() / (y @ y))
    value = f"sgn(T_n) explains {sign:.1%}, and T_n {size:.1%}"
    return Finding(value, f"noise is {noise:.1%} of the variation", sign >= 0.95, size >= 0.95)


@claim(
    "App. D",
    "In batch learning the information is at most the entropy change plus the heat.",
    "η ≤ 1",
    "In simulations 0 ≤ η ≤ 1 at the last time, for every algorithm and load.",
    "batch/summary",
)
def batch_bound(table: xr.Dataset) -> Finding:
    need(table.k.min() * table.t.max() >= 1 and table.nu.min() > 0, "learning up to a time of 1/k")
    last = named(table).isel(t=-1)
    values = last.efficiency.values
    value, error = (
        f"from {values.min():.3f} to {values.max():.3f}",
        f"up to ± {float(last.efficiency_se.max()):.3f}",
    )
    return Finding(value, error, ((values >= 0) & (values <= 1)).all())
