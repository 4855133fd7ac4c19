"""The public calls of `thermolearn.committee`."""

from collections.abc import Iterable
from typing import Any

import xarray as xr

from thermolearn.core.keys import SEED
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.learning.parameters import RUNS, N, T
from thermolearn.learning.schedule import TABLE, TableLike
from thermolearn.models.committee.parameters import FINAL_PARAMETERS, MEASURE, PARAMETERS, TUNED_BY
from thermolearn.models.committee.science import stages
from thermolearn.models.committee.science.outputs import VARIABLES, with_unit_numbers
from thermolearn.models.committee.science.tuning import TUNED

Units = int | Iterable[int]
_OF_AN_END = {name: variable for name, variable in VARIABLES.items() if name != "heat"}
_OF_A_COURSE = {
    name: _OF_AN_END[name] for name in _OF_AN_END if name not in ("relaxation_rate", "other_phase")
}


@takes(*FINAL_PARAMETERS, TABLE, gives=_OF_AN_END)
def steady_state(
    k: Numbers,
    nu: Numbers,
    students: Units = 2,
    teachers: Units | str = 2,
    activation: str | Iterable[str] = "erf",
    temperature: Numbers = 1,
    output_noise: Numbers = 0,
    R0: Numbers | None = None,
    Q0: Numbers | None = None,
    *,
    table: TableLike = None,
    **others: Any,
) -> xr.Dataset:
    """Where a soft committee machine with N → ∞ inputs ends, and what that costs.

    Sequences become dimensions. Costs are per input site. Only linear regression, one `linear` unit for one
    teacher, has the true heat. The closure needs a fixed second layer and a constant rate.

    Examples
    --------
    >>> import thermolearn as tl
    >>> end = tl.committee.steady_state(k=0.01, nu=[0.3, 1], temperature=0.01)
    >>> end.phase.values.tolist(), end.path_cost.values.round(2).tolist()
    (['symmetric', 'specialised'], [6.93, 5.99])
    """
    given = _cells(k, nu, students, teachers, activation, temperature, output_noise, R0, Q0, others, table)
    return with_unit_numbers(stages.costs(stages.steady_states(**given), **given))


@takes(*PARAMETERS, T, TABLE, gives=_OF_A_COURSE)
def time_course(
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    students: Units = 2,
    teachers: Units | str = 2,
    activation: str | Iterable[str] = "erf",
    temperature: Numbers = 1,
    output_noise: Numbers = 0,
    R0: Numbers = 0.01,
    Q0: Numbers | None = None,
    *,
    table: TableLike = None,
    **others: Any,
) -> xr.Dataset:
    """A soft committee machine with N → ∞ inputs at the times t.

    Sequences become dimensions. The outputs are those of `steady_state`. `phase` and `status` are those of
    the path's end, unless a time has no efficiency.

    Examples
    --------
    >>> import thermolearn as tl
    >>> course = tl.committee.time_course(k=0.01, nu=1, t=[20, 150, 500], temperature=0.01)
    >>> course.specialisation.values.round(2)
    array([0.01, 0.36, 0.8 ])
    """
    given = _cells(k, nu, students, teachers, activation, temperature, output_noise, R0, Q0, others, table)
    return with_unit_numbers(stages.time_courses(t, **given))


@takes(*PARAMETERS, T, N, RUNS, SEED, TABLE)
def simulate(
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    n: Units = 1000,
    runs: int = 1,
    seed: int = 0,
    students: Units = 2,
    teachers: Units | str = 2,
    activation: str | Iterable[str] = "erf",
    temperature: Numbers = 1,
    output_noise: Numbers = 0,
    R0: Numbers = 0.01,
    Q0: Numbers | None = None,
    *,
    table: TableLike = None,
    **others: Any,
) -> xr.Dataset:
    """Runs of the Langevin equation for a committee with n inputs of ±1, and their measured heat.

    Sequences become dimensions. By run and time, the Dataset holds `Q`, `R`, `v`, `specialisation`, `error`,
    `information`, `weight_information` and `entropy_change` as in `steady_state`; the total `heat` per input
    site in kT; and a `status`: "ok", "zero_temperature" (no heat in kT) or "runaway" (all NaN).
    Times are rounded to whole steps of 1/n, and `t_simulated` holds the result.

    Each run draws its start, so its overlaps scatter about R0 by √(Q0/n), and any student may come to
    follow any teacher.

    Examples
    --------
    >>> import thermolearn as tl
    >>> runs = tl.committee.simulate(
    ...     k=0.01, nu=0.5, t=[20, 150], n=400, runs=8, activation="relu", temperature=0.01
    ... )
    >>> runs.error.mean("run").values.round(2)
    array([0.11, 0.03])
    """
    given = _cells(k, nu, students, teachers, activation, temperature, output_noise, R0, Q0, others, table)
    return with_unit_numbers(stages.simulations(t, seed, n=n, run=range(RUNS.check(runs)), **given))


@takes(*TUNED_BY, TABLE, MEASURE, gives=TUNED)
def equal_error(
    k: Numbers,
    error: Numbers,
    students: Units = 2,
    teachers: Units | str = 2,
    activation: str | Iterable[str] = "erf",
    temperature: Numbers = 1,
    output_noise: Numbers = 0,
    R0: Numbers | None = None,
    Q0: Numbers | None = None,
    *,
    table: TableLike = None,
    measure: str = "path",
    **others: Any,
) -> xr.Dataset:
    """Tune each committee's rate `nu` so that it ends at this `error`, and give its costs there.

    Sequences become dimensions. A schedule keeps its shape, and `nu` scales it. Where several rates give the
    error, the one that is most efficient in the chosen `measure` is `nu`. Read `status` first.

    The path cost is too low where sample noise dominates, and so favours fast rates. Compare committees by
    `slowest_path_cost` as well.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tuned = tl.committee.equal_error(k=0.01, error=0.02, temperature=0.003)
    >>> tuned[["nu", "path_cost", "other_nu", "other_path_cost"]].to_array().values.round(2)
    array([2.31, 7.56, 0.27, 8.3 ])
    """
    given = _cells(k, None, students, teachers, activation, temperature, output_noise, R0, Q0, others, table)
    return with_unit_numbers(stages.tuned(measure, error=error, **given))


def _cells(*arguments: Any) -> dict[str, Any]:
    """The arguments that all calls share, as the stages take them."""
    *values, others, table = arguments
    names = ("k", "nu", "students", "teachers", "activation", "temperature", "output_noise", "R0", "Q0")
    return rereadable(dict(zip(names, values, strict=True)) | others | {"table": table})
