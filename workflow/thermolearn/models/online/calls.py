"""The library's calls for large networks. They compute what the pipeline stores, number for number."""

from collections.abc import Callable
from typing import Any

import xarray as xr

from thermolearn.core.parameter import flag
from thermolearn.core.signature import Argument, Numbers, rereadable, takes
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.parameters import BATCH_SIZE, NU, T
from thermolearn.learning.schedule import RAMP, TABLE, TableLike
from thermolearn.learning.teacher import TEACHER
from thermolearn.models.online.exact.heat import exact_heat as exact_heat_stage
from thermolearn.models.online.exact.potentials import compiling_solver
from thermolearn.models.online.inputs.spectrum import refuse_with_spectrum
from thermolearn.models.online.parameters import CONDITIONS, PARAMETERS, SPECTRUM, K
from thermolearn.models.online.structured import theory as structured
from thermolearn.models.online.theory.fixed_points import fixed_points
from thermolearn.models.online.theory.heat import excess_heat, time_courses
from thermolearn.models.online.theory.outputs import OF_EXACT_HEAT, OF_READOUT, VARIABLES, with_attrs
from thermolearn.models.online.theory.readout import with_stochastic_readout

_OPTIONS = (
    TABLE,
    SPECTRUM,
    Argument(
        "stochastic_readout",
        "True or False",
        "Add the outputs of the read-out (3), which end in `_stochastic`.",
    ),
    Argument(
        "exact_heat",
        "True or False",
        "False skips the least action, and leaves out `excess_heat`, `efficiency` and their relatives.",
    ),
)
_ONLY_IN_THE_END = ("relaxation_rate", "nu_critical", "tracking_efficiency", "nu_best")
_OVER_TIME = {name: variable for name, variable in VARIABLES.items() if name not in _ONLY_IN_THE_END}


@takes(ALGORITHM, K, NU, RAMP, *TEACHER, *CONDITIONS, BATCH_SIZE, *_OPTIONS, gives=VARIABLES)
def steady_state(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    ramp: Numbers = 0,
    *,
    table: TableLike = None,
    spectrum: Numbers | None = None,
    stochastic_readout: bool = False,
    exact_heat: bool = True,
    **others: Numbers,
) -> xr.Dataset:
    """The long-time state, heat and efficiency (38) of online learning with N → ∞.

    The rate is switched on at once or over the time `ramp`, or shaped by a `table`. Sequences become
    dimensions. `efficiency` is the true one, and `efficiency_closure` the paper's approximation; see
    docs/costs.md. Where a value is NaN, `status` or `exact_status` says why.
    Equation numbers are those of Goldt & Seifert (2017).

    Returns
    -------
    xarray.Dataset
        `tracking_efficiency` and `nu_best` come with `drift`, and the bound with a `spectrum`.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.steady_state("hebbian", k=1, nu=[0.5, 1]).error.values.round(3)
    array([0.385, 0.316])
    """
    given = rereadable({"algorithm": algorithm, "k": k, "nu": nu, "ramp": ramp, "table": table, **others})
    if spectrum is None:
        return _result(
            lambda **given: excess_heat(fixed_points(**given), **given), given, stochastic_readout, exact_heat
        )
    return _result(
        structured.ends, given | rereadable({"spectrum": spectrum}), stochastic_readout, exact_heat
    )


@takes(*PARAMETERS, T, *_OPTIONS, gives=_OVER_TIME)
def time_course(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    ramp: Numbers = 0,
    *,
    table: TableLike = None,
    spectrum: Numbers | None = None,
    stochastic_readout: bool = False,
    exact_heat: bool = True,
    **others: Numbers,
) -> xr.Dataset:
    """The state, heat and efficiency (38) of online learning with N → ∞ at the times `t`.

    It integrates eq. (45). Sequences become dimensions. Where a value is NaN, `status` or `exact_status`
    says why. Equation numbers are those of Goldt & Seifert (2017).

    Returns
    -------
    xarray.Dataset
        The bound comes with a `spectrum`.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.time_course("hebbian", k=1, nu=1, t=[0, 1, 20]).error.values.round(3)
    array([0.5  , 0.373, 0.316])
    """
    given = rereadable(
        {"algorithm": algorithm, "k": k, "nu": nu, "t": t, "ramp": ramp, "table": table, **others}
    )
    if spectrum is None:
        return _result(time_courses, given, stochastic_readout, exact_heat)
    return _result(
        structured.courses, given | rereadable({"spectrum": spectrum}), stochastic_readout, exact_heat
    )


def _result(
    theory: Callable[..., xr.Dataset], given: dict[str, Any], stochastic: bool, exact: bool
) -> xr.Dataset:
    """The theory's stage, joined to the exact heat's as in a study's table."""
    stochastic, exact = flag("stochastic_readout", stochastic), flag("exact_heat", exact)
    if "spectrum" in given:
        refuse_with_spectrum(stochastic_readout=stochastic)
    ALGORITHM.check_names(
        given["algorithm"], [*(OF_READOUT if stochastic else ()), *(OF_EXACT_HEAT if exact else ())]
    )
    if exact:
        with compiling_solver(given["algorithm"]):
            result, true = theory(**given), exact_heat_stage(**given)
        result = result.assign({name: values.variable for name, values in true.items()})
    else:
        result = theory(**given)
    return with_stochastic_readout(with_attrs(result)) if stochastic else with_attrs(result)
