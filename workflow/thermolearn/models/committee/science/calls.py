"""The public calls of `thermolearn.committee`."""

from collections.abc import Iterable
from typing import Any

import xarray as xr

from thermolearn.core.keys import SEED
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.learning.parameters import RUNS, N, T
from thermolearn.models.committee.parameters import PARAMETERS
from thermolearn.models.committee.science import stages
from thermolearn.models.committee.science.outputs import numbered

Units = int | Iterable[int]


@takes(*PARAMETERS)
def steady_state(
    k: Numbers,
    nu: Numbers,
    students: Units = 2,
    teachers: Units | str = 2,
    activation: str | Iterable[str] = "erf",
    temperature: Numbers = 1,
    output_noise: Numbers = 0,
    R0: Numbers = 0.01,
    Q0: Numbers | None = None,
    **others: Numbers,
) -> xr.Dataset:
    """Where a soft committee machine with N → ∞ inputs ends after a quench, and what that costs.

    Sequences become dimensions. The Dataset holds, per input site:

    - `Q` over (student, other_student) and `R` over (student, teacher), and `specialisation`, R_11 − R_12;
    - `error`, half the mean square difference of the clean outputs;
    - `information`, from the two outputs' correlation, and `weight_information`, in nats;
    - `path_cost` and `path_efficiency`, which are to be preferred;
    - `entropy_change`, `excess_heat` and `efficiency` in the Gaussian closure, with `closure_ok`;
    - `phase`, `other_phase`, `relaxation_rate` and `status`.

    Read `status` first: a "saddle" is a plateau that only the start's symmetry holds.

    Examples
    --------
    >>> import thermolearn as tl
    >>> end = tl.committee.steady_state(k=0.01, nu=[0.3, 1], temperature=0.01)
    >>> end.phase.values.tolist(), end.path_cost.values.round(2).tolist()
    (['symmetric', 'specialised'], [6.89, 5.97])
    """
    given = _cells(k, nu, students, teachers, activation, temperature, output_noise, R0, Q0, others)
    return numbered(stages.costs(stages.steady_states(**given), **given))


@takes(*PARAMETERS, T)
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
    **others: Numbers,
) -> xr.Dataset:
    """A soft committee machine with N → ∞ inputs at the times t after a quench.

    Sequences become dimensions. The Dataset holds what `steady_state` defines: `Q`, `R`, `specialisation`,
    `error`, `information`, `weight_information`, `path_cost`, `path_efficiency`, `entropy_change`,
    `excess_heat`, `efficiency` and `closure_ok`. `phase` and `status` are those of the path's end.

    Examples
    --------
    >>> import thermolearn as tl
    >>> course = tl.committee.time_course(k=0.01, nu=1, t=[20, 150, 500], temperature=0.01)
    >>> course.specialisation.values.round(2)
    array([0.01, 0.36, 0.8 ])
    """
    given = _cells(k, nu, students, teachers, activation, temperature, output_noise, R0, Q0, others)
    return numbered(stages.time_courses(t, **given))


@takes(*PARAMETERS, T, N, RUNS, SEED)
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
    **others: Numbers,
) -> xr.Dataset:
    """Runs of the Langevin equation for a committee with n inputs of ±1, and their measured heat.

    Sequences become dimensions. By run and time, the Dataset holds `Q`, `R`, `specialisation`, `error`,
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
    given = _cells(k, nu, students, teachers, activation, temperature, output_noise, R0, Q0, others)
    return numbered(stages.simulations(t, seed, n=n, run=range(RUNS.check(runs)), **given))


def _cells(*arguments: Any) -> dict[str, Any]:
    """The arguments that all three calls share, as the stages take them."""
    *values, others = arguments
    names = ("k", "nu", "students", "teachers", "activation", "temperature", "output_noise", "R0", "Q0")
    return rereadable(dict(zip(names, values, strict=True)) | others)
