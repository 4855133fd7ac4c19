"""The most efficient member of a family of algorithms, at a required long-time error.

`formula_search` finds its parameters. The named algorithms and Kinouchi and Caticha's are tuned to the same
error, for comparison, and the search also starts from the members that are most like them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.parameter import rounded
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.measures import MEASURE, MEASURES, Measure
from thermolearn.learning.parameters import K
from thermolearn.learning.statuses import BEST_FOUND, UNREACHABLE
from thermolearn.learning.teacher import LABEL_NOISE
from thermolearn.models.online.parameters import Setup
from thermolearn.models.optimal.parameters import (
    ERROR,
    FIXED_NU,
    OPTIONAL,
    check_family,
    check_implemented,
    check_search,
)
from thermolearn.models.optimal.science import evaluation, kinouchi_caticha
from thermolearn.models.optimal.science.evaluation import Learning
from thermolearn.models.optimal.science.fixed_points import rates_for
from thermolearn.models.optimal.science.formula_search import FormulaSearch

_ENTRIES = ("formula", *NAMED, kinouchi_caticha.NAME)
_EACH = {
    "nu": Variable("normalised learning rate"),
    **evaluation.RESULTS,
    "status": Variable("best_found, on_edge, gave_up, unreachable, or why no candidate has the chosen cost"),
}
_AT_OWN_RATE = "of Kinouchi and Caticha's modulation at its own rate; it needs to know ρ"
_VARIABLES = {name: replace(variable, dims=("algorithm",)) for name, variable in _EACH.items()} | {
    **evaluation.QUENCH_CEILINGS,
    "rejected": Variable("number of candidates that reach the error but have no value of the chosen cost"),
    "kc_error": Variable(f"error {_AT_OWN_RATE}"),
    **{
        f"kc_{one.efficiency}": Variable(f"{one.adjective} efficiency {_AT_OWN_RATE}")
        for one in MEASURES.values()
    },
}
OUTPUTS = (*_VARIABLES, "needs_rho", *(parameter.name for parameter in (ERROR, MEASURE, *LABEL_NOISE)))


@takes(K, ERROR, MEASURE, *OPTIONAL, gives=_VARIABLES)
def best_algorithm(
    formula: str,
    k: Numbers,
    error: Numbers,
    search: Mapping[str, Sequence[float]],
    *,
    nu: float | None = None,
    measure: str = "exact",
    **optional: Numbers,
) -> xr.Dataset:
    """The best parameters found for a formula: those of highest efficiency (38) at a long-time `error`.

    The dimension `algorithm` sets the formula beside the named algorithms and Kinouchi and Caticha's,
    each with its rate tuned to the same error. The last needs to know ρ, as `needs_rho` says.
    `measure` chooses the efficiency that is optimised; the result has all three. `status` is "best_found",
    "on_edge" if a value lies at an end of its range, or "gave_up"; otherwise values are NaN.
    Sequences become dimensions. Equation numbers are those of Goldt & Seifert (2017).

    Parameters
    ----------
    formula : text
        F as a formula in z, Q and the parameters in `search`.
    search : a dict of [low, high] by name
        The range of each of the formula's parameters, and of "nu" if the rate is to be searched too.
    nu : a number above 0, or None
        The formula's rate if it is not searched; 1 if left out.

    Returns
    -------
    xarray.Dataset
        The best value of each searched parameter under its name, `needs_rho`, and:

    Examples
    --------
    >>> import thermolearn as tl
    >>> found = tl.best_algorithm("z < kappa", 0.1, 0.3, search={"kappa": [0, 4], "nu": [0.1, 3]})
    >>> found.kappa.item(), found.status.sel(algorithm="formula").item()
    (4.0, 'on_edge')
    """
    ranges, chosen = check_search(search), evaluation.checked_measure(measure)
    in_use = [one.name for one in OPTIONAL if not np.array_equal(np.asarray(optional[one.name]), one.default)]
    family = check_family(formula, ranges, nu, [*OUTPUTS, *in_use])
    rate = FIXED_NU.check(1 if nu is None else nu)
    own = {name: Variable(f"best value found for {name} in the formula") for name in ranges if name != "nu"}
    given = rereadable({K: k, ERROR: error} | {one: optional[one.name] for one in OPTIONAL})
    check_implemented(given)

    def setup_of(values: Mapping[str, Any]) -> Setup:
        return evaluation.setup_of({"algorithm": family, "nu": rate, **values})

    def cell(error: float, **values: Any) -> dict[str, Any]:
        setup, u = setup_of(values), evaluation.signal_for(error)
        others = (*map(resolve, NAMED), kinouchi_caticha.modulation(u, setup.teacher))
        rivals = [_tuned_rival(replace(setup, algorithm=one), u, chosen) for one in others]
        status, best, rejected = FormulaSearch(setup, ranges, u, chosen).run(
            [one for one, _ in rivals if one]
        )
        rows = [_row(*one) for one in ((best, status), *rivals)]
        found = dict(best.setup.algorithm.parameters) if best else dict.fromkeys(own, math.nan)
        return (
            found
            | evaluation.stacked(rows)
            | evaluation.quench_ceilings(error)
            | {"rejected": np.int64(rejected)}
        )

    result = sweep(cell, given, _VARIABLES | own)
    without_error = {one: given[one] for one in given if one is not ERROR}
    untuned = sweep(lambda **values: _kinouchi_caticha_untuned(setup_of(values)), without_error, _VARIABLES)
    result = result.assign({name: untuned[name].variable for name in untuned})
    needs_rho = [name == kinouchi_caticha.NAME for name in _ENTRIES]
    result["needs_rho"] = "algorithm", needs_rho, Variable("whether F needs ρ, which no student knows").attrs
    entries = "algorithm", list(_ENTRIES), Variable("learning algorithm").attrs
    return evaluation.with_measure(result.assign_coords(algorithm=entries), chosen)


def _row(quench: Learning | None, status: str) -> dict[str, Any]:
    if quench is None:
        return {"nu": math.nan} | evaluation.no_results(status)
    return {"nu": quench.setup.nu} | quench.results() | {"status": status}


def _tuned_rival(setup: Setup, u: float, measure: Measure) -> tuple[Learning | None, str]:
    """A fixed algorithm at the cheapest of the rates that take it to u, and its status."""
    quenches = (Learning(replace(setup, nu=rounded(nu))) for nu in rates_for(setup, u))
    best = min((one for one in quenches if one.ends_at(u)), key=lambda one: one.cost(measure), default=None)
    failure = best.failure(measure) if best else UNREACHABLE
    return (None, failure) if failure else (best, BEST_FOUND)


def _kinouchi_caticha_untuned(setup: Setup) -> dict[str, float]:
    """The error and the efficiencies of that modulation at its own rate, ν = B."""
    row = evaluation.no_results(UNREACHABLE)
    if np.isfinite(u := kinouchi_caticha.own_signal(setup)):
        algorithm = kinouchi_caticha.modulation(u, setup.teacher)
        if (quench := Learning(replace(setup, algorithm=algorithm, nu=setup.batch_size))).ends_at(u):
            row = quench.results()
    efficiencies = {f"kc_{one.efficiency}": row[one.efficiency] for one in MEASURES.values()}
    return {"kc_error": row["error_reached"]} | efficiencies
