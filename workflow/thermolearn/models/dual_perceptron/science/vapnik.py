"""Growth function, typical capacity and VC dimensions of a machine (Appendix A.2).

Domains are counted for random sets of patterns. Simulated annealing then searches for the set with the most.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.keys import stream
from thermolearn.core.signature import Numbers, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.models.dual_perceptron.parameters import DRAWS, MACHINE, MACHINE_P, SEED, STEPS
from thermolearn.models.dual_perceptron.science.counting import count_domains, sauer
from thermolearn.models.dual_perceptron.science.machines import MACHINES, Machine
from thermolearn.models.dual_perceptron.science.results import estimate, with_errors

VARIABLES = {
    "growth": Variable("most domains found, a lower bound on the growth function, eq. (32)"),
    "growth_exact": Variable("1 where growth meets a proved ceiling, and so is the growth function"),
    **with_errors(
        typical_capacity=Variable("typical capacity, the mean of log₂ Δ, eq. (30)", "bit"),
        capacity_per_pattern=Variable("typical capacity over p, which must vanish by eq. (31)", "bit"),
    ),
    "shattered_share": Variable("share of the random sets of patterns that have all 2^p domains"),
    "counts_exact": Variable("1 if domains are enumerated, 0 if sampled, which gives lower bounds"),
    "parameters": Variable("number of couplings"),
    "vc_proved": Variable("VC dimension known by proof; NaN if there is none"),
}
SUMMARY = {
    "vc_found": Variable("largest p of the table with a shattered set, a lower bound on the VC dimension"),
    "vc_typical": Variable("largest p of the table at which every random set was shattered"),
    "vc_dimension": Variable("vc_proved where there is one, and otherwise vc_found"),
    "sauer_bound": Variable("Δ(vc_dimension, p), eq. (34); sure to be a ceiling only with vc_proved"),
}
_FULL_SEARCH = 8  # beyond this p a count costs about p³, and the search takes fewer steps in proportion
_FLAT_SHARE = 0.01  # only this share of the steps is taken if every random set meets the proved ceiling
_PROPOSAL_WIDTH = 1.5  # new entries are spread more widely than random ones, to reach unusual sets
_FIRST_TEMPERATURE = 0.02  # the typical share of the domains that a step may lose; it falls linearly to 0


def _anneal(
    count: Callable[[np.ndarray], int], patterns: np.ndarray, steps: int, rng: np.random.Generator
) -> int:
    """The most domains met while two entries of a pattern at a time are drawn again.

    Only 2^p, every labelling, ends the search early. It knows nothing of Sauer's bound, so it can break it.
    """
    best = current = count(patterns)
    pairs = math.ceil(patterns.shape[1] / 2)
    for step in range(steps):
        if best == 2 ** len(patterns):
            break
        proposal = patterns.copy()
        mu, pair = divmod(int(rng.integers(len(proposal) * pairs)), pairs)
        entries = proposal[mu, 2 * pair : 2 * pair + 2]
        entries[:] = _PROPOSAL_WIDTH * rng.standard_normal(entries.size)
        found = count(proposal)
        temperature = _FIRST_TEMPERATURE * (1 - step / steps)
        if found >= current * (1 - temperature * rng.exponential()):
            patterns, current, best = proposal, found, max(best, found)
    return best


def _cell(machine: Machine, p: int, draws: int, steps: int, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(stream(seed, "machines", {MACHINE_P: p}))
    count = machine.counter(rng)
    found, most = np.empty(draws), -1
    for i in range(draws):
        patterns = rng.standard_normal((p, machine.inputs))
        found[i] = count(patterns)
        if found[i] > most:
            best_patterns, most = patterns, found[i]
    ceiling = sauer(machine.vc_dimension or p, p)
    if machine is MACHINES["learnable_threshold"]:
        ceiling = count_domains(machine.inputs, p, "learnable")
    steps = round(steps * min(1, _FULL_SEARCH / p) ** 4)
    if (found == ceiling).all():
        steps = math.ceil(_FLAT_SHARE * steps)
    best = _anneal(count, best_patterns, steps, rng)
    return {
        "growth": float(best),
        "growth_exact": np.int8(best == ceiling),
        **estimate("typical_capacity", np.log2(found)),
        **estimate("capacity_per_pattern", np.log2(found) / p),
        "shattered_share": np.mean(found == 2**p),
        "counts_exact": np.int8(machine.count is not None),
        "parameters": np.int64(machine.parameters),
        "vc_proved": float(machine.vc_dimension or math.nan),
    }


def measure(machine: Any, p: Any, draws: int, steps: int, seed: int) -> xr.Dataset:
    """The cells of `growth`."""
    settings = DRAWS.check(draws), STEPS.check(steps), SEED.check(seed)
    if isinstance(machine, Machine):
        return sweep(lambda p: _cell(machine, p, *settings), {MACHINE_P: p}, VARIABLES)
    axes = {MACHINE: machine, MACHINE_P: p}
    return sweep(lambda machine, p: _cell(MACHINES[machine], p, *settings), axes, VARIABLES)


def add_dimensions(table: xr.Dataset) -> xr.Dataset:
    """Add the VC dimensions, as the last p that is shattered (Sec. 2.2), and Sauer's bound."""
    cells = table if "p" in table.dims else table.expand_dims("p")
    for name in ("counts_exact", "parameters", "vc_proved"):
        table[name] = cells[name].isel(p=0, drop=True)
    table["vc_found"] = (cells.p * (cells.growth == 2.0**cells.p)).max("p")
    table["vc_typical"] = (cells.p * (cells.shattered_share == 1)).max("p")
    table["vc_dimension"] = table.vc_proved.fillna(table.vc_found).astype(int)
    bound = np.vectorize(lambda d, p: float(sauer(int(d), int(p))) if d else math.nan)
    table["sauer_bound"] = xr.apply_ufunc(bound, table.vc_dimension, table.p)
    for name, variable in SUMMARY.items():
        table[name].attrs = variable.attrs
    return table


@takes(MACHINE_P, DRAWS, STEPS, SEED, gives=VARIABLES | SUMMARY)
def growth(
    machine: Machine | str | Iterable[str], p: Numbers, draws: int = 20, steps: int = 2000, seed: int = 0
) -> xr.Dataset:
    """The growth function, typical capacity and VC dimensions of a Machine, or of built-in ones by name.

    `draws` random sets of p patterns give the typical values, and a search of `steps` steps from the
    best of them gives the worst case. Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    machine : a Machine, or one or several names
        Built in are intervals, rectangles, fixed_threshold, learnable_threshold and committee.

    Examples
    --------
    >>> import thermolearn as tl
    >>> found = tl.duality.growth("intervals", p=[1, 2, 3], draws=3, steps=10)
    >>> found.growth.values.tolist(), found.vc_found.item()
    ([2.0, 4.0, 7.0], 2)
    """
    return add_dimensions(measure(machine, p, draws, steps, seed))
