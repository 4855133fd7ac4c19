"""The public calls of `thermolearn.classes`. They compute what the pipeline stores, number for number."""

from collections.abc import Iterable
from typing import Any

import xarray as xr

from thermolearn.core.keys import SEED
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.learning.parameters import RUNS, N, T
from thermolearn.models.classes.parameters import PARAMETERS
from thermolearn.models.classes.science import simulation, theory

Names = str | Iterable[str]
Counts = int | Iterable[int]
_OVER_TIME = {name: variable for name, variable in theory.VARIABLES.items() if name != "relaxation_rate"}


@takes(*PARAMETERS, gives=theory.VARIABLES)
def steady_state(
    algorithm: Names,
    classes: Counts,
    k: Numbers,
    nu: Numbers,
    temperature: Numbers = 1,
    flip: Numbers = 0,
    snr: Numbers | None = None,
) -> xr.Dataset:
    """Where online learning of many classes with N → ∞ inputs ends after a quench, and what that costs.

    Sequences become dimensions. Entropies and costs are per input site, summed over the classes. The true
    heat is not known for many classes, so there is no `efficiency`; see docs/classes.md.
    Equation numbers are those of Goldt & Seifert (2017).

    Examples
    --------
    >>> import thermolearn as tl
    >>> end = tl.classes.steady_state("hebbian", classes=[2, 3, 10], k=1, nu=5)
    >>> end.error.values.round(2)
    array([0.24, 0.37, 0.71])
    """
    given = _cells(algorithm, classes, k, nu, temperature, flip, snr)
    return theory.costs(theory.ends(**given), **given)


@takes(*PARAMETERS, T, gives=_OVER_TIME)
def time_course(
    algorithm: Names,
    classes: Counts,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    temperature: Numbers = 1,
    flip: Numbers = 0,
    snr: Numbers | None = None,
) -> xr.Dataset:
    """Online learning of many classes with N → ∞ inputs, at the times t after a quench.

    Sequences become dimensions. Entropies and costs are per input site, summed over the classes.
    Equation numbers are those of Goldt & Seifert (2017).

    Examples
    --------
    >>> import thermolearn as tl
    >>> course = tl.classes.time_course("softmax", classes=10, k=1, nu=5, t=[0, 2])
    >>> course.error.values.round(2), course.path_cost.values.round(2)
    (array([0.9 , 0.75]), array([0.  , 2.29]))
    """
    return theory.time_courses(t, **_cells(algorithm, classes, k, nu, temperature, flip, snr))


@takes(*PARAMETERS, T, N, RUNS, SEED, gives=simulation.VARIABLES)
def simulate(
    algorithm: Names,
    classes: Counts,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Counts = 1000,
    runs: int = 1,
    seed: int = 0,
    temperature: Numbers = 1,
    flip: Numbers = 0,
    snr: Numbers | None = None,
) -> xr.Dataset:
    """Runs of the Langevin equation for one student a class, each with n weights, on Gaussian inputs.

    Sequences become dimensions, and the results are by `run`. Times are rounded to whole steps of 1/n. The
    error is measured on 10,000 fresh inputs. Runs approach the theory where n is far above `classes`.

    Examples
    --------
    >>> import thermolearn as tl
    >>> runs = tl.classes.simulate("softmax", classes=10, k=1, nu=5, t=[0, 2], n=300, runs=2)
    >>> runs.error.mean("run").values.round(2)
    array([0.9 , 0.75])
    """
    given = _cells(algorithm, classes, k, nu, temperature, flip, snr) | rereadable({"n": n, "t": t})
    return simulation.simulations(seed=seed, run=range(RUNS.check(runs)), **given)


def _cells(*values: Any) -> dict[str, Any]:
    """The values of the `PARAMETERS`, by name."""
    return rereadable({one.name: value for one, value in zip(PARAMETERS, values, strict=True)})
